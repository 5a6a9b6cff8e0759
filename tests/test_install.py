"""`make install` and the tarball, and the C API as a program outside the project uses it."""

import os
import re
import shlex
import shutil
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


def build_example(prefix, folder):
    env = os.environ | {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "lightmill", env=env))
    source = prefix / "share/doc/lightmill/example.c"
    run("gcc", source, *flags, f"-Wl,-rpath,{prefix}/lib", "-o", folder / "example")
    return folder / "example"


def test_the_example_makes_what_the_commands_make(prefix, tmp_path):
    example = build_example(prefix, tmp_path)
    run(
        prefix / "bin/lightmill",
        "synth",
        "--out",
        "made",
        "--count",
        "1",
        "--size",
        "512x256",
        cwd=tmp_path,
    )
    (source,) = (tmp_path / "made").glob("*.exr")
    said = run(example, source, "api", cwd=tmp_path)

    assert said == f"{len(report('lights', source)['lights'])} lights\n"
    lightmill("crop", source, "--yaw", 30, "-o", tmp_path / "command.pfm")
    assert (tmp_path / "view.pfm").read_bytes() == (tmp_path / "command.pfm").read_bytes()
    lightmill(
        "gen", "dual-camera", "--panoramas", source, "--out", tmp_path / "cli", "--samples", 10
    )
    assert (tmp_path / "api/corpus.json").read_text() == (tmp_path / "cli/corpus.json").read_text()


def test_the_tarballs_folder_runs_anywhere_and_loads_nothing_from_outside(prefix, tmp_path):
    shutil.copytree(prefix, tmp_path / "packed", symlinks=True)
    run(ROOT / "scripts/make-relocatable", tmp_path / "packed")
    moved = (tmp_path / "packed").rename(tmp_path / "moved here")
    link = tmp_path / "link"
    link.symlink_to(moved / "bin/lightmill")

    def loaded(*words):
        env = {"PATH": os.defpath, "LD_DEBUG": "files", "XDG_CACHE_HOME": str(tmp_path)}
        done = subprocess.run(words, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-2000:]
        ours = done.stderr.split("file=libhdf5", 1)[1]
        return [os.path.realpath(path) for path in re.findall(r"calling init: (.*)", ours)]

    run(link, "synth", "--out", "sky", "--count", "1", "--size", "256x128", cwd=tmp_path)
    libraries = loaded(
        link, "gen", "dual-camera", "--panoramas", "sky", "--out", "corpus", "--samples", "4"
    )
    assert len(libraries) > 20
    assert all(path.startswith(str(moved)) for path in libraries)
    assert report("inspect", tmp_path / "corpus")["samples"] == 4
    job = "submit dual-camera --panoramas sky --out queued --print"
    assert "here/bin/lightmill" in run(link, *job.split(), cwd=tmp_path)

    (sky,) = (tmp_path / "sky").glob("*.exr")
    libraries = loaded(build_example(moved, tmp_path), sky, "api")
    outside = {os.path.basename(path) for path in libraries if not path.startswith(str(moved))}
    assert outside <= {*os.listdir(moved / "lib/lightmill/glibc"), *filter(is_loader, outside)}

    licences = moved / "share/doc/lightmill/licences"
    rows = dict(re.findall(r"^\| (lib\S+) \| (\S+)", (licences / "README.md").read_text(), re.M))
    assert {path.name for path in (moved / "lib/lightmill").glob("*.so*")} <= set(rows)
    assert all((licences / f"{package}.txt").stat().st_size for package in rows.values())


def is_loader(name):
    return name.startswith("ld-")


def test_a_man_page_says_all_that_the_help_says(prefix):
    def words(text):
        return set(re.findall(r"[\w|<>=-]+", text))

    pages = sorted((prefix / "share/man/man1").glob("lightmill-*.1"))
    index = run("groff", "-man", "-Tutf8", "-P-cbou", prefix / "share/man/man1/lightmill.1")
    assert len(pages) == len(list((ROOT / "cli/commands").glob("*.c")))
    for page in pages:
        groff = ["groff", "-man", "-ww", "-Tutf8", "-P-cbou", "-rLL=300n", page]
        shown = subprocess.run(groff, capture_output=True, text=True, check=True)
        assert not shown.stderr
        said = lightmill(*page.stem.split("-")[1:], "--help").stdout
        assert words(said) - words(shown.stdout) <= {"usage", "example"}
        assert f"{page.stem}(1)" in index


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("fin", "finalize"),
        ("matte tri", "triangulate trimap"),
        ("gen dual-", "dual-camera dual-wide"),
        ("gen dual-camera --sam", "--samples --samples-per-source"),
        ("matte trimap --image a.png --ima", "--image"),
        ("crop a.exr --fov-axis ", "long short horizontal vertical diagonal"),
        ("crop a.exr --out ", ""),
    ],
)
def test_bash_completes(prefix, line, offered):
    script = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
    _lightmill; echo "${COMPREPLY[*]}" """
    file = prefix / "share/bash-completion/completions/lightmill"
    assert run("bash", "-c", script, "-", file, "lightmill", *line.split(" ")) == f"{offered}\n"
