"""A masked disc blur in linear light with OpenCV, which uses the FFT: IMAGE MATTE RADIUS OUT."""

import sys

import cv2
import numpy as np


def blurred(light: np.ndarray, alpha: np.ndarray, reach: int) -> np.ndarray:
    clear = 1 - alpha
    y, x = np.ogrid[-reach : reach + 1, -reach : reach + 1]
    disc = np.clip(reach + 0.5 - np.hypot(x, y), 0, 1).astype(np.float32)
    behind = np.asarray(cv2.filter2D(light * clear[..., None], -1, disc), np.float32)
    behind *= (clear / np.maximum(cv2.filter2D(clear, -1, disc), 1e-3))[..., None]
    behind += light * alpha[..., None]
    return behind


def main(image: str, matte: str, radius: str, out: str) -> None:
    codes = np.arange(256, dtype=np.float32) / 255
    curve = np.where(codes <= 0.04045, codes / 12.92, ((codes + 0.055) / 1.055) ** 2.4)
    light = np.asarray(cv2.LUT(np.asarray(cv2.imread(image)), curve), np.float32)
    alpha = cv2.LUT(np.asarray(cv2.imread(matte, cv2.IMREAD_GRAYSCALE)), codes)
    light = blurred(light, alpha, int(radius))
    steps = np.linspace(0, 1, 65536)
    encoded = np.where(steps <= 0.0031308, 12.92 * steps, 1.055 * steps ** (1 / 2.4) - 0.055)
    levels = cv2.multiply(light, np.ones(4), scale=65535, dtype=cv2.CV_16U)
    cv2.imwrite(out, (255 * encoded + 0.5).astype(np.uint8)[levels])


if __name__ == "__main__":
    main(*sys.argv[1:])
