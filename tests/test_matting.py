"""`matte ratio` and `matte triangulate`, against mattes known in closed form."""

import json

import numpy as np
import OpenEXR
import pytest
import tifffile
from backlit import MATTES, X, Y, backlight, noisy, over
from PIL import Image
from scipy import ndimage
from support import lightmill, read_pfm, report, write_pfm

FLICKER = np.array([1.05, 1.04, 0.95])
HAIR = MATTES["hair"]


def inputs(folder, **images):
    """Options that name each image, saved as floats."""
    return [
        word
        for name, image in images.items()
        for word in (f"--{name.replace('_', '-')}", write_pfm(folder / f"{name}.pfm", image))
    ]


def ratio(folder, silhouette, plate, *words, **more):
    files = inputs(folder, silhouette=silhouette, plate=plate, **more)
    found = report("matte", "ratio", *files, *words, "-o", folder / "alpha.pfm")
    return read_pfm(folder / "alpha.pfm"), found


def shoot(folder, alpha, noise, kind="uneven", shift=(0, 0), spill=0, **light):
    silhouette = over(alpha, spill, backlight(kind, shift, **light) * FLICKER)
    return ratio(folder, noisy(silhouette, noise, 1), noisy(backlight(kind, **light), noise, 2))


def check(found, alpha, noise):
    soft = (alpha > 0) & (alpha < 1)
    assert abs(found - alpha)[soft].mean() < (0.007 if noise else 0.001)
    assert abs((found - alpha)[soft].mean()) < (0.002 if noise else 0.001)
    for value in (0, 1):
        inside = ndimage.binary_erosion(alpha == value, iterations=3, border_value=1)
        assert (found[inside] == value).mean() >= 0.999


def codes(image):
    return np.round(np.clip(image, 0, 1) * 65535).astype(np.uint16)


def srgb(linear):
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def tiffs(folder, silhouette, plate, **how):
    tifffile.imwrite(folder / "s.tif", codes(silhouette), **how)
    tifffile.imwrite(folder / "p.tif", codes(plate), **how)
    return ["matte", "ratio", "--silhouette", folder / "s.tif", "--plate", folder / "p.tif"]


@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize("kind", ["even", "uneven", "cloth"])
@pytest.mark.parametrize("name", MATTES)
def test_a_composite_remattes_to_its_alpha(tmp_path, name, kind, noise):
    alpha, found = shoot(tmp_path, MATTES[name], noise, kind)
    check(alpha, MATTES[name], noise)
    assert found["flicker"] == pytest.approx(FLICKER, abs=0.001)
    assert found["shift"] == [0, 0]
    assert found["too_dark"] == found["clipped"] == 0


@pytest.mark.parametrize("name", ["soft edge", "wide ramp", "hair"])
def test_grey_frames_have_no_channels_to_average(tmp_path, name):
    plate = backlight()[..., 0]
    silhouette = 0.95 * plate * (1 - MATTES[name])
    alpha, _ = ratio(tmp_path, noisy(silhouette, 0.01, 1), noisy(plate, 0.01, 2))
    check(alpha, MATTES[name], 0.01)


@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize("shift", [(2, -1), (-1.4, 0.7), (0.3, 2.5)])
@pytest.mark.parametrize("kind", ["cloth", "panels", "stripes", "uneven"])
def test_a_shift_is_undone(tmp_path, kind, shift, noise):
    alpha, found = shoot(tmp_path, HAIR, noise, kind, shift)
    check(alpha, HAIR, noise)
    if kind != "uneven":
        shown = (shift[0], 0) if kind == "stripes" else shift
        assert found["shift"] == pytest.approx(shown, abs=0.05)


@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize("spill", [0.02, 0.03 * backlight()], ids=["even", "following"])
@pytest.mark.parametrize("name", ["hair", "wide ramp"])
def test_spill_is_not_transparency(tmp_path, name, spill, noise):
    alpha, found = shoot(tmp_path, MATTES[name], noise, spill=spill)
    check(alpha, MATTES[name], noise)
    assert 0.02 < found["spill"] < 0.035


def test_a_subject_of_uneven_colour_is_solid(tmp_path):
    spill = (0.02 + 0.01 * np.sin(X / 11) * np.cos(Y / 7))[..., None]
    check(shoot(tmp_path, HAIR, 0.01, spill=spill)[0], HAIR, 0.01)


