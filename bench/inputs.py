"""Inputs that several parts use. Each is made once in a run."""

import os
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from timing import PANORAMAS, QUICK, SHARED, sizes

LEMUR = SHARED / "data" / "mattes" / "lemur"
ROOM = PANORAMAS / "autoshop_01_1k.hdr"
SOURCES = len(list(PANORAMAS.iterdir()))

Size = tuple[int, int]
# The larger of each pair has over ten times the pixels of a 2K panorama, or of a frame of HD video.
WIDTHS = sizes(1024, 8192)
PHOTOS: list[Size] = sizes((680, 440), (6000, 4000))


def named(size: Size) -> str:
    return f"{size[0]}x{size[1]}"


def decoded(path: Path) -> NDArray[np.float32]:
    return np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))


def enlarged(width: int, count: int) -> list[Path]:
    """Real panoramas as float PIZ EXR, enlarged and given grain to compress as photographs do."""
    folder = Path(os.environ["BENCH_INPUTS"]) / f"panoramas-{width}"
    folder.mkdir(exist_ok=True)
    originals = sorted(PANORAMAS.glob("*.hdr"))[: 1 if QUICK else count]
    paths = [folder / f"{original.stem}.exr" for original in originals]
    for original, path in zip(originals, paths, strict=True):
        if not path.exists():
            large = np.asarray(cv2.resize(decoded(original), (width, width // 2)), np.float32)
            large *= 0.965 + 0.07 * np.random.default_rng(width).random(large.shape, np.float32)
            piz = [cv2.IMWRITE_EXR_COMPRESSION, cv2.IMWRITE_EXR_COMPRESSION_PIZ]
            cv2.imwrite(str(path), large, piz)
    return paths


def lemur(name: str, size: Size) -> Path:
    """`photo` as a JPEG, or `alpha`, `alpha_fba` or `trimap` as a grey PNG."""
    photo = name == "photo"
    path = Path(os.environ["BENCH_INPUTS"]) / f"{name}-{named(size)}.{'jpg' if photo else 'png'}"
    if not path.exists():
        source = LEMUR / ("lemur.png" if photo else f"lemur_{name}.png")
        small = np.asarray(cv2.imread(str(source), int(photo)))
        blend = cv2.INTER_NEAREST if name == "trimap" else cv2.INTER_CUBIC
        cv2.imwrite(str(path), cv2.resize(small, size, interpolation=blend))
    return path
