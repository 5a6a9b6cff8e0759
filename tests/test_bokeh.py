"""`bokeh`, against convolution in SciPy and scenes whose blur is known in closed form."""

import numpy as np
import pytest
from PIL import Image
from scipy import signal
from support import lightmill, read_pfm, report, write_pfm

from lightmill import bokeh

Y, X = np.mgrid[:160, :240]
RED, BLUE = np.array([0.9, 0.05, 0.02]), np.array([0.02, 0.1, 0.6])
NOBODY = np.zeros(X.shape)


def blur(folder, image, matte, *words, depth=None):
    files = {"image": image, "matte": matte, "depth": depth}
    for name, values in files.items():
        if values is not None:
            words += (f"--{name}", write_pfm(folder / f"{name}.pfm", values))
    found = report("bokeh", *words, "-o", folder / "out.pfm")
    return read_pfm(folder / "out.pfm").copy(), found


def head(softness=1.0, radius=40):
    return np.clip((radius - np.hypot(X - 120, Y - 80)) / softness + 0.5, 0, 1)


def over(alpha, front, back):
    return alpha[..., None] * front + (1 - alpha[..., None]) * back


def lamps(*places, shape=X.shape):
    image = np.zeros((*shape, 3))
    for x, y in places:
        image[y, x] = 1000
    return image


def spread(image, x, y, reach):
    """The flux about a place, and the radius of the disc that has its second moment."""
    part = image[y - reach : y + reach + 1, x - reach : x + reach + 1, 0]
    v, u = np.ogrid[-reach : reach + 1, -reach : reach + 1]
    return part.sum(), np.sqrt(2 * (part * (u * u + v * v)).sum() / part.sum())


@pytest.mark.parametrize("radius", [0, 0.8, 3, 11.3, 32])
def test_it_is_a_convolution_with_a_disc(tmp_path, radius):
    image = np.random.default_rng(1).random((*X.shape, 3)) ** 4
    v, u = np.ogrid[-33:34, -33:34]
    disc = np.clip(max(radius, 0.5) + 0.5 - np.hypot(u, v), 0, 1)[..., None]
    light, weight = (signal.fftconvolve(a, disc, "same", (0, 1)) for a in (image, image * 0 + 1))
    assert abs(blur(tmp_path, image, NOBODY, "--radius", radius)[0] - light / weight).max() < 1e-5


@pytest.mark.parametrize("radius", [33, 70, 140])
def test_a_lamp_becomes_a_flat_round_disc_of_its_own_flux(tmp_path, radius):
    shape = (601, 601)
    out, _ = blur(tmp_path, lamps((300, 300), shape=shape), np.zeros(shape), "--radius", radius)
    assert spread(out, 300, 300, 200) == pytest.approx((1000, radius), rel=0.01)
    distance = np.hypot(*np.ogrid[-300:301, -300:301])
    assert out[distance < 0.85 * radius] == pytest.approx(1000 / np.pi / radius**2, rel=0.01)
    assert not out[distance > 1.2 * radius].any()


@pytest.mark.parametrize(("softness", "radius"), [(1, 5), (1, 30), (8, 12), (8, 90)])
def test_the_subject_stays_and_leaves_no_halo(tmp_path, softness, radius):
    alpha = head(softness)
    image = over(alpha, RED, BLUE).astype("f4")
    out, _ = blur(tmp_path, image, alpha, "--radius", radius)
    assert np.array_equal(out[alpha == 1], image[alpha == 1])
    assert abs(out - image)[alpha == 0].max() < 0.001
    assert abs(out - image).max() < 0.02


def test_a_matte_that_is_too_tight_leaves_no_halo(tmp_path):
    out, _ = blur(tmp_path, over(head(), RED, BLUE), head(radius=38.5) > 0.5, "--radius", 20)
    assert abs(out - BLUE)[head() == 0].max() < 0.002


