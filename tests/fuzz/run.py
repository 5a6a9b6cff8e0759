"""Runs each fuzz target for a while. What it learns, and what it finds, stays beside the program.

usage: run.py PROGRAM SECONDS [TARGET]...
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from seeds import seeds

# A large allocation fails, which also tries the ways out of a lack of memory.
SANITIZERS = {
    "ASAN_OPTIONS": "allocator_may_return_null=1:max_allocation_size_mb=32:quarantine_size_mb=32",
    "UBSAN_OPTIONS": "print_stacktrace=1",
    "OMP_NUM_THREADS": "1",
}


def fuzz(program, target, seconds, inputs):
    corpus, log = program.parent / "corpus" / target, program.parent / f"{target}.log"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(inputs):
        (corpus / f"seed-{number}").write_bytes(seed)
    limits = [f"-max_total_time={seconds}", "-timeout=20", "-rss_limit_mb=2048"]
    findings = f"-artifact_prefix={program.parent}/{target}-"
    with tempfile.TemporaryDirectory() as folder, log.open("w") as out:
        status = subprocess.call(
            [program, *limits, findings, "-print_final_stats=1", corpus],
            cwd=folder,
            env=os.environ | SANITIZERS | {"FUZZ_TARGET": target},
            stderr=out,
        )
    runs = re.findall(r"executed_units: (\d+)", log.read_text(errors="replace"))
    print(
        f"{target:14}{''.join(runs):>9} inputs  {f'FAILED: see {log}' * bool(status)}", flush=True
    )
    return status == 0


def main():
    program, seconds, inputs = Path(sys.argv[1]).resolve(), sys.argv[2], seeds()
    targets = sys.argv[3:] or subprocess.check_output([program], text=True).split()
    passed = [fuzz(program, target, seconds, inputs[target]) for target in targets]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
