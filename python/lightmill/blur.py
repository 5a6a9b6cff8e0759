"""Portrait blur of an array."""

import ctypes
from ctypes import POINTER, c_char_p, c_double, c_int, pointer
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._image import Image, adopt, lend
from ._library import checked, text, thread_count
from .trimaps import _lend_codes

_IMAGE = POINTER(Image)


class _Lens(ctypes.Structure):
    _fields_ = (
        ("radius", c_double),
        ("depth", _IMAGE),
        ("depth_kind", c_char_p),
        ("focus", c_double),
        ("threads", c_int),
    )


_bokeh = checked("bokeh", _IMAGE, _IMAGE, POINTER(_Lens), _IMAGE)


def bokeh(
    image: ArrayLike,
    matte: ArrayLike,
    radius: float | None = None,
    *,
    depth: ArrayLike | None = None,
    depth_kind: Literal["auto", "distance", "inverse"] = "auto",
    focus: float | None = None,
    threads: int | None = None,
) -> NDArray[np.float32]:
    """Linear RGB with its background out of focus, as `lightmill bokeh` makes it.

    `radius` is in pixels, by default 2% of the long side. `matte` may be floats, booleans or codes,
    and `depth` any numbers; both may have another size than the image. `focus` is a value of
    `depth`, by default the subject's.
    """
    lens = _Lens(-1 if radius is None else radius, None, text(depth_kind), focus or 0)
    lens.threads = thread_count(threads)
    if depth is not None:
        lens.depth = pointer(lend(np.asarray(depth, np.float32), "the depth", data=True))
    blurred = Image()
    _bokeh(lend(image, "the image", data=True), _lend_codes(matte, "the matte"), lens, blurred)
    return adopt(blurred)
