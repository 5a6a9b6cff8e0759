"""Shuffled reads of a corpus in the page cache, beside h5py with hdf5plugin."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import hdf5plugin  # noqa: F401
import numpy as np
from timing import CORES, PANORAMAS, ROOT, call, lightmill, race, row, run

sys.path.insert(0, str(ROOT / "python"))
from lightmill import Corpus

SAMPLES, BATCH = 2000, 64


def compare(path: Path, label: str, fields: list[str] | None) -> None:
    corpus = Corpus(path, fields=fields)
    order = np.random.default_rng(0).permutation(len(corpus)).tolist()
    places: list[tuple[dict[str, Any], int]] = []
    for shard in corpus.manifest()["splits"]["train"]["shards"]:
        file = h5py.File(path / shard["path"])
        datasets = {name: file[name] for name in corpus.fields}
        places += [(datasets, place) for place in range(shard["samples"])]

    def peer() -> None:
        for datasets, place in map(places.__getitem__, order):
            _ = {name: dataset[place] for name, dataset in datasets.items()}

    def ours(size: int) -> None:
        for first in range(0, len(order), size):
            _ = corpus[order[first] if size == 1 else order[first : first + size]]

    theirs, singly, batched = race(call(peer), call(partial(ours, 1)), call(partial(ours, BATCH)))
    for how, timing, least in [
        ("on one core", singly, 1.4),
        (f"in batches of {BATCH} on {CORES} cores", batched, 2.5),
    ]:
        row(
            f"`Corpus`, {label}, {how}",
            f"{len(order) / timing.seconds:.0f}/s",
            f"{len(order) / theirs.seconds:.0f}/s, h5py",
            theirs.seconds / timing.seconds,
            least,
        )


def reads(work: Path) -> None:
    out, inputs = work / "reads", ["--panoramas", PANORAMAS, "--cache", work / "cache"]
    run(lightmill("gen", "dual-camera", *inputs, "--samples", SAMPLES, "--out", out), [out])
    compare(out, "all fields", None)
    compare(out, "three maps", ["partial", "mask", "envmap"])
