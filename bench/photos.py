"""The photos recipe, from labelled JPEGs to 16 samples of each."""

import json
from pathlib import Path

import cv2
import numpy as np
from inputs import Size, lemur, named
from PIL import Image, ImageChops
from timing import lightmill, process, python, sizes, versus

EACH = 16


def label(folder: Path, count: int, size: Size) -> None:
    """An ensemble's folder, with everything accepted."""
    image = Image.open(lemur("photo", size))
    codes = np.asarray(Image.open(lemur("alpha", size)), np.uint16)
    for part in "images", "mattes":
        (folder / part).mkdir(parents=True)
    rest = {"width": size[0], "height": size[1], "disagreement": 0, "members": 1, "map": "map.png"}
    hashes = {"image_hash": 32 * "0", "matte_hash": 32 * "0"}
    entries = []
    for i in range(count):
        files = {"image": f"images/{i}.jpg", "matte": f"mattes/{i}.png"}
        ImageChops.offset(image, 10 * i, 0).save(folder / files["image"], quality=92)
        cv2.imwrite(folder / files["matte"], np.roll(257 * codes, 10 * i, 1))
        entries.append({"name": f"{i}.jpg", **files, **hashes, **rest})
    manifest = {"format": "lightmill ensemble 1", "members": 1, "photographs": entries}
    (folder / "ensemble.json").write_text(json.dumps(manifest))
    rows = "".join(f"{i}.jpg,accept\n" for i in range(count))
    (folder / "decisions.csv").write_text("name,decision\n" + rows)


def corpus(work: Path) -> None:
    out, cache = work / "out", work / "cache"
    for count, size in sizes((24, (2000, 1500)), (6, (6400, 4800)), quick=(2, (1000, 750))):
        label(labels := work / named(size), count, size)
        words = ["--photos", labels, "--samples-per-source", EACH, "--cache", cache, "--out", out]
        ours = process(lightmill("gen", "photos", *words), out, cache)
        peers = {"OpenCV and h5py": process(python("photos_peer.py", labels, EACH, out), out)}
        versus(f"`gen photos`, {EACH} samples of each", f"{count} of {named(size)}", ours, peers)
