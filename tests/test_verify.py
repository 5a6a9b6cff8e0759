"""`verify` names any damage, `gen` and `finalize` mend only that, and replay compares."""

import json
import shutil

import h5py
import hdf5plugin  # noqa: F401
import numpy as np
import pytest
import xxhash
from corpora import contents, request, write_skies
from support import lightmill, report, write_pfm
from test_subjects import gen, write_cast

SHARD = "train/shard-00003.h5"


@pytest.fixture(scope="module")
def skies(tmp_path_factory):
    return write_skies(tmp_path_factory.mktemp("skies"))


@pytest.fixture(scope="module")
def corpus(skies, tmp_path_factory):
    out = tmp_path_factory.mktemp("made") / "corpus"
    lightmill("gen", *request(skies, out))
    return out


@pytest.fixture
def copy(corpus, tmp_path):
    return shutil.copytree(corpus, tmp_path / "copy")


def problems(*words):
    verdict = json.loads(lightmill("verify", *words, "--json", status=1).stdout)
    assert not verdict["ok"]
    return verdict["problems"]


def named(folder):
    return [(found["path"].removeprefix(f"{folder}/"), found["kind"]) for found in problems(folder)]


def flip(path, place, bit=0):
    data = bytearray(path.read_bytes())
    data[place] ^= 1 << bit
    path.write_bytes(data)


def reseal_json(path, change):
    whole = json.loads(path.read_text())
    change(whole)
    start = json.dumps(whole | {"checksum": ""}, indent=1)[:-3].encode()
    path.write_bytes(start + xxhash.xxh3_128_hexdigest(start).encode() + b'"\n}\n')


def test_a_sound_corpus_passes_untouched(corpus):
    before, verdict = contents(corpus), report("verify", corpus)
    chunks, fields = [], report("inspect", corpus)["fields"]
    for path in corpus.glob("*/*.h5"):
        with h5py.File(path) as shard:
            chunks += [shard[name].id.get_num_chunks() for name in fields]
    assert verdict["ok"] and not verdict["problems"] and not verdict["strays"]
    assert (verdict["shards"], verdict["samples"], verdict["chunks"]) == (10, 80, sum(chunks))
    assert verdict["bytes"] == sum(path.stat().st_size for path in corpus.glob("*/*.h5"))
    assert contents(corpus) == before
    assert report("verify", corpus / SHARD)["samples"] == 8


def test_the_seals_are_as_documented(corpus):
    shard = (corpus / SHARD).read_bytes()
    assert xxhash.xxh3_128_hexdigest(shard[:-32]).encode() == shard[-32:]
    for name in "plan.json", "corpus.json":
        text = (corpus / name).read_bytes()
        assert xxhash.xxh3_128_hexdigest(text[:-36]) == json.loads(text)["checksum"]


@pytest.mark.parametrize(
    "name", ["train/shard-00000.h5", SHARD, "plan.json", "corpus.json", "fingerprints.bin"]
)
def test_a_flipped_bit_anywhere_names_its_file_alone(copy, name):
    rng, size = np.random.default_rng(len(name)), (copy / name).stat().st_size
    for place in [0, size - 1, size - 10, *rng.integers(size, size=25)]:
        bit = int(rng.integers(8))
        flip(copy / name, place, bit)
        assert named(copy) == [(name, "damaged")], place
        flip(copy / name, place, bit)


@pytest.mark.parametrize("field, chunk, rows", [("front/image", 5, (5, 5)), ("sh", 0, (0, 7))])
def test_a_damaged_chunk_is_named(copy, field, chunk, rows):
    with h5py.File(copy / SHARD) as shard:
        place = shard[field].id.get_chunk_info(chunk).byte_offset + 20
    flip(copy / SHARD, place)
    for path in copy, copy / SHARD:
        (found,) = problems(path)
        assert (found["field"], found["first_sample"], found["last_sample"]) == (field, *rows)
    assert f"field '{field}' of sample {rows[0]}" in lightmill("verify", copy, status=1).stdout


