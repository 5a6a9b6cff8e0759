"""Running the command, and finding the real data."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("LIGHTMILL_BUILD", "build")
COMMAND = BUILD / "lightmill"
DATA = Path(os.environ.get("LIGHTMILL_DATA", ROOT.parent / "shared" / "data"))

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason=f"no real data in {DATA}")


def lightmill(*words, status=0, **options):
    """Runs the command, and checks its exit status."""
    done = subprocess.run(
        [COMMAND, *map(str, words)], capture_output=True, text=True, timeout=600, **options
    )
    assert done.returncode == status, done.stderr
    return done


def report(*words):
    return json.loads(lightmill(*words, "--json").stdout)


def write_pfm(path, image):
    image = np.asarray(image, "<f4")
    header = f"{'PF' if image.ndim == 3 else 'Pf'}\n{image.shape[1]} {image.shape[0]}\n-1\n"
    Path(path).write_bytes(header.encode() + image[::-1].tobytes())
    return path


def read_pfm(path):
    kind, size, scale, pixels = Path(path).read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    shape = (height, width, 3) if kind == b"PF" else (height, width)
    return np.frombuffer(pixels, "<f4" if float(scale) < 0 else ">f4").reshape(shape)[::-1]
