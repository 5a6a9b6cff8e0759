"""Damaged and hostile files get a clear refusal, within a cap on memory and on processor time."""

import io
import json
import os
import resource
import shutil
import struct
import subprocess
import zlib

import h5py
import numpy as np
import OpenEXR
import pytest
from PIL import Image
from support import COMMAND, ROOT, write_pfm

STORED = ROOT / "tests" / "stored" / "corpus-1"


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))


def capped(*words):
    # Only a command that waits on a pipe meets the timeout. Threads' stacks count as memory.
    return subprocess.run(
        ["taskset", "-c", str(min(os.sched_getaffinity(0))), COMMAND, *map(str, words)],
        capture_output=True,
        text=True,
        preexec_fn=cap,
        timeout=120,
    )


def refused(words, *parts):
    done = capped(*words)
    assert done.returncode in (1, 2), done.stderr
    assert all(part in done.stderr for part in parts), done.stderr


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_pfm("sky.pfm", np.ones((8, 16, 3)))


def small(kind):
    Image.new("RGB", (77, 55)).save(file := io.BytesIO(), kind)
    return file.getvalue()


def png(width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + small("png")[24:29]
    return small("png")[:12] + header + struct.pack(">I", zlib.crc32(header)) + small("png")[33:]


def jpeg(width, height):
    size = struct.pack(">HH", min(height, 65500), min(width, 65500))
    return small("jpeg").replace(struct.pack(">HH", 55, 77), size)


def tiff(width, height):
    tags = {256: width, 257: height, 258: 8, 262: 1, 273: 8, 278: height, 279: 1}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries + bytes(4)


def exr(width, height):
    OpenEXR.File({}, {"Y": np.zeros((55, 77), "f2")}).write("small.exr")
    with open("small.exr", "rb") as file:
        return file.read().replace(
            struct.pack("<ii", 76, 54), struct.pack("<ii", width - 1, height - 1)
        )


CLAIMS = {
    "a.exr": exr,
    "a.hdr": lambda w, h: f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {h} +X {w}\n1234".encode(),
    "a.jpg": jpeg,
    "a.pfm": lambda w, h: f"PF\n{w} {h}\n-1\n1234".encode(),
    "a.png": png,
    "a.tif": tiff,
}


@pytest.mark.parametrize("size", [(32768, 16384), (60000, 30000), (1 << 29, 1 << 28)], ids=str)
@pytest.mark.parametrize("name", CLAIMS)
def test_a_header_that_claims_a_gigantic_image(tmp_path, name, size):
    (tmp_path / name).write_bytes(CLAIMS[name](*size))
    done = capped("convert", name, "-o", "b.pfm")
    assert done.returncode == 1 and name in done.stderr, done.stderr
    assert "memory" not in done.stderr
    assert "damaged" in done.stderr or "pixels" in done.stderr, done.stderr


def test_an_attribute_that_hides_a_gigantic_one(tmp_path):
    hidden = b"b\0string\0" + struct.pack("<I", 2**31 - 1)
    padded = b"a\0int\0" + struct.pack("<II", 4 + len(hidden), 0) + hidden
    (tmp_path / "a.exr").write_bytes(exr(77, 55).replace(b"channels", padded + b"channels"))
    refused(["convert", "a.exr", "-o", "b.pfm"], "a.exr", "wrong size")


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BOMB, "values"),
        ("a: &a [*a]", "*a"),
        ("a: " + "[" * 100_000, "deep"),
        ("base: a.yaml", "loop"),
    ],
    ids=["aliases", "an alias of itself", "nesting", "its own base"],
)
def test_a_config_that_would_grow_without_end(tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    refused(["config", "a.yaml"], "a.yaml", message)


STAGE = ["--lights", "4", "--size", "16x16", "--samples", "1", "-o", "out"]
READERS = {
    "picture": ("a.exr", "convert {} -o b.pfm"),
    "picture in a folder": ("in/a.exr", "split in"),
    "list": ("a.txt", "split {}"),
    "config": ("a.yaml", "config {}"),
    "tag table": ("a.csv", "split sky.pfm --set splits.table={}"),
    "exclusions": ("a.csv", "split sky.pfm --exclude {}"),
    "light table": ("in/lights.lp", "pack in -o a.lmpack"),
    "pack": ("a.lmpack", "relight {} --panorama sky.pfm -o b.pfm"),
    "poses": ("a.csv", "stitch {} -o b.pfm"),
    "mesh": ("a.obj", "stage {} -o out"),
    "manifest": ("in/corpus.json", "inspect in"),
    "plan": ("in/plan.json", "status in"),
    "shard": ("a.h5", "inspect {}"),
    "bundle": ("a.json", "remake {} --panoramas sky.pfm --out out"),
}


@pytest.mark.parametrize("reader", READERS)
def test_a_named_pipe_is_not_waited_for(tmp_path, reader):
    name, command = READERS[reader]
    (tmp_path / "in").mkdir()
    os.mkfifo(name)
    refused(command.format(name).split(), name, "not a regular file")


@pytest.mark.parametrize("reader", READERS)
def test_a_loop_of_links(tmp_path, reader):
    name, command = READERS[reader]
    (tmp_path / "in").mkdir()
    (tmp_path / name).symlink_to(tmp_path / "back")
    (tmp_path / "back").symlink_to(tmp_path / name)
    refused(command.format(name).split(), os.path.basename(name))


def mesh(far=1):
    corners = f"v 0 0 0\nv {far} 0 0\nv 0 {far} 0\nvt 0 0\nvt 1 0\nvt 0 1\n"
    return f"mtllib a.mtl\nusemtl m\n{corners}f 1/1 2/2 3/3\n"


@pytest.mark.parametrize("name", ["a.mtl", "a.png"])
@pytest.mark.parametrize("command", [["stage", *STAGE], ["face", "build", "b.obj", "-o", "a.h5"]])
def test_a_named_pipe_that_a_mesh_names(tmp_path, command, name):
    (tmp_path / "a.obj").write_text(mesh())
    (tmp_path / "b.obj").write_text(mesh(2))
    os.mkfifo(name)
    if name != "a.mtl":
        (tmp_path / "a.mtl").write_text("newmtl m\nmap_Kd a.png\n")
    refused([*command, "a.obj"], name, "not a regular file")


@pytest.mark.parametrize("far", ["2e12", "2e18", "3e38", "1e39", "nan"])
def test_a_mesh_beyond_what_the_tracer_takes(tmp_path, far):
    (tmp_path / "a.obj").write_text(mesh(far))
    refused(["stage", "a.obj", *STAGE], "a.obj", "beyond 1e+12")


def test_a_mesh_at_the_limit_looks_as_a_small_one_does(tmp_path):
    pictures = []
    for far in 1, 9e11:
        (tmp_path / "a.obj").write_text(mesh(far))
        done = capped("stage", "a.obj", "--size", "16x16", "--panorama", "sky.pfm", "-o", "a.png")
        assert done.returncode == 0, done.stderr
        pictures.append(np.array(Image.open("a.png"), int))
    assert pictures[0].any()
    # In codes. Rounding sends some paths another way.
    assert np.abs(pictures[0] - pictures[1]).mean() < 0.5


@pytest.mark.parametrize("kind", ["ascii", "binary_little_endian"])
@pytest.mark.parametrize("count", [10**8, 4 * 10**9])
def test_a_mesh_that_claims_more_than_it_holds(tmp_path, kind, count):
    axes = "".join(f"property float {axis}\n" for axis in "xyz")
    header = f"ply\nformat {kind} 1.0\nelement vertex {count}\n{axes}end_header\n"
    (tmp_path / "a.ply").write_text(header + "0 0 0\n" * 4)
    refused(["stage", "a.ply", *STAGE], "a.ply", "claims more")


@pytest.fixture
def corpus(tmp_path):
    return shutil.copytree(STORED / "lighting", tmp_path / "corpus")


@pytest.mark.parametrize("path", ["../a.h5", "train/../../a.h5", "{folder}/a.h5", ".."])
@pytest.mark.parametrize("command", ["inspect corpus", "export corpus -o out"])
def test_a_manifest_whose_shard_lies_outside(tmp_path, corpus, command, path):
    shutil.copy(corpus / "train/shard-00000.h5", "a.h5")
    manifest = json.loads((corpus / "corpus.json").read_text())
    manifest["splits"]["train"]["shards"][0]["path"] = path.format(folder=tmp_path)
    (corpus / "corpus.json").write_text(json.dumps(manifest))
    refused(command.split(), "corpus.json", "outside the corpus's folder")


@pytest.mark.parametrize("key", ["name", "image", "matte", "map"])
def test_an_ensemble_whose_file_lies_outside(tmp_path, key):
    label = dict.fromkeys(["name", "image", "matte", "map"], "a.png") | {key: "../sky.pfm"}
    label |= dict.fromkeys(["image_hash", "matte_hash"], "0" * 32)
    label |= dict.fromkeys(["width", "height", "disagreement", "members"], 1)
    manifest = {"format": "lightmill ensemble 1", "members": 1, "photographs": [label]}
    (tmp_path / "in").mkdir()
    (tmp_path / "in/ensemble.json").write_text(json.dumps(manifest))
    refused(["matte", "review", "in"], "ensemble.json", "outside")


def link(shard, pipe):
    shard["gain"] = h5py.ExternalLink(pipe, "gain")


def link_at_one_remove(shard, pipe):
    shard["far"] = h5py.ExternalLink(pipe, "/")
    shard["gain"] = h5py.SoftLink("/far/gain")


def external_values(shard, pipe):
    shard.create_dataset("gain", (8,), "f4", external=pipe)


def virtual(shard, pipe):
    layout = h5py.VirtualLayout((8,), "f4")
    layout[:] = h5py.VirtualSource(pipe, "gain", (8,))
    shard.create_virtual_dataset("gain", layout)


@pytest.mark.parametrize("change", [link, link_at_one_remove, external_values, virtual])
def test_a_shard_that_leads_to_another_file(tmp_path, corpus, change):
    with h5py.File(corpus / "train/shard-00000.h5", "r+") as shard:
        del shard["gain"]
        change(shard, str(tmp_path / "pipe"))
    os.mkfifo("pipe")
    refused(["export", "corpus", "-o", "out"], "shard-00000.h5", "'gain'", "another file")
