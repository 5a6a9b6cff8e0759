"""`gen --subjects`: finding them, their identity, people and splits, the cache, and refusals."""

import json
import os
import resource
import shutil
import subprocess
import time

import h5py
import hdf5plugin  # noqa: F401
import numpy as np
import pytest
from support import COMMAND, lightmill, report, write_pfm

LAMPS = np.vstack([np.eye(3), -np.eye(3)])


def write_capture(folder, seed, person=None):
    folder.mkdir(parents=True)
    np.savetxt(folder / "lights.txt", LAMPS)
    for i, image in enumerate(np.random.default_rng(seed).random((len(LAMPS), 16, 16, 3))):
        write_pfm(folder / f"{i}.pfm", image)
    if person:
        (folder / "capture.yaml").write_text(f"person: {person}\n")
    return folder


def write_cast(folder, count):
    for i in range(count):
        write_capture(folder / f"s{i:03}", i)
    return folder


@pytest.fixture(scope="module")
def skies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("skies")
    for i in range(10):
        write_pfm(folder / f"{i}.pfm", np.random.default_rng(i).gamma(1.0, 1.0, (32, 64, 3)))
    return folder


@pytest.fixture
def cast(tmp_path):
    return write_cast(tmp_path / "cast", 6)


def gen(panoramas, subjects, out, *more):
    keys = ["camera.size=32x32", "map.size=16x8", "subject_run=3", "shard_samples=20"]
    return ["gen", "portrait", "--panoramas", panoramas, "--subjects", subjects, "--out", out,
            "--samples-per-source", 7, *(f"--set={key}" for key in keys), *more]  # fmt: skip


def made(panoramas, subjects, out, *more, **options):
    """The manifest, which holds the hash of every shard."""
    lightmill(*gen(panoramas, subjects, out, *more), **options)
    return manifest(out)


def manifest(folder):
    return json.loads((folder / "corpus.json").read_text())


def column(corpus, key, inputs="subjects"):
    return [entry[key] for entry in corpus[inputs]]


def packs(cache):
    return [path for path in cache.iterdir() if path.read_bytes().startswith(b"LMPACK")]


def test_people_and_scenes_stay_in_their_split(skies, tmp_path):
    cast, out = tmp_path / "cast", tmp_path / "out"
    for i in range(10):
        write_capture(cast / "monday" / f"p{i}", i, f"Person {i}")
        write_capture(cast / "tuesday" / f"p{i}", 10 + i, f"person {i}")
    corpus = made(skies, cast, out)
    assert column(corpus, "path") == [f"{d}/p{i}" for d in ("monday", "tuesday") for i in range(10)]
    assert column(corpus, "person") == 2 * list(range(10))
    splits = column(corpus, "split")
    assert splits[:10] == splits[10:]
    assert [splits.count(name) for name in ("train", "val", "test")] == [16, 2, 2]
    for name, split in corpus["splits"].items():
        assert split["shards"]
        own = [{"index": i, **s} for i, s in enumerate(corpus["subjects"]) if s["split"] == name]
        for shard in split["shards"]:
            with h5py.File(out / shard["path"]) as file:
                assert {splits[i] for i in file["subject"]} == {name}
                assert {corpus["sources"][i]["split"] for i in file["source"]} == {name}
                assert json.loads(file.attrs["subjects"]) == own
    summary = report("inspect", out)
    assert (summary["subjects"], summary["people"]) == (20, 10)
    assert summary["splits"]["val"]["people"] == 1


def test_export_names_the_subject(skies, cast, tmp_path):
    corpus = made(skies, cast, tmp_path / "out")
    for i, place in enumerate(["", "test/shard-00000.h5"]):
        lightmill("export", tmp_path / "out" / place, "--out", tmp_path / str(i), "--count", 1)
        (sample,) = (json.loads(path.read_text()) for path in (tmp_path / str(i)).glob("*.json"))
        assert sample["subject"] == corpus["subjects"][sample["fields"]["subject"]]["path"]


@pytest.mark.parametrize("scarce", ["people", "scenes"])
def test_with_too_few_of_either_all_is_train(skies, cast, tmp_path, scarce):
    inputs = (skies, cast / "s000") if scarce == "people" else (skies / "0.pfm", cast)
    assert f"too few {scarce} to split" in lightmill(*gen(*inputs, tmp_path / "out")).stderr
    corpus = manifest(tmp_path / "out")
    assert set(column(corpus, "split") + column(corpus, "split", "sources")) == {"train"}
    assert corpus["splits"]["train"]["samples"] == corpus["samples"]


def test_bytes_do_not_depend_on_threads_cache_or_place(skies, cast, tmp_path):
    cache, temporary = tmp_path / "cache", tmp_path / "temporary"
    temporary.mkdir()
    cold = made(skies, cast, tmp_path / "cold", "--cache", cache, "--threads", 1)
    assert len(packs(cache)) == 6
    damaged = packs(cache)[0]
    damaged.write_bytes(damaged.read_bytes()[:-9] + b"different")
    moved = cast.rename(tmp_path / "moved")
    ways = [[cache], [cache, "--cache-size", 0], [tmp_path / "small", "--cache-size", 1e-5],
            [skies / "0.pfm"]]  # fmt: skip
    environment = os.environ | {"TMPDIR": str(temporary)}
    for i, way in enumerate(ways):
        assert made(skies, moved, tmp_path / str(i), "--cache", *way, env=environment) == cold
    assert not damaged.read_bytes().endswith(b"different")
    assert not list(temporary.iterdir()) + packs(tmp_path / "small")


