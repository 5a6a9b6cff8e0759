"""What a lighting sample should hold, in float64 NumPy, and reading a corpus with plain h5py."""

import json

import h5py
import hdf5plugin  # noqa: F401
import numpy as np
from sphere import directions, from_srgb, look_up, solid_angles


def samples(corpus, split=None):
    """Each sample as a dict of its fields, with its source's `path` and its `split`."""
    manifest = json.loads((corpus / "corpus.json").read_text())
    for name, part in manifest["splits"].items():
        for shard in part["shards"] if split in (None, name) else []:
            fields = read_shard(corpus / shard["path"])
            for i, source in enumerate(fields["source"]):
                sample = {key: values[i] for key, values in fields.items()}
                yield sample | {"path": manifest["sources"][source]["path"], "split": name}


def read_shard(path):
    with h5py.File(path) as file:
        names = []
        file.visit(names.append)
        return {name: file[name][:] for name in names if isinstance(file[name], h5py.Dataset)}


def view(panorama, rotation, intrinsics, width, height, across=4):
    """The mean of the bilinear panorama over each pixel."""
    fx, fy, cx, cy = np.asarray(intrinsics, float)
    x, y = np.meshgrid(*((np.arange(n * across) + 0.5) / across for n in (width, height)))
    rays = np.stack([(x - cx) / fx, (cy - y) / fy, -np.ones_like(x)], -1) @ rotation.T
    return look_up(panorama, rays).reshape(height, across, width, across, 3).mean((1, 3))


def camera_view(panorama, sample, camera, across=4):
    """Linear, times the camera's exposure."""
    rotation = sample["rotation"].astype(float) @ sample[f"{camera}/rotation"]
    height, width = sample[f"{camera}/image"].shape[:2]
    linear = view(panorama, rotation, sample[f"{camera}/intrinsics"], width, height, across)
    return linear * sample[f"{camera}/exposure"] * sample.get("white_balance", 1)


def projected(sample, camera):
    """Where each texel's centre falls in the camera's image, and whether it does."""
    fx, fy, cx, cy = sample[f"{camera}/intrinsics"].astype(float)
    height, width = sample[f"{camera}/image"].shape[:2]
    rays = directions(*sample["mask"].shape[::-1]) @ sample[f"{camera}/rotation"].astype(float)
    depth = np.maximum(-rays[..., 2], 1e-12)
    x, y = cx + fx * rays[..., 0] / depth, cy - fy * rays[..., 1] / depth
    return x, y, (rays[..., 2] < 0) & (x >= 0) & (x <= width) & (y >= 0) & (y <= height)


def mask(sample, cameras):
    return sum(projected(sample, name)[2].astype(int) << k for k, name in enumerate(cameras))


def nearest_partial(sample, cameras):
    """Linear, from the nearest pixel of the first camera that sees each texel."""
    partial = np.zeros(sample["partial"].shape)
    for camera in reversed(cameras):
        x, y, seen = projected(sample, camera)
        image = from_srgb(sample[f"{camera}/image"] / 255)
        scale = sample["gain"] / sample[f"{camera}/exposure"]
        partial[seen] = image[y[seen].astype(int), x[seen].astype(int)] * scale
    return partial


def turned(panorama, rotation, width, height, across=4, forward=0.0):
    """The panorama in the map frame, averaged over each texel."""
    rays = directions(width * across, height * across)
    s, z = -forward, rays[..., 2:]
    rays = (np.sqrt(1 + s * s * (z * z - 1)) - s * z) * rays + [0, 0, s]
    weights = solid_angles(width * across, height * across)[..., None]
    fine = look_up(panorama, rays @ np.asarray(rotation, float).T) * weights
    summed = fine.reshape(height, across, width, across, 3).sum((1, 3))
    return summed / solid_angles(width, height)[..., None]
