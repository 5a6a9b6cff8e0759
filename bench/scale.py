"""How planning, a task's start, `finalize`, `status` and opening a corpus grow with its size."""

import json
import shutil
import time
from pathlib import Path

import numpy as np
import xxhash
from timing import Timing, Words, lightmill, race, row, run

SOURCES, SAMPLES, SHARDS = 10_000, 100_000_000, 100_000
SMALL = ["map.size=16x8", "cameras.front.size=8x8", "cameras.back.size=8x8"]


def write_sources(folder: Path, count: int) -> Path:
    """Small, since once they are catalogued only their number matters."""
    folder.mkdir()
    for i in range(count):
        sky = np.exp(np.random.default_rng(i).normal(0, 1, (32, 64, 3))).astype("<f4")
        (folder / f"{i:05}.pfm").write_bytes(b"PF\n64 32\n-1\n" + sky.tobytes())
    time.sleep(2.1)  # The cache does not vouch for a file that has only just been written.
    return folder


def gen(sources: Path, out: Path, samples: int, *more: object) -> Words:
    cache = sources.with_name("cache")
    keys = [f"--set={key}" for key in SMALL]
    return lightmill(
        "gen", "dual-camera", "--panoramas", sources, "--out", out, "--samples", samples,
        "--cache", cache, *keys, *more,
    )  # fmt: skip


def stand_in_for_tasks(out: Path) -> None:
    """Gives each shard but the first a file of one byte and a receipt, as none is read."""
    plan = json.loads((out / "plan.json").read_text())
    receipts = out / ".work" / "receipts"
    receipt = json.dumps(
        {"plan": plan["plan"], "hash": xxhash.xxh3_128_hexdigest(b"x"), "bytes": 1}
    )
    shard = 0
    for split in "train", "val", "test":
        samples = sum(source["samples"] for source in plan["sources"] if source["split"] == split)
        for number in range(samples):
            if shard:
                (out / split / f"shard-{number:05}.h5").write_bytes(b"x")
                (receipts / f"{shard}.json").write_text(receipt)
            shard += 1


def measure(work: Path, divisor: int) -> dict[str, Timing]:
    sources = write_sources(work / f"sources-{divisor}", SOURCES // divisor)
    out, samples, shards = work / f"corpus-{divisor}", SAMPLES // divisor, SHARDS // divisor

    def timed(words: Words, *fresh: Path) -> Timing:
        return race(lambda: run(words, fresh))[0]

    planning = gen(sources, out, samples, "--plan-only")
    run(planning)
    found = {"plan": timed(planning, out)}
    run(gen(sources, out, shards, "--set=shard_samples=1", "--plan-only"), [out])
    task = gen(sources, out, shards, "--set=shard_samples=1", "--task", f"0/{shards}")
    found["a task of one sample"] = timed(task, out / "train")
    stand_in_for_tasks(out)
    found["status"] = timed(lightmill("status", out))
    found["finalize"] = run(lightmill("finalize", out))
    found["inspect"] = timed(lightmill("inspect", out))
    files = work / "exported"
    found["open, and export a sample"] = timed(
        lightmill("export", out, "--count", 1, "-o", files), files
    )
    shutil.rmtree(out)
    return found


def scale(work: Path) -> None:
    small, large = measure(work, 10), measure(work, 1)
    for name, timing in large.items():
        size = f"{SAMPLES:,} samples" if name == "plan" else f"{SHARDS:,} shards"
        row(
            f"{name}: {SOURCES:,} sources, {size}",
            f"{timing.seconds:.2f} s, {timing.mebibytes:.0f} MiB",
            f"a tenth of that: {small[name].seconds:.2f} s, {small[name].mebibytes:.0f} MiB",
            timing.seconds / small[name].seconds,
            most=12,
        )
