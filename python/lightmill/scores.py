"""How near a prediction is to the truth. docs/score.md defines each figure.

Images are H x W, or H x W x C with up to four channels. `valid` and `mask` are H x W, and set
where they are not 0. No figure depends on a pixel that is not valid.
"""

import ctypes
import math
import os
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._library import PathLike, checked, texts
from .errors import UsageError
from .showcases import Material

Encoding = Literal["srgb", "log", "linear"]
Weighting = Literal["solid-angle", "texel"]
Window = Literal["gaussian", "uniform"]

# In the order of the C API's types, with the peak that each implies.
_PEAKS = {"float32": 1, "float64": 1, "uint8": 255, "uint16": 65535}
_TYPES = {np.dtype(name): (code, peak) for code, (name, peak) in enumerate(_PEAKS.items())}
_FLOAT = np.dtype(np.float32)
_MAX_FIGURES = 64
_TEXTS = ("metric", "part", "encoding", "weighting", "unit")


class Figure(NamedTuple):
    """One number, and all that it takes to compare it with another."""

    metric: str
    part: str
    encoding: str
    weighting: str
    unit: str
    peak: float | None
    value: float


class _Pair(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_void_p) for name in ("predicted", "truth")),
        *((name, ctypes.c_int) for name in ("type", "width", "height", "channels")),
        *((name, ctypes.c_void_p) for name in ("valid", "seen")),
        ("threads", ctypes.c_int),
    )


class _Figure(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_char_p) for name in _TEXTS),
        *((name, ctypes.c_double) for name in ("peak", "value")),
    )


_Regions = ctypes.c_double * 3
_PAIR, _ADDRESS = ctypes.POINTER(_Pair), ctypes.c_void_p
_psnr = checked("psnr", _PAIR, ctypes.c_double, ctypes.c_bool, _ADDRESS)
_ssim = checked("ssim", _PAIR, ctypes.c_double, ctypes.c_bool, ctypes.c_bool, _ADDRESS)
_score = checked("score", _PAIR, _ADDRESS, _ADDRESS, ctypes.POINTER(ctypes.c_int))


def _address(array: NDArray[Any]) -> int:
    # `array.ctypes` alone would take a good part of a small image's PSNR.
    if array.flags.writeable:
        return ctypes.addressof(ctypes.c_char.from_buffer(array.data))
    return array.ctypes.data


def _flags(name: str, given: ArrayLike, size: tuple[int, ...]) -> NDArray[Any]:
    flags = np.asarray(given)
    if flags.shape not in (size, (*size, 1)):
        raise UsageError(f"{name} has shape {flags.shape}; give one of {size}, as the images have")
    return np.ascontiguousarray(flags if flags.dtype.itemsize == 1 else flags != 0)


def _common_type(predicted: NDArray[Any], truth: NDArray[Any], radiance: bool) -> np.dtype[Any]:
    if predicted.dtype.kind == truth.dtype.kind == "f":
        return _FLOAT if radiance or max(predicted.itemsize, truth.itemsize) <= 4 else np.dtype("d")
    native = truth.dtype.newbyteorder("=")
    if not radiance and predicted.dtype.newbyteorder("=") == native and native in _TYPES:
        return native
    wanted = "floats of linear radiance" if radiance else "floats, both uint8 or both uint16"
    raise UsageError(f"the arrays are {predicted.dtype} and {truth.dtype}; make both {wanted}")


def _pair(
    predicted: ArrayLike,
    truth: ArrayLike,
    valid: ArrayLike | None,
    threads: int,
    radiance: bool = False,
    mask: ArrayLike | None = None,
) -> tuple[_Pair, int]:
    """The pair, which keeps its arrays alive, and the peak of their type."""
    first, second = np.asarray(predicted), np.asarray(truth)
    shape, dtype = second.shape, second.dtype
    if first.shape != shape:
        raise UsageError(f"the prediction has shape {first.shape} and the truth {shape}")
    channels = 1 if len(shape) == 2 else shape[2] if len(shape) == 3 else 0
    if not 1 <= channels <= 4 or (radiance and channels != 3) or not 0 < second.size < 2**31:
        form = "H x W x 3" if radiance else "H x W, or H x W x C with up to 4 channels"
        raise UsageError(f"the shape is {shape}; give one image at a time, as {form}")
    if first.dtype != dtype or dtype not in _TYPES or (radiance and dtype != _FLOAT):
        dtype = _common_type(first, second, radiance)
    first, second = np.ascontiguousarray(first, dtype), np.ascontiguousarray(second, dtype)
    code, peak = _TYPES[dtype]
    pair = _Pair(_address(first), _address(second), code, shape[1], shape[0], channels)
    pair.threads = threads
    pair.arrays = [first, second]
    if valid is not None:
        pair.arrays.append(_flags("valid", valid, shape[:2]))
        pair.valid = _address(pair.arrays[-1])
    if mask is not None:
        pair.arrays.append(_flags("mask", mask, shape[:2]))
        pair.seen = _address(pair.arrays[-1])
    return pair, peak


