"""`matte trimap` beside pymatting, warm and without its files; `matte score` beside OpenCV."""

import statistics
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from timing import ROUNDS, SHARED, lightmill, python, race, row, run

LEMUR = SHARED / "data" / "mattes" / "lemur"


def warm(call: Callable[[], object]) -> float:
    call()
    return statistics.median(timeit.repeat(call, number=1, repeat=ROUNDS))


def lemur(work: Path) -> None:
    # Here, since it takes seconds to import.
    import pymatting

    files, out = (LEMUR / "lemur.png", LEMUR / "lemur_trimap.png"), work / "lemur.pfm"
    image, trimap = pymatting.load_image(files[0], "RGB"), pymatting.load_image(files[1], "GRAY")
    solve = partial(pymatting.estimate_alpha_cf, image, trimap)
    theirs = warm(solve)
    words = lightmill("matte", "trimap", "--image", files[0], "--trimap", files[1], "-o", out)
    (ours,) = race(partial(run, words))
    apart = abs(cv2.imread(str(out), cv2.IMREAD_UNCHANGED) - solve())[abs(trimap - 0.5) < 0.4]
    row(
        f"`matte trimap`, the lemur; mean difference in alpha {apart.mean():.0e}",
        f"{ours.seconds:.3f} s",
        f"{theirs:.2f} s, pymatting's warm solve alone",
        theirs / ours.seconds,
        4,
    )


def large(work: Path) -> None:
    image, trimap, size = work / "large.jpg", work / "large.png", (4000, 3000)
    photograph = Image.open(LEMUR / "lemur.png").convert("RGB")
    photograph.resize(size, Image.Resampling.BICUBIC).save(image, quality=90)
    Image.open(LEMUR / "lemur_trimap.png").resize(size, Image.Resampling.NEAREST).save(trimap)
    words = ["--image", image, "--trimap", trimap, "--foreground", work / "subject.png"]
    (ours,) = race(partial(run, lightmill("matte", "trimap", *words, "-o", work / "alpha.png")))
    what = "`matte trimap --foreground`, 12 megapixels"
    row(what, f"{ours.seconds:.1f} s", "30 s", ours.seconds / 30, most=1)
    row(f"{what}, memory", f"{ours.mebibytes:.0f} MiB", "4096 MiB", ours.mebibytes / 4096, most=1)


def scores(work: Path) -> None:
    folders = work / "predicted-mattes", work / "true-mattes"
    for folder, name in zip(folders, ("lemur_alpha.png", "lemur_alpha_fba.png"), strict=True):
        folder.mkdir()
        alpha = np.asarray(Image.open(LEMUR / name).convert("L").resize((1920, 1080)))
        for i in range(20):
            cv2.imwrite(str(folder / f"{i}.png"), np.roll(alpha, 50 * i, axis=1))
    ours, theirs = race(
        partial(run, lightmill("matte", "score", *folders)),
        partial(run, python(Path(__file__).with_name("trimaps_peer.py"), *folders)),
    )
    row(
        "`matte score`, 20 mattes of 1920x1080",
        f"{ours.seconds:.2f} s",
        f"{theirs.seconds:.2f} s, OpenCV and NumPy",
        theirs.seconds / ours.seconds,
        2,
    )


def trimaps(work: Path) -> None:
    lemur(work)
    large(work)
    scores(work)
