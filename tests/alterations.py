"""What happens to panoramas as they are passed around. Each takes a map and a random generator."""

import cv2
import numpy as np


def read(path):
    return np.maximum(cv2.imread(str(path), cv2.IMREAD_UNCHANGED)[..., 2::-1], 0)


def turned(image, rng):
    whole, part = divmod(rng.uniform(0, image.shape[1]), 1)
    return np.float32(
        (1 - part) * np.roll(image, int(whole), 1) + part * np.roll(image, int(whole) + 1, 1)
    )


def resized(image, width, method=cv2.INTER_AREA):
    return np.maximum(cv2.resize(image, (width, width // 2), interpolation=method), 0)


def everything(image, rng, width, method=cv2.INTER_AREA):
    """Turned, mirrored, re-exposed, white-balanced, resized and rounded to Radiance's 8 bits."""
    gains = np.float32(2 ** (rng.uniform(-10, 10) + rng.uniform(-1.5, 1.5, 3)))
    small = resized(turned(image, rng)[:, ::-1] * gains, width, method)
    return cv2.imdecode(cv2.imencode(".hdr", small)[1], cv2.IMREAD_UNCHANGED)


def through_jpeg(image):
    codes = np.uint8(np.clip(image, 0, 1) ** (1 / 2.2) * 255 + 0.5)
    file = cv2.imencode(".jpg", codes, [cv2.IMWRITE_JPEG_QUALITY, 70])[1]
    return (cv2.imdecode(file, cv2.IMREAD_COLOR) / np.float32(255)) ** 2.2


def clipped(image, rng):
    small = resized(turned(image, rng), 512)
    return through_jpeg(small / np.percentile(small[::4, ::4], 90))


def tone_mapped(image, rng):
    small = resized(turned(image, rng), 512)
    return through_jpeg(small / (small + 3 * np.median(small[::4, ::4])))


def holed(image, rng):
    small = resized(turned(image, rng), 256)
    small[-22:] = 0
    return small


ALTERATIONS = {
    "everything, 256 wide": lambda image, rng: everything(image, rng, 256),
    "everything, 128 wide": lambda image, rng: everything(image, rng, 128),
    "everything, 300 wide, cubic": lambda image, rng: everything(image, rng, 300, cv2.INTER_CUBIC),
    "clipped JPEG": clipped,
    "tone-mapped JPEG": tone_mapped,
    "tripod hole": holed,
}