def test_a_green_backlight_with_sensor_noise_and_a_dark_frame(tmp_path):
    rng = np.random.default_rng(3)
    plate = backlight(colour=(0.01, 0.8, 0.05))
    dark = 0.03 + 0.02 * rng.random(plate.shape)

    def sensed(light):
        return dark + rng.normal(light, np.sqrt(2e-5 * light + 1e-6))

    alpha, _ = ratio(tmp_path, sensed(over(HAIR, 0, 1.05 * plate)), sensed(plate), dark=dark)
    check(alpha, HAIR, True)


def test_noise_that_neighbours_share(tmp_path):
    def grainy(image, seed):
        grain = ndimage.gaussian_filter(noisy(np.ones_like(image), 0.02, seed), (0.7, 0.7, 0))
        return image * grain

    alpha, _ = ratio(tmp_path, grainy(over(HAIR, 0, backlight()), 1), grainy(backlight(), 2))
    check(alpha, HAIR, True)


def test_dark_and_broken_plate_pixels_are_filled(tmp_path):
    truth, plate = MATTES["wide ramp"], backlight()
    plate[100:120, 10:30] = plate[200:230, 440:470] = plate[50:53, 200:203] = 0
    silhouette = over(truth, 0, plate)
    plate[300, 20], silhouette[310, 240] = np.nan, np.inf
    alpha, found = ratio(tmp_path, silhouette, plate)
    check(alpha, truth, 0)
    assert abs(alpha - truth).max() < 0.005
    assert found["too_dark"] == pytest.approx((400 + 900 + 9 + 2) / truth.size)


@pytest.mark.parametrize("truth", [X / X.max(), np.ones_like(X)], ids=["ramp", "solid"])
def test_without_bare_backing_no_flicker_is_invented(tmp_path, truth):
    alpha, found = ratio(tmp_path, over(truth, 0, backlight()), backlight())
    assert abs(alpha - truth).max() < 0.001
    assert not found["backing_seen"]


@pytest.mark.parametrize("size", [(1, 1), (1, 700), (9, 5), (33, 40), (70, 1030)])
def test_frames_of_any_size(tmp_path, size):
    truth = np.clip(np.linspace(-1, 2, size[1]), 0, 1) * np.ones(size)
    alpha, _ = ratio(tmp_path, 500 * (1 - truth), np.full((*size, 3), 500))
    assert abs(alpha - truth).max() < 0.001


@pytest.mark.parametrize(
    "how",
    [{}, {"rowsperstrip": 7}, {"compression": "zlib"}, {"tile": (64, 64)}, {"byteorder": ">"}],
    ids=str,
)
def test_untagged_tiffs_are_srgb_and_the_matte_has_no_curve(tmp_path, how):
    words = tiffs(tmp_path, srgb(over(HAIR, 0, backlight())), srgb(backlight()), **how)
    done = lightmill(*words, "--json", "-o", tmp_path / "alpha.tif")
    check(tifffile.imread(tmp_path / "alpha.tif") / 65535, HAIR, 0)
    assert json.loads(done.stdout)["transfer"] == "srgb"
    assert "--transfer linear" in done.stderr


def test_holes_are_filled_alike_in_codes_and_floats(tmp_path):
    plate = backlight()
    plate[100:140, 150:200] = 0
    words = tiffs(tmp_path, over(HAIR, 0, plate), plate)
    for name in ("alpha.tif", "alpha.pfm"):
        lightmill(*words, "-o", tmp_path / name)
    difference = tifffile.imread(tmp_path / "alpha.tif") / 65535 - read_pfm(tmp_path / "alpha.pfm")
    assert abs(difference).max() < 1e-4


def test_linear_tiffs_give_the_same_bytes_on_any_threads(tmp_path):
    words = tiffs(tmp_path, noisy(over(HAIR, 0, backlight()), 0.01, 1), backlight())
    for threads in (1, 3):
        out = tmp_path / f"{threads}.png"
        done = lightmill(*words, "--transfer", "linear", "--threads", threads, "-o", out)
        assert "linear" in done.stdout and not done.stderr
    check(np.asarray(Image.open(out)) / 65535, HAIR, 0.01)
    assert out.read_bytes() == (tmp_path / "1.png").read_bytes()


