"""Crops of labelled photographs with OpenCV and h5py, on every core: LABELS SAMPLES_EACH OUT.

The foreground is one step of blur fusion, which is quicker and rougher than a multi-level estimate.
"""

import os
import sys
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import cv2
import h5py
import hdf5plugin
import numpy as np

SIDE, WORKING = 512, (888, 666)


def write(each: int, out: Path, path: Path) -> None:
    cv2.setNumThreads(1)
    matte = path.parent.parent / "mattes" / f"{path.stem}.png"
    image, codes = (
        cv2.resize(np.asarray(cv2.imread(str(file), -1)), WORKING, interpolation=cv2.INTER_AREA)
        for file in (path, matte)
    )
    seen, alpha = image.astype(np.float32), codes.astype(np.float32)[..., None] / 65535
    cover = cv2.blur(alpha, (45, 45))[..., None]
    front = cv2.blur(seen * alpha, (45, 45)) / (cover + 1e-5)
    back = cv2.blur(seen * (1 - alpha), (45, 45)) / (1 - cover + 1e-5)
    front += alpha * (seen - alpha * front - (1 - alpha) * back)
    colour = (np.clip(front, 0, 255) * (alpha > 0)).astype(np.uint8)
    rng = np.random.default_rng(0)
    sides, shifts = rng.integers(SIDE, WORKING[1], each), rng.random((each, 2))
    with h5py.File(out / f"{path.stem}.h5", "w") as file:
        for name, whole in {"image": image, "foreground": colour, "alpha": codes}.items():
            crops = []
            for side, shift in zip(sides, shifts, strict=True):
                x, y = (shift * (np.array(WORKING) - side)).astype(int)
                crops.append(cv2.resize(whole[y : y + side, x : x + side], (SIDE, SIDE)))
            chunks = (1, *crops[0].shape)
            options = {"shuffle": True, "fletcher32": True, **hdf5plugin.Zstd(1)}
            file.create_dataset(name, data=np.stack(crops), chunks=chunks, **options)


def main(labels: str, each: str, out: str) -> None:
    Path(out).mkdir()
    with Pool(len(os.sched_getaffinity(0))) as pool:
        pool.map(partial(write, int(each), Path(out)), list(Path(labels, "images").iterdir()), 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
