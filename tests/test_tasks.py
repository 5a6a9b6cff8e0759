"""`gen --task`, `--plan-only`, `--extend` and `finalize`: shared work gives one process's bytes."""

import json
import os
import shutil
import time

import h5py
import hdf5plugin  # noqa: F401
import numpy as np
import pytest
import test_subjects as portraits
from PIL import Image
from support import lightmill, report
from test_gen import contents, manifest, shards, stamps, start, wait_for, write_sky

SOURCES = 12
SMALL = ["map.size=16x8", "cameras.front.size=8x8", "cameras.back.size=8x8", "shard_samples=8"]


def gen(panoramas, out, *more, samples=100):
    count = ["--samples", samples] if samples else []
    return ["gen", "dual-camera", "--panoramas", panoramas, "--out", out, *count, "--threads", 1,
            *(f"--set={key}" for key in SMALL), *more]  # fmt: skip


def write_skies(folder, seeds):
    folder.mkdir(exist_ok=True)
    for number, seed in enumerate(seeds, len([*folder.iterdir()])):
        write_sky(folder / f"{chr(ord('z') - number)}.pfm", seed)
    return folder


def together(commands):
    for process in [start(words) for words in commands]:
        errors = process.communicate()[1]
        assert process.returncode == 0, errors


def run_tasks(words, count):
    together([*words, "--task", f"{i}/{count}"] for i in range(count))


def shard_stamps(folder):
    return {path: stamp for path, stamp in stamps(folder).items() if path.suffix == ".h5"}


def samples_by_id(folder):
    listed = manifest(folder)["sources"]
    found = [
        (int(id), (listed[file["source"][i]]["hash"], file["envmap"][i].tobytes()))
        for _, file in shards(folder)
        for i, id in enumerate(file["id"])
    ]
    assert len(dict(found)) == len(found)
    return dict(found)


