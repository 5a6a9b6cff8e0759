"""How well relighting the scanned head agrees with path tracing it. Run it for all panoramas."""

import tempfile
from pathlib import Path

import numpy as np
import sphere
from support import DATA, lightmill, read_pfm, write_pfm

HEAD = DATA / "faces" / "lee_perry_smith" / "head.obj"


def blur(panorama, folder, degrees=6):
    """A copy under a Gaussian on the sphere, of this standard deviation."""
    width, height, path = 128, 64, folder / "blurred.pfm"
    lightmill("convert", panorama, "--size", f"{width}x{height}", "-o", folder / "small.pfm")
    rays = sphere.directions(width, height)
    cosines = np.einsum("ik,jxk->ijx", rays[:, 0], rays)
    kernel = np.exp((cosines - 1) / np.radians(degrees) ** 2) * sphere.solid_angles(width, height)
    kernel /= kernel.sum((1, 2), keepdims=True)
    rows = np.fft.rfft(read_pfm(folder / "small.pfm").astype(float), axis=1)
    blurred = np.fft.irfft(np.einsum("ijx,jxc->ixc", np.fft.rfft(kernel), rows), axis=1)
    return write_pfm(path, np.maximum(blurred, 0))


class Sitting:
    def __init__(self, folder, side, *looks):
        self.folder = folder
        self.stage = ("stage", HEAD, "--size", f"{side}x{side}", *looks)
        lightmill(*self.stage, "--samples", 64, "-o", folder / "head")
        lightmill("convert", folder / "head" / "alpha.exr", "-o", folder / "alpha.pfm")
        self.subject = np.atleast_3d(read_pfm(folder / "alpha.pfm"))[..., 0] > 0.5

    def decibels(self, panorama, yaw):
        lighting = ("--panorama", panorama, "--yaw", yaw)
        paths = self.folder / "relit.pfm", self.folder / "traced.pfm"
        lightmill("relight", self.folder / "head", *lighting, "-o", paths[0])
        lightmill(*self.stage, *lighting, "--samples", 512, "-o", paths[1])
        relit, traced = (read_pfm(path)[self.subject] for path in paths)
        exposure = 0.8 / np.percentile(traced @ sphere.LUMA, 90)
        return sphere.psnr(sphere.to_srgb(relit * exposure), sphere.to_srgb(traced * exposure))


def main(folder):
    sitting, rows = Sitting(folder, 64), []
    for i, path in enumerate(sorted((DATA / "panoramas").iterdir())):
        rows.append([sitting.decibels(sky, 137 * i % 360) for sky in (path, blur(path, folder))])
        print(f"{path.name:32} {rows[-1][0]:.1f} dB, blurred {rows[-1][1]:.1f}", flush=True)
    for name, (sharp, blurred) in ("mean", np.mean(rows, 0)), ("worst", np.min(rows, 0)):
        print(f"{name:32} {sharp:.1f} dB, blurred {blurred:.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        main(Path(work))
