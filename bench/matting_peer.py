"""Mattes in NumPy and tifffile: SILHOUETTE PLATE OUT, or IMAGE PLATE IMAGE PLATE OUT."""

import sys

import numpy as np
import tifffile
from numpy.typing import NDArray


def grey(path: str) -> NDArray[np.float32]:
    codes = tifffile.memmap(path, mode="r")
    total: NDArray[np.float32] = np.add(codes[..., 0], codes[..., 1], dtype=np.float32)
    total += codes[..., 2]
    return total


def by_ratio(silhouette: str, plate: str, out: str) -> None:
    """With flicker, but no shift."""
    ratio, backing = grey(silhouette), grey(plate)
    ratio /= np.maximum(backing, 1, out=backing)
    sample = ratio[::16, ::16]
    ratio *= -65535 / np.median(sample[sample > 0.8])
    ratio += 65535.5
    ratio[ratio < 0.025 * 65535] = 0
    tifffile.imwrite(out, np.minimum(ratio, 65535, out=ratio).astype(np.uint16))


def by_triangulation(
    first: str, first_plate: str, second: str, second_plate: str, out: str
) -> None:
    seen, backing = (
        np.subtract(tifffile.memmap(a, mode="r"), tifffile.memmap(b, mode="r"), dtype=np.float32)
        for a, b in ((first, second), (first_plate, second_plate))
    )
    clear = np.einsum("ijk,ijk->ij", seen, backing)
    clear /= np.einsum("ijk,ijk->ij", backing, backing) + 1
    tifffile.imwrite(out, (65535.5 - 65535 * clear.clip(0, 1)).astype(np.uint16))


if __name__ == "__main__":
    (by_ratio if len(sys.argv) == 4 else by_triangulation)(*sys.argv[1:])
