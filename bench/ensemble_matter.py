"""Two simple outside matters that refine a coarse mask: guided|colours IMAGES MASKS MATTES."""

import sys
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[Any]


def blur(picture: Picture) -> Picture:
    return cv2.GaussianBlur(picture, (0, 0), 6).reshape(picture.shape)


def guided(image: Picture, mask: Picture) -> Picture:
    """The guided filter of He, Sun and Tang (2010), on grey."""
    grey = image.mean(2, keepdims=True)
    mean, share = blur(grey), blur(mask)
    slope = (blur(grey * mask) - mean * share) / (blur(grey * grey) - mean * mean + 1e-4)
    return np.asarray(blur(slope) * grey + blur(share - slope * mean))


def colours(image: Picture, mask: Picture) -> Picture:
    """Where a pixel lies between the nearby subject's and background's mean colours."""
    share = blur(mask)
    weights = share**8, (1 - share) ** 8
    front, back = (blur(image * weight) / (blur(weight) + 1e-12) for weight in weights)
    along = ((image - back) * (front - back)).sum(2, keepdims=True) + 0.003 * mask
    alpha = along / (((front - back) ** 2).sum(2, keepdims=True) + 0.003)
    return np.where(np.abs(share - 0.5) < 0.4, alpha, mask)


def read(path: Path, flags: int) -> Picture:
    return np.atleast_3d(np.asarray(cv2.imread(str(path), flags), np.float32) / 255)


if __name__ == "__main__":
    method = {"guided": guided, "colours": colours}[sys.argv[1]]
    images, masks, mattes = map(Path, sys.argv[2:])
    for path in sorted(images.iterdir()):
        matte = method(read(path, cv2.IMREAD_COLOR), read(masks / path.name, cv2.IMREAD_GRAYSCALE))
        cv2.imwrite(str(mattes / path.name), np.rint(255 * matte.clip(0, 1)).astype(np.uint8))
