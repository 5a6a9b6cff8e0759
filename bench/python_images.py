"""crop, convert and relight on NumPy arrays, beside OpenCV, py360convert and skylibs."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import py360convert
from envmap import EnvironmentMap, rotation_matrix
from numpy.typing import NDArray
from relight_peer import weights
from timing import PANORAMAS, ROOT, call, race, row

sys.path.insert(0, str(ROOT / "python"))
from lightmill import Capture, convert, crop, read_image, relight

Image = NDArray[Any]
Work = Callable[[], object]


def compare(what: str, ours: Work, **peers: Work) -> None:
    mine, *theirs = (timing.seconds for timing in race(*map(call, (ours, *peers.values()))))
    best, name = min(zip(theirs, peers, strict=True))
    row(what, f"{mine * 1e3:.3g} ms", f"{best * 1e3:.3g} ms, {name}", best / mine, 2)


def opencv_crop(panorama: Image, width: int, height: int, fisheye: bool = False) -> Image:
    """One bilinear look-up a pixel, which aliases on a large panorama."""
    across = np.arange(width, dtype="f")[None] - (width - 1) / 2
    down = np.arange(height, dtype="f")[:, None] - (height - 1) / 2
    focal = np.float32(height / 2 / np.tan(np.radians(35)))
    if fisheye:
        # Equidistant, which needs no iteration, and 180 degrees along the diagonal.
        radius = np.sqrt(across * across + down * down)
        focal = radius / np.tan(radius * np.float32(np.pi / np.hypot(width, height)))
    rotation = cv2.Rodrigues(np.radians([10, 30, 0]))[0].astype("f")
    x, y, z = (r[0] * across + (r[1] * down + r[2] * focal) for r in rotation)
    rows = len(panorama)
    u = np.arctan2(x, z) * (rows / np.pi) + (rows - 0.5)
    v = np.arctan2(y, np.sqrt(x * x + z * z)) * (rows / np.pi) + (rows - 1) / 2
    return cv2.remap(panorama, u, v, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)


def skylibs_crop(panorama: Image, width: int, height: int) -> object:
    turn = rotation_matrix(np.radians(30), np.radians(10))
    return EnvironmentMap(panorama, "latlong").project(70, turn, width / height, (width, height))


def crops(panorama: Image, label: str) -> None:
    for width, height in (192, 256), (768, 1024):
        compare(
            f"`crop` of {width}x{height} from a {label} array",
            partial(crop, panorama, 70, (width, height), 30, 10),
            OpenCV=partial(opencv_crop, panorama, width, height),
            py360convert=partial(py360convert.e2p, panorama, (55, 70), 30, 10, (height, width)),
            skylibs=partial(skylibs_crop, panorama, width, height),
        )


def fisheyes(_: Path) -> None:
    small = read_image(min(PANORAMAS.glob("*.hdr")))
    for panorama, side in (small, 256), (cv2.resize(small, (4096, 2048)), 1024):
        lens: dict[str, Any] = {"lens": "fisheye", "fov_axis": "diagonal"}
        compare(
            f"fisheye `crop` of {side}x{side} from a {panorama.shape[1] // 1024}K array",
            partial(crop, panorama, 180, (side, side), 30, 10, **lens),
            OpenCV=partial(opencv_crop, panorama, side, side, fisheye=True),
        )


def conversions(panorama: Image, label: str) -> None:
    height, width = panorama.shape[:2]
    dice = convert(panorama, (width, width * 3 // 4), to="cube")
    compare(
        f"`convert` a {label} array to 256x128",
        partial(convert, panorama, (256, 128)),
        OpenCV=partial(cv2.resize, panorama, (256, 128), interpolation=cv2.INTER_AREA),
    )
    compare(
        f"`convert` a {label} array to a cube",
        partial(convert, panorama, to="cube"),
        py360convert=partial(py360convert.e2c, panorama, width // 4),
    )
    compare(
        f"`convert` a cube to a {label} array",
        partial(convert, dice, layout="cube"),
        py360convert=partial(py360convert.c2e, dice, height, width),
    )


def opencv_relight(images: Image, lamps: Image, panorama: Image) -> Image:
    total = np.zeros_like(images[0])
    for image, weight in zip(images, weights(lamps, panorama), strict=True):
        total += cv2.transform(image, np.diag(weight))
    return np.asarray(total)


def arrays(_: Path) -> None:
    small = read_image(min(PANORAMAS.glob("*.hdr")))
    for width in 1024, 4096, 8192:
        panorama, label = cv2.resize(small, (width, width // 2)), f"{width // 1024}K"
        crops(panorama, label)
        if width <= 4096:
            conversions(panorama, label)
    random = np.random.default_rng(0)
    for count, side in (72, 256), (331, 512):
        images, lamps = random.random((count, side, side, 3), "f"), random.normal(size=(count, 3))
        lamps /= np.linalg.norm(lamps, axis=1, keepdims=True)
        compare(
            f"`relight` {count} arrays of {side}x{side}",
            partial(relight, Capture.from_arrays(images, lamps), small),
            OpenCV=partial(opencv_relight, images, lamps, small),
        )
