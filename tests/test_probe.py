"""Probes against closed forms, the scores' spheres, and NumPy."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from sphere import directions, flux, pose, psnr, to_srgb
from support import ROOT, lightmill, read_pfm, report, write_pfm

WAYS = directions(128, 64)
COLOURED = 0.5 + 0.4 * WAYS
SIDE, FOV = 48, 1
SQUARE = "--size", f"{SIDE}x{SIDE}", "--fov", FOV


def probe(folder, panorama, *words):
    lightmill("probe", write_pfm(folder / "map.pfm", panorama), "-o", folder / "out.pfm", *words)
    return read_pfm(folder / "out.pfm")


def disc(radius):
    """Where the picture's pixels lie, in radii of a sphere of this many pixels."""
    x, y = np.meshgrid(*[(np.arange(SIDE) + 0.5 - SIDE / 2) / radius] * 2)
    return x, -y


@pytest.mark.parametrize("name", ["mirror", "matte", "diffuse"])
@pytest.mark.parametrize("yaw", [0, 130])
def test_a_sphere_under_a_linear_sky_has_its_closed_form(tmp_path, name, yaw):
    picture = probe(tmp_path, COLOURED, "--object", name, *SQUARE, "--pitch", 0, "--yaw", yaw)
    x, y = disc(0.85 * SIDE / 2)
    inner = np.hypot(x, y) < 0.85
    normals = np.stack([x[inner], y[inner], np.sqrt(1 - x[inner] ** 2 - y[inner] ** 2)], -1)
    reflected = 2 * normals[:, 2:] * normals - [0, 0, 1]
    # A cosine lobe of exponent n keeps (n + 1) / (n + 2) of a linear term.
    way = {"mirror": reflected, "matte": reflected * 33 / 34, "diffuse": normals * 2 / 3}[name]
    np.testing.assert_allclose(picture[inner], 0.5 + 0.4 * way @ pose(yaw).T, atol=0.015)


def test_a_mirror_keeps_the_flux_of_a_tiny_sun(tmp_path):
    sky = np.zeros((256, 512, 3))
    sky[70, 400] = 1e4
    words = "--object", "mirror", *SQUARE, "--pitch", 0, "--backdrop", "map", "--no-shadow"
    mean = probe(tmp_path, sky, *words).sum((0, 1)) / (np.pi * (0.85 * SIDE / 2) ** 2)
    np.testing.assert_allclose(mean, flux(sky) / (4 * np.pi), rtol=0.12)


def test_the_shadow_under_an_even_sky_has_its_closed_form(tmp_path):
    picture = probe(tmp_path, np.ones((16, 32, 3)), "--object", "diffuse", *SQUARE, "--pitch", -90)
    # The top of the sphere is what is framed, and the ground lies two radii further away.
    radius = 0.85 * SIDE / 2 / (1 + 2 * 0.85 * np.tan(np.radians(FOV / 2)))
    distance = np.hypot(*disc(radius))
    ground = distance > 1.08
    # A unit sphere that rests on a plane hides 1 / (1 + r^2)^1.5 of its light.
    errors = picture[ground, 1] / 0.6 - (1 - (1 + distance[ground] ** 2) ** -1.5)
    assert abs(errors.mean()) < 0.005
    assert np.abs(errors).max() < 0.08


def test_a_shadow_falls_away_from_the_sun_and_keeps_the_sky(tmp_path):
    sky = np.full((64, 128, 3), [0, 0, 0.2])
    sky[WAYS @ [0.7071, 0.7071, 0] > 0.995, 0] = 100
    words = "--object", "diffuse", "--size", "96x48", "--fov", 1, "--pitch", -90
    lit = probe(tmp_path, sky, *words, "--no-shadow")
    kept = probe(tmp_path, sky, *words)[24] / lit[24].clip(1e-9)
    assert kept[14, 0] < 0.01
    assert kept[14, 2] > 0.75
    assert kept[81, 0] == 1


def test_a_mesh_is_framed_lit_and_can_be_laid_over_anything(tmp_path):
    (tmp_path / "card.obj").write_text("v 5 5 0\nv 7 5 0\nv 7 7 0\nv 5 7 0\nf 1 2 3 4\n")
    words = "--object", tmp_path / "card.obj", "--finish", "mirror", "--samples", 16, *SQUARE
    picture = probe(tmp_path, COLOURED, *words, "--pitch", 0, "--yaw", 90)
    np.testing.assert_allclose(picture[16:32, 16:32].mean((0, 1)), [0.1, 0.5, 0.5], atol=0.02)
    lightmill("probe", tmp_path / "map.pfm", *words, "--backdrop", "none", "-o", tmp_path / "a.png")
    alpha = np.asarray(Image.open(tmp_path / "a.png"))[..., 3]
    assert alpha[24, 24] == 255
    assert 30 < alpha[-3, 24] < 200


def test_threads_change_nothing(tmp_path):
    words = "--object", "sunglasses", "--size", "48x24", "--samples", 8, "--threads"
    np.testing.assert_array_equal(*(probe(tmp_path, COLOURED, *words, n) for n in (1, 3)))


def test_the_comparison_is_of_the_object_alone(tmp_path):
    truth = write_pfm(tmp_path / "truth.pfm", np.full((8, 16, 3), 4.0))
    guess = write_pfm(tmp_path / "guess.pfm", np.full((8, 16, 3), 3.0))
    found = report("probe", guess, "--against", truth, "--object", "matte", *SQUARE, "--pitch", 0)
    assert found["psnr"] == pytest.approx(psnr(to_srgb(3 / 8), to_srgb(0.5)), abs=0.01)
    assert found["pixels"] == pytest.approx(np.pi * (0.85 * SIDE / 2 - 0.4) ** 2, rel=0.03)
    assert report("probe", truth, "--against", truth, *SQUARE)["psnr"] is None


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ((), 2, "give -o"),
        (("-o", "a.jpg", "--backdrop", "none"), 2, "cannot be transparent"),
        (("-o", "a.png", "--finish", "matte"), 2, "--object"),
        (("-o", "a.png", "--object", "lost.obj"), 1, "lost.obj"),
    ],
)
def test_mistakes_are_named(tmp_path, words, status, cause):
    write_pfm(tmp_path / "map.pfm", COLOURED)
    assert cause in lightmill("probe", "map.pfm", *words, status=status, cwd=tmp_path).stderr


def test_the_comparison_of_rigs_favours_the_wider_one(tmp_path):
    script = [
        sys.executable,
        ROOT / "scripts" / "compare_rigs.py",
        write_pfm(tmp_path / "a.pfm", COLOURED),
    ]
    printed = subprocess.check_output(
        script, text=True, env=os.environ | {"PYTHONPATH": ROOT / "python"}
    )
    mirror = [float(line.split("|")[4]) for line in printed.splitlines() if "true map" in line]
    assert mirror[0] < mirror[1] < mirror[2]
