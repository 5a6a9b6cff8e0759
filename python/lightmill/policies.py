"""Capture policies: when to run a phone's back camera, and what that costs."""

import json
import math
import weakref
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_float, c_int, c_void_p
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._library import PathLike, address, checked, free, function, text, texts, thread_count
from .errors import UsageError

_TEXTS = POINTER(c_char_p)
_open = checked("policy_open", _TEXTS, POINTER(c_void_p))
_close = function("policy_close", None, c_void_p)
_decide = checked("policy_decide", c_void_p, c_double, c_void_p, c_int, POINTER(c_bool))
_show = checked("policy_show", c_void_p, c_bool, c_void_p, c_int, c_int, c_float)
_compare = checked("policy_compare", c_char_p, _TEXTS, c_int, POINTER(c_char_p))
_battery = function("battery", c_double, c_double, c_double)


class Policy:
    """One policy through one session. `settings` are those of `lightmill policy`."""

    def __init__(
        self, kind: Literal["always", "timer", "adaptive", "motion"], **settings: float | str
    ) -> None:
        self._handle = c_void_p()
        words = (f"{key}={value}" for key, value in {"kind": kind, **settings}.items())
        _open(texts(words), byref(self._handle))
        weakref.finalize(self, _close, self._handle)

    def decide(self, time: float, gyroscope: ArrayLike = ()) -> bool:
        """Whether the camera is on from `time`, in seconds, until the next call.

        `gyroscope` has the readings since the last call, as rows of x y z in radians a second.
        """
        readings, on = np.ascontiguousarray(gyroscope, np.float32), c_bool()
        if readings.size and (readings.ndim > 2 or readings.shape[-1] != 3):
            raise UsageError(f"the gyroscope has shape {readings.shape}; give rows of x, y and z")
        _decide(self._handle, time, address(readings), readings.size // 3, byref(on))
        return on.value

    def show(self, image: ArrayLike, exposure: float = 1, *, front: bool = False) -> None:
        """Gives it 8-bit sRGB of `exposure` x radiance.

        A front frame comes before a decision, and a back frame after one that asks for it.
        """
        codes = np.ascontiguousarray(image)
        if codes.dtype != np.uint8 or codes.ndim != 3 or codes.shape[2] != 3:
            raise UsageError(f"the frame is {codes.dtype} of {codes.shape}; give H x W x 3 uint8")
        _show(self._handle, front, address(codes), codes.shape[1], codes.shape[0], exposure)


def battery(camera_seconds: float, seconds: float = 600) -> float:
    """The percent used in `seconds`, with the back camera on for `camera_seconds` of them."""
    percent = float(_battery(camera_seconds, seconds))
    if math.isnan(percent):
        raise UsageError(f"camera_seconds is 0 to {seconds}, not {camera_seconds}")
    return percent


def compare_policies(
    log: PathLike, *, threads: int | None = None, **settings: PathLike | float | bool
) -> dict[str, Any]:
    """What `lightmill policy --json` prints. `settings` are its options."""
    encoded = c_char_p()
    words = texts(f"{key}={value}" for key, value in settings.items())
    _compare(text(log), words, thread_count(threads), byref(encoded))
    try:
        return dict(json.loads(encoded.value or b""))
    finally:
        free(encoded)
