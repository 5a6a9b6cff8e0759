"""A stream gives a stored corpus's samples, shuffled, to any number of readers."""

import json
import multiprocessing
import pickle
import sys
import threading
import time
from collections import Counter
from itertools import islice

import h5py
import hdf5plugin  # noqa: F401
import numpy as np
import pytest
from support import lightmill

from lightmill import DataError, Stream, UsageError

SMALL = {"cameras.front.size": "24x32", "cameras.back.size": "24x32", "map.size": "32x16"}


@pytest.fixture(scope="module")
def skies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stream") / "skies"
    lightmill("synth", "--out", folder, "--count", 12, "--size", "128x64")
    return folder


def stream(skies, **options):
    return Stream("dual-camera", skies, **{"set": SMALL} | options)


def ids(samples, count):
    return [int(sample["id"]) for sample in islice(samples, count)]


def stored(out, config, skies, changes, split, *words):
    changed = [word for key, value in changes.items() for word in ("--set", f"{key}={value}")]
    lightmill("gen", config, "--panoramas", skies, "--out", out, *changed, *words)
    samples = {}
    for path in (out / split).glob("*.h5"):
        with h5py.File(path) as shard:
            names = []
            shard.visit(names.append)
            arrays = {n: shard[n][:] for n in names if isinstance(shard[n], h5py.Dataset)}
        for row, key in enumerate(arrays["id"]):
            samples[key] = {name: array[row] for name, array in arrays.items()}
    return samples


def assert_stored(samples, corpus):
    for sample in samples:
        expected = corpus[sample["id"]]
        assert set(sample) == set(expected)
        for name, value in sample.items():
            assert (value.dtype, value.shape) == (expected[name].dtype, expected[name].shape)
            assert value.tobytes() == expected[name].tobytes(), name


@pytest.mark.parametrize("split", ["train", "test"])
def test_samples_are_a_corpuss_bit_for_bit(skies, tmp_path, split):
    changes = SMALL | {"augment.mirror": 0.5}
    words = "--seed", 7, "--samples-per-source", 70
    corpus = stored(tmp_path / "c", "dual-camera", skies, changes, split, *words)
    given = stream(skies, set=changes, split=split, seed=7)
    assert_stored(islice(given, 60), corpus)
    pooled = stream(skies, set=changes, split=split, seed=7, pool=3, visit=5)
    assert_stored(islice(pooled, 60), corpus)
    manifest = json.loads((tmp_path / "c/corpus.json").read_text())
    assert [s["hash"] for s in given.plan["sources"]] == [s["hash"] for s in manifest["sources"]]


def test_portraits_are_a_corpuss_too(skies, tmp_path):
    ball, changes = tmp_path / "ball.lmpack", {"camera.size": "32x32", "subject_run": 24}
    lightmill("stage", "sphere", "--lights", 20, "--size", "32x32", "-o", ball)
    words = "--subjects", ball, "--samples-per-source", 64
    corpus = stored(tmp_path / "c", "portrait", skies, changes, "train", *words)
    given = Stream("portrait", skies, subjects=ball, set=changes)
    assert_stored(islice(given, 300), corpus)
    assert_stored(islice(pickle.loads(pickle.dumps(given)), 100), corpus)


@pytest.mark.parametrize("pool", [32, 4, 1])
def test_threads_and_the_sizes_of_reads_change_nothing(skies, pool):
    options = {"pool": pool, "visit": 6, "fields": "gain"}
    expected = ids(stream(skies, threads=1, **options), 150)
    assert len(set(expected)) == 150
    assert stream(skies, threads=3, **options).read(0, 150)["id"].tolist() == expected
    batches = islice(stream(skies, batch_size=7, start=10, **options), 20)
    assert np.concatenate([batch["id"] for batch in batches]).tolist() == expected[10:]
    again = stream(skies, **options)
    assert ids(again, 33) + ids(again, 117) == expected


def test_it_is_well_shuffled_and_never_repeats(skies):
    for options, least in ({}, 8), ({"pool": 8, "visit": 16}, 5):
        batch = stream(skies, fields="gain", **options).read(0, 1600)
        assert len(set(batch["id"])) == 1600
        counts = Counter(batch["source"].tolist())
        assert len(counts) == 10 and max(counts.values()) < 1.25 * min(counts.values())
        assert min(len(set(rows)) for rows in batch["source"].reshape(-1, 32)) >= least
        assert np.mean(np.diff(batch["source"]) == 0) < 0.2
    far = stream(skies).read(10**12, 3)
    assert len(set(far["id"])) == 3 and far["envmap"].any()


