"""Ratio and triangulation mattes, from uncompressed 16-bit RGB TIFFs to a 16-bit TIFF."""

from pathlib import Path

import numpy as np
import tifffile
from inputs import PHOTOS, Size, named
from timing import lightmill, process, python, versus


def photograph(work: Path, size: Size) -> tuple[Path, Path]:
    """A soft disc before an uneven backlight, with 5% flicker and 1% noise."""
    x, y = (
        np.linspace(-2000, 2000, size[0], dtype="f"),
        np.linspace(-1500, 1500, size[1], dtype="f"),
    )
    distance = np.hypot(x, y[:, None])
    plate = 50000 * (1 - 0.4 * (distance / 2500) ** 2)
    silhouette = 1.05 * plate * np.clip((distance - 1200) / 40, 0, 1)
    paths = work / "silhouette.tif", work / "plate.tif"
    rng = np.random.default_rng(0)
    for path, light in zip(paths, (silhouette, plate), strict=True):
        noise = 1 + 0.01 * rng.standard_normal((*light.shape, 3), np.float32)
        tifffile.imwrite(path, (light[..., None] * noise).astype(np.uint16))
    return paths


def backlit(work: Path) -> None:
    out, black = work / "alpha.tif", work / "black.tif"
    for size in PHOTOS:
        lit, plate = photograph(work, size)
        tifffile.imwrite(black, np.zeros((size[1], size[0], 3), np.uint16))
        jobs: dict[str, tuple[list[object], list[Path]]] = {
            "ratio": (["--silhouette", lit, "--plate", plate], [lit, plate]),
            "triangulate": (
                ["--image", lit, "--plate", plate, "--image", black, "--plate", black],
                [lit, plate, black, black],
            ),
        }
        for name, (words, files) in jobs.items():
            ours = process(lightmill("matte", name, *words, "--transfer", "linear", "-o", out))
            peers = {"NumPy": process(python("matting_peer.py", *files, out))}
            versus(f"`matte {name}`", named(size), ours, peers)
