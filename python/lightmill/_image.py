"""NumPy arrays as the C API's images and back, neither way by copying."""

import ctypes
from ctypes import POINTER, c_bool, c_int, c_ssize_t, c_void_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._library import address, free
from .errors import UsageError

# By lightmill_precision.
_PRECISIONS = {np.dtype(name): code for code, name in enumerate(["f4", "f8", "f2"])}
_LARGEST_SIDE = 2**31 - 1


class Image(ctypes.Structure):
    _fields_ = (
        ("width", c_int),
        ("height", c_int),
        ("channels", c_int),
        ("pixels", c_void_p),
        ("precision", c_int),
        ("strides", POINTER(c_ssize_t)),
        ("data", c_bool),
    )
    array: NDArray[Any]


def lend(values: ArrayLike, what: str, data: bool = False) -> Image:
    """An image that keeps the array alive."""
    array = np.asarray(values)
    if array.dtype.kind != "f":
        raise UsageError(
            f"{what} holds {array.dtype}, not floats; give linear light as floats, as read_image "
            "does, since integer codes may mean sRGB or not"
        )
    shape, strides = (*array.shape, 1), (*array.strides, array.itemsize)
    if array.ndim not in (2, 3) or not 1 <= shape[2] <= 4 or max(shape) > _LARGEST_SIDE:
        raise UsageError(
            f"{what} has the shape {array.shape}; give height x width, or that x 1 to 4 channels"
        )
    if array.dtype not in _PRECISIONS:
        return lend(array.astype(np.float32), what, data)
    steps = (c_ssize_t * 3)(*strides[:3])
    image = Image(
        shape[1], shape[0], shape[2], address(array), _PRECISIONS[array.dtype], steps, data
    )
    image.array = array
    return image


class _Pixels:
    """Memory of the C library's, released with the last array that refers to it."""

    def __init__(self, pixels: int, shape: tuple[int, ...]) -> None:
        # At exit the module's own names may be gone first.
        self._pixels, self._free = pixels, free
        self.__array_interface__ = {
            "version": 3,
            "shape": shape,
            "typestr": np.dtype(np.float32).str,
            "data": (pixels, False),
        }

    def __del__(self) -> None:
        self._free(self._pixels)


def adopt(image: Image, axes: int = 3) -> NDArray[np.float32]:
    return np.asarray(_Pixels(image.pixels, (image.height, image.width, image.channels)[:axes]))
