"""An ensemble of matters that are Python functions."""

import ctypes
from collections.abc import Callable, Sequence
from ctypes import POINTER, c_bool, c_double, c_float, c_int, c_void_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._image import Image, adopt, lend
from ._library import checked, thread_count
from .errors import Error

Matter = Callable[[NDArray[np.float32]], ArrayLike]

_IMAGE = POINTER(Image)
_ANSWER = ctypes.CFUNCTYPE(c_bool, c_void_p, c_int, _IMAGE, _IMAGE)


class _Ensemble(ctypes.Structure):
    _fields_ = (
        ("answer", _ANSWER),
        ("context", c_void_p),
        ("matters", c_int),
        ("scales", POINTER(c_double)),
        ("rotations", POINTER(c_double)),
        ("scale_count", c_int),
        ("rotation_count", c_int),
        ("mirror", c_bool),
        ("trim", c_double),
        ("threads", c_int),
    )


_ensemble = checked("matte_ensemble", _IMAGE, POINTER(_Ensemble), _IMAGE, _IMAGE)


def matte_ensemble(
    image: ArrayLike,
    matters: Matter | Sequence[Matter],
    scales: Sequence[float] = (1, 0.75),
    rotations: Sequence[float] = (0, -8, 8),
    *,
    mirror: bool = True,
    trim: float = 0.25,
    threads: int | None = None,
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """A linear RGB image's matte and disagreement, as `lightmill matte ensemble` makes them.

    A matter is called with each view, as linear RGB from 0 to 1, and gives its alpha as floats.
    What it raises is passed on.
    """
    functions = [matters] if callable(matters) else list(matters)
    latest: list[Image] = []
    raised: list[BaseException] = []

    def answer(_: int | None, matter: int, view: Any, alpha: Any) -> bool:
        shape = view[0].height, view[0].width, 3
        shown = np.ctypeslib.as_array(ctypes.cast(view[0].pixels, POINTER(c_float)), shape)
        try:
            latest[:] = [lend(functions[matter](shown.copy()), "a matte")]
        except BaseException as error:
            raised.append(error)
            return False
        alpha[0] = latest[0]
        return True

    steps = [(c_double * len(values))(*values) for values in (scales, rotations)]
    how = _Ensemble(
        _ANSWER(answer),
        None,
        len(functions),
        *steps,
        *map(len, steps),
        mirror,
        trim,
        thread_count(threads),
    )
    matte, disagreement = Image(), Image()
    try:
        _ensemble(lend(image, "the image"), how, matte, disagreement)
    except Error:
        if not raised:
            raise
    if raised:
        raise raised[0]
    return adopt(matte, 2), adopt(disagreement, 2)
