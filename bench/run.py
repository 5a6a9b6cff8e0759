"""Times lightmill beside its peers, saves the rows, and rewrites the figures of docs/speed.md."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import page
from parts import PARTS, SECTIONS, STUDIES, Part
from rows import Failure, load, record
from timing import BUILD, ROOT, ROUNDS, SHARED

# These would hold a peer to fewer cores or older instructions, or make it compile NumPy each time.
UNSET = (
    "OPENBLAS_CORETYPE",
    "OPENBLAS_L2_SIZE",
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "PYTHONDONTWRITEBYTECODE",
)


def run_part(name: str, part: Part, saved: Path, scratch: Path, settings: dict[str, str]) -> bool:
    """In a process of its own, so that a crash loses no other part. Says whether all went well."""
    module, function = part.function.split(".")
    script = (
        f"import sys, pathlib, timing, {module}; {module}.{function}(pathlib.Path(sys.argv[1]))"
    )
    saved.write_text("")
    with tempfile.TemporaryDirectory(prefix=f"{name}-", dir=scratch) as work:
        environment = {key: value for key, value in os.environ.items() if key not in UNSET}
        environment |= settings | {"BENCH_ROWS": str(saved), "XDG_CACHE_HOME": f"{work}/xdg"}
        environment |= {"PYTHONPATH": str(ROOT / "bench"), "OPENCV_IO_ENABLE_OPENEXR": "1"}
        done = subprocess.run([sys.executable, "-c", script, work], env=environment, cwd=work)
    if done.returncode:
        record(Failure(f"The part `{name}`", f"exit status {done.returncode}"), saved)
    elif missing := part.missing(load(saved)):
        record(Failure(f"The part `{name}`", f"no row for {', '.join(missing)}"), saved)
    return not any(isinstance(row, Failure) for row in load(saved))


def write_page(folder: Path, target: Path) -> None:
    """Only from a whole set of rows, so that one part cannot wipe out the others' figures."""
    if absent := [name for name in PARTS if not (folder / f"{name}.jsonl").exists()]:
        print(f"\nThe page is left as it is, since {len(absent)} parts have no saved rows.")
        return
    sections = {
        title: [row for name in parts for row in load(folder / f"{name}.jsonl")]
        for title, parts in SECTIONS.items()
    }
    page.rewrite(ROOT / "docs" / "speed.md", target, sections)
    print(f"\nWrote {target}.")


def main() -> None:
    known = PARTS | STUDIES
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"parts: {', '.join(known)}")
    parser.add_argument("parts", nargs="*", help="run only these; the other rows are kept")
    parser.add_argument("--quick", action="store_true", help="tiny inputs, to see that all runs")
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    parser.add_argument("--rounds", type=int, default=ROUNDS, help="the most runs of each")
    parser.add_argument("--page", action="store_true", help="only write the page, from saved rows")
    options = parser.parse_args()
    if not set(options.parts) <= set(known):
        parser.error(f"the parts are: {', '.join(known)}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not (SHARED / "peers").is_dir():
        sys.exit(f"{SHARED} has no peers and data; set LIGHTMILL_SHARED to their folder")
    trial = options.quick or options.alone or options.rounds < ROUNDS
    folder = BUILD / "bench" / ("trial" if trial else "rows")
    folder.mkdir(parents=True, exist_ok=True)
    failed, start = [], time.monotonic()
    with tempfile.TemporaryDirectory(prefix="work-", dir=BUILD / "bench") as scratch:
        settings = {
            "BENCH_QUICK": "1" * options.quick,
            "BENCH_ALONE": "1" * options.alone,
            "BENCH_ROUNDS": str(1 if options.quick else options.rounds),
            "BENCH_INPUTS": scratch,
            "PYTHONPYCACHEPREFIX": str(BUILD / "bench" / "bytecode"),
            "LIGHTMILL_SHARED": str(SHARED),
        }
        for name in [] if options.page else options.parts or PARTS:
            print(f"\n{name}, from {time.monotonic() - start:.0f} s", flush=True)
            if not run_part(name, known[name], folder / f"{name}.jsonl", Path(scratch), settings):
                failed.append(name)
    write_page(folder, (folder if trial else ROOT / "docs") / "speed.md")
    print(f"It took {time.monotonic() - start:.0f} s.")
    if failed:
        sys.exit(f"These failed: {' '.join(failed)}")


if __name__ == "__main__":
    main()
