"""Portrait blur of 12 megapixels, from a JPEG and a PNG matte to a JPEG."""

from functools import partial
from pathlib import Path

from PIL import Image
from timing import SHARED, lightmill, python, race, row, run


def portrait(work: Path) -> tuple[Path, Path]:
    paths = work / "portrait.jpg", work / "matte.png"
    lemur = SHARED / "data" / "mattes" / "lemur"
    Image.open(lemur / "lemur.png").convert("RGB").resize((4000, 3000)).save(paths[0], quality=92)
    Image.open(lemur / "lemur_alpha.png").convert("L").resize((4000, 3000)).save(paths[1])
    return paths


def bokeh(work: Path) -> None:
    image, matte = portrait(work)
    peer, out = Path(__file__).with_name("blur_peer.py"), work / "blurred.jpg"
    for radius in (10, 30, 200):
        words = ["--image", image, "--matte", matte, "--radius", radius, "-o", out]
        ours, theirs = race(
            partial(run, lightmill("bokeh", *words)),
            partial(run, python(peer, image, matte, radius, out)),
        )
        row(
            f"`bokeh`, 12 megapixels, radius {radius}",
            f"{ours.seconds:.2f} s",
            f"{theirs.seconds:.2f} s, OpenCV",
            theirs.seconds / ours.seconds,
            2,
        )
