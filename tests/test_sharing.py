"""`diff`, and `publish` with `remake`."""

import json
import shutil

import h5py
import hdf5plugin  # noqa: F401
import numpy as np
import pytest
from PIL import Image
from support import lightmill, report
from test_subjects import write_capture

SMALL = ["--set", "map.size=32x16", "--set", "shard_samples=5"]


@pytest.fixture(scope="module")
def skies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private") / "skies"
    lightmill("synth", "--count", 6, "--size", "128x64", "-o", folder)
    return folder


def gen(skies, out, *words, config="light-map", each=3):
    where = "--panoramas", skies, "--out", out
    lightmill("gen", config, *where, "--samples-per-source", each, *SMALL, *words)
    return out


@pytest.fixture(scope="module")
def corpus(skies):
    return gen(skies, skies.parent / "corpus")


@pytest.fixture
def copies(skies, tmp_path):
    """The sources as someone else has them: under each other's names, and among other files."""
    files = sorted(skies.glob("*.exr"))
    (tmp_path / "theirs" / "deep").mkdir(parents=True)
    for file, other in zip(files, files[1:] + files[:1], strict=True):
        shutil.copy(file, tmp_path / "theirs" / "deep" / other.name)
    (tmp_path / "theirs" / "deep" / files[0].name).rename(tmp_path / "theirs" / "é x.exr")
    (tmp_path / "theirs" / "junk.hdr").write_text("not a panorama")
    return tmp_path / "theirs"


def contents(folder):
    files = (p for p in folder.rglob("*") if p.is_file() and p.name != "plan.json")
    return {path.relative_to(folder): path.read_bytes() for path in files}


def round_trip(corpus, copies, *words):
    bundle, out = copies.parent / "bundle", copies.parent / "remade"
    lightmill("publish", corpus, "-o", bundle)
    made = report("remake", bundle, "--panoramas", copies, "--out", out, *words)
    assert made["identical"] == made["shards"] > 0
    assert report("diff", corpus, out, "--check")["same"]
    return out


def test_a_bundle_and_the_sources_give_the_same_bytes(corpus, copies):
    out = round_trip(corpus, copies)
    assert contents(out) == contents(corpus)
    lightmill("verify", out, "--replay", 4)
    (out / "train" / "shard-00001.h5").unlink()
    assert contents(round_trip(corpus, copies.rename(copies.with_name("moved")))) == contents(
        corpus
    )


