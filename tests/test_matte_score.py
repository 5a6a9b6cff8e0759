"""`matte score`, against its definitions in NumPy."""

import numpy as np
import pytest
from mattes import errors
from PIL import Image
from scipy import ndimage
from support import lightmill, report, write_pfm

import lightmill as lm


def blobs(seed, shape=(61, 83)):
    """The codes of a matte, its truth and a trimap, with many islands."""
    rng = np.random.default_rng(seed)
    field, flaw = ndimage.gaussian_filter(rng.normal(size=(2, *shape)), (0, 3, 3))
    matte, truth = (np.round(255 * np.clip(0.5 + 6 * f, 0, 1)) for f in (field + flaw / 3, field))
    trimap = np.where(abs(field) < 0.12, 102, truth)
    return [codes.astype(np.uint8) for codes in (matte, truth, trimap)]


@pytest.fixture
def folders(tmp_path):
    names = {"predicted": "Shot{}_alpha.TIF", "truth": "shot{}.png", "trimaps": "shot{}-trimap.png"}
    for seed in range(3):
        for (folder, name), codes in zip(names.items(), blobs(seed), strict=True):
            (tmp_path / folder).mkdir(exist_ok=True)
            Image.fromarray(codes).save(tmp_path / folder / name.format(seed))
    return [tmp_path / folder for folder in names]


@pytest.mark.parametrize("seed", range(10))
def test_random_mattes_score_as_defined(seed):
    matte, truth, _ = blobs(seed, (1 + 9 * seed, 100 - 11 * seed))
    expected = errors(matte / 255, truth / 255)
    assert lm.matte_score(matte, truth)._asdict() == pytest.approx(expected, rel=1e-4, abs=1e-9)
    assert lm.matte_score(truth, truth) == (0, 0, 0, 0)


def test_an_ensembles_folder_stands_for_its_mattes(folders, tmp_path):
    coarse, truth, _ = folders
    labels = tmp_path / "labels"
    views = ["--scales", 1, "--rotations", 0]
    lightmill("matte", "ensemble", truth, "--masks", coarse, "-o", labels, *views)
    found = report("matte", "score", labels, truth)
    assert found["count"] == 3
    assert found == report("matte", "score", labels / "mattes", truth)


def test_an_ensemble_below_a_folder_adds_no_pictures_to_it(folders, tmp_path):
    coarse, truth, _ = folders
    words = ["matte", "ensemble", truth, "--masks", coarse, "--scales", 1, "--rotations", 0]
    lightmill(*words, "-o", truth / "first try")
    lightmill(*words, "-o", tmp_path / "second")
    assert report("matte", "score", tmp_path / "second", truth)["count"] == 3


def test_a_detached_island_costs_connectivity():
    truth = np.zeros((20, 50))
    truth[:, :20] = 1
    matte = truth.copy()
    matte[5:10, 30:40], matte[12:17, 30:40] = 0.5, 0.1
    found = lm.matte_score(matte, truth)
    assert (found.sad, found.mse, found.connectivity) == pytest.approx((0.03, 0.013, 0.025))


@pytest.mark.parametrize("with_trimaps", [False, True])
def test_a_folder_is_joined_by_name(folders, with_trimaps):
    found = report("matte", "score", *folders[:2], *["--trimaps", folders[2]] * with_trimaps)
    expected = [
        errors(matte / 255, truth / 255, trimap == 102 if with_trimaps else True)
        for matte, truth, trimap in map(blobs, range(3))
    ]
    assert [row["name"] for row in found["mattes"]] == [f"shot{i}.png" for i in range(3)]
    for key, mean in found["mean"].items():
        figures = [row[key] for row in expected]
        assert [row[key] for row in found["mattes"]] == pytest.approx(figures, rel=1e-4)
        assert mean == pytest.approx(np.mean(figures), rel=1e-4)


def test_a_cut_out_and_16_bits_are_the_same_matte(tmp_path):
    matte, other, _ = blobs(0)
    Image.fromarray(np.dstack([other, other, other, matte])).save(tmp_path / "a.png")
    Image.fromarray(matte * np.uint16(257)).save(tmp_path / "b.png")
    assert report("matte", "score", tmp_path / "a.png", tmp_path / "b.png")["mean"]["sad"] < 1e-6


def test_nothing_is_left_out_or_mended_silently(folders):
    def refusal():
        return lightmill("matte", "score", *folders[:2], status=1).stderr

    (folders[0] / "Shot1_alpha.TIF").unlink()
    assert "shot1.png has no prediction" in refusal()
    partial = report("matte", "score", *folders[:2], "--partial")
    assert (partial["count"], partial["unpredicted"]) == (2, 1)
    for values, words in [(np.nan, "holds nan"), (255, "holds 255"), (1, "is 5x4")]:
        write_pfm(folders[0] / "shot1_alpha.pfm", np.full((4, 5), values))
        assert words in refusal()
    write_pfm(folders[0] / "shot0_alpha.pfm", np.zeros((4, 5)))
    assert "have the same name" in refusal()
