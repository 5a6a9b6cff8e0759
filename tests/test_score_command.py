"""`lightmill score`: joining predictions to the truth, scenes, and intervals."""

import re
import shutil

import h5py
import hdf5plugin  # noqa: F401
import numpy as np
import pytest
from PIL import Image
from support import lightmill, report, write_pfm

from lightmill import score

SMALL = ["--set", "map.size=64x32", "--set", "splits.test=0.4", "--set", "shard_samples=5"]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("score")
    lightmill("synth", "--count", 8, "--size", "128x64", "-o", folder / "skies")
    where = ["--panoramas", folder / "skies", "--out", folder / "corpus"]
    lightmill("gen", "envmapnet", *where, "--samples-per-source", 4, *SMALL)
    return folder / "corpus"


@pytest.fixture(scope="module")
def truth(corpus):
    """The test split's fields, and a prediction of each map."""
    shards = [h5py.File(path) for path in sorted(corpus.glob("test/*.h5"))]
    names = "id", "source", "envmap", "mask", "valid", "target"
    fields = {name: np.concatenate([shard[name][:] for shard in shards]) for name in names}
    return {**fields, "predicted": np.roll(fields["envmap"], 2, 2) * np.float32(1.25)}


def table(path, compression=None, **datasets):
    with h5py.File(path, "w") as file:
        for name, data in datasets.items():
            file.create_dataset(name, data=data, compression=compression)
    return path


def folder_of(path, maps):
    for name, image in maps.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        write_pfm(path / name, image)
    return path


def means(found):
    return {figure["name"]: figure["mean"] for figure in found["figures"]}


def test_every_form_of_prediction_gives_the_same_report(corpus, truth, tmp_path):
    ids, maps = truth["id"], truth["predicted"]
    plain = table(tmp_path / "plain.h5", id=ids, envmap=maps)
    found = report("score", plain, corpus, "--per-sample")
    assert (found["splits"], found["scenes"], len(found["figures"])) == ({"test": 12}, 3, 46)
    for sample in found.pop("per_sample"):
        i = list(ids).index(int(sample["id"]))
        alone = score(maps[i], truth["envmap"][i], mask=truth["mask"][i], valid=truth["valid"][i])
        assert sample["figures"] == pytest.approx({k: f.value for k, f in alone.items()}, 1e-5)

    order = np.random.default_rng(0).permutation(len(ids))
    planar = maps[order].transpose(0, 3, 1, 2).astype("f8")
    (tmp_path / "ranks").mkdir()
    for rank in 0, 1:
        table(tmp_path / "ranks" / f"{rank}.hdf5", id=ids[rank::2], envmap=maps[rank::2])
    lightmill("export", corpus, "--split", "test", "-o", tmp_path / "exported")
    for words in [
        [table(tmp_path / "torch.h5", "gzip", id=ids[order, None], out=planar), corpus],
        [table(tmp_path / "texts.h5", id=[str(i) for i in ids], envmap=maps), corpus],
        [table(tmp_path / "bytes.h5", id=ids.astype("S"), envmap=maps), corpus / "test"],
        [tmp_path / "ranks", corpus, "--threads", 1],
        [
            folder_of(tmp_path / "f", {f"0{i}.PFM": m for i, m in zip(ids, maps, strict=True)}),
            corpus,
        ],
    ]:
        assert report("score", *words) == found
    assert report("score", plain, tmp_path / "exported") == {**found, "splits": {}}


def test_corpora_shards_and_mixtures(corpus, truth, tmp_path):
    done = lightmill("score", corpus, corpus)
    assert "in train" in done.stderr
    rows = [line.split() for line in done.stdout.splitlines()]
    assert ["psnr", "unseen", "log", "2", "solid-angle", "100.00", "dB"] in [r[:7] for r in rows]
    shard = corpus / "test" / "shard-00000.h5"
    assert report("score", shard, shard)["samples"] == 5
    other = ["--panoramas", corpus.parent / "skies", "--out", tmp_path / "other", "--seed", 1]
    lightmill("gen", "envmapnet", *other, "--samples-per-source", 1, *SMALL)
    lightmill("mix", corpus, tmp_path / "other", "-o", tmp_path / "mix")
    found = report("score", tmp_path / "mix", tmp_path / "mix", "--split", "test")
    assert (found["samples"], found["scenes"]) == (15, 3)


def test_predictions_of_the_target_field_are_decoded(corpus, truth, tmp_path):
    named = table(tmp_path / "a.h5", id=truth["id"], target=truth["target"])
    other = table(tmp_path / "b.h5", id=truth["id"], envmap=truth["target"].astype("f2"))
    for words in [named], [other, "--as-target"], [corpus, "--field", "target", "--split", "test"]:
        assert means(report("score", words[0], corpus, *words[1:]))["psnr/whole/log"] > 65


