"""How well each pair of cameras lights an object in front-facing AR: PANORAMA...

Each rig's photographs are stitched into a map. The object is rendered under it as the front camera
sees it, and compared on its own pixels. Prints a Markdown table of mean PSNR.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

import lightmill

COMMAND = (
    Path(__file__).resolve().parent.parent
    / os.environ.get("LIGHTMILL_BUILD", "build")
    / "lightmill"
)
# By the back camera's field of view.
RIGS = {"front": 0, "front + wide": 75, "front + ultra-wide": 120}
OBJECTS = {"sunglasses": "96x40", "mirror": "64x64", "matte": "64x64", "diffuse": "64x64"}
LUMA = np.array([0.2126, 0.7152, 0.0722], np.float32)


def stitch(panorama: np.ndarray, back_fov: float) -> np.ndarray:
    """From upright, clipped photographs that are exposed as a corpus's are."""
    mosaic = lightmill.Mosaic(512, pose_error=0)
    for fov, front in ((70, True), (back_fov, False)):
        if fov:
            view = lightmill.crop(panorama, fov, (192, 256), yaw=180 * front)
            exposure = float(0.8 / np.percentile(view @ LUMA, 90))
            mosaic.add(np.minimum(view * exposure, 1), fov, front=front, exposure=exposure)
    return mosaic.map()


def psnr(estimate: Path, reference: Path, name: str) -> float:
    words = [
        str(estimate),
        "--against",
        str(reference),
        "--object",
        name,
        "--size",
        OBJECTS[name],
        "--json",
    ]
    view = ["--yaw", "180", "--pitch", "0"]
    return float(json.loads(subprocess.check_output([COMMAND, "probe", *words, *view]))["psnr"])


def main(paths: list[str]) -> None:
    scores = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        maps = {name: Path(folder) / f"{name}.pfm" for name in (*RIGS, "true map")}
        for path in paths:
            panorama = lightmill.read_image(path)
            lightmill.write_image(maps["true map"], lightmill.convert(panorama, (512, 256)))
            for rig, fov in RIGS.items():
                lightmill.write_image(maps[rig], stitch(panorama, fov))
            for against in list(maps)[-2:]:
                for rig in [name for name in RIGS if name != against]:
                    scores[against, rig].append(
                        [psnr(maps[rig], maps[against], x) for x in OBJECTS]
                    )
    print("| Rig | Against |", " | ".join(OBJECTS), "|\n|" + "---|" * (2 + len(OBJECTS)))
    for (against, rig), rows in scores.items():
        print(f"| {rig} | {against} |", " | ".join(f"{x:.2f}" for x in np.mean(rows, 0)), "|")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
