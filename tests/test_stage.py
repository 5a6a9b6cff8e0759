"""The virtual light stage: its files, its meshes, and its agreement with path tracing."""

import base64
import io
import json
import signal
import subprocess
import time

import agreement
import numpy as np
import OpenEXR
import pytest
import sphere
from PIL import Image
from support import COMMAND, DATA, lightmill, needs_data, read_pfm, write_pfm

CORNERS = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], "<f4")
CARD = "".join(f"v {x} {y} 0\nvt {x / 2 + 0.5} {y / 2 + 0.5}\n" for x, y, _ in CORNERS)
CARD += "f 1/1 2/2 3/3 4/4\n"
QUADRANTS = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]], np.uint8)


def read_exr(path):
    with OpenEXR.File(str(path)) as file:
        return next(iter(file.channels().values())).pixels.astype(float)


def stage(mesh, out, *words, lights=4, size="32x32", **options):
    return lightmill(
        "stage", mesh, "-o", out, "--lights", lights, "--size", size, *words, **options
    )


def table(folder):
    return np.loadtxt(folder / "lights.lp", skiprows=1, usecols=(1, 2, 3), ndmin=2)


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels.repeat(8, 0).repeat(8, 1)).save(file, "png")
    return file.getvalue()


def test_each_cameras_lights_shade_its_normals(tmp_path):
    stage("sphere", tmp_path, "--camera", "0", "--camera", "40,-15", "--person", "Ball", lights=6)
    camera = tmp_path / "cam1"
    about = json.loads((camera / "capture.json").read_text())
    assert (about["fov"], about["person"]) == (30, "Ball")
    np.testing.assert_allclose(about["rotation"], sphere.pose(40, -15), atol=1e-9)
    np.testing.assert_allclose(
        table(camera), table(tmp_path / "cam0") @ about["rotation"], atol=1e-6
    )
    alpha, normals = read_exr(camera / "alpha.exr"), read_exr(camera / "normals.exr")
    assert normals[16, 26, 0] > 0.5 and normals[5, 16, 1] > 0.5
    assert ((alpha > 0) & (alpha < 1)).sum() > 60
    for i, lamp in enumerate(table(camera)):
        expected = np.maximum(normals @ lamp, 0) * alpha
        np.testing.assert_allclose(
            read_exr(camera / f"light_{i:03}.exr")[..., 1], expected, atol=0.03
        )
    ratio = read_exr(camera / "silhouette.exr") / read_exr(camera / "plate.exr")
    np.testing.assert_allclose(1 - ratio[..., 0], alpha, atol=1e-5)


def write_named_obj(folder):
    (folder / "maps").mkdir()
    (folder / "maps" / "paint.png").write_bytes(png(QUADRANTS))
    (folder / "card.mtl").write_text("newmtl paint\nKd 0.6 0.6 0.6\nmap_Kd maps\\paint.png\n")
    (folder / "card.obj").write_text("mtllib card.mtl\nusemtl paint\n" + CARD)
    return folder / "card.obj"


def write_bare_obj(folder):
    (folder / "color.png").write_bytes(png(QUADRANTS))
    (folder / "card.obj").write_text(CARD)
    return folder / "card.obj"


def write_gltf(folder):
    def uri(kind, data):
        return f"data:{kind};base64,{base64.b64encode(data).decode()}"

    positions = CORNERS[[0, 1, 2, 0, 2, 3]]
    data = positions.tobytes() + (positions[:, :2] * [0.5, -0.5] + 0.5).astype("<f4").tobytes()
    floats = {"bufferView": 0, "componentType": 5126, "count": 6}
    primitive = {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": uri("image/png", png(QUADRANTS))}],
        "buffers": [{"uri": uri("application/octet-stream", data), "byteLength": len(data)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [floats | {"type": "VEC3"}, floats | {"type": "VEC2", "byteOffset": 72}],
    }
    (folder / "card.gltf").write_text(json.dumps(document))
    return folder / "card.gltf"


@pytest.mark.parametrize("write", [write_named_obj, write_bare_obj, write_gltf])
def test_a_texture_is_found_and_lies_upright(tmp_path, write):
    stage(write(tmp_path), tmp_path / "out", "--whole")
    albedo = read_exr(tmp_path / "out" / "albedo.exr")
    np.testing.assert_allclose(albedo[10:22:11, 10:22:11], QUADRANTS / 255, atol=0.01)


def test_a_normal_map_tilts_right_and_up(tmp_path):
    (tmp_path / "tilt.png").write_bytes(png(np.array([[[166, 191, 231]]], np.uint8)))
    stage(write_bare_obj(tmp_path), tmp_path / "out", "--normal-map", tmp_path / "tilt.png")
    normal = read_exr(tmp_path / "out" / "normals.exr")[16, 16]
    np.testing.assert_allclose(normal, [0.3, 0.5, 0.812], atol=0.01)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a mesh"),
        ("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", "not a mesh"),
        ("v 0 0 0\nv 1 0 0\nv 0 1 0\nl 1 2 3\n", "no faces"),
        ("v 0 0 0\nv nan 0 0\nv 0 1 0\nf 1 2 3\n", "finite"),
        ("v 1 1 1\nv 1 1 1\nv 1 1 1\nf 1 2 3\n", "no size"),
    ],
)
def test_a_bad_mesh_is_named(tmp_path, text, cause):
    (tmp_path / "bad.obj").write_text(text)
    message = stage(tmp_path / "bad.obj", tmp_path / "out", status=1).stderr
    assert "bad.obj" in message and cause in message
    assert not (tmp_path / "out").exists()


