"""The outlier filter and `mesh` beside Open3D, and `retinex` beside SciPy and OpenCV."""

from functools import partial
from pathlib import Path

import cv2
import depths_peer
import numpy as np
from python_images import compare
from timing import SHARED, lightmill, python, race, row, run

from lightmill import filter_outliers, mesh, retinex

OFFICE = SHARED / "data" / "rgbd" / "tum_office"


def whole(what: str, peer: str, ours: list[object], theirs: list[object]) -> None:
    mine, other = race(
        partial(run, lightmill(*ours)), partial(run, python(Path(depths_peer.__file__), *theirs))
    )
    times = f"{mine.seconds:.2f} s", f"{other.seconds:.2f} s, {peer}"
    row(what, *times, other.seconds / mine.seconds, 2)


def meshes(work: Path) -> None:
    import open3d as o3d

    depth = np.asarray(cv2.imread(OFFICE / "depth.png", cv2.IMREAD_UNCHANGED)) / 5000
    dense = mesh(depth, fov=62, fill_holes=True).depth
    for values in depth[::4, ::4], depth, cv2.resize(dense, (1280, 960)):
        points = mesh(values, fov=62, neighbours=0).points
        cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points.astype(np.float64)))
        compare(
            f"`filter_outliers`, {len(points):,} points",
            partial(filter_outliers, points),
            Open3D=partial(cloud.remove_statistical_outlier, 50, 2.0),
        )
    source, camera, out = OFFICE / "depth.png", OFFICE / "intrinsics.txt", work / "office.pcd"
    words: list[object] = ["mesh", source, "--intrinsics", camera, "-o", out]
    whole("`mesh`, 640x480 to PCD", "Open3D", words, ["cloud", source, camera, out])


def albedos(work: Path) -> None:
    photo = np.asarray(cv2.imread(OFFICE / "color.png"))
    for width, height in (640, 480), (641, 479), (4000, 3000), (4001, 3001):
        values = cv2.resize(photo, (width, height)) / np.float32(255)
        compare(
            f"`retinex` of a {width}x{height} array",
            partial(retinex, values, 4.5, space="linear"),
            SciPy=partial(depths_peer.retinex, values, 4.5 / 255),
        )
    source, out = work / "office.jpg", work / "albedo.jpg"
    cv2.imwrite(source, cv2.resize(photo, (4000, 3000)))
    words: list[object] = ["retinex", source, "-o", out]
    whole("`retinex`, a JPEG of 12 megapixels", "SciPy", words, ["albedo", source, out])
