"""The path tracer in a furnace and beside Mitsuba 3, and the score that is made of it."""

import cv2
import mitsuba as mi
import mitsuba_twin as twin
import numpy as np
import pytest
from support import lightmill, report, write_pfm

import lightmill as lm

mi.set_variant("scalar_rgb")

SIDE, SEEDS = 32, 8
DIFFUSE = {"type": "diffuse", "reflectance": 0.7}
# A dark metal is Schlick's term alone, which is our varnish on black.
VARNISH = {"type": "principled", "metallic": 1.0, "base_color": 0.04, "roughness": 0.3}
MIRROR = {"type": "roughconductor", "distribution": "ggx", "alpha": 0.004}

SKY = np.random.default_rng(0).uniform(0.1, 0.6, (16, 32, 3)).astype(np.float32)
SKY[3:5, 20:23], SKY[5:7, 6:8] = (24, 18, 12), (3, 6, 12)
# Mitsuba interpolates between texels, and ours are even patches.
PATCHES = SKY.repeat(32, 0).repeat(32, 1)


def ring(folder, albedo, smooth=False):
    """A tilted torus, which shades, lights and mirrors itself."""
    a, b = np.indices((32, 16)).reshape(2, -1)
    u, v = np.pi * a / 16, np.pi * b / 8
    points = np.stack([(2 + np.cos(v)) * np.cos(u), np.sin(v), (2 + np.cos(v)) * np.sin(u)], 1)
    p, q, r, s = ((a + i) % 32 * 16 + (b + j) % 16 for i, j in ((0, 0), (0, 1), (1, 1), (1, 0)))
    faces = np.concatenate([np.stack([p, q, r], 1), np.stack([p, r, s], 1)])
    tilt = cv2.Rodrigues(np.array([-0.7, 0.2, 0.4]))[0]
    return twin.write_obj(folder / "ring.obj", points @ tilt, faces, albedo, smooth)


def ours(mesh, material, **settings):
    """A picture for each seed, and the object's coverage."""
    settings |= {"material": material, "size": (SIDE, SIDE), "samples": 128, "threads": 1}
    runs = [lm.render_object(SKY, mesh, seed=seed, **settings) for seed in range(SEEDS)]
    pictures = [run.object[..., :3] + (0 if run.ground is None else run.ground) for run in runs]
    return np.array(pictures), np.mean([run.object[..., 3] for run in runs], 0)


def theirs(mesh, bsdf, sky=PATCHES, **settings):
    scene = twin.scene(sky, mesh, bsdf, SIDE, **settings)
    return np.array([np.array(mi.render(scene, spp=100, seed=seed)) for seed in range(SEEDS)])


def apart(first, second, where):
    """The RMS difference of two sets' means, in each pixel's standard errors. Noise gives 1.1."""
    first, second = first[:, where], second[:, where]
    noise = (first.var(0, ddof=1) + second.var(0, ddof=1)) / SEEDS
    return np.sqrt(((first.mean(0) - second.mean(0))[noise > 0] ** 2 / noise[noise > 0]).mean())


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("material", ["diffuse", "glossy", "mirror"])
def test_a_white_object_and_its_ground_vanish_in_a_furnace(tmp_path, material, smooth):
    mesh, sky = ring(tmp_path, 1, smooth), np.ones((8, 16, 3), np.float32)
    made = lm.render_object(sky, mesh, material=material, ground=1, size=(48, 48), samples=128)
    alpha = made.object[..., 3]
    assert made.object[..., 1].sum() / alpha.sum() == pytest.approx(1, abs=0.005)
    assert made.ground[30:][alpha[30:] == 0].mean() == pytest.approx(1, abs=0.005)
    assert (made.object[..., 1] + made.ground[..., 1])[20:].std() < 0.04


@pytest.mark.parametrize(
    ("material", "albedo", "bsdf"),
    [("diffuse", 0.7, DIFFUSE), ("glossy", 0, VARNISH), ("mirror", 1, MIRROR)],
)
def test_it_agrees_with_mitsuba_within_noise(tmp_path, material, albedo, bsdf):
    mesh = ring(tmp_path, albedo)
    (found, alpha), truth = ours(mesh, material, sharp_caustics=True), theirs(mesh, bsdf)
    for part in alpha == 1, alpha == 0:
        assert apart(found, truth, part) < 1.3
        assert found[:, part].mean() == pytest.approx(truth[:, part].mean(), rel=0.01)
    assert apart(1.05 * found, truth, alpha == 1) > 2, "the noise would hide a fault"


