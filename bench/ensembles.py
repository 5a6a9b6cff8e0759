"""An ensemble's speed beside OpenCV and NumPy, and its error beside that of its members."""

import json
import shlex
import shutil
import subprocess
from functools import partial
from pathlib import Path

import cv2
import h5py
import hdf5plugin  # noqa: F401
import numpy as np
from inputs import lemur, named
from timing import PANORAMAS, lightmill, process, python, row, run, sizes, versus, versus_calls

from lightmill import matte_ensemble, read_image

# It answers with the masks, so that the time is all the ensemble's own.
MATTER = """sh -c 'cp "$1"/* "$2"' {images} {masks} {mattes}"""
SCALES, ROTATIONS = (1, 0.75), (0, -8, 8)


def speed(work: Path) -> None:
    out = work / "labels"
    for count, size in sizes((4, (680, 440)), (1, (4000, 3000)), quick=(1, (340, 220))):
        photos, masks, label = work / f"photos{count}", work / f"masks{count}", named(size)
        for folder, source in (photos, lemur("photo", size)), (masks, lemur("alpha", size)):
            folder.mkdir()
            for i in range(count):
                shutil.copy(source, folder / f"{i}{source.suffix}")
        peers = {"OpenCV": process(python("ensemble_peer.py", photos, masks, MATTER, out), out)}
        words = [photos, "--masks", masks, "--matter", MATTER, "-o", out]
        ours = process(lightmill("matte", "ensemble", *words), out)
        versus("`matte ensemble`, 12 views, less the matter", f"{count} of {label}", ours, peers)
        ours()
        versus("`matte review`", f"{count} of {label}", process(lightmill("matte", "review", out)))
        views = partial(matte_ensemble, read_image(lemur("photo", size)), lambda view: view[..., 1])
        versus_calls("`matte_ensemble()`, the same", label, views)


def unpack(corpus: Path, folder: Path, step: int) -> None:
    """A `portrait` corpus as files; mirrored if `step` is -1."""
    for name, field in (("photos", "image"), ("masks", "coarse_alpha"), ("truth", "alpha")):
        (folder / name).mkdir(parents=True)
        for path in corpus.rglob("*.h5"):
            with h5py.File(path) as shard:
                for key, picture in zip(shard["id"], shard[field], strict=True):
                    ordered = picture[..., ::-1] if name == "photos" else picture
                    cv2.imwrite(str(folder / name / f"{key}.png"), ordered[:, ::step])


def errors(folder: Path, *options: object) -> dict[str, float]:
    out = folder / "labels"
    words = [folder / "photos", "--masks", folder / "masks", *options, "-o", out]
    run(lightmill("matte", "ensemble", *words), [out])
    score = lightmill("matte", "score", out / "mattes", folder / "truth", "--json")
    means: dict[str, float] = json.loads(subprocess.check_output(list(map(str, score))))["mean"]
    return means


def tabulate(ensemble: dict[str, float], members: list[dict[str, float]]) -> None:
    for name, ours in ensemble.items():
        theirs = [member[name] for member in members]
        against = f"{np.mean(theirs):.4g}, its mean member; the best has {min(theirs):.4g}"
        what = f"`matte ensemble` of {len(members)} members, {name}"
        row(what, f"{ours:.4g}", against, float(np.mean(theirs)) / ours, 1)


def compare(corpus: Path, work: Path) -> None:
    plain, mirrored = work / "plain", work / "mirrored"
    unpack(corpus, plain, 1)
    unpack(corpus, mirrored, -1)
    script = shlex.join(map(str, python(Path(__file__).with_name("ensemble_matter.py"))))
    matters = [
        "mask",
        *(f"{script} {how} {{images}} {{masks}} {{mattes}}" for how in ("guided", "colours")),
    ]
    members, words = [], []
    for matter in matters:
        words += ["--matter", matter]
        members += [
            errors(folder, *words[-2:], "--scales", scale, "--rotations", degrees, "--no-mirror")
            for folder in (plain, mirrored)
            for scale in SCALES
            for degrees in ROTATIONS
        ]
        if matter in (matters[0], matters[-1]):
            tabulate(errors(plain, *words), members)


def accuracy(work: Path) -> None:
    words = ["--panoramas", PANORAMAS, "--subjects", "builtin", "--samples", 24]
    run(
        lightmill("gen", "portrait", *words, "--set", "camera.size=384x384", "-o", work / "sitters")
    )
    compare(work / "sitters", work)
