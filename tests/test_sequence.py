"""The sequence recipe, against closed forms and SciPy's rotations."""

import numpy as np
import pytest
from corpora import contents
from scipy.spatial.transform import Rotation
from sequences import SMALL, decode, directions, encode, make, options, radiance, write_sky
from support import lightmill

import lightmill as package

STEADY = ("motion.tremor=0", "motion.sway=0")
PERFECT = [f"imu.{s}_{e}=0" for s in ("gyroscope", "accelerometer") for e in ("noise", "bias")]
BUSY = ("steps=40", "motion.pause=[1, 3]", "changes.wait=[2, 4]", "changes.fade=choice(0, 2)")
RAYS = directions(32)


@pytest.fixture(scope="module")
def sky(tmp_path_factory):
    return write_sky(tmp_path_factory.mktemp("sky"))


def light(s, i, rays):
    """The true radiance along rays of the map frame."""
    t = np.clip(0.5 + rays @ s["change/axis"][i], 0, 1)[..., None]
    first, second = s["change/sides"][i]
    return radiance(rays @ s["rotation"][i].T) * (first + (second - first) * t * t * (3 - 2 * t))


def pixel_rays(s, i, camera):
    (fx, fy, cx, cy), shape = s[f"{camera}/intrinsics"][i], s[f"{camera}/image"].shape[1:3]
    y, x = np.indices(shape) + 0.5
    rays = np.stack([(x - cx) / fx, (cy - y) / fy, -np.ones(shape)], -1)
    return rays / np.linalg.norm(rays, axis=-1, keepdims=True) @ s[f"{camera}/rotation"][i].T


def sees(s, i, camera):
    fx, fy, cx, cy = s[f"{camera}/intrinsics"][i].astype(float)
    x, y, z = np.moveaxis(RAYS @ s[f"{camera}/rotation"][i].astype(float), -1, 0)
    return (z < 0) & (abs(fx * x) <= -z * cx) & (abs(fy * y) <= -z * cy)


