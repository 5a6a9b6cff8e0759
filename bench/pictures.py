"""The one-picture commands, files included, on a small and a large panorama."""

from pathlib import Path

import cv2
import numpy as np
from inputs import WIDTHS, decoded, enlarged
from timing import Words, lightmill, process, python, versus

V360 = "v360=e:flat:h_fov=55.4:v_fov=70:w=768:h=1024"


def commands(work: Path) -> None:
    exr, hdr, jpeg, photo = (work / name for name in ("a.exr", "a.hdr", "a.jpg", "panorama.jpg"))
    for width in WIDTHS:
        (source,) = enlarged(width, 1)
        cv2.imwrite(photo, cv2.convertScaleAbs(np.sqrt(decoded(source)), alpha=255))
        crop, oiio = ["crop", "--size", "768x1024"], ["oiiotool", source]
        jobs: dict[str, tuple[Words, dict[str, Words]]] = {
            "`crop` to 768x1024": (
                [*crop, source, "-o", exr],
                {"OpenCV": python("picture_peer.py", "crop", source, exr)},
            ),
            # v360 has no floats, so it races on a JPEG.
            "`crop` of a JPEG": (
                [*crop, photo, "-o", jpeg],
                {
                    "OpenCV": python("picture_peer.py", "crop", photo, jpeg),
                    "ffmpeg": ["ffmpeg", "-nostdin", "-y", "-i", photo, "-vf", V360, jpeg],
                },
            ),
            "`convert` to 512x256": (
                ["convert", source, "--size", "512x256", "-o", exr],
                {
                    "OpenCV": python("picture_peer.py", "resize", source, exr),
                    "oiiotool": [*oiio, "--resize:filter=box", "512x256", "-o", exr],
                },
            ),
            "`convert` EXR to Radiance": (
                ["convert", source, "-o", hdr],
                {
                    "OpenCV": python("picture_peer.py", "copy", source, hdr),
                    "oiiotool": [*oiio, "-o", hdr],
                },
            ),
            "`convert` to a cube": (
                ["convert", source, "--to", "cube", "-o", hdr],
                {"py360convert": python("picture_peer.py", "cube", source, hdr)},
            ),
            "`lights`": (["lights", source], {}),
        }
        for what, (ours, theirs) in jobs.items():
            peers = {name: process(words) for name, words in theirs.items()}
            versus(what, f"{width // 1024}K", process(lightmill(*ours)), peers)
