"""A Mitsuba loop that makes the insertion recipe's samples again, from their stored poses.

usage: insertion_peer.py VARIANT CORPUS PANORAMAS MESH TEXTURE OUT.h5

It is spared what it can be: the ground has one albedo, the view without the object is a look-up
and not a render, the lighting labels are only the map, and the scene is loaded once a panorama.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

os.environ["OPENCV_IO_ENABLE_OPENEXR"] = "1"

import cv2
import h5py
import hdf5plugin
import mitsuba as mi
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
SAMPLES = 30  # ours are 32, which its stratified sampler would round up
LUMA = np.array([0.2126, 0.7152, 0.0722], np.float32)
POSES = ("rotation", "camera/rotation", "camera/intrinsics", "gain", "source")
PLACES = ("object/position", "object/rotation", "object/size")


def transform(rotation: Array, shift: Array | float = 0) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation, shift
    return matrix


def ground_light(panorama: Array) -> tuple[Array, Array]:
    """The radiance of white ground, and the albedo of the panorama's own."""
    down = (np.arange(len(panorama)) + 0.5) / len(panorama) * np.pi
    weights = np.sin(2 * down) * np.pi / len(panorama)
    rows = panorama.mean(1)
    white = np.maximum(weights, 0) @ rows
    return white, np.minimum(np.maximum(-weights, 0) @ rows / white, 1)


def load(panorama: Array, albedo: Array, mesh: str, texture: str, side: int) -> Any:
    """In the object's frame, where its longest side is 1."""
    box = mi.load_dict({"type": "obj", "filename": mesh}).bbox()
    low, high = np.array(box.min), np.array(box.max)
    foot, scale = (
        np.array([low[0] + high[0], 2 * low[1], low[2] + high[2]]) / 2,
        1 / max(high - low),
    )
    film = {"type": "hdrfilm", "width": side, "height": side, "rfilter": {"type": "box"}}
    return mi.load_dict({
        "type": "scene",
        "camera": {"type": "perspective", "film": film, "sampler": {"type": "multijitter"}},
        "sky": {"type": "envmap", "bitmap": mi.Bitmap(panorama)},
        "object": {
            "type": "obj",
            "filename": mesh,
            "to_world": mi.ScalarTransform4f(transform(np.eye(3) * scale, -foot * scale)),
            "bsdf": {"type": "diffuse", "reflectance": {"type": "bitmap", "filename": texture}},
        },
        "ground": {
            "type": "disk",
            "to_world": mi.ScalarTransform4f().rotate([1, 0, 0], -90).scale(40),
            "bsdf": {"type": "diffuse", "reflectance": {"type": "rgb", "value": albedo.tolist()}},
        },
    })  # fmt: skip


def aim(parameters: Any, pose: dict[str, Array], side: int) -> None:
    to_object = pose["object/rotation"].T
    eye = to_object @ -pose["object/position"] / pose["object/size"]
    # Mitsuba's camera looks along +Z, and its map's centre does too.
    about = np.diag([-1, 1, -1])
    camera = transform(to_object @ pose["camera/rotation"] @ about, eye)
    parameters["camera.to_world"] = mi.Transform4f(camera.tolist())
    parameters["camera.x_fov"] = float(
        np.degrees(2 * np.arctan(side / 2 / pose["camera/intrinsics"][0]))
    )
    sky = transform(to_object @ pose["rotation"].T @ about)
    parameters["sky.to_world"] = mi.Transform4f(sky.tolist())
    parameters.update()


def view(panorama: Array, pose: dict[str, Array], side: int) -> tuple[Array, Array]:
    """The picture without the object, and each ray's length."""
    across = (np.arange(side, dtype=np.float32) + 0.5 - side / 2) / pose["camera/intrinsics"][0]
    rays = np.stack(np.broadcast_arrays(across, -across[:, None], np.float32(-1)), -1)
    lengths = np.linalg.norm(rays, axis=-1)
    x, y, z = np.moveaxis(rays @ (pose["rotation"] @ pose["camera/rotation"]).T, -1, 0)
    u = (0.5 + np.arctan2(x, -z) / (2 * np.pi)) * panorama.shape[1] - 0.5
    v = np.arccos(np.clip(y / lengths, -1, 1)) / np.pi * panorama.shape[0] - 0.5
    return cv2.remap(panorama, u, v, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP), lengths


