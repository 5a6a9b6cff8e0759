"""An object path traced under an environment map. docs/tracer.md describes the scene."""

import os
from ctypes import POINTER, c_void_p
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._image import Image, adopt, lend
from ._library import PathLike, checked, texts, thread_count

Material = Literal["diffuse", "glossy", "mirror"]

_render = checked("render_object", POINTER(Image), c_void_p, POINTER(Image))


class ObjectLayers(NamedTuple):
    """Linear light. Each layer is times its share of the pixel, and the sky is in none."""

    object: NDArray[np.float32]
    """RGBA."""
    ground: NDArray[np.float32] | None
    """RGB, with the object's shadow and the light that it throws."""
    bare_ground: NDArray[np.float32] | None
    """The same rays, had the object not been there."""


def render_object(
    envmap: ArrayLike,
    mesh: PathLike = "vase",
    *,
    material: Material = "glossy",
    up: Literal["y", "z", "x", "-y", "-z", "-x"] = "y",
    ground: float = 0.5,
    size: tuple[int, int] = (256, 256),
    samples: int = 64,
    bounces: int = 0,
    sharp_caustics: bool = False,
    seed: int = 0,
    threads: int | None = None,
) -> ObjectLayers:
    """The scene that `score` judges a map by: a mesh file or a built-in solid, on a ground.

    `ground` is an albedo, or 0 for no ground. `size` is width and height. `bounces` limits the
    surfaces on a path, unless it is 0.
    """
    settings = {
        "object": os.fspath(mesh),
        "material": material,
        "up": up,
        "ground": ground,
        "size": "x".join(map(str, size)),
        "samples": samples,
        "bounces": bounces,
        "sharp-caustics": sharp_caustics,
        "seed": seed,
        "threads": thread_count(threads),
    }
    layers = (Image * 3)()
    _render(lend(envmap, "the map"), texts(f"{k}={v}" for k, v in settings.items()), layers)
    front, *behind = layers
    return ObjectLayers(adopt(front), *(adopt(each) if each.pixels else None for each in behind))
