"""`lightmill gen` as a user meets it: counts, the manifest, identical bytes, resume, refusals."""

import json
import random
import resource
import shutil
import signal
import subprocess
import time

import h5py
import hdf5plugin  # noqa: F401
import numpy as np
import pytest
import xxhash
from support import COMMAND, lightmill, report, write_pfm

SOURCES = 12
SAMPLES = 100


def write_sky(path, seed):
    return write_pfm(path, np.random.default_rng(seed).gamma(1.0, 1.0, (32, 64, 3)))


def gen(panoramas, out, *more, samples=SAMPLES):
    """The command's words. Of two values for one option the later counts."""
    count = ["--samples", samples] if samples else []
    return ["gen", "dual-camera", "--panoramas", panoramas, "--out", out, *count,
            "--set", "shard_samples=16", *more]  # fmt: skip


def digest(path):
    return xxhash.xxh3_128_hexdigest(path.read_bytes())


def contents(folder):
    return {
        str(path.relative_to(folder)): path.is_file() and digest(path) for path in folder.rglob("*")
    }


def stamps(folder):
    paths = [folder, *folder.rglob("*")]
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in paths}


def manifest(folder):
    return json.loads((folder / "corpus.json").read_text())


def shards(folder):
    for split in manifest(folder)["splits"].values():
        for shard in split["shards"]:
            with h5py.File(folder / shard["path"]) as file:
                yield shard, file


def samples_by_id(folder):
    return {
        int(id): xxhash.xxh3_64_hexdigest(
            file["envmap"][i].tobytes() + file["partial"][i].tobytes()
        )
        for _, file in shards(folder)
        for i, id in enumerate(file["id"])
    }