def test_a_clipped_channel_is_left_out_and_a_clipped_plate_is_named(tmp_path):
    def run(colour):
        plate = backlight(colour=colour)
        words = tiffs(tmp_path, over(HAIR, 0, plate), plate)
        return lightmill(*words, "--transfer", "linear", "-o", tmp_path / "alpha.pfm").stderr

    assert not run((0.7, 1.4, 0.6))
    check(read_pfm(tmp_path / "alpha.pfm"), HAIR, 0)
    assert "clipped" in run((1.3, 1.4, 1.2))


def test_bad_inputs_are_named_and_nothing_is_written(tmp_path):
    plate, out = backlight(), tmp_path / "alpha.png"
    silhouette = over(HAIR, 0.01, plate)
    for first, second, cause in [
        (plate, silhouette, "swapped"),
        (silhouette, plate[:-1], "480x359"),
        (silhouette, 0 * plate, "black"),
    ]:
        message = lightmill(*tiffs(tmp_path, first, second), "-o", out, status=1).stderr
        assert cause in message and "p.tif" in message
    words = tiffs(tmp_path, silhouette, plate)
    assert "overwritten" in lightmill(*words, "-o", tmp_path / "p.tif", status=2).stderr
    assert "--image" in lightmill(*words, "-o", out, "--foreground", "f.exr", status=2).stderr
    (tmp_path / "p.tif").write_bytes((tmp_path / "p.tif").read_bytes()[:-99])
    assert "truncated" in lightmill(*words, "-o", out, status=1).stderr
    assert not out.exists()


COLOUR = np.dstack([0.2 + X / 1000, 0.1 + Y / 900, np.full_like(X, 0.15)])


def test_the_backing_is_removed_from_the_foreground(tmp_path):
    plate, moved = backlight("cloth"), backlight("cloth", (1, -2))
    silhouette, out = over(HAIR, 0, moved), tmp_path / "f.exr"
    ratio(tmp_path, silhouette, plate, "--foreground", out, image=over(HAIR, COLOUR, 0.6 * moved))
    rgba = OpenEXR.File(str(out)).channels()["RGBA"].pixels
    assert abs(rgba - np.dstack([over(HAIR, COLOUR, 0), HAIR]))[5:-5, 5:-5].max() < 0.003

    stage, out = backlight(colour=(0.1, 0.5, 0.2)), tmp_path / "f.tif"
    lit = {"image": over(HAIR, COLOUR, stage), "image_plate": stage}
    ratio(tmp_path, over(HAIR, 0, plate), plate, "--foreground", out, **lit)
    assert abs(tifffile.imread(out)[..., :3] - COLOUR)[HAIR > 0.02].max() < 0.003


def two_takes(folder, alpha, backings, noise=0, order=1):
    words = ["matte", "triangulate", "-o", folder / "alpha.pfm"]
    for i, (backing, plate) in enumerate(zip(backings, backings[::order], strict=True)):
        image = noisy(over(alpha, COLOUR, backing), noise, i)
        words += ["--image", write_pfm(folder / f"image{i}.pfm", image)]
        words += ["--plate", write_pfm(folder / f"plate{i}.pfm", noisy(plate, noise, i + 2))]
    return words


BACKINGS = [backlight("cloth", colour=(0.05, 0.1, 0.9)), backlight(colour=(0.8, 0.7, 0.05))]


@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize("name", ["hair", "wide ramp", "close-up"])
def test_triangulation_gives_alpha_and_colour(tmp_path, name, noise):
    truth = MATTES[name]
    lightmill(*two_takes(tmp_path, truth, BACKINGS, noise), "--foreground", tmp_path / "f.pfm")
    check(read_pfm(tmp_path / "alpha.pfm"), truth, noise)
    assert abs(read_pfm(tmp_path / "f.pfm") - COLOUR)[truth > 0.3].mean() < 0.0005 + noise / 2


def test_triangulation_needs_two_different_backings_in_order(tmp_path):
    assert "order" in lightmill(*two_takes(tmp_path, HAIR, BACKINGS, order=-1), status=1).stderr
    assert "differ" in lightmill(*two_takes(tmp_path, HAIR, BACKINGS[:1] * 2), status=1).stderr
    assert "twice" in lightmill(*two_takes(tmp_path, HAIR, BACKINGS[:1]), status=2).stderr
