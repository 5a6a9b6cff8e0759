"""`relight` and `pack`, against closed forms and the plain sum in NumPy."""

import numpy as np
import OpenEXR
import pytest
from PIL import Image
from sphere import LUMA, directions, from_srgb, pose, psnr, solid_angles, to_srgb
from support import DATA, lightmill, needs_data, read_pfm, report, write_pfm

SIDE = 48
X, Y = np.meshgrid(*[(np.arange(SIDE) + 0.5 - SIDE / 2) / (0.45 * SIDE) * s for s in (1, -1)])
DISC = X**2 + Y**2 < 1
NORMALS = np.dstack([X, Y, np.sqrt(np.maximum(0, 1 - X**2 - Y**2))]) * DISC[..., None]
TINT = np.array([0.9, 0.6, 0.3])


def lattice(count):
    y = 1 - (2 * np.arange(count) + 1) / count
    azimuth = np.arange(count) * np.pi * (3 - 5**0.5)
    return np.stack(
        [np.cos(azimuth) * np.sqrt(1 - y * y), y, np.sin(azimuth) * np.sqrt(1 - y * y)], 1
    )


def diffuse(lamp):
    return np.maximum(NORMALS @ lamp, 0)[..., None] * np.ones(3)


def mirror(lamp, sharpness=150):
    reflected = 2 * NORMALS[..., 2:] * NORMALS - [0, 0, 1]
    lobe = np.maximum(reflected @ lamp, 0) ** sharpness * (sharpness + 1) / 2
    return (lobe * DISC)[..., None] * np.ones(3)


def glossy(lamp):
    return diffuse(lamp) * TINT + 0.05 * mirror(lamp)


def write_capture(folder, lamps, shade, matte=None):
    folder.mkdir(parents=True)
    np.savetxt(folder / "lights.txt", lamps)
    for i, lamp in enumerate(lamps):
        write_pfm(folder / f"{i:03}.pfm", shade(lamp))
    if matte is not None:
        write_pfm(folder / "alpha.pfm", matte)
    return folder


def packed(folder, where=None):
    path = (where or folder.parent) / f"{folder.name}.lmpack"
    lightmill("pack", folder, "-o", path)
    return path


def relight(capture, panorama, out, *words):
    told = report("relight", capture, "--panorama", panorama, "-o", out, *words)
    return read_pfm(out) if out.suffix == ".pfm" else None, told


def compass(folder):
    """A panorama whose colour is its direction."""
    return write_pfm(folder / "compass.pfm", 1 + directions(256, 128))


@pytest.fixture(scope="module")
def ball(tmp_path_factory):
    return write_capture(tmp_path_factory.mktemp("ball") / "ball", lattice(331), glossy, DISC)


@pytest.fixture(scope="module")
def pack(ball):
    return packed(ball)


def test_a_white_sphere_under_an_even_sky_is_one(tmp_path):
    folder = write_capture(tmp_path / "white", lattice(331), diffuse)
    sky = write_pfm(tmp_path / "sky.pfm", np.ones((32, 64, 3)))
    for capture in folder, packed(folder):
        image, told = relight(capture, sky, tmp_path / "out.pfm")
        assert np.abs(image[DISC] - 1).max() < 0.005
        assert not image[~DISC].any()
        assert (told["lamps"], told["left_out"], told["exposure"]) == (331, 0, 1)


@needs_data
def test_a_real_stage_leaves_out_its_floor(tmp_path):
    lamps = np.loadtxt(DATA / "olat/light_stage_x/positions_346.txt") * [-1, 1, -1]
    lamps /= np.linalg.norm(lamps, axis=1, keepdims=True)
    all_round = lattice(1024).reshape(32, 32, 3)
    folder = write_capture(tmp_path / "x", lamps, lambda lamp: np.maximum(all_round @ lamp, 0))
    sky = write_pfm(tmp_path / "sky.pfm", np.ones((32, 64, 3)))
    image, told = relight(folder, sky, tmp_path / "out.pfm")
    assert 0.015 < told["left_out"] < 0.04
    assert image.mean() == pytest.approx(1 - told["left_out"], abs=1e-3)
    assert image[0].mean() == pytest.approx(1, abs=0.005)


