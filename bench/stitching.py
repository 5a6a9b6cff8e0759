"""Merging photographs into a 1024x512 map, and rendering probes."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from inputs import ROOM, Size, named
from stitching_peer import Peer
from timing import Timing, process, python, sizes, versus
from timing import lightmill as command

import lightmill

STEP, COUNT, ERROR = 25, 8, 3


def photographs(size: Size, fov: float) -> list[tuple[np.ndarray, float]]:
    """Each with its yaw, which for every other one is wrong."""
    room, yaws = lightmill.read_image(ROOM), [STEP * (i - COUNT // 2) for i in range(COUNT)]
    return [
        (np.minimum(lightmill.crop(room, fov, size, yaw), 1), yaw + ERROR * (i % 2))
        for i, yaw in enumerate(yaws)
    ]


def per_frame(
    make: Callable[[], Peer | lightmill.Mosaic], frames: list[tuple[np.ndarray, float]], fov: float
) -> Timing:
    mosaic, start = make(), time.process_time()
    for frame, yaw in frames:
        mosaic.add(frame, fov, yaw)
    seconds = (time.process_time() - start) / COUNT
    return Timing(seconds, 0, seconds)


def merging(work: Path) -> None:
    table, out = work / "poses.csv", work / "map.exr"
    for size in sizes((640, 480), (4000, 3000)):
        lines = ["back,yaw,pitch,roll"]
        for i, (frame, yaw) in enumerate(photographs(size, 70)):
            lightmill.write_image(work / f"{i}.jpg", frame)
            lines.append(f"{i}.jpg,{yaw},0,0")
        table.write_text("\n".join(lines))
        ours = process(command("stitch", table, "--back-fov", 70, "-o", out))
        peers = {"OpenCV": process(python("stitching_peer.py", table, out))}
        versus("`stitch`", f"{COUNT} of {named(size)}", ours, peers)
    cv2.setNumThreads(1)
    for fov in 70, 120:
        for size in sizes((640, 480), (2048, 1536)):
            frames = photographs(size, fov)
            ours = partial(per_frame, lightmill.Mosaic, frames, fov)
            peers = {"OpenCV": partial(per_frame, partial(Peer, *size), frames, fov)}
            versus(f"`Mosaic()`, a frame of {fov} degrees on one core", named(size), ours, peers)


def probes(work: Path) -> None:
    for name in "spheres", "sunglasses":
        for size in sizes("320x160", "1280x640" if name == "spheres" else "640x320", quick="64x32"):
            words = command("probe", ROOM, "--object", name, "--size", size, "-o", work / "a.png")
            versus(f"`probe`, {name}", size, process(words))