def test_other_files_are_left_alone(tmp_path):
    (tmp_path / "alpha.exr").write_text("mine")
    assert "already there" in stage("sphere", tmp_path, status=2).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_an_interrupted_run_leaves_no_capture(tmp_path):
    words = [COMMAND, "stage", "sphere", "--lights=4096", "--size=128x128", "-o", tmp_path / "out"]
    with subprocess.Popen(words, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None and not list(tmp_path.glob(".*/light_*")):
            time.sleep(0.01)
        run.send_signal(signal.SIGINT)
    assert run.returncode != 0
    assert not list(tmp_path.glob("*/*"))


def test_a_mirror_ball_shows_what_is_behind_the_camera(tmp_path):
    sky = write_pfm(tmp_path / "sky.pfm", 1 + sphere.directions(128, 64))
    mirror = ("--material", "mirror", "--camera", "25,10")
    stage("sphere", tmp_path / "ball", *mirror, lights=331, size="33x33")
    lighting = ("--panorama", sky, "--yaw", 70)
    lightmill("relight", tmp_path / "ball", *lighting, "-o", tmp_path / "relit.pfm")
    stage("sphere", tmp_path / "traced.pfm", *mirror, *lighting, size="33x33")
    for name, tolerance in ("traced", 0.02), ("relit", 0.1):
        centre = read_pfm(tmp_path / f"{name}.pfm")[15:18, 15:18].mean((0, 1))
        np.testing.assert_allclose(centre, 1 + sphere.pose(70)[:, 2], atol=tolerance)


def test_threads_do_not_change_a_hairy_bust(tmp_path):
    for threads in 1, 3:
        stage("bust", tmp_path / f"{threads}.lmpack", "--hair", "cropped", "--threads", threads)
    assert (tmp_path / "1.lmpack").read_bytes() == (tmp_path / "3.lmpack").read_bytes()


@needs_data
def test_relighting_a_scan_agrees_with_path_tracing(tmp_path):
    sitting = agreement.Sitting(tmp_path, 48, "--hair", "short", "--hair-colour", "brown")
    assert sitting.decibels(DATA / "panoramas" / "lebombo_1k.hdr", 120) > 35
    sunny = agreement.blur(DATA / "panoramas" / "rooitou_park_1k.hdr", tmp_path)
    assert sitting.decibels(sunny, 200) > 30


def test_a_given_table_places_the_lamps(tmp_path):
    (tmp_path / "rig.txt").write_text("0 -130 0\n30 0 40\n")
    stage("sphere", tmp_path / "ball", "--axes", "x,-y,z", lights=tmp_path / "rig.txt")
    np.testing.assert_allclose(table(tmp_path / "ball"), [[0, 1, 0], [0.6, 0, 0.8]], atol=1e-6)
    overhead = read_exr(tmp_path / "ball" / "light_000.exr")
    assert overhead[:16].mean() > 0.2 and overhead[17:].max() == 0


def test_skin_has_a_white_highlight_towards_the_lamp(tmp_path):
    (tmp_path / "rig.txt").write_text("0.8 0 0.6\n")
    for name, words in ("shiny", ["--roughness", 0.3]), ("dull", ["--specular", 0]):
        stage("sphere", tmp_path / name, "--material", "skin", *words, lights=tmp_path / "rig.txt")
    shine = read_exr(tmp_path / "shiny/light_000.exr") - read_exr(tmp_path / "dull/light_000.exr")
    peak = np.unravel_index(shine[..., 1].argmax(), (32, 32))
    halfway = np.array([1, 0, 2]) / np.sqrt(5)
    assert read_exr(tmp_path / "shiny/normals.exr")[peak] @ halfway > 0.98
    assert shine[peak].min() > 0.9 * shine[peak].max() > 0.1
