"""The convert command: layouts, sizes, alpha, tone mapping and repairs."""

import itertools

import imagecodecs
import numpy as np
import OpenEXR
import py360convert
import pytest
import tifffile
from envmap import projections
from PIL import Image
from sphere import LUMA, directions, flux, from_srgb, psnr, solid_angles, to_srgb
from support import DATA, lightmill, needs_data, read_pfm, write_pfm

SIZES = {
    "latlong": (256, 128),
    "cube": (192, 256),
    "angular": (256, 256),
    "mirror-ball": (256, 256),
}
SKYLIBS = {
    "latlong": projections.latlong2world,
    "cube": projections.cube2world,
    "angular": projections.angular2world,
    "mirror-ball": projections.sphere2world,
}


def rays_of(layout, width, height):
    """As skylibs has them, with each pixel's solid angle: 0 where it shows nothing."""
    u, v = np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)
    *axes, valid = SKYLIBS[layout](u, v)
    rays = np.where(valid[..., None], np.stack(axes, -1), 0)
    areas = {
        "latlong": solid_angles(width, height),
        "cube": abs(rays).max(-1) ** 3 * (6 / width) ** 2,
        "angular": np.sinc(np.hypot(2 * u - 1, 2 * v - 1)) * (2 * np.pi / width) ** 2,
        "mirror-ball": (4 / width) ** 2,
    }
    return rays, areas[layout] * valid


def total(layout, image):
    return np.einsum("yx,yxc->c", rays_of(layout, *image.shape[1::-1])[1], image)


@pytest.fixture
def convert(tmp_path):
    def through_pfm(image, *words):
        lightmill(
            "convert", write_pfm(tmp_path / "in.pfm", image), *words, "-o", tmp_path / "out.pfm"
        )
        return read_pfm(tmp_path / "out.pfm")

    return through_pfm


def between(source, target, size=None):
    return "--from", source, "--to", target, "--size", "{}x{}".format(*size or SIZES[target])


@pytest.mark.parametrize(("source", "target"), list(itertools.permutations(SIZES, 2)))
def test_axes_agree_with_skylibs(source, target, convert):
    rays, areas = rays_of(source, *SIZES[source])
    got = convert((rays + 2) * (areas > 0)[..., None], *between(source, target))
    rays, areas = rays_of(target, *SIZES[target])
    errors = abs(got - rays - 2).max(-1)
    assert (got[areas == 0] == 0).all()
    # A half-pixel shift would give 0.012. A mirror ball hardly shows what is behind it.
    behind = rays[..., 2] > (0.8 if "mirror-ball" in (source, target) else 0.99)
    assert errors[(areas > 0) & ~behind].max() < 0.004
    assert errors[areas > 0].max() < 0.25


def test_an_enlarged_cube_has_no_seams(convert):
    rays, _ = rays_of("cube", 48, 64)
    got = convert(rays + 2, *between("cube", "latlong", (1024, 512)))
    assert max(abs(np.diff(got, axis=axis)).max() for axis in (0, 1)) < 1.7 * np.pi / 512


def test_level_cross_is_the_dice_of_py360convert(convert):
    panorama = directions(256, 128) + 2
    dice = convert(panorama, "--to", "cube", "--size", "256x192")
    assert abs(dice - py360convert.e2c(panorama, 64, cube_format="dice")).max() < 0.03
    assert abs(convert(dice, "--from", "cube") - panorama).max() < 0.004


@pytest.mark.parametrize("scale", [0.25, 1, 2.5])
@pytest.mark.parametrize("target", ["cube", "angular", "mirror-ball"])
def test_suns_keep_their_flux_there_and_back(target, scale, convert):
    size = [int(side * scale) for side in SIZES[target]]
    for places in [[(0, 77), (39, 160), (64, 128)], [(127, 3), (5, 0), (30, 255)]]:
        panorama = np.full((128, 256, 3), 0.01)
        for channel, place in enumerate(places):
            panorama[(*place, channel)] = 1e6
        there = convert(panorama, *between("latlong", target, size))
        limits = np.array([0.03, 0.005, 0.005])  # The first sun is a sliver that touches a pole.
        assert (abs(total(target, there) / flux(panorama) - 1) < limits).all()
        back = convert(there, *between(target, "latlong"))
        assert (abs(flux(back) / flux(panorama) - 1) < 2 * limits).all()


@needs_data
@pytest.mark.parametrize("target", SIZES)
def test_a_real_sun_keeps_its_flux(target, tmp_path):
    path = DATA / "panoramas" / "wide_street_01_1k.exr"
    wanted = flux(OpenEXR.File(str(path)).channels()["RGB"].pixels)
    for words in [("--to", target), between("latlong", target)]:
        lightmill("convert", path, *words, "-o", tmp_path / "out.pfm")
        np.testing.assert_allclose(
            total(target, read_pfm(tmp_path / "out.pfm")), wanted, rtol=0.002
        )


@pytest.mark.parametrize("target", SIZES)
def test_fine_detail_leaves_no_moire(target, convert):
    checks = np.indices((1024, 2048)).sum(0) % 2
    got = convert(checks, *between("latlong", target))
    assert abs(got - 0.5)[rays_of(target, *SIZES[target])[1] > 0].max() < 0.02


