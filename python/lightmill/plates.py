"""Mattes from a photograph and a clean plate. docs/plates.md says what is measured."""

from ctypes import POINTER, c_double, c_int
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._image import Image, adopt, lend
from ._library import checked, thread_count


class PlateMatte(NamedTuple):
    alpha: NDArray[np.float32]
    foreground: NDArray[np.float32] | None
    gain: tuple[float, ...]
    shift: tuple[float, ...]
    roll: float
    zoom: float
    noise: float
    subject: float
    shadow: float


_IMAGE, _Report = POINTER(Image), c_double * 10
_matte = checked("matte_plate", _IMAGE, _IMAGE, c_int, _IMAGE, _IMAGE, POINTER(_Report))


def matte_plate(
    image: ArrayLike, plate: ArrayLike, *, foreground: bool = False, threads: int | None = None
) -> PlateMatte:
    """`lightmill matte plate`, on linear light.

    With `foreground`, the result also holds the subject as straight RGBA.
    """
    alpha, subject, report = Image(), Image() if foreground else None, _Report()
    pair = lend(image, "the image"), lend(plate, "the plate")
    _matte(*pair, thread_count(threads), alpha, subject, report)
    return PlateMatte(
        adopt(alpha, axes=2),
        None if subject is None else adopt(subject),
        tuple(report[:3]),
        tuple(report[3:5]),
        *report[5:],
    )
