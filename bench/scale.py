"""How grouping, planning, a task's start, `finalize` and opening a corpus grow with its size."""

import json
import time
from pathlib import Path

import numpy as np
import xxhash
from rows import Race, record
from timing import Words, lightmill, process, run, sizes, versus

SMALL = ["map.size=16x8", "cameras.front.size=8x8", "cameras.back.size=8x8"]


def write_sources(folder: Path, count: int) -> Path:
    """Small, so that only their number matters."""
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


def scale(work: Path) -> None:
    for count in sizes(1000, 10_000, quick=30):
        sources, out = write_sources(work / f"sources-{count}", count), work / f"corpus-{count}"
        cache, files, shards = work / "cache", work / "exported", 10 * count
        size = f"{count:,} small panoramas"
        planning = gen(sources, out, 10_000 * count, "--plan-only")
        versus("`gen --plan-only`, 10,000 samples each", size, process(planning, out, cache))
        versus("`gen --plan-only`, once catalogued", size, process(planning, out))
        versus(
            "`split`, once catalogued", size, process(lightmill("split", sources, "--cache", cache))
        )
        size, tiny = f"{shards:,} shards", gen(sources, out, shards, "--set=shard_samples=1")
        run([*tiny, "--plan-only"], [out])
        task = process([*tiny, "--task", f"0/{shards}"], out / "train")
        versus("`gen --task`, of one sample", size, task)
        stand_in_for_tasks(out)
        versus("`status`", size, process(lightmill("status", out)))
        record(Race("`finalize`", size, run(lightmill("finalize", out)), {}))
        versus("`inspect`", size, process(lightmill("inspect", out)))
        export = lightmill("export", out, "--count", 1, "-o", files)
        versus("`export`, of one sample", size, process(export, files))
