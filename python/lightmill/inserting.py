"""The light of a photograph that has depth, and an object put into it."""

import ctypes
import os
from ctypes import POINTER, c_char_p, c_double, c_int, pointer
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._image import Image, adopt, lend
from ._library import PathLike, checked, text, texts, thread_count
from .depths import _camera
from .errors import UsageError

_IMAGE, _TEXTS = POINTER(Image), POINTER(c_char_p)
_Setting = PathLike | float | tuple[float, float, float]


class _Photograph(ctypes.Structure):
    _fields_ = (
        *((name, _IMAGE) for name in ("image", "depth", "albedo")),
        ("intrinsics", c_double * 4),
        ("fov", c_double),
        ("threads", c_int),
    )


class _Inserted(ctypes.Structure):
    _fields_ = (
        *((name, Image) for name in ("image", "layer", "shadow")),
        ("at", c_int * 2),
        *((name, c_double * 3) for name in ("position", "normal")),
        *((name, c_double) for name in ("size", "hidden", "pierced")),
    )


_PHOTOGRAPH = POINTER(_Photograph)
_estimate = checked("lights_from_photo", _PHOTOGRAPH, _TEXTS, _IMAGE)
_insert = checked("insert", _PHOTOGRAPH, c_char_p, _IMAGE, _IMAGE, _TEXTS, POINTER(_Inserted))


@dataclass(frozen=True)
class Inserted:
    """`image` is `layer[..., :3] + (1 - layer[..., 3:]) * shadow * photograph`, in linear light.

    `position` and `normal` are those of the surface under the object, in the camera's frame.
    `hidden` and `pierced` are the shares of its outline with something real before it and in it.
    """

    image: NDArray[np.float32]
    layer: NDArray[np.float32]
    shadow: NDArray[np.float32]
    at: tuple[int, int]
    position: NDArray[np.float64]
    normal: NDArray[np.float64]
    size: float
    hidden: float
    pierced: float


def _lent(values: ArrayLike | None, what: str) -> "ctypes._Pointer[Image] | None":
    return None if values is None else pointer(lend(values, what))


def _photograph(
    image: ArrayLike,
    depth: ArrayLike,
    albedo: ArrayLike | None,
    intrinsics: ArrayLike | None,
    fov: float | None,
    threads: int | None,
) -> _Photograph:
    if np.asarray(depth).dtype.kind != "f":
        raise UsageError(
            "the depth holds integers; divide them into metres, by 1000 for millimetres"
        )
    images = _lent(image, "the image"), _lent(depth, "the depth"), _lent(albedo, "the albedo")
    return _Photograph(*images, _camera(intrinsics), fov or 0, thread_count(threads))


def _words(settings: dict[str, _Setting]) -> "ctypes.Array[c_char_p]":
    def word(value: _Setting) -> str:
        if isinstance(value, str | os.PathLike):
            return os.fspath(value)
        return str(np.asarray(value).tolist())

    return texts(f"{key}={word(value)}" for key, value in settings.items())


def lights_from_photo(
    image: ArrayLike,
    depth: ArrayLike,
    intrinsics: ArrayLike | None = None,
    *,
    fov: float | None = None,
    albedo: ArrayLike | None = None,
    threads: int | None = None,
    **settings: float,
) -> NDArray[np.float32]:
    """The 128x256 map of `lightmill lights --from-photo`, in the camera's frame.

    `image` is linear RGB. `depth` is metres, of any size, with 0 or NaN in holes, and `intrinsics`
    is in its pixels, as for `mesh`. `settings` are the command's: `cells`, `smoothness`,
    `retinex_threshold` and `trim`.
    """
    found = Image()
    photograph = _photograph(image, depth, albedo, intrinsics, fov, threads)
    _estimate(photograph, _words({**settings}), found)
    return adopt(found)


def insert(
    image: ArrayLike,
    depth: ArrayLike,
    intrinsics: ArrayLike | None = None,
    *,
    object: PathLike,
    at: tuple[int, int] | None = None,
    size: float | None = None,
    material: Literal["diffuse", "glossy", "mirror"] = "diffuse",
    fov: float | None = None,
    albedo: ArrayLike | None = None,
    lighting: ArrayLike | None = None,
    panorama: ArrayLike | None = None,
    threads: int | None = None,
    **settings: _Setting,
) -> Inserted:
    """A mesh file or a built-in solid put into a photograph, as `lightmill insert` does it.

    The photograph is given as to `lights_from_photo`, whose map may be passed as `lighting`. `at`
    is a column and a row, and `size` is metres. `settings` are the command's other options, such as
    `turn`, `colour` and `samples`.
    """
    settings["material"] = material
    if at is not None:
        settings["at"] = ",".join(map(str, at))
    if size is not None:
        settings["size"] = size
    made = _Inserted()
    photograph = _photograph(image, depth, albedo, intrinsics, fov, threads)
    maps = _lent(lighting, "the lighting"), _lent(panorama, "the panorama")
    _insert(photograph, text(object), *maps, _words(settings), made)
    return Inserted(
        adopt(made.image),
        adopt(made.layer),
        adopt(made.shadow),
        (made.at[0], made.at[1]),
        np.array(made.position),
        np.array(made.normal),
        made.size,
        made.hidden,
        made.pierced,
    )
