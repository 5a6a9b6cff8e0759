"""The insertion recipe beside a Mitsuba loop that makes the same samples."""

import subprocess
from pathlib import Path

import h5py
import hdf5plugin  # noqa: F401
import numpy as np
from timing import (
    ALONE,
    PANORAMAS,
    ROOT,
    SHARED,
    Words,
    lightmill,
    process,
    python,
    run,
    sizes,
    versus,
)

SPOT = SHARED / "data" / "meshes" / "spot"
MESH, TEXTURE = SPOT / "spot_triangulated.obj", SPOT / "spot_texture.png"
SCENES = "noon_grass_1k.hdr", "autoshop_01_1k.hdr"
# The peer's object is diffuse, and its map is never mirrored.
ALIKE = "object.materials={diffuse: 1, glossy: 0, mirror: 0}", "augment.mirror=0"


def gen(work: Path, side: int, count: int) -> Words:
    words = [word for scene in SCENES for word in ("--panoramas", PANORAMAS / scene)]
    settings = *ALIKE, f"camera.size={side}x{side}"
    return lightmill(
        *("gen", "insertion", *words, "--subjects", MESH, "--samples", count),
        *("--out", work / "ours", "--cache", work / "cache"),
        *(word for setting in settings for word in ("--set", setting)),
    )


def peer(work: Path, variant: str) -> Words:
    script = ROOT / "bench" / "insertion_peer.py"
    return python(script, variant, work / "ours", PANORAMAS, MESH, TEXTURE, work / "theirs.h5")


def fastest_variant(work: Path) -> str:
    """LLVM's is several times the faster, but needs a library. This fills its cache of kernels."""
    trial = subprocess.run(list(map(str, peer(work, "llvm_ad_rgb"))), capture_output=True)
    return "scalar_rgb" if trial.returncode else "llvm_ad_rgb"


def difference(work: Path) -> float:
    """Of the images, in codes, after averaging the noise out of blocks of 8x8 pixels."""
    with (
        h5py.File(work / "ours/train/shard-00000.h5") as ours,
        h5py.File(work / "theirs.h5") as theirs,
    ):
        apart = ours["image"][:].astype(float) - theirs["image"][:]
    count, side = apart.shape[:2]
    return float(np.abs(apart.reshape(count, side // 8, 8, side // 8, 8, 3).mean((2, 4))).mean())


def corpus(work: Path) -> None:
    fresh = [work / "ours", work / "cache"]
    run(gen(work, 256, 2), fresh)
    variant = fastest_variant(work)
    peers = {f"Mitsuba `{variant}`": process(peer(work, variant))}
    for side, count in sizes((256, 8), (816, 2), quick=(64, 2)):
        ours = process(gen(work, side, count), *fresh)
        versus("`gen insertion`", f"{count} of {side}x{side}", ours, peers)
        if not ALONE:
            print(f"The images are {difference(work):.1f} codes apart.")