def test_a_glossy_base_gets_the_light_that_the_varnish_leaves(tmp_path):
    """Mitsuba has no such material, but in direct light it is a sum of two that it has."""
    corners = np.array([[1, 0, 0], [0, 1, 0], [-1, 0, 0], [0.3, 0.4, 0.3]])
    faces = np.array([[0, 1, 3], [1, 2, 3], [2, 0, 3]])
    mesh = twin.write_obj(tmp_path / "tent.obj", corners, faces, 0.7, False)
    direct = {"ground": 0, "bounces": 1}
    found, alpha = ours(mesh, "glossy", **direct)
    taken = theirs(mesh, VARNISH, np.ones((8, 16, 3)), **direct)
    truth = theirs(mesh, VARNISH, **direct) + (1 - taken) * theirs(mesh, DIFFUSE, **direct)
    assert apart(found, truth, alpha == 1) < 1.3
    assert found[:, alpha == 1].mean() == pytest.approx(truth[:, alpha == 1].mean(), rel=0.005)


def test_smooth_normals_are_within_a_hundredth_of_mitsubas(tmp_path):
    """Mitsuba loses the rays that a smooth normal sends into the surface."""
    mesh = ring(tmp_path, 0.7, True)
    (found, alpha), truth = ours(mesh, "diffuse"), theirs(mesh, DIFFUSE)
    assert apart(found, truth, alpha == 1) < 1.5
    assert found[:, alpha == 1].mean() == pytest.approx(truth[:, alpha == 1].mean(), rel=0.01)


def test_threads_change_no_byte_and_a_seed_does():
    one, three, other = (
        lm.render_object(SKY, size=(21, 13), samples=5, threads=threads, seed=seed)
        for threads, seed in ((1, 0), (3, 0), (1, 1))
    )
    np.testing.assert_array_equal(np.dstack(one), np.dstack(three))
    assert one.object.shape == (13, 21, 4) and (one.object != other.object).any()


def test_a_map_of_the_right_shape_has_only_an_error_of_scale():
    same, double = lm.object_errors(SKY, SKY), lm.object_errors(2 * SKY, SKY)
    black = lm.object_errors(0 * SKY, SKY)
    for part in "object", "ground":
        assert same[part]["rmse"] == 0
        assert double[part]["rmse"] == pytest.approx(black[part]["rmse"], rel=0.01)
        assert double[part]["si-rmse"] < 1e-3 and double[part]["rgb-angle"] < 0.05
        assert black[part]["rgb-angle"] == pytest.approx(90)


@pytest.mark.parametrize("material", ["diffuse", "glossy", "mirror"])
def test_the_error_is_that_of_two_converged_pictures(material):
    """Also for a small error, which the noise of two separate pictures would swamp."""
    scene, turned = {"material": material, "size": (32, 32), "samples": 512}, np.roll(SKY, 4, 1)
    first, second = (lm.render_object(sky, **scene) for sky in (turned, SKY))
    alpha = first.object[..., 3]
    front = (first.object - second.object)[alpha > 0, :3] / alpha[alpha > 0, None]
    on_object = np.sqrt(np.average((front**2).mean(1), weights=alpha[alpha > 0]))
    filled = (alpha == 0) & (second.bare_ground[..., 0] > 0.9 * second.bare_ground[-1, -1, 0])
    on_ground = np.sqrt(((first.ground - second.ground)[filled] ** 2).mean())
    for share in 1, 0.02:
        found = lm.object_errors(SKY + share * (turned - SKY), SKY, material=material)
        assert found["object"]["rmse"] == pytest.approx(share * on_object, rel=0.02)
        assert found["ground"]["rmse"] == pytest.approx(share * on_ground, rel=0.02)


def test_no_figure_depends_on_a_texel_that_is_not_valid():
    valid, spoilt = np.ones(SKY.shape[:2], bool), SKY.copy()
    valid[2, 9], spoilt[2, 9] = False, np.nan
    assert lm.object_errors(spoilt, 2 * SKY, valid=valid) == lm.object_errors(
        SKY, 2 * SKY, valid=valid
    )


def test_the_command_adds_the_object_only_when_asked(tmp_path):
    wrong, mesh = np.roll(SKY, 3, 1), ring(tmp_path, 0.7)
    pair = write_pfm(tmp_path / "wrong.pfm", wrong), write_pfm(tmp_path / "true.pfm", SKY)
    plain = report("score", *pair)
    full = report("score", *pair, "--object", mesh, "--material", "mirror", "--threads", 3)
    added = [figure for figure in full["figures"] if figure not in plain["figures"]]
    assert len(added) == len(full["figures"]) - len(plain["figures"]) == 18
    direct = lm.score(wrong, SKY, object=mesh, material="mirror", threads=1)
    assert all(f["mean"] == pytest.approx(direct[f["name"]].value, rel=1e-6) for f in added)
    assert full["settings"]["object"]["material"] == "mirror"
    alone = report("score", *pair, "--metrics", "object", "--ground", 0)
    assert {figure["part"] for figure in alone["figures"]} == {"object"}
    assert "sphere|cube" in lightmill("score", *pair, "--object", "teapot", status=2).stderr
