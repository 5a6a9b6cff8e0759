"""`matte plate` beside pymatting, which is warm, reads no files, and is given the trimap."""

from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pymatting
from inputs import LEMUR, PHOTOS, Size, decoded, lemur, named
from timing import call, lightmill, process, versus

from lightmill import matte_plate, read_image


def photograph(work: Path, size: Size) -> tuple[Path, Path]:
    """The lemur before a mottled wall, with its shadow, 10% more light, a shift and noise."""
    rng, paths = np.random.default_rng(0), (work / "image.jpg", work / "plate.jpg")
    subject = (np.asarray(cv2.imread(LEMUR / "lemur_foreground.png")) / np.float32(255)) ** 2.2
    alpha = np.asarray(cv2.imread(LEMUR / "lemur_alpha.png")) / np.float32(255)
    shade = 1 - 0.4 * cv2.blur(np.roll(alpha, 45, 1), (34, 34))
    mottle = rng.uniform(0.1, 0.5, (60, 80, 3)).astype("f")
    wall = cv2.resize(mottle, size, interpolation=cv2.INTER_CUBIC)
    image = cv2.resize((1 - alpha) * 1.1 * shade, size) * np.roll(wall, 2, 1)
    image += cv2.resize(alpha * subject, size)
    for path, light in zip(paths, (image, wall), strict=True):
        codes = 255 * light.clip(0, 1) ** (1 / 2.2) + rng.standard_normal(light.shape, np.float32)
        cv2.imwrite(path, codes.clip(0, 255).astype(np.uint8))
    return paths


def plates(work: Path) -> None:
    for size in PHOTOS:
        (image, plate), peers = photograph(work, size), {}
        if size == PHOTOS[0]:
            given = decoded(image) / 255, decoded(lemur("trimap", size)) / 255
            peers["pymatting"] = call(partial(pymatting.estimate_alpha_cf, *given))
        words = ["--image", image, "--plate", plate, "-o", work / "alpha.png"]
        versus("`matte plate`", named(size), process(lightmill("matte", "plate", *words)), peers)
        ours = call(partial(matte_plate, read_image(image), read_image(plate)))
        versus("`matte_plate()`", named(size), ours, peers)
