"""`matte trimap`, against a direct solve and against composites whose layers are known."""

import cv2
import numpy as np
import pytest
from mattes import closed_form
from PIL import Image
from scipy import ndimage
from support import DATA, lightmill, needs_data, read_pfm, report, write_pfm

import lightmill as lm

Y, X = np.mgrid[:90, :123]
EDGE = 28 + 4 * np.sin(7 * np.arctan2(Y - 45, X - 60)) - np.hypot(Y - 45, X - 60)
ALPHA = np.clip(0.5 + EDGE / 4, 0, 1)
FRONT = np.dstack([0.8 + 0.1 * np.sin(X / 30), 0.4 + Y / 900, 0.2 + 0 * X])
BACK = np.dstack([0.1 + 0 * X, 0.3 + X / 900, 0.7 + 0.1 * np.cos(Y / 20)])
IMAGE = BACK + ALPHA[..., None] * (FRONT - BACK)
CODES = np.round(IMAGE * 255).astype(np.uint8)
UNKNOWN = abs(EDGE) < 8
TRIMAP = np.where(UNKNOWN, 0.5, EDGE > 0)


def painted(black=0, grey=128, white=255, dtype=np.uint8):
    return np.array([black, grey, white], dtype)[(2 * TRIMAP).astype(int)]


def save(path, values, **options):
    if path.suffix == ".pfm":
        return write_pfm(path, values)
    Image.fromarray(values).save(path, **options)
    return path


def matte(folder, *words, image=CODES, **hints):
    """Each of the image and the hints is a path, or codes for a PNG."""
    for name, values in {"image": image, **(hints or {"trimap": painted()})}.items():
        is_array = isinstance(values, np.ndarray)
        words += (f"--{name}", save(folder / f"{name}.png", values) if is_array else values)
    found = report("matte", "trimap", *words, "-o", folder / "alpha.pfm")
    return read_pfm(folder / "alpha.pfm"), found


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return matte(tmp_path_factory.mktemp("clean"))[0]


def test_a_composite_gives_back_its_layers(tmp_path):
    alpha, found = matte(tmp_path, "--foreground", tmp_path / "subject.png")
    assert abs(alpha - ALPHA)[UNKNOWN].mean() < 0.01
    assert found["converged"]
    assert found["residual"] < 2e-6
    assert found["unknown"] == pytest.approx(UNKNOWN.mean())
    subject = cv2.imread(tmp_path / "subject.png", cv2.IMREAD_UNCHANGED) / 65535
    assert abs(subject[..., 3] - alpha).max() < 1e-4
    soft = (ALPHA > 0.1) & (ALPHA < 0.9)
    assert abs(subject[..., 2::-1] - FRONT)[soft].mean() < 0.02 < abs(IMAGE - FRONT)[soft].mean()


@needs_data
@pytest.mark.parametrize("name", ["lemur_trimap.png", "lemur_trimap_fba.png"])
def test_the_lemur_is_what_a_direct_solve_gives(tmp_path, name):
    photograph, trimap = DATA / "mattes/lemur/lemur.png", DATA / "mattes/lemur" / name
    alpha, found = matte(tmp_path, image=photograph, trimap=trimap)
    shades = np.asarray(Image.open(trimap))[..., 0] / 255
    exact = closed_form(np.asarray(Image.open(photograph).convert("RGB")) / 255, shades)
    assert abs(alpha - exact).max() < 0.001
    assert found["iterations"] < 25


@pytest.mark.parametrize("seed", range(12))
def test_random_problems_of_odd_sizes_match_a_direct_solve(seed):
    rng = np.random.default_rng(seed)
    shape = tuple(rng.integers(5, 70, 2))
    image = ndimage.gaussian_filter(rng.random((*shape, 3)), (seed % 3, seed % 3, 0))
    if seed % 4 == 3:
        image = image[..., :1].repeat(3, 2)
    trimap = rng.choice([0, 0.5, 1], shape, p=[0.03, 0.94, 0.03])
    trimap[0, 0], trimap[-1, -1] = 0, 1
    found = lm.matte_trimap(image[..., 0] if seed % 4 == 3 else image, trimap)
    assert found.converged
    assert abs(found.alpha - closed_form(image.astype(np.float32), trimap)).max() < 0.002


def layer(colour, opacity):
    return np.dstack([colour, colour, colour, opacity])


TRIMAPS = {
    "102.png": painted(grey=102),
    "pale.png": painted(grey=240),
    "dull.png": painted(30, 128, 220),
    "wide.png": painted(0, 32768, 65535, np.uint16),
    "unscaled.png": painted(dtype=np.uint16),
    "floats.pfm": TRIMAP,
    "codes.pfm": painted(),
    "rgba.png": layer(painted(), painted(255, 255, 255)),
    "red.png": painted((0, 0, 0), (255, 0, 0), (255, 255, 255)),
    "clear-unknown.png": layer(painted(grey=0), painted(255, 0, 255)),
    "clear-background.png": layer(painted(), painted(0, 255, 255)),
    "in-alpha.png": layer(painted(255, 255, 255), painted()),
    "in-the-photograph's-alpha.png": np.dstack([CODES, painted()]),
    "strokes.png": np.where(UNKNOWN[..., None], CODES, painted()[..., None]),
}


