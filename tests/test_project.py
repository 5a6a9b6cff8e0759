"""The layering of the source, and the generated reference."""

import re
import subprocess
import sys

from support import COMMAND, ROOT

LAYERS = ["core", "formats", "splits", "store", "matting", "relight", "gen", "audit", "api", "cli"]


def test_a_folder_includes_only_from_those_above_it():
    includes = [
        (path.relative_to(ROOT), header, rank)
        for rank, folder in enumerate(LAYERS)
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".c", ".cpp", ".h")
        for header in re.findall(r'^\s*#\s*include "(.*)"', path.read_text(), re.M)
    ]
    assert includes
    assert not [
        f"{path} includes {header}"
        for path, header, rank in includes
        if header.split("/")[0] not in LAYERS[: rank + 1]
    ]


def test_the_reference_is_what_the_command_prints():
    script = [sys.executable, ROOT / "scripts" / "reference.py", COMMAND]
    printed = subprocess.check_output(script, text=True)
    assert (ROOT / "docs" / "reference.md").read_text() == printed, "run `make docs`"


def test_every_page_is_listed_and_every_link_leads_somewhere():
    reached = set()
    for page in ROOT / "README.md", *(ROOT / "docs").glob("*.md"):
        for link in re.findall(r"\]\((?!\w+:)([^)#\s]+)", page.read_text()):
            target = (page.parent / link).resolve()
            assert target.exists(), f"{page.name} links to {link}"
            if page.name == "README.md" or target.suffix != ".md":
                reached.add(target)
    assert {path for path in (ROOT / "docs").rglob("*") if path.is_file()} <= reached
