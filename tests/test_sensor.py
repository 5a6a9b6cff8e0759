"""The sensor model: each effect is recovered from the stored pictures, or made again by a peer."""

import io

import cv2
import numpy as np
import pytest
from PIL import Image
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation
from sphere import LUMA, directions, from_srgb, look_up, psnr, to_srgb
from support import lightmill
from test_lighting import generate

FLIP = np.diag([1.0, -1, -1])  # to and from OpenCV's camera frame
GREY = np.ones((32, 64, 3))
KERNELS = ["baseline", "avx2", "avx512"]


def waves(rays, frequency=6):
    return 0.45 + 0.35 * np.sin(frequency * rays / np.linalg.norm(rays, axis=-1, keepdims=True))


WAVES = waves(directions(1024, 512))


def shoot(folder, sensor, *settings, exposure="{rule: fixed}", panorama=WAVES, **options):
    """Samples whose back camera, of 120 degrees, has this sensor."""
    back = f"cameras.back.sensor={{{sensor}}}", f"cameras.back.exposure={exposure}"
    return generate(folder, "dual-camera", *back, *settings, panorama=panorama, **options)


def matrix(sample):
    fx, fy, cx, cy = sample["back/intrinsics"].astype(float)
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])


def opencv_rays(intrinsics, x, y, k):
    points = np.stack([x, y], -1).reshape(-1, 1, 2)
    until = (cv2.TERM_CRITERIA_COUNT, 60, 0)
    flat = cv2.undistortPointsIter(points, intrinsics, np.r_[k, 0, 0], None, None, until)
    return np.append(flat.reshape(*x.shape, 2), np.ones((*x.shape, 1)), -1) @ FLIP


def to_panorama(sample):
    return sample["rotation"].astype(float) @ sample["back/rotation"]


@pytest.mark.parametrize("kernels", KERNELS)
def test_noise_variance_is_recovered(tmp_path, kernels):
    made = shoot(
        tmp_path,
        "shot_noise: 0.03, read_noise: 0.005",
        exposure="{rule: fixed, stops: [-5.5, -0.5]}",
        panorama=GREY,
        count=12,
        words=["--kernels", kernels],
    )
    light = np.array([from_srgb(s["back/image"] / 255) for s in made])
    mean, variance = light.mean((1, 2, 3)), light.var((1, 2, 3))
    assert np.allclose(mean, [s["back/exposure"] for s in made], rtol=0.003)
    recovered = np.sqrt(np.polyfit(mean, variance, 1, w=1 / variance))
    assert np.allclose(recovered, made[0]["back/noise"], rtol=0.02)
    assert np.allclose(recovered, [0.03, 0.005], rtol=0.02)

    grain = (light - mean[:, None, None, None]) / np.sqrt(variance)[:, None, None, None]
    for axis in range(4):
        assert abs(np.mean(grain * np.roll(grain, 1, axis))) < 0.005


@pytest.mark.parametrize("kernels", KERNELS)
def test_distortion_is_recovered(tmp_path, kernels):
    sensor = "distortion: choice(-0.15, 0.15), moustache: [-0.05, 0.05]"
    x, y = np.meshgrid(np.arange(0, 192, 7) + 0.5, np.arange(0, 256, 7) + 0.5)
    for sample in shoot(tmp_path, sensor, count=3, words=["--kernels", kernels]):
        seen = from_srgb(sample["back/image"][::7, ::7] / 255)

        def error(k, sample=sample, seen=seen):
            rays = opencv_rays(matrix(sample), x, y, k)
            return (waves(rays @ to_panorama(sample).T) - seen).ravel()

        fit = least_squares(error, [0, 0], x_scale=[1e-2, 1e-3]).x
        assert np.allclose(fit, sample["back/distortion"], rtol=0, atol=[4e-4, 1e-4])
        assert np.abs(error(sample["back/distortion"])).max() < 0.012
        assert np.abs(error([0, 0])).max() > 0.03


