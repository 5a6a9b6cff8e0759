"""Lighting a light-stage capture with a panorama."""

import ctypes
import os
import weakref
from collections.abc import Iterable
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int, c_void_p
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._image import Image, adopt, lend
from ._library import PathLike, address, checked, function, text, thread_count
from .errors import UsageError


class _Sitting(ctypes.Structure):
    _fields_ = (
        ("capture", c_char_p),
        ("camera", c_char_p),
        ("yaw", c_double),
        ("pitch", c_double),
        ("background", c_bool),
        ("fov", c_double),
        ("threads", c_int),
        ("axes", c_char_p),
        ("transfer", c_char_p),
        ("no_align", c_bool),
        ("opened", c_void_p),
    )


_IMAGE = POINTER(Image)
_open = checked("capture_open", POINTER(_Sitting), POINTER(c_void_p))
_wrap = checked("capture_wrap", _IMAGE, c_void_p, c_int, _IMAGE, POINTER(c_void_p))
_close = function("capture_close", None, c_void_p)
_relight = checked("relight", POINTER(_Sitting), _IMAGE, _IMAGE, POINTER(c_double))


class Capture:
    """One camera's one-light images of a subject, from a folder or a pack, opened once.

    A folder's images are decoded for every relighting; what `lightmill pack` makes is faster.
    `axes`, `transfer` and `align` overrule what a folder declares, as the command's options do.
    """

    left_out: float | None = None
    """The share of the last panorama's light that came from where the capture has no lamps."""

    def __init__(
        self,
        path: PathLike,
        camera: str | None = None,
        *,
        axes: str | None = None,
        transfer: Literal["auto", "srgb", "linear"] = "auto",
        align: bool = True,
    ) -> None:
        path = os.path.join(os.getcwd(), os.path.expanduser(path))
        # The library borrows these texts.
        self._borrowed: Any = _Sitting(
            text(path),
            text(camera),
            threads=thread_count(None),
            axes=text(axes),
            transfer=text(transfer),
            no_align=not align,
        )
        self._again = partial(Capture, path, camera, axes=axes, transfer=transfer, align=align)
        _open(self._borrowed, self._new_handle())

    @classmethod
    def from_arrays(
        cls, images: Iterable[ArrayLike], lamps: ArrayLike, matte: ArrayLike | None = None
    ) -> "Capture":
        """Linear RGB images, which are not copied, and for each the direction towards its lamp.

        Directions are x right, y up and z towards the camera. If there is a `matte`, the images are
        premultiplied by it.
        """
        lent = [lend(image, "a lamp's image") for image in images]
        directions = np.ascontiguousarray(lamps, np.float64)
        if directions.shape != (len(lent), 3):
            raise UsageError(
                f"lamps has the shape {directions.shape}; give x, y and z for each of the "
                f"{len(lent)} images"
            )
        self = cls.__new__(cls)
        self._borrowed = lent
        self._again = partial(cls.from_arrays, [image.array for image in lent], directions, matte)
        alpha = None if matte is None else lend(matte, "the matte")
        _wrap((Image * len(lent))(*lent), address(directions), len(lent), alpha, self._new_handle())
        return self

    def _new_handle(self) -> Any:
        self._handle = c_void_p()
        weakref.finalize(self, _close, self._handle).atexit = False
        return byref(self._handle)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._again, ()


def relight(
    capture: Capture | PathLike,
    panorama: ArrayLike,
    yaw: float = 0,
    pitch: float = 0,
    *,
    background: bool = False,
    fov: float | None = None,
    threads: int | None = None,
) -> NDArray[np.float32]:
    """The subject in an RGB lat-long panorama, as `lightmill relight` makes it.

    The result is linear RGB, or premultiplied RGBA if the capture has a matte and no `background`
    is asked for. `yaw` and `pitch` turn the camera with the stage, and `fov` is the background's.
    """
    source, relit, left_out = lend(panorama, "the panorama"), Image(), c_double()
    opened = capture if isinstance(capture, Capture) else Capture(capture)
    sitting = _Sitting(
        yaw=yaw,
        pitch=pitch,
        background=background,
        fov=fov or 0,
        threads=thread_count(threads),
        opened=opened._handle,
    )
    _relight(sitting, source, relit, left_out)
    opened.left_out = left_out.value
    return adopt(relit)
