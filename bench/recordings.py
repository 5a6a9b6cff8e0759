"""The paired recipe on 14,000 frames, beside ffmpeg decoding both videos and keeping nothing."""

import shutil
import subprocess
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import h5py
import hdf5plugin  # noqa: F401
import numpy as np
from timing import (
    PANORAMAS,
    Timing,
    Words,
    lightmill,
    process,
    row,
    run,
    sizes,
    versus,
    versus_calls,
)

from lightmill import Windows

FRAMES, RATE, CLIP, SCALE = 14000, 30, 60, 3
ROOM = PANORAMAS / "old_hall_1k.exr"
WINDOW, PICTURES = 11, ["ego/image", "conditioning", "front/image"]
FILMED = {"front": (640, 360), "ego": (320, 256)}
# At about the bit rate that video sites ask for: 8 Mbit/s for 1920x1080. Phones spend twice that.
BITS_A_PIXEL = 0.13
# A clip with the flash, and one that plays its second half back and forth, so that it can repeat.
CUTS = {
    "opening": "null",
    "loop": f"trim=start_frame={CLIP // 2},split[a][b];[a]reverse[c];[c][b]concat,"
    f"setpts=N/{RATE}/TB",
}


def ffmpeg(*words: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, words)], check=True)


def size_of(camera: str) -> str:
    return "x".join(str(side * SCALE) for side in FILMED[camera])


def film_clips(folder: Path) -> None:
    """A simulated person, enlarged and with a sensor's noise."""
    words = ["--frames", CLIP, "--ego-rate", RATE, "--offset", 0, "--cutout", "plate"]
    for name, (width, height) in FILMED.items():
        words += [f"--{name}-size", f"{width}x{height}"]
    run(lightmill("face", "record", ROOM, *words, "-o", folder), [folder])
    enlarge = f"scale=iw*{SCALE}:ih*{SCALE}"
    ffmpeg("-i", folder / "plate.png", "-vf", enlarge, folder / "large.png")
    for name, (width, height) in FILMED.items():
        bits = round(BITS_A_PIXEL * RATE * width * height * SCALE**2)
        codec = ["-c:v", "libx264", "-preset", "veryfast", "-b:v", bits]
        for clip, cut in CUTS.items():
            filters = f"{cut},{enlarge},format=yuv420p,noise=c0s=4:c0f=t"
            source = ["-r", RATE, "-i", folder / name / "%06d.png"]
            ffmpeg(*source, "-vf", filters, *codec, folder / f"{name}-{clip}.mp4")


def join_clips(clips: Path, frames: int, folder: Path) -> Path:
    folder.mkdir()
    for name in FILMED:
        lines = [f"file {name}-{clip}.mp4" for clip in ["opening", *["loop"] * (frames // CLIP)]]
        (clips / "list.txt").write_text("\n".join(lines))
        source = ["-f", "concat", "-i", clips / "list.txt"]
        ffmpeg(*source, "-c", "copy", "-frames:v", frames, folder / f"{name}.mp4")
    shutil.copy(clips / "large.png", folder / "plate.png")
    header, *rows = (clips / "landmarks.csv").read_text().splitlines()
    faces = [",".join(f"{float(x) * SCALE:.2f}" for x in line.split(",")[1:]) for line in rows]
    half = faces[CLIP // 2 :]
    faces += (half[::-1] + half) * (frames // CLIP)
    track = [f"{frame},{face}" for frame, face in enumerate(faces[:frames])]
    (folder / "landmarks.csv").write_text("\n".join([header, *track]))
    return folder


def decode(folder: Path) -> Words:
    inputs = ["-i", folder / "ego.mp4", "-i", folder / "front.mp4"]
    return ["ffmpeg", "-nostdin", "-v", "error", *inputs, "-map", 0, "-map", 1, "-f", "null", "-"]


def corpus(work: Path) -> None:
    clips, out, cache = work / "clips", work / "ours", work / "cache"
    film_clips(clips)
    (frames,), peaks = sizes(FRAMES, quick=CLIP), []
    short, long = (join_clips(clips, n, work / str(n)) for n in (frames // 10, frames))

    def gen(folder: Path, *words: object) -> Timing:
        request = "--recordings", folder, "--out", out, "--cache", cache, *words
        timing = run(lightmill("gen", "paired", *request), [out, cache])
        peaks.append(timing.mebibytes)
        return timing

    gen(short, "--set", "offset=0")
    size = f"{frames:,} frames of {' and '.join(map(size_of, FILMED))} H.264"
    peers = {"ffmpeg only decoding": process(decode(long))}
    versus("`gen paired`", size, partial(gen, long), peers, 0.7)
    what = f"`gen paired`, the largest process for {frames:,} frames"
    row(
        what,
        f"{peaks[-1]:.0f} MiB",
        f"{peaks[0]:.0f} MiB for a tenth of them",
        peaks[-1] / peaks[0],
        most=1.5,
    )


def sliced(shard: Path, starts: Iterable[int]) -> None:
    with h5py.File(shard) as file:
        for start in starts:
            for name in PICTURES:
                file[name][start : start + WINDOW]


def simulated(work: Path) -> None:
    """Filming a model face, and reading windows of the corpus that it gives."""
    (frames,), folder, out = sizes(CLIP, quick=30), work / "anna", work / "corpus"
    filming = lightmill("face", "record", ROOM, "--frames", frames, "--offset", 0, "-o", folder)
    versus("`face record`", f"{frames} frames", process(filming, folder))
    run(lightmill("gen", "paired", "--recordings", folder, "--out", out, "--cache", work / "cache"))
    windows = Windows(out, fields=PICTURES)
    starts = np.random.default_rng(0).permutation(len(windows))[:8]
    peers = {"h5py": partial(sliced, out / "train" / "shard-00000.h5", starts)}
    versus_calls("`Windows()`", f"8 windows of {WINDOW} frames", lambda: windows[starts], peers)
