"""The selfie recipe and the sensor in portraits, on balls whose looks have a closed form."""

import numpy as np
import pytest
import reference
from scipy import ndimage
from sphere import from_srgb, look_up, psnr, to_srgb
from support import lightmill, write_pfm
from test_portrait import PLAIN, ball, lattice, lobe_means, sky
from test_sensor import opencv_rays

SMALL = "cameras.front.size=96x128", "cameras.back.size=24x32", "map.size=128x64"
WILD = "pose={pitch: [-70, 70], roll: [-180, 180]}", "augment={mirror: 0.5, warmth: [-1, 1]}"


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    root = tmp_path_factory.mktemp("studio")
    ball(root / "mirror", lattice(331), mirror=True)
    ball(root / "black", lattice(20), albedo=1e-4, centre=(0.3, 0))
    write_pfm(root / "sky.pfm", sky(0))
    write_pfm(root / "even.pfm", np.ones((32, 64, 3)))
    return root


def generate(
    out,
    studio,
    subject,
    *settings,
    config="selfie",
    panorama="sky.pfm",
    count=6,
    words=(),
    status=0,
):
    sets = [word for setting in settings for word in ("--set", setting)]
    inputs = [
        "--panoramas",
        studio / panorama,
        *(["--subjects", studio / subject] if subject else []),
    ]
    done = lightmill(
        "gen", config, *inputs, "--out", out, "--samples", count, *sets, *words, status=status
    )
    return done.stderr if status else list(reference.samples(out))


@pytest.mark.parametrize("frame", ["gravity", "device", "world"])
def test_a_mirror_ball_shows_the_map(tmp_path, studio, frame):
    """Only the ball's outline and the front camera's own fields say where each pixel looks."""
    framing = "subject={zoom: [0.5, 0.7], shift_x: [-0.2, 0.2], shift_y: [-0.25, 0.25]}"
    dim = "cameras.front.exposure={meter: channels, percentile: 100, target: 0.9}"
    made = generate(
        tmp_path, studio, "mirror", *SMALL, *WILD, f"frame={frame}", framing, dim, count=8
    )
    assert {round(np.linalg.det(s["rotation"])) for s in made} == {-1, 1}
    for s in made:
        alpha = s["front/alpha"] / 65535
        middle_y, middle_x = ndimage.center_of_mass(alpha)
        radius = np.sqrt(alpha.sum() / np.pi) * 12 / 11  # its soft edge is a sixth of it
        fx, fy, cx, cy = s["front/intrinsics"]
        back = np.array([(cx - middle_x - 0.5) / fx, (middle_y + 0.5 - cy) / fy, 1])
        back /= np.linalg.norm(back)
        right = np.cross([0, 1, 0], back) / np.hypot(back[0], back[2])
        rows, columns = (a[::7] for a in np.nonzero(ndimage.binary_erosion(alpha == 1)))
        x, y = (columns - middle_x) / radius, (middle_y - rows) / radius
        z = np.sqrt(1 - x * x - y * y)
        rays = np.stack([2 * z * x, 2 * z * y, 2 * z * z - 1], -1) @ [
            right,
            np.cross(back, right),
            back,
        ]
        expected = lobe_means(s["envmap"], rays @ s["front/rotation"].T, 64)
        error = np.abs(from_srgb(s["front/image"][rows, columns] / 255) / expected - 1)
        assert error.mean() < 0.025 and error.max() < 0.12
        assert np.allclose(s["subject_rotation"][:, 2], s["front/rotation"] @ back, atol=0.003)
        assert np.linalg.det(s["subject_rotation"]) == pytest.approx(np.linalg.det(s["rotation"]))
        assert s["left_out"] == 0


def test_all_but_the_subject_is_dual_camera(tmp_path, studio):
    fixed = "cameras.front.exposure={rule: fixed, stops: -2}"
    clean = generate(tmp_path / "clean", studio, None, fixed, config="dual-camera", count=3)
    made = generate(tmp_path / "selfie", studio, "black", fixed, count=3)
    for a, b in zip(clean, made, strict=True):
        assert all(np.array_equal(a[name], b[name]) for name in ("back/image", "envmap", "lights"))
        alpha = b["front/alpha"] / 65535
        assert 0.1 < alpha.mean() < 0.7
        behind = reference.camera_view(sky(0), b, "front", 1) * (1 - alpha[..., None])
        assert psnr(to_srgb(behind), b["front/image"] / 255) > 45

        x, y, seen = reference.projected(b, "front")
        at = np.clip(y, 0, 255).astype(int), np.clip(x, 0, 191).astype(int)
        kept = b["mask"] & 1 > 0
        assert np.array_equal(a["mask"] & 2, b["mask"] & 2)
        assert not (kept & (~seen | (alpha[at] > 0.02))).any()
        assert kept[seen & (ndimage.maximum_filter(alpha, 11)[at] == 0)].all()
        assert not b["partial"][b["mask"] == 0].any()
        assert np.abs(a["partial"].astype(int) - b["partial"])[b["mask"] > 0].max() <= 1


