"""Portrait blur, from a JPEG and a PNG matte to a JPEG, and on arrays."""

from functools import partial
from pathlib import Path

import numpy as np
from blur_peer import blurred
from inputs import PHOTOS, decoded, lemur, named
from timing import lightmill, process, python, versus, versus_calls

from lightmill import bokeh, read_image


def portraits(work: Path) -> None:
    out = work / "blurred.jpg"
    for size in PHOTOS:
        image, matte, usual = lemur("photo", size), lemur("alpha", size), size[0] // 50
        for what, radius in {"`bokeh`": usual, "`bokeh`, radius 5": 5}.items():
            words = ["--image", image, "--matte", matte, "--radius", radius, "-o", out]
            peers = {"OpenCV": process(python("blur_peer.py", image, matte, radius, out))}
            versus(what, named(size), process(lightmill("bokeh", *words)), peers)
        given = read_image(image), decoded(matte) / np.float32(255), usual
        theirs = {"OpenCV": partial(blurred, *given)}
        versus_calls("`bokeh()`", named(size), partial(bokeh, *given), theirs)
