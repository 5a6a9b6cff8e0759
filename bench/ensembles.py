"""An ensemble's speed beside OpenCV and NumPy, and its error beside that of its members."""

import json
import shlex
import subprocess
from functools import partial
from pathlib import Path

import cv2
import h5py
import hdf5plugin  # noqa: F401
import numpy as np
from timing import PANORAMAS, SHARED, lightmill, python, race, row, run

# It answers with the masks, so that the time is all the ensemble's own.
MATTER = """sh -c 'cp "$1"/* "$2"' {images} {masks} {mattes}"""
SCALES, ROTATIONS = (1, 0.75), (0, -8, 8)


def speed(work: Path) -> None:
    lemur = SHARED / "data" / "mattes" / "lemur"
    peer, out = Path(__file__).with_name("ensemble_peer.py"), work / "labels"
    for count, size in ((16, (680, 440)), (1, (4000, 3000))):
        photos, masks = work / f"photos{count}", work / f"masks{count}"
        for folder, source, ending in ((photos, "lemur", "jpg"), (masks, "lemur_alpha", "png")):
            folder.mkdir()
            picture = cv2.resize(np.asarray(cv2.imread(str(lemur / f"{source}.png"))), size)
            for i in range(count):
                cv2.imwrite(
                    str(folder / f"{i}.{ending}"), picture if folder == photos else picture[..., 0]
                )
        words = [photos, "--masks", masks, "--matter", MATTER, "-o", out]
        ours, theirs = race(
            partial(run, lightmill("matte", "ensemble", *words), [out]),
            partial(run, python(peer, photos, masks, MATTER, out), [out]),
        )
        row(
            f"`matte ensemble`, 12 views of {count} at {size[0]}x{size[1]}, without the matter",
            f"{ours.seconds:.2f} s",
            f"{theirs.seconds:.2f} s, OpenCV and NumPy",
            theirs.seconds / ours.seconds,
            2,
        )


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
