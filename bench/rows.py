"""What the parts measure. Each row is printed, and saved at once as a line of JSON."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass
class Timing:
    seconds: float
    mebibytes: float = 0
    core_seconds: float = 0

    def __str__(self) -> str:
        """Memory is left out where none was measured, or it is under a mebibyte."""
        units = (1, "s"), (1e-3, "ms"), (1e-6, "µs")
        scale, unit = next((pair for pair in units if self.seconds >= pair[0]), units[-1])
        time = f"{float(f'{self.seconds / scale:.3g}'):g} {unit}"
        return f"{time}, {self.mebibytes:.0f} MiB" if self.mebibytes >= 1 else time


def times(ratio: float, met: bool) -> str:
    """A miss is bold, and has enough digits not to round up to its target."""
    if not met:
        return f"**{int(100 * ratio) / 100:g}x**"
    return f"{ratio:.0f}x" if ratio >= 10 else f"{ratio:.{1 if ratio >= 2 else 2}f}x"


@dataclass
class Race:
    what: str
    size: str
    ours: Timing
    peers: dict[str, Timing]
    least: float = 2

    @property
    def fastest(self) -> str:
        return min(self.peers, key=lambda name: self.peers[name].seconds)

    @property
    def ratio(self) -> float:
        return self.peers[self.fastest].seconds / self.ours.seconds

    def cells(self) -> list[str]:
        if not self.peers:
            return [self.what, self.size, str(self.ours), "", ""]
        ratio = times(self.ratio, self.ratio >= self.least)
        target = "" if self.least == 2 else f" (target {self.least:g}x)"
        against = f"{self.peers[self.fastest]}, {self.fastest}"
        return [self.what, self.size, str(self.ours), against, ratio + target]


@dataclass
class Check:
    what: str
    ours: str
    theirs: str
    ratio: float
    least: float = 0
    most: float = 0

    def cells(self) -> list[str]:
        met = self.ratio <= self.most if self.most else self.ratio >= self.least
        target = f"at most {self.most:g}x" if self.most else f"at least {self.least:g}x"
        return [self.what, self.ours, self.theirs, times(self.ratio, met), target]


@dataclass
class Failure:
    what: str
    cause: str

    def cells(self) -> list[str]:
        return [self.what, f"**failed**: {self.cause}", "", "", ""]


Row = Race | Check | Failure


def line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def record(row: Row, path: Path | str | None = None) -> None:
    """Adds it to `path`, or to the file that run.py gave this process."""
    note = f" {row.ours.core_seconds:.3g} core-seconds" if isinstance(row, Race) else ""
    print(line(row.cells()) + note, flush=True)
    if path := path or os.environ.get("BENCH_ROWS"):
        with open(path, "a") as file:
            print(json.dumps({"kind": type(row).__name__, **asdict(row)}), file=file)


def load(path: Path) -> list[Row]:
    rows: list[Row] = []
    for fields in map(json.loads, path.read_text().splitlines()):
        kind = {"Race": Race, "Check": Check, "Failure": Failure}[fields.pop("kind")]
        if kind is Race:
            fields["ours"] = Timing(**fields["ours"])
            fields["peers"] = {name: Timing(**timing) for name, timing in fields["peers"].items()}
        rows.append(kind(**fields))
    return rows