def test_weights_are_the_flux_of_the_nearest_texels(ball, tmp_path):
    panorama = np.random.default_rng(1).random((256, 512, 3)) ** 40
    panorama[60, 400] = 173000
    lamps = lattice(331)
    nearest = np.array([(row @ pose(70, 15) @ lamps.T).argmax(-1) for row in directions(512, 256)])
    weights = np.zeros((331, 3))
    np.add.at(weights, nearest, panorama * solid_angles(512, 256)[..., None] / np.pi)
    expected = sum(glossy(lamp) * weight for lamp, weight in zip(lamps, weights, strict=True))
    file = write_pfm(tmp_path / "sun.pfm", panorama)
    image, _ = relight(ball, file, tmp_path / "out.pfm", "--yaw", 70, "--pitch", 15)
    np.testing.assert_allclose(image, expected, rtol=1e-3, atol=1e-6)


def test_relighting_is_linear(pack, tmp_path):
    a, b = np.random.default_rng(2).random((2, 16, 32, 3)) ** 8
    lit = [
        relight(pack, write_pfm(tmp_path / "sky.pfm", sky), tmp_path / "out.pfm")[0]
        for sky in (a, b, 1e4 * (a + 3 * b))
    ]
    np.testing.assert_allclose(lit[2], 1e4 * (lit[0] + 3 * lit[1]), rtol=3e-3)