def test_the_map_is_stitched_through_the_lens_at_the_reported_pose(tmp_path):
    sensor = "distortion: [-0.12, 0.1], pose_error: 4"
    for sample in shoot(tmp_path, sensor, "cameras.front.sensor.pose_error=4"):
        slips = [
            sample[f"{c}/reported_rotation"] @ sample[f"{c}/rotation"].T for c in ("back", "front")
        ]
        assert np.allclose(*slips, atol=1e-6)
        assert np.degrees(Rotation.from_matrix(slips[0]).magnitude()) == pytest.approx(4, abs=1e-3)

        rays = directions(256, 128) @ sample["back/reported_rotation"].astype(float)
        k, zero = sample["back/distortion"].astype(float), np.zeros(3)
        at = cv2.projectPoints(
            rays.reshape(-1, 3) @ FLIP, zero, zero, matrix(sample), np.r_[k, 0, 0]
        )
        at = at[0].reshape(128, 256, 2)
        # OpenCV's polynomial folds far rays back into the picture.
        unfolded = 1 + 3 * k[0] * (rays[..., 2] ** -2 - 1) > 0
        seen = (rays[..., 2] < 0) & unfolded & ((at >= 0) & (at <= [192, 256])).all(-1)
        assert np.array_equal(sample["mask"] >> 1, seen)
        shown = to_srgb(waves(rays @ to_panorama(sample).T) * sample["gain"])
        assert psnr(shown[seen], sample["partial"][seen] / 255) > 40


@pytest.mark.parametrize("kernels", KERNELS)
def test_the_stored_values_give_the_picture(tmp_path, kernels):
    colour = np.array([1.5, 1.0, 0.7])
    made = shoot(
        tmp_path,
        "vignetting: [0.5, 2], balancing: [0, 1], warmth: [-1, 1], tint: [-0.3, 0.3], "
        "headroom: [0, 2], contrast: [-1, 1]",
        "cameras.back={fov: null, intrinsics: [30, 33, 20, 11], size: 51x37}",
        exposure="{rule: fixed, stops: [-3, 1]}",
        panorama=GREY * colour,
        count=8,
        words=["--kernels", kernels],
    )
    x, y = np.meshgrid((np.arange(51) + 0.5 - 20) / 30, (np.arange(37) + 0.5 - 11) / 33)
    square = (x * x + y * y)[..., None] / ((31 / 30) ** 2 + (26 / 33) ** 2)
    for s in made:
        light = colour * s["back/exposure"]
        strength, warmth, tint = s["back/balancing"]
        gains = np.minimum(light, 1) ** -strength * 2.0 ** np.array([warmth / 2, tint, -warmth / 2])
        assert np.allclose(s["back/white_balance"], gains / (gains @ LUMA), rtol=1e-3)
        light = light * 2 ** (-s["back/vignetting"] * square) * s["back/white_balance"]
        headroom, contrast = s["back/tone"]
        e = to_srgb(light / (1 + light * (1 - 2**-headroom)))
        assert (
            np.abs(255 * (e + contrast * e * (1 - e) * (2 * e - 1)) - s["back/image"]).max() < 0.6
        )


@pytest.mark.parametrize("kernels", KERNELS)
def test_motion_blur_is_the_mean_over_the_turn(tmp_path, kernels):
    panorama = waves(directions(1024, 512), 40)
    made = shoot(
        tmp_path,
        "shutter: 50, shake: 120",
        panorama=panorama,
        count=2,
        words=["--kernels", kernels],
    )
    inner = np.s_[24:-24:3, 24:-24:3]
    x, y = np.meshgrid(np.arange(192) + 0.5, np.arange(256) + 0.5)
    for s in made:
        turn = s["back/spin"] * s["back/shutter"]
        assert np.degrees(np.linalg.norm(turn)) == pytest.approx(6, rel=1e-5)
        rays = opencv_rays(matrix(s), x[inner], y[inner], [0, 0])
        moments = Rotation.from_rotvec(np.outer((np.arange(15) - 7) / 15, turn)).as_matrix()
        views = [look_up(panorama, rays @ (to_panorama(s) @ m).T) for m in moments]
        seen = from_srgb(s["back/image"][inner] / 255)
        assert psnr(np.mean(views, 0), seen) > max(36, psnr(views[7], seen) + 12)


