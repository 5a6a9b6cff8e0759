"""Lighting corpora, beside the OpenCV pipeline."""

import os
from pathlib import Path

from inputs import SOURCES, enlarged
from rows import Race, record
from timing import (
    ALONE,
    BUILD,
    CORES,
    PANORAMAS,
    SHARED,
    Entry,
    lightmill,
    process,
    python,
    race,
    row,
    shard_bytes,
    sizes,
    versus,
)

PEER = SHARED / "peers" / "opencv_pipeline.py"
TARGET = 3


def gen(
    work: Path, config: str, sources: Path, each: int, *more: object, cold: bool = True
) -> Entry:
    out, cache = work / "ours", work / "cache"
    words = ["--panoramas", sources, "--samples-per-source", each, "--out", out, "--cache", cache]
    return process(lightmill("gen", config, *words, *more), *([out, cache] if cold else [out]))


def opencv(work: Path, sources: Path, each: int) -> dict[str, Entry]:
    out, samples = work / "theirs", each * len(list(sources.iterdir()))
    return {"OpenCV": process(python(PEER, sources, out, "--samples", samples), out)}


def corpus(work: Path) -> None:
    def ours(each: int, *more: object) -> Entry:
        return gen(work, "dual-camera", PANORAMAS, each, *more)

    what, (*few, each) = "`gen dual-camera`", sizes(10, 200, quick=1)
    for some in few:
        versus(what, f"{some * SOURCES} samples", ours(some), opencv(work, PANORAMAS, some), TARGET)
    rivals = {} if ALONE else opencv(work, PANORAMAS, each)
    entries = ours(each, "--threads", 1), ours(each, "--kernels", "avx2"), ours(each)
    single, avx2, best, *theirs = race(*entries, *rivals.values(), enough=10)
    peers, samples = dict(zip(rivals, theirs, strict=True)), each * SOURCES
    record(Race(what, f"{samples} samples", best, peers, TARGET))
    record(Race(f"{what}, held to AVX2", f"{samples} samples", avx2, peers, TARGET))
    gain, least = single.seconds / best.seconds, round(0.925 * CORES, 2)
    row(f"{what} on {CORES} threads", str(best), f"{single}, on 1", gain, least)
    if peers:
        a, b = (shard_bytes(work / name) / samples / 1000 for name in ("ours", "theirs"))
        row(f"{what}, bytes a sample", f"{a:.0f} kB", f"{b:.0f} kB, OpenCV", a / b, most=1.3)


def large_sources(work: Path) -> None:
    for width, count in sizes((4096, 4), (8192, 2), quick=(1024, 1)):
        files = enlarged(width, count)
        folder, size = files[0].parent, f"{len(files)} of {width // 1024}K, 8 samples each"
        decode = process([BUILD / "bench" / "decode", *files])
        first, bare = race(gen(work, "dual-camera", folder, 8), decode, enough=5)
        ratio = first.seconds / bare.seconds
        row(f"`gen`, first run on {size}", str(first), f"{bare}, decoding", ratio, most=1.25)
        second = gen(work, "dual-camera", folder, 8, "--seed", 1, cold=False)
        versus("`gen`, a second corpus of large sources", size, second, opencv(work, folder, 8), 5)


def sequences(work: Path) -> None:
    """The peer makes single samples."""
    for each in sizes(8, 64, quick=2):
        ours, theirs = gen(work, "sequence", PANORAMAS, each), opencv(work, PANORAMAS, each)
        versus("`gen sequence`", f"{each * SOURCES} steps", ours, theirs)


def stream(work: Path) -> None:
    """Both on one core, with as many samples from each panorama."""
    one_core, out = ["taskset", "-c", min(os.sched_getaffinity(0))], work / "theirs"
    for samples, least in sizes((10 * SOURCES, 2), (200 * SOURCES, 5), quick=(SOURCES, 2)):
        ours = process([*one_core, *python("stream_loop.py", PANORAMAS, samples)])
        theirs = process([*one_core, *python(PEER, PANORAMAS, out, "--samples", samples)], out)
        versus("`Stream()`, on one core", f"{samples} samples", ours, {"OpenCV": theirs}, least)
