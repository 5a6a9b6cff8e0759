"""Lighting corpora, beside the OpenCV pipeline."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from timing import (
    BUILD,
    CORES,
    PANORAMAS,
    SHARED,
    Timing,
    lightmill,
    python,
    race,
    row,
    run,
    shard_bytes,
)


def gen(
    work: Path, sources: Path, each: int, *words: object, cold: bool = True
) -> Callable[[], Timing]:
    out, cache = work / "ours", work / "cache"
    command = lightmill(
        "gen", "dual-camera", "--panoramas", sources, "--out", out, "--cache", cache
    )
    return lambda: run(
        [*command, "--samples-per-source", each, *words], [out, cache] if cold else [out]
    )


def opencv(work: Path, sources: Path, each: int) -> Callable[[], Timing]:
    out, samples = work / "theirs", each * len(list(sources.iterdir()))
    command = python(SHARED / "peers" / "opencv_pipeline.py", sources, out, "--samples", samples)
    return lambda: run(command, [out])


def stream(work: Path) -> None:
    """Both on one core, with as many samples from each panorama."""
    samples, one_core = (
        200 * len(list(PANORAMAS.iterdir())),
        ["taskset", "-c", min(os.sched_getaffinity(0))],
    )
    out, peer = work / "theirs", SHARED / "peers" / "opencv_pipeline.py"
    ours, theirs = race(
        partial(
            run,
            [*one_core, *python(Path(__file__).with_name("stream_loop.py"), PANORAMAS, samples)],
        ),
        partial(run, [*one_core, *python(peer, PANORAMAS, out, "--samples", samples)], [out]),
    )
    row(
        f"`Stream`, {samples} samples on one core",
        f"{samples / ours.seconds:.0f}/s",
        f"{samples / theirs.seconds:.0f}/s, OpenCV",
        theirs.seconds / ours.seconds,
        5,
    )


def corpus(work: Path) -> None:
    samples = 200 * len(list(PANORAMAS.iterdir()))
    theirs, single, avx2, ours = race(
        opencv(work, PANORAMAS, 200),
        gen(work, PANORAMAS, 200, "--threads", 1),
        gen(work, PANORAMAS, 200, "--kernels", "avx2"),
        gen(work, PANORAMAS, 200),
    )

    def rate(timing: Timing) -> str:
        return f"{samples / timing.seconds:.0f}/s"

    peer = f"{rate(theirs)}, OpenCV"
    row(f"`gen dual-camera`, {samples} samples", rate(ours), peer, theirs.seconds / ours.seconds, 3)
    row("The same, held to AVX2", rate(avx2), peer, theirs.seconds / avx2.seconds, 3)
    row(
        f"{CORES} threads",
        rate(ours),
        f"{rate(single)}, 1 thread",
        single.seconds / ours.seconds,
        round(0.925 * CORES, 2),
    )
    a, b = (shard_bytes(work / name) / samples / 1000 for name in ("ours", "theirs"))
    row("Bytes a sample", f"{a:.0f} kB", f"{b:.0f} kB, OpenCV", a / b, most=1.3)


def enlarged(work: Path, width: int, count: int) -> Path:
    """Real panoramas, enlarged and given grain so that they compress as photographs do."""
    folder = work / f"{width}"
    if folder.exists():
        return folder
    folder.mkdir()
    rng = np.random.default_rng(width)
    for path in sorted(PANORAMAS.glob("*.hdr"))[:count]:
        small = np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))
        large = cv2.resize(small, (width, width // 2))
        grain = 1 + 0.02 * rng.standard_normal(large.shape, np.float32)
        piz = [cv2.IMWRITE_EXR_COMPRESSION, cv2.IMWRITE_EXR_COMPRESSION_PIZ]
        cv2.imwrite(str(folder / f"{path.stem}.exr"), large * grain, piz)
    return folder


def large_sources(work: Path) -> None:
    for name, width, count in (("4K", 4096, 12), ("8K", 8192, 6)):
        sources = enlarged(work, width, count)
        decode = [BUILD / "bench" / "decode", *sources.iterdir()]
        theirs, bare, first, second = race(
            opencv(work, sources, 8),
            partial(run, decode),
            gen(work, sources, 8),
            gen(work, sources, 8, "--seed", 1, cold=False),
        )
        what = f"{count} {name} sources, 8 samples each"
        row(
            f"{what}: first run",
            f"{first.seconds:.2f} s",
            f"{bare.seconds:.2f} s, decoding alone",
            first.seconds / bare.seconds,
            most=1.25,
        )
        row(
            f"{what}: second corpus",
            f"{second.seconds:.2f} s",
            f"{theirs.seconds:.2f} s, OpenCV",
            theirs.seconds / second.seconds,
            5,
        )
        each = first.mebibytes / CORES
        row(f"{what}: memory a thread", f"{each:.0f} MiB", "1 GiB", each / 1024, most=1)
