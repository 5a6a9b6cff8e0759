"""`face build`, against NumPy's SVD and the meshes that went in."""

import shutil

import h5py
import numpy as np
import pytest
from faces import ICT, STORED, build, read_model, read_vertices, write_obj
from support import lightmill, needs_data, report

SIDE = 12


def sheet():
    grid = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
    a, b, c, d = (k.ravel() for k in (grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]))
    points = np.c_[grid.ravel() % SIDE, grid.ravel() // SIDE, np.zeros(grid.size)]
    return points, np.r_[np.c_[a, b, c], np.c_[a, c, d]]


@pytest.fixture
def scans(tmp_path):
    """Nine random sheets with random colours."""
    rng, (points, triangles) = np.random.default_rng(1), sheet()
    for i in range(9):
        rows = np.c_[points + rng.normal(0, 0.1, points.shape), rng.uniform(0.2, 0.8, points.shape)]
        write_obj(tmp_path / "scans" / f"{i}.obj", rows, triangles)
    return tmp_path / "scans"


@pytest.fixture(scope="module")
def ict():
    files = [ICT / "head_neutral.obj", *sorted((ICT / "identity").iterdir())]
    return np.array([read_vertices(path) for path in files])


def check_against_svd(rows, mean, vectors, deviations):
    offsets = (rows - rows.mean(0)).reshape(len(rows), -1)
    _, values, directions = np.linalg.svd(offsets, full_matrices=False)
    vectors = vectors.reshape(len(rows) - 1, -1).astype(float)
    assert mean == pytest.approx(rows.mean(0), abs=1e-5)
    assert deviations == pytest.approx(values[:-1] / np.sqrt(len(rows) - 1), rel=1e-4)
    assert np.abs(np.abs(vectors @ directions[:-1].T) - np.eye(len(vectors))).max() < 1e-3
    assert np.abs(offsets @ vectors.T @ vectors - offsets).max() < 2e-5


def test_shape_and_linear_colour_agree_with_numpy_and_give_back_the_meshes(scans, tmp_path):
    model = build(tmp_path / "m.h5", scans)
    rows = np.array([read_vertices(path) for path in scans.iterdir()])
    linear = ((rows[..., 3:] + 0.055) / 1.055) ** 2.4
    for values, mean, name in (
        (rows[..., :3], "mean", "identity"),
        (linear, "mean_colour", "colour"),
    ):
        basis = model[f"{name}_vectors"], model[f"{name}_deviations"]
        check_against_svd(values, model[mean], *basis)


@needs_data
def test_ict_agrees_with_numpy_and_keeps_expressions_apart(ict, tmp_path):
    model = build(tmp_path / "ict.h5", ICT)
    check_against_svd(ict, model["mean"], model["identity_vectors"], model["identity_deviations"])
    names = [name.decode() for name in model["expression_names"]]
    assert sorted(names) == sorted(path.stem for path in (ICT / "expression").iterdir())
    opened = ict[0] + model["expression_vectors"][names.index("jawOpen")]
    assert np.abs(opened - read_vertices(ICT / "expression" / "jawOpen.obj")).max() < 1e-5
    assert model["unit"] == 0.01 and len(model["landmarks"]) == 68


@needs_data
def test_regions_morph_alone_with_no_seam_and_still_span_the_meshes(ict, tmp_path):
    model = build(tmp_path / "ict.h5", ICT, "--regions")
    vectors, regions = model["identity_vectors"].astype(float), model["identity_regions"]
    offsets = (ict - model["mean"]).reshape(len(ict), -1)
    flat = vectors.reshape(len(vectors), -1)
    weights = np.linalg.solve(flat @ flat.T, flat @ offsets.T).T
    assert np.abs(weights @ flat - offsets).max() < 1e-4

    moves = [np.abs(vectors[regions == r]).max((0, 2))[model["landmarks"]] for r in range(4)]
    chin, eye, nose, lip = 8, 36, 30, 57
    assert np.array_equal(np.array(moves)[:, [chin, eye, nose, lip]] > 1e-4, np.eye(4))

    # Each region takes another person's part. A cut between them would stretch the edges on it.
    a, b = model["triangles"][:, :2].T
    lengths = np.linalg.norm(model["mean"][a] - model["mean"][b], axis=1)

    def stretch(offset):
        return (np.linalg.norm(offset[a] - offset[b], axis=1) / (lengths + 0.1)).max()

    people = [1, 2, 3, 4]
    parts = [np.tensordot(weights[p] * (regions == r), vectors, 1) for r, p in enumerate(people)]
    owner = np.argmax([np.linalg.norm(vectors[regions == r], axis=(0, 2)) for r in range(4)], 0)
    whole = (ict - model["mean"])[people]
    cut = whole[owner, np.arange(len(owner))]
    assert stretch(sum(parts)) < min(1 / 3, stretch(cut) / 4)


def test_fewer_components_are_the_first_and_say_what_they_explain(scans, tmp_path):
    variances = build(tmp_path / "all.h5", scans)["identity_deviations"] ** 2
    shares = np.cumsum(variances) / variances.sum()
    for words, count in (["--components", 3], 3), (["--variance", 0.8], np.sum(shares < 0.8) + 1):
        said = report("face", "build", scans, *words, "-o", tmp_path / "m.h5")["identity"]
        assert said["components"] == count
        assert said["explained"] == pytest.approx(shares[count - 1], abs=1e-5)


def test_align_undoes_where_the_meshes_stand(scans, tmp_path):
    before = build(tmp_path / "a.h5", scans, "--align")["identity_deviations"]
    rows = read_vertices(scans / "4.obj")
    rows[:, :3] = rows[:, [1, 2, 0]] + 30
    write_obj(scans / "4.obj", rows, sheet()[1])
    after = build(tmp_path / "b.h5", scans, "--align")["identity_deviations"]
    assert after == pytest.approx(before, rel=1e-3)


def test_threads_and_windows_text_change_no_byte(scans, tmp_path):
    build(tmp_path / "a.h5", scans, "--threads", 1)
    for path in scans.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    build(tmp_path / "b.h5", scans, "--threads", 3)
    assert (tmp_path / "a.h5").read_bytes() == (tmp_path / "b.h5").read_bytes()


@pytest.mark.parametrize("name", ["0.obj", "5.obj"])
@pytest.mark.parametrize("fault", ["more vertices", "joined differently"])
def test_another_topology_is_named(scans, tmp_path, name, fault):
    rows, triangles = read_vertices(scans / name), sheet()[1]
    if fault == "more vertices":
        rows = np.r_[rows, rows[:1]]
    else:
        triangles[7, 2] += 1
    write_obj(scans / name, rows, triangles)
    said = lightmill("face", "build", scans, "-o", tmp_path / "m.h5", status=1).stderr
    assert "1 mesh has another topology" in said and name in said.splitlines()[-1]
    assert not (tmp_path / "m.h5").exists()


def sample(model, out, **options):
    words = "--count", 1, "--no-stage", "--mesh", "obj", "-o", out
    return lightmill("face", "sample", model, *words, **options)


def test_the_stored_model_opens(out):
    model = read_model(STORED / "model.h5")
    assert model["face_model_version"] == 1
    sample(STORED / "model.h5", out)
    assert len(read_vertices(out / "face-1-0000-0.obj")) == len(model["mean"])


def test_a_later_or_damaged_model_is_refused(tmp_path, out):
    path = shutil.copy(STORED / "model.h5", tmp_path)
    with h5py.File(path, "r+") as file:
        file["triangles"][0] = 1 << 20
    assert "triangles: a value" in sample(path, out, status=1).stderr
    with h5py.File(path, "r+") as file:
        file.attrs["face_model_version"] = 2
    assert "version 2" in sample(path, out, status=1).stderr
    assert not out.exists()
