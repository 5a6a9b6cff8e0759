"""`face sample`: what it draws, and that `stage` and the recipes take it."""

import json
import shutil

import h5py
import hdf5plugin  # noqa: F401
import numpy as np
import pytest
from faces import STORED, build, read_model, read_vertices, shape_of
from support import lightmill, report, write_pfm

SMALL = "--size", "24x24", "--lights", 6


def described(folder):
    return [json.loads(path.read_text()) for path in sorted(folder.glob("*.face.json"))]


def test_one_command_draws_a_hundred_varied_people(out):
    lightmill("face", "sample", "--no-stage", "-o", out)
    faces = described(out)
    assert len({face["person"] for face in faces}) == len(faces) == 100
    weights = np.array([face["identity"] for face in faces])
    assert abs(weights.mean()) < 0.06 and weights.std() == pytest.approx(1, abs=0.06)
    assert np.abs(np.corrcoef(weights.T) - np.eye(weights.shape[1])).max() < 0.45
    looks = {key: [face["looks"][key] for face in faces] for key in faces[0]["looks"]}
    assert np.histogram(looks["skin-tone"], 4, (0, 1))[0].min() > 10
    assert len(set(looks["hair"])) == len(set(looks["hair-colour"])) == 5
    assert len({json.dumps(face["expression"]) for face in faces}) > 75


def test_more_subjects_leave_the_first_as_they_were_and_other_settings_are_refused(tmp_path, out):
    words = "face", "sample", STORED / "model.h5", "--no-stage"
    lightmill(*words, "--count", 2, "-o", out)
    assert report(*words, "--count", 3, "--expressions", 2, "-o", out)["kept"] == 2
    lightmill(*words, "--count", 3, "--expressions", 2, "-o", tmp_path / "again")
    before = described(out)
    assert before == described(tmp_path / "again")
    assert before[0]["identity"] == before[1]["identity"] != before[2]["identity"]
    said = lightmill(*words, "--spread", 2, "-o", out, status=2).stderr
    assert "face-1-0000-0.face.json is there already" in said and described(out) == before


def test_a_mesh_is_the_model_at_the_described_weights(tmp_path, out):
    model = build(tmp_path / "builtin.h5", "builtin")
    lightmill("face", "sample", "--count", 1, "--seed", 3, "--no-stage", "--mesh", "obj", "-o", out)
    assert described(out)[0]["expression"]
    expected = shape_of(model, out / "face-3-0000-0.face.json")
    assert np.abs(read_vertices(out / "face-3-0000-0.obj")[:, :3] - expected).max() < 1e-6


@pytest.fixture(scope="module")
def cast(tmp_path_factory):
    """Four people twice each, and one of them once more from `stage`."""
    folder = tmp_path_factory.mktemp("cast")
    words = STORED / "model.h5", "--count", 4, "--expressions", 2
    lightmill("face", "sample", *words, *SMALL, "-o", folder)
    lightmill("stage", folder / "face-1-0002-1.face.json", "--camera", 20, *SMALL,
              "-o", folder / "turned.lmpack")  # fmt: skip
    return folder


@pytest.mark.parametrize("recipe", ["portrait", "selfie"])
def test_recipes_take_the_subjects_and_keep_each_person_in_one_split(recipe, cast, tmp_path, out):
    (tmp_path / "skies").mkdir()
    for i in range(4):
        sky = np.random.default_rng(i).gamma(1.0, 1.0, (32, 64, 3))
        write_pfm(tmp_path / "skies" / f"{i}.pfm", sky)
    lightmill("gen", recipe, "--panoramas", tmp_path / "skies", "--subjects", cast, "--out", out,
              "--samples", 4, "--set=splits.val=0.25", "--set=splits.test=0.25")  # fmt: skip
    subjects = json.loads((out / "corpus.json").read_text())["subjects"]
    assert [subject["person"] for subject in subjects] == [0, 0, 1, 1, 2, 2, 3, 3, 2]
    splits = {(subject["person"], subject["split"]) for subject in subjects}
    assert sorted(split for _, split in splits) == ["test", "train", "train", "val"]
    with h5py.File(out / "val" / "shard-00000.h5") as shard:
        assert subjects[shard["subject"][0]]["split"] == "val"


def test_a_whole_person_is_captured_as_stage_would_capture_them(tmp_path, out):
    lightmill("face", "sample", "--count", 1, "--hair", "cropped", *SMALL, "-o", out)
    lightmill("stage", out / "face-1-0000-0.face.json", *SMALL, "-o", tmp_path / "again.lmpack")
    assert (out / "face-1-0000-0.lmpack").read_bytes() == (tmp_path / "again.lmpack").read_bytes()


def test_the_stored_description_opens_and_a_wrong_one_is_named(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "moved")
    path = folder / "subject.face.json"
    words = "stage", path, *SMALL, "-o", tmp_path / "a.lmpack"
    lightmill(*words)
    face = json.loads(path.read_text())
    assert len(face["identity"]) == len(read_model(folder / "model.h5")["identity_deviations"])
    for change, cause in [
        ({"face_version": 2}, "face_version"),
        ({"expression": {"frown": 1}}, "no expression 'frown'"),
        ({"model_hash": "0" * 32}, "another model"),
        ({"identity": ["a"]}, "identity: give numbers"),
    ]:
        path.write_text(json.dumps(face | change))
        said = lightmill(*words, status=1).stderr
        assert str(path) in said and cause in said
