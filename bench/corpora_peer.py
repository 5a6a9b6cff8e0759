"""verify|export|score CORPUS OTHER OUT, with h5py and OpenCV, and a process for each core."""

import json
import os
import sys
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import cv2
import h5py
import hdf5plugin  # noqa: F401
import numpy as np
import scores_peer
import xxhash

PIECE = 32
MAPS, PICTURES = ["envmap"], ["partial", "mask", "valid", "front/image", "back/image"]
NUMBERS = ["gain", "rotation", "sh", "ambient", "lights", "front/rotation", "back/rotation"]

job, corpus, other, out = sys.argv[1], *map(Path, sys.argv[2:])


def verify(path: str, rows: slice) -> None:
    if not rows.start:
        xxhash.xxh3_128(np.memmap(corpus / path, mode="r").data).digest()
    with h5py.File(corpus / path) as shard:
        for name in MAPS + PICTURES + NUMBERS:
            _ = shard[name][rows]


def export(path: str, rows: slice) -> None:
    with h5py.File(corpus / path) as shard:
        fields = {name: shard[name][rows] for name in ["id", *MAPS, *PICTURES, *NUMBERS]}
    for i, key in enumerate(fields["id"]):
        for name in MAPS + PICTURES:
            picture, ending = fields[name][i], "exr" if name in MAPS else "png"
            ordered = picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
            cv2.imwrite(str(out / f"{key}.{name.replace('/', '-')}.{ending}"), ordered)
        numbers = {name: fields[name][i].tolist() for name in NUMBERS}
        (out / f"{key}.json").write_text(json.dumps(numbers))


def score(path: str, rows: slice) -> None:
    with h5py.File(corpus / path) as first, h5py.File(other / path) as second:
        for pair in zip(first["envmap"][rows], second["envmap"][rows], strict=True):
            scores_peer.score(*pair)


if __name__ == "__main__":
    out.mkdir()
    splits = json.loads((corpus / "corpus.json").read_text())["splits"].values()
    pieces = [
        (shard["path"], slice(first, first + PIECE))
        for split in splits
        for shard in split["shards"]
        for first in range(0, shard["samples"], PIECE)
    ]
    with Pool(len(os.sched_getaffinity(0)), partial(cv2.setNumThreads, 1)) as pool:
        pool.starmap({"verify": verify, "export": export, "score": score}[job], pieces, 1)
