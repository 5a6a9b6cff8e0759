"""A map stitched from a phone's photographs, and a map's lights."""

import ctypes
import threading
import weakref
from collections.abc import Sequence
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int, c_void_p, pointer
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._image import Image, adopt, lend
from ._library import checked, function, text
from .trimaps import _lend_codes

_IMAGE, _TRIPLE = POINTER(Image), c_double * 3


class Light(NamedTuple):
    direction: Sequence[float]
    flux: Sequence[float]
    radius: float  # radians


class Lighting(NamedTuple):
    ambient: NDArray[np.float64]
    lights: list[Light]
    sh: NDArray[np.float64]


class Placing(NamedTuple):
    rotation: NDArray[np.float64]  # camera to map frame
    gain: NDArray[np.float64]  # from the photograph's RGB to the map's
    matches: int


class _Light(ctypes.Structure):
    _fields_ = (("direction", _TRIPLE), ("flux", _TRIPLE), ("radius", c_double))


class _Lighting(ctypes.Structure):
    _fields_ = (
        ("sh", _TRIPLE * 9),
        ("ambient", _TRIPLE),
        ("count", c_int),
        ("lights", _Light * 16),
    )


class _Photo(ctypes.Structure):
    _fields_ = (
        ("image", _IMAGE),
        ("mask", _IMAGE),
        *((name, c_double) for name in ("fov", "yaw", "pitch", "roll", "exposure")),
        ("head", _TRIPLE),
        *((name, c_bool) for name in ("front", "mirrored", "face")),
    )


class _Placing(ctypes.Structure):
    _fields_ = (("rotation", _TRIPLE * 3), ("gain", _TRIPLE), ("matches", c_int))


_lights = checked("lights", _IMAGE, c_int, POINTER(_Lighting))
_open = checked("mosaic_open", c_int, c_double, c_char_p, POINTER(c_void_p))
_close = function("mosaic_close", None, c_void_p)
_add = checked("mosaic_add", c_void_p, POINTER(_Photo))
_settle = checked("mosaic_settle", c_void_p)
_placing = checked("mosaic_placing", c_void_p, c_int, POINTER(_Placing))
_seen = checked("mosaic_seen", c_void_p, _IMAGE)
_map = checked("mosaic_map", c_void_p, _IMAGE, POINTER(_Light), c_int, c_double, _IMAGE)


def lights(panorama: ArrayLike, count: int = 5) -> Lighting:
    """An ambient radiance, up to `count` lights, and harmonics, as `lightmill lights` fits them."""
    found = _Lighting()
    _lights(lend(panorama, "the panorama"), count, found)
    fitted = [
        Light(tuple(x.direction), tuple(x.flux), x.radius) for x in found.lights[: found.count]
    ]
    return Lighting(np.array(found.ambient), fitted, np.array(found.sh))


class Mosaic:
    """A map that grows photograph by photograph, as `lightmill stitch` builds it."""

    def __init__(
        self, width: int = 1024, pose_error: float = 3, anchor: Literal["first", "all"] = "first"
    ) -> None:
        self._handle, self._count, self._lock = c_void_p(), 0, threading.Lock()
        _open(width, pose_error, text(anchor), byref(self._handle))
        weakref.finalize(self, _close, self._handle)

    def _placing(self, index: int) -> Placing:
        found = _Placing()
        _placing(self._handle, index, found)
        return Placing(np.array(found.rotation), np.array(found.gain), found.matches)

    def add(
        self,
        image: ArrayLike,
        fov: float,
        yaw: float = 0,
        pitch: float = 0,
        roll: float = 0,
        *,
        front: bool = False,
        mirrored: bool = False,
        face: bool = False,
        mask: ArrayLike | None = None,
        head: Sequence[float] = (0, 0, 0),
        exposure: float | None = None,
    ) -> Placing:
        """Aligns linear RGB with the photographs before it, and blends it in.

        The angles are the phone's, or with `face` a still head's. `mask` is set where something
        hides the scene. The rest are as the columns of the command's table.
        """
        hidden = None if mask is None else pointer(_lend_codes(mask, "the mask"))
        numbers = fov, yaw, pitch, roll, exposure or 0, _TRIPLE(*head)
        photo = _Photo(pointer(lend(image, "the image")), hidden, *numbers, front, mirrored, face)
        with self._lock:
            _add(self._handle, photo)
            self._count += 1
            return self._placing(self._count - 1)

    def settle(self) -> list[Placing]:
        """Adjusts all photographs together, which closes loops."""
        with self._lock:
            _settle(self._handle)
            return [self._placing(index) for index in range(self._count)]

    def seen(self) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """The map so far, black where unseen, and where it was seen."""
        image = Image()
        with self._lock:
            _seen(self._handle, image)
        rgba = adopt(image)
        return rgba[..., :3], rgba[..., 3] > 0

    def map(
        self,
        estimate: ArrayLike | None = None,
        lights: Sequence[Light] | None = None,
        headroom: float = 3,
    ) -> NDArray[np.float32]:
        """The whole HDR map. `estimate` fills what is unseen, and `lights` go on top.

        Without `lights`, clipped lamps are brightened by up to `headroom` stops.
        """
        given = [_Light(_TRIPLE(*x.direction), _TRIPLE(*x.flux), x.radius) for x in lights or ()]
        discs = None if lights is None else (_Light * (len(given) + 1))(*given)
        guess = None if estimate is None else lend(estimate, "the estimate")
        whole = Image()
        with self._lock:
            _map(self._handle, guess, discs, len(given), headroom, whole)
        return adopt(whole)
