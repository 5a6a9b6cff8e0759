"""The photos recipe, from 24 labelled JPEGs of 3 megapixels to 384 samples."""

import json
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops
from timing import SHARED, lightmill, python, race, row, run

COUNT, EACH, SIZE = 24, 16, (2000, 1500)


def label(folder: Path) -> None:
    """An ensemble's folder, with everything accepted."""
    lemur = SHARED / "data" / "mattes" / "lemur"
    image = Image.open(lemur / "lemur.png").convert("RGB").resize(SIZE)
    codes = np.asarray(Image.open(lemur / "lemur_alpha.png").convert("L").resize(SIZE), np.uint16)
    for part in "images", "mattes":
        (folder / part).mkdir(parents=True)
    rest = {"width": SIZE[0], "height": SIZE[1], "disagreement": 0, "members": 1, "map": ""}
    hashes = {"image_hash": 32 * "0", "matte_hash": 32 * "0"}
    entries = []
    for i in range(COUNT):
        files = {"image": f"images/{i}.jpg", "matte": f"mattes/{i}.png"}
        ImageChops.offset(image, 10 * i, 0).save(folder / files["image"], quality=92)
        Image.fromarray(np.roll(257 * codes, 10 * i, 1)).save(folder / files["matte"])
        entries.append({"name": f"{i}.jpg", **files, **hashes, **rest})
    manifest = {"format": "lightmill ensemble 1", "members": 1, "photographs": entries}
    (folder / "ensemble.json").write_text(json.dumps(manifest))
    rows = "".join(f"{i}.jpg,accept\n" for i in range(COUNT))
    (folder / "decisions.csv").write_text("name,decision\n" + rows)


def corpus(work: Path) -> None:
    labels, out, cache = work / "labels", work / "photos", work / "photos-cache"
    label(labels)
    words = ["--photos", labels, "--samples-per-source", EACH, "--cache", cache, "--out", out]
    ours, theirs = race(
        partial(run, lightmill("gen", "photos", *words), [out, cache]),
        partial(run, python(Path(__file__).with_name("photos_peer.py"), labels, EACH, out), [out]),
    )
    row(
        f"`gen photos`, {COUNT} photographs, {COUNT * EACH} samples",
        f"{ours.seconds:.2f} s",
        f"{theirs.seconds:.2f} s, OpenCV and h5py",
        theirs.seconds / ours.seconds,
        2,
    )
