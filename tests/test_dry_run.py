"""`--dry-run` against the corpus that the same command then makes."""

import os
import resource

import pytest
from corpora import request, write_skies
from support import DATA, lightmill, needs_data, report


@pytest.fixture(scope="module")
def skies(tmp_path_factory):
    return write_skies(tmp_path_factory.mktemp("skies"))


def core_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def disk(folder):
    return sum(path.stat().st_size for path in folder.rglob("*.h5"))


@needs_data
def test_real_panoramas(tmp_path):
    out = tmp_path / "corpus"
    gen = ["gen", "dual-camera", "--panoramas", DATA / "panoramas", "--out", out, "--samples", 700]
    guess = report(*gen, "--dry-run")
    assert not out.exists()
    before = core_seconds()
    made = report(*gen)
    spent = core_seconds() - before
    assert guess["exact"]
    assert all(guess[key] == made[key] for key in ("samples", "splits", "shards", "sources"))
    assert guess["bytes"] == pytest.approx(disk(out), rel=0.1)
    # Loose enough for a busy machine; bench/dry_run.py measures it.
    assert 1 / 3 < guess["core_hours"] * 3600 / spent < 3


def test_small_shards_and_no_litter(skies, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    words = request(skies, tmp_path / "corpus")
    guess = report("gen", *words, "--dry-run")
    text = lightmill("submit", *words, "--dry-run").stdout
    assert not os.listdir(tmp_path)
    assert all(word in text for word in ("samples   80", "shards    10", "disk", "core-hours"))
    lightmill("gen", *words)
    assert guess["bytes"] == pytest.approx(disk(tmp_path / "corpus"), rel=0.1)


def test_only_what_is_missing_is_counted(skies, tmp_path):
    gen = ["gen", *request(skies, tmp_path)]
    share = report(*gen, "--task", "0/3", "--dry-run")["to_make"]
    made = report(*gen, "--task", "0/3")
    assert (share["shards"], share["samples"]) == (made["task"]["shards"], made["rendered"])
    assert report(*gen, "--dry-run")["to_make"]["samples"] == 80 - made["rendered"]
    lightmill(*gen)
    more = [*gen, "--samples", 200, "--extend"]
    assert report(*more, "--dry-run")["to_make"]["samples"] == report(*more)["rendered"] == 120


def test_of_many_large_new_files_only_a_few_are_read(tmp_path):
    skies = write_skies(tmp_path / "skies", 40)
    for path in skies.iterdir():
        os.truncate(path, 13_000_000)
    cache = tmp_path / "cache"
    gen = ["gen", *request(skies, tmp_path / "corpus", 400), "--cache", cache]
    (tmp_path / "rejects.txt").write_text("sky3.pfm\n")
    gen += ["--exclude", tmp_path / "rejects.txt"]
    guess = report(*gen, "--dry-run")
    entries = len(list(cache.rglob("*")))
    made = report(*gen)
    assert entries < len(list(cache.rglob("*")))
    assert (guess["exact"], guess["samples"], guess["sources"]) == (False, 400, 39)
    assert abs(guess["shards"] - made["shards"]) <= 2
    assert guess["bytes"] == pytest.approx(made["bytes"], rel=0.1)


def test_a_corpus_too_large_for_the_disk_is_noted(skies, tmp_path):
    words = [*request(skies, tmp_path / "a" / "b", 10**11), "--set", "shard_samples=1000000"]
    assert "too little free space" in lightmill("gen", *words, "--dry-run").stderr
