"""A ratio matte in NumPy and tifffile, with flicker but no shift: SILHOUETTE PLATE OUT."""

import sys

import numpy as np
import tifffile
from numpy.typing import NDArray


def grey(path: str) -> NDArray[np.float32]:
    codes = tifffile.memmap(path, mode="r")
    total: NDArray[np.float32] = np.add(codes[..., 0], codes[..., 1], dtype=np.float32)
    total += codes[..., 2]
    return total


def main(silhouette: str, plate: str, out: str) -> None:
    ratio, backing = grey(silhouette), grey(plate)
    ratio /= np.maximum(backing, 1, out=backing)
    sample = ratio[::16, ::16]
    ratio *= -65535 / np.median(sample[sample > 0.8])
    ratio += 65535.5
    ratio[ratio < 0.025 * 65535] = 0
    tifffile.imwrite(out, np.minimum(ratio, 65535, out=ratio).astype(np.uint16))


if __name__ == "__main__":
    main(*sys.argv[1:])
