"""Mattes from trimaps and coarse masks, the layers that a matte mixes, and a matte's errors.

Images are floats. Mattes, masks and trimaps may also be booleans, or 8-bit or 16-bit codes.
"""

import ctypes
from ctypes import POINTER, c_bool, c_double, c_int, pointer
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._image import Image, adopt, lend
from ._library import checked, thread_count

_IMAGE = POINTER(Image)


class TrimapMatte(NamedTuple):
    alpha: NDArray[np.float32]
    foreground: NDArray[np.float32] | None
    iterations: int
    residual: float
    converged: bool


class MatteErrors(NamedTuple):
    sad: float
    mse: float
    gradient: float
    connectivity: float


class _Options(ctypes.Structure):
    _fields_ = (
        ("trimap", _IMAGE),
        ("mask", _IMAGE),
        ("band", c_double),
        ("encoded", c_bool),
        ("epsilon", c_double),
        ("tolerance", c_double),
        ("iterations", c_int),
        ("threads", c_int),
    )


class _Solution(ctypes.Structure):
    _fields_ = (("iterations", c_int), ("residual", c_double), ("converged", c_bool))


_Errors = c_double * len(MatteErrors._fields)
_solve = checked("matte_trimap", _IMAGE, POINTER(_Options), _IMAGE, _IMAGE, POINTER(_Solution))
_layers = checked("matte_layers", _IMAGE, _IMAGE, c_int, _IMAGE, _IMAGE)
_score = checked("matte_score", _IMAGE, _IMAGE, _IMAGE, POINTER(_Errors))


def _lend_codes(values: ArrayLike, what: str) -> Image:
    array = np.asarray(values)
    if array.dtype.kind in "biu":
        # Labels stay as they are: 0 and 1 are a mask, and the library refuses any further ones.
        highest = array.max(initial=0)
        wide = highest > 255 or array.dtype == np.uint16
        array = array / np.float32(1 if highest <= 3 else 65535 if wide else 255)
    return lend(array, what, data=True)


def matte_trimap(
    image: ArrayLike,
    trimap: ArrayLike | None = None,
    *,
    mask: ArrayLike | None = None,
    band: float = 0,
    encoded: bool = False,
    foreground: bool = False,
    epsilon: float = 0,
    tolerance: float = 0,
    iterations: int = 0,
    threads: int | None = None,
) -> TrimapMatte:
    """`lightmill matte trimap`, whose defaults 0 stands for.

    Alpha mixes the image's values as they are, or with `encoded` their sRGB encoding. With
    `foreground`, the result also holds the subject as straight RGBA.
    """
    hints = [
        None if values is None else pointer(_lend_codes(values, what))
        for values, what in ((trimap, "the trimap"), (mask, "the mask"))
    ]
    options = _Options(*hints, band, encoded, epsilon, tolerance, iterations, thread_count(threads))
    alpha, subject, solution = Image(), Image() if foreground else None, _Solution()
    _solve(lend(image, "the image"), options, alpha, subject, solution)
    return TrimapMatte(
        adopt(alpha, axes=2),
        None if subject is None else adopt(subject),
        solution.iterations,
        solution.residual,
        solution.converged,
    )


def matte_layers(
    image: ArrayLike, alpha: ArrayLike, threads: int | None = None
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The foreground and background that `alpha` mixes into the image, each of its shape."""
    lent, front, back = lend(image, "the image"), Image(), Image()
    _layers(lent, _lend_codes(alpha, "the matte"), thread_count(threads), front, back)
    return adopt(front, lent.array.ndim), adopt(back, lent.array.ndim)


def matte_score(matte: ArrayLike, truth: ArrayLike, trimap: ArrayLike | None = None) -> MatteErrors:
    """What `lightmill matte score` gives for one matte."""
    errors = _Errors()
    regions = None if trimap is None else _lend_codes(trimap, "the trimap")
    _score(_lend_codes(matte, "the matte"), _lend_codes(truth, "the truth"), regions, errors)
    return MatteErrors(*errors)
