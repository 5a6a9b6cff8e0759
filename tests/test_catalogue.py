"""Finding inputs, bad files, splits and the cache, through the split command."""

import json
import os
import shutil
import time
from collections import Counter

import cv2
import numpy as np
import pytest
import xxhash
from support import DATA, lightmill, needs_data, report, write_pfm


def panorama(path, seed, shape=(16, 32, 3)):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_pfm(path, np.random.default_rng(seed).uniform(0.1, 1, shape))


def paths(*words):
    return [source["path"] for source in report("split", *words)["sources"]]


def splits(*words):
    return {source["hash"]: source["split"] for source in report("split", *words)["sources"]}


def test_a_folder_is_searched_through_links_but_not_around_loops(tmp_path):
    folder = tmp_path / "in"
    names = ["A.PFM", "deep/er/b.pfm", ".hidden/c.pfm", "._A.PFM", "../far/d.pfm", "../near.pfm"]
    for seed, name in enumerate(names):
        panorama(folder / name, seed)
    (folder / "README.txt").write_text("not a picture")
    for name, target in {"link": "../far", "self": ".", "up": "..", "deep/back": ".."}.items():
        (folder / name).symlink_to(target)
    assert paths(folder) == paths(f"{folder}/") == ["A.PFM", "deep/er/b.pfm", "link/d.pfm"]
    assert paths(folder / "deep/er/b.pfm") == ["b.pfm"]


@pytest.mark.parametrize(
    "text",
    [
        "a.pfm\nsub/b, c.pfm\n",
        "\ufeffa.pfm\r\n\r\nsub\\b, c.pfm",
        "a.pfm\rsub/b, c.pfm\r",
        "# mine\n  ./a.pfm \t\n#gone.pfm\n'sub/b, c.pfm'\n",
        'Indoor / outdoor set\n\nfile,tag\na.pfm,sub\n,\n"sub/b, c.pfm",x\n',
        'id;file\n1;a.pfm\n2;"sub/b, c.pfm"\n',
        "id\tfile\n1\ta.pfm\n2\tsub/b, c.pfm\n",
        "a.pfm\nlist.txt\nsub\n",
        "{folder}/a.pfm\nsub/\n",
    ],
)
def test_a_list_as_people_save_it(tmp_path, text):
    for seed, name in enumerate(["a.pfm", "sub/b, c.pfm", "unlisted.pfm"]):
        panorama(tmp_path / name, seed)
    (tmp_path / "list.txt").write_bytes(text.format(folder=tmp_path).encode())
    assert paths(tmp_path / "list.txt") == ["a.pfm", "sub/b, c.pfm"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a.pfm\r\nb\r\n", "list.txt:2: no such picture"),
        (b"typo\n.\n", "list.txt:1: no such picture"),
        (b"no/folder\na.pfm\n", "list.txt:1:"),
        (b"a.pfm\ngone.pfm\n", "gone.pfm: cannot open it"),
        ("a.pfm\n".encode("utf-16-le"), "UTF-8"),
        (b"a.pfm, b.pfm\n", "list.txt:1: several pictures"),
        (b"\n", "no panoramas"),
    ],
)
def test_a_faulty_list_is_named(tmp_path, content, message):
    panorama(tmp_path / "a.pfm", 0)
    (tmp_path / "list.txt").write_bytes(content)
    assert message in lightmill("split", tmp_path / "list.txt", status=1).stderr


def test_an_empty_or_absent_input_is_an_error(tmp_path):
    good = panorama(tmp_path / "a.pfm", 0)
    (tmp_path / "empty").mkdir()
    assert "empty: no panoramas" in lightmill("split", good, tmp_path / "empty", status=1).stderr
    assert "typo: cannot open" in lightmill("split", good, tmp_path / "typo", status=1).stderr


def test_names_that_are_not_utf8_stay_valid_json(tmp_path):
    panorama(tmp_path / os.fsdecode(b"caf\xe9.pfm"), 0)
    panorama(tmp_path / "café.pfm", 1)
    (tmp_path / os.fsdecode(b"\xff.exr")).touch()
    result = json.loads(
        lightmill("split", tmp_path, "--skip-bad", "--json", errors="replace").stdout
    )
    assert [source["path"] for source in result["sources"]] == ["café.pfm", "caf\\xe9.pfm"]
    assert result["skipped"][0]["path"] == "\\xff.exr"


def test_copies_count_once_and_equal_names_twice(tmp_path):
    for name, seed in {"one/a.pfm": 0, "two/a.pfm": 1, "two/copy.pfm": 0}.items():
        panorama(tmp_path / name, seed)
    inputs = [tmp_path / "one", tmp_path / "two"]
    assert paths(*inputs) == ["a.pfm", "a.pfm"]
    assert report("split", *inputs) == report("split", *inputs[::-1])
    assert "copy.pfm: the same bytes as" in lightmill("split", *inputs).stderr


