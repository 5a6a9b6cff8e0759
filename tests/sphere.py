"""The axes, units and curves of the contract, in float64 NumPy."""

import numpy as np

LUMA = np.array([0.2126, 0.7152, 0.0722])


def directions(width, height):
    """Of the texel centres of a lat-long map."""
    azimuth, polar = np.meshgrid(
        ((np.arange(width) + 0.5) / width - 0.5) * 2 * np.pi,
        (np.arange(height) + 0.5) / height * np.pi,
    )
    return np.stack(
        [np.sin(polar) * np.sin(azimuth), np.cos(polar), -np.sin(polar) * np.cos(azimuth)], -1
    )


def solid_angles(width, height):
    edges = np.cos(np.arange(height + 1) / height * np.pi)
    return np.repeat(-np.diff(edges)[:, None], width, 1) * 2 * np.pi / width


def flux(latlong):
    height, width = latlong.shape[:2]
    return np.einsum("yx,yxc->c", solid_angles(width, height), latlong.astype(float))


def look_up(latlong, rays):
    """The bilinear panorama along `rays`."""
    height, width = latlong.shape[:2]
    x, y, z = np.moveaxis(rays, -1, 0)
    u = (0.5 + np.arctan2(x, -z) / (2 * np.pi)) * width - 0.5
    v = np.clip(np.arctan2(np.hypot(x, z), y) / np.pi * height - 0.5, 0, height - 1)
    left, top = np.floor(u).astype(int), np.floor(v).astype(int)
    across, down = (u - left)[..., None], (v - top)[..., None]

    def along(row):
        return latlong[row, left % width] * (1 - across) + latlong[row, (left + 1) % width] * across

    return along(top) * (1 - down) + along(np.minimum(top + 1, height - 1)) * down


def pose(yaw=0.0, pitch=0.0, roll=0.0):
    """Ry(-yaw) Rx(pitch) Rz(-roll), from degrees."""
    (cy, cp, cr), (sy, sp, sr) = (f(np.radians([-yaw, pitch, -roll])) for f in (np.cos, np.sin))
    return (
        np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
        @ np.array([[1, 0, 0], [0, cp, -sp], [0, sp, cp]])
        @ np.array([[cr, -sr, 0], [sr, cr, 0], [0, 0, 1]])
    )


def harmonics(latlong):
    height, width = latlong.shape[:2]
    x, y, z = np.moveaxis(directions(width, height), -1, 0)
    basis = [0.282095 + 0 * x, 0.488603 * y, 0.488603 * z, 0.488603 * x, 1.092548 * x * y]
    basis += [1.092548 * y * z, 0.315392 * (3 * z * z - 1), 1.092548 * x * z]
    basis += [0.546274 * (x * x - y * y)]
    return np.einsum("kyx,yxc->kc", np.stack(basis) * solid_angles(width, height), latlong)


def to_srgb(linear):
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def from_srgb(encoded):
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def psnr(a, b, peak=1.0):
    return 10 * np.log10(peak**2 / max(np.mean((np.asarray(a, float) - b) ** 2), 1e-20))