def test_ranks_and_seeds_share_no_sample(skies):
    drawn = [ids(stream(skies, rank=rank, world_size=3, pool=4), 100) for rank in range(3)]
    assert len(set().union(*drawn)) == 300
    assert not set(ids(stream(skies, seed=1), 100)) & set().union(*drawn)


def test_chosen_fields_keep_their_values(skies):
    whole, some = stream(skies).read(0, 8), stream(skies, fields=["*/image", "sh"]).read(0, 8)
    assert {"id", "sh", "back/image"} <= set(some) and "envmap" not in some
    assert all(np.array_equal(array, whole[name]) for name, array in some.items())


def test_nothing_is_written_unless_asked(skies, tmp_path, monkeypatch):
    for name in "XDG_CACHE_HOME", "HOME", "TMPDIR":
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    expected = ids(stream(skies, pool=2, visit=2), 40)
    assert not list(tmp_path.iterdir())
    assert ids(stream(skies, pool=2, visit=2, cache=True), 40) == expected
    assert list((tmp_path / "lightmill").iterdir())


def send(given, queue):
    given.threads = 2
    queue.put(ids(given, 40))


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_child_goes_on_from_its_parent(skies, method):
    given, context = stream(skies, threads=2), multiprocessing.get_context(method)
    ids(given, 5)
    queue = context.Queue()
    child = context.Process(target=send, args=(given, queue), daemon=True)
    with given._lock:  # as if another thread were reading
        child.start()
    assert queue.get(timeout=120) == ids(given, 40)


def test_other_threads_run_during_a_read(skies):
    given = Stream("dual-camera", skies, threads=1)
    reader = threading.Thread(target=given.read, args=(0, 100))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        reader.start()
        while reader.is_alive() and not given._lock.locked():
            time.sleep(0.001)
        during = given._lock.locked()
        reader.join()
    finally:
        sys.setswitchinterval(interval)
    assert during


def test_a_data_loaders_workers_never_repeat(skies):
    data = pytest.importorskip("torch.utils.data")
    loader = data.DataLoader(stream(skies), batch_size=8, num_workers=2)
    passes = [batch for _ in range(2) for batch in islice(loader, 6)]
    assert passes[0]["envmap"].shape == (8, 16, 32, 3)
    assert len({int(key) for batch in passes for key in batch["id"]}) == 96


def test_errors_name_their_cause(skies, tmp_path):
    with pytest.raises(UsageError, match="envmap"):
        stream(skies, fields="envmop")
    with pytest.raises(UsageError, match="not a split"):
        stream(skies, split="everything")
    only = tmp_path / "only.exr"
    only.write_bytes(min(skies.glob("*.exr")).read_bytes())
    with pytest.raises(DataError, match="val split is empty"):
        stream(only, split="val")
    given = stream(only)
    only.write_bytes(max(skies.glob("*.exr")).read_bytes())
    with pytest.raises(DataError, match=r"only\.exr.*changed"):
        next(iter(given))


def test_it_keeps_the_splits_of_an_extended_corpus(skies, tmp_path):
    def splits(plan):
        return {source["path"]: source["split"] for source in plan["sources"]}

    fresh = splits(stream(skies).plan)
    first = [skies / name for name, split in fresh.items() if split != "train"]
    corpus = tmp_path / "corpus"
    stored(corpus, "dual-camera", first[0], SMALL, "train", *first[1:], "--samples-per-source", 2)
    samples = stored(corpus, "dual-camera", skies, SMALL, "train", "--extend")
    kept = splits(json.loads((corpus / "corpus.json").read_text()))
    assert kept != fresh
    guided = stream(skies, splits_of=corpus)
    assert splits(guided.plan) == kept
    drawn = list(islice(pickle.loads(pickle.dumps(guided)), 40))
    assert {kept[guided.plan["sources"][s["source"]]["path"]] for s in drawn} == {"train"}
    twins = [(s, samples[s["id"]]) for s in drawn if s["id"] in samples]
    assert twins
    assert all(np.array_equal(ours["envmap"], theirs["envmap"]) for ours, theirs in twins)
    with pytest.raises(DataError, match="missing"):
        stream(first, splits_of=corpus)
