"""Principal components of a folder of meshes, with NumPy: FOLDER OUT.

It reads only the vertices, and so checks no topology. The Gram matrix is quicker than an SVD.
"""

import sys
from pathlib import Path

import h5py
import numpy as np


def main(folder: str, out: str) -> None:
    rows = []
    for path in sorted(Path(folder).iterdir()):
        lines = [line[2:] for line in path.read_text().splitlines() if line[:2] == "v "]
        rows.append(np.loadtxt(lines).ravel())
    mean = np.mean(rows, 0)
    centred = rows - mean
    values, mixes = np.linalg.eigh(centred @ centred.T)
    with h5py.File(out, "w") as file:
        file["mean"] = mean
        file["vectors"] = ((mixes[:, 1:] / np.sqrt(values[1:])).T @ centred).astype("f4")


if __name__ == "__main__":
    main(*sys.argv[1:])
