"""`retinex`, against a solution in SciPy's doubles and a picture whose albedo is known."""

import cv2
import numpy as np
import pytest
from scipy import fft
from support import DATA, lightmill, needs_data, read_pfm, report, write_pfm

from lightmill import UsageError, retinex


def reference(values, threshold):
    """Of height x width x channels, with a transform along both axes."""
    laplacian, eigenvalues = np.zeros(values.shape), 0
    for axis in 0, 1:
        steps = np.diff(values, axis=axis)
        laplacian -= np.diff(steps * (abs(steps) > threshold), axis=axis, prepend=0, append=0)
        turns = np.indices(values.shape)[axis] / values.shape[axis]
        eigenvalues = eigenvalues + 2 - 2 * np.cos(np.pi * turns)
    eigenvalues[0, 0] = np.inf
    solved = fft.idctn(fft.dctn(laplacian, axes=(0, 1)) / eigenvalues, axes=(0, 1))
    return solved / solved.std((0, 1)) * values.std((0, 1)) + values.mean((0, 1))


def codes_of(height, width, channels=3):
    """With many steps of exactly the threshold."""
    random = np.random.default_rng(height)
    blocks = random.integers(30, 220, (height // 7 + 1, width // 7 + 1, channels))
    large = blocks.repeat(7, 0).repeat(7, 1)[:height, :width]
    return large + random.integers(9, size=large.shape)


@pytest.mark.parametrize(
    "shape",
    [(64, 128), (105, 90), (211, 307), (2, 9), (1, 53), (53, 1), (1009, 13), (12, 4001, 1)],
    ids=str,
)
def test_any_size_matches_the_reference(shape):
    codes = codes_of(*shape)
    albedo = retinex(codes / 255, 4, space="linear")
    np.testing.assert_allclose(albedo * 255, reference(codes, 4), atol=0.05)


@pytest.mark.parametrize("kernels", ["baseline", "avx2", "avx512"])
def test_a_png_is_solved_on_its_codes(tmp_path, kernels):
    codes = codes_of(97, 131)
    cv2.imwrite(tmp_path / "a.png", codes.astype("u1"))
    found = report("retinex", tmp_path / "a.png", "-o", tmp_path / "b.png", "--kernels", kernels)
    expected = reference(codes, 4)
    assert abs(cv2.imread(tmp_path / "b.png") - expected.clip(0, 255)).max() < 0.55
    assert found["space"] == "srgb"


@needs_data
def test_a_real_photograph_matches_the_reference(tmp_path):
    photo = DATA / "rgbd" / "tum_office" / "color.png"
    found = report("retinex", photo, "--threshold", 6, "-o", tmp_path / "b.png")
    expected = reference(cv2.imread(photo).astype(int), 6)
    assert abs(cv2.imread(tmp_path / "b.png") - expected.clip(0, 255)).max() < 0.55
    assert found["out_of_range"] == pytest.approx((abs(expected - 127.5) > 127.5).mean(), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "dtype", "channels"),
    [("png", "u1", 3), ("png", "u1", 4), ("png", "u2", 1), ("exr", "f4", 3)],
)
def test_threshold_0_returns_the_input(tmp_path, name, dtype, channels):
    values = np.random.default_rng(0).random((37, 41, channels)).squeeze()
    image = (values**9 * 1e5 - 1 if dtype == "f4" else values * np.iinfo(dtype).max).astype(dtype)
    cv2.imwrite(before := tmp_path / f"a.{name}", image)
    lightmill("retinex", before, "--threshold", 0, "-o", after := tmp_path / f"b.{name}")
    assert np.array_equal(cv2.imread(after, cv2.IMREAD_UNCHANGED), image)


def test_a_float_file_keeps_its_mean_and_variance_on_any_threads(tmp_path):
    image = (codes_of(150, 67) / 200) ** 4
    path = write_pfm(tmp_path / "a.pfm", image)
    for threads in 1, 3:
        lightmill("retinex", path, "--threads", threads, "-o", tmp_path / f"{threads}.pfm")
    albedo = read_pfm(tmp_path / "1.pfm")
    assert np.array_equal(albedo, read_pfm(tmp_path / "3.pfm"))
    assert np.array_equal(albedo, retinex(np.float32(image), space="linear"))
    for moment in np.mean, np.var:
        np.testing.assert_allclose(moment(albedo, (0, 1), "f8"), moment(image, (0, 1)), rtol=1e-5)
    lightmill("retinex", path, "--clip", "-o", tmp_path / "b.pfm")
    assert np.array_equal(read_pfm(tmp_path / "b.pfm"), albedo.clip(0, 1))


def test_soft_light_is_lifted_from_a_patchwork():
    y, x = np.mgrid[:200, :300]
    truth = np.array([0.1, 0.25, 0.5, 0.9])[y // 25 % 2 * 2 + x // 30 % 2]
    photo = truth * (0.15 + np.exp(-((x - 80) ** 2 + (y - 60) ** 2) / 120**2))

    def likeness(image):
        return np.corrcoef(np.log(image).ravel(), np.log(truth).ravel())[0, 1]

    assert likeness(photo) < 0.85
    assert likeness(retinex(photo, space="log")) > 0.999


def test_a_picture_without_edges_becomes_its_mean_and_alpha_is_kept():
    ramp = np.linspace(0.2, 0.4, 200)[:, None, None] * np.ones((200, 31, 2), "f")
    albedo = retinex(np.float32(ramp), space="linear")
    np.testing.assert_allclose(albedo[..., 0], 0.3, rtol=1e-6)
    assert np.array_equal(albedo[..., 1], np.float32(ramp[..., 1]))
    assert retinex(np.full((1, 1), 0.5)).tolist() == [[0.5]]


def test_refusals_name_the_cause(tmp_path):
    path = write_pfm(tmp_path / "a.pfm", [[0, np.nan], [1, 2]])
    out = tmp_path / "b.exr"
    assert "a.pfm: the picture has" in lightmill("retinex", path, "-o", out, status=1).stderr
    assert "overwritten" in lightmill("retinex", path, "-o", path, status=2).stderr
    assert not out.exists()
    with pytest.raises(UsageError, match="threshold"):
        retinex(np.ones((2, 2)), -1)
