"""Relighting 331 lamps at 512x512: batches from a pack, and one image from a folder."""

import os
import subprocess
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from timing import BUILD, CORES, PANORAMAS, SHARED, Timing, Words, lightmill, python, race, row, run

FIELD = BUILD / "bench" / "field"
LAMPS, SIDE, BATCH, SAMPLES = 331, 512, 64, 28 * 128


def reported(words: Words) -> Timing:
    """The time an image takes, from the last rate that a program prints."""
    unset = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    environment = {key: value for key, value in os.environ.items() if key not in unset}
    environment["OPENBLAS_NUM_THREADS"] = str(CORES)
    text = subprocess.check_output(list(map(str, words)), env=environment, text=True)
    return Timing(1 / float(text.split()[-2]), 0)


def blas() -> Timing:
    return reported(python(SHARED / "peers" / "blas_relight.py"))


def portraits(pack: Path, work: Path) -> Timing:
    """The time a stored sample takes, in a whole run whose panoramas are not yet cached."""
    out, cache = work / "portraits", work / "cache"
    inputs = ["--panoramas", PANORAMAS, "--subjects", pack, "--cache", cache]
    whole = run(
        lightmill("gen", "portrait", *inputs, "--samples", SAMPLES, "--out", out), [out, cache]
    )
    return Timing(whole.seconds / SAMPLES, whole.mebibytes)


def batches(work: Path) -> None:
    pack = work / "field.lmpack"
    for name, words in {"random values": ["noise"], "a shaded ball": []}.items():
        run([FIELD, "write", pack, *words])
        ours, theirs = race(partial(reported, [FIELD, "time", pack, BATCH, CORES]), blas)
        row(
            f"Relighting in batches, {name} on 70% of the frame",
            f"{1 / ours.seconds:.0f} images/s",
            f"{1 / theirs.seconds:.0f} images/s, BLAS",
            theirs.seconds / ours.seconds,
            2,
        )
    ours, theirs = race(partial(portraits, pack, work), blas)
    row(
        f"`gen portrait` of that ball, {SAMPLES} stored samples",
        f"{1 / ours.seconds:.0f}/s",
        f"{1 / theirs.seconds:.0f} images/s, BLAS",
        theirs.seconds / ours.seconds,
        1,
    )
    pack.unlink()


def write_capture(folder: Path) -> None:
    """A textured ball, as half-float EXR."""
    folder.mkdir()
    random = np.random.default_rng(0)
    lamps = random.normal(size=(LAMPS, 3))
    lamps /= np.linalg.norm(lamps, axis=1, keepdims=True)
    np.savetxt(folder / "lights.txt", lamps)
    x, y = np.meshgrid(np.linspace(-1.06, 1.06, SIDE), np.linspace(1.06, -1.06, SIDE))
    z = np.sqrt(np.maximum(1 - x * x - y * y, 0))
    albedo = random.uniform(0.4, 0.6, (SIDE, SIDE, 3)) * (z > 0)[..., None]
    half = [cv2.IMWRITE_EXR_TYPE, cv2.IMWRITE_EXR_TYPE_HALF]
    for i, lamp in enumerate(lamps):
        shading = np.maximum(np.dstack([x, y, z]) @ lamp, 0)[..., None] + 0.01
        cv2.imwrite(str(folder / f"{i:03}.exr"), (albedo * shading).astype("f4"), half)


def one_image(work: Path) -> None:
    capture, panorama, out = work / "capture", min(PANORAMAS.glob("*.hdr")), work / "relit.exr"
    write_capture(capture)
    ours, theirs = race(
        partial(run, lightmill("relight", capture, "--panorama", panorama, "-o", out)),
        partial(run, python(Path(__file__).with_name("relight_peer.py"), capture, panorama, out)),
    )
    row(
        "`relight`, one image from a folder of EXRs",
        f"{ours.seconds:.2f} s",
        f"{theirs.seconds:.2f} s, OpenCV",
        theirs.seconds / ours.seconds,
        2,
    )


def relighting(work: Path) -> None:
    batches(work)
    one_image(work)