def test_the_background_is_blurred_through_a_soft_edge(tmp_path):
    alpha, stripes = head(12), (0.2 + 0.6 * (X // 6 % 2))[..., None]
    out, _ = blur(tmp_path, over(alpha, RED, stripes), alpha, "--radius", 25)
    soft, truth = (alpha > 0) & (alpha < 1), over(alpha, RED, 0.5)
    assert abs(out - truth)[soft].mean() < 0.6 * abs(over(alpha, RED, stripes) - truth)[soft].mean()


@pytest.mark.parametrize("inverse", [False, True])
def test_blur_follows_the_thin_lens(tmp_path, inverse):
    depth = np.where(head() > 0, 2, np.select([X < 60, X < 180], [3, 8], 1e6))
    places = {(28, 80): 3, (120, 15): 8, (208, 80): 1e6}
    depth = 1 / depth if inverse else depth
    out, found = blur(tmp_path, lamps(*places), head(), "--radius", 12, depth=depth)
    assert found["depth_kind"] == ("inverse" if inverse else "distance")
    for (x, y), distance in places.items():
        assert spread(out, x, y, 15)[1] == pytest.approx(12 * (1 - 2 / distance), rel=0.05)
    assert spread(out, 28, 80, 15)[0] == pytest.approx(1000, rel=0.01)


def test_what_is_in_focus_stays_sharp_and_does_not_glow(tmp_path):
    post = (X > 20) & (X < 50)
    image = over(np.maximum(head(), post), RED * (1 + Y[..., None] % 2), BLUE)
    depth = np.where(post | (head(radius=42) > 0), 2.0, 50)
    depth[::7, 100::9] = 0
    out, _ = blur(tmp_path, image, head(), "--radius", 15, depth=depth)
    assert abs(out - image)[head() == 0].max() < 0.005


def test_a_near_thing_spreads_over_what_is_behind_it(tmp_path):
    depth = np.where(X < 30, 0.5, 2.0)
    out, _ = blur(tmp_path, over(1.0 * (X < 30), RED, BLUE), head(), "--radius", 10, depth=depth)
    assert 0.2 < out[80, 33, 0] < 0.45
    assert out[80, 45] == pytest.approx(BLUE)


def test_threads_and_the_units_of_depth_change_nothing(tmp_path):
    image, depth = np.random.default_rng(2).random((*X.shape, 3)), 1 + (160 - Y) / 16
    words = (tmp_path, image, head(4), "--radius", 45, "--threads")
    one, three = (blur(*words, threads, depth=depth)[0] for threads in (1, 3))
    assert np.array_equal(one, three)
    assert abs(blur(*words, 1, depth=1024 * depth)[0] - one).max() < 1e-5


def test_arrays_give_what_files_give(tmp_path):
    image, depth = np.random.default_rng(3).random((*X.shape, 3), "f4"), 300 - Y[::2, ::2]
    codes = (255 * head(4)).astype("u1")
    from_files, found = blur(tmp_path, image, codes / np.float32(255), depth=depth)
    assert found["radius"] == 4.8
    assert np.array_equal(bokeh(image, codes, depth=depth), from_files)


def test_large_pictures_are_blurred_small_but_alike():
    lamp = lamps((1000, 1000), shape=(2001, 2001))
    out = bokeh(lamp, np.zeros((20, 20)), 25)
    assert spread(out, 1000, 1000, 40) == pytest.approx((1000, 25), rel=0.01)


def test_files_as_users_have_them(tmp_path):
    """A sideways JPEG, a small cut-out, and 16-bit depth. Black and white average to code 188."""
    board = np.where(head() > 0, 90, 255 * ((X // 8 + Y // 8) % 2)).astype("u1")
    exif = Image.Exif()
    exif[0x112] = 6
    Image.fromarray(np.rot90(board)).save(tmp_path / "a.jpg", quality=100, exif=exif)
    cut_out = np.dstack([board, 255 * head()]).astype("u1")
    Image.fromarray(cut_out).resize((60, 40)).save(tmp_path / "m.png")
    Image.fromarray(np.where(head() > 0, 900, 60000).astype("u2")).save(tmp_path / "d.png")
    words = ["--image", "a.jpg", "--matte", "m.png", "--depth", "d.png", "--radius", 30]
    assert "900 (distance)" in lightmill("bokeh", *words, "-o", "b.png", cwd=tmp_path).stdout
    out = np.array(Image.open(tmp_path / "b.png")).astype(int)
    assert abs(out[30:130, 25:45] - 188).max() <= 3
    assert abs(out[head(radius=30) > 0] - 90).max() <= 1


@pytest.mark.parametrize("shape", [(1, 1), (1, 70), (37, 2)])
def test_tiny_pictures_and_a_huge_radius(tmp_path, shape):
    out, _ = blur(tmp_path, np.full((*shape, 3), 0.3), np.zeros(shape), "--radius", 4096)
    assert out == pytest.approx(0.3, rel=1e-4)


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["--matte", "turned.pfm"], 1, "turn or crop them alike"),
        (["--image", "nan.pfm"], 1, "NaN"),
        (["--depth", "none.pfm"], 1, "no reading on the subject"),
        (["--focus", "2"], 2, "needs a depth map"),
        (["-o", "image.pfm"], 2, "overwritten"),
    ],
)
def test_refusals(tmp_path, words, status, cause):
    files = {"image": head(), "turned": head().T, "nan": NOBODY * np.nan, "none": NOBODY}
    for name, values in files.items():
        write_pfm(tmp_path / f"{name}.pfm", values)
    options = {"--image": "image.pfm", "--matte": "image.pfm", "-o": "o.png", words[0]: words[1]}
    done = lightmill("bokeh", *sum(options.items(), ()), status=status, cwd=tmp_path)
    assert cause in done.stderr
    assert not (tmp_path / "o.png").exists()