def test_gen_remakes_only_what_is_named(skies, corpus, copy, tmp_path):
    lightmill("gen", *request(skies, tmp_path / "other"), "--seed", 1)
    (copy / "val/shard-00000.h5").unlink()
    (copy / "train/shard-00001.h5").write_bytes(b"")
    (copy / SHARD).write_bytes((copy / SHARD).read_bytes()[:-32])
    shutil.copy(copy / "train/shard-00004.h5", copy / "train/shard-00005.h5")
    shutil.copy(tmp_path / "other/train/shard-00006.h5", copy / "train")
    damaged = [(f"train/shard-0000{i}.h5", "damaged") for i in (1, 3, 5, 6)]
    assert named(copy) == [*damaged, ("val/shard-00000.h5", "missing")]
    done = lightmill("verify", copy, status=1)
    assert "a copy of train/shard-00004.h5" in done.stdout and "another corpus" in done.stdout
    assert "only the 5 shards" in done.stderr
    assert report("gen", *request(skies, copy))["rendered"] == 40
    assert contents(copy) == contents(corpus)


@pytest.mark.parametrize("lose", [lambda path: path.unlink(), lambda path: flip(path, -50)])
@pytest.mark.parametrize("names", [["corpus.json"], ["plan.json"], ["plan.json", "corpus.json"]])
def test_lost_records_are_rebuilt(skies, corpus, copy, names, lose):
    for mend in ["finalize", copy], ["gen", *request(skies, copy)]:
        for name in names:
            lose(copy / name)
        assert [name for name, _ in named(copy)] == names
        assert "lightmill finalize" in lightmill("verify", copy, status=1).stderr
        assert report(*mend)["rendered"] == 0
        lightmill("verify", copy)
        assert (copy / "corpus.json").read_bytes() == (corpus / "corpus.json").read_bytes()
    assert contents(copy) == contents(corpus)


def test_gen_mends_the_fingerprints(skies, corpus, copy):
    (copy / "fingerprints.bin").unlink()
    assert named(copy) == [("fingerprints.bin", "missing")]
    assert report("gen", *request(skies, copy))["rendered"] == 0
    assert contents(copy) == contents(corpus)


def test_a_rebuilt_manifest_blesses_no_damage(copy):
    (copy / "corpus.json").unlink()
    # HDF5's heap of texts has no checksum of its own.
    flip(copy / SHARD, (copy / SHARD).read_bytes().index(b"GCOL") + 34)
    lightmill("inspect", copy / SHARD)
    assert f"{SHARD}: damaged" in lightmill("finalize", copy, status=1).stderr
    assert not (copy / "corpus.json").exists()


def test_a_lost_plan_admits_no_other_request(skies, copy):
    (copy / "plan.json").unlink()
    (copy / "corpus.json").unlink()
    before = contents(copy)
    assert "seed was 0" in lightmill("gen", *request(skies, copy), "--seed", 1, status=2).stderr
    assert contents(copy) == before


def test_an_unfinished_corpus_fails_and_outlives_its_plan(skies, corpus, tmp_path):
    out = tmp_path / "out"
    lightmill("gen", *request(skies, out), "--task", "0/2")
    assert [kind for _, kind in named(out)] == 6 * ["missing"]
    assert "not finished" in lightmill("verify", out, status=1).stderr
    (out / "plan.json").unlink()
    assert report("gen", *request(skies, out))["rendered"] == 40
    assert contents(out) == contents(corpus)


def test_an_extended_corpus_verifies_replays_and_is_rebuilt(tmp_path):
    skies, out = write_skies(tmp_path / "skies"), tmp_path / "out"
    lightmill("gen", *request(skies, out, samples=7))
    for count, samples in (12, 30), (13, 70):
        lightmill("gen", *request(write_skies(skies, count), out, samples), "--extend")
    whole = contents(out)
    assert report("verify", out, "--replay", 1000)["replayed_exactly"] == 70
    for name in "plan.json", "corpus.json":
        (out / name).unlink()
    lightmill("finalize", out)
    assert contents(out)["corpus.json"] == whole["corpus.json"]
    (out / "train/shard-00000.h5").unlink()
    lightmill("gen", *request(skies, out, 70))
    assert contents(out) == whole


