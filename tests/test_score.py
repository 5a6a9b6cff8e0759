"""The figures themselves, against closed forms, scikit-image and plain NumPy."""

import numpy as np
import pytest
from scipy import ndimage
from skimage import metrics
from support import DATA, needs_data

import lightmill

GAUSSIAN = {"gaussian_weights": True, "use_sample_covariance": False}


def rays(height):
    polar, azimuth = (np.mgrid[:height, : 2 * height] + 0.5) * np.pi / height
    return np.stack(
        [-np.sin(polar) * np.sin(azimuth), np.cos(polar), np.sin(polar) * np.cos(azimuth)], -1
    )


def sines(height):
    return np.sin((np.arange(height)[:, None] + 0.5) * np.pi / height) * np.ones(2 * height)


def lamps(*places, height=128, colour=(1, 1, 1)):
    """Discs of (yaw, pitch, radiance), 6 degrees in radius, on black."""
    sky = np.zeros((height, 2 * height, 3), np.float32)
    for yaw, pitch, radiance in places:
        y, p = np.radians([yaw, pitch])
        towards = np.sin(y) * np.cos(p), np.sin(p), -np.cos(y) * np.cos(p)
        sky[rays(height) @ towards > np.cos(np.radians(6))] = np.multiply(colour, radiance)
    return sky


def noisy_pair(shape, seed=0):
    rng = np.random.default_rng(seed)
    truth = np.clip(ndimage.gaussian_filter(rng.random(shape), 1.5) * 3 - 1, 0, 1)
    return np.clip(truth + rng.normal(0, 0.05, shape), 0, 1), truth


def values(*pair, **settings):
    return {name: f.value for name, f in lightmill.score(*pair, **settings).items()}


def srgb(x):
    x = np.clip(x, 0, 1)
    return np.where(x <= 0.0031308, 12.92 * x, 1.055 * x ** (1 / 2.4) - 0.055)


@pytest.mark.parametrize("shape", [(11, 11), (37, 53, 3), (150, 290, 4), (20, 17, 1)])
@pytest.mark.parametrize(("dtype", "peak"), [("f4", 1), (">f8", 1), ("u1", 255), ("u2", 65535)])
def test_pictures_agree_with_scikit_image(shape, dtype, peak):
    a, b = ((x * peak).astype(dtype) for x in noisy_pair(shape))
    x, y = a.astype(float), b.astype(float)
    how = {"data_range": peak, "channel_axis": 2 if len(shape) == 3 else None}
    expected = metrics.peak_signal_noise_ratio(y, x, data_range=peak)
    assert lightmill.psnr(a, b) == pytest.approx(expected, abs=1e-4)
    expected = metrics.structural_similarity(x, y, **how, **GAUSSIAN)
    assert lightmill.ssim(a, b) == pytest.approx(expected, abs=2e-6)
    expected = metrics.structural_similarity(x, y, **how)
    assert lightmill.ssim(a[::-1], b[::-1], window="uniform") == pytest.approx(expected, abs=2e-6)
    assert lightmill.ssim(a, b, threads=1) == lightmill.ssim(a, b, threads=3)
    assert (lightmill.psnr(a, a), lightmill.ssim(a, a)) == (np.inf, 1)


def test_ssim_keeps_its_digits_on_a_bright_smooth_sky():
    a, b = ((x / 10 + 3000).astype("f4") for x in noisy_pair((40, 40)))
    expected = metrics.structural_similarity(a.astype("d"), b.astype("d"), data_range=1, **GAUSSIAN)
    assert lightmill.ssim(a, b) == pytest.approx(expected, abs=1e-4)


def test_even_maps_have_closed_forms_that_name_their_terms():
    truth = np.full((16, 32, 3), 0.5)
    figures = lightmill.score(truth + 0.1, truth, peak=2)
    assert figures["psnr/whole/linear"][2:] == (
        *("linear", "solid-angle", "dB", 2),
        pytest.approx(20 * np.log10(2 / 0.1)),
    )
    found = {name: figure.value for name, figure in figures.items()}
    assert found["ssim/whole/linear"] == pytest.approx((0.6 + 4e-4) / (0.61 + 4e-4))
    gaps = {"srgb": srgb(0.6) - srgb(0.5), "log": np.log10(1.24 / 1.2) / 2}
    for encoding, gap in gaps.items():
        assert found[f"psnr/whole/{encoding}"] == pytest.approx(-20 * np.log10(gap), abs=2e-3)
    for sphere in "diffuse", "matte-silver", "mirror":
        assert found[f"rmse/{sphere}/linear"] == pytest.approx(0.1, abs=1e-4)
        assert found[f"si-rmse/{sphere}/linear"] == pytest.approx(0, abs=1e-4)
    assert "angular-error/lights/linear" not in found and "psnr/seen/srgb" not in found
    assert values(truth, truth)["psnr/whole/srgb"] == 100


