"""Panoramas as NumPy arrays, beside OpenCV, py360convert and skylibs."""

from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import py360convert
from envmap import EnvironmentMap, rotation_matrix
from inputs import ROOM, WIDTHS, decoded, enlarged
from numpy.typing import NDArray
from timing import Work, sizes, versus_calls

from lightmill import convert, crop, lights, read_image, write_image

Image = NDArray[Any]


def panorama_of(width: int) -> tuple[Image, str]:
    return cv2.resize(read_image(ROOM), (width, width // 2)), f"{width // 1024}K"


def opencv_crop(panorama: Image, width: int, height: int, fisheye: bool = False) -> Image:
    """One bilinear look-up a pixel, which aliases on a large panorama."""
    across = np.arange(width, dtype="f")[None] - (width - 1) / 2
    down = np.arange(height, dtype="f")[:, None] - (height - 1) / 2
    focal: Any = np.float32(height / 2 / np.tan(np.radians(35)))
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


def crops(_: Path) -> None:
    for panorama, label in map(panorama_of, WIDTHS):
        for size in (192, 256), (768, 1024):
            ours = partial(crop, panorama, 70, size, 30, 10)
            peers: dict[str, Work] = {
                "OpenCV": partial(opencv_crop, panorama, *size),
                "py360convert": partial(py360convert.e2p, panorama, (55, 70), 30, 10, size[::-1]),
                "skylibs": partial(skylibs_crop, panorama, *size),
            }
            what = f"`crop()` to {size[0]}x{size[1]}"
            versus_calls(what, label, ours, peers)
            if size[0] == 192:
                versus_calls(
                    f"{what}, `antialias=False`", label, partial(ours, antialias=False), peers
                )
        lens: dict[str, Any] = {"lens": "fisheye", "fov_axis": "diagonal"}
        ours = partial(crop, panorama, 180, (512, 512), 30, 10, **lens)
        peers = {"OpenCV": partial(opencv_crop, panorama, 512, 512, fisheye=True)}
        versus_calls("`crop()` to a fisheye of 512x512", label, ours, peers)


def conversions(_: Path) -> None:
    for panorama, label in map(panorama_of, WIDTHS):
        area = partial(cv2.resize, panorama, (256, 128), interpolation=cv2.INTER_AREA)
        ours = partial(convert, panorama, (256, 128))
        versus_calls("`convert()` to 256x128", label, ours, {"OpenCV": area})
        versus_calls("`lights()`", label, partial(lights, panorama))
    # py360convert needs several gigabytes for 8K.
    for panorama, label in map(panorama_of, sizes(1024, 4096)):
        height, width = panorama.shape[:2]
        dice = convert(panorama, (width, width * 3 // 4), to="cube")
        peers = {"py360convert": partial(py360convert.e2c, panorama, width // 4)}
        versus_calls("`convert()` to a cube", label, partial(convert, panorama, to="cube"), peers)
        peers = {"py360convert": partial(py360convert.c2e, dice, height, width)}
        versus_calls("`convert()` from a cube", label, partial(convert, dice, layout="cube"), peers)


def files(work: Path) -> None:
    for width in sizes(1024, 4096):
        (source,), label = enlarged(width, 1), f"{width // 1024}K"
        panorama, radiance, exr = read_image(source), work / "out.hdr", work / "out.exr"
        for name, out, path in ("EXR", exr, source), ("Radiance", radiance, radiance):
            ours, theirs = partial(write_image, out, panorama), partial(cv2.imwrite, out, panorama)
            versus_calls(f"`write_image()`, {name}", label, ours, {"OpenCV": theirs})
            peers = {"OpenCV": partial(decoded, path)}
            versus_calls(f"`read_image()`, {name}", label, partial(read_image, path), peers)