def test_a_bundle_has_no_pixels_and_no_local_paths(skies, tmp_path):
    (tmp_path / "list.txt").write_text("\n".join(map(str, skies.glob("*.exr"))))
    (tmp_path / "groups.csv").write_text(f"file,group\n{min(skies.glob('*.exr')).name},a\n")
    table = f"splits.table={tmp_path / 'groups.csv'}"
    made = gen(tmp_path / "list.txt", tmp_path / "corpus", "--set", table)
    lightmill("publish", made, "-o", tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["bundle.json"]
    text = (tmp_path / "out" / "bundle.json").read_text()
    assert tmp_path.name not in text and skies.parent.name not in text
    (entry,) = json.loads(text)["corpora"]
    manifest = json.loads((made / "corpus.json").read_text())
    assert {**entry.pop("manifest"), "checksum": manifest["checksum"]} == manifest
    assert len(json.dumps(entry)) < 100 * len(list(made.glob("*/*.h5")))


def test_rounds_masks_and_narrow_kernels_are_remade(skies, copies, tmp_path):
    (tmp_path / "masks").mkdir()
    Image.fromarray(np.uint8([[255, 0], [0, 0]])).save(tmp_path / "masks" / "a.png")
    words = "--set", f"masks={tmp_path / 'masks'}", "--kernels", "baseline"
    made = gen(skies, tmp_path / "corpus", *words, each=1)
    gen(skies, made, *words, "--extend", each=2)
    masks = (tmp_path / "masks").rename(tmp_path / "mine")
    assert contents(round_trip(made, copies, "--masks", masks)) == contents(made)
    again = "remake", tmp_path / "bundle", "--panoramas", copies, "--out", tmp_path / "other"
    assert "--masks" in lightmill(*again, status=2).stderr


def test_captures_are_found_by_hash_too(skies, copies, tmp_path):
    for seed, name in enumerate("ab"):
        write_capture(tmp_path / "cast" / name, seed)
    words = "--subjects", tmp_path / "cast", "--set", "camera.size=32x32"
    made = gen(skies, tmp_path / "corpus", *words, config="portrait", each=2)
    (tmp_path / "cast" / "b").rename(tmp_path / "cast" / "c")
    (tmp_path / "cast" / "a").rename(tmp_path / "cast" / "b")
    assert contents(round_trip(made, copies, *words[:2])) == contents(made)


def test_a_mixture_is_remade(skies, corpus, copies, tmp_path):
    other = gen(skies, tmp_path / "other", "--seed", 1)
    lightmill("mix", corpus, other, "--weights", "0.7,0.3", "-o", tmp_path / "mix")
    assert contents(round_trip(tmp_path / "mix", copies) / "1") == contents(other)
    lightmill("mix", corpus, other, "-o", tmp_path / "even")
    (change,) = report("diff", tmp_path / "mix", tmp_path / "even")["settings"]
    assert change["key"] == "mixture.draws"


def test_what_cannot_be_remade_is_refused(corpus, copies, tmp_path):
    bundle = tmp_path / "b.json"
    lightmill("publish", corpus, "-o", bundle)
    done = lightmill("publish", corpus, "-o", corpus / "corpus.json", status=2)
    assert "not a bundle" in done.stderr
    words = "--panoramas", copies, "--out", tmp_path / "out"
    with (copies / "é x.exr").open("ab") as file:
        file.write(b"\0")
    last = json.loads((corpus / "corpus.json").read_text())["sources"][-1]
    message = lightmill("remake", bundle, *words, status=1).stderr
    assert "1 of the bundle's 6" in message and last["path"] in message and last["hash"] in message
    assert not (tmp_path / "out").exists()
    bundle.write_text(bundle.read_text().replace('"seed": 0', '"seed": 1'))
    assert "get the bundle again" in lightmill("remake", bundle, *words, status=1).stderr


def test_diff_names_settings_fields_and_values(skies, corpus, tmp_path):
    changes = "--set", "cameras.back.fov=60", "--set", "extra_fields=[target_scale]"
    other = gen(skies, tmp_path / "other", *changes, each=4)
    found = report("diff", corpus, other)
    assert {"key": "config.cameras.back.fov", "a": 90, "b": 60} in found["settings"]
    assert found["fields"] == [
        {"key": "light_map", "a": "float32 64x64", "b": None},
        {"key": "target_scale", "a": None, "b": "float32"},
    ]
    assert [found["samples"][key] for key in ("shared", "only_a", "only_b")] == [18, 0, 6]
    gains = [
        {
            i: g
            for p in c.glob("*/*.h5")
            for i, g in zip(*map(h5py.File(p).get, ["id", "gain"]), strict=True)
        }
        for c in (corpus, other)
    ]
    gaps = {i: abs(float(gain) - float(gains[1][i])) for i, gain in gains[0].items()}
    values = {change.pop("field"): change for change in found["values"]}
    assert "rotation" not in values and values["gain"] == {
        "samples": np.count_nonzero(list(gaps.values())),
        "largest": pytest.approx(max(gaps.values())),
        "id": max(gaps, key=gaps.get),
    }
    assert report("diff", corpus, other, "--samples", 5)["samples"]["compared"] == 5
    assert "fov: 90.0 -> 60.0" in lightmill("diff", corpus, other, "--check", status=1).stdout


def test_diff_follows_sources_by_hash(skies, corpus, tmp_path):
    changed = shutil.copytree(skies, tmp_path / "skies")
    gone, renamed, edited = sorted(changed.glob("*.exr"))[:3]
    gone.unlink()
    renamed.rename(changed / "zz.exr")
    with edited.open("ab") as file:
        file.write(b"\0")
    found = report("diff", corpus, gen(changed, tmp_path / "other"))
    sources = found["sources"]
    assert (sources["only_a"], sources["only_b"]) == ([gone.name], [])
    changes = {(c["path"], c["key"]) for c in sources["changed"]}
    assert {c for c in changes if c[1] != "split"} == {
        (renamed.name, "path"),
        (edited.name, "hash"),
    }
    assert (found["samples"]["shared"], found["same"]) == (12, False)
    assert bool(found["values"]) <= bool(found["samples"]["moved"])


def test_diff_finds_one_changed_value(corpus, tmp_path):
    edited = shutil.copytree(corpus, tmp_path / "edited")
    with h5py.File(edited / "train" / "shard-00001.h5", "r+") as shard:
        shard["mask"][2, 3, 4] += 7
        its_id = shard["id"][2]
    expected = [{"field": "mask", "samples": 1, "largest": 7, "id": its_id}]
    assert report("diff", corpus, edited)["values"] == expected
