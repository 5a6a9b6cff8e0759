"""The matting network of scripts/train, for a few steps on balls."""

import contextlib
import io
import json
import shlex
import sys
from unittest import mock

import numpy as np
import pytest
import refine_matte
import torch
from PIL import Image
from scipy import ndimage
from support import ROOT, lightmill, report
from test_photos import gen, label, portrait
from test_portrait import ball, lattice

from lightmill import Corpus

QUICK = ["--channels", 8, "--crop", 40, "--views", 24]


def script(*words):
    words = ["refine_matte.py", *map(str, words), "--threads", "1"]
    with mock.patch.object(sys, "argv", words), contextlib.redirect_stdout(io.StringIO()) as out:
        refine_matte.main()
    return out.getvalue()


def train(corpus, out, *words, steps=2):
    return script("train", corpus, "--out", out, "--steps", steps, *QUICK, *words)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("refine")
    lightmill("synth", "--out", root / "skies", "--count", 6, "--size", "256x128")
    for k in range(3):
        ball(root / "balls" / str(k), lattice(12), 1 - k / 5, centre=(k / 10, -k / 20))
    generate(root, root / "corpus", 192, "extra_fields=[background]")
    return root


def generate(root, out, samples, *more):
    settings = "camera.size=64x64", "map.size=16x8", "splits.val=0", "splits.test=0.34", *more
    inputs = "--panoramas", root / "skies", "--subjects", root / "balls", "--samples", samples
    lightmill("gen", "portrait", *inputs, "--out", out, *(f"--set={each}" for each in settings))
    return out


@pytest.fixture(scope="module")
def trained(root):
    for name, words in ("plain", []), ("plated", ["--plate"]):
        train(root / "corpus", root / name, *words, steps=60)
    return root


@pytest.mark.parametrize("name", ["plain", "plated"])
def test_it_beats_its_input_on_unseen_subjects_and_scenes(trained, name):
    record = json.loads((trained / name / "results.json").read_text())
    held, seen = Corpus(trained / "corpus", "test")[record["samples"]], Corpus(trained / "corpus")
    for field in "subject", "source":
        assert not set(held[field]) & set(seen[:][field])
    masks = [Image.fromarray(mask / np.float32(255)) for mask in held["coarse_alpha"]]
    enlarged = np.stack([mask.resize((64, 64), Image.Resampling.BILINEAR) for mask in masks])
    sad = np.abs(enlarged - held["alpha"] / 65535).sum((1, 2)) / 1000
    results = record["results"]
    np.testing.assert_allclose(results[refine_matte.COARSE]["sad"], sad, rtol=1e-4)
    assert np.mean(results["both stages"]["sad"]) < 0.7 * sad.mean()
    assert Image.open(trained / name / "predictions.png").size == (5 * 67, 18 + 4 * 67)


def test_a_plate_is_shifted_and_noisy():
    y, x = np.mgrid[:64, :96]
    spot = 0.2 + 0.6 * np.exp(-((x - 48) ** 2 + (y - 32) ** 2) / 72)
    background = torch.tensor(spot, dtype=torch.float32).expand(40, 3, -1, -1)
    plates = refine_matte.photographed(background, torch.Generator().manual_seed(0)).numpy()
    assert (plates[..., :10].std((1, 2, 3)) > 0.004).all()
    centres = [ndimage.center_of_mass((plate.mean(0) - 0.3).clip(0)) for plate in plates]
    shifts = np.subtract(centres, (32, 48))
    assert np.abs(np.hypot(*shifts.T) - 2).max() < 1.1
    assert len({tuple(np.sign(shift)) for shift in shifts}) == 4