@pytest.mark.parametrize("weighting", ["solid-angle", "texel"])
def test_regions_are_weighted_means_of_scikit_images_map(weighting):
    a, b = (2 * x**2 for x in noisy_pair((140, 280, 3)))
    rng = np.random.default_rng(1)
    seen = ndimage.gaussian_filter(rng.random((140, 280)), 2) > 0.5
    valid = rng.random((140, 280)) > 0.001
    broken = np.where(valid[..., None], a, np.nan)
    found = values(broken, b, mask=seen * 2, valid=valid, weighting=weighting)
    scale = 0.2 / b[valid].mean()
    weights = sines(140) if weighting == "solid-angle" else np.ones((140, 280))
    whole_windows = ndimage.minimum_filter(valid, 11, mode=("reflect", "wrap"))
    if weighting == "texel":
        whole_windows &= np.pad(np.ones((130, 270), bool), 5)
    curves = {"linear": (np.asarray, 1), "srgb": (srgb, 1)}
    curves["log"] = (lambda x: np.log10(scale * x + 1), 2)
    for encoding, (curve, peak) in curves.items():
        x, y = (np.pad(curve(m), ((0, 0), (5, 5), (0, 0)), "wrap") for m in (a, b))
        how = {"data_range": peak, "channel_axis": 2, "full": True, **GAUSSIAN}
        similar = metrics.structural_similarity(x, y, **how)[1][:, 5:-5].mean(2)
        squares = ((curve(a) - curve(b)) ** 2).mean(2)
        for part, region in ("whole", True), ("seen", seen), ("unseen", ~seen):
            mse = np.average(squares, weights=weights * valid * region)
            psnr = 10 * np.log10(peak**2 / mse)
            ssim = np.average(similar, weights=weights * whole_windows * region)
            assert found[f"psnr/{part}/{encoding}"] == pytest.approx(psnr, abs=1e-3)
            assert found[f"ssim/{part}/{encoding}"] == pytest.approx(ssim, abs=2e-5)
    assert found == values(a, b, mask=seen, valid=valid, weighting=weighting)


def test_metering_undoes_any_brightness():
    a, b = noisy_pair((16, 32, 3))
    assert values(a * 1e-4, b * 1e-4, meter=True) == pytest.approx(
        values(a, b, meter=True), rel=1e-3
    )
    assert values(a / 4, b / 4, exposure=4) == pytest.approx(values(a, b), rel=1e-5)


@pytest.mark.parametrize(
    ("predicted", "truth", "degrees"),
    [
        ([(30, 0, 5)], [(0, 0, 900)], 30),
        ([(170, 0, 9)], [(180, 0, 9)], 10),  # across the seam
        ([(0, 70, 9)], [(77, 90, 9)], 20),  # round the pole
        ([(0, 0, 9), (100, 0, 8)], [(10, 0, 9), (120, 0, 8)], 15),
        ([(100, 0, 9)], [(-100, 0, 5), (90, 0, 9)], 10),  # by strength, not position
        ([(0, 0, 9), (20, 0, 8)], [(0, 0, 9), (90, 0, 8)], (20 + 70) / 4),
        ([(0, 0, 9), (90, 0, 1)], [(0, 0, 9), (-90, 0, 1)], 0),  # under a fifth of the light
    ],
)
def test_angular_error_of_known_lamps(predicted, truth, degrees):
    pair = lamps(*predicted, colour=(1, 0, 0)), lamps(*truth)
    assert lightmill.angular_error(*pair) == pytest.approx(degrees, abs=0.5)


def test_a_map_without_lights_scores_chance():
    even, lit = np.ones((128, 256, 3)), lamps((0, 0, 9))
    assert lightmill.angular_error(even, lit) == lightmill.angular_error(0 * even, lit) == 90
    assert np.isnan(lightmill.angular_error(lit, even))


def plain_lights(sky):
    energy = sky @ [0.2126, 0.7152, 0.0722] * sines(len(sky))
    total, found = energy.sum(), []
    while len(found) < 15 and energy.sum() >= 0.2 * total:
        bright, region = energy > 0.3 * energy.max(), energy == energy.max()
        labels = ndimage.label(bright, np.ones((3, 3)))[0]
        while True:
            grown = ndimage.maximum_filter(region, 3, mode=("constant", "wrap")) & bright
            grown = np.isin(labels, labels[grown])
            if (grown == region).all():
                break
            region = grown
        found.append((energy[region].sum(), energy[region] @ rays(len(sky))[region]))
        energy[region] = 0
    return np.array([d / np.linalg.norm(d) for _, d in sorted(found, key=lambda f: -f[0])[:5]])


