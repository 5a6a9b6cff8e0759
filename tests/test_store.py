"""Shards as other programs see them, and `inspect` and `export` on shards that h5py wrote."""

import json
import os
import resource
import shutil
import signal
import subprocess

import h5py
import hdf5plugin
import numpy as np
import OpenEXR
import pytest
import xxhash
from PIL import Image
from support import BUILD, COMMAND, lightmill, report, write_pfm

SYSTEM_PYTHON = "/usr/bin/python3"
WITH_PLUGIN = os.environ | {"HDF5_PLUGIN_PATH": str(BUILD / "plugin")}
ZSTD = 32015
SHARD = "train/shard-00000.h5"


def datasets(path):
    with h5py.File(path) as shard:
        names = []
        shard.visit(names.append)
        return {name: shard[name][:] for name in names if isinstance(shard[name], h5py.Dataset)}


@pytest.fixture(scope="module")
def panorama(tmp_path_factory):
    light = np.random.default_rng(1).lognormal(size=(16, 32, 3)).repeat(8, 0).repeat(8, 1)
    return write_pfm(tmp_path_factory.mktemp("source") / "room.pfm", light)


def generate(panorama, out, *words, **options):
    return lightmill(
        "gen",
        "dual-camera",
        "--panoramas",
        panorama,
        "--out",
        out,
        "--samples",
        5,
        *words,
        **options,
    )


@pytest.fixture(scope="module")
def corpus(panorama, tmp_path_factory):
    out = tmp_path_factory.mktemp("made") / "corpus"
    generate(panorama, out)
    return out


def test_shards_follow_the_documented_layout(corpus):
    with h5py.File(corpus / SHARD) as shard:
        contents = json.loads(shard.attrs["contents"])
        assert contents["attributes"]["config"] == json.loads(shard.attrs["config"])
        for name, values in datasets(corpus / SHARD).items():
            assert dict(shard[name].attrs) == contents["fields"][name]
            field = shard[name]
            assert len(values) == 5 and field.fletcher32
            assert all(
                isinstance(field.attrs[key], str) for key in ("meaning", "units", "encoding")
            )
            if values[0].size > 64:
                assert field.chunks == (1, *field.shape[1:]) and ZSTD in field.filter_ids
            else:
                assert field.filter_ids == (h5py.h5z.FILTER_FLETCHER32,)
        assert (shard["id"].dtype, shard["source"].dtype) == (np.int64, np.int32)
    listed = json.loads((corpus / "corpus.json").read_text())["splits"]["train"]["shards"][0]
    assert listed["hash"] == xxhash.xxh3_128_hexdigest((corpus / SHARD).read_bytes())


@pytest.mark.parametrize("compression", ["deflate", "none"])
def test_every_compression_holds_the_same_values(corpus, panorama, tmp_path, compression):
    generate(panorama, tmp_path / "out", "--set", f"compression={compression}")
    np.testing.assert_equal(datasets(tmp_path / "out" / SHARD), datasets(corpus / SHARD))
    with h5py.File(tmp_path / "out" / SHARD) as shard:
        assert ZSTD not in shard["envmap"].filter_ids


def test_h5dump_reads_through_the_plugin(corpus, tmp_path):
    words = ["h5dump", "-d", "envmap", "-b", "LE", "-o", tmp_path / "raw", corpus / SHARD]
    subprocess.run(words, env=WITH_PLUGIN, check=True, capture_output=True)
    assert (tmp_path / "raw").read_bytes() == datasets(corpus / SHARD)["envmap"].tobytes()


def test_the_systems_h5py_reads_and_writes_through_the_plugin(corpus, tmp_path):
    program = (
        "import h5py, sys\n"
        "with h5py.File(sys.argv[1]) as shard, h5py.File(sys.argv[2], 'w') as copy:\n"
        f"    copy.create_dataset('copy', data=shard['partial'][:], compression={ZSTD})"
    )
    words = [SYSTEM_PYTHON, "-c", program, corpus / SHARD, tmp_path / "copy.h5"]
    subprocess.run(words, env=WITH_PLUGIN, check=True)
    partial = datasets(corpus / SHARD)["partial"]
    np.testing.assert_equal(datasets(tmp_path / "copy.h5")["copy"], partial)
    assert (tmp_path / "copy.h5").stat().st_size < partial.nbytes / 2