def codes(linear: Array) -> Array:
    linear = np.clip(linear, 0, 1)
    encoded = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return np.asarray(255 * encoded + 0.5, np.uint8)


class Studio:
    """One panorama, with the object in it."""

    def __init__(self, path: Path, mesh: str, texture: str, side: int) -> None:
        read = np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))
        self.panorama, self.side = np.maximum(read[..., 2::-1], 0), side
        self.small = cv2.resize(self.panorama, (256, 128), interpolation=cv2.INTER_AREA)
        white, albedo = ground_light(self.panorama)
        self.open_ground = white * albedo
        self.scene = load(self.panorama, albedo, mesh, texture, side)
        self.parameters = mi.traverse(self.scene)
        self.paths = mi.load_dict({"type": "path", "hide_emitters": True})
        self.direct = mi.load_dict({"type": "direct", "hide_emitters": True})
        self.surface = mi.load_dict({"type": "aov", "aovs": "d:depth,n:sh_normal,p:position"})

    def sample(self, pose: dict[str, Array], seed: int) -> dict[str, Array]:
        aim(self.parameters, pose, self.side)
        lit, direct, surface = (
            np.array(mi.render(self.scene, integrator=integrator, spp=spp, seed=mi.UInt32(seed)))
            for integrator, spp in (
                (self.paths, SAMPLES),
                (self.direct, SAMPLES),
                (self.surface, 4),
            )
        )
        background, lengths = view(self.panorama, pose, self.side)
        alpha, hit = surface[..., 5:6] > 1e-3, np.abs(surface[..., 4:7:2]).max(-1, keepdims=True)
        ground = (surface[..., :1] > 0) & (hit < 6) & ~alpha
        image = np.where(alpha, lit, background * np.where(ground, lit / self.open_ground, 1))
        shadow = np.clip(1 - direct @ LUMA / (self.open_ground @ LUMA), 0, 1) * ground[..., 0]
        to_camera = pose["camera/rotation"].T @ pose["object/rotation"]
        turn = np.arctan2(pose["rotation"][0, 2], pose["rotation"][2, 2])
        return {
            "image": codes(image * pose["gain"]),
            "background": codes(background * pose["gain"]),
            "alpha": (65535 * alpha[..., 0]).astype(np.uint16),
            "shadow": (65535 * shadow).astype(np.uint16),
            "depth": surface[..., 0] / lengths * pose["object/size"],
            "normals": surface[..., 1:4] @ to_camera.T,
            "envmap": np.roll(self.small, round(turn / (2 * np.pi) * 256), 1) * pose["gain"],
        }


def main() -> None:
    variant, corpus, panoramas, mesh, texture, out = sys.argv[1:]
    mi.set_variant(variant)
    sources = json.loads(Path(corpus, "corpus.json").read_text())["sources"]
    with h5py.File(Path(corpus, "train", "shard-00000.h5")) as shard:
        poses = {name: shard[name][:] for name in POSES + PLACES}
        count, side = shard["alpha"].shape[:2]
    with h5py.File(out, "w") as file:
        for i, source in enumerate(poses["source"]):
            if not i or source != poses["source"][i - 1]:
                studio = Studio(Path(panoramas, sources[source]["path"]), mesh, texture, side)
            made = studio.sample({name: values[i] for name, values in poses.items()}, i)
            for name, value in made.items():
                if not i:
                    shape = value.shape
                    file.create_dataset(
                        name, (count, *shape), value.dtype, chunks=(1, *shape), **hdf5plugin.Zstd(1)
                    )
                file[name][i] = value


if __name__ == "__main__":
    main()
