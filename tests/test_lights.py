"""`lightmill lights` against float64 NumPy."""

import cv2
import numpy as np
import pytest
import sphere
from support import DATA, lightmill, needs_data, report, write_pfm

RAYS = sphere.directions(512, 256)


def towards(yaw, pitch):
    return sphere.pose(yaw, pitch) @ [0, 0, -1]


def degrees_between(a, b):
    return np.degrees(np.arccos(np.clip(np.dot(a, b), -1, 1)))


def lamp(yaw, pitch, radius, flux, soft=False):
    angles = degrees_between(RAYS, towards(yaw, pitch))
    shape = (np.exp(-((angles / radius) ** 2)) if soft else angles < radius)[..., None] * np.ones(3)
    return shape / sphere.flux(shape) * flux


def fit(tmp_path, latlong, *words):
    return report("lights", write_pfm(tmp_path / "map.pfm", latlong), *words)


def spiral(count, lowest=-1.0):
    """Evenly spread directions on the cap around +Y that reaches down to `lowest`."""
    y = 1 - (1 - lowest) * (np.arange(count) + 0.5) / count
    azimuth, level = np.arange(count) * np.pi * (3 - 5**0.5), np.sqrt(1 - y * y)
    return np.stack([level * np.cos(azimuth), y, level * np.sin(azimuth)], -1)


def irradiance_errors(latlong, found):
    """Relative RMS over all normals, with the lights as points and as even discs."""
    normals = spiral(97) @ sphere.pose(10, 20, 30)
    height, width = latlong.shape[:2]
    texels = latlong * sphere.solid_angles(width, height)[..., None]
    vectors = texels[..., None] * sphere.directions(width, height)[:, :, None]
    # A block of 4x4 texels is so small that the sum of its light vectors shades as they do.
    for axis, length in enumerate((height, width)):
        vectors = np.add.reduceat(vectors, np.arange(0, length, 4), axis)
    channels = vectors.reshape(-1, 3, 3).transpose(1, 2, 0).copy()
    truth = np.array([np.maximum(normal @ channels, 0).sum(1) for normal in normals])
    errors = []
    for widening in (0, 1):
        shaded = np.pi * np.array(found["ambient"])
        for light in found["lights"]:
            turn = sphere.pose(light["yaw_degrees"], light["pitch_degrees"] - 90)
            disc = spiral(200, np.cos(widening * light["radius"])) @ turn.T
            shaded = shaded + np.outer(np.maximum(normals @ disc.T, 0).mean(1), light["flux"])
        errors.append(np.linalg.norm(shaded - truth) / np.linalg.norm(truth))
    return errors


@pytest.mark.parametrize("yaw, pitch", [(30, 40), (180, 0), (-179, -50), (0, 90), (77, -87)])
@pytest.mark.parametrize("radius", [2, 6, 15])
def test_a_lamp_is_one_light_even_on_the_seam_or_a_pole(tmp_path, yaw, pitch, radius):
    found = fit(tmp_path, 0.2 + lamp(yaw, pitch, radius, [5, 4, 2]))
    (light,) = found["lights"]
    assert degrees_between(light["direction"], towards(yaw, pitch)) < 0.25
    assert towards(light["yaw_degrees"], light["pitch_degrees"]) == pytest.approx(
        light["direction"]
    )
    assert light["flux"] == pytest.approx([5, 4, 2], rel=0.05)
    assert np.degrees(light["radius"]) == pytest.approx(radius, rel=0.1)


@pytest.mark.parametrize("soft", [False, True])
def test_five_lamps_come_back_strongest_first(tmp_path, soft):
    lamps = [(10, 50, 1, 40), (25, 45, 3, 20), (-120, 10, 8, 9), (180, -30, 2, 4), (90, 0, 2, 1)]
    found = fit(tmp_path, 0.3 + sum(lamp(*row, soft=soft) for row in lamps))
    for light, (yaw, pitch, _, flux) in zip(found["lights"], lamps, strict=True):
        assert degrees_between(light["direction"], towards(yaw, pitch)) < 0.5
        assert light["flux"] == pytest.approx([flux] * 3, rel=0.1)


def test_count_limits_the_lights_and_keeps_the_flux(tmp_path):
    latlong = 0.1 + lamp(0, 30, 3, 9) + lamp(140, 10, 3, 2)
    assert fit(tmp_path, latlong, "--count", 0)["ambient"] == pytest.approx(
        sphere.flux(latlong) / (4 * np.pi)
    )
    (light,) = fit(tmp_path, latlong, "--count", 1)["lights"]
    assert degrees_between(light["direction"], towards(0, 30)) < 0.25
    assert "--count" in lightmill("lights", tmp_path / "map.pfm", "--count", 17, status=2).stderr


def test_an_overcast_sky_with_faint_lamps_still_shades_right(tmp_path):
    sky = (RAYS[..., 1:2] > 0) * (1 + 2 * RAYS[..., 1:2]) * [0.8, 0.9, 1]
    latlong = sky + sum(lamp(60 * i, -10, 1, 0.08) for i in range(6))
    assert max(irradiance_errors(latlong, fit(tmp_path, latlong))) < 0.06


def test_the_table_gives_yaw_and_pitch(tmp_path):
    path = write_pfm(tmp_path / "map.pfm", lamp(-90, 0, 5, 1))
    rows = [line.split() for line in lightmill("lights", path).stdout.splitlines()]
    row = next(row for row in rows if "towards" in row)
    assert [float(word) for word in row[:4]] == pytest.approx([1, -90, 0, 5], abs=0.15)


def test_a_picture_that_is_no_panorama_is_named(tmp_path):
    path = write_pfm(tmp_path / "square.pfm", np.ones((64, 64, 3)))
    assert "square.pfm" in lightmill("lights", path, status=1).stderr


@needs_data
def test_real_panoramas_keep_their_flux_harmonics_and_shading(tmp_path):
    errors = []
    for path in sorted((DATA / "panoramas").glob("*.*")):
        latlong = np.maximum(cv2.imread(str(path), cv2.IMREAD_UNCHANGED)[..., 2::-1], 0)
        found, flux = fit(tmp_path, latlong), sphere.flux(latlong)
        held = 4 * np.pi * np.array(found["ambient"])
        assert held + np.sum([light["flux"] for light in found["lights"]], 0) == pytest.approx(flux)
        assert np.abs(found["sh"] - sphere.harmonics(latlong)).max() < 1e-5 * flux.max()
        errors.append(irradiance_errors(latlong, found))
    print("as points and as discs: mean", np.mean(errors, 0), "worst", np.max(errors, 0))
    assert np.mean(errors, 0).max() < 0.04
    assert np.max(errors) < 0.08
