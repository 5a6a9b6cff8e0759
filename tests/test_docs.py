"""The README and the tutorial, run as a reader would run them."""

import os
import re
import subprocess
import sys

import pytest
from support import BUILD, ROOT


@pytest.mark.parametrize(
    ("page", "made"),
    [
        ("README.md", ["corpus/corpus.json", "portraits/corpus.json", "audit.html"]),
        ("docs/tutorial.md", ["view.png", "sheet.png", "predictions.h5", "portraits/corpus.json"]),
    ],
)
def test_every_block_runs(page, made, tmp_path):
    text = (ROOT / page).read_text()
    assert not re.findall(r"^    .*lightmill .*", text, re.M), "fence it, so that it is run"
    env = os.environ | {
        "PATH": f"{BUILD}:{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "python"),
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
    }
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", text, re.M | re.S):
        program = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}[language]
        done = subprocess.run(
            [*program, code], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{code}\n{done.stderr}"
    assert all((tmp_path / name).stat().st_size for name in made)