def _is_second(name: str, value: str, first: str, second: str) -> bool:
    if value not in (first, second):
        raise UsageError(f"{name} is {value!r}; give {first!r} or {second!r}")
    return value == second


def psnr(
    predicted: ArrayLike,
    truth: ArrayLike,
    *,
    peak: float | None = None,
    weighting: Weighting = "texel",
    valid: ArrayLike | None = None,
    threads: int = 0,
) -> float:
    """In dB, of the values as they are. Unless given, `peak` is 255, 65535, or for floats 1."""
    pair, usual = _pair(predicted, truth, valid, threads)
    sphere, regions = _is_second("weighting", weighting, "texel", "solid-angle"), _Regions()
    _psnr(pair, usual if peak is None else peak, sphere, regions)
    return float(regions[0])


def ssim(
    predicted: ArrayLike,
    truth: ArrayLike,
    *,
    peak: float | None = None,
    weighting: Weighting = "texel",
    window: Window = "gaussian",
    valid: ArrayLike | None = None,
    threads: int = 0,
) -> float:
    """Of the values as they are, with `peak` as in `psnr`. "uniform" is scikit-image's default."""
    pair, usual = _pair(predicted, truth, valid, threads)
    sphere, regions = _is_second("weighting", weighting, "texel", "solid-angle"), _Regions()
    uniform = _is_second("window", window, "gaussian", "uniform")
    _ssim(pair, usual if peak is None else peak, sphere, uniform, regions)
    return float(regions[0])


def score(
    predicted: ArrayLike,
    truth: ArrayLike,
    *,
    mask: ArrayLike | None = None,
    valid: ArrayLike | None = None,
    threads: int = 0,
    **settings: str | float | bool,
) -> dict[str, Figure]:
    """The figures of two lat-long maps of linear radiance, by names such as "psnr/unseen/srgb".

    `settings` are options of `lightmill score`: metrics, encoding, weighting, window, peak,
    exposure, meter, log_mean, log_decades, object, object_samples, up, material and ground. A
    figure with nothing to measure is left out.
    """
    pair, _ = _pair(predicted, truth, valid, threads, True, mask)
    found, count = (_Figure * _MAX_FIGURES)(), ctypes.c_int()
    _score(pair, texts(f"{key}={value}" for key, value in settings.items()), found, count)
    figures = {}
    for each in found[: count.value]:
        metric, part, encoding, weighting, unit = (getattr(each, key).decode() for key in _TEXTS)
        peak = None if math.isnan(each.peak) else each.peak
        figure = Figure(metric, part, encoding, weighting, unit, peak, each.value)
        figures[f"{metric}/{part}/{encoding}"] = figure
    return figures


def angular_error(
    predicted: ArrayLike, truth: ArrayLike, *, valid: ArrayLike | None = None
) -> float:
    """EnvMapNet's, in degrees, between two maps' lights; NaN if the truth has none."""
    figures = score(predicted, truth, valid=valid, metrics="lights").values()
    return next((figure.value for figure in figures), math.nan)


def sphere_errors(
    predicted: ArrayLike,
    truth: ArrayLike,
    *,
    encoding: Encoding = "linear",
    valid: ArrayLike | None = None,
) -> dict[str, dict[str, float]]:
    """For "diffuse", "matte-silver" and "mirror": "rmse", "si-rmse" and "rgb-angle"."""
    return _errors_by_part(predicted, truth, valid, encoding, metrics="spheres")


def object_errors(
    predicted: ArrayLike,
    truth: ArrayLike,
    mesh: PathLike = "vase",
    *,
    material: Material = "glossy",
    encoding: Encoding = "linear",
    valid: ArrayLike | None = None,
    **settings: str | float | bool,
) -> dict[str, dict[str, float]]:
    """The same three for "object" and "ground", in the scene that `render_object` shows."""
    settings |= {"metrics": "object", "object": os.fspath(mesh), "material": material}
    return _errors_by_part(predicted, truth, valid, encoding, **settings)


def _errors_by_part(
    predicted: ArrayLike, truth: ArrayLike, valid: ArrayLike | None, encoding: str, **settings: Any
) -> dict[str, dict[str, float]]:
    if encoding not in ("srgb", "log", "linear"):
        raise UsageError(f"encoding is {encoding!r}; give 'srgb', 'log' or 'linear'")
    errors: dict[str, dict[str, float]] = {}
    for figure in score(predicted, truth, valid=valid, encoding=encoding, **settings).values():
        errors.setdefault(figure.part, {})[figure.metric] = figure.value
    return errors
