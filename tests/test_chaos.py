"""Whatever befalls the making of a corpus, the finished one has the same bytes and no litter."""

import itertools
import os
import random
import re
import shutil
import signal
import subprocess
import time
from collections import Counter

import pytest
from corpora import contents, request, undisturbed, write_skies
from support import COMMAND, lightmill

TASKS = 3


@pytest.fixture(scope="module")
def skies(tmp_path_factory):
    return write_skies(tmp_path_factory.mktemp("skies"))


@pytest.fixture(scope="module")
def truth(skies, tmp_path_factory):
    return undisturbed(skies, tmp_path_factory.mktemp("undisturbed"))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "corpus"


def start(*words, before=()):
    command = [*before, COMMAND, *words]
    return subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )


def end(process):
    errors = process.communicate(timeout=300)[1]
    return process.returncode, errors


def needs(*words):
    """Skips the test unless the system lets this command run."""
    if not shutil.which(words[0]) or subprocess.run(words, capture_output=True).returncode:
        pytest.skip(f"cannot run `{' '.join(words)}` here")


def check_honest(out, truth):
    """What has its final name is final, and a manifest means that nothing is missing."""
    seen = {name: held for name, held in contents(out).items() if not name.startswith(".work")}
    assert seen.items() <= truth.items()
    assert "corpus.json" not in seen or seen == truth


def kill_while_writing(process, out, delay):
    """Most of so small a run is start-up, so the delay counts from its first change on disk."""

    def names():
        try:
            return set(os.listdir(out / ".work"))
        except FileNotFoundError:
            return None

    before = names()
    while process.poll() is None and names() == before:
        time.sleep(0.0005)
    time.sleep(delay)
    process.kill()
    return end(process)


def test_a_hundred_kills_change_no_byte(skies, truth, out):
    rng, kills = random.Random(4), 0
    gen = ["gen", *request(skies, out), "--threads", 2]
    steps = [[*gen, "--task", f"{i}/{TASKS}"] for i in range(TASKS)] + [["finalize", out]]
    ways = itertools.cycle([[gen], steps])
    while kills < 100:
        for step in next(ways):
            status, patience = None, 0.01
            while status != 0:
                status, errors = kill_while_writing(start(*step), out, rng.uniform(0, patience))
                assert status in (0, -signal.SIGKILL), errors
                check_honest(out, truth)
                kills += status != 0
                patience *= 1.3
        assert contents(out) == truth
        shutil.rmtree(out)


def strace(log, *options):
    needs("strace", "-o", os.devnull, "true")
    return ["strace", "-f", "-qq", "-o", log, *options]


@pytest.mark.parametrize("call", ["mkdir", "link", "rename", "unlink", "rmdir"])
def test_a_kill_at_each_change_of_a_name_changes_no_byte(skies, truth, out, tmp_path, call):
    calls = f"/^{call}(at2?)?$"
    gen = ["gen", *request(skies, out), "--threads", 1, "--cache-size", 0]
    for count in range(1, 7):
        killer = ["-e", f"trace={calls}", "-e", f"inject={calls}:signal=KILL:when={count}"]
        status, errors = end(start(*gen, before=strace(tmp_path / "log", *killer)))
        if status == 0:
            break
        assert status == -signal.SIGKILL, errors
        check_honest(out, truth)
        lightmill(*gen)
        assert contents(out) == truth
        shutil.rmtree(out)


def test_files_are_synced_before_they_get_their_names(skies, truth, out, tmp_path):
    log = tmp_path / "log"
    tracer = strace(log, "-yz", "-s999", "-e", "trace=/^(fsync|(rename|link)(at2?)?)$")
    assert end(start("gen", *request(skies, out), before=tracer))[0] == 0
    synced, unsynced_folders, named = set(), set(), set()
    for line in log.read_text().splitlines():
        if match := re.search(r"fsync\(\d+<(.*)>", line):
            synced.add(match[1])
            unsynced_folders.discard(match[1])
        elif (paths := re.findall(r'"(.*?)"', line)) and paths[1].startswith(f"{out}/"):
            name = os.path.relpath(paths[1], out)
            if name in truth:
                assert paths[0] in synced, line
                assert name != "corpus.json" or not unsynced_folders
                unsynced_folders.add(os.path.dirname(paths[1]))
                named.add(name)
    assert named == {name for name, held in truth.items() if held}
    assert not unsynced_folders


def test_a_disk_that_fills_at_any_point_loses_nothing(skies, truth, tmp_path):
    disk, errors = tmp_path / "disk", tmp_path / "errors"
    disk.mkdir()
    needs("unshare", "-rm", "mount", "-t", "tmpfs", "none", str(disk))
    script = """
        disk=$1 errors=$2; shift 2
        size=4; mount -t tmpfs -o size=${size}k none "$disk" || exit 9
        until "$@" 2>>"$errors"; do
            [ $? = 1 ] && [ $size -lt 9000 ] && [ ! -e "$disk/corpus/corpus.json" ] || exit 8
            size=$((size < 32 ? size + 4 : size + 36)); mount -o remount,size=${size}k "$disk"
        done
        cp -a "$disk/corpus" "$disk/../corpus"
    """
    shell = ["unshare", "-rm", "sh", "-c", script, "sh", disk, errors]
    status, _ = end(start("gen", *request(skies, disk / "corpus"), before=shell))
    failures = [line for line in errors.read_text().splitlines() if not line.startswith("note:")]
    assert status == 0, failures
    assert len(failures) > 10
    assert all("No space left on device" in line and str(disk) in line for line in failures)
    assert contents(tmp_path / "corpus") == truth


@pytest.mark.parametrize("locked", [".", ".work", "train"])
def test_a_read_only_folder_is_an_error_to_resume_from(skies, truth, out, locked):
    mortal = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    needs(*mortal, "true")
    gen = ["gen", *request(skies, out)]
    lightmill(*gen, "--task", f"1/{TASKS}")
    (out / locked).chmod(0o555)
    status, errors = end(start(*gen, before=mortal))
    (out / locked).chmod(0o755)
    assert status == 1
    assert "Permission denied" in errors
    assert str(out) in errors
    check_honest(out, truth)
    lightmill(*gen)
    assert contents(out) == truth


@pytest.mark.parametrize("planned", [False, True])
def test_two_processes_on_every_task_change_no_byte(skies, truth, out, planned):
    gen = ["gen", *request(skies, out)]
    for _ in range(3):
        if planned:
            lightmill(*gen, "--plan-only")
        twins = [start(*gen, "--task", f"{i // 2}/{TASKS}") for i in range(2 * TASKS)]
        assert Counter(map(end, twins)) == {(0, ""): 2 * TASKS}
        assert [end(twin) for twin in [start("finalize", out), start("finalize", out)]] == 2 * [
            (0, "")
        ]
        assert contents(out) == truth
        shutil.rmtree(out)


def test_a_task_that_outlives_the_corpus_leaves_it_as_it_is(skies, truth, out):
    """A node that was thought dead comes back after its task was run elsewhere."""
    gen = ["gen", *request(skies, out)]
    caught = 0
    while caught < 3:
        lightmill(*gen, "--plan-only")
        sleeper = start(*gen, "--task", "0/1", "--threads", 1)
        while sleeper.poll() is None and not any(out.glob(".work/**/.shard*")):
            time.sleep(0.0005)
        sleeper.send_signal(signal.SIGSTOP)
        caught += sleeper.poll() is None
        try:
            lightmill(*gen)
        finally:
            sleeper.send_signal(signal.SIGCONT)
        assert end(sleeper) == (0, "")
        assert contents(out) == truth
        shutil.rmtree(out)
