"""Panoramas as arrays of height x width x channels.

An input may have any strides and float type, and is read in place. A result is float32.
"""

import ctypes
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._image import Image, adopt, lend
from ._library import PathLike, checked, text, thread_count
from .errors import UsageError

Layout = Literal["latlong", "cube", "angular", "mirror-ball"]
FovAxis = Literal["long", "short", "horizontal", "vertical", "diagonal"]


class _Camera(ctypes.Structure):
    _fields_ = (
        ("width", c_int),
        ("height", c_int),
        *((angle, c_double) for angle in ("fov", "yaw", "pitch", "roll")),
        ("fov_axis", c_char_p),
        ("unfiltered", c_bool),
        ("threads", c_int),
        ("lens", c_char_p),
        ("distortion", c_double * 4),
    )


_IMAGE = POINTER(Image)
_read = checked("image_read", c_char_p, _IMAGE)
_write = checked("image_write", c_char_p, _IMAGE)
_crop = checked("crop", _IMAGE, POINTER(_Camera), _IMAGE)
_convert = checked("convert", _IMAGE, c_char_p, c_char_p, c_int, c_int, c_int, _IMAGE)


def _sides(size: tuple[int, int]) -> tuple[int, int]:
    if np.shape(size) != (2,) or not all(0 < side < 2**31 for side in size):
        raise UsageError(f"size is (width, height), each 1 or more, not {size!r}")
    return size


def read_image(path: PathLike) -> NDArray[np.float32]:
    """An EXR, Radiance, TIFF, PFM, PNG or JPEG file as linear RGB."""
    image = Image()
    _read(text(path), image)
    return adopt(image)


def write_image(path: PathLike, image: ArrayLike) -> None:
    """The extension chooses the format. PNG and JPEG are clipped sRGB, with no exposure applied."""
    _write(text(path), lend(image, "the image"))


def crop(
    panorama: ArrayLike,
    fov: float = 70,
    size: tuple[int, int] = (192, 256),
    yaw: float = 0,
    pitch: float = 0,
    roll: float = 0,
    *,
    fov_axis: FovAxis = "long",
    lens: Literal["pinhole", "fisheye"] = "pinhole",
    distortion: ArrayLike = (0, 0, 0, 0),
    data: bool = False,
    antialias: bool = True,
    threads: int | None = None,
) -> NDArray[np.float32]:
    """What a camera sees of a lat-long panorama, as `lightmill crop` makes it.

    `size` is (width, height). Angles are degrees: to the right, up and clockwise. With `data` the
    values are not light, so negative ones stay and nothing is repaired. Without `antialias` a pixel
    is one bilinear look-up, and may miss a sun. A fisheye is black outside the circle of `fov`, and
    its `distortion` is cv2.fisheye's k1 to k4.
    """
    if np.size(distortion) != 4:
        raise UsageError(f"distortion is (k1, k2, k3, k4), not {distortion!r}")
    source, view = lend(panorama, "the panorama", data), Image()
    camera = _Camera(
        *_sides(size), fov, yaw, pitch, roll, text(fov_axis), not antialias, thread_count(threads)
    )
    camera.lens, camera.distortion = text(lens), tuple(np.ravel(distortion))
    _crop(source, camera, view)
    return adopt(view, source.array.ndim)


def convert(
    image: ArrayLike,
    size: tuple[int, int] | None = None,
    *,
    layout: Layout = "latlong",
    to: Layout = "latlong",
    data: bool = False,
    threads: int | None = None,
) -> NDArray[np.float32]:
    """A panorama in another layout or size, with its flux kept, as `lightmill convert` makes it.

    `size` is (width, height) of the whole result; by default it matches the input's detail. With
    `data` the values are not light, so negative ones stay and no tripod hole is filled.
    """
    source, converted = lend(image, "the panorama", data), Image()
    sides = (0, 0) if size is None else _sides(size)
    _convert(source, text(layout), text(to), *sides, thread_count(threads), converted)
    return adopt(converted, source.array.ndim)
