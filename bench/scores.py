"""The scores on NumPy arrays, beside OpenCV and scikit-image."""

from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import scores_peer as peer
from inputs import decoded
from skimage import metrics
from timing import PANORAMAS, sizes, versus_calls

import lightmill


def scores(_: Path) -> None:
    names = "lebombo_1k.hdr", "st_fagans_interior_1k.hdr"
    uniform: dict[str, Any] = {
        "OpenCV": partial(peer.ssim, blur=partial(cv2.blur, ksize=(7, 7))),
        "scikit-image": partial(metrics.structural_similarity, data_range=1, channel_axis=2),
    }
    for width in sizes(256, 2048):
        maps = [cv2.resize(decoded(PANORAMAS / name), (width, width // 2)) for name in names]
        shown = [np.clip(m, 0, 1) for m in maps]
        codes = [(m * 255).astype(np.uint8) for m in shown]
        races: list[tuple[str, Any, Any, dict[str, Any]]] = [
            ("`psnr()`, float32", shown, lightmill.psnr, {"OpenCV": partial(cv2.PSNR, R=1)}),
            ("`psnr()`, uint8", codes, lightmill.psnr, {"OpenCV": cv2.PSNR}),
            ("`ssim()`", shown, lightmill.ssim, {"OpenCV": peer.ssim}),
            ("`ssim()`, uniform", shown, partial(lightmill.ssim, window="uniform"), uniform),
            ("`angular_error()`", maps, lightmill.angular_error, {"OpenCV": peer.angular_error}),
            ("`sphere_errors()`", maps, lightmill.sphere_errors, {"OpenCV": peer.spheres}),
            ("`score()`", maps, lightmill.score, {"OpenCV": peer.score}),
        ]
        for what, pair, ours, theirs in races:
            peers = {name: partial(work, *pair) for name, work in theirs.items()}
            versus_calls(what, f"{width}x{width // 2}", partial(ours, *pair), peers)
