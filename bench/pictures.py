"""The one-picture commands, files included, on a small and a large panorama."""

from functools import partial
from pathlib import Path

from lighting import enlarged
from timing import PANORAMAS, lightmill, python, race, row, run

JOBS = {
    "crop": ("OpenCV", ["crop", "--size", "768x1024"]),
    "resize": ("OpenCV", ["convert", "--size", "512x256"]),
    "cube": ("py360convert", ["convert", "--to", "cube"]),
}


def commands(work: Path) -> None:
    peer, out = Path(__file__).with_name("picture_peer.py"), work / "picture.exr"
    sources = {"1K": min(PANORAMAS.glob("*.hdr")), "4K": min(enlarged(work, 4096, 12).iterdir())}
    for job, (library, words) in JOBS.items():
        for size, source in sources.items():
            ours, theirs = race(
                partial(run, lightmill(*words, source, "-o", out)),
                partial(run, python(peer, job, source, out)),
            )
            row(
                f"`{' '.join(words)}`, {size}",
                f"{ours.seconds:.2f} s",
                f"{theirs.seconds:.2f} s, {library}",
                theirs.seconds / ours.seconds,
                2,
            )
