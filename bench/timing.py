"""Timing processes and calls, and printing the results as rows of one table."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("LIGHTMILL_BUILD", "build")
SHARED = Path(os.environ.get("LIGHTMILL_SHARED", ROOT.parent / "shared"))
PANORAMAS = SHARED / "data" / "panoramas"
CORES = len(os.sched_getaffinity(0))
ROUNDS = 3

Words = Sequence[object]


@dataclass
class Timing:
    seconds: float
    mebibytes: float


def lightmill(*words: object) -> Words:
    return [BUILD / "lightmill", *words]


def python(script: Path, *words: object) -> Words:
    return [sys.executable, script, *words]


def run(words: Words, fresh: Sequence[Path] = ()) -> Timing:
    """Times one process, after removing `fresh` and letting earlier writes reach the disk."""
    for path in fresh:
        shutil.rmtree(path, ignore_errors=True)
    os.sync()
    with tempfile.NamedTemporaryFile("r") as figures:
        timed = [BUILD / "bench" / "timed", figures.name, *words]
        done = subprocess.run(list(map(str, timed)), capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{words[0]} failed:\n{done.stderr}")
        return Timing(*map(float, figures.read().split()))


def call(work: Callable[[], object]) -> Callable[[], Timing]:
    """An entry that times a function in this process: its quickest call in a fifth of a second."""

    def entry() -> Timing:
        times: list[float] = []
        while sum(times) < 0.2:
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        return Timing(min(times), 0)

    return entry


def race(*entries: Callable[[], Timing]) -> list[Timing]:
    """Each entry's median, taking turns so that a slow spell hits them all."""
    rounds = [[entry() for entry in entries] for _ in range(ROUNDS)]
    return [
        Timing(statistics.median(t.seconds for t in runs), max(t.mebibytes for t in runs))
        for runs in zip(*rounds, strict=True)
    ]


def shard_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*.h5"))


def row(what: str, ours: str, theirs: str, ratio: float, least: float = 0, most: float = 0) -> None:
    met = ratio <= most if most else ratio >= least
    target = f"at most {most}x" if most else f"at least {least}x"
    verdict = "" if met else " **missed**"
    print(f"| {what} | {ours} | {theirs} | {ratio:.2f}x | {target}{verdict} |", flush=True)