def test_half_floats_and_a_plain_file_as_the_truth(truth, tmp_path):
    halves = (truth["envmap"] / 1000 - 1e-4).astype("f2")
    first = table(tmp_path / "a.h5", id=truth["id"], envmap=halves)
    flags = {"mask": truth["mask"] > 0, "valid": truth["valid"]}
    second = table(tmp_path / "b.h5", id=truth["id"], envmap=halves.astype("f4"), **flags)
    found = means(report("score", first, second, "--peak", 1e-12, "--encoding", "linear"))
    assert found["psnr/seen/linear"] == found["psnr/unseen/linear"] == 100


def test_a_bad_join_is_refused(corpus, truth, tmp_path):
    ids, maps = truth["id"], truth["predicted"]
    broken = maps.copy()
    broken[7, 1, 2] = np.inf
    for datasets, words in [
        ({"id": ids[1:], "envmap": maps[1:]}, f"no prediction for 1 of the 12 .*{ids[0]}"),
        ({"id": np.arange(12), "envmap": maps}, "12 of its 12 maps"),
        ({"id": ids[[0, *range(11)]], "envmap": maps}, f"two maps have the id '{ids[0]}'"),
        ({"id": ids.astype(float), "envmap": maps}, "int64"),
        ({"envmap": maps}, "dataset 'id'"),
        ({"id": ids, "a": maps, "b": maps}, "--field"),
        ({"id": ids, "envmap": maps.astype("u1")}, "not floats"),
        ({"id": ids, "envmap": maps[:, ::2, ::2]}, "32x16 and the truth is 64x32; give --size"),
        ({"id": ids, "envmap": broken}, f"'{ids[7]}': the prediction is inf at column 2, row 1"),
    ]:
        done = lightmill("score", table(tmp_path / "p.h5", **datasets), corpus, status=1)
        assert re.search(f"p.h5: .*{words}", done.stderr)
    some = report(
        "score", table(tmp_path / "p.h5", id=ids[2:], envmap=maps[2:]), corpus, "--partial"
    )
    assert (some["samples"], some["unpredicted"]) == (10, 2)
    damaged = shutil.copytree(corpus, tmp_path / "damaged")
    (damaged / "test" / "shard-00001.h5").unlink()
    assert "missing" in lightmill("score", tmp_path / "p.h5", damaged, status=1).stderr


def test_intervals_are_over_scenes_and_not_samples(tmp_path):
    """Each scene has ten equal samples, which must not narrow the interval."""
    decibels = np.random.default_rng(0).normal(25, 4, 40)
    truth = np.full((400, 4, 8, 3), 0.5)
    predicted = truth + np.repeat(10 ** (-decibels / 20), 10)[:, None, None, None]
    ids = np.arange(400)
    pair = [table(tmp_path / f"{i}.h5", id=ids, envmap=m) for i, m in enumerate([predicted, truth])]
    rows = "".join(f"{'ROOM' if i % 2 else 'room'} {i // 10};{i}\r\n" for i in ids)
    (tmp_path / "scenes.csv").write_text(f"My scenes\r\n\r\nScene;File\r\n{rows}")
    words = "--scenes", tmp_path / "scenes.csv", "--metrics", "pixels", "--encoding", "linear"
    found = report("score", *pair, *words)
    psnr, reach = found["figures"][0], 1.96 * decibels.std() / 40**0.5
    assert (found["scenes"], psnr["mean"]) == (40, pytest.approx(decibels.mean(), abs=1e-4))
    assert psnr["mean"] - psnr["low"] == pytest.approx(reach, rel=0.1)
    assert psnr["high"] - psnr["mean"] == pytest.approx(reach, rel=0.1)
    (tmp_path / "scenes.csv").write_text("0,a\n1,a\n")
    assert "gives '10' no scene" in lightmill("score", *pair, *words, status=1).stderr


def test_plain_folders_find_their_scenes_holes_and_masks(truth, tmp_path):
    skies = truth["envmap"][::4].repeat(2, 1).repeat(2, 2)
    views = {f"{i}/Turn{k}": np.roll(s, 40 * k, 1) for i, s in enumerate(skies) for k in range(2)}
    holed = {
        f"{name}.pfm": sky * (np.arange(64) < 54)[:, None, None] for name, sky in views.items()
    }
    real = folder_of(tmp_path / "real", holed)
    guessed = folder_of(tmp_path / "guessed", {f"{k.lower()}.pfm": v for k, v in views.items()})
    Image.new("RGB", (8, 4)).save(guessed / "0" / "turn0.png")
    found = report("score", guessed, real)
    assert (found["samples"], found["scenes"]) == (6, 3)
    assert means(found)["psnr/whole/linear"] == 100

    even = np.full((32, 64, 3), 0.5)
    one = write_pfm(tmp_path / "one.pfm", even.repeat(4, 0).repeat(4, 1))
    off = write_pfm(tmp_path / "off.pfm", even + np.repeat([0.1, 0.01], 32)[:, None])
    Image.fromarray(np.uint8([[255, 0]])).save(tmp_path / "left.png")
    found = report("score", off, one, "--size", "64x32", "--masks", tmp_path / "left.png")
    assert means(found)["psnr/seen/linear"] == pytest.approx(20, abs=1e-3)
    assert means(found)["psnr/unseen/linear"] == pytest.approx(40, abs=1e-3)
    assert found["figures"][0]["low"] is None