def test_threads_do_not_change_the_result(convert):
    panorama = np.random.default_rng(1).random((100, 200, 3)) ** -1
    results = [convert(panorama, "--to", "cube", "--threads", threads) for threads in (1, 3)]
    assert results[0].shape == (200, 150, 3)
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("kind", ["u1", "u2"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_every_code_survives(channels, kind, suffix, tmp_path):
    rng = np.random.default_rng(2)
    codes = np.stack([rng.permutation(65536) for _ in range(channels)], -1).astype(kind)
    codes = codes.reshape(128, 512, channels).squeeze()
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(codes))
    lightmill("convert", tmp_path / "a.png", "-o", tmp_path / f"b.{suffix}")
    lightmill("convert", tmp_path / f"b.{suffix}", "-o", tmp_path / "c.png")
    for name in (f"b.{suffix}", "c.png"):
        np.testing.assert_array_equal(imagecodecs.imread(tmp_path / name), codes)


def test_alpha_is_as_each_format_defines_it(tmp_path):
    codes = np.random.default_rng(3).integers(1, 256, (6, 9, 4), "u1")
    Image.fromarray(codes).save(tmp_path / "a.png")
    for source, target in itertools.pairwise(["a.png", "b.exr", "c.tif", "d.png"]):
        lightmill("convert", tmp_path / source, "-o", tmp_path / target)
    alpha = codes[..., 3:] / 255
    wanted = np.dstack([from_srgb(codes[..., :3] / 255) * alpha, alpha])
    np.testing.assert_allclose(
        OpenEXR.File(str(tmp_path / "b.exr")).channels()["RGBA"].pixels, wanted, 1e-6
    )
    np.testing.assert_allclose(tifffile.imread(tmp_path / "c.tif"), wanted, 1e-6)
    np.testing.assert_array_equal(Image.open(tmp_path / "d.png"), codes)


def test_resizing_does_not_bleed_transparent_colour(tmp_path):
    Image.fromarray(np.array([[[255, 0, 0, 0], [0, 90, 0, 254]]], "u1")).save(tmp_path / "a.png")
    lightmill("convert", tmp_path / "a.png", "--size", "1x1", "-o", tmp_path / "b.png")
    assert Image.open(tmp_path / "b.png").getpixel((0, 0)) == (0, 90, 0, 127)


def test_tone_mapping(tmp_path):
    light = np.exp(2 * directions(64, 32)) * 50

    def shown(image, *words, name="out.png"):
        lightmill("convert", write_pfm(tmp_path / "in.pfm", image), *words, "-o", tmp_path / name)
        return np.asarray(Image.open(tmp_path / name)) / 255

    metered = light * 0.8 / np.percentile(light @ LUMA, 90)
    for got, wanted in [
        (shown(light), np.where(metered < 0.5, metered, 1 - 0.25 / metered)),
        (shown(light, "--tone-map", "clip"), metered),
        (shown(light, "--exposure", "-7"), light / 128),
        (shown(light, "--exposure", "0", "--tone-map", "reinhard"), light / (1 + light)),
        (shown(light / 400), light / 400),
    ]:
        assert abs(got - to_srgb(wanted)).max() < 2 / 255
    assert psnr(shown(light, name="out.jpg"), shown(light)) > 40


@pytest.mark.parametrize(
    ("shape", "words", "negatives"),
    [
        ((32, 64, 3), ("--size", "16x8"), 1),
        ((32, 64), ("--to", "angular"), 1),
        ((64, 48, 3), ("--from", "cube"), 1),
        ((30, 40, 3), ("--size", "20x15"), 0),
    ],
)
def test_faults_are_repaired_before_they_spread(shape, words, negatives, tmp_path, convert):
    image = np.ones(shape, "f4")
    image[20, 20], image[24, 24], image[28, 28] = np.nan, np.inf, -0.1
    np.testing.assert_array_equal(convert(image), image)
    done = lightmill("convert", tmp_path / "in.pfm", *words, "-o", tmp_path / "out.pfm")
    assert f"1 NaN, 1 infinite and {negatives} negative" in done.stderr
    got = read_pfm(tmp_path / "out.pfm")
    assert np.isfinite(got).all()
    assert (got.max(), np.median(got)) == pytest.approx((1, 1), rel=1e-5)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("-o out.gif", 2, "out.gif: the name gives no image format"),
        ("--to cone -o out.exr", 2, "'cone' is not a layout"),
        ("--to cube --size 64x64 -o out.exr", 2, "--size: 64x64 is not the size of a cube"),
        ("--exposure 1 -o out.exr", 2, "a float file is linear"),
        ("--exposure bright -o out.png", 2, "not a number of stops"),
        ("--bits 16 -o out.jpg", 2, "a JPEG has 8 bits"),
        ("--to cube -o out.exr", 1, "in.pfm: it is 7x5, not a 2:1"),
        ("--from angular -o out.exr", 1, "in.pfm: 7x5 is not the size of an angular map"),
    ],
)
def test_mistakes_are_named(words, status, message, tmp_path):
    write_pfm(tmp_path / "in.pfm", np.ones((5, 7, 3)))
    assert (
        message
        in lightmill("convert", "in.pfm", *words.split(), status=status, cwd=tmp_path).stderr
    )
    assert [path.name for path in tmp_path.iterdir()] == ["in.pfm"]
