"""relight_peer.py CAPTURE PANORAMA OUT: one relit image, as a NumPy and OpenCV script makes it."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

WIDTH, HEIGHT = 256, 128


def weights(lamps: np.ndarray, panorama: np.ndarray) -> np.ndarray:
    sky = cv2.resize(panorama, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
    across = (np.arange(WIDTH) + 0.5) * 2 * np.pi / WIDTH - np.pi
    azimuth, polar = np.meshgrid(across, (np.arange(HEIGHT) + 0.5) * np.pi / HEIGHT)
    ring = np.sin(polar)
    rays = np.dstack([ring * np.sin(azimuth), np.cos(polar), -ring * np.cos(azimuth)])
    nearest = (rays.reshape(-1, 3).astype("f4") @ lamps.T.astype("f4")).argmax(1)
    flux = (sky * ring[..., None]).reshape(-1, 3) * 2 * np.pi / (WIDTH * HEIGHT)
    return np.stack([np.bincount(nearest, channel, len(lamps)) for channel in flux.T], 1)


def read(path: str) -> np.ndarray:
    return np.asarray(cv2.imread(path, cv2.IMREAD_UNCHANGED))


def main(capture: str, panorama: str, out: str) -> None:
    each = weights(np.loadtxt(Path(capture, "lights.txt")), read(panorama)).astype("f4")

    def weighed(path: Path, weight: np.ndarray) -> np.ndarray:
        return np.asarray(cv2.transform(read(str(path)), np.diag(weight)))

    with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
        images = pool.map(weighed, sorted(Path(capture).glob("*.exr")), each)
        total = next(images)
        for image in images:
            total += image
    cv2.imwrite(out, total)


if __name__ == "__main__":
    main(*sys.argv[1:])