def flip(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.fixture(scope="module")
def skies(tmp_path_factory):
    return write_skies(tmp_path_factory.mktemp("skies"), range(SOURCES))


@pytest.fixture(scope="module")
def corpus(skies, tmp_path_factory):
    out = tmp_path_factory.mktemp("corpus")
    lightmill(*gen(skies, out))
    return out


@pytest.mark.parametrize("count", [1, 3, 17])
def test_tasks_are_balanced_and_give_the_bytes_of_one_process(skies, corpus, out, count):
    planned = report(*gen(skies, out, "--plan-only"))
    assert set(contents(out)) - {".work"} == {"plan.json", "fingerprints.bin"}
    done = [report(*gen(skies, out, "--task", f"{i}/{count}")) for i in reversed(range(count))]
    shares = [summary["task"]["shards"] for summary in done]
    assert sum(shares) == planned["shards"] and np.ptp(shares) <= 1
    assert sum(summary["rendered"] for summary in done) == 100
    assert not (out / "corpus.json").exists()
    assert report("finalize", out)["complete"]
    assert contents(out) == contents(corpus)


def test_tasks_may_start_at_once_without_a_plan(skies, corpus, out, tmp_path):
    run_tasks(gen(skies, out, "--cache", tmp_path / "cache"), 6)
    lightmill("finalize", out)
    assert contents(out) == contents(corpus)


@pytest.mark.parametrize("spoil", [os.unlink, flip])
def test_a_task_reads_only_its_own_sources(own_skies, corpus, out, tmp_path, spoil):
    lightmill(*gen(own_skies, out, "--plan-only"))
    whole = manifest(corpus)
    own = {int(i) for _, file in shards(corpus) if file.attrs["split"] == "test"
           for i in file["source"]}  # fmt: skip
    for index, source in enumerate(whole["sources"]):
        if index not in own:
            spoil(own_skies / source["path"])
    count = sum(len(split["shards"]) for split in whole["splits"].values())
    words = gen(own_skies, out, "--cache", tmp_path / "cold")
    lightmill(*words, "--task", f"{count - 1}/{count}")
    last = whole["splits"]["test"]["shards"][-1]
    assert contents(out)[last["path"]] == last["hash"]
    assert ".pfm" in lightmill(*words, "--task", f"0/{count}", status=1).stderr


@pytest.mark.parametrize("cache", [0, 1])
def test_a_task_refuses_a_changed_source(own_skies, out, cache):
    words = gen(own_skies, out, "--cache-size", cache)
    lightmill(*words, "--plan-only")
    write_sky(own_skies / "z.pfm", 99)
    assert "z.pfm: it has changed" in lightmill(*words, "--task", "0/1", status=1).stderr


def test_tasks_tell_apart_sources_of_one_name_wherever_they_lie(tmp_path, out):
    def words(root, folder):
        return gen(root / "a", folder, "--panoramas", root / "b", "--cache-size", 0, samples=30)

    here = tmp_path / "here"
    here.mkdir()
    for name, seeds in ("a", range(3)), ("b", range(3, 6)):
        write_skies(here / name, seeds)
    write_sky(here / "a" / os.fsdecode(b"caf\xe9.pfm"), 7)
    lightmill(*words(here, tmp_path / "whole"))
    lightmill(*words(here, out), "--plan-only")
    lightmill(*words(here, out), "--task", "0/2")
    lightmill(*words(here.rename(tmp_path / "there"), out), "--task", "1/2")
    lightmill("finalize", out)
    assert contents(out) == contents(tmp_path / "whole")


@pytest.mark.parametrize(
    "change, message",
    [
        (["--seed", 1], "the seed was 0"),
        (["--samples", 99], "the number of samples was 100"),
        (["--set", "map.size=32x16"], "config.map.size was"),
        (["--task", "3/3"], "give 0 to 2"),
        (["--plan-only"], "not both"),
        *((["--task", text], "expected I/N") for text in ["1", "0/0", "a/b", "1/2/3", "0.5/2"]),
    ],
)
def test_a_task_refuses_another_request(skies, copy, change, message):
    before = stamps(copy)
    assert message in lightmill(*gen(skies, copy, "--task", "0/3", *change), status=2).stderr
    assert stamps(copy) == before


def test_finalize_names_what_is_missing_or_damaged(skies, corpus, out):
    assert "no plan.json" in lightmill("finalize", out, status=1).stderr
    lightmill(*gen(skies, out, "--task", "1/2"))
    assert "train/shard-00000.h5: missing" in lightmill("finalize", out, status=1).stderr
    lightmill(*gen(skies, out, "--task", "0/2"))
    time.sleep(0.02)
    flip(out / "train/shard-00002.h5")
    assert "train/shard-00002.h5: damaged" in lightmill("finalize", out, status=1).stderr
    assert not (out / "corpus.json").exists()
    assert report(*gen(skies, out, "--task", "0/2"))["rendered"] == 8
    lightmill("finalize", out)
    assert contents(out) == contents(corpus)


def test_a_late_task_and_a_second_finalize_change_nothing(skies, copy):
    before = stamps(copy)
    assert report(*gen(skies, copy, "--task", "1/2"))["rendered"] == 0
    lightmill("finalize", copy)
    assert stamps(copy) == before


@pytest.mark.parametrize("spoil", [os.unlink, flip])
@pytest.mark.parametrize(
    "name, by_gen", [("corpus.json", True), ("corpus.json", False), ("fingerprints.bin", True)]
)
def test_a_lost_record_costs_no_shard(skies, corpus, copy, name, by_gen, spoil):
    before = shard_stamps(copy)
    spoil(copy / name)
    assert report(*(gen(skies, copy) if by_gen else ["finalize", copy]))["rendered"] == 0
    assert contents(copy) == contents(corpus) and shard_stamps(copy) == before


def test_processes_on_one_corpus_all_succeed(skies, corpus, tmp_path):
    for trial in range(8):
        words = gen(skies, tmp_path / str(trial))
        together([words, words, words, [*words, "--task", "1/2"]])
        assert contents(tmp_path / str(trial)) == contents(corpus)


def test_more_samples_are_those_of_a_larger_corpus(skies, corpus, out):
    lightmill(*gen(skies, out, samples=41))
    before = shard_stamps(out)
    assert "--extend" in lightmill(*gen(skies, out), status=2).stderr
    assert report(*gen(skies, out, "--extend", samples=70))["rendered"] == 29
    assert report(*gen(skies, out, "--extend"))["rounds"] == 3
    assert shard_stamps(out).items() > before.items()
    assert samples_by_id(out) == samples_by_id(corpus)
    assert manifest(out)["sources"] == manifest(corpus)["sources"]
    before = stamps(out)
    for more in ["--extend"], []:
        assert report(*gen(skies, out, *more))["rendered"] == 0
    assert "has 100 samples already" in (
        lightmill(*gen(skies, out, "--extend", samples=50), status=2).stderr
    )
    assert stamps(out) == before


@pytest.mark.parametrize("apart", [False, True])
def test_new_sources_follow_the_old(own_skies, out, tmp_path, apart):
    lightmill(*gen(own_skies, out, "--samples-per-source", 5, samples=None))
    old, before, samples = manifest(out), shard_stamps(out), samples_by_id(out)
    more = write_skies(tmp_path / "more" if apart else own_skies, range(20, 28))
    assert report(*gen(more, out, "--extend", samples=None))["rendered"] == 40
    sources = manifest(out)["sources"]
    assert sources[:SOURCES] == old["sources"]
    assert [source["samples"] for source in sources] == [5] * 20
    assert shard_stamps(out).items() > before.items()
    assert samples_by_id(out).items() > samples.items()
    for _, file in shards(out):
        assert {sources[i]["split"] for i in file["source"]} == {file.attrs["split"]}
    assert report("inspect", out)
    expected = contents(out)
    shutil.rmtree(out / "train")
    run_tasks(gen(more, out, "--cache-size", 0, samples=None), 2)
    lightmill("finalize", out)
    assert contents(out) == expected
    write_sky(more / "late.pfm", 99)
    assert "late.pfm is new" in lightmill(*gen(more, out), status=1).stderr


def test_a_new_source_in_an_old_scene_takes_its_split_or_is_set_aside(own_skies, out, tmp_path):
    lightmill(*gen(own_skies, out))
    train, val, test = (
        next(source for source in manifest(out)["sources"] if source["split"] == split)
        for split in ("train", "val", "test")
    )
    write_sky(own_skies / "mate.pfm", 50)
    write_sky(own_skies / "bridge.pfm", 51)
    rows = [(val["path"], "a"), ("mate.pfm", "a"), (test["path"], "c"), ("bridge.pfm", "c")]
    rows += [(train["path"], "b"), ("bridge.pfm", "b")]
    table = tmp_path / "groups.csv"
    table.write_text("name,group\n" + "".join(f"{name},{group}\n" for name, group in rows))
    words = gen(own_skies, out, "--extend", "--set", f"splits.table={table}", samples=None)
    assert "bridge.pfm" in lightmill(*words).stderr
    (mate,) = manifest(out)["sources"][SOURCES:]
    assert (mate["path"], mate["split"], mate["scene"]) == ("mate.pfm", "val", val["scene"])
    assert [file["path"] for file in manifest(out)["skipped"]] == ["bridge.pfm"]
    assert report(*words)["rendered"] == 0


def test_samples_follow_the_weights(skies, out, tmp_path):
    heavy = write_skies(tmp_path / "heavy", [40])
    weighed = f"--set=collections.heavy={{path: {heavy}, weight: 3}}"
    lightmill(*gen(skies, out, "--panoramas", heavy, weighed, samples=30))
    assert sorted(source["samples"] for source in manifest(out)["sources"]) == [2] * SOURCES + [6]


@pytest.mark.parametrize(
    "change, message", [(["--seed", 1], "the seed"), (["--set", "shard_samples=9"], "shard_sam")]
)
def test_an_extension_keeps_the_seed_and_config(skies, copy, change, message):
    before = stamps(copy)
    words = gen(skies, copy, "--extend", *change, samples=200)
    assert message in lightmill(*words, status=2).stderr
    assert stamps(copy) == before


def test_an_extension_need_not_name_the_old_inputs(own_skies, out, tmp_path):
    lightmill(*gen(own_skies, out))
    named = shutil.copytree(out, tmp_path / "named")
    lightmill(*gen(own_skies, named, "--extend", samples=120))
    words = gen(own_skies, out, "--extend", samples=120)
    del words[2:4]
    moved = own_skies.rename(tmp_path / "moved")
    assert "name them with --panoramas" in lightmill(*words, status=2).stderr
    moved.rename(own_skies)
    lightmill(*words)
    assert contents(out) == contents(named)


def test_an_extension_refuses_a_changed_source(own_skies, out):
    lightmill(*gen(own_skies, out))
    before = stamps(out)
    write_sky(own_skies / "z.pfm", 99)
    assert "z.pfm" in lightmill(*gen(own_skies, out, "--extend", samples=200), status=1).stderr
    assert stamps(out) == before


def test_an_extension_is_the_same_by_tasks_and_through_kills(own_skies, out, tmp_path):
    lightmill(*gen(own_skies, out))
    write_skies(own_skies, range(20, 24))
    copies = [shutil.copytree(out, tmp_path / name) for name in ("tasks", "planned", "killed")]
    whole, tasks, planned, killed = (
        gen(own_skies, folder, "--extend", samples=300) for folder in [out, *copies]
    )
    lightmill(*whole)
    run_tasks(tasks, 4)
    lightmill(*planned, "--plan-only")
    assert not (copies[1] / "corpus.json").exists()
    run_tasks(planned, 3)
    for folder in copies[:2]:
        lightmill("finalize", folder)
    for sign in ".work", ".work/round-1.json", "train/shard-00012.h5", "train/shard-00020.h5":
        with start(killed) as process:
            wait_for(process, (copies[2] / sign).exists)
            process.kill()
    lightmill(*killed)
    for folder in copies:
        assert contents(folder) == contents(out)


def test_old_portraits_are_made_again_without_the_new_subjects_and_sources(own_skies, tmp_path):
    cast, out = portraits.write_cast(tmp_path / "cast", 8), tmp_path / "out"
    words = portraits.gen(own_skies, cast, out, "--set", "pair=true")
    lightmill(*words)
    old = manifest(out)
    write_skies(own_skies, range(20, 26))
    for i in range(4):
        portraits.write_capture(cast / f"new{i}", 50 + i)
    lightmill(*words, "--extend")
    assert manifest(out)["subjects"][:8] == old["subjects"]
    assert max(file["subject"][:].max() for _, file in shards(out)) >= 8
    expected = contents(out)
    for path in out.glob("*/*.h5"):
        path.unlink()
    run_tasks([*words, "--cache", tmp_path / "cold"], 3)
    lightmill("finalize", out)
    assert contents(out) == expected
    with h5py.File(out / "train/shard-00000.h5") as file:
        assert file.attrs["plan"] == old["plan"]


def test_a_task_refuses_a_changed_subject(skies, tmp_path):
    cast = portraits.write_cast(tmp_path / "cast", 2)
    words = portraits.gen(skies, cast, tmp_path / "out")
    lightmill(*words, "--plan-only")
    shutil.copy(cast / "s000/0.pfm", cast / "s001/0.pfm")
    assert "s001 has changed" in lightmill(*words, "--task", "0/2", status=1).stderr


def test_the_plan_keeps_whole_paths_and_the_manifest_none(skies, out, tmp_path):
    masks = tmp_path / "masks"
    masks.mkdir()
    Image.new("L", (16, 8), 255).save(masks / "all.png")
    words = ["--panoramas", skies, "--out", out, "--samples", 3, "--set", "masks=masks"]
    lightmill("gen", "envmapnet", *words, cwd=tmp_path)
    assert json.loads((out / "plan.json").read_text())["places"]["config"] == {"masks": str(masks)}
    assert str(tmp_path) not in (out / "corpus.json").read_text()
