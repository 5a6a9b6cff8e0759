"""Face models, the virtual stage, and fitting and relighting a photograph."""

from pathlib import Path

import cv2
import numpy as np
from inputs import ROOM, decoded, named
from timing import SHARED, lightmill, process, python, run, sizes, versus

ICT = SHARED / "data" / "faces" / "ict"
SCAN = SHARED / "data" / "faces" / "lee_perry_smith" / "head.obj"


def write_people(folder: Path, count: int) -> None:
    """Copies of the real identities, each with its own noise."""
    folder.mkdir()
    random = np.random.default_rng(0)
    for i, path in zip(range(count), sorted(ICT.glob("identity/*.obj")) * count, strict=False):
        lines = path.read_text().splitlines()
        points = np.loadtxt([line[2:] for line in lines if line[:2] == "v "])
        rest = "\n".join(line for line in lines if line[:2] in ("vt", "f "))
        points += random.normal(0, 0.01, points.shape)
        np.savetxt(folder / f"{i}.obj", points, "v %.6f %.6f %.6f", footer=rest, comments="")


def models(work: Path) -> None:
    model, out = work / "model.h5", work / "people"
    for count in sizes(20, 200, quick=3):
        write_people(folder := work / str(count), count)
        ours = process(lightmill("face", "build", folder, "-o", model), model)
        peers = {"NumPy and h5py": process(python("heads_peer.py", folder, model), model)}
        versus("`face build`", f"{count} meshes", ours, peers)
    for count in sizes(1, 10):
        ours = process(lightmill("face", "sample", "--count", count, "-o", out), out)
        versus("`face sample`, 96 lamps at 384x384", f"{count} of them", ours)
    pack = work / "head.lmpack"
    for side in sizes(160, 512, quick=32):
        ours = process(lightmill("stage", SCAN, "--size", named((side, side)), "-o", pack), pack)
        versus("`stage`, a scanned head under 331 lamps", named((side, side)), ours)


def photographs(work: Path) -> None:
    model, picture, marks = work / "ict.h5", work / "face.png", work / "face.pts"
    photo, points, fit, pack = (work / f"a.{kind}" for kind in ("jpg", "csv", "json", "lmpack"))
    run(lightmill("face", "build", ICT, "-o", model))
    run(lightmill("face", "sample", model, "--count", 1, "--no-stage", "-o", work / "people"))
    (subject,) = work.glob("people/*.face.json")
    words = "--panorama", ROOM, "--background", "--size", "256x256", "--landmarks", marks
    run(lightmill("stage", subject, *words, "-o", picture))
    for side in sizes(512, 4800):
        cv2.imwrite(photo, cv2.resize(decoded(picture), size := (side, side)))
        np.savetxt(points, (np.loadtxt(marks, skiprows=3, max_rows=68) - 0.5) * side / 256)
        jobs = {
            "fit": (photo, "--model", model, "--landmarks", points, "-o", fit),
            "relight": (fit, "--panorama", ROOM, "--yaw", 90, "-o", work / "relit.jpg"),
            "export": (fit, "-o", pack),
        }
        for name, job in jobs.items():
            versus(f"`face {name}`", named(size), process(lightmill("face", name, *job), pack))
