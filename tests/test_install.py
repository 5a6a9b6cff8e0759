"""`make install`, and the C API as a program outside the project uses it."""

import os
import subprocess

import pytest
from support import BUILD, ROOT, lightmill, report


def run(*words, **options):
    return subprocess.run(
        list(map(str, words)), check=True, capture_output=True, text=True, **options
    ).stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("make", "-C", ROOT, "install", f"BUILD={os.path.relpath(BUILD, ROOT)}", f"PREFIX={folder}")
    return folder


def test_the_library_exports_the_header_and_nothing_else(prefix):
    names = run("nm", "-D", "--defined-only", "-j", prefix / "lib/liblightmill.so").split()
    header = (prefix / "include/lightmill.h").read_text()
    assert "lightmill_generate" in names
    assert all(name.startswith("lightmill_") and f"{name}(" in header for name in names)


@pytest.mark.parametrize("compiler", [["gcc", "-std=c99", "-xc"], ["g++", "-xc++"]])
def test_the_header_stands_alone(prefix, compiler):
    assert not run(
        *compiler, "-Wall", "-Wpedantic", "-Werror", "-fsyntax-only", prefix / "include/lightmill.h"
    )


def test_the_example_makes_what_the_commands_make(prefix, tmp_path):
    env = os.environ | {
        "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
        "LD_LIBRARY_PATH": f"{prefix}/lib",
    }
    flags = run("pkg-config", "--cflags", "--libs", "lightmill", env=env).split()
    run("gcc", ROOT / "tests/api_example.c", *flags, "-o", tmp_path / "example")
    run(
        prefix / "bin/lightmill",
        "synth",
        "--out",
        tmp_path / "made",
        "--count",
        1,
        "--size",
        "512x256",
    )
    (source,) = (tmp_path / "made").glob("*.exr")
    said = run(tmp_path / "example", source, "api", cwd=tmp_path, env=env)

    assert said == f"{len(report('lights', source)['lights'])} lights\n"
    lightmill("crop", source, "--yaw", 30, "-o", tmp_path / "command.pfm")
    assert (tmp_path / "view.pfm").read_bytes() == (tmp_path / "command.pfm").read_bytes()
    lightmill(
        "gen", "dual-camera", "--panoramas", source, "--out", tmp_path / "cli", "--samples", 10
    )
    assert (tmp_path / "api/corpus.json").read_text() == (tmp_path / "cli/corpus.json").read_text()
