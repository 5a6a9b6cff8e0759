"""The scene of `render_object`, built again in Mitsuba 3 from what docs/tracer.md says of it."""

from pathlib import Path
from typing import Any

import mitsuba as mi
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def write_obj(path: Path, points: Array, faces: Array, albedo: float, smooth: bool) -> Path:
    """Stands the mesh as lightmill would, and gives it normals, so that neither program guesses."""
    low, high = points.min(0), points.max(0)
    points = (points - np.where([1, 0, 1], (low + high) / 2, low)) / (high - low).max()
    flat = np.cross(*(points[faces[:, k]] - points[faces[:, 0]] for k in (1, 2)))
    normals, which = flat, np.arange(len(faces)).repeat(3).reshape(-1, 3)
    if smooth:
        normals, which = np.zeros_like(points), faces
        np.add.at(normals, faces, flat[:, None])
    with open(path, "w") as file:
        file.write(f"mtllib {path.stem}.mtl\nusemtl grey\n")
        np.savetxt(file, points, "v %.7f %.7f %.7f")
        np.savetxt(file, normals / np.linalg.norm(normals, axis=1)[:, None], "vn %.7f %.7f %.7f")
        np.savetxt(file, np.stack([faces, which], 2).reshape(-1, 6) + 1, "f %d//%d %d//%d %d//%d")
    path.with_suffix(".mtl").write_text(f"newmtl grey\nKd {albedo} {albedo} {albedo}\n")
    return path


def rows_on_poles(envmap: Array) -> Array:
    """Mitsuba's rows lie where our rows' edges do."""
    return np.concatenate([envmap[:1], (envmap[1:] + envmap[:-1]) / 2, envmap[-1:]])


def scene(
    envmap: Array,
    mesh: Path,
    bsdf: dict[str, Any],
    side: int,
    *,
    ground: float = 0.5,
    bounces: int = 0,
    sampler: str = "multijitter",
    compensate: bool = False,
) -> Any:
    """The sky is hidden from the camera."""
    move = mi.ScalarTransform4f
    shape = mi.load_dict({"type": "obj", "filename": str(mesh), "bsdf": bsdf})
    sides = np.array(shape.bbox().extents())
    aim, pitch = np.array([0, sides[1] / 2, 0]), np.radians(25)
    eye = aim + 1.5 * np.linalg.norm(sides) * np.array([0, np.sin(pitch), np.cos(pitch)])
    depth = bounces + 1 if bounces else -1
    parts = {
        "type": "scene",
        "object": shape,
        "integrator": {"type": "path", "hide_emitters": True, "max_depth": depth},
        "sensor": {
            "type": "perspective",
            "fov": 40,
            "to_world": move().look_at(eye.tolist(), aim.tolist(), [0, 1, 0]),
            "film": {"type": "hdrfilm", "width": side, "height": side, "rfilter": {"type": "box"}},
            "sampler": {"type": sampler},
        },
        "sky": {
            "type": "envmap",
            "bitmap": mi.Bitmap(np.ascontiguousarray(rows_on_poles(envmap), np.float32)),
            "to_world": move().rotate([0, 1, 0], 180),
            "mis_compensation": compensate,
        },
    }
    if ground:
        parts["ground"] = {
            "type": "rectangle",
            "to_world": move().rotate([1, 0, 0], -90).scale(2),
            "bsdf": {"type": "diffuse", "reflectance": ground},
        }
    return mi.load_dict(parts)
