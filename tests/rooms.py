"""Photographs with true depth and albedo, rendered by Mitsuba, in the camera's frame."""

import mitsuba as mi
import numpy as np
from support import write_pfm

mi.set_variant("scalar_rgb")
mi.set_log_level(mi.LogLevel.Error)
Move = mi.ScalarTransform4f

SOLID_GREY = 0.8
FOV, PITCH, HEIGHT = 60, 30, 1.5
# From a level frame, whose origin is on the floor under the camera.
TO_CAMERA = Move().rotate([1, 0, 0], PITCH).translate([0, -HEIGHT, 0])
UP = np.array(TO_CAMERA @ mi.ScalarVector3f(0, 1, 0))


def direction(yaw, pitch):
    """In the camera's frame, from level angles in degrees."""
    yaw, pitch = np.radians([yaw, pitch])
    level = [np.sin(yaw) * np.cos(pitch), np.sin(pitch), -np.cos(yaw) * np.cos(pitch)]
    return np.array(TO_CAMERA @ mi.ScalarVector3f(level))


def sky(towards, radius=12, ambient=0.2, flux=(2.4, 2.1, 1.7)):
    """An even sky with one round light."""
    v, u = (np.mgrid[:128, :256] + 0.5) / 128 * np.pi
    rays = np.stack([-np.sin(v) * np.sin(u), np.cos(v), np.sin(v) * np.cos(u)], -1)
    disc = rays @ towards > np.cos(np.radians(radius))
    area = (disc * np.sin(v)).sum() * (np.pi / 128) ** 2
    return np.float32(ambient + disc[..., None] * np.array(flux) / area)


def matte(kind, move, colour):
    bsdf = {"type": "diffuse", "reflectance": {"type": "rgb", "value": colour}}
    return {"type": kind, "to_world": TO_CAMERA @ move, "bsdf": bsdf}


def ball(x, z, radius, colour):
    return matte("sphere", Move().translate([x, radius, z]).scale(radius), colour)


def furniture():
    box = Move().translate([0.75, 0.25, -3.1]).rotate([0, 1, 0], 35).scale(0.25)
    return {
        "floor": matte("rectangle", Move().rotate([1, 0, 0], -90).scale(9), [0.6, 0.58, 0.55]),
        "ball": ball(-0.7, -2.8, 0.35, [0.75, 0.3, 0.2]),
        "marble": ball(0.3, -1.9, 0.16, [0.8, 0.8, 0.8]),
        "box": matte("cube", box, [0.25, 0.45, 0.7]),
    }


def render(things, light, size=(160, 120), samples=256):
    """Linear RGB, depth along the axis (0 for the sky), and albedo."""
    film = {"type": "hdrfilm", "width": size[0], "height": size[1], "rfilter": {"type": "box"}}
    sensor = {"type": "perspective", "fov": FOV, "film": film, "sampler": {"type": "multijitter"}}
    sensor["to_world"] = Move().look_at([0, 0, 0], [0, 0, -1], [0, 1, 0])
    # Mitsuba's maps have their seam at -Z, and their first and last rows on the poles.
    rows = np.concatenate([light[:1], (light[1:] + light[:-1]) / 2, light[-1:]])
    emitter = {"type": "envmap", "bitmap": mi.Bitmap(np.ascontiguousarray(rows))}
    emitter["to_world"] = Move().rotate([0, 1, 0], 180)
    scene = mi.load_dict({"type": "scene", "sensor": sensor, "sky": emitter, **things})
    colour = np.array(mi.render(scene, integrator=mi.load_dict({"type": "path"}), spp=samples))
    aovs = mi.load_dict({"type": "aov", "aovs": "p:position,a:albedo"})
    others = np.array(mi.render(scene, integrator=aovs, spp=16))
    return colour, -others[..., -4], others[..., -3:]


def save(folder, colour, depth, albedo):
    """The words that give a command the photograph and its depth, and those for its albedo."""
    photo = [write_pfm(folder / "photo.pfm", colour), "--fov", FOV]
    photo += ["--depth", write_pfm(folder / "depth.pfm", depth)]
    return photo, ["--albedo", write_pfm(folder / "albedo.pfm", albedo)]


def psnr(image, truth, where):
    return 10 * np.log10(truth[where].max() ** 2 / np.mean((image - truth)[where] ** 2))
