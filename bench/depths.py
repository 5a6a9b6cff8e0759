"""The outlier filter and `mesh` beside Open3D, and `retinex` beside SciPy and OpenCV."""

from functools import partial
from pathlib import Path

import cv2
import depths_peer
import numpy as np
from inputs import decoded, named
from timing import SHARED, lightmill, process, python, sizes, versus, versus_calls

from lightmill import filter_outliers, mesh, retinex

OFFICE = SHARED / "data" / "rgbd" / "tum_office"


def meshes(work: Path) -> None:
    import open3d as o3d

    dense = mesh(decoded(OFFICE / "depth.png") / 5000, fov=62, fill_holes=True).depth
    source, camera, out = work / "depth.png", work / "intrinsics.txt", work / "office.pcd"
    for size in sizes((320, 240), (1600, 1200)):
        depth, (width, height) = cv2.resize(dense, size), size
        cv2.imwrite(source, (5000 * depth).astype(np.uint16))
        camera.write_text(f"{width} {height} {width} {width} {width / 2} {height / 2} 5000\n")
        ours = process(lightmill("mesh", source, "--intrinsics", camera, "-o", out))
        peers = {"Open3D": process(python("depths_peer.py", "cloud", source, camera, out))}
        versus("`mesh`, to PCD", named(size), ours, peers)
        points = mesh(depth, fov=62, neighbours=0).points
        cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points.astype(np.float64)))
        theirs = {"Open3D": partial(cloud.remove_statistical_outlier, 50, 2.0)}
        versus_calls("`mesh()`", named(size), partial(mesh, depth, fov=62), theirs)
        versus_calls("`filter_outliers()`", named(size), partial(filter_outliers, points), theirs)


def albedos(work: Path) -> None:
    """The larger size has large prime factors, which cosine transforms like least."""
    source, out = work / "office.jpg", work / "albedo.jpg"
    for size in sizes((640, 480), (4001, 3001)):
        photo = cv2.resize(decoded(OFFICE / "color.png"), size)
        cv2.imwrite(source, photo)
        peers = {"SciPy": process(python("depths_peer.py", "albedo", source, out))}
        versus("`retinex`", named(size), process(lightmill("retinex", source, "-o", out)), peers)
        values = photo / np.float32(255)
        theirs = {"SciPy": partial(depths_peer.retinex, values, 4.5 / 255)}
        versus_calls(
            "`retinex()`", named(size), partial(retinex, values, 4.5, space="linear"), theirs
        )
