"""`submit`, `status` and `resume`: on a stand-in for Slurm's commands, and on a real Slurm."""

import contextlib
import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from corpora import contents, request, undisturbed, write_skies
from support import DATA, lightmill, report

WITH_SLURM = DATA.parent / "slurm" / "with-slurm"
REAL_SAMPLES = 1600
AWKWARD = """it's "50%j" $HOME; é"""

# Each notes its words, one call a line. The last word of an sbatch call is the job's script.
STAND_IN = """#!{python} -IS
import json, os, sys
name, log = os.path.basename(sys.argv[0]), os.path.dirname(sys.argv[0]) + "/calls"
with open(log, "a") as file:
    print(json.dumps([name, *sys.argv[1:]]), file=file)
sent = open(log).read().count('["sbatch"')
if name == "sbatch" and sent == int(os.environ.get("REFUSE", 0)):
    sys.exit("sbatch: error: QOSMaxSubmitJobPerUserLimit")
facts = dict(scontrol="MaxArraySize  = 4", sinfo="64\\n6")
print(facts.get(name, f"Welcome\\n{{100 + sent}};big"))
"""


@pytest.fixture(scope="module")
def skies(tmp_path_factory):
    return write_skies(tmp_path_factory.mktemp("inputs") / AWKWARD)


@pytest.fixture(scope="module")
def truth(skies, tmp_path_factory):
    return undisturbed(skies, tmp_path_factory.mktemp("undisturbed"))


@pytest.fixture
def out(tmp_path):
    return tmp_path / AWKWARD


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """Puts the stand-ins first on PATH. Each call of the result gives their new calls."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("sbatch", "scancel", "scontrol", "sinfo"):
        (folder / name).write_text(STAND_IN.format(python=sys.executable))
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    (folder / "calls").touch()
    with open(folder / "calls") as log:
        yield lambda: [json.loads(line) for line in log.readlines()]


def jobs_of(calls):
    """Each sbatch call as a dict, in which the later of two values wins, as it does in sbatch."""
    return [
        dict(word.partition("=")[::2] for word in call[1:]) for call in calls if call[0] == "sbatch"
    ]


def run_job(job, but=()):
    indices = [None]
    if "--array" in job:
        spans = [span.split("-") for span in job["--array"].split("%")[0].split(",")]
        indices = [i for span in spans for i in range(int(span[0]), int(span[-1]) + 1)]
    return [
        subprocess.run(
            job["--wrap"],
            shell=True,
            cwd="/",
            env=os.environ | {"SLURM_ARRAY_TASK_ID": str(i), "SLURM_ARRAY_TASK_COUNT": "99"},
            capture_output=True,
        ).returncode
        for i in indices
        if i not in but
    ]


def obey(status):
    subprocess.run(status["command"], shell=True, cwd="/", check=True, capture_output=True)


def test_the_chain_of_jobs_and_the_rerun_of_two_tasks(skies, truth, out, calls):
    words = request(os.path.relpath(skies, out.parent), f"{out.name}/")
    site = ["--partition=a b", "--cpus-per-task=3", "--dependency=afterok:7"]
    lightmill("submit", *words, "--tasks", 6, "--at-once", 4, "--", *site, cwd=out.parent)
    plan, first, second, finalize = jobs = jobs_of(calls())
    assert [job.get("--array") for job in jobs] == [None, "0-3%2", "0-1%2", None]
    assert [job["--dependency"] for job in jobs] == [
        "afterok:7", "afterok:101", "afterok:101", "afterany:102:103",
    ]  # fmt: skip
    assert [job["--cpus-per-task"] for job in jobs] == ["3", "3", "3", "1"]
    assert all(job["--partition"] == "a b" and "--requeue" in job for job in jobs)
    assert report("status", out)["state"] == "queued"

    assert run_job(plan) + run_job(first, but=[2]) + run_job(second, but=[1]) == [0] * 5
    assert run_job(finalize) == [1]
    status = report("status", out)
    assert status["tasks"] == {"count": 6, "unfinished": [2, 5]}
    assert set(status["missing"]) == set(truth) - set(contents(out)) - {"corpus.json"}
    assert status["command"] in lightmill("status", out).stdout

    obey(status)
    jobs = jobs_of(calls())
    assert [job.get("--array") for job in jobs] == ["2%2", "1%2", None]
    assert all(job["--partition"] == "a b" for job in jobs)
    assert [run_job(job) for job in jobs] == [[0], [0], [0]]
    assert contents(out) == truth
    assert report("status", out)["complete"]


def test_an_extension_goes_through_the_same_chain(skies, out, tmp_path, calls):
    for folder in (out, tmp_path / "local"):
        lightmill("gen", *request(skies, folder))
    lightmill("gen", *request(skies, tmp_path / "local", 120), "--extend")
    lightmill("submit", *request(skies, out, 120), "--extend", "--tasks", 2)
    assert report("status", out)["state"] == "queued"
    jobs = jobs_of(calls())
    assert jobs[1]["--cpus-per-task"] == "6"
    assert [run_job(job) for job in jobs] == [[0], [0, 0], [0]]
    assert contents(out) == contents(tmp_path / "local")


def test_a_refused_job_takes_the_others_back(skies, out, calls, monkeypatch):
    monkeypatch.setenv("REFUSE", "3")
    done = lightmill("submit", *request(skies, out), "--tasks", 6, status=1)
    assert "QOSMaxSubmitJobPerUserLimit" in done.stderr
    assert calls()[-1] == ["scancel", "--clusters=big", "101", "102"]
    assert not out.exists()


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--set", "map.sise=4x2"], "sise"),
        (["--", "--array=0-9"], "--array cannot be passed"),
        (["--logs", "corpus/./logs"], "inside the corpus"),
        (["--logs", "a\\b"], "backslash"),
    ],
)
def test_a_mistake_is_refused_before_any_job_is_sent(skies, tmp_path, calls, more, message):
    done = lightmill("submit", *request(skies, "corpus"), *more, status=2, cwd=tmp_path)
    assert message in done.stderr
    assert not calls()
    assert os.listdir(tmp_path) == ["bin"]


def test_without_slurm_it_says_so_or_prints_the_commands(skies, out):
    env = os.environ | {"PATH": str(out.parent)}
    assert "login node" in lightmill("submit", *request(skies, out), status=1, env=env).stderr
    printed = lightmill("submit", *request(skies, out), "--print", env=env).stdout
    assert shlex.split(printed, comments=True).count("sbatch") == 3
    assert not os.listdir(out.parent)


def test_status_gives_the_command_for_each_state(skies, truth, out):
    assert "no plan.json" in lightmill("status", out, status=1).stderr
    lightmill("gen", *request(skies, out), "--task", "1/3")
    status = report("status", out, "--tasks", 3)
    assert (status["state"], status["tasks"]["unfinished"]) == ("unfinished", [0, 2])
    assert status["shards"]["done"] == len(list(out.glob("*/shard-*.h5")))
    assert status["samples"] == {"done": 8 * status["shards"]["done"], "total": 80}
    obey(status)
    assert contents(out) == truth
    assert report("status", out)["command"] is None
    for lost, state in [("val/shard-00000.h5", "unfinished"), ("corpus.json", "rendered")]:
        (out / lost).unlink()
        status = report("status", out)
        assert (status["state"], status["complete"]) == (state, False)
        obey(status)
        assert contents(out) == truth


def slurm(*words):
    return subprocess.check_output(list(map(str, words)), text=True).split()


def wait_for(answer, pause=0.2):
    deadline = time.monotonic() + 200
    while not (found := answer()):
        assert time.monotonic() < deadline, slurm("squeue", "--array")
        time.sleep(pause)
    return found


def freeze_a_task(out, but):
    """Stops one in the midst of a shard, whose temporary name holds its process's number."""
    for part in out.glob(".work/.shard*.part"):
        process = int(part.name.split("-")[-2])
        with contextlib.suppress(OSError):
            variables = Path(f"/proc/{process}/environ").read_text()
            task = re.search(r"SLURM_ARRAY_TASK_ID=(\d+)", variables)
            if task and int(task[1]) not in but:
                os.kill(process, signal.SIGSTOP)
                return [int(task[1])]
    return []


