"""Merging a 640x480 frame into a 1024x512 map on one core, and rendering probes."""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from timing import PANORAMAS, ROOT, Timing, race, row, run
from timing import lightmill as command

sys.path.insert(0, str(ROOT / "python"))
import lightmill

STEP, COUNT, ERROR = 25, 8, 3
ROOM = PANORAMAS / "autoshop_01_1k.hdr"


def turn(degrees: float) -> np.ndarray:
    return np.asarray(cv2.Rodrigues(np.array([0, np.radians(degrees), 0]))[0])


class Peer:
    """OpenCV: Harris corners followed from the last frame alone, one gain, and a feathered warp."""

    def __init__(self) -> None:
        self.sums = np.zeros((514, 1026, 4), np.float32)
        self.warper = cv2.PyRotationWarper("spherical", 1024 / (2 * np.pi))
        self.feather = np.outer(np.hanning(480), np.hanning(640)).astype(np.float32)
        self.last: tuple[np.ndarray, np.ndarray] | None = None

    def add(self, image: np.ndarray, fov: float, yaw: float) -> None:
        focal = 320 / np.tan(np.radians(fov / 2))
        lens = np.array([[focal, 0, 320], [0, focal, 240], [0, 0, 1]])
        grey = cv2.convertScaleAbs(cv2.sqrt(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)), alpha=255)
        rotation, gain, rays = turn(yaw), 1.0, np.linalg.inv(lens)
        if self.last:
            old = cv2.warpPerspective(
                self.last[0], lens @ rotation.T @ self.last[1] @ rays, (640, 480)
            )
            shared = cv2.compare(old, np.zeros(1), cv2.CMP_GT)
            ours = cv2.goodFeaturesToTrack(grey, 96, 1e-4, 12, mask=shared, useHarrisDetector=True)
            theirs = cv2.calcOpticalFlowPyrLK(grey, old, ours, ours.copy())[0]
            agreed = cv2.findHomography(ours, theirs, cv2.RANSAC)[1].ravel() > 0
            a, b = (np.insert(x[agreed, 0], 2, 1, axis=1) @ rays.T for x in (ours, theirs))
            left, _, right = np.linalg.svd(b.T @ a)
            rotation = rotation @ left @ right
            gain = (cv2.mean(old, shared)[0] / cv2.mean(grey, shared)[0]) ** 2
        self.last = grey, rotation
        rgba = cv2.cvtColor(image * np.float32(gain), cv2.COLOR_RGB2RGBA) * self.feather[..., None]
        camera = lens.astype(np.float32), rotation.astype(np.float32)
        (x, y), warped = self.warper.warp(rgba, *camera, cv2.INTER_LINEAR, cv2.BORDER_CONSTANT)
        self.sums[y : y + warped.shape[0], x + 512 : x + 512 + warped.shape[1]] += warped


def per_frame(
    make: Callable[[], Peer | lightmill.Mosaic], frames: list[np.ndarray], fov: float
) -> Timing:
    mosaic, start = make(), time.process_time()
    for i, frame in enumerate(frames):
        mosaic.add(frame, fov, STEP * (i - COUNT // 2) + ERROR * (i % 2))
    return Timing((time.process_time() - start) / COUNT, 0)


def merging(_: Path) -> None:
    room, threads = lightmill.read_image(ROOM), cv2.getNumThreads()
    cv2.setNumThreads(1)
    for fov in (70, 120):
        yaws = [STEP * (i - COUNT // 2) for i in range(COUNT)]
        frames = [np.minimum(lightmill.crop(room, fov, (640, 480), yaw), 1) for yaw in yaws]
        ours, theirs = race(*(partial(per_frame, x, frames, fov) for x in (lightmill.Mosaic, Peer)))
        what, ms = f"`stitch`, a 640x480 frame of {fov} degrees, one core", 1000 * ours.seconds
        peer = f"{1000 * theirs.seconds:.1f} ms, OpenCV"
        row(what, f"{ms:.1f} ms", peer, theirs.seconds / ours.seconds, 2)
        row(what, f"{ms:.1f} ms", "33 ms, a frame of video", ms / 33, most=1)
    cv2.setNumThreads(threads)


def probes(work: Path) -> None:
    for name, target in (("spheres", 1), ("sunglasses", 5)):
        words = command("probe", ROOM, "--object", name, "-o", work / "probe.png")
        seconds = race(partial(run, words))[0].seconds
        row(
            f"`probe`, {name}, 640x320", f"{seconds:.2f} s", f"{target} s", seconds / target, most=1
        )
