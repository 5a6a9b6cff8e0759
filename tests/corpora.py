"""A small corpus for the tests that disturb its making, and what an undisturbed one holds."""

import numpy as np
import xxhash
from support import lightmill, write_pfm

SMALL = ("map.size=32x16", "cameras.front.size=24x32", "cameras.back.size=24x32", "shard_samples=8")


def write_skies(folder, count=10):
    folder.mkdir(exist_ok=True)
    for i in range(count):
        write_pfm(folder / f"sky{i}.pfm", np.random.default_rng(i).gamma(1.0, 1.0, (32, 64, 3)))
    return folder


def request(skies, out, samples=80):
    """The words that follow `gen` or `submit`."""
    settings = [word for setting in SMALL for word in ("--set", setting)]
    return ["dual-camera", "--panoramas", skies, "--out", out, "--samples", samples, *settings]


def contents(folder):
    """Every name below the folder, hidden ones too, with each file's hash."""
    return {
        str(path.relative_to(folder)): path.is_file()
        and xxhash.xxh3_128_hexdigest(path.read_bytes())
        for path in folder.rglob("*")
    }


def undisturbed(skies, out, samples=80):
    lightmill("gen", *request(skies, out, samples))
    return contents(out)
