"""Trimap mattes beside pymatting, which is warm and reads no files; their scores beside OpenCV."""

from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pymatting
import trimaps_peer
from inputs import LEMUR, PHOTOS, decoded, lemur, named
from timing import call, lightmill, process, python, row, sizes, versus, versus_calls

from lightmill import matte_layers, matte_score, matte_trimap


def solving(work: Path) -> None:
    """pymatting takes minutes and many gigabytes for the largest."""
    for size in sizes((680, 440), (1360, 880), PHOTOS[-1], quick=(170, 110)):
        files, label = (lemur("photo", size), lemur("trimap", size)), named(size)
        image, trimap, alpha = (
            decoded(path) / np.float32(255) for path in (*files, lemur("alpha", size))
        )
        solve, layers = {}, {}
        if size[0] < 2000:
            doubles = image.astype(float), trimap.astype(float)
            solve["pymatting"] = partial(pymatting.estimate_alpha_cf, *doubles)
            layers["pymatting"] = partial(pymatting.estimate_foreground_ml, image, alpha)
        words = ["--image", files[0], "--trimap", files[1], "-o", work / "alpha.png"]
        peers = {name: call(work) for name, work in solve.items()}
        versus("`matte trimap`", label, process(lightmill("matte", "trimap", *words)), peers, 4)
        versus("`matte_trimap()`", label, call(partial(matte_trimap, image, trimap)), peers, 4)
        versus_calls("`matte_layers()`", label, partial(matte_layers, image, alpha), layers)


def agreement(_: Path) -> None:
    image = pymatting.load_image(LEMUR / "lemur.png", "RGB")
    trimap = pymatting.load_image(LEMUR / "lemur_trimap.png", "GRAY")
    apart = abs(matte_trimap(image, trimap).alpha - pymatting.estimate_alpha_cf(image, trimap))
    mean = apart[abs(trimap - 0.5) < 0.4].mean()
    row("Mean difference from pymatting's alpha", f"{mean:.0e}", "1e-03", mean / 1e-3, most=1)


def scores(work: Path) -> None:
    for count, size in zip((20, 2), PHOTOS, strict=False):
        folders = work / f"predicted-{count}", work / f"true-{count}"
        mattes = [decoded(lemur(name, size)) for name in ("alpha", "alpha_fba")]
        for folder, matte in zip(folders, mattes, strict=True):
            folder.mkdir()
            for i in range(count):
                cv2.imwrite(folder / f"{i}.png", np.roll(matte, 20 * i, axis=1))
        ours = process(lightmill("matte", "score", *folders))
        peers = {"OpenCV": process(python("trimaps_peer.py", *folders))}
        versus("`matte score`", f"{count} of {named(size)}", ours, peers)
        pair = [matte / np.float32(255) for matte in mattes]
        theirs = {"OpenCV": partial(trimaps_peer.errors, *pair)}
        versus_calls("`matte_score()`", named(size), partial(matte_score, *pair), theirs)
