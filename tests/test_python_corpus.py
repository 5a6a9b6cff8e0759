"""lightmill.Corpus and Sampler, against plain h5py."""

import json
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import h5py
import numpy as np
import pytest
import reference
from support import ROOT, lightmill

from lightmill import Corpus, DataError, Sampler, UsageError

SMALL = ["cameras.front.size=24x32", "cameras.back.size=24x32", "map.size=64x32", "shard_samples=4"]


def generate(folder, name, seed, *changes):
    sources, out = folder / f"{name}-sources", folder / name
    lightmill("synth", "--out", sources, "--count", 10, "--size", "256x128", "--seed", seed)
    words = [word for change in [*SMALL, *changes] for word in ("--set", change)]
    lightmill("gen", "dual-camera", "--panoramas", sources, "--out", out, "--samples", 100, *words)
    return out


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("python"), "first", 1)


@pytest.fixture(scope="module")
def truth(path):
    return list(reference.samples(path, "train"))


@pytest.fixture(scope="module")
def mixture(path):
    other, out = generate(path.parent, "second", 2, "cameras.back.size=16x16"), path.parent / "mix"
    lightmill("mix", path, other, "--weights", "3,1", "--samples", 80, "--out", out)
    return out


def assert_same(sample, wanted):
    for name, value in sample.items():
        np.testing.assert_array_equal(value, wanted[name], name, strict=True)


def open_shards():
    links = [os.path.realpath(entry) for entry in os.scandir("/proc/self/fd")]
    return sum(link.endswith(".h5") for link in links)


@pytest.mark.parametrize("split", ["train", "val", "test"])
def test_every_sample_is_what_h5py_reads(path, split):
    corpus = Corpus(path, split)
    for sample, wanted in zip(corpus, reference.samples(path, split), strict=True):
        assert set(sample) == set(wanted) - {"path", "split"}
        assert_same(sample, wanted)
        assert corpus.manifest()["sources"][sample["source"]]["path"] == wanted["path"]
    assert corpus.manifest() == json.loads((path / "corpus.json").read_text())


@pytest.mark.parametrize("threads", [1, 3])
def test_batches(path, truth, threads):
    corpus = Corpus(path, threads=threads, open_files=2)
    order = np.random.default_rng(0).integers(-len(truth), len(truth), 50)
    for indices in (order, order.tolist(), abs(order[::2] + 1).astype("u1"), range(3, 9)):
        batch, listed = corpus[indices], corpus.__getitems__(indices)
        for place, index in enumerate(indices):
            assert_same({name: rows[place] for name, rows in batch.items()}, truth[index])
            assert_same(listed[place], truth[index])
    assert corpus[-3::-7]["id"].tolist() == [sample["id"] for sample in truth[-3::-7]]
    assert corpus[[]]["envmap"].shape == (0, 32, 64, 3)


def test_a_batch_that_is_kept_is_never_overwritten(path, truth):
    corpus = Corpus(path, fields="envmap")
    kept = corpus[:20]["envmap"][3, 5:]
    assert len({corpus[20:40]["envmap"].ctypes.data for _ in range(4)}) == 1
    np.testing.assert_array_equal(kept, truth[3]["envmap"][5:])


def test_fields_are_chosen_and_described(path):
    corpus = Corpus(path, fields=["mask", "*/image", "back/image"])
    assert list(corpus[0]) == list(corpus.fields) == ["mask", "front/image", "back/image"]
    field = corpus.fields["back/image"]
    with h5py.File(path / "train/shard-00000.h5") as shard:
        stored = shard["back/image"]
        assert (field.shape, field.dtype) == (stored.shape[1:], stored.dtype)
        assert (field.meaning, field.encoding) == (stored.attrs["meaning"], "srgb")


def test_one_shard_is_a_corpus(path, truth):
    assert_same(Corpus(path / "train/shard-00001.h5")[2], truth[6])


def test_mistakes_are_named(path):
    corpus = Corpus(path)
    for index in (len(corpus), -len(corpus) - 1, [0, len(corpus)], 2**70):
        with pytest.raises(IndexError, match="no sample"):
            corpus[index]
    for index in (1.0, [0.5], [[0]], [True, False], "envmap"):
        with pytest.raises(TypeError):
            corpus[index]
    for options, words in [
        ({"fields": ["envmaps"]}, "no field 'envmaps'; choose from .*envmap"),
        ({"fields": []}, "fields is empty"),
        ({"split": "dev"}, "use train, val or test"),
        ({"open_files": -1}, "files open"),
        ({"threads": -1}, "threads"),
    ]:
        with pytest.raises(UsageError, match=words):
            Corpus(path, **options)
    with pytest.raises(DataError, match="not a corpus"):
        Corpus(path.parent)
    with pytest.warns(UserWarning, match="'val' has no samples"):
        assert not list(Corpus(path / "train/shard-00001.h5", "val"))


