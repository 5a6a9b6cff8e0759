"""The four matting errors in OpenCV and NumPy, a thread a matte: PREDICTED TRUTH."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

X = np.arange(-4, 5, dtype=np.float32)
BELL = np.exp(-(X**2) / (2 * 1.4**2))
KERNELS = BELL / np.linalg.norm(BELL), X * BELL / np.linalg.norm(X * BELL)


def slope(alpha: NDArray[Any]) -> NDArray[Any]:
    across, down = (
        cv2.sepFilter2D(alpha, -1, first, second, borderType=cv2.BORDER_REPLICATE)
        for first, second in (KERNELS, KERNELS[::-1])
    )
    return cv2.magnitude(across, down)


def errors(matte: NDArray[Any], truth: NDArray[Any]) -> list[float]:
    least, level = np.minimum(matte, truth), np.zeros(truth.shape, np.uint8)
    for tenths in range(1, 11):
        passes = (least >= tenths / 10).view(np.uint8)
        _, labels, stats, _ = cv2.connectedComponentsWithStats(passes, connectivity=4)
        level += (level == tenths - 1) & (labels == 1 + np.argmax(stats[1:, cv2.CC_STAT_AREA]))
    rises = [alpha - level * np.float32(0.1) for alpha in (matte, truth)]
    ours, theirs = (rise * (rise >= 0.15) for rise in rises)
    return [
        cv2.norm(matte, truth, cv2.NORM_L1) / 1000,
        cv2.norm(matte, truth, cv2.NORM_L2SQR) / truth.size,
        cv2.norm(slope(matte), slope(truth), cv2.NORM_L2SQR) / 1000,
        cv2.norm(ours, theirs, cv2.NORM_L1) / 1000,
    ]


def score(*paths: Path) -> list[float]:
    return errors(*(np.asarray(cv2.imread(str(path), 0)) / np.float32(255) for path in paths))


if __name__ == "__main__":
    with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
        files = (sorted(Path(folder).iterdir()) for folder in sys.argv[1:])
        print(np.mean(list(pool.map(score, *files)), axis=0))
