"""Relighting: batches from a pack, stored portraits, and one image from a folder or from arrays."""

import subprocess
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from inputs import ROOM, SOURCES
from relight_peer import weights
from timing import (
    BUILD,
    CORES,
    PANORAMAS,
    SHARED,
    Timing,
    Words,
    lightmill,
    process,
    python,
    run,
    sizes,
    versus,
    versus_calls,
)

from lightmill import Capture, read_image, relight

FIELD, BATCH = BUILD / "bench" / "field", 64
# A small dome, and a light stage with 18 times its values.
CAPTURES = sizes((72, 256), (331, 512), quick=(24, 64))


def reported(words: Words) -> Timing:
    """The time an image takes, from the last rate that a program prints."""
    return Timing(1 / float(subprocess.check_output(list(map(str, words))).split()[-2]))


def batches(work: Path) -> None:
    pack, out, cache = work / "field.lmpack", work / "portraits", work / "cache"
    blas = {"BLAS's bare sum": partial(reported, python(SHARED / "peers" / "blas_relight.py"))}
    for name, words in sizes(("noise", ["noise"]), ("a ball", [])):
        run([FIELD, "write", pack, *words])
        ours = partial(reported, [FIELD, "time", pack, BATCH, CORES])
        versus("An image of 331 lamps at 512x512, in batches", name, ours, blas)
    samples = SOURCES * sizes(1, 64)[-1]
    inputs = ["--panoramas", PANORAMAS, "--subjects", pack, "--cache", cache]

    def portrait() -> Timing:
        whole = run(
            lightmill("gen", "portrait", *inputs, "--samples", samples, "-o", out), [out, cache]
        )
        return Timing(whole.seconds / samples, whole.mebibytes, whole.core_seconds / samples)

    versus("`gen portrait` of that ball, a stored sample", f"{samples} samples", portrait, blas, 1)


def write_capture(folder: Path, count: int, side: int) -> None:
    """A textured ball, as half-float EXR."""
    folder.mkdir()
    random = np.random.default_rng(0)
    lamps = random.normal(size=(count, 3))
    lamps /= np.linalg.norm(lamps, axis=1, keepdims=True)
    np.savetxt(folder / "lights.txt", lamps)
    x, y = np.meshgrid(np.linspace(-1.06, 1.06, side), np.linspace(1.06, -1.06, side))
    z = np.sqrt(np.maximum(1 - x * x - y * y, 0))
    albedo = random.uniform(0.4, 0.6, (side, side, 3)) * (z > 0)[..., None]
    half = [cv2.IMWRITE_EXR_TYPE, cv2.IMWRITE_EXR_TYPE_HALF]
    for i, lamp in enumerate(lamps):
        shading = np.maximum(np.dstack([x, y, z]) @ lamp, 0)[..., None] + 0.01
        cv2.imwrite(str(folder / f"{i:03}.exr"), (albedo * shading).astype("f4"), half)


def opencv_relight(images: np.ndarray, lamps: np.ndarray, panorama: np.ndarray) -> np.ndarray:
    total = np.zeros_like(images[0])
    for image, weight in zip(images, weights(lamps, panorama), strict=True):
        total += cv2.transform(image, np.diag(weight))
    return np.asarray(total)


def single_images(work: Path) -> None:
    out, pack, room = work / "relit.exr", work / "capture.lmpack", read_image(ROOM)
    for count, side in CAPTURES:
        folder, size = work / f"capture-{count}", f"{count} of {side}x{side}"
        write_capture(folder, count, side)
        peers = {"OpenCV": process(python("relight_peer.py", folder, ROOM, out))}
        lit = ["--panorama", ROOM, "-o", out]
        versus("`relight`, from EXRs", size, process(lightmill("relight", folder, *lit)), peers)
        versus("`pack`", size, process(lightmill("pack", folder, "-o", pack), pack))
        versus("`relight`, from their pack", size, process(lightmill("relight", pack, *lit)), peers)
        versus_calls("`Capture()`, opening a pack", size, partial(Capture, pack))
        images = np.random.default_rng(0).random((count, side, side, 3), "f")
        lamps = np.loadtxt(folder / "lights.txt")
        ours = partial(relight, Capture.from_arrays(images, lamps), room)
        theirs = {"OpenCV": partial(opencv_relight, images, lamps, room)}
        versus_calls("`relight()`, of arrays", size, ours, theirs)