def test_a_mirror_ball_shows_what_is_behind_the_camera(tmp_path):
    folder = write_capture(tmp_path / "mirror", lattice(331), mirror, DISC)
    sky, out, view = compass(tmp_path), tmp_path / "out.pfm", tmp_path / "view.pfm"
    for yaw, pitch in (0, 0), (60, 20):
        words = ["--yaw", yaw, "--pitch", pitch, "--fov", 50]
        image, _ = relight(folder, sky, out, "--background", *words)
        middle = image[SIDE // 2 - 1 : SIDE // 2 + 1, SIDE // 2 - 1 : SIDE // 2 + 1].mean((0, 1))
        np.testing.assert_allclose(middle, 1 + pose(yaw, pitch)[:, 2], atol=0.06)
        lightmill("crop", sky, "--size", f"{SIDE}x{SIDE}", "-o", view, *words)
        np.testing.assert_allclose(image[~DISC], read_pfm(view)[~DISC], atol=3e-3)


def test_channels_and_metering(pack, tmp_path):
    sky = compass(tmp_path)
    linear, _ = relight(pack, sky, tmp_path / "out.pfm")
    relight(pack, sky, tmp_path / "out.exr")
    exr = OpenEXR.File(str(tmp_path / "out.exr")).channels()["RGBA"].pixels
    assert np.array_equal(exr, np.dstack([linear, DISC]))
    _, told = relight(pack, sky, tmp_path / "out.png")
    assert np.percentile(linear[DISC] @ LUMA, 90) * told["exposure"] == pytest.approx(0.8, rel=0.03)
    png, exposed = np.asarray(Image.open(tmp_path / "out.png")) / 255, linear * told["exposure"]
    assert np.array_equal(png[..., 3], DISC)
    assert np.abs(from_srgb(png[..., :3]) - exposed)[exposed < 0.5].max() < 0.004
    _, behind = relight(pack, sky, tmp_path / "out.jpg", "--background")
    assert behind["exposure"] == told["exposure"]


def test_a_turntable_is_its_stills_whatever_the_threads(ball, pack, tmp_path):
    sky, frames = compass(tmp_path), tmp_path / "frames"
    frames.mkdir()
    words = ["--panorama", sky, "--background"]
    told = report("relight", ball, *words, "--turntable", 4, "--threads", 3, "-o", frames / "a.pfm")
    assert told["left_out_by_frame"] == [0] * 4
    assert sorted(p.name for p in frames.iterdir()) == [f"a-000{i}.pfm" for i in range(4)]
    still, _ = relight(pack, sky, tmp_path / "b.pfm", "--background", "--yaw", 90, "--threads", 1)
    assert np.array_equal(read_pfm(frames / "a-0001.pfm"), still)
    told = report("relight", pack, *words, "--turntable", 4, "-o", frames / "c.png")
    for i in range(4):
        exposed = read_pfm(frames / f"a-000{i}.pfm") * told["exposure"]
        png = from_srgb(np.asarray(Image.open(frames / f"c-000{i}.png")) / 255)
        assert np.abs(png - exposed)[exposed < 0.5].max() < 0.004


def test_cameras_are_chosen_by_name(tmp_path):
    write_capture(tmp_path / "two/left", lattice(20), diffuse)
    write_capture(tmp_path / "two/right", lattice(20), lambda lamp: diffuse(lamp) / 2)
    sky, out = compass(tmp_path), tmp_path / "out.pfm"
    for capture in tmp_path / "two", packed(tmp_path / "two"):
        first, _ = relight(capture, sky, out)
        np.testing.assert_allclose(
            relight(capture, sky, out, "--camera", "right")[0], first / 2, 1e-3
        )
        words = ["relight", capture, "--panorama", sky, "-o", out]
        assert "left, right" in lightmill(*words, "--camera", "top", status=2).stderr
        assert "no matte" in lightmill(*words, "--background", status=2).stderr


def test_a_bad_pack_is_refused(pack, tmp_path):
    sky, bad, good = compass(tmp_path), tmp_path / "bad.lmpack", pack.read_bytes()
    flipped = bytearray(good)
    flipped[len(good) // 2] ^= 1
    for content, cause in (good[:-9], "bytes"), (flipped, "damaged"), (b"", "not a pack"):
        bad.write_bytes(content)
        done = lightmill("relight", bad, "--panorama", sky, "-o", tmp_path / "out.exr", status=1)
        assert "bad.lmpack" in done.stderr and cause in done.stderr
    assert not (tmp_path / "out.exr").exists()


def worst_agreement(folder, pack, panorama, out, *words):
    """Of a pack with the float sum, exposed for the highlights and for the shadows."""
    exact, told = relight(folder, DATA / "panoramas" / panorama, out, *words)
    quick, _ = relight(pack, DATA / "panoramas" / panorama, out, *words)
    lit = exact.any(-1)
    gains = 0.8 / np.percentile(exact[lit] @ LUMA, [90, 5])
    return min(psnr(to_srgb(quick[lit] * g), to_srgb(exact[lit] * g)) for g in gains), told


@needs_data
@pytest.mark.parametrize(
    "panorama", ["wide_street_01_1k.exr", "rooitou_park_1k.hdr", "blender_night.exr"]
)
def test_a_pack_keeps_shadows_under_real_suns(ball, pack, panorama, tmp_path):
    for yaw in 0, 120, 240:
        assert worst_agreement(ball, pack, panorama, tmp_path / "out.pfm", "--yaw", yaw)[0] > 55


@needs_data
@pytest.mark.parametrize("name", ["icon_rti72", "dome8"])
def test_real_captures_light_only_the_front(name, tmp_path):
    folder = DATA / "olat" / name
    pack, out = packed(folder, tmp_path), tmp_path / "out.pfm"
    results = [
        worst_agreement(folder, pack, "wide_street_01_1k.exr", out, "--yaw", y) for y in (30, 210)
    ]
    assert min(decibels for decibels, _ in results) > 55
    sky = write_pfm(tmp_path / "sky.pfm", np.ones((32, 64, 3)))
    assert 0.35 < relight(pack, sky, out)[1]["left_out"] < 0.8
    assert "left out" in lightmill("relight", pack, "--panorama", sky, "-o", out).stderr