def test_a_shards_edge_changes_no_sample(skies, cast, tmp_path):
    def images(size):
        out = tmp_path / str(size)
        for shard in made(skies, cast, out, f"--set=shard_samples={size}")["splits"]["train"][
            "shards"
        ]:
            with h5py.File(out / shard["path"]) as file:
                yield from file["image"][:]

    assert np.array_equal(list(images(5)), list(images(100)))


def test_processes_share_the_cache(skies, cast, tmp_path):
    outs = [tmp_path / str(i) for i in range(3)]
    jobs = [gen(skies, cast, out, "--cache", tmp_path / "cache") for out in outs]
    running = [subprocess.Popen([COMMAND, *map(str, job)]) for job in jobs]
    assert [process.wait() for process in running] == [0, 0, 0]
    assert manifest(outs[0]) == manifest(outs[1]) == manifest(outs[2])
    assert len(packs(tmp_path / "cache")) == 6


def test_a_warm_run_reads_no_image_but_sees_a_change(skies, cast, tmp_path):
    image = cast / "s002" / "3.pfm"
    future = (1, time.time() + 1000)  # Each read renews an access time that lies before the write.
    os.utime(image, future)
    time.sleep(0.1)
    made(skies, cast, tmp_path / "out")
    read = image.stat().st_atime_ns
    assert report(*gen(skies, cast, tmp_path / "out"))["rendered"] == 0
    assert image.stat().st_atime_ns == read
    write_pfm(image, np.ones((16, 16, 3)))
    os.utime(image, future)
    assert (
        "subject s002 has changed"
        in lightmill(*gen(skies, cast, tmp_path / "out"), status=1).stderr
    )


def test_resume_names_the_subject_that_differs(skies, cast, tmp_path):
    words = gen(skies, cast, tmp_path / "out")
    lightmill(*words)
    assert "subject s000 has changed" in lightmill(*words, "--axes", "x,-y,z", status=1).stderr
    write_capture(cast / "s009", 9)
    assert "subject s009 is new" in lightmill(*words, status=1).stderr
    shutil.rmtree(cast / "s001")
    assert "subject s001 is now missing" in lightmill(*words, status=1).stderr


def test_a_pack_is_the_subject_that_it_was_made_from(skies, cast, tmp_path):
    alone = made(skies, f"{cast}/s000/.", tmp_path / "alone")
    assert column(alone, "path") == ["s000"]
    pack = cast / "z.LMPACK"
    lightmill("pack", cast / "s000", "--out", pack)
    assert column(made(skies, pack, tmp_path / "packed"), "hash") == column(alone, "hash")
    done = lightmill(*gen(skies, cast, tmp_path / "both"))
    assert "z.LMPACK: the same capture as s000" in done.stderr
    assert len(manifest(tmp_path / "both")["subjects"]) == 6


def test_bad_subjects_stop_gen_or_are_skipped(skies, cast, tmp_path):
    (cast / "s001" / "2.pfm").unlink()
    os.truncate(cast / "s002" / "4.pfm", 99)
    (cast / "s003" / "capture.yaml").write_text("persno: Ann\n")
    (cast / "x.lmpack").write_text("not one")
    out = tmp_path / "out"
    assert "--skip-bad" in lightmill(*gen(skies, cast, out), status=1).stderr
    assert not out.exists()
    corpus = made(skies, cast, out, "--skip-bad")
    assert column(corpus, "path") == ["s000", "s004", "s005"]
    assert sorted(column(corpus, "path", "skipped")) == ["s001", "s002", "s003", "x.lmpack"]
    assert str(tmp_path) not in json.dumps(corpus)
    done = lightmill(*gen(skies, cast / "s002", tmp_path / "none", "--skip-bad"), status=1)
    assert "4.pfm" in done.stderr


def test_refusals(skies, cast, tmp_path):
    out = tmp_path / "out"
    common = ["--panoramas", skies, "--out", out]
    assert "--subjects builtin" in lightmill("gen", "portrait", *common, status=2).stderr
    done = lightmill("gen", "dual-camera", *common, "--subjects", cast, status=2)
    assert "leave out --subjects" in done.stderr
    assert "no subjects in it" in lightmill(*gen(skies, skies, out), status=1).stderr
    done = lightmill(*gen(skies, cast / "s000", out, cast / "s001"), status=2)
    assert "a subject among the panoramas" in done.stderr
    assert not out.exists()


def test_narrow_panoramas_get_one_note(skies, cast, tmp_path):
    done = lightmill(*gen(skies / "0.pfm", cast, tmp_path / "out", "--set=camera.size=128x128"))
    assert done.stderr.count("magnified") == 1
    assert "0.pfm: 64 wide" in done.stderr


def test_there_may_be_more_subjects_than_open_files(skies, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40))

    cast = write_cast(tmp_path / "cast", 100)
    corpus = made(skies, cast, tmp_path / "out", "--threads", 2, preexec_fn=limit)
    assert len(corpus["subjects"]) == 100
