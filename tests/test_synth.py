"""`lightmill synth`: its files, and the truth of the lights that it lists."""

import json

import cv2
import numpy as np
import pytest
import sphere
from support import lightmill, report

SMALL = ("--size", "128x64")


def read(path):
    return cv2.imread(str(path), cv2.IMREAD_UNCHANGED)[..., 2::-1].astype(float)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    """Two of each kind: the path, the radiance and the JSON."""
    folder = tmp_path_factory.mktemp("synth")
    listed = report("synth", "--out", folder, "--size", "512x256", "--seed", 7)["panoramas"]
    paths = sorted(folder.glob("*.exr"))
    truths = [json.loads(path.with_suffix(".json").read_text()) for path in paths]
    assert listed == truths
    assert len(truths) == 12
    assert len({truth["kind"] for truth in truths}) == 6
    return [(path, read(path), truth) for path, truth in zip(paths, truths, strict=True)]


def test_each_listed_light_is_in_the_picture_with_its_flux(scenes):
    rays = sphere.directions(512, 256)
    for _, latlong, truth in scenes:
        assert np.isfinite(latlong).all()
        assert latlong.min() >= 0
        assert truth["lights"]
        for light in truth["lights"]:
            near = rays @ light["direction"] > np.cos(light["radius"] + np.radians(1))
            disc = latlong * near[..., None]
            assert sphere.flux(disc) == pytest.approx(light["flux"], rel=0.08)
            centre = np.einsum(
                "yx,yxd->d", disc @ sphere.LUMA * sphere.solid_angles(512, 256), rays
            )
            assert centre @ light["direction"] / np.linalg.norm(centre) > np.cos(np.radians(0.1))


def test_lights_finds_each_listed_light(scenes):
    for path, _, truth in scenes:
        found = report("lights", path)["lights"]
        for light in truth["lights"]:
            best = max(found, key=lambda other: np.dot(other["direction"], light["direction"]))
            assert np.dot(best["direction"], light["direction"]) > np.cos(np.radians(0.5))
            assert best.keys() == light.keys()
            assert 0.95 < best["flux"][1] / light["flux"][1] < 1.7


def test_the_seam_is_like_any_other_column(scenes):
    logs = np.log(np.stack([latlong for _, latlong, _ in scenes]) + 1e-3)
    steps = np.abs(logs - np.roll(logs, 1, axis=2)).mean((0, 1, 3))
    assert steps[0] < 1.5 * np.median(steps)


def test_many_scenes_stay_apart(tmp_path):
    lightmill("synth", "--out", tmp_path, "--count", 48, *SMALL)
    scenes = report("split", tmp_path)["sources"]
    assert len({source["scene"] for source in scenes}) == 48


def test_bytes_depend_on_the_seed_but_not_on_threads_or_count(tmp_path):
    for name, seed, count, threads in [("one", 3, 6, 1), ("more", 3, 7, 3), ("other", 9, 6, 1)]:
        words = ("--seed", seed, "--count", count, "--threads", threads)
        lightmill("synth", "--out", tmp_path / name, *SMALL, *words)
    one, more, other = (contents(tmp_path / name) for name in ("one", "more", "other"))
    assert one.items() < more.items()
    assert not set(one.values()) & set(other.values())


def test_every_kernel_set_draws_the_same_scene(tmp_path):
    for name in ("baseline", "avx2", "avx512"):
        lightmill("synth", "--out", tmp_path / name, "--count", 6, "--kernels", name, *SMALL)
    for path in (tmp_path / "baseline").glob("*.exr"):
        for name in ("avx2", "avx512"):
            assert np.isclose(read(tmp_path / name / path.name), read(path), 0.01).mean() > 0.99


@pytest.mark.parametrize("extension", ["hdr", "pfm"])
def test_other_formats_hold_the_same_light(tmp_path, extension):
    fluxes = []
    for kind in ("exr", extension):
        lightmill("synth", "--out", tmp_path / kind, "--count", 1, "--format", kind, *SMALL)
        (path,) = (tmp_path / kind).glob(f"*.{kind}")
        fluxes.append(report("lights", path)["flux"])
    assert fluxes[1] == pytest.approx(fluxes[0], rel=0.01)


@pytest.mark.parametrize("extension", ["exr", "json"])
def test_nothing_is_overwritten_unless_forced(tmp_path, extension):
    words = ("synth", "--out", tmp_path, "--count", 2, *SMALL)
    lightmill(*words)
    made, mine = contents(tmp_path), max(tmp_path.glob(f"*.{extension}"))
    for path in tmp_path.iterdir():
        path.unlink()
    mine.write_text("mine")
    assert mine.name in lightmill(*words, status=2).stderr
    assert contents(tmp_path) == {mine.name: b"mine"}
    lightmill(*words, "--force")
    assert contents(tmp_path) == made


@pytest.mark.parametrize("size", ["512x512", "64x32", "32768x16384"])
def test_a_bad_size_is_refused_before_any_work(tmp_path, size):
    assert "2:1" in lightmill("synth", "--out", tmp_path / "new", "--size", size, status=2).stderr
    assert not (tmp_path / "new").exists()
