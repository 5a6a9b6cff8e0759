"""Shuffled reads of a corpus in the page cache, beside h5py with hdf5plugin."""

from functools import partial
from pathlib import Path
from typing import Any

import h5py
import hdf5plugin  # noqa: F401
import numpy as np
from corpora import make
from inputs import SOURCES
from timing import sizes, versus_calls

from lightmill import Corpus, Sampler

BATCH = 64


def compare(path: Path) -> None:
    corpus = Corpus(path)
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

    size = f"{len(order)} samples"
    versus_calls("`Corpus()`, shuffled, on one core", size, partial(ours, 1), {"h5py": peer}, 1.4)
    versus_calls(
        f"`Corpus()`, in batches of {BATCH}", size, partial(ours, BATCH), {"h5py": peer}, 2.5
    )


def reads(work: Path) -> None:
    for samples in sizes(5 * SOURCES, 50 * SOURCES, quick=SOURCES):
        compare(make(work / "corpus", samples))


def samplers(_: Path) -> None:
    from torch.utils.data import DistributedSampler

    for count in sizes(10_000, 1_000_000):
        data: Any = range(count)
        ours, theirs = Sampler(data), DistributedSampler[int](data, 1, 0)
        peers = {"PyTorch": partial(sum, theirs)}
        versus_calls("`Sampler()`, an epoch", f"{count:,} indices", partial(sum, ours), peers)
