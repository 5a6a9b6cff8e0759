"""`matte ensemble` with its default views, in OpenCV and NumPy: PHOTOS MASKS MATTER OUT."""

import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

VIEWS = list(product((1, 0.75), (0, -8, 8), (1, -1)))
Picture = NDArray[Any]


def read(path: Path) -> Picture:
    return np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))


def placing(shape: tuple[int, ...], view: int) -> tuple[Picture, tuple[int, int]]:
    """The matrix from a photograph's pixels to the view's, and the view's size."""
    scale, degrees, mirror = VIEWS[view]
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turn = scale * np.array([[mirror * c, -mirror * s], [s, c]])
    size = np.array([shape[1], shape[0]])
    width, height = whole = np.ceil(np.abs(turn) @ size).astype(int)
    return np.column_stack([turn, (whole - 1) / 2 - turn @ (size - 1) / 2]), (width, height)


def warp(picture: Picture, matrix: Picture, size: tuple[int, int], flags: int = 0) -> Picture:
    flags |= cv2.INTER_CUBIC
    return cv2.warpAffine(picture, matrix, size, flags=flags, borderMode=cv2.BORDER_REFLECT)


def show(picture: Picture, stem: Path, view: int) -> None:
    cv2.imwrite(f"{stem}-{view}.png", warp(picture, *placing(picture.shape, view)))


def undo(shape: tuple[int, ...], stem: Path, view: int) -> Picture:
    answer = read(Path(f"{stem}-{view}.png")).astype(np.float32) / 255
    back = warp(answer, placing(shape, view)[0], (shape[1], shape[0]), cv2.WARP_INVERSE_MAP)
    return back.clip(0, 1)


def main(photos: Path, masks: Path, matter: str, out: Path, work: Path) -> None:
    folders = {name: work / name for name in ("images", "masks", "mattes")}
    for folder in (*folders.values(), out):
        folder.mkdir()
    pool, views, shapes = ThreadPoolExecutor(cv2.getNumberOfCPUs()), range(len(VIEWS)), {}
    for path in photos.iterdir():
        for name, picture in (("images", read(path)), ("masks", read(masks / f"{path.stem}.png"))):
            list(pool.map(partial(show, picture, folders[name] / path.stem), views))
            shapes[path] = picture.shape
    subprocess.run([word.format(**folders) for word in shlex.split(matter)], check=True)
    for path, shape in shapes.items():
        members = np.stack(
            list(pool.map(partial(undo, shape, folders["mattes"] / path.stem), views))
        )
        members.sort(0)
        shutil.copy(path, out)
        cv2.imwrite(f"{out / path.stem}-matte.png", (65535 * members[3:-3].mean(0)).astype("u2"))
        cv2.imwrite(f"{out / path.stem}-spread.png", (510 * members.std(0)).astype("u1"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], Path(sys.argv[4]), Path(scratch))