def test_a_failed_write_is_one_clear_error(panorama, tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    done = generate(panorama, tmp_path / "out", status=1, preexec_fn=limit_files)
    assert "File too large" in done.stderr and "HDF5-DIAG" not in done.stderr
    left = {path.name for path in (tmp_path / "out").rglob("*") if path.is_file()}
    assert left == {"plan.json", "fingerprints.bin"}
    assert "not finished" in lightmill("inspect", tmp_path / "out", status=1).stderr


def test_a_generated_sample_exports_as_h5py_reads_it(corpus, tmp_path):
    stored = {name: values[3] for name, values in datasets(corpus / SHARD).items()}
    lightmill("export", corpus, "--id", stored["id"], "-o", tmp_path)
    sample = json.loads((tmp_path / f"{stored['id']}.json").read_text())
    assert sample["source"] == "room.pfm"
    assert (
        {*sample["fields"], *sample["files"]} == {*stored} == {*report("inspect", corpus)["fields"]}
    )
    pictures = {name: load(tmp_path / file) for name, file in sample["files"].items()}
    for name in "envmap", "front/image", "partial":
        np.testing.assert_equal(pictures[name], stored[name])
    np.testing.assert_equal(pictures["valid"], 255 * stored["valid"])
    np.testing.assert_equal(pictures["mask"][..., 1] > 0, stored["mask"] & 2 > 0)


def test_a_flipped_bit_before_the_chunks_is_refused_or_harmless(corpus, tmp_path):
    whole, sound = (corpus / SHARD).read_bytes(), lightmill("inspect", corpus / SHARD).stdout
    for place in range(0, 12000, 97):
        damaged = bytearray(whole)
        damaged[place] ^= 1 << place % 8
        (tmp_path / "shard.h5").write_bytes(damaged)
        words = [COMMAND, "inspect", tmp_path / "shard.h5"]
        done = subprocess.run(words, capture_output=True, text=True, timeout=60)
        assert done.stdout == sound or (done.returncode == 1 and "damaged" in done.stderr)


# A corpus of no real recipe, written by h5py.
FIELDS = {
    "a/b/colour": ((9, 12, 3), "u1", "gamma 2.4"),
    "alpha": ((9, 12), "u2", "linear"),
    "depth": ((9, 12), "f4", "linear"),
    "frames": ((2, 8, 8, 3), "f4", "linear"),
    "seen": ((16, 16), "u1", "bits"),
    "table": ((30, 3), "f4", "linear"),
}
SHARDS = [("train", [2**62 + 1, 2**62, 7]), ("train", [8, 9]), ("test", [10, 11])]
SOURCES = [
    {"path": "a.exr", "scene": 0, "split": "train", "repairs": {"nan": 2, "hole": 0}},
    {"path": "b.exr", "scene": 0, "split": "train", "repairs": {"nan": 1, "hole": 5}},
    {"path": "é/c.exr", "scene": 1, "split": "test", "repairs": {"nan": 0, "hole": 0}},
]


def write_shard(path, source, split, ids):
    rng = np.random.default_rng(source)
    with h5py.File(path, "w") as shard:
        attributes = {"format": 1, "plan": "p", "split": split, "shard": path.name}
        attributes["sources"] = [SOURCES[source] | {"index": source}]
        encodings = {"id": "index", "source": "index"} | {
            name: row[2] for name, row in FIELDS.items()
        }
        fields = {
            name: {"meaning": f"the {name}", "units": "", "encoding": encoding}
            for name, encoding in encodings.items()
        }
        shard.attrs["contents"] = np.bytes_(
            json.dumps({"attributes": attributes, "fields": fields})
        )
        shard.create_dataset("id", data=np.int64(ids), fletcher32=True)
        shard.create_dataset("source", data=np.full(len(ids), source, "i4"), fletcher32=True)
        for name, (shape, kind, _) in FIELDS.items():
            values = rng.uniform(0, 65535 if kind == "u2" else 256, (len(ids), *shape)).astype(kind)
            packing = {"compression": "gzip"} if source == 1 else hdf5plugin.Zstd()
            shard.create_dataset(
                name, data=values, chunks=(1, *shape), shuffle=True, fletcher32=True, **packing
            )


@pytest.fixture
def other(tmp_path):
    folder, splits = tmp_path / "other", {}
    folder.mkdir()
    for number, (split, ids) in enumerate(SHARDS):
        path = folder / f"{number}.h5"
        write_shard(path, number, split, ids)
        entry = splits.setdefault(split, {"samples": 0, "shards": []})
        entry["samples"] += len(ids)
        entry["shards"] += [{"path": path.name, "samples": len(ids), "bytes": path.stat().st_size}]
    manifest = {"format": 1, "plan": "p", "recipe": "other", "sources": SOURCES, "splits": splits}
    manifest["skipped"] = [{"path": "cat.jpg", "reason": "not a panorama"}]
    (folder / "corpus.json").write_text(json.dumps(manifest))
    return folder


def load(path):
    if path.suffix == ".png":
        return np.asarray(Image.open(path))
    (channel,) = OpenEXR.File(str(path)).channels().values()
    return channel.pixels


def test_inspect_counts_a_corpus(other):
    summary = report("inspect", other)
    sizes = [(other / f"{number}.h5").stat().st_size for number in range(3)]
    keys = "samples", "shards", "bytes", "sources", "scenes"
    assert [summary[key] for key in keys] == [7, 3, sum(sizes), 3, 2]
    assert [summary["splits"]["train"][key] for key in keys] == [5, 2, sum(sizes[:2]), 2, 1]
    assert summary["splits"]["val"] == dict.fromkeys(keys, 0)
    assert summary["repairs"] == {"nan": 3, "hole": 5}
    alpha = {"shape": [9, 12], "type": "uint16", "meaning": "the alpha", "encoding": "linear"}
    assert summary["fields"]["alpha"] == alpha | {"units": ""}
    assert summary == report("inspect", other / "corpus.json")
    text = lightmill("inspect", other).stdout
    assert "2x8x8x3" in text and "3 NaN" in text and "cat.jpg: not a panorama" in text


def test_one_shard_stands_alone(other, tmp_path):
    shard = shutil.move(other / "2.h5", tmp_path)
    summary = report("inspect", shard)
    assert (summary["samples"], summary["splits"]["test"]["sources"]) == (2, 1)
    lightmill("export", shard, "-o", tmp_path / "out")
    assert json.loads((tmp_path / "out/11.json").read_text())["source"] == "é/c.exr"


def test_export_keeps_every_kind_of_field(other, tmp_path):
    with h5py.File(other / "1.h5", "r+") as shard:
        shard["table"][1, 0, 0] = np.nan
        shard["seen"][1] = np.arange(256).reshape(16, 16)
    stored = {name: values[1] for name, values in datasets(other / "1.h5").items()}
    lightmill("export", other, "--id", 9, "-o", tmp_path)
    sample = json.loads((tmp_path / "9.json").read_text())
    assert [sample[key] for key in ("split", "shard", "row", "source")] == [
        "train",
        "1.h5",
        1,
        "b.exr",
    ]
    np.testing.assert_equal(np.array(sample["fields"]["table"], "f4"), stored["table"])
    np.testing.assert_equal(load(tmp_path / "9.a.b.colour.png"), stored["a/b/colour"])
    np.testing.assert_equal(load(tmp_path / "9.alpha.png"), stored["alpha"])
    np.testing.assert_equal(load(tmp_path / "9.depth.exr"), stored["depth"])
    frames = [load(tmp_path / name) for name in sample["files"]["frames"]]
    np.testing.assert_equal(np.stack(frames), stored["frames"])
    assert len(np.unique(load(tmp_path / "9.seen.png").reshape(-1, 3), axis=0)) == 256


@pytest.mark.parametrize(
    ("words", "ids"),
    [
        ([], {2**62 + 1, 2**62, 7, 8, 9, 10, 11}),
        (["--first", 2, "--count", 2], {7, 8}),
        (["--split", "train", "--first", 4], {9}),
        (["--split", "test", "--first", 1], {11}),
        (["--id", 2**62 + 1, "--id", 10, "--id", 10], {2**62 + 1, 10}),
    ],
)
def test_export_chooses_samples(other, tmp_path, words, ids):
    assert report("export", other, "-o", tmp_path / "out", *words) == {"samples": len(ids)}
    assert {int(path.stem) for path in (tmp_path / "out").glob("*.json")} == ids


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--first", 7], "the corpus has 7"),
        (["--split", "val"], "val has 0"),
        (["--id", 7, "--id", 12], "no sample whose id is 12"),
        (["--id", 7, "--split", "test"], "test has no sample"),
        (["--id", "7,8"], "not an id"),
        (["--id", 7, "--count", 2], "not both"),
    ],
)
def test_a_wrong_choice_exports_nothing(other, tmp_path, words, message):
    assert message in lightmill("export", other, "-o", tmp_path / "out", *words, status=2).stderr
    assert not (tmp_path / "out").exists()