def test_another_camera_fills_what_the_subject_hides(tmp_path, studio):
    extra = "cameras.behind={fov: 100, size: 32x32, mount: {yaw: 180}}"
    for s in generate(tmp_path, studio, "black", *SMALL, extra, panorama="even.pfm", count=2):
        assert (reference.projected(s, "front")[2] & (s["mask"] == 4)).sum() > 50
        assert np.ptp(s["partial"][s["mask"] > 0]) <= 3


def test_the_matte_and_mask_follow_the_sensor(tmp_path, studio):
    sensor = "cameras.front.sensor={shutter: 100, shake: 100, distortion: -0.1, pose_error: 8}"
    fixed = "cameras.front.exposure={rule: fixed, stops: -1}"
    for s in generate(tmp_path, studio, "black", *SMALL, sensor, fixed, panorama="even.pfm"):
        assert (
            psnr(from_srgb(s["front/image"] / 255), (1 - s["front/alpha"][..., None] / 65535) / 2)
            > 50
        )
        assert np.ptp(s["partial"][s["mask"] & 1 > 0]) <= 2


def test_batches_and_threads_change_nothing(tmp_path, studio):
    settings = *SMALL, *WILD, "cameras.front.sensor.preset=phone"
    few = generate(tmp_path / "few", studio, "mirror", *settings, count=3, words=["--threads", 1])
    many = generate(tmp_path / "many", studio, "mirror", *settings, count=70)
    for a, b in zip(few, many, strict=False):
        assert all(np.array_equal(a[name], b[name]) for name in a)
    lightmill("verify", tmp_path / "many", "--replay", 5)
    lightmill("audit", tmp_path / "many", "-o", tmp_path / "audit.html")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("cameras.front=null", "starts with 'front'"),
        ("cameras.front_2={fov: 50}", "starts with 'front'"),
        ("map.recentre=0.5", "light on the face"),
        ("masks=.", "no camera"),
    ],
)
def test_a_rig_that_cannot_show_the_subject_is_refused(tmp_path, studio, setting, cause):
    assert cause in generate(tmp_path / "out", studio, "black", setting, status=2)


def test_a_portraits_labels_stay_true_under_the_sensor(tmp_path, studio):
    sensor = "sensor={shake: 240, distortion: [-0.12, -0.06]}"
    pair = "pair=true", "extra_fields=[background, pair/background]"
    made = generate(tmp_path / "a", studio, "mirror", *PLAIN, sensor, *pair, config="portrait")
    sharp = generate(tmp_path / "b", studio, "mirror", *PLAIN, *pair, config="portrait")
    soft = [sum(np.count_nonzero(s["alpha"] % 65535) for s in group) for group in (made, sharp)]
    assert soft[0] > 1.3 * soft[1]
    for s in made:
        alpha = s["alpha"][..., None] / 65535
        for take in ("", "pair/"):
            front, back = (from_srgb(s[take + name] / 255) for name in ("foreground", "background"))
            unclipped = np.maximum(front, back) < 1
            mixed = to_srgb(alpha * front + (1 - alpha) * back)
            assert np.abs(255 * mixed - s[f"{take}image"])[unclipped].max() < 1.5
        assert np.array_equal(s["camera/spin"], s["pair/camera/spin"])


def test_a_portraits_background_goes_through_the_lens(tmp_path, studio):
    settings = *PLAIN, "sensor.distortion=-0.12", "noise=0.03"
    for s in generate(tmp_path, studio, "black", *settings, config="portrait", count=3):
        fx, fy, cx, cy = s["camera/intrinsics"]
        x, y = np.meshgrid(np.arange(96) + 0.5, np.arange(80) + 0.5)
        rays = opencv_rays(
            np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), x, y, s["camera/distortion"]
        )
        seen = look_up(sky(0), rays @ (s["rotation"] @ s["camera/rotation"]).T) * s["gain"]
        assert psnr(to_srgb(seen), s["background"] / 255) > 50

        light = s["hdr_image"]
        mid = (light > 0.05) & (light < 0.8)
        grain = (from_srgb(s["image"] / 255) - light)[mid] / np.sqrt(light[mid])
        assert grain.std() == pytest.approx(0.03, rel=0.05)
        assert s["noise"] == s["camera/noise"][0] == np.float32(0.03)