def rendered(sky, side=40):
    """Pictures of the diffuse and the silver sphere, by brute force."""
    y, x = (np.mgrid[:side, :side] + 0.5) * 2 / side - 1
    x, y = x[x * x + y * y < 1], y[x * x + y * y < 1]
    normals = np.stack([x, y, np.sqrt(1 - x * x - y * y)], -1)
    reflected = 2 * normals[:, 2:] * normals - [0, 0, 1]
    for name, axes, power in ("diffuse", normals, 1), ("matte-silver", reflected, 32):
        lobes = np.maximum(axes @ rays(len(sky)).reshape(-1, 3).T, 0) ** power
        lobes *= sines(len(sky)).ravel()
        yield name, lobes @ sky.reshape(-1, 3) / lobes.sum(1, keepdims=True)


def plain_errors(p, t, weights=None):
    def mean(x):
        return np.average(x, weights=weights)

    scale = mean((p * t).sum(-1)) / mean((p * p).sum(-1))
    angles = np.arctan2(np.linalg.norm(np.cross(p, t), axis=-1), (p * t).sum(-1))
    return {
        "rmse": mean(((p - t) ** 2).mean(-1)) ** 0.5,
        "si-rmse": mean(((scale * p - t) ** 2).mean(-1)) ** 0.5,
        "rgb-angle": np.degrees(mean(angles)),
    }


@needs_data
@pytest.mark.parametrize(
    "names", [("lebombo", "noon_grass"), ("studio_small_03", "leadenhall_market")]
)
def test_lights_and_spheres_of_real_panoramas(names):
    import cv2

    skies = [cv2.imread(str(DATA / "panoramas" / f"{name}_1k.hdr"), -1) for name in names]
    a, b = (cv2.resize(s, (128, 64), interpolation=cv2.INTER_AREA).astype("d") for s in skies)
    first, second = plain_lights(a), plain_lights(b)
    angles = np.degrees(np.arccos(first[: len(second)] @ second[: len(first)].T))
    expected = (angles.min(0).mean() + angles.min(1).mean()) / 2
    assert lightmill.angular_error(a, b) == pytest.approx(expected, abs=1e-3)
    errors = lightmill.sphere_errors(a, b)
    assert errors["mirror"] == pytest.approx(plain_errors(a, b, sines(64)), rel=1e-4)
    for (name, p), (_, t) in zip(rendered(a), rendered(b), strict=True):
        assert errors[name] == pytest.approx(plain_errors(p, t), rel=0.02)


def test_spheres_under_a_sky_that_is_linear_in_direction():
    """A lobe of exponent n keeps (n + 1) / (n + 2) of such a slope."""
    even = np.ones((90, 180, 3))
    errors = lightmill.sphere_errors(even + rays(90)[..., 2:], even)
    assert errors["diffuse"]["rmse"] == pytest.approx(2 / 3 * 0.5**0.5, rel=2e-3)
    assert errors["matte-silver"]["rmse"] == pytest.approx(33 / 34 / 3**0.5, rel=2e-3)
    assert errors["mirror"]["si-rmse"] == pytest.approx(0.5, rel=2e-3)
    for sphere in lightmill.sphere_errors(even * [1, 1, 0], even * [5, 0, 0]).values():
        assert sphere["rgb-angle"] == pytest.approx(45, abs=1e-3)


def test_arrays_that_cannot_be_scored_are_refused():
    a, b = noisy_pair((16, 32, 3))
    broken = a.copy()
    broken[3, 5, 1] = np.nan
    for call, words in [
        (lambda: lightmill.psnr(a, b[1:]), "shape"),
        (lambda: lightmill.psnr(a.T, b.T), "up to 4 channels"),
        (lambda: lightmill.psnr(a, b.astype("u1")), "both"),
        (lambda: lightmill.psnr(a, b, peak=0), "peak"),
        (lambda: lightmill.psnr(a, b, valid=a), "valid has shape"),
        (lambda: lightmill.psnr(broken, b), "NaN"),
        (lambda: lightmill.ssim(broken, b), "NaN"),
        (lambda: lightmill.ssim(a[:9], b[:9]), "too small"),
        (lambda: lightmill.score(broken, b), "prediction is nan at column 5, row 3"),
        (lambda: lightmill.score(a, b, encodng="log"), "nearest is encoding"),
        (lambda: lightmill.score(a.astype("u1"), b.astype("u1")), "linear radiance"),
    ]:
        with pytest.raises(lightmill.Error, match=words):
            call()