@pytest.mark.parametrize("name", TRIMAPS)
def test_a_trimap_means_the_same_however_it_was_painted(tmp_path, clean, name):
    alpha, _ = matte(tmp_path, trimap=save(tmp_path / name, TRIMAPS[name]))
    assert np.array_equal(alpha, clean)


def test_a_jpeg_trimap_and_a_turned_photograph(tmp_path, clean):
    alpha, _ = matte(tmp_path, trimap=save(tmp_path / "t.jpg", painted(), quality=70))
    assert abs(alpha - clean).mean() < 0.001
    exif = Image.Exif()
    exif[274] = 6
    turned = save(tmp_path / "i.jpg", np.rot90(CODES), quality=100, subsampling=0, exif=exif)
    assert abs(matte(tmp_path, image=turned)[0] - clean).mean() < 0.005


@pytest.mark.parametrize("scale", [1e-6, 1, 1e5])
def test_radiance_is_matted_in_linear_light_whatever_its_unit(tmp_path, scale):
    image = IMAGE * scale
    image[0, 0] = np.nan, np.inf, 0
    words = "--foreground", tmp_path / "subject.pfm"
    alpha, found = matte(tmp_path, *words, image=save(tmp_path / "i.pfm", image))
    assert found["blend"] == "linear"
    assert abs(alpha - ALPHA)[UNKNOWN].mean() < 0.01
    assert abs(read_pfm(tmp_path / "subject.pfm") / scale - FRONT)[ALPHA > 0.1].mean() < 0.01


@pytest.mark.parametrize(("size", "top"), [((15, 11), 255), ((32, 32), 1), ((400, 300), 255)])
def test_a_coarse_mask_of_any_size_is_refined(tmp_path, size, top):
    mask = cv2.resize(ALPHA, size, interpolation=cv2.INTER_AREA) > 0.5
    alpha, _ = matte(tmp_path, mask=mask * np.uint8(top))
    enlarged = cv2.resize(mask.astype(float), ALPHA.shape[::-1])
    assert abs(alpha - ALPHA).sum() < 0.25 * abs(enlarged - ALPHA).sum()


def test_a_part_thinner_than_the_band_is_kept():
    pole = abs(X - 60) < 3
    alpha = lm.matte_trimap(np.where(pole[..., None], FRONT, BACK), mask=pole, band=10).alpha
    assert alpha[pole].min() > 0.8
    assert alpha[~pole].max() < 0.1


def test_the_solver_stops_when_told_and_says_so(tmp_path):
    _, found = matte(tmp_path, "--iterations", 1)
    assert (found["iterations"], found["converged"]) == (1, False)
    assert found["residual"] > 1e-4


@pytest.mark.parametrize(
    ("trimap", "words"),
    [
        (painted(white=128), "marks no subject"),
        (painted(black=128), "marks no background"),
        (painted(0, 1, 2), "labels"),
        (painted()[::2], "give it as a mask"),
        (painted().T, "turn the trimap"),
    ],
)
def test_a_trimap_that_cannot_serve_is_refused(tmp_path, trimap, words):
    files = "--image", save(tmp_path / "i.png", CODES), "--trimap", save(tmp_path / "t.png", trimap)
    message = lightmill("matte", "trimap", *files, "-o", tmp_path / "a.png", status=1).stderr
    assert "t.png" in message
    assert words in message
    assert not (tmp_path / "a.png").exists()
    assert "overwritten" in lightmill("matte", "trimap", *files, "-o", files[3], status=2).stderr


def test_arrays_give_what_the_command_gives(tmp_path, clean):
    image = lm.read_image(save(tmp_path / "i.png", CODES))
    found = lm.matte_trimap(image, painted(), encoded=True, foreground=True)
    assert np.array_equal(found.alpha, clean)
    assert np.array_equal(found.foreground[..., 3], clean)
    with pytest.raises(lm.UsageError, match="either"):
        lm.matte_trimap(image)


@pytest.mark.parametrize("channels", [slice(None), 0])
def test_layers_are_recovered_from_a_true_matte(channels):
    front, back = lm.matte_layers(IMAGE[..., channels], ALPHA)
    assert abs(front - FRONT[..., channels])[(ALPHA > 0) & (ALPHA < 1)].mean() < 0.02
    assert abs(back - BACK[..., channels])[(ALPHA > 0) & (ALPHA < 1)].mean() < 0.02