def test_bad_files_are_named_or_recorded(tmp_path):
    whole = panorama(tmp_path / "good.pfm", 0).read_bytes()
    write_pfm(tmp_path / "a_black.pfm", np.full((16, 32, 3), -1))
    (tmp_path / "b_cut.pfm").write_bytes(whole[:-9])
    cv2.imwrite(str(tmp_path / "c_ldr.png"), np.full((16, 32, 3), 99, np.uint8))
    write_pfm(tmp_path / "d_nan.pfm", np.full((16, 32, 3), np.nan))
    panorama(tmp_path / "e_square.pfm", 1, (16, 16, 3))
    (tmp_path / "f_link.exr").symlink_to("nowhere")
    os.mkfifo(tmp_path / "g_pipe.exr")
    causes = ["all black", "truncated", "LDR", "finite", "2:1", "cannot open", "regular file"]

    errors = {lightmill("split", tmp_path, "--threads", n, status=1).stderr for n in (1, 2, 5)}
    assert len(errors) == 1
    assert all(part in min(errors) for part in ["7 of 8", "--skip-bad", "b_cut.pfm", "d_nan.pfm"])

    result = report("split", tmp_path, "--skip-bad")
    assert [source["path"] for source in result["sources"]] == ["good.pfm"]
    for skipped, cause in zip(result["skipped"], causes, strict=True):
        assert cause in skipped["reason"]
    assert str(tmp_path) not in json.dumps(result)
    lightmill("split", tmp_path / "b_cut.pfm", "--skip-bad", status=1)


def test_splits_follow_content_not_names(tmp_path):
    for seed in range(30):
        panorama(tmp_path / f"one/{seed}.pfm", seed)
        panorama(tmp_path / f"two/{seed % 3}/{99 - seed}.pfm", seed)
    first = splits(tmp_path / "one", "--threads", 1)
    assert Counter(first.values()) == {"train": 24, "val": 3, "test": 3}
    assert splits(tmp_path / "two", "--cache-size", 0) == first
    assert set(first) == {xxhash.xxh3_128_hexdigest(f.read_bytes()) for f in tmp_path.glob("one/*")}


def test_gen_makes_the_same_splits_whatever_its_seed(tmp_path):
    for seed in range(12):
        panorama(tmp_path / f"in/{seed}.pfm", seed)
    out = tmp_path / "out"
    words = ["--panoramas", tmp_path / "in", "--out", out, "--samples", 12, "--seed", 5]
    lightmill("gen", "front-only", *words)
    sources = json.loads((out / "corpus.json").read_text())["sources"]
    assert {source["hash"]: source["split"] for source in sources} == splits(tmp_path / "in")


def test_a_config_sets_the_split_seed_and_allows_ldr(tmp_path):
    for seed in range(20):
        cv2.imwrite(str(tmp_path / f"{seed}.png"), np.full((8, 16, 3), seed + 1, np.uint8))
    found = []
    for seed in (0, 1):
        text = f"base: dual-camera\nallow_ldr: true\nsplits: {{val: 0.25, seed: {seed}}}\n"
        (tmp_path / "my.yaml").write_text(text)
        found.append(splits(tmp_path, "--config", tmp_path / "my.yaml"))
        assert Counter(found[-1].values()) == {"train": 13, "val": 5, "test": 2}
    assert found[0] != found[1]
    assert "LDR" in lightmill("split", tmp_path, status=1).stderr


def test_too_few_scenes_all_train(tmp_path):
    for seed in range(4):
        panorama(tmp_path / f"{seed}.pfm", seed)
    assert set(splits(tmp_path).values()) == {"train"}
    assert "val and test stay empty" in lightmill("split", tmp_path).stderr


def test_a_known_file_is_not_read_but_an_edited_one_is(tmp_path):
    file = panorama(tmp_path / "a.pfm", 0)
    os.utime(file, ns=(1, 1))
    time.sleep(0.1)  # Until the file's times can be trusted.
    first = splits(file)
    read_at = file.stat().st_atime_ns
    assert splits(file) == first
    assert file.stat().st_atime_ns == read_at
    for seed in range(1, 4):
        os.utime(panorama(file, seed), ns=(1, 1))
        assert list(splits(file)) == [xxhash.xxh3_128_hexdigest(file.read_bytes())]


def test_an_unusable_or_full_cache_is_a_note(tmp_path):
    file = panorama(tmp_path / "a.pfm", 0)
    for words in (["--cache", file / "below"], ["--cache", tmp_path / "c", "--cache-size", 1e-6]):
        done = lightmill("split", file, "--json", *words)
        assert done.stderr.count("the cache cannot keep") == 1
        assert json.loads(done.stdout) == report("split", file)


def test_the_cache_lies_under_xdg_cache_home_or_home(tmp_path):
    file = panorama(tmp_path / "a.pfm", 0)
    for variable, below in {"XDG_CACHE_HOME": "lightmill", "HOME": ".cache/lightmill"}.items():
        lightmill("split", file, env={variable: str(tmp_path)})
        assert any((tmp_path / below).iterdir())
        shutil.rmtree(tmp_path / below)


@needs_data
def test_the_real_panoramas():
    sources = report("split", DATA / "panoramas")["sources"]
    assert len(sources) == 28
    assert {source["split"] for source in sources} == {"train", "val", "test"}
    assert not any(source["repairs"]["hole"] for source in sources)