def test_crops_keep_the_fields_in_register():
    ramp = np.arange(64, dtype=np.uint8)[:, None] + 2 * np.arange(96, dtype=np.uint8)
    ramps = np.tile(ramp, (20, 1, 1))
    image = np.stack([ramps, ramps // 2, ramps // 4], 3)
    batch = {"image": image, "background": image, "alpha": ramps, "coarse_alpha": ramps}
    cut = refine_matte.crops(batch, 40, np.random.default_rng(0))
    for same in cut["image"].max(3), cut["coarse_alpha"]:
        np.testing.assert_array_equal(same, cut["alpha"])
    np.testing.assert_array_equal(cut["image"], cut["background"])
    assert cut["alpha"].shape == (20, 40, 40) and len(set(cut["alpha"][:, 0, 0])) > 5


@pytest.mark.parametrize("name", ["plain", "plated"])
def test_it_is_an_ensemble_member(trained, tmp_path, monkeypatch, name):
    """On photographs smaller and larger than it knows, with odd sides."""
    held = Corpus(trained / "corpus", "test")[::8]
    fields = {"photos": "image", "masks": "coarse_alpha", "plates": "background", "truth": "alpha"}
    for folder, field in fields.items():
        (tmp_path / folder).mkdir()
        for k, codes in enumerate(held[field]):
            size = [(61, 57), (201, 187)][k % 2]
            picture = Image.fromarray(codes).resize(size, Image.Resampling.BILINEAR)
            picture.save(tmp_path / folder / f"{k}.png")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))
    matter = [sys.executable, refine_matte.__file__, "apply", str(trained / name / "network.pt")]
    matter += ["{images}", "{masks}", "{mattes}", "--threads", "1"]
    words = ["photos", "--masks", "masks", "-o", "out", "--scales", 1, "--rotations", "0,8"]
    if name == "plated":
        matter += ["--plates", "{plates}"]
        words += ["--plates", "plates"]
    result = report("matte", "ensemble", *words, "--matter", shlex.join(matter))
    assert result["matters"][0]["starts"] == 1

    def mattes(folder, peak):
        files = sorted((tmp_path / folder).iterdir())
        return np.concatenate([np.ravel(Image.open(file)) / peak for file in files])

    truth = mattes("truth", 65535)
    ours, coarse = mattes("out/mattes", 65535), mattes("masks", 255)
    assert np.abs(ours - truth).mean() < 0.8 * np.abs(coarse - truth).mean()


def test_a_seed_repeats_and_the_table_has_each_model(root, tmp_path):
    first, again, other = (
        train(root / "corpus", tmp_path / name, "--plate", "--bf16", "--seed", seed)
        for name, seed in (("a", 1), ("b", 1), ("c", 2))
    )
    assert first == again != other
    assert first.count(" of 24 |") == 4


def test_pseudo_labels_are_never_scored(root, tmp_path):
    labels = label(tmp_path / "labels", {f"{i}.png": portrait(i) for i in range(10)})
    gen(labels, tmp_path / "photos")
    staged = generate(root, tmp_path / "staged", 12)
    lightmill("mix", tmp_path / "photos", staged, "-o", tmp_path / "mixed")
    samples = json.loads(train(tmp_path / "mixed", tmp_path / "out", "--json"))["samples"]
    flags = Corpus(tmp_path / "mixed", "test")[:]["pseudo_label"]
    assert flags.any() and samples == np.flatnonzero(flags == 0).tolist()
    with pytest.raises(SystemExit, match="only pseudo-labels"):
        train(tmp_path / "photos", tmp_path / "none")
    with pytest.raises(SystemExit, match=r"lacks background.*extra_fields"):
        train(staged, tmp_path / "none", "--plate")
    assert not (tmp_path / "none").exists()


@pytest.mark.filterwarnings("ignore:.*has no samples")
def test_mistakes_are_explained_and_replace_nothing(trained, tmp_path, capsys):
    with pytest.raises(SystemExit, match="'val' is empty"):
        train(trained / "corpus", tmp_path / "out", "--split", "val")
    Image.new("RGB", (3, 2)).save(tmp_path / "a.png")
    network, folders = trained / "plain/network.pt", [tmp_path, tmp_path, tmp_path / "out"]
    with pytest.raises(SystemExit, match="not a matting network"):
        script("apply", tmp_path / "a.png", *folders)
    with pytest.raises(SystemExit, match=r"a\.png is RGB, not 8-bit L"):
        script("apply", network, *folders)
    for words, message in [
        (["train", trained / "corpus", "--out", trained / "plain"], "name a new folder"),
        (["apply", network, tmp_path, tmp_path, tmp_path], "a.png exists"),
        (["apply", trained / "plated/network.pt", *folders], "give --plates"),
    ]:
        with pytest.raises(SystemExit, match="2"):
            script(*words)
        assert message in capsys.readouterr().err
