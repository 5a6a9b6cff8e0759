"""Prints the accuracy table of docs/plates.md. Given a file's name, also draws its picture.

lightmill's constants were chosen on the Radiance panoramas, with other subjects than these.
"""

import os
import sys
import tempfile
from pathlib import Path

os.environ["OPENCV_IO_ENABLE_OPENEXR"] = "1"

import numpy as np
import plated
import pymatting
from support import DATA, lightmill

HEAD = DATA / "faces/lee_perry_smith/head.obj"
SUBJECTS = [
    [HEAD, "--seed", 21, "--hair", "short", "--hair-curl", 0.6, "--hair-colour", "red"],
    ["bust", "--seed", 22, "--hair", "long", "--hair-curl", 0.3, "--hair-colour", "brown"],
    ["bust", "--seed", 23, "--hair", "cropped", "--skin-tone", 0.9],
    ["bust", "--seed", 24, "--hair", "bob", "--hair-colour", "grey"],
]
# These are scenes that a Radiance file also shows.
SEEN = {"empty_warehouse_01_1k", "blender_sunset", "pmndrs_apartment_512", "pmndrs_city_512"}


def measure(scene, rng, shadowed, work):
    """The SAD of lightmill and of pymatting, that of each key, and the pictures."""
    image, plate = plated.snapshots(scene, rng, shadowed)
    ours = plated.matte(work, image, plate)[0]
    trimap = np.float64(plated.true_trimap(scene.alpha))
    theirs = pymatting.estimate_alpha_cf(image / 255, trimap)
    keys = plated.key_errors(image, plate, scene.alpha)
    blur, ramp = np.unravel_index(keys.argmin(), keys.shape)
    keyed = plated.key(plated.difference(image, plate, plated.BLURS[blur]), plated.RAMPS[ramp])
    mattes = [np.dstack(3 * [np.uint8(255 * alpha)]) for alpha in (keyed, ours, scene.alpha)]
    errors = plated.sad(ours, scene.alpha), plated.sad(theirs, scene.alpha)
    return *errors, keys.ravel(), np.hstack([image, plate, *mattes])


def main(work):
    packs = [work / f"{i}.lmpack" for i in range(len(SUBJECTS))]
    for words, pack in zip(SUBJECTS, packs, strict=True):
        lightmill("stage", *words, "--lights", 60, "-o", pack)
    panoramas = [path for path in sorted(DATA.glob("panoramas/*.exr")) if path.stem not in SEEN]
    rng = np.random.default_rng(1)
    scenes = [
        plated.relit(packs[(i + turn) % len(packs)], panorama, rng, work)
        for i, panorama in enumerate(panoramas)
        for turn in (0, 2)
    ]
    print(f"{len(scenes)} pictures in {len(panoramas)} panoramas")
    for shadowed in (False, True):
        results = [measure(scene, rng, shadowed, work) for scene in scenes]
        ours, theirs, keys, pictures = map(np.array, zip(*results, strict=True))
        print("With a shadow:" if shadowed else "Without a shadow:")
        for name, errors in {
            "Difference key, the best setting for the set": keys[:, keys.mean(0).argmin()],
            "Difference key, the best setting for each picture": keys.min(1),
            "pymatting, given the true trimap": theirs,
            "`matte plate`": ours,
        }.items():
            print(f"| {name} | {errors.mean():.2f} | {errors.max():.2f} |")
        print(f"Below pymatting in {(ours < theirs).sum()}", flush=True)
    for path in sys.argv[1:]:
        nearest_the_median = np.argsort(abs(ours - np.median(ours)), kind="stable")[:2]
        plated.write_png(path, np.vstack(pictures[nearest_the_median]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
