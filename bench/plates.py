"""`matte plate` beside pymatting, which is warm, reads no files, and is given the trimap."""

from functools import partial
from pathlib import Path

import cv2
import numpy as np
from timing import lightmill, race, row, run
from trimaps import LEMUR, warm


def photograph(work: Path, size: tuple[int, int]) -> list[object]:
    """The lemur before a mottled wall, with its shadow, 10% more light, a shift and noise."""
    rng = np.random.default_rng(0)
    lemur = cv2.resize(np.asarray(cv2.imread(str(LEMUR / "lemur_foreground.png"))), size)
    alpha = cv2.resize(np.asarray(cv2.imread(str(LEMUR / "lemur_alpha.png"))), size) / 255
    wall = cv2.resize(rng.uniform(0.1, 0.5, (60, 80, 3)), size, interpolation=cv2.INTER_CUBIC)
    shade = 1 - 0.4 * cv2.blur(np.roll(alpha, size[0] // 15, 1), (size[0] // 20,) * 2)
    image = alpha * (lemur / 255) ** 2.2 + (1 - alpha) * 1.1 * shade * np.roll(wall, 2, 1)
    words: list[object] = []
    for name, light in ("image", image), ("plate", wall):
        codes = 255 * light.clip(0, 1) ** (1 / 2.2) + rng.standard_normal(light.shape, np.float32)
        cv2.imwrite(str(work / f"{name}.jpg"), codes.clip(0, 255).astype(np.uint8))
        words += [f"--{name}", work / f"{name}.jpg"]
    return [*words, "-o", work / "alpha.png"]


def plates(work: Path) -> None:
    # Here, since it takes seconds to import.
    import pymatting

    (ours,) = race(partial(run, lightmill("matte", "plate", *photograph(work, (680, 440)))))
    image = pymatting.load_image(work / "image.jpg", "RGB")
    trimap = pymatting.load_image(LEMUR / "lemur_trimap.png", "GRAY")
    theirs = warm(partial(pymatting.estimate_alpha_cf, image, trimap))
    row(
        "`matte plate`, 680x440",
        f"{ours.seconds:.3f} s",
        f"{theirs:.2f} s, pymatting's warm solve alone, given a trimap",
        theirs / ours.seconds,
        2,
    )
    (ours,) = race(partial(run, lightmill("matte", "plate", *photograph(work, (4000, 3000)))))
    spent = f"{ours.seconds:.1f} s, {ours.mebibytes:.0f} MiB"
    row("`matte plate`, 12 megapixels", spent, "30 s", ours.seconds / 30, most=1)