def test_only_a_stray_shard_fails(copy):
    harmless = [copy / "train/._shard-00000.h5", copy / "val/shard-0.txt", copy / "notes.txt"]
    for path in harmless:
        path.touch()
    assert report("verify", copy)["strays"] == list(map(str, harmless))
    for name in "shard-00008.h5", "shard-1.h5":
        shutil.copy(copy / SHARD, copy / "train" / name)
    assert named(copy) == [("train/shard-00008.h5", "stray"), ("train/shard-1.h5", "stray")]


def test_a_manifest_that_disagrees_with_the_plan_is_named(copy):
    reseal_json(copy / "corpus.json", lambda whole: whole["sources"][0].update(scene=9))
    (found,) = problems(copy)
    assert "not the manifest of this plan.json" in found["message"]


def test_what_is_no_corpus_is_refused(tmp_path):
    assert "not a corpus" in lightmill("verify", tmp_path, status=1).stderr
    assert "No such file" in lightmill("verify", tmp_path / "absent", status=1).stderr


@pytest.mark.parametrize("asked, replayed", [(1, 1), (33, 33), (10**9, 80)])
def test_replay_is_exact(corpus, asked, replayed):
    verdict = report("verify", corpus, "--replay", asked)
    assert verdict["replayed"] == verdict["replayed_exactly"] == replayed


@pytest.mark.parametrize("scale, kernels", [(1.002, []), (1.1, ["--kernels", "baseline"])])
def test_replay_finds_a_wrong_sample_under_right_checksums(copy, scale, kernels):
    with h5py.File(copy / SHARD, "r+") as shard:
        shard["envmap"][2] = shard["envmap"][2] * scale
    body = (copy / SHARD).read_bytes()
    (copy / SHARD).write_bytes(body + xxhash.xxh3_128_hexdigest(body).encode())
    assert "not the one in corpus.json" in problems(copy)[0]["message"]
    (copy / "corpus.json").unlink()
    lightmill("finalize", copy)
    lightmill("verify", copy)
    (found,) = problems(copy, "--replay", 80, *kernels)
    assert (found["kind"], found["field"], found["first_sample"]) == ("differs", "envmap", 2)
    assert found["path"] == str(copy / SHARD)


def test_replay_tolerates_another_kernel_set(corpus):
    verdict = report("verify", corpus, "--replay", 80, "--kernels", "baseline")
    assert verdict["replayed"] == 80 and verdict["largest_difference"] < 0.005


def test_replay_follows_moved_panoramas_and_names_changed_ones(tmp_path):
    skies, out, moved = write_skies(tmp_path / "skies", 2), tmp_path / "out", tmp_path / "moved"
    lightmill("gen", *request(skies, out, 4))
    skies.rename(moved)
    lightmill("verify", out)
    assert "--panoramas" in problems(out, "--replay", 4)[0]["message"]
    assert report("verify", out, "--replay", 4, "--panoramas", moved)["replayed_exactly"] == 4
    write_pfm(moved / "sky1.pfm", np.ones((32, 64, 3)))
    (found,) = problems(out, "--replay", 4, "--panoramas", moved)
    assert "sky1.pfm" in found["message"] and "changed" in found["message"]


def test_portraits_replay(skies, tmp_path):
    cast, out = write_cast(tmp_path / "cast", 10), tmp_path / "out"
    lightmill(*gen(skies, cast, out))
    manifest = (out / "corpus.json").read_bytes()
    assert report("verify", out, "--replay", 30)["replayed_exactly"] == 30
    for name in "plan.json", "corpus.json":
        (out / name).unlink()
    lightmill("finalize", out)
    assert (out / "corpus.json").read_bytes() == manifest
    assert "--subjects" in problems(out, "--replay", 5)[0]["message"]
    inputs = "--panoramas", skies, "--subjects", cast.rename(tmp_path / "moved")
    assert report("verify", out, "--replay", 70, *inputs)["replayed_exactly"] == 70
