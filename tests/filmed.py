"""Tiny recordings whose frames show their own numbers, made without lightmill."""

import subprocess

import numpy as np
from PIL import Image
from support import lightmill

import lightmill as package

SIDE, BITS = 64, 8


def numbered(count, levels=1.0):
    """Grey frames at these linear levels. The top half holds a number, at even brightness."""
    bits = np.arange(count)[:, None] >> np.arange(BITS) & 1
    cells = np.full((count, 4, BITS), 0.2)
    cells[:, 0], cells[:, 1] = 0.05 + 0.3 * bits, 0.35 - 0.3 * bits
    light = np.kron(cells, np.ones((SIDE // 4, SIDE // BITS))) * np.reshape(levels, (-1, 1, 1))
    return np.repeat(np.round(255 * np.minimum(light, 1) ** (1 / 2.2))[..., None], 3, 3).astype(
        "u1"
    )


def numbers(images):
    side = images.shape[1]
    columns = (2 * np.arange(BITS) + 1) * side // (2 * BITS)
    return (images[:, side // 8, columns, 1] > images[:, 3 * side // 8, columns, 1]) @ (
        1 << np.arange(BITS)
    )


def exposed(light, times, period):
    """The mean of a function of time over each frame's exposure."""
    return light(np.add.outer(times, np.linspace(-0.5, 0.5, 21) * period)).mean(1)


def flashes(*moments):
    return lambda t: 1 + 1.5 * sum(abs(t - moment) < 0.035 for moment in moments)


def save_frames(folder, frames, name="{}.png"):
    folder.mkdir(parents=True)
    for i, frame in enumerate(frames):
        Image.fromarray(frame).save(folder / name.format(i), compress_level=1)
    return folder


def ffmpeg(*words, frames=None, rate=30):
    source = []
    if frames is not None:
        size = f"{frames.shape[2]}x{frames.shape[1]}"
        source = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", size, "-r", rate, "-i", "-"]
    command = map(str, ["ffmpeg", "-v", "error", *source, *words])
    given = b"" if frames is None else frames.tobytes()
    return subprocess.run(list(command), input=given, stdout=subprocess.PIPE, check=True).stdout


def still(folder, front, description="offset: 0\n", **pictures):
    """Frame folders at 30 a second around these frontal frames."""
    save_frames(folder / "ego", numbered(len(front)))
    save_frames(folder / "front", front)
    (folder / "recording.yaml").write_text("ego: {rate: 30}\nfront: {rate: 30}\n" + description)
    for name, picture in pictures.items():
        Image.fromarray(picture).save(folder / f"{name}.png")
    return folder


def words(recordings, out, *settings):
    changes = [word for one in ("crop.size=32x32", *settings) for word in ("--set", one)]
    return ["gen", "paired", "--recordings", recordings, "--out", out, *changes]


def made(recordings, out, *settings):
    """All of train, and its first source's `recording`."""
    lightmill(*words(recordings, out, *settings))
    corpus = package.Corpus(out)
    return corpus[:], corpus.manifest()["sources"][0]["recording"]
