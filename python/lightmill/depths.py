"""A depth map's mesh, a cloud's outliers, and a photograph's albedo."""

import ctypes
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_void_p, pointer
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._image import Image, _Pixels, adopt, lend
from ._library import PathLike, address, checked, text, thread_count
from .errors import UsageError

_IMAGE = POINTER(Image)
_COLUMNS = {"points": 3, "normals": 3, "uvs": 2, "colours": 3, "triangles": 3}


class _Meshing(ctypes.Structure):
    _fields_ = (
        ("intrinsics", c_double * 4),
        *((name, c_double) for name in ("fov", "depth_scale", "near", "far", "max_depth", "edge")),
        ("depth_kind", c_char_p),
        ("image", _IMAGE),
        ("neighbours", c_int),
        ("deviations", c_double),
        ("fill_holes", c_bool),
        ("threads", c_int),
    )


class _Surface(ctypes.Structure):
    _fields_ = (
        ("point_count", c_int),
        ("triangle_count", c_int),
        *((name, c_void_p) for name in _COLUMNS),
        ("depth", Image),
    )


_mesh = checked("mesh", _IMAGE, POINTER(_Meshing), POINTER(_Surface))
_write = checked("surface_write", c_char_p, POINTER(_Surface))
_filter = checked("filter_outliers", c_void_p, c_size_t, c_int, c_double, c_int, c_void_p)
_retinex = checked("retinex", _IMAGE, c_double, c_char_p, c_int, _IMAGE)


def _rows(values: ArrayLike, what: str, columns: int, dtype: DTypeLike) -> NDArray[Any]:
    array = np.ascontiguousarray(values, dtype)
    if array.shape[1:] != (columns,):
        raise UsageError(f"{what} has the shape {array.shape}; give rows of {columns}")
    return array


@dataclass(frozen=True)
class Surface:
    """In metres and the camera's frame: x right, y up, looking along -z.

    There is a point for each pixel where `depth`, the cleaned map, is above 0, in the order of
    `image[depth > 0]`. Colours are linear.
    """

    points: NDArray[np.float32]
    normals: NDArray[np.float32]
    uvs: NDArray[np.float32]
    colours: NDArray[np.float32] | None
    triangles: NDArray[np.int32]
    depth: NDArray[np.float32]

    def write(self, path: PathLike) -> None:
        """As a .ply or .obj mesh, or a .pcd cloud."""
        arrays = {
            name: _rows(values, name, columns, "i4" if name == "triangles" else "f4")
            for name, columns in _COLUMNS.items()
            if (values := getattr(self, name)) is not None
        }
        if len({len(array) for name, array in arrays.items() if name != "triangles"}) > 1:
            raise UsageError("normals, uvs and colours need one row for each point")
        addresses = {name: address(array) for name, array in arrays.items()}
        _write(text(path), _Surface(len(self.points), len(self.triangles), **addresses))


def _camera(intrinsics: ArrayLike | None) -> "ctypes.Array[c_double]":
    k = np.zeros(4) if intrinsics is None else np.asarray(intrinsics, np.float64)
    if k.shape == (3, 3):
        k = np.array([k[0, 0], k[1, 1], k[0, 2] + 0.5, k[1, 2] + 0.5])
    if k.shape != (4,):
        raise UsageError(f"intrinsics has the shape {k.shape}; give fx, fy, cx, cy, or 3x3")
    return (c_double * 4)(*k)


def mesh(
    depth: ArrayLike,
    intrinsics: ArrayLike | None = None,
    *,
    fov: float | None = None,
    image: ArrayLike | None = None,
    depth_kind: Literal["distance", "inverse", "radial"] = "distance",
    depth_scale: float | None = None,
    near: float | None = None,
    far: float | None = None,
    max_depth: float | None = None,
    neighbours: int = 50,
    deviations: float = 2,
    edge: float | None = None,
    fill_holes: bool = False,
    threads: int | None = None,
) -> Surface:
    """A depth map's points and triangles, as `lightmill mesh` makes them.

    `intrinsics` is in the depth's pixels: fx, fy, cx, cy with the first pixel's centre at 1/2, or
    OpenCV's 3x3 matrix, which has it at 0. Floats are metres unless `depth_scale`, the value at
    1 m, says otherwise. Relative depth needs `near` and `far`. `image` is linear RGB of any size.
    """
    values = np.asarray(depth)
    if values.dtype.kind != "f" and depth_scale is None and near is None:
        raise UsageError(f"the depth holds {values.dtype}; give depth_scale, 1000 for millimetres")
    numbers = (number or 0 for number in (fov, depth_scale, near, far, max_depth, edge))
    how = _Meshing(_camera(intrinsics), *numbers, text(depth_kind), None, neighbours, deviations)
    how.fill_holes, how.threads = fill_holes, thread_count(threads)
    if image is not None:
        how.image = pointer(lend(image, "the image"))
    made = _Surface()
    _mesh(lend(np.asarray(values, np.float32), "the depth", data=True), how, made)

    def take(name: str, count: int = made.point_count) -> NDArray[Any]:
        return np.asarray(_Pixels(getattr(made, name), (count, _COLUMNS[name])))

    colours = take("colours") if made.colours else None
    triangles = take("triangles", made.triangle_count).view(np.int32)
    cleaned = adopt(made.depth, 2)
    return Surface(take("points"), take("normals"), take("uvs"), colours, triangles, cleaned)


def filter_outliers(
    points: ArrayLike, neighbours: int = 50, deviations: float = 2, *, threads: int | None = None
) -> NDArray[np.bool_]:
    """True for each row of x, y, z that Open3D's `remove_statistical_outlier` would keep.

    Points are rounded to float32, so centre a cloud that lies far from the origin.
    """
    rows = _rows(points, "points", 3, np.float32)
    kept = np.empty(len(rows), np.bool_)
    _filter(address(rows), len(rows), neighbours, deviations, thread_count(threads), address(kept))
    return kept


def retinex(
    image: ArrayLike,
    threshold: float = 4,
    *,
    space: Literal["srgb", "linear", "log"] = "srgb",
    threads: int | None = None,
) -> NDArray[np.float32]:
    """Linear albedo from linear light, as `lightmill retinex` makes it. It is not clipped.

    Steps of up to `threshold` 255ths in `space` are taken for shading.
    """
    lent, albedo = lend(image, "the image", data=True), Image()
    _retinex(lent, threshold, text(space), thread_count(threads), albedo)
    return adopt(albedo, lent.array.ndim)
