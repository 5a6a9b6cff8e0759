"""Small sequences, and reading them back."""

import h5py
import hdf5plugin  # noqa: F401
import numpy as np
from support import lightmill, write_pfm

SMALL = ("map.size=64x32", "cameras.front.size=21x28", "cameras.back.size=27x36")


def directions(height):
    azimuth, polar = np.meshgrid(
        ((np.arange(2 * height) + 0.5) / height - 1) * np.pi,
        (np.arange(height) + 0.5) / height * np.pi,
    )
    ring = np.sin(polar)
    return np.stack([ring * np.sin(azimuth), np.cos(polar), -ring * np.cos(azimuth)], -1)


def radiance(rays):
    """A smooth sky in closed form, with no symmetry."""
    waves = np.array([[2.0, 0.5, -1], [-1, 2, 1.5], [1.5, -1, 2]])
    return 1 + 0.4 * np.sin(rays @ waves + [0, 1, 2])


def write_sky(folder):
    return write_pfm(folder / "sky.pfm", radiance(directions(64)))


def options(*settings):
    return [word for setting in (*SMALL, *settings) for word in ("--set", setting)]


def make(sky, out, samples, *settings):
    words = ["--panoramas", sky, "--out", out, "--samples", samples, *options(*settings)]
    lightmill("gen", "sequence", *words)
    fields = {}

    def take(name, item):
        if isinstance(item, h5py.Dataset):
            fields.setdefault(name, []).append(item[:])

    for path in sorted(out.glob("train/*.h5")):
        with h5py.File(path) as shard:
            shard.visititems(take)
    return {name: np.concatenate(parts) for name, parts in fields.items()}


def encode(linear):
    x = np.clip(linear, 0, 1)
    return 255 * np.where(x <= 0.0031308, 12.92 * x, 1.055 * x ** (1 / 2.4) - 0.055)


def decode(codes):
    x = codes / 255
    return np.where(x <= 0.04045, x / 12.92, ((x + 0.055) / 1.055) ** 2.4)
