"""`cloud DEPTH INTRINSICS OUT` with Open3D, or `albedo IMAGE OUT` with SciPy and OpenCV."""

import sys
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import fft


def cloud(depth: str, intrinsics: str, out: str) -> None:
    """It finds no triangles and no normals, which `mesh` does."""
    import open3d as o3d

    width, height, *focal_and_centre, scale = np.loadtxt(intrinsics)
    camera = o3d.camera.PinholeCameraIntrinsic(int(width), int(height), *focal_and_centre)
    image = o3d.io.read_image(Path(depth))
    points = o3d.geometry.PointCloud.create_from_depth_image(image, camera, depth_scale=scale)
    o3d.io.write_point_cloud(Path(out), points.remove_statistical_outlier(50, 2.0)[0])


def retinex(values: NDArray[Any], threshold: float) -> NDArray[Any]:
    """In float32, on every core. OpenCV's own cosine transform is slower, and refuses odd sizes."""
    laplacian = np.zeros_like(values)
    for first, second in (np.s_[:-1], np.s_[1:]), (np.s_[:, :-1], np.s_[:, 1:]):
        steps = values[first] - values[second]
        steps *= np.abs(steps) > threshold
        laplacian[first] += steps
        laplacian[second] -= steps
    down, across = (
        4 * np.sin(np.arange(n, dtype="f") * (np.pi / 2 / n)) ** 2 for n in values.shape[:2]
    )
    eigenvalues = down[:, None] + across
    eigenvalues[0, 0] = np.inf
    spectrum = fft.dctn(laplacian, axes=(0, 1), overwrite_x=True, workers=-1)
    spectrum /= eigenvalues[..., None]
    solved = fft.idctn(spectrum, axes=(0, 1), overwrite_x=True, workers=-1)
    mean, deviation = cv2.meanStdDev(values)
    gains = deviation.ravel() / cv2.meanStdDev(solved)[1].ravel()
    return np.asarray(cv2.transform(solved, np.hstack([np.diag(gains), mean])))


def albedo(image: str, out: str) -> None:
    solved = retinex(np.asarray(cv2.imread(image), np.float32), 4)
    cv2.imwrite(out, cv2.add(solved, np.zeros(4), dtype=cv2.CV_8U))


if __name__ == "__main__":
    if sys.argv[1] == "cloud":
        cloud(*sys.argv[2:])
    else:
        albedo(*sys.argv[2:])
