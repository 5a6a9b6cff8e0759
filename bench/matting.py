"""The ratio matte of 12 megapixels, from uncompressed 16-bit RGB TIFFs to a 16-bit TIFF."""

from functools import partial
from pathlib import Path

import numpy as np
import tifffile
from timing import lightmill, python, race, row, run


def photograph(work: Path) -> tuple[Path, Path]:
    """A soft disc before an uneven backlight, with 5% flicker and 1% noise."""
    y, x = np.ogrid[-1500:1500, -2000:2000]
    distance = np.hypot(x, y).astype(np.float32)
    plate = 50000 * (1 - 0.4 * (distance / 2500) ** 2)
    silhouette = 1.05 * plate * np.clip((distance - 1200) / 40, 0, 1)
    paths = work / "silhouette.tif", work / "plate.tif"
    rng = np.random.default_rng(0)
    for path, light in zip(paths, (silhouette, plate), strict=True):
        noise = 1 + 0.01 * rng.standard_normal((*light.shape, 3), np.float32)
        tifffile.imwrite(path, (light[..., None] * noise).astype(np.uint16))
    return paths


def ratio(work: Path) -> None:
    silhouette, plate = photograph(work)
    peer, out = Path(__file__).with_name("matting_peer.py"), work / "alpha.tif"
    words = ["--silhouette", silhouette, "--plate", plate, "--transfer", "linear", "-o", out]
    ours, theirs = race(
        partial(run, lightmill("matte", "ratio", *words)),
        partial(run, python(peer, silhouette, plate, out)),
    )
    row(
        "`matte ratio`, 12 megapixels",
        f"{ours.seconds:.2f} s",
        f"{theirs.seconds:.2f} s, NumPy and tifffile",
        theirs.seconds / ours.seconds,
        2,
    )
