"""Names and text from other systems, and programs that have set a locale."""

import os
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from support import ROOT, lightmill, report, write_pfm
from test_captures import IMAGES, LAMPS, save
from test_split_rules import noise, scenes, split, write

from lightmill import read_image

NAMES = ["Été 1/café A.pfm", "Été 1/Łódź B.pfm", "naïve C.pfm"]
SPELLINGS = {
    "composed": lambda text: unicodedata.normalize("NFC", text),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "capitals": str.upper,
    "backslashes": lambda text: text.replace("/", "\\"),
}
PAIRS = [("composed", other) for other in SPELLINGS] + [("decomposed", "composed")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(("disk", "typed"), PAIRS)
def test_a_list_and_a_table_find_names_however_they_are_spelled(tmp_path, disk, typed, encoding):
    real, names = ([SPELLINGS[how](name) for name in NAMES] for how in (disk, typed))
    write(tmp_path, [*real, "other.pfm"])
    (tmp_path / "list.txt").write_text("\r\n".join(names), encoding)
    assert sorted(split(tmp_path / "list.txt")) == sorted(real)

    places = [SPELLINGS[disk]("Genève"), SPELLINGS[typed]("Genève"), "Bern"]
    table = "".join(f"{name}\t{place}\r\n" for name, place in zip(names, places, strict=True))
    (tmp_path / "table.txt").write_text("file\tgroup\r\n" + table, encoding)
    groups = scenes(split(tmp_path, table=tmp_path / "table.txt"))
    assert sorted(real[:2]) in groups and len(groups) == 3

    kept = report("split", tmp_path, "--exclude", tmp_path / "list.txt")["sources"]
    assert [source["path"] for source in kept] == ["other.pfm"]


def test_of_names_that_differ_only_in_case_none_is_guessed(tmp_path):
    write(tmp_path, ["sky.pfm", "SKY.pfm"])
    (tmp_path / "list.txt").write_text("SKY.pfm\n")
    assert list(split(tmp_path / "list.txt")) == ["SKY.pfm"]
    (tmp_path / "list.txt").write_text("Sky.pfm\n")
    assert "Sky.pfm: cannot open" in lightmill("split", tmp_path / "list.txt", status=1).stderr


def packed(folder, disk, typed, row, encoding="utf-8"):
    names = [f"scène {i}.pfm" for i in range(len(LAMPS))]
    save(folder, IMAGES, [SPELLINGS[disk](name) for name in names])
    lines = [row(SPELLINGS[typed](n), *lamp) for n, lamp in zip(names, LAMPS, strict=True)]
    (folder / "lights.txt").write_text("\r\n".join(reversed(lines)), encoding)
    sky, picture = write_pfm(folder.parent / "sky.pfm", noise(0)), folder.parent / "relit.pfm"
    lightmill("relight", folder, "--panorama", sky, "-o", picture)
    return picture.read_bytes()


def plain(name, *lamp):
    return " ".join(map(str, [name, *lamp]))


def typeset(name, *lamp):
    cells = [str(x).replace(".", ",").replace("-", "\N{MINUS SIGN}") for x in lamp]
    return "\t".join([name, *cells])


@pytest.mark.parametrize(("disk", "typed"), PAIRS)
def test_a_light_table_from_another_system(tmp_path, disk, typed):
    expected = packed(tmp_path / "a", "composed", "composed", plain)
    assert packed(tmp_path / "b", disk, typed, typeset, "utf-16") == expected


def test_a_mesh_finds_its_material_and_picture_in_any_letter_case(tmp_path):
    corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\n"
    (tmp_path / "a.obj").write_text(f"mtllib A.MTL\nusemtl m\n{corners}f 1/1 2/2 3/3\n")
    (tmp_path / "a.mtl").write_text("newmtl m\nmap_Kd Maps\\RED.PFM\n")
    (tmp_path / "maps").mkdir()
    write_pfm(tmp_path / "maps/red.pfm", np.full((2, 2, 3), [0.5, 0, 0]))
    words = "--lights", 4, "--size", "16x16", "--material", "matte", "-o", tmp_path / "out"
    lightmill("stage", tmp_path / "a.obj", *words)
    albedo = read_image(tmp_path / "out/albedo.exr")
    np.testing.assert_allclose(albedo.max(axis=(0, 1))[:3], [0.5, 0, 0], atol=0.01)


@pytest.fixture(scope="module")
def turkish(tmp_path_factory):
    """A locale with decimal commas, in which "I" is not the capital of "i"."""
    folder = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", folder / "tr"], check=True)
    return {"LOCPATH": str(folder), "LC_ALL": "tr"}


CONFIG = """\
base: dual-camera
fields: [ID, "*/IMAGE"]
cameras:
  front: {size: 12x16, fov: "UNIFORM(60.5, 70.25)", gamma: 2.4}
  back: {size: 12x16, fov: 100.5}
splits: {table: table.csv, val: 0.25, test: 0.25}
"""


def prepare(folder):
    write(folder / "in", [f"{name}.pfm" for name in "IJKL"])
    lightmill("convert", folder / "in/I.pfm", "-o", folder / "in/I.TIF")
    (folder / "in/I.pfm").unlink()
    (folder / "table.csv").write_text("FILE;SPLIT\ni.tif;TRAIN\n")
    (folder / "a.yaml").write_text(CONFIG)
    return folder


HOST = """\
#include <locale.h>
#include <stdlib.h>
__attribute__((constructor)) static void start(void) {
    if (!setlocale(LC_ALL, "") || *localeconv()->decimal_point != ',')
        abort();
}
"""
COMMANDS = [
    "gen a.yaml --panoramas in --samples 8 --out corpus",
    "audit corpus -o audit.html",
    "export corpus -o samples",
    "stage sphere --lights 6 --size 16x16 --fov 30.5 -o capture",
    "relight capture --panorama in/I.TIF --yaw 10.5 -o relit.hdr",
    "mesh depth.pfm --intrinsics 50.5,50.5,32,16 -o mesh.obj",
]


def test_a_c_program_that_sets_a_locale_writes_the_same_files(turkish, tmp_path):
    host = tmp_path / "host.so"
    subprocess.run(["gcc", "-shared", "-xc", "-", "-o", host], input=HOST, text=True, check=True)
    files = []
    for name, env in ("a", {}), ("b", turkish | {"LD_PRELOAD": str(host)}):
        folder = prepare(tmp_path / name)
        write_pfm(folder / "depth.pfm", np.full((32, 64), 1.5))
        for command in COMMANDS:
            lightmill(*command.split(), cwd=folder, env=os.environ | env, errors="replace")
        # A plan says where the inputs lie.
        made = [path for path in folder.rglob("*.*") if path.is_file() and path.name != "plan.json"]
        files.append({path.relative_to(folder): path.read_bytes() for path in made})
    assert not [path for path in files[0] | files[1] if files[0].get(path) != files[1].get(path)]


PROGRAM = """\
import locale, sys, lightmill
locale.setlocale(locale.LC_ALL, sys.argv[1])
assert locale.localeconv()["decimal_point"] == sys.argv[2]
stream = lightmill.Stream("a.yaml", "in", threads=2)
print(stream.plan, {name: values.tolist() for name, values in stream.read(0, 4).items()})
try:
    lightmill.crop(lightmill.read_image("in/I.TIF"), 400.5, (4, 4))
except lightmill.UsageError as error:
    print(error)
assert locale.localeconv()["decimal_point"] == sys.argv[2]
"""


def test_python_with_a_locale_streams_the_same_samples(turkish, tmp_path):
    env = os.environ | {"LOCPATH": turkish["LOCPATH"], "PYTHONPATH": str(ROOT / "python")}
    prepare(tmp_path)
    plain, local = (
        subprocess.check_output([sys.executable, "-c", PROGRAM, *words], cwd=tmp_path, env=env)
        for words in (["C", "."], ["tr", ","])
    )
    assert b"400.5" in plain and local == plain
