"""The path tracer beside Mitsuba 3: the time in which each reaches the same error.

Both build the scene and render it, in this process. Mitsuba's kernels are compiled beforehand. It
has its fastest variant, and the sampler and the light sampling that give it least noise here.
"""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import cv2
import mitsuba as mi
import numpy as np
from timing import PANORAMAS, ROOT, SHARED, sizes, versus_calls

sys.path.insert(0, str(ROOT / "tests"))
import mitsuba_twin as twin
from mitsuba_twin import Array

import lightmill
from lightmill.showcases import Material

SPOT = SHARED / "data" / "meshes" / "spot" / "spot_triangulated.obj"
SKIES = {"lamps": "autoshop_01_1k.hdr", "sun": "noon_grass_1k.hdr"}
ALBEDO, THEIR_SAMPLES = 0.7, 64
BSDFS: dict[Material, dict[str, Any]] = {
    "diffuse": {"type": "diffuse", "reflectance": ALBEDO},
    "glossy": {
        "type": "roughplastic",
        "distribution": "ggx",
        "alpha": 0.09,
        "diffuse_reflectance": ALBEDO,
    },
    "mirror": {"type": "conductor"},
}


def fastest_variant() -> str:
    """LLVM's is several times the faster, but stops the process without Debian's libllvm19."""
    script = "import mitsuba as mi; mi.set_variant('llvm_ad_rgb')\n"
    script += "mi.render(mi.load_dict(mi.cornell_box()), spp=1).numpy()"
    trial = subprocess.run([sys.executable, "-c", script], capture_output=True)
    return "scalar_rgb" if trial.returncode else "llvm_ad_rgb"


def write_spot(path: Path) -> Path:
    rows = [line.split() for line in SPOT.read_text().splitlines()]
    points = [row[1:4] for row in rows if row[:1] == ["v"]]
    faces = [[corner.split("/")[0] for corner in row[1:]] for row in rows if row[:1] == ["f"]]
    return twin.write_obj(path, np.array(points, float), np.array(faces, int) - 1, ALBEDO, True)


def ours(sky: Array, mesh: Path, material: Material, side: int, samples: int, seed: int) -> Array:
    layers = lightmill.render_object(
        sky,
        mesh,
        material=material,
        size=(side, side),
        samples=samples,
        sharp_caustics=True,
        seed=seed,
    )
    return np.asarray(layers.object[..., :3] + np.asarray(layers.ground))


def theirs(sky: Array, mesh: Path, material: Material, side: int, seed: int) -> Array:
    scene = twin.scene(sky, mesh, BSDFS[material], side, compensate=True)
    return np.array(mi.render(scene, spp=THEIR_SAMPLES, seed=mi.UInt32(seed)))


def error(render: Callable[[int], Array]) -> float:
    """The RMS noise in 8-bit codes, from two seeds. Neither program has a bias to add to it."""
    first, second = (255 * np.clip(render(seed), 0, 1) ** (1 / 2.2) for seed in (0, 1))
    return float(np.sqrt(((first - second) ** 2).mean() / 2))


def samples_for(render: Callable[[int, int], Array], target: float) -> int:
    """From below: no error falls faster than these steps suppose."""
    samples = 8
    while (found := error(partial(render, samples))) > target:
        samples = int(np.ceil(samples * (found / target) ** 1.3 / 4)) * 4
    return samples


def their_error(predicted: Array, truth: Array, mesh: Path) -> float:
    """One figure of ours, from a few less paths: its sampler wants a square number."""
    small = (cv2.resize(sky, (64, 32), interpolation=cv2.INTER_AREA) for sky in (predicted, truth))
    scenes = (twin.scene(sky, mesh, BSDFS["glossy"], 32, compensate=True) for sky in small)
    first, second = (np.array(mi.render(scene, spp=22**2)) for scene in scenes)
    return float(np.sqrt(((first - second) ** 2).mean()))


def speed(work: Path) -> None:
    mi.set_variant(fastest_variant())
    mesh, name = write_spot(work / "spot.obj"), f"Mitsuba `{mi.variant()}`"
    pair = [lightmill.read_image(PANORAMAS / sky) for sky in SKIES.values()]
    versus_calls(
        "`object_errors()`",
        "1024x512",
        partial(lightmill.object_errors, pair[0], pair[1], mesh),
        {name: partial(their_error, pair[0], pair[1], mesh)},
    )
    # The sun in a mirror throws sparks that no count of samples settles, in either program.
    cases = [(sky, material, 160) for sky, material in product(SKIES, BSDFS)]
    cases.remove(("sun", "mirror", 160))
    cases.append(("lamps", "diffuse", 512))
    quick: tuple[str, Material, int] = "sun", "diffuse", 16
    for light, material, side in sizes(cases[0], *cases[1:], quick=quick):
        sky = lightmill.read_image(PANORAMAS / SKIES[light])
        sky *= 0.25 / ours(sky, mesh, "diffuse", 32, 8, 0).mean()
        mine, peer = (partial(render, sky, mesh, material, side) for render in (ours, theirs))
        target = error(peer)
        samples = samples_for(mine, target)
        versus_calls(
            "`render_object()` to equal error",
            f"{material}, {light}, {side}x{side}: {samples} samples against {THEIR_SAMPLES}",
            partial(mine, samples, 0),
            {name: partial(peer, 0)},
        )
