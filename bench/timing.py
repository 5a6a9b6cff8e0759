"""Timing processes and calls, and recording the results as rows."""

import ctypes
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from rows import Check, Failure, Race, Timing, record

__all__ = ["Timing"]

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("LIGHTMILL_BUILD", "build")
SHARED = Path(os.environ.get("LIGHTMILL_SHARED", ROOT.parent / "shared")).resolve()
PANORAMAS = SHARED / "data" / "panoramas"
CORES = len(os.sched_getaffinity(0))

# run.py's options reach each part's process through the environment.
QUICK = bool(os.environ.get("BENCH_QUICK"))
ALONE = bool(os.environ.get("BENCH_ALONE"))
ROUNDS = int(os.environ.get("BENCH_ROUNDS", 3))
ENOUGH_SECONDS, CALL_SECONDS = 2.5, 0 if QUICK else 0.1

sys.path.insert(0, str(ROOT / "python"))

T = TypeVar("T")
Words = Sequence[object]
Entry = Callable[[], Timing]
Work = Callable[[], object]


def sizes(small: T, *larger: T, quick: T | None = None) -> list[T]:
    """The inputs to time. A quick run takes only `quick`, or else the smallest."""
    return [small if quick is None else quick] if QUICK else [small, *larger]


def lightmill(*words: object) -> Words:
    return [BUILD / "lightmill", *words]


def python(script: Path | str, *words: object) -> Words:
    """A relative `script` is one of this folder's."""
    return [sys.executable, ROOT / "bench" / script, *words]


def run(words: Words, fresh: Sequence[Path] = ()) -> Timing:
    """Times one process, after removing `fresh` and letting earlier writes reach the disk."""
    for path in fresh:
        if path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
    if not QUICK:
        os.sync()
    with tempfile.NamedTemporaryFile("r") as figures:
        timed = [BUILD / "bench" / "timed", figures.name, *words]
        done = subprocess.run(list(map(str, timed)), capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{' '.join(map(str, words))} failed:\n{done.stderr}")
        return Timing(*map(float, figures.read().split()))


def process(words: Words, *fresh: Path) -> Entry:
    return partial(run, words, fresh)


def peak_mebibytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def timed_call(work: Work) -> Timing:
    start, busy = time.perf_counter(), time.process_time()
    work()
    return Timing(time.perf_counter() - start, 0, time.process_time() - busy)


def call(work: Work, warm: bool = True) -> Entry:
    """An entry that times a function in this process, as its quickest call.

    Memory is what the first call adds to the process at its peak. That call fills caches and
    compiles, so others follow it, unless `warm` is false because the work is long and has none.
    """
    added: list[float] = []

    def entry() -> Timing:
        if not added:
            ctypes.CDLL(None).malloc_trim(0)
            Path("/proc/self/clear_refs").write_text("5")  # Starts the peak again from here.
            before, first = peak_mebibytes(), timed_call(work)
            added.append(peak_mebibytes() - before)
            if QUICK or not warm:
                return Timing(first.seconds, added[0], first.core_seconds)
        end, calls = time.perf_counter() + CALL_SECONDS, [timed_call(work)]
        while time.perf_counter() < end:
            calls.append(timed_call(work))
        best = min(calls, key=lambda timing: timing.seconds)
        return Timing(best.seconds, added[0], best.core_seconds)

    return entry


def race(*entries: Entry, enough: float = ENOUGH_SECONDS) -> list[Timing]:
    """Each entry's median, taking turns so that a slow spell hits them all.

    An entry stops once its runs add up to `enough` seconds. Of two runs the quicker counts.
    """
    found: list[list[Timing]] = [[] for _ in entries]
    for _ in range(ROUNDS):
        for entry, runs in zip(entries, found, strict=True):
            if sum(timing.seconds for timing in runs) < enough:
                runs.append(entry())
    return [
        Timing(
            statistics.median_low(timing.seconds for timing in runs),
            max(timing.mebibytes for timing in runs),
            statistics.median_low(timing.core_seconds for timing in runs),
        )
        for runs in found
    ]


def versus(
    what: str, size: str, ours: Entry, peers: Mapping[str, Entry] | None = None, least: float = 2
) -> None:
    """Races `ours` against any peers, and records a row. A failure costs only that row.

    `what` starts with the command or call in backticks, as "`crop`" or "`crop()`". Rows that share
    it are one line of the page, and differ in `size`, which describes the input.
    """
    rivals = {} if ALONE else dict(peers or {})
    try:
        mine, *theirs = race(ours, *rivals.values())
    except Exception as error:
        traceback.print_exc()
        record(Failure(f"{what}, {size}", type(error).__name__))
    else:
        record(Race(what, size, mine, dict(zip(rivals, theirs, strict=True)), least))


def versus_calls(
    what: str, size: str, ours: Work, peers: Mapping[str, Work] | None = None, least: float = 2
) -> None:
    """`versus` for functions in this process."""
    entries = {name: call(work) for name, work in (peers or {}).items()}
    versus(what, size, call(ours), entries, least)


def row(what: str, ours: str, theirs: str, ratio: float, least: float = 0, most: float = 0) -> None:
    """Records a figure that has a target but is no race, such as bytes or memory."""
    record(Check(what, ours, theirs, ratio, least, most))


def shard_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*.h5"))
