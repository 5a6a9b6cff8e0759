"""stitching_peer.py TABLE OUT: photographs of 70 degrees merged into a map with OpenCV."""

import sys
from pathlib import Path

import cv2
import numpy as np


def turn(degrees: float) -> np.ndarray:
    return np.asarray(cv2.Rodrigues(np.array([0, np.radians(degrees), 0]))[0])


class Peer:
    """OpenCV: Harris corners followed from the last frame alone, one gain, and a feathered warp."""

    def __init__(self, width: int, height: int) -> None:
        self.sums = np.zeros((514, 1026, 4), np.float32)
        self.warper = cv2.PyRotationWarper("spherical", 1024 / (2 * np.pi))
        self.feather = np.outer(np.hanning(height), np.hanning(width)).astype(np.float32)
        self.last: tuple[np.ndarray, np.ndarray] | None = None

    def add(self, image: np.ndarray, fov: float, yaw: float) -> None:
        height, width = image.shape[:2]
        focal = width / 2 / np.tan(np.radians(fov / 2))
        lens = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])
        grey = cv2.convertScaleAbs(cv2.sqrt(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)), alpha=255)
        rotation, gain, rays = turn(yaw), 1.0, np.linalg.inv(lens)
        if self.last:
            old = cv2.warpPerspective(
                self.last[0], lens @ rotation.T @ self.last[1] @ rays, (width, height)
            )
            shared = cv2.compare(old, np.zeros(1), cv2.CMP_GT)
            ours = cv2.goodFeaturesToTrack(
                grey, 96, 1e-4, width / 53, mask=shared, useHarrisDetector=True
            )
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


def main(table: Path, out: Path) -> None:
    """Each photograph is first shrunk to 640x480, which is finer than the map."""
    mosaic, curve = Peer(640, 480), (np.arange(256, dtype="f") / 255) ** 2.2
    for name, yaw, *_ in (line.split(",") for line in table.read_text().splitlines()[1:]):
        codes = np.asarray(cv2.imread(table.parent / name))
        small = cv2.resize(codes, (640, 480), interpolation=cv2.INTER_AREA)
        mosaic.add(cv2.LUT(small, curve), 70, float(yaw))
    cv2.imwrite(out, mosaic.sums[..., :3] / np.maximum(mosaic.sums[..., 3:], 1e-9))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
