"""Mixtures: their weights and order, what they pin, and the leaks that they refuse."""

import json
import shutil
from collections import Counter

import numpy as np
import pytest
from corpora import contents, request, write_skies
from support import DATA, lightmill, needs_data, read_pfm, report, write_pfm
from test_subjects import gen, write_capture

ALL_TRAIN = "--set=splits.val=0", "--set=splits.test=0"


def make(skies, out, samples, *more):
    lightmill("gen", *request(skies, out, samples), "--set=fields=[gain]", *more)
    return out


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Two corpora of other scenes, with 24 and 8 training samples."""
    root = tmp_path_factory.mktemp("made")
    first, second = write_skies(root / "first", 20), root / "second"
    second.mkdir()
    for i in range(10, 20):
        (first / f"sky{i}.pfm").rename(second / f"sky{i}.pfm")
    make(first, root / "a", 30)
    make(second, root / "b", 10)
    return root


@pytest.fixture
def root(made, tmp_path):
    return shutil.copytree(made, tmp_path / "root")


def mix(root, *words, status=0):
    return lightmill("mix", root / "a", root / "b", "-o", root / "mixed", *words, status=status)


def drawn(mixture, folder, *words):
    """(member, id) by position. A sample that comes twice has only its later one."""
    shutil.rmtree(folder, ignore_errors=True)
    lightmill("export", mixture, "--count", 1000, "-o", folder, *words)
    return {
        json.loads(path.read_text())["position"]: (path.parent.name, path.stem)
        for path in folder.rglob("*.json")
    }


def test_a_mixture_copies_nothing_and_is_reproducible(root):
    before = contents(root)
    mix(root, "--weights", "1,3")
    after = contents(root)
    assert {*after} - {*before} == {"mixed", "mixed/mix.json"} and before.items() <= after.items()
    mix(root, "--weights", "1,3")
    assert "not this mixture" in mix(root, "--weights", "1,2", status=2).stderr
    assert contents(root) == after
    summary = report("inspect", root / "mixed")
    assert [(m["path"], m["draws"]) for m in summary["members"]] == [("../a", 8), ("../b", 24)]
    assert [summary[key] for key in ("epoch", "samples", "sources")] == [32, 40, 20]
    assert "75.0%" in lightmill("inspect", root / "mixed/mix.json").stdout


def test_without_weights_an_epoch_has_every_sample_once(root, tmp_path):
    mix(root)
    orders = [
        drawn(root / "mixed", tmp_path / "x", "--split=train", "--epoch", e) for e in (0, 1, 0)
    ]
    assert sorted(orders[0]) == list(range(32))
    assert Counter(member for member, _ in orders[0].values()) == {"0": 24, "1": 8}
    assert orders[0] == orders[2] != orders[1] and {*orders[0].values()} == {*orders[1].values()}
    val = drawn(root / "mixed", tmp_path / "x", "--split=val")
    assert [val[i][0] for i in range(len(val))] == ["0", "0", "0", "1"]


def test_no_sample_comes_again_before_all_others_have(root, tmp_path):
    mix(root, "--weights", "0.6", "--weights", "0.4", "--samples", 10, "--seed", 5)
    epochs = [
        drawn(root / "mixed", tmp_path / "x", "--split=train", "--epoch", e) for e in range(4)
    ]
    for epoch in epochs:
        assert Counter(member for member, _ in epoch.values()) == {"0": 6, "1": 4}
    seen = Counter(sample for epoch in epochs for sample in epoch.values())
    assert Counter((member, n) for (member, _), n in seen.items()) == {("0", 1): 24, ("1", 2): 8}


def test_it_moves_with_its_members(root, tmp_path):
    lightmill("mix", "a/", "./b/corpus.json", "-o", "both.json", cwd=root)
    order = drawn(root / "both.json", tmp_path / "x", "--split=train")
    moved = root.rename(tmp_path / "moved it")
    (tmp_path / "link.json").symlink_to(moved / "both.json")
    assert drawn(tmp_path / "link.json", tmp_path / "x", "--split=train") == order
    inputs = "--panoramas", moved / "first", "--panoramas", moved / "second"
    verdict = report("verify", moved / "both.json", "--replay", 3, *inputs)
    assert (verdict["samples"], verdict["replayed_exactly"]) == (40, 6)
    shutil.rmtree(moved / "b")
    for command in "inspect", "verify":
        assert "b is missing" in lightmill(command, moved / "both.json", status=1).stderr


@pytest.mark.parametrize("command", ["status", "resume"])
def test_a_mixture_has_no_progress_of_its_own(root, command):
    mix(root)
    assert "is a mixture" in lightmill(command, root / "mixed", status=1).stderr


def test_members_are_pinned(root):
    mix(root)
    (root / "a/val/shard-00000.h5").unlink()
    assert "a/val/shard-00000.h5: missing" in lightmill("verify", root / "mixed", status=1).stdout
    make(root / "first", root / "a", 30)
    lightmill("verify", root / "mixed")
    make(root / "first", root / "a", 40, "--extend")
    for command in "inspect", "verify":
        assert "a has changed" in lightmill(command, root / "mixed", status=1).stderr
    file = root / "mixed/mix.json"
    file.write_text(file.read_text().replace('"draws": 24', '"draws": 25'))
    assert "checksum is wrong" in lightmill("inspect", file, status=1).stderr


def test_scenes_may_be_shared_within_their_splits(root):
    make(root / "first", root / "c", 20, "--seed", 1, "--set=fields=[gain, sh]")
    done = lightmill("mix", root / "a", root / "c", "-o", root / "mixed", "--json")
    summary = json.loads(done.stdout)
    assert (summary["shared_scenes"], summary["other_fields"]) == (10, ["sh"])
    assert list(summary["fields"]) == ["id", "source", "gain"] and '"sh"' in done.stderr


def test_every_members_credit_is_shown(root):
    terms = f"{{path: {root / 'second'}, licence: CC0, credit: Ann}}"
    make(root / "second", root / "c", 10, f"--set=collections.town={terms}")
    make(root / "second", root / "d", 20, f"--set=collections.town={terms}")
    summary = report("mix", root / "a", root / "c", root / "d", "-o", root / "mixed")
    assert summary["collections"] == [{"name": "town", "licence": "CC0", "credit": "Ann"}]
    assert "town, licence: CC0, credit: Ann" in lightmill("inspect", root / "mixed").stdout


def refusal(first, second, out):
    message = lightmill("mix", first, second, "-o", out, status=1).stderr
    assert "would cross splits" in message and not out.exists()
    return message


def held_out(corpus, key="sources"):
    manifest = json.loads((corpus / "corpus.json").read_text())
    return next(entry["path"] for entry in manifest[key] if entry["split"] == "test")


@needs_data
def test_an_altered_copy_may_not_cross_though_the_panoramas_are_gone(tmp_path):
    skies = tmp_path / "skies"
    skies.mkdir()
    for path in sorted((DATA / "panoramas").glob("*.hdr"))[:10]:
        lightmill("convert", path, "--size", "256x128", "-o", skies / f"{path.stem}.pfm")
    name = held_out(make(skies, tmp_path / "a", 10))
    altered = np.roll(read_pfm(skies / name)[:, ::-1], 77, 1) * [3, 2.5, 2]
    make(write_pfm(skies / "new.pfm", altered), tmp_path / "b", 2)
    shutil.rmtree(skies)
    message = refusal(tmp_path / "a", tmp_path / "b", tmp_path / "mixed")
    assert f"{name}, in test of" in message and "new.pfm, in train of" in message


def test_a_series_may_not_cross(root):
    for i, path in enumerate(sorted((root / "first").iterdir())):
        path.rename(path.with_name(f"hall{chr(97 + i)}_01_1k.pfm"))
    name = held_out(make(root / "first", root / "c", 10)).replace("01_1k", "02_2k")
    make(shutil.copy(root / "second/sky10.pfm", root / name), root / "d", 2)
    assert "(series)" in refusal(root / "c", root / "d", root / "mixed")


@pytest.mark.parametrize("reason", ["copy", "person"])
def test_a_person_may_not_cross(root, reason):
    for i in range(10):
        write_capture(root / f"cast/{i}", i, f"Person {i}")
    lightmill(*gen(root / "first", root / "cast", root / "c"))
    name = held_out(root / "c", "subjects")
    other = root / "cast" / name
    if reason == "person":
        other = write_capture(root / "again", 99, f"PERSON {name}")
    lightmill(*gen(root / "second", other, root / "d", *ALL_TRAIN))
    assert f"({reason})" in refusal(root / "c", root / "d", root / "mixed")


@pytest.mark.parametrize(
    "words, message",
    [
        (["--weights", "1"], "1 for 2 corpora"),
        (["--weights", "0,5,0,5"], "4 for 2 corpora"),
        (["--weights", "1,-1"], "not a list of numbers"),
        (["--weights", "1,nan"], "not a list of numbers"),
        (["--weights", "0,0"], "weight above 0"),
        (["--weights", "1000,1"], "would give none"),
        (["a"], "the same corpus"),
        (["a/val/shard-00000.h5"], "a single file"),
        (["-o", "a"], "a corpus's"),
    ],
)
def test_a_wrong_request_writes_nothing(made, words, message):
    before = contents(made)
    assert message in lightmill("mix", "a", "b", "-o", "m", *words, status=2, cwd=made).stderr
    assert contents(made) == before


def test_an_unfinished_or_edited_member_is_refused(root):
    manifest = root / "b/corpus.json"
    manifest.write_text(manifest.read_text().replace('"split": "test"', '"split": "train"'))
    assert "checksum is wrong" in mix(root, status=1).stderr
    manifest.unlink()
    assert "not finished" in mix(root, status=1).stderr


@pytest.mark.parametrize("path", ["../b/train/shard-00000.h5", "train/../../x.h5", "/x.h5"])
def test_a_shard_outside_its_folder_is_refused(root, path):
    manifest = root / "a/corpus.json"
    manifest.write_text(manifest.read_text().replace("train/shard-00000.h5", path))
    assert "outside the corpus's folder" in lightmill("inspect", root / "a", status=1).stderr
