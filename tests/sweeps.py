"""Sweeps of photographs cut from a panorama, with poses that are wrong by a known angle."""

import numpy as np
from scipy.spatial.transform import Rotation
from sphere import LUMA, from_srgb, pose, to_srgb

import lightmill


def angles_of(rotation):
    yaw, pitch, roll = Rotation.from_matrix(rotation).as_euler("YXZ", degrees=True)
    return -yaw, pitch, -roll


def disturb(rotation, degrees, random):
    axis = random.normal(size=3)
    turn = Rotation.from_rotvec(axis / np.linalg.norm(axis) * degrees, degrees=True)
    return turn.as_matrix() @ rotation


def degrees_between(a, b):
    return np.degrees(Rotation.from_matrix(np.asarray(a) @ np.asarray(b).T).magnitude())


def photograph(panorama, rotation, fov, size=(640, 480), noise=0, random=None):
    """An 8-bit picture in linear light, exposed as a camera would, and that exposure."""
    view = lightmill.crop(panorama, fov, size, *angles_of(rotation), threads=1)
    exposure = 0.8 / np.percentile(view[::4, ::4] @ LUMA, 90)
    codes = 255 * to_srgb(view * np.float32(exposure))
    if noise:
        codes += noise * random.standard_normal(codes.shape, np.float32)
    table = from_srgb(np.arange(256) / 255).astype(np.float32)
    return table[np.clip(codes + 0.5, 0, 255).astype(np.uint8)], exposure


def sweep(count, step, random):
    start = random.uniform(-180, 180)
    return [pose(start + i * step, *random.uniform(-8, 8, 2)) for i in range(count)]


def stitch_errors(panorama, fov, count, step, seed, size=(640, 480), noise=1.5):
    """How far each photograph but the first ends from the truth, from 3 degrees off."""
    random, mosaic = np.random.default_rng(seed), lightmill.Mosaic()
    truth = sweep(count, step, random)
    for i, rotation in enumerate(truth):
        image, _ = photograph(panorama, rotation, fov, size, noise, random)
        mosaic.add(image, fov, *angles_of(disturb(rotation, 3 * (i > 0), random)))
    return [degrees_between(p.rotation, r) for p, r in zip(mosaic.settle(), truth, strict=True)][1:]
