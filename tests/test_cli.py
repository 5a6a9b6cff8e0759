"""What all commands share: help, exit statuses and usage errors."""

import re
import subprocess

import pytest
from support import COMMAND, ROOT, lightmill, report

NAMES = sorted(
    name
    for path in (ROOT / "cli" / "commands").glob("*.c")
    for name in re.findall(r'LM_COMMAND\(\s*\.name = "(.*?)"', path.read_text())
)


@pytest.mark.parametrize("name", NAMES)
def test_a_command_is_listed_and_has_help_with_an_example(name):
    assert f"\n  {name} " in lightmill("--help").stdout
    assert f"\n### {name}\n" in (ROOT / "docs" / "reference.md").read_text(), "run `make docs`"
    text = lightmill(*name.split(), "--help").stdout
    assert text.startswith(f"usage: lightmill {name}")
    assert lightmill("help", *name.split()).stdout == text
    options, example = text.split("\nexample:\n")
    assert f"lightmill {name}" in example
    assert set(re.findall(r"--[a-z-]+", example)) <= set(re.findall(r"--[a-z-]+", options))


@pytest.mark.parametrize("name", NAMES)
def test_a_command_refuses_an_unknown_option(name):
    done = lightmill(*name.split(), "--no-such-option", status=2)
    assert f"see 'lightmill {name} --help'" in done.stderr
    assert not done.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "usage: lightmill COMMAND"),
        ("face", "\n  relight "),
        ("face fti", "the nearest is 'face fit'"),
        ("verison", "the nearest is 'version'"),
        ("version --jsno", "the nearest is --json"),
        ("version --json=1", "--json takes no value"),
        ("version -x", "there is no option -x"),
        ("version now", "'now' is one word too many"),
        ("version --kernels", "--kernels needs a value"),
        ("version --kernels=", "the value is empty"),
        ("version --kernels mmx", "--kernels: 'mmx' is not one of"),
    ],
)
def test_bad_usage_is_status_2_with_the_cause(words, message):
    done = lightmill(*words.split(), status=2)
    assert message in done.stderr
    assert not done.stdout


def test_a_family_of_commands_has_help():
    assert "\n  trimap " in lightmill("matte", "--help").stdout == lightmill("help", "matte").stdout


def test_a_result_that_cannot_be_written_is_status_1():
    with open("/dev/full", "w") as full:
        done = subprocess.run([COMMAND, "version"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert "cannot write the result" in done.stderr


def test_the_version_names_the_kernels_in_use():
    facts = report("version", "--kernels", "baseline")
    assert facts["kernels"] == "baseline"
    assert facts["version"] in lightmill("--version").stdout
