"""The scores of two maps, by the quickest way to each in OpenCV and BLAS."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
GAUSSIAN = partial(cv2.GaussianBlur, ksize=(11, 11), sigmaX=1.5)


def ssim(x: Image, y: Image, blur: Callable[[Image], Image] = GAUSSIAN) -> float:
    mx, my = blur(x), blur(y)
    product, squares = mx * my, mx * mx + my * my
    above = (2 * product + 1e-4) * (2 * (blur(x * y) - product) + 9e-4)
    return float((above / ((squares + 1e-4) * (blur(x * x + y * y) - squares + 9e-4))).mean())


@cache
def directions(height: int) -> Image:
    polar, azimuth = (np.mgrid[:height, : 2 * height] + 0.5) * np.pi / height
    xyz = -np.sin(polar) * np.sin(azimuth), np.cos(polar), np.sin(polar) * np.cos(azimuth)
    return np.stack(xyz, -1).astype(np.float32)


def sines(height: int) -> Image:
    return np.sin((np.arange(height, dtype=np.float32)[:, None] + 0.5) * np.pi / height)


def lights(image: Image) -> Image:
    """By flood fill, which spares it the seam."""
    energy: Image = cv2.transform(image, np.array([[0.2126, 0.7152, 0.0722]])) * sines(len(image))
    total = cv2.sumElems(energy)[0]
    found: list[tuple[float, Image]] = []
    left, claimed = total, np.zeros(np.add(energy.shape, 2), np.uint8)
    while len(found) < 15 and left >= 0.2 * total:
        _, peak, _, seed = cv2.minMaxLoc(energy)
        how = 8 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY
        x, y, w, h = cv2.floodFill(energy, claimed, seed, (0,), (0.7 * peak,), (0,), how)[3]
        box = np.s_[y : y + h, x : x + w]
        light = energy[box] * claimed[1:-1, 1:-1][box]
        energy[box] -= light
        found.append((light.sum(), np.tensordot(light, directions(len(image))[box], 2)))
        left -= found[-1][0]
    return np.array([d / np.linalg.norm(d) for _, d in sorted(found, key=lambda f: -f[0])[:5]])


def angular_error(x: Image, y: Image) -> float:
    a, b = lights(x), lights(y)
    angles = np.arccos(np.clip(a[: len(b)] @ b[: len(a)].T, -1, 1))
    return float(np.degrees(angles.min(0).mean() + angles.min(1).mean()) / 2)


@cache
def transport() -> Image:
    """From a map of 64x32, a quarter of what lightmill gathers from, to as many directions."""
    rays = directions(32).reshape(-1, 3)
    cosines = np.maximum(rays @ rays.T, 0)
    lobes = np.concatenate([cosines[rays[:, 2] > 0], np.where(cosines > 0.75, cosines, 0) ** 32])
    lobes *= np.repeat(sines(32), 64)
    return np.asarray(lobes / lobes.sum(1, keepdims=True), np.float32)


def spheres(x: Image, y: Image) -> list[tuple[float, float, float]]:
    small = [cv2.resize(m, (64, 32), interpolation=cv2.INTER_AREA).reshape(-1, 3) for m in (x, y)]
    lit = transport() @ np.hstack(small)
    spheres = [np.hsplit(part, 2) for part in np.split(lit, [1024])]
    errors = []
    for p, t in (*spheres, (x.reshape(-1, 3), y.reshape(-1, 3))):
        pp, pt, tt = (np.einsum("ij,ij->i", *pair) for pair in ((p, p), (p, t), (t, t)))
        angle = np.arccos(np.minimum(pt / np.sqrt(pp * tt + 1e-20), 1)).mean()
        errors.append((cv2.norm(p, t), cv2.norm(p * (pt.sum() / pp.sum()), t), float(angle)))
    return errors


def score(x: Image, y: Image) -> list[object]:
    """In three encodings, with a plain power for sRGB. It weighs no texel and masks none."""
    figures: list[object] = [angular_error(x, y), spheres(x, y)]
    shown = [cv2.pow(np.minimum(m, 1), 1 / 2.2) for m in (x, y)]
    for a, b in (x, y), shown, [cv2.log(m + 1) for m in (x, y)]:
        figures += [cv2.PSNR(a, b, 1), ssim(a, b)]
    return figures