@pytest.mark.parametrize(
    ("kernels", "size"), [("baseline", "75x50"), ("avx2", "97x41"), ("avx512", "66x64")]
)
def test_jpeg_is_pillows(tmp_path, kernels, size):
    size, words = f"cameras.back.size={size}", ["--kernels", kernels]
    plain = shoot(tmp_path / "plain", "shot_noise: 0.05", size, words=words)
    made = shoot(tmp_path / "jpeg", "shot_noise: 0.05, jpeg: [20, 95]", size, words=words)
    for before, after in zip(plain, made, strict=True):
        file = io.BytesIO()
        Image.fromarray(before["back/image"]).save(file, "JPEG", quality=int(after["back/jpeg"]))
        theirs = np.asarray(Image.open(file))
        assert psnr(theirs, after["back/image"], 255) > 45
        assert psnr(theirs, before["back/image"], 255) < 38


def test_realistic_pairs_with_dual_camera_and_replays(tmp_path):
    clean = generate(tmp_path / "clean", "dual-camera", panorama=WAVES, count=6)
    made = generate(tmp_path / "real", "realistic", panorama=WAVES, count=6)
    single = generate(
        tmp_path / "one", "realistic", panorama=WAVES, count=6, words=["--threads", 1]
    )
    for a, b, c in zip(clean, made, single, strict=True):
        assert all(np.array_equal(b[name], c[name]) for name in b)
        assert np.array_equal(a["back/rotation"], b["back/rotation"])
        assert np.allclose(a["envmap"] / a["gain"], b["envmap"] / b["gain"], rtol=2e-3)
        assert 12 < psnr(a["front/image"], b["front/image"], 255) < 35
    drawn = {name[5:] for name in set(made[0]) - set(clean[0]) if name.startswith("back/")}
    assert len(drawn) == 10
    for name in drawn:
        values = np.array([[s[f"{c}/{name}"] for c in ("front", "back")] for s in made])
        assert np.ptp(values, axis=0).all(), name
        assert (values[:, 0] != values[:, 1]).any(), name
    lightmill("verify", tmp_path / "real" / "out", "--replay", 6)
    lightmill("audit", tmp_path / "real" / "out", "-o", tmp_path / "audit.html")


def test_an_absent_camera_has_no_sensor_values(tmp_path):
    made = shoot(tmp_path, "preset: phone", "cameras.back.presence=0.5", panorama=GREY, count=10)
    assert {int(s["back/present"]) for s in made} == {0, 1}
    for s in made:
        assert {bool(v.any()) for k, v in s.items() if k[:5] == "back/"} == {
            bool(s["back/present"])
        }


def test_the_extremes_of_every_setting_work(tmp_path):
    sensor = (
        "preset: phone, distortion: choice(-0.15, 0.15), moustache: choice(-0.05, 0.05), "
        "shutter: 1000, shake: 1000, vignetting: 8, shot_noise: 1, read_noise: 1, "
        "headroom: 8, jpeg: 1, pose_error: 180"
    )
    for size in ("1x1", "3x300"):
        camera = f"cameras.back={{size: {size}, fov: choice(1, 170)}}"
        for s in shoot(tmp_path / size, sensor, camera, panorama=GREY * 1e12, count=8):
            assert all(np.isfinite(v).all() for v in s.values() if not isinstance(v, str))


def test_a_bad_setting_is_named(tmp_path):
    words = "gen", "realistic", "--panoramas", tmp_path, "--out", tmp_path / "out"
    done = lightmill(*words, "--set", "cameras.back.sensor.distortion=-8", status=2)
    assert "cameras.back.sensor.distortion" in done.stderr and "0.15" in done.stderr
