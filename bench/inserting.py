"""Estimating a real photograph's light, and standing Spot in it. No peer does either."""

from functools import partial
from pathlib import Path

import cv2
from depths import OFFICE
from inputs import decoded, named
from insertion import MESH
from timing import call, lightmill, process, sizes, versus

from lightmill import insert, lights_from_photo, read_image

FOV, SIZE = 62, 0.5


def photographs(work: Path) -> None:
    photo, metres = work / "office.jpg", decoded(OFFICE / "depth.png") / 5000
    depth = "--depth", OFFICE / "depth.png", "--depth-scale", 5000, "--fov", FOV
    for scale in sizes(1, 4):
        size, at = (640 * scale, 480 * scale), (250 * scale, 392 * scale)
        cv2.imwrite(photo, cv2.resize(decoded(OFFICE / "color.png"), size))
        lights = lightmill("lights", "--from-photo", photo, *depth, "-o", work / "light.exr")
        versus("`lights --from-photo`", named(size), process(lights))
        place = "--object", MESH, "--at", f"{at[0]},{at[1]}", "--size", SIZE, "--turn", 120
        inserting = lightmill("insert", photo, *depth, *place, "-o", work / "out.jpg")
        versus("`insert`", named(size), process(inserting))
        given = read_image(photo), metres
        estimate = partial(lights_from_photo, *given, fov=FOV)
        versus("`lights_from_photo()`", named(size), call(estimate, warm=False))
        ours = partial(insert, *given, fov=FOV, object=MESH, at=at, size=SIZE, turn=120)
        versus("`insert()`", named(size), call(ours, warm=False))
