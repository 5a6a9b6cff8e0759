"""Photographs of a subject and of its clean plate, with a camera's faults, and a difference key."""

from typing import NamedTuple

import cv2
import numpy as np
from support import lightmill, read_pfm, report, write_pfm


class Scene(NamedTuple):
    """In linear light. The subject's colour is times alpha."""

    subject: np.ndarray
    alpha: np.ndarray
    room: np.ndarray  # with a margin all round


MARGIN = 16


def encode(linear):
    v = np.clip(linear, 0, 1)
    return np.where(v <= 0.0031308, 12.92 * v, 1.055 * v ** (1 / 2.4) - 0.055)


def codes(linear):
    return np.rint(255 * encode(linear)).astype(np.uint8)


def write_png(path, rgb):
    cv2.imwrite(str(path), rgb[..., ::-1])
    return path


def relit(capture, panorama, rng, work):
    """A stage subject in a real panorama, through a lens of 30 to 80 degrees."""
    view = ["--yaw", rng.uniform(0, 360)]
    lightmill("relight", capture, "--panorama", panorama, *view, "-o", work / "subject.exr")
    subject = cv2.imread(str(work / "subject.exr"), cv2.IMREAD_UNCHANGED)
    height, width = (side + 2 * MARGIN for side in subject.shape[:2])
    view += ["--fov", rng.uniform(30, 80), "--size", f"{width}x{height}"]
    lightmill("crop", panorama, *view, "-o", work / "room.pfm")
    colour, alpha, room = subject[..., 2::-1], subject[..., 3], read_pfm(work / "room.pfm")
    whole = colour + (1 - alpha[..., None]) * moved(room)
    exposure = np.float32(0.7 / np.percentile(whole.mean(2), 90))
    return Scene(colour * exposure, alpha, room * exposure)


def moved(room, shift=(0, 0), degrees=0):
    """The room without its margin, after turning it clockwise and moving it right and down."""
    height, width = room.shape[:2]
    matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), -degrees, 1)
    matrix[:, 2] += np.subtract(shift, MARGIN)
    size = width - 2 * MARGIN, height - 2 * MARGIN
    return cv2.warpAffine(np.float32(room), matrix, size, flags=cv2.INTER_LANCZOS4).clip(0)


def shadow(alpha, offset, blur, depth, tint=0):
    """The light left on the wall. With a tint, less blue is lost than red."""
    matrix = np.float32([[1, 0, offset[0]], [0, 1, offset[1]]])
    cast = cv2.warpAffine(alpha, matrix, alpha.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    cast = cv2.GaussianBlur(cast, (0, 0), blur)[..., None]
    return 1 - cast * np.float32(depth * np.array([1 + tint, 1, 1 - tint]))


def photograph(scene, rng, noise=0.01, gain=1.0, shift=(0, 0), degrees=0, shade=1.0):
    """The image and the plate, in linear light. `noise` is the deviation at a value of 0.5."""
    image = scene.subject + (1 - scene.alpha[..., None]) * shade * moved(scene.room)
    plate = moved(scene.room, np.negative(shift), -degrees) / np.float32(gain)
    return [
        light + noise * np.sqrt(1.96 * light + 0.02) * rng.standard_normal(light.shape, np.float32)
        for light in (image.clip(0), plate)
    ]


def snapshots(scene, rng, shadowed):
    """8-bit sRGB, with every fault drawn at random."""
    scale = len(scene.alpha) / 512
    offset = rng.choice([-1, 1]) * rng.uniform(20, 70) * scale, rng.uniform(-10, 30) * scale
    blur, depth = rng.uniform(3, 20) * scale, rng.uniform(0.25, 0.6)
    shade = shadow(scene.alpha, offset, blur, depth, rng.uniform(0, 0.08)) if shadowed else 1.0
    gain = rng.uniform(0.85, 1.15) * rng.uniform(0.98, 1.02, 3)
    pair = photograph(scene, rng, rng.uniform(0.004, 0.02), gain, rng.uniform(-3, 3, 2), 0, shade)
    return [codes(light) for light in pair]


def matte(work, image, plate, *words):
    """lightmill's matte of codes or of linear light, and its report."""
    write, kind = (write_png, "png") if image.dtype == np.uint8 else (write_pfm, "pfm")
    files = ["--image", write(work / f"image.{kind}", image)]
    files += ["--plate", write(work / f"plate.{kind}", plate), "-o", work / "matte.pfm"]
    found = report("matte", "plate", *files, *words)
    return read_pfm(work / "matte.pfm"), found


def sad(alpha, truth):
    return float(np.abs(alpha - truth).sum()) / 1000


BLURS = (0, 1, 2)
RAMPS = [(low, low + width) for low in range(0, 100, 3) for width in (1, 4, 8, 16, 32, 64, 128)]


def difference(image, plate, blur):
    """The distance between two pictures' codes, in whole codes."""
    apart = np.float32(image) - plate
    apart = cv2.GaussianBlur(apart, (0, 0), blur) if blur else apart
    return np.linalg.norm(apart, axis=2).clip(0, 255).round().astype(int)


def key(distance, ramp):
    return np.clip((distance - ramp[0]) / (ramp[1] - ramp[0]), 0, 1)


def key_errors(image, plate, truth):
    """The SAD of a difference key, for each of BLURS and RAMPS."""
    levels = np.arange(256)
    costs = np.abs(np.array([key(levels, ramp) for ramp in RAMPS])[..., None] - levels / 255)
    cells = [256 * difference(image, plate, b) + np.rint(255 * truth).astype(int) for b in BLURS]
    counts = np.array([np.bincount(cell.ravel(), minlength=65536) for cell in cells])
    return counts @ costs.reshape(len(RAMPS), -1).T / 1000


def true_trimap(alpha):
    """Unknown within 10 pixels of any fractional alpha."""
    whole = np.uint8((alpha == 0) | (alpha == 1))
    return np.where(
        cv2.distanceTransform(whole, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) <= 10, 0.5, alpha
    )