def disturb_a_real_cluster(skies, out):
    words = [*request(skies, out, REAL_SAMPLES), "--tasks", 4, "--threads", 1, "--json"]
    sent = json.loads(lightmill("submit", *words, "--", "--time", 9, "-p", "test").stdout)
    array, finalize = (job["id"] for job in sent["jobs"][1:])
    [requeued] = wait_for(lambda: freeze_a_task(out, []), 0.002)
    [cancelled] = wait_for(lambda: freeze_a_task(out, [requeued]), 0.002)
    slurm("scancel", f"{array}_{cancelled}")
    slurm("scontrol", "requeue", f"{array}_{requeued}")
    wait_for(lambda: slurm("squeue", "-h", "-o%T", f"-j{array}") == ["PENDING"])
    # Slurm would hold it back for two minutes.
    slurm("scontrol", "update", f"JobId={array}_{requeued}", "StartTime=now+2")
    wait_for(lambda: not slurm("squeue", "-h"))

    logs = Path(sent["logs"])
    log = (logs / f"task-{array}_{requeued}.log").read_text()
    assert "REQUEUE" in log
    assert f"as task {requeued}/4" in log
    assert "is not finished" in (logs / f"finalize-{finalize}.log").read_text()
    status = report("status", out)
    assert status["tasks"]["unfinished"] == [cancelled]
    assert not (out / "corpus.json").exists()
    obey(status)
    wait_for(lambda: not slurm("squeue", "-h"))
    assert len(list(logs.glob("task-*"))) == 5


def ports_are_free():
    try:
        for port in re.findall(r"Port=(\d+)", WITH_SLURM.read_text()):
            socket.create_server(("127.0.0.1", int(port))).close()
    except OSError:
        return False
    return True


def test_a_real_slurm_with_one_task_cancelled_and_one_requeued(skies, out, tmp_path):
    if not WITH_SLURM.exists() or os.geteuid() != 0 or not shutil.which("slurmctld"):
        pytest.skip(f"needs {WITH_SLURM}, root and Slurm's packages")
    if len(os.sched_getaffinity(0)) < 2 or not ports_are_free():
        pytest.skip("needs two processors, and the private Slurm's ports")
    command = [WITH_SLURM, sys.executable, __file__, skies, out]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    if "the cluster is up" not in done.stdout:
        pytest.skip(f"Slurm did not start: {done.stderr}")
    assert done.returncode == 0, done.stderr
    assert contents(out) == undisturbed(skies, tmp_path / "local", REAL_SAMPLES)


if __name__ == "__main__" and slurm("sinfo", "-h", "-o%t") == ["idle"]:
    print("the cluster is up")
    try:
        disturb_a_real_cluster(*map(Path, sys.argv[1:]))
    finally:
        slurm("scancel", "--partition=test")
