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