def test_a_flipped_bit_is_named(other, tmp_path):
    with h5py.File(other / "0.h5") as shard:
        place = shard["depth"].id.get_chunk_info(2).byte_offset + 40
    damaged = bytearray((other / "0.h5").read_bytes())
    damaged[place] ^= 4
    (other / "0.h5").write_bytes(damaged)
    error = lightmill("export", other, "-o", tmp_path / "out", status=1).stderr
    assert "0.h5: field 'depth' of sample 2: its checksum is wrong" in error


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("0.h5", os.remove, "0.h5: this shard is missing"),
        ("0.h5", lambda path: os.truncate(path, 5000), "0.h5: damaged"),
        ("0.h5", lambda path: h5py.File(path, "w").close(), "not a lightmill shard"),
        ("0.h5", lambda path: shutil.copy(path.with_name("1.h5"), path), "not the shard"),
        ("corpus.json", os.remove, "not a corpus"),
        ("corpus.json", lambda path: path.rename(path.with_name("plan.json")), "not finished"),
        ("corpus.json", lambda path: path.write_text("[]"), "does not describe"),
        ("corpus.json", lambda path: path.write_text('{"format": 99}'), "update lightmill"),
    ],
)
def test_a_broken_corpus_is_refused_in_one_line(other, name, damage, message):
    damage(other / name)
    (line,) = lightmill("inspect", other, status=1).stderr.splitlines()
    assert message in line
