"""The benchmark's coverage, and the page that it writes. Nothing is timed here."""

import dataclasses
import inspect
import re
import sys
from xml.etree import ElementTree

import pytest
from support import ROOT

import lightmill

sys.path.append(str(ROOT / "bench"))
import page
import parts
from rows import Check, Failure, Race, Timing, load, record


def does_work(thing):
    """Errors and results do none."""
    if not inspect.isclass(thing):
        return inspect.isfunction(thing)
    passive = issubclass(thing, (Exception, tuple)) or dataclasses.is_dataclass(thing)
    return thing.__module__.startswith("lightmill") and not passive


def test_every_command_config_and_call_has_a_row():
    commands = re.findall(r"^### (.*)", (ROOT / "docs" / "reference.md").read_text(), re.M)
    configs = [f"gen {path.stem}" for path in (ROOT / "configs").glob("*.yaml")]
    calls = [f"{name}()" for name in lightmill.__all__ if does_work(getattr(lightmill, name))]
    assert "matte ratio" in commands and "gen selfie" in configs and "Stream()" in calls
    covered = {name for part in parts.PARTS.values() for name in part.names}
    assert not {*commands, *configs, *calls} - covered, "time it, and list it in bench/parts.py"


def test_a_part_must_give_the_rows_that_it_lists():
    part = parts.Part("module.function", "score, score(), matte score")
    rows = [Race(what, "1K", Timing(1), {}) for what in ("`matte score`", "`score()`, twice")]
    assert part.missing(rows) == ["score"]


@pytest.fixture
def saved(tmp_path):
    rows = [
        Race("`crop`", "1K", Timing(0.002, 30), {"slow": Timing(9), "quick": Timing(0.008, 70)}),
        Race("`crop`", "8K", Timing(1), {"quick": Timing(1.999)}),
        Race("`audit`", "R&D", Timing(12.34), {}),
        Check("Bytes", "3 kB", "2 kB", 1.5, most=1.3),
        Failure("`mix`", "RuntimeError"),
    ]
    for row in rows:
        record(row, tmp_path / "rows.jsonl")
    assert load(tmp_path / "rows.jsonl") == rows
    return {"Views & maps": rows}


def test_the_page_shows_the_fastest_peer_and_every_miss(saved, tmp_path):
    page.rewrite(ROOT / "docs" / "speed.md", tmp_path / "speed.md", saved)
    text = (tmp_path / "speed.md").read_text()
    assert "| `crop` | 1K<br>8K | 2 ms, 30 MiB<br>1 s | 8 ms, 70 MiB, quick<br>2 s, quick |" in text
    for cells in "4.0x<br>**1.99x**", "| `audit` | R&D | 12.3 s |", "**1.5x**", "**failed**":
        assert cells in text
    dots = ElementTree.parse(tmp_path / page.PLOT).findall("{*}circle")
    assert [dot.get("stroke") for dot in dots] == [page.MET, page.MISSED]
    assert float(dots[0].get("cx")) > float(dots[1].get("cx"))


def test_the_prose_is_left_alone(saved, tmp_path):
    path = tmp_path / "speed.md"
    path.write_text(f"Before\n{page.START}\nstale\n{page.END}\nAfter\n")
    page.rewrite(path, path, saved)
    once = path.read_text()
    assert once.startswith("Before\n") and once.endswith("\nAfter\n") and "stale" not in once
    page.rewrite(path, path, saved)
    assert path.read_text() == once