def start(words):
    return subprocess.Popen(
        [COMMAND, *map(str, words)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )


def wait_for(process, happened):
    while process.poll() is None and not happened():
        time.sleep(0.001)


@pytest.fixture(scope="module")
def skies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("skies")
    for i in range(SOURCES):
        write_sky(folder / f"{chr(ord('a') + i)}.pfm", i)
    return folder


@pytest.fixture(scope="module")
def corpus(skies, tmp_path_factory):
    """Made by one thread, undisturbed."""
    out = tmp_path_factory.mktemp("corpus")
    lightmill(*gen(skies, out, "--threads", 1))
    return out


def test_the_manifest_describes_the_files(skies, corpus):
    whole = manifest(corpus)
    assert (whole["format"], whole["seed"], whole["skipped"]) == (1, 0, [])
    assert whole["config"]["shard_samples"] == 16
    assert list(whole["splits"]) == ["train", "val", "test"]
    assert str(skies) not in json.dumps(whole)
    assert json.loads((corpus / "plan.json").read_text())["inputs"] == [str(skies.resolve())]
    for source in whole["sources"]:
        assert source["hash"] == digest(skies / source["path"])
    listed = {"plan.json", "corpus.json", "fingerprints.bin", *whole["splits"]}
    for name, split in whole["splits"].items():
        assert split["samples"] == sum(shard["samples"] for shard in split["shards"]) > 0
        for number, shard in enumerate(split["shards"]):
            assert shard["path"] == f"{name}/shard-{number:05}.h5"
            assert shard["hash"] == digest(corpus / shard["path"])
            assert shard["bytes"] == (corpus / shard["path"]).stat().st_size
            listed.add(shard["path"])
    assert set(contents(corpus)) == listed


def test_shards_describe_themselves(corpus):
    whole = manifest(corpus)
    counts = np.zeros(SOURCES, int)
    for shard, file in shards(corpus):
        for key in "format", "renderer", "lightmill", "plan", "recipe", "seed":
            assert file.attrs[key] == whole[key]
        assert file.attrs["kernels"] == report("version")["kernels"]
        assert json.loads(file.attrs["config"]) == whole["config"]
        own = {source.pop("index"): source for source in json.loads(file.attrs["sources"])}
        assert own == {index: whole["sources"][index] for index in file["source"]}
        assert {source["split"] for source in own.values()} == {file.attrs["split"]}
        assert len(file["id"]) == shard["samples"]
        counts += np.bincount(file["source"], minlength=SOURCES)
    assert list(counts) == [source["samples"] for source in whole["sources"]]
    assert counts.sum() == SAMPLES and np.ptp(counts) == 1


def test_ids_are_unique_and_more_samples_keep_the_old(skies, corpus, out):
    lightmill(*gen(skies, out, samples=41))
    few, many = samples_by_id(out), samples_by_id(corpus)
    assert (len(few), len(set(many.values()))) == (41, SAMPLES)
    assert few.items() < many.items() and min(many) >= 0


def test_another_seed_shares_no_sample(skies, corpus, out):
    lightmill(*gen(skies, out, "--seed", 1, samples=SOURCES))
    first, second = samples_by_id(corpus), samples_by_id(out)
    assert not first.keys() & second.keys() and not {*first.values()} & {*second.values()}


@pytest.mark.parametrize("threads", [2, 9])
def test_threads_and_cache_change_no_byte(skies, corpus, out, threads):
    lightmill(*gen(skies, out, "--threads", threads, "--cache-size", threads % 2))
    assert contents(out) == contents(corpus)


def test_folders_change_no_byte_and_out_may_lie_among_the_inputs(own_skies, corpus):
    words = gen(own_skies, own_skies / "corpus")
    lightmill(*words)
    assert manifest(own_skies / "corpus") == manifest(corpus)
    assert report(*words)["rendered"] == 0


def test_files_may_be_named_one_by_one_in_any_order(skies, corpus, out):
    first, *rest = sorted(skies.iterdir(), reverse=True)
    lightmill(*gen(first, out), *rest)
    assert manifest(out) == manifest(corpus)


def test_the_summary_and_too_few_scenes(skies, out):
    words = gen(skies / "a.pfm", out, "--samples-per-source", 20, samples=None)
    done = lightmill(*words)
    assert "20 (train 20, val 0, test 0)" in done.stdout
    assert "val and test stay empty" in done.stderr
    assert manifest(out)["splits"]["val"] == {"samples": 0, "shards": []}
    summary = report(*words)
    assert (summary["splits"], summary["shards"]) == ({"train": 20, "val": 0, "test": 0}, 2)
    assert summary["bytes"] == sum(path.stat().st_size for path in out.rglob("*.h5"))


def test_fewer_samples_than_sources(skies, out):
    assert report(*gen(skies, out, samples=3))["samples"] == len(samples_by_id(out)) == 3
    assert len(manifest(out)["sources"]) == SOURCES


def test_kills_lose_nothing(skies, corpus, out):
    chance = random.Random(0)
    expected = contents(corpus)
    killed = 0
    for shards_done in [0, 0, 1, 1, 2, 3, 4, 5, 6, 7]:
        with start(gen(skies, out, "--threads", chance.randint(1, 3))) as process:
            wait_for(
                process, lambda n=shards_done: out.exists() and len([*out.glob("*/*.h5")]) >= n
            )
            time.sleep(chance.uniform(0, 0.02))
            process.kill()
        killed += process.returncode == -signal.SIGKILL
        if (out / "corpus.json").exists():
            assert contents(out).items() >= expected.items()
    lightmill(*gen(skies, out))
    assert killed and contents(out) == expected


def test_an_interrupt_leaves_only_finished_shards(skies, out):
    with start(gen(skies, out, samples=100_000)) as process:
        wait_for(process, (out / "train/shard-00000.h5").exists)
        process.send_signal(signal.SIGINT)
        assert "again to resume" in process.communicate()[1]
    assert process.returncode == 1 and not (out / "corpus.json").exists()
    assert len([*(out / ".work").rglob("*.*")]) == len([*out.glob("*/*.h5")])


def test_a_full_disk_is_an_error_to_resume_from(skies, corpus, out):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    assert "cannot write" in lightmill(*gen(skies, out), status=1, preexec_fn=limit).stderr
    assert not (out / "corpus.json").exists()
    lightmill(*gen(skies, out))
    assert contents(out) == contents(corpus)


def test_a_finished_corpus_is_left_alone(skies, copy):
    before = stamps(copy)
    assert report(*gen(skies, copy))["rendered"] == 0
    assert stamps(copy) == before


def test_only_damaged_shards_are_made_again(skies, corpus, copy):
    flipped = bytearray((copy / "train/shard-00001.h5").read_bytes())
    flipped[len(flipped) // 2] ^= 1
    (copy / "train/shard-00001.h5").write_bytes(flipped)
    (copy / "train/shard-00003.h5").unlink()
    done = lightmill(*gen(skies, copy, "--json"))
    assert "train/shard-00001.h5 is damaged" in done.stderr
    assert json.loads(done.stdout)["rendered"] == 32
    assert contents(copy) == contents(corpus)


@pytest.mark.parametrize(
    "change, message",
    [
        (["--seed", 3], "the seed was 0, and is now 3"),
        (["--samples", 101], "the number of samples was 100, and is now 101"),
        (["--set", "splits.val=0.2"], "config.splits.val was 0.1, and is now 0.2"),
    ],
)
def test_another_request_is_refused(skies, copy, change, message):
    before = stamps(copy)
    assert message in lightmill(*gen(skies, copy, *change), status=2).stderr
    assert stamps(copy) == before


def test_another_renderer_is_refused(skies, copy):
    plan = json.loads((copy / "plan.json").read_text())
    (copy / "plan.json").write_text(json.dumps(plan | {"renderer": 0}))
    assert "the renderer version was 0" in lightmill(*gen(skies, copy), status=2).stderr


def test_the_manifest_of_another_plan_is_refused(skies, copy, tmp_path):
    lightmill(*gen(skies, tmp_path / "other", samples=1))
    shutil.copy(tmp_path / "other/corpus.json", copy)
    before = stamps(copy)
    assert "different corpora" in lightmill(*gen(skies, copy), status=1).stderr
    assert stamps(copy) == before


@pytest.mark.parametrize(
    "name, message", [("c.pfm", "has changed"), ("cc.pfm", "is new"), ("l.pfm", "is now missing")]
)
def test_other_sources_are_refused(own_skies, copy, name, message):
    write_sky(own_skies / name, 99)
    if "missing" in message:
        (own_skies / name).unlink()
    before = stamps(copy)
    assert f"{name} {message}" in lightmill(*gen(own_skies, copy), status=1).stderr
    assert stamps(copy) == before


@pytest.mark.parametrize("name", ["notes.txt", "plan.json", "corpus.json"])
def test_a_folder_of_other_things_is_refused(skies, out, name):
    out.mkdir()
    (out / name).write_text("{}")
    before = stamps(out)
    assert "not a corpus" in lightmill(*gen(skies, out), status=2).stderr
    assert stamps(out) == before


def test_the_output_is_checked_before_the_inputs(tmp_path):
    (tmp_path / "file").touch()
    done = lightmill(*gen(tmp_path / "missing", tmp_path / "file/a/b"), status=1)
    assert "cannot write a corpus there" in done.stderr


@pytest.mark.parametrize(
    "mistake, message",
    [
        (["--samples", 0], "--samples"),
        (["--samples-per-source", 5], "not both"),
        (["--samples", 10**11], "raise shard_samples"),
        (["--set", "shard_sample=5"], "shard_samples"),
        (["--set", "fields=[envmpa]"], "envmap"),
    ],
)
def test_bad_usage_leaves_no_folder(skies, out, mistake, message):
    assert message in lightmill(*gen(skies, out, *mistake), status=2).stderr
    assert not out.exists()


def test_a_bad_file_stops_the_work_unless_skipped(own_skies, corpus, out):
    (own_skies / "cut.pfm").write_bytes((own_skies / "a.pfm").read_bytes()[:1000])
    assert "cut.pfm" in lightmill(*gen(own_skies, out), status=1).stderr
    assert not out.exists()
    assert report(*gen(own_skies, out, "--skip-bad"))["skipped"] == 1
    (skipped,) = manifest(out)["skipped"]
    assert skipped["path"] == "cut.pfm" and str(own_skies) not in skipped["reason"]
    assert manifest(out)["splits"] == manifest(corpus)["splits"]


def test_repairs_are_counted(tmp_path, out):
    sky = np.full((32, 64, 3), 2.0)
    sky[3, 4], sky[9, 9:11] = np.nan, -1
    lightmill(*gen(write_pfm(tmp_path / "sky.pfm", sky), out, samples=1))
    assert manifest(out)["repairs"] == {"nan": 1, "infinite": 0, "negative": 2, "hole": 0}


def test_memory_does_not_grow_with_the_samples(skies, tmp_path):
    def peak_megabytes(samples):
        out = tmp_path / str(samples)
        words = gen(skies / "a.pfm", out, "--threads", 1, samples=samples)
        # Through a shell, since a child of this process starts with its peak.
        script = '"$@" & while grep VmHWM /proc/$!/status; do sleep 0.01; done; wait $!'
        text = subprocess.check_output(["sh", "-c", script, "sh", COMMAND, *map(str, words)])
        shutil.rmtree(out)
        return max(int(line.split()[1]) for line in text.splitlines() if b"VmHWM" in line) / 1000

    # The added samples are over 100 MB. Shards that wait for the disk take up to 15, if it lags.
    assert peak_megabytes(2000) < peak_megabytes(400) + 25