def flip_a_bit(shard):
    with h5py.File(shard) as file:
        chunk = file["envmap"].id.get_chunk_info(1)
    data = bytearray(shard.read_bytes())
    data[chunk.byte_offset + chunk.size // 2] ^= 4
    shard.write_bytes(data)


@pytest.mark.parametrize(
    ("harm", "seen_at_once"),
    [
        (os.remove, True),
        (lambda shard: os.truncate(shard, shard.stat().st_size // 2), True),
        (lambda shard: shutil.copy(shard.with_name("shard-00002.h5"), shard), False),
        (flip_a_bit, False),
    ],
)
def test_a_missing_or_damaged_shard_fails_loudly(path, truth, tmp_path, harm, seen_at_once):
    copy = shutil.copytree(path, tmp_path / "copy")
    corpus = Corpus(copy, threads=2)
    harm(copy / "train/shard-00003.h5")
    for index in (13, slice(None)):
        with pytest.raises(DataError, match=r"shard-00003\.h5"):
            corpus[index]
    assert_same(corpus[20], truth[20])
    if seen_at_once:
        with pytest.raises(DataError, match=r"shard-00003\.h5"):
            Corpus(copy)


def test_threads_share_a_few_open_files(path, truth):
    before, corpus = open_shards(), Corpus(path, open_files=3)
    order = np.random.default_rng(1).integers(0, len(truth), 300)
    with ThreadPoolExecutor(6) as pool:
        for index, sample in zip(order, pool.map(corpus.__getitem__, order), strict=True):
            assert sample["id"] == truth[index]["id"]
    assert open_shards() == before + 3
    corpus = None
    assert open_shards() == before


def test_the_limit_on_open_files_is_heeded(path):
    code = """import resource, sys, lightmill
resource.setrlimit(resource.RLIMIT_NOFILE, (12, 12))
assert len(set(lightmill.Corpus(sys.argv[1])[:]["id"])) == 80"""
    subprocess.run([sys.executable, "-c", code, path], cwd=ROOT / "python", check=True)


def read_in_child(corpus, indices, results):
    results.put(corpus[indices])


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_read_while_their_parent_does(path, truth, method):
    corpus, context = Corpus(path, threads=2, open_files=4), multiprocessing.get_context(method)
    corpus[:]
    results = context.Queue()
    with ThreadPoolExecutor(1) as pool:
        busy = pool.submit(lambda: [corpus[:]["id"] for _ in range(10)])
        for _ in range(4 if method == "fork" else 1):
            child = context.Process(target=read_in_child, args=(corpus, [70, 3], results))
            child.daemon = True
            child.start()
            batch = results.get(timeout=120)
            assert_same({name: rows[0] for name, rows in batch.items()}, truth[70])
        assert all(ids.tolist() == [s["id"] for s in truth] for ids in busy.result())


def test_a_pickle_is_small_and_outlives_the_working_folder(path, truth, monkeypatch):
    monkeypatch.chdir(path.parent)
    corpus = Corpus(path.name, fields=["sh"])
    corpus[:]
    pickled = pickle.dumps(corpus)
    monkeypatch.chdir("/")
    assert len(pickled) < 1000
    assert_same(pickle.loads(pickled)[5], truth[5])


def test_a_mixture_is_read_by_its_weights(mixture, path):
    corpus, seen = Corpus(mixture), Counter()
    members = [
        {sample["id"]: sample for sample in reference.samples(path.parent / name, "train")}
        for name in ("first", "second")
    ]
    for epoch in range(4):
        corpus.set_epoch(epoch)
        assert np.bincount(corpus[:]["member"]).tolist() == [60, 20]
        for sample in corpus:
            member = sample.pop("member")
            assert_same(sample, members[member][sample["id"]])
            seen[member, sample["id"]] += 1
    assert Counter(seen.values()) == {3: 80, 1: 80}
    assert len(Corpus(mixture, "val")) == 20
    assert "back/image" not in corpus.fields
    with pytest.raises(UsageError, match="in all its corpora"):
        Corpus(mixture, fields="back/image")


def test_a_samplers_indices_bring_a_mixtures_epoch_to_a_worker(mixture):
    corpus = Corpus(mixture, fields="id")
    sampler = Sampler(corpus, shuffle=False)
    sampler.set_epoch(2)
    indices = pickle.loads(pickle.dumps(list(sampler)))
    ids = corpus[indices]["id"].tolist()
    assert ids == [corpus[index]["id"] for index in indices] != corpus[:]["id"].tolist()
    corpus.set_epoch(2)
    assert ids == corpus[:]["id"].tolist()


@pytest.mark.parametrize("drop_last", [False, True])
@pytest.mark.parametrize(("length", "ranks"), [(0, 2), (2, 5), (100, 1), (101, 4), (9001, 2)])
def test_ranks_get_equal_shares_and_resume(length, ranks, drop_last):
    shares = []
    for rank in range(ranks):
        sampler = Sampler(range(length), seed=3, rank=rank, world_size=ranks, drop_last=drop_last)
        sampler.set_epoch(7)
        shares.append(list(sampler))
        assert len(sampler) == len(shares[-1]) == len(shares[0])
        done = len(sampler) // 3
        sampler.set_epoch(7, done)
        assert list(sampler) == shares[-1][done:]
        assert len(sampler) == len(shares[-1]) - done
    indices = [index for share in shares for index in share]
    assert abs(len(indices) - length) < ranks
    assert len(set(indices)) == (len(indices) if drop_last else length)
    assert set(indices) <= set(range(length))


def test_the_order_is_new_for_each_epoch_and_seed():
    orders = [list(range(2000))]
    for seed, epoch in [(0, 0), (0, 1), (1, 0)]:
        sampler = Sampler(range(2000), seed=seed)
        sampler.set_epoch(epoch)
        orders.append(list(sampler))
    assert abs(np.corrcoef(orders) - np.eye(4)).max() < 0.1
    assert 0 <= next(iter(Sampler(range(10**12)))) < 10**12


def test_ranks_come_from_torchrun(monkeypatch):
    with pytest.raises(UsageError, match="rank"):
        Sampler(range(7), world_size=3)
    monkeypatch.setenv("RANK", "2")
    monkeypatch.setenv("WORLD_SIZE", "3")
    assert list(Sampler(range(7), shuffle=False)) == [2, 5, 1]