@pytest.mark.parametrize("frame", ["gravity", "device", "world"])
def test_frames_maps_and_labels_follow_the_pose_and_the_light(sky, tmp_path, frame):
    s = make(sky, tmp_path / "c", 80, *BUSY, f"frame={frame}", "augment.mirror=0.5")
    assert len(np.unique(s["change/sides"], axis=0)) > 6
    assert (s["step"] == np.arange(80) % 40).all() and (s["time"] == s["step"] / 2).all()
    assert (s["sequence"] == np.arange(80) // 40).all()
    assert np.allclose(s["back/rotation"], s["phone/rotation"], atol=1e-6)
    assert np.allclose(s["front/rotation"], s["phone/rotation"] * [-1, 1, -1], atol=1e-6)
    areas = np.hypot(RAYS[..., 0], RAYS[..., 2])[..., None] * (np.pi / 32) ** 2
    for i in range(0, 80, 3):
        for camera in ("front", "back"):
            expected = encode(light(s, i, pixel_rays(s, i, camera)) * s[f"{camera}/exposure"][i])
            assert abs(s[f"{camera}/image"][i] - expected).max() < 2.5
        truth = light(s, i, RAYS) * s["gain"][i]
        assert np.allclose(s["envmap"][i], truth, rtol=0.02)
        flux = (truth * areas).sum((0, 1))
        assert np.allclose(s["sh"][i, 0], 0.282095 * flux, rtol=0.01)
        first_order = 0.488603 * np.einsum("yxk,yxc->kc", RAYS[..., [1, 2, 0]], truth * areas)
        assert np.allclose(s["sh"][i, 1:4], first_order, atol=0.005 * flux.max())
        described = 4 * np.pi * s["ambient"][i] + s["lights"][i, :, 3:6].sum(0)
        assert np.allclose(described, flux, rtol=0.01)


def test_back_frames_accumulate_and_the_front_gives_only_its_current_one(sky, tmp_path):
    s = make(sky, tmp_path / "c", 80, *BUSY, "policy={kind: timer, interval: 2, window: 0.5}")
    assert (s["back/present"] == (s["step"] % 4 == 0)).all()
    assert not s["back/image"][s["back/present"] == 0].any()
    for i in range(80):
        if s["step"][i] == 0:
            seen, kept = np.zeros((32, 64), bool), np.zeros((32, 64, 3))
        now, front = light(s, i, RAYS), sees(s, i, "front")
        if s["back/present"][i]:
            fresh = sees(s, i, "back")
            seen |= fresh
            kept[fresh] = np.minimum(now, 1 / s["back/exposure"][i])[fresh]
        assert (s["mask"][i] == front + 2 * seen).all()
        expected = encode(np.where(front[..., None], now, kept) * s["gain"][i])
        error = abs(s["partial"][i] - expected)
        assert error.max() < 8 and error.mean() < 0.4
    assert seen.sum() > 1.2 * fresh.sum()


@pytest.mark.parametrize("tilt", [0, 90])
def test_the_sweep_is_a_great_circle_at_arms_length_about_the_head(sky, tmp_path, tilt):
    sweep = f"motion.sweep={{reach: 40, speed: 40, hold: 1, tilt: {tilt}}}"
    s = make(sky, tmp_path / "c", 40, *STEADY, sweep, "rate=5", "motion.arm=0.5", "pose.pitch=15")
    places = s["phone/position"]
    assert (s["phone/activity"] == 2 * (s["time"] < 6.99)).all()
    assert np.allclose(np.linalg.norm(places, axis=1), 0.5)
    assert np.allclose(places + 0.5 * s["front/rotation"] @ [0, 0, -1], 0, atol=1e-6)
    _, spread, axes = np.linalg.svd(places)
    assert spread[2] < 1e-5
    assert np.isclose(abs(axes[2, 1]), 0 if tilt else np.cos(np.radians(15)), atol=1e-4)
    left, right = places[12], places[27]
    assert np.isclose(left @ right / 0.25, np.cos(np.radians(80)), atol=1e-5)
    assert tilt or left[0] < 0 < right[0]


def test_a_perfect_imu_integrates_to_the_poses(sky, tmp_path):
    s = make(sky, tmp_path / "c", 40, *BUSY, *PERFECT)
    assert set(s["phone/activity"]) == {0, 1, 2}
    pose, accelerations = Rotation.from_matrix(s["phone/rotation"][0]), []
    for i in range(1, 40):
        for spin, force in zip(s["imu/gyroscope"][i], s["imu/accelerometer"][i], strict=True):
            pose *= Rotation.from_rotvec(spin / 100)
            accelerations.append(pose.as_matrix() @ force - [0, 9.80665, 0])
        assert np.allclose(pose.as_matrix(), s["phone/rotation"][i], atol=1e-5)
    path = np.cumsum(np.cumsum(accelerations, 0), 0)[48::50] / 100**2
    assert np.allclose(path, s["phone/position"][1:] - s["phone/position"][0], atol=2e-3)


def test_tremor_noise_and_bias_are_as_set(sky, tmp_path):
    still = ("steps=60", "motion.sweep.first=false", "motion.pause=100", "motion.sway=0")
    shaky = make(sky, tmp_path / "a", 60, *still, *PERFECT, "motion.tremor=0.1")
    angles = np.cumsum(shaky["imu/gyroscope"].reshape(-1, 3), 0) / 100
    assert np.allclose(np.degrees(angles.std(0)), 0.1, rtol=0.15)
    power = abs(np.fft.rfft(angles - angles.mean(0), axis=0)) ** 2
    assert power[abs(np.fft.rfftfreq(3000, 0.01) - 10) < 2.3].sum() > 0.97 * power.sum()

    s = make(sky, tmp_path / "b", 60, *still, "motion.tremor=0", "imu.gyroscope_noise=0.5")
    gravity = 9.80665 * s["phone/rotation"][0, 1]
    errors = s["imu/gyroscope"], s["imu/accelerometer"] - gravity
    for error, bias, noise in zip(errors, s["imu/bias"][0], (np.radians(0.5), 0.02), strict=True):
        assert np.allclose(error.std((0, 1)), noise, rtol=0.05)
        assert np.allclose(error.mean((0, 1)), bias, atol=0.08 * noise) and bias.all()


def test_the_sensor_lasts_through_a_sequence_and_is_blurred_by_its_motion(sky, tmp_path):
    sensors = [f"cameras.{name}.sensor.preset=phone" for name in ("front", "back")]
    s = make(sky, tmp_path / "c", 80, *BUSY, *STEADY, *PERFECT, *sensors)
    assert len(np.unique(s["back/distortion"], axis=0)) == 2
    assert np.allclose(s["back/spin"], s["imu/gyroscope"][:, -1], atol=0.05)
    assert np.allclose(s["front/spin"], s["back/spin"] * [-1, 1, -1], atol=1e-5)
    assert abs(s["back/spin"]).max() > 0.5


def test_the_light_can_be_kept_as_it_is(sky, tmp_path):
    s = make(sky, tmp_path / "c", 40, *BUSY, "changes.stops=0", "changes.warmth=0")
    assert (s["change/sides"] == 1).all()
    assert (
        abs(decode(s["partial"][-1]) - np.minimum(s["envmap"][-1], 1))[s["mask"][-1] > 0].max()
        < 0.06
    )


def test_tasks_replay_streams_and_audits_agree(sky, tmp_path):
    settings = ("steps=12", "shard_samples=5", "policy.kind=motion", "changes.wait=1")
    whole = make(sky, tmp_path / "whole", 30, *settings)
    words = ["--panoramas", sky, "--out", tmp_path / "parts", "--samples", 30, *options(*settings)]
    for task in (1, 0):
        lightmill("gen", "sequence", *words, "--task", f"{task}/2", "--threads", 1)
    lightmill("finalize", tmp_path / "parts")
    shards = [contents(tmp_path / name / "train") for name in ("whole", "parts")]
    assert shards[0] == shards[1]
    lightmill("verify", tmp_path / "parts", "--replay", 30)
    lightmill("audit", tmp_path / "parts", "-o", tmp_path / "audit.html")
    stream = package.Stream("sequence", sky, set=dict(s.split("=") for s in (*SMALL, *settings)))
    rows, compared = {id: row for row, id in enumerate(whole["id"])}, 0
    for _, sample in zip(range(400), stream, strict=False):
        if int(sample["id"]) in rows:
            assert (sample["partial"] == whole["partial"][rows[int(sample["id"])]]).all()
            compared += 1
    assert compared >= 12
    whole_hands, cut = stream.read(0, 96), stream.read(7, 50)
    assert all((cut[name] == whole_hands[name][7:57]).all() for name in ("id", "partial"))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("cameras.front=null", "give `front`, then `back`"),
        ("cameras.back.presence=0.5", "`policy` decides it"),
        ("map.recentre=0.5", "map.recentre"),
        ("policy.shortest=1000", "policy.shortest"),
        ("steps=20000", "give at most"),
    ],
)
def test_a_config_that_makes_no_sense_is_refused(sky, tmp_path, setting, message):
    words = ["--panoramas", sky, "--out", tmp_path / "c", "--set", setting]
    assert message in lightmill("gen", "sequence", *words, status=2).stderr
