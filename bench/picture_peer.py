"""picture_peer.py JOB IN OUT: one picture made the quickest way that Python's libraries offer."""

import sys

import cv2
import numpy as np

job, source, out = sys.argv[1:]
panorama = np.asarray(cv2.imread(source, cv2.IMREAD_UNCHANGED))
height, width = panorama.shape[:2]
if job == "crop":
    x, y = np.meshgrid(np.arange(768, dtype="f") - 383.5, np.arange(1024, dtype="f") - 511.5)
    z = np.full_like(x, 512 / np.tan(np.radians(35)))
    u = (np.arctan2(x, z) / (2 * np.pi) + 0.5) * width - 0.5
    v = (np.arctan2(y, np.hypot(x, z)) / np.pi + 0.5) * height - 0.5
    result = cv2.remap(panorama, u, v, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
elif job == "resize":
    result = cv2.resize(panorama, (512, 256), interpolation=cv2.INTER_AREA)
elif job == "copy":
    result = panorama
else:
    import py360convert

    result = py360convert.e2c(panorama, width // 4)
cv2.imwrite(out, result)
