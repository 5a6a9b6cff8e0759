"""Small simulated recordings, from `face record`."""

import numpy as np
from PIL import Image
from sphere import directions
from support import report, write_pfm

SMALL = "--front-size", "120x96", "--ego-size", "64x64", "--supersample", 1


def sky(folder):
    """Blotches of colour, and a lamp."""
    d = directions(128, 64)
    lamp = 40 * (d @ [0.5, 0.6, 0.62] > 0.98)[..., None]
    return write_pfm(folder / "sky.pfm", 1 + 0.6 * np.sin(7 * d + 3 * d[..., ::-1]) + lamp)


def record(panorama, out, *words):
    """Gives the truth."""
    return report("face", "record", panorama, "-o", out, *SMALL, *words)


def frames(folder):
    return np.stack([Image.open(path) for path in sorted(folder.iterdir())])
