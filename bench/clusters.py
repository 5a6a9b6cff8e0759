"""How near `--dry-run` comes, and what a task asks of the file system."""

import json
import re
import resource
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from inputs import enlarged
from timing import PANORAMAS, Words, lightmill, row, run


def reported(words: Words) -> tuple[Any, float]:
    """The command's JSON, and its core-seconds."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run([*map(str, words), "--json"], capture_output=True, check=True)
    return json.loads(done.stdout), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def dry_runs(work: Path) -> None:
    out, cache = work / "estimated", work / "estimated-cache"
    jobs: dict[str, Words] = {
        "lighting": ["dual-camera", "--panoramas", PANORAMAS],
        "4K sources": ["dual-camera", "--panoramas", enlarged(4096, 12)[0].parent],
        "portraits": ["portrait", "--panoramas", PANORAMAS, "--subjects", "builtin"],
    }
    for name, job in jobs.items():
        gen = lightmill("gen", *job, "--samples", 2800, "--out", out, "--cache", cache)
        for state in "cold", "warm":
            guess, _ = reported([*gen, "--dry-run"])
            made, seconds = reported(gen)
            shutil.rmtree(out)
            for unit, said, was in (
                ("core-seconds", guess["core_hours"] * 3600, seconds),
                ("MB", guess["bytes"] / 1e6, made["bytes"] / 1e6),
            ):
                what, error = f"`--dry-run`, {name}, {state} cache", max(said / was, was / said)
                row(what, f"{said:.1f} {unit}", f"{was:.1f}, the run", error, most=1.25)
        shutil.rmtree(cache)


def calls(work: Path) -> None:
    """Prints the calls on each folder, of one task with a warm cache and of `finalize`."""
    out, cache, log = work / "traced-corpus", work / "traced-cache", work / "trace"
    folders = {"corpus": out, "cache": cache, "panoramas": PANORAMAS.resolve()}
    gen = lightmill("gen", "dual-camera", "--panoramas", folders["panoramas"], "--out", out,
                    "--cache", cache, "--samples", 7168)  # fmt: skip
    run([*gen, "--plan-only"])
    tracer = ["strace", "--seccomp-bpf", "-fy", "-s0", "-o", log, "-e", "trace=%file,%desc"]
    steps = {"a task of 1 shard": [*gen, "--task", "0/28"], "of 27": [*gen, "--task", "0/1"]}
    for name, words in (steps | {"finalize": lightmill("finalize", out)}).items():
        run([*tracer, *words])
        lines = [line for line in log.read_text().splitlines() if "resumed>" not in line]
        for place, folder in folders.items():
            found = Counter(re.split(r"[ (]+", line)[1] for line in lines if str(folder) in line)
            counts = ", ".join(f"{call} {count}" for call, count in found.most_common())
            print(f"| Calls, {name}, on the {place} | {counts or 'none'} | | | |", flush=True)
    shutil.rmtree(out)
