"""The insertion recipe: its samples against closed forms, its objects' splits, and the commands."""

import json
import shutil
from itertools import product

import cv2
import h5py
import numpy as np
import pytest
from corpora import contents, write_skies
from support import DATA, lightmill, needs_data, report, write_pfm

import lightmill as lm

QUICK = ("camera.size=24x16", "map.size=32x16", "tracing={samples: 2, beams: 8}", "subject_run=1")
DIFFUSE = "object.materials={diffuse: 1, glossy: 0, mirror: 0}"
CLOSE = ("camera.size=96x72", "extra_fields=[hdr_*]", "map.size=128x64", "object.span=0.5")
SUN_TEXEL = 70, 180


def gen(skies, subjects, out, samples, *settings, more=(), status=0):
    words = [word for place in subjects for word in ("--subjects", place)]
    words += [word for setting in settings for word in ("--set", setting)]
    return lightmill(
        *("gen", "insertion", "--panoramas", skies, "--out", out, "--samples", samples),
        *(*words, *more),
        status=status,
    )


def made(tmp_path, sky, subject, samples, *settings):
    gen(write_pfm(tmp_path / "sky.pfm", sky), [subject], tmp_path / "made", samples, *settings)
    return list(lm.Corpus(tmp_path / "made", "train"))


def subjects_of(corpus):
    listed = json.loads((corpus / "corpus.json").read_text())["subjects"]
    return {subject["path"]: subject for subject in listed}


def paint(value):
    return f"object.paint={{saturation: 0, value: {value}}}"


def rays(sample, dx=0.5, dy=0.5):
    """In the map frame, of length 1 along the camera's axis."""
    fx, fy, cx, cy = sample["camera/intrinsics"].astype(float)
    rows, columns = np.indices(sample["alpha"].shape)
    own = np.stack([(columns + dx - cx) / fx, (cy - rows - dy) / fy, -np.ones(rows.shape)], -1)
    return own @ sample["camera/rotation"].T.astype(float)


def ball_of(sample):
    radius = float(sample["object/size"]) / 2
    return sample["object/position"] + np.array([0, radius, 0]), radius


def meet_ball(sample, origins, ways):
    """How far along each ray the sphere is, or NaN."""
    centre, radius = ball_of(sample)
    a, b = (ways**2).sum(-1), ((centre - origins) * ways).sum(-1)
    with np.errstate(invalid="ignore"):
        return (b - np.sqrt(b**2 - a * (((centre - origins) ** 2).sum(-1) - radius**2))) / a


def meet_ground(sample, ways):
    return np.where(ways[..., 1] < 0, sample["object/position"][1] / ways[..., 1], np.nan)


def over_pixel(value):
    return np.mean([value(x, y) for x, y in product((np.arange(6) + 0.5) / 6, repeat=2)], 0)


def direction(row, column, height):
    down, around = (row + 0.5) / height * np.pi, ((column + 0.5) / (2 * height) - 0.5) * 2 * np.pi
    return np.array([np.sin(down) * np.sin(around), np.cos(down), -np.sin(down) * np.cos(around)])


def sun_of(sample):
    return direction(*SUN_TEXEL, 256) @ sample["rotation"]


@pytest.fixture(scope="module")
def sunlit(tmp_path_factory):
    """A sphere under one sun and a black sky, in direct light; some samples are mirrored."""
    sky = np.zeros((256, 512, 3))
    sky[SUN_TEXEL] = 3e4, 2e4, 1e4
    sky[128:] = 0.05
    settings = *CLOSE, DIFFUSE, paint(0.5), "tracing.bounces=1", "far=8", "pose.roll=[-30, 30]"
    samples = made(tmp_path_factory.mktemp("sunlit"), sky, "builtin/sphere", 6, *settings)
    assert {round(np.linalg.det(sample["rotation"])) for sample in samples} == {-1, 1}
    return samples


def test_the_mask_is_the_spheres_outline(sunlit):
    for s in sunlit:
        truth = over_pixel(lambda x, y, s=s: meet_ball(s, 0, rays(s, x, y)) > 0)
        assert np.abs(s["alpha"] / 65535 - truth).max() < 0.15
        assert s["alpha"].sum() / 65535 == pytest.approx(truth.sum(), rel=0.005)
        assert truth.sum() == pytest.approx(np.pi * 18**2, rel=0.2)


def test_depth_and_normals_are_the_spheres_and_the_grounds(sunlit):
    for s in sunlit:
        ways, (centre, radius) = rays(s), ball_of(s)
        on_ball, on_ground = meet_ball(s, 0, ways), meet_ground(s, ways)
        inside, clear = s["alpha"] == 65535, s["alpha"] == 0
        assert np.abs(s["depth"] - on_ball)[inside].max() < 0.01 * radius
        normals = s["normals"] @ s["camera/rotation"].T
        assert np.abs(normals - (ways * on_ball[..., None] - centre) / radius)[inside].max() < 0.01
        near = clear & (on_ground < 7.99)
        np.testing.assert_allclose(s["depth"][near], on_ground[near], rtol=1e-4)
        assert np.abs(normals[near] - [0, 1, 0]).max() < 0.002
        beyond = clear & ~(on_ground < 8.01)
        assert not s["depth"][beyond].any() and not s["normals"][beyond].any()
    assert any((s["depth"] == 0).any() for s in sunlit)


def test_the_suns_shadow_is_the_spheres_ellipse(sunlit):
    for s in sunlit:

        def shaded(x, y, s=s):
            ways = rays(s, x, y)
            return meet_ball(s, ways * meet_ground(s, ways)[..., None], sun_of(s)) > 0

        truth, shadow = over_pixel(shaded), s["shadow"] / 65535
        assert shadow.max() == 1 and truth.sum() > 100
        assert shadow.sum() == pytest.approx(truth.sum(), rel=0.01)
        assert np.abs(shadow - truth).max() < 0.35
        assert np.abs(shadow - truth).sum() < 0.03 * truth.sum()


def test_the_image_is_the_background_less_the_shadow_and_lambert_on_the_sphere(sunlit):
    flux = np.array([3e4, 2e4, 1e4]) * (np.pi / 256) ** 2 * np.sin(70.5 / 256 * np.pi)
    for s in sunlit:
        clear, inside = s["alpha"] == 0, s["alpha"] == 65535
        dimmed = s["hdr_background"] * (1 - s["shadow"][..., None] / 65535)
        np.testing.assert_allclose(s["hdr_image"][clear], dimmed[clear], rtol=2e-3, atol=1e-4)
        untouched = clear & (s["shadow"] == 0)
        assert (s["image"] == s["background"])[untouched].all()
        facing = np.maximum(s["normals"] @ s["camera/rotation"].T @ sun_of(s), 0)
        truth = 0.5 / np.pi * facing[..., None] * flux
        assert np.abs(s["hdr_image"] / s["gain"] - truth)[inside].mean() < 0.005 * flux[0] / np.pi
        np.testing.assert_allclose(s["lights"][0, :3], sun_of(s), atol=0.01)
        np.testing.assert_allclose(s["lights"][0, 3:6], flux * s["gain"], rtol=0.01)


def test_an_even_sky_is_blocked_by_the_spheres_form_factor(tmp_path):
    for s in made(
        tmp_path, np.ones((64, 128, 3)), "builtin/sphere", 2, *CLOSE, "tracing.bounces=1"
    ):
        ways, (centre, radius) = rays(s), ball_of(s)
        distance = np.linalg.norm(ways * meet_ground(s, ways)[..., None] - centre, axis=-1)
        error = s["shadow"] / 65535 - np.nan_to_num((radius / distance) ** 3)
        assert np.abs(error).max() < 0.04 and np.abs(error).mean() < 0.003


@pytest.mark.parametrize("solid", ["sphere", "table"])
def test_a_white_object_vanishes_in_a_furnace(tmp_path, solid):
    """It sends to the ground just what it blocks, and the ground sends that back."""
    settings = *CLOSE, DIFFUSE, paint(1)
    (s,) = made(tmp_path, np.ones((32, 64, 3)), f"builtin/{solid}", 1, *settings)
    ratio = s["hdr_image"][..., 1] / s["hdr_background"][..., 1]
    shaded = (s["shadow"] > 0.1 * 65535) & (s["alpha"] == 0)
    assert ratio[s["alpha"] > 0].mean() == pytest.approx(1, abs=0.01)
    assert shaded.sum() > 100 and ratio[shaded].mean() == pytest.approx(1, abs=0.015)
    assert np.abs(ratio - 1)[shaded].mean() < 0.04


def test_a_mirror_ball_shows_the_map_above_and_the_panoramas_ground_below(tmp_path):
    rows, columns = np.indices((64, 128))
    sky = np.moveaxis(1 + 0.8 * direction(rows, columns, 64), 0, -1)
    sky[32:] *= 0.3
    mirror = "object.materials={diffuse: 0, glossy: 0, mirror: 1}"
    for s in made(tmp_path, sky, "builtin/sphere", 3, *CLOSE, mirror):
        inside = s["alpha"] == 65535
        ways, normals = rays(s)[inside], s["normals"][inside] @ s["camera/rotation"].T
        points, shown = ways * s["depth"][inside, None], s["hdr_image"][inside] / s["gain"]
        out = ways - 2 * (ways * normals).sum(-1, keepdims=True) * normals
        out /= np.linalg.norm(out, axis=-1, keepdims=True)
        up = out[:, 1] > 0.2
        assert np.abs(shown - (1 + 0.8 * out @ s["rotation"].T))[up].mean() < 0.02
        seen = points + out * ((s["object/position"][1] - points[:, 1]) / out[:, 1])[:, None]
        away = np.linalg.norm(seen - s["object/position"], axis=-1) > 1.5 * s["object/size"]
        seen /= np.linalg.norm(seen, axis=-1, keepdims=True)
        floor = 0.3 * (1 + 0.8 * seen @ s["rotation"].T)
        assert np.abs(shown - floor)[away & (out[:, 1] < -0.15)].mean() < 0.02


def test_denoising_brings_the_object_nearer_to_its_converged_picture(tmp_path):
    sky = np.random.default_rng(0).gamma(0.3, 1, (32, 64, 3))
    pictures = []
    for name, tracing in ("on", "true"), ("off", "false"), ("long", "false, samples: 256"):
        (tmp_path / name).mkdir()
        settings = *CLOSE, DIFFUSE, f"tracing={{denoise: {tracing}}}"
        (s,) = made(tmp_path / name, sky, "builtin/bowl", 1, *settings)
        pictures.append(s["hdr_image"] / s["gain"])
    smooth, grainy, truth = (picture[s["alpha"] == 65535] for picture in pictures)
    assert (smooth - truth).std() < 0.7 * (grainy - truth).std()
    assert smooth.mean() == pytest.approx(truth.mean(), rel=0.01)


@pytest.mark.parametrize("lit_rows", [slice(16, None), slice(0, 1)])
def test_a_black_sky_or_floor_gives_finite_samples(tmp_path, lit_rows):
    sky = np.zeros((32, 64, 3))
    sky[lit_rows] = 1, 0, 0
    settings = *QUICK, "extra_fields=[hdr_*]", "pose.pitch=choice(0, -90)", "object.y=[0, 1]"
    for sample in made(tmp_path, sky, "builtin", 12, *settings, "object.span=[0.02, 1]"):
        assert all(np.isfinite(values).all() for values in sample.values())


def box(sides, cuts=1):
    """Triangles as corners; each face is cut into a grid."""
    triangles = []
    for axis, high, i, j in product(range(3), (0, 1), range(cuts), range(cuts)):
        steps = (0, 0), (1, 0), (1, 1), (0, 1)
        a, b, c, d = (np.roll([high, (i + u) / cuts, (j + v) / cuts], axis) for u, v in steps)
        triangles += [[a, b, c], [a, c, d]] if high else [[a, c, b], [a, d, c]]
    return np.array(triangles) * sides


def write_obj(path, triangles):
    path.parent.mkdir(exist_ok=True)
    lines = [f"v {x} {y} {z}" for x, y, z in triangles.reshape(-1, 3)]
    lines += [f"f {i + 1}/1 {i + 2}/1 {i + 3}/1" for i in range(0, len(lines), 3)]
    path.write_text("\n".join(["vt 0.5 0.5", *lines, ""]))
    return path


def write_stl(path, triangles):
    records = np.zeros(len(triangles), [("n", "<f4", 3), ("v", "<f4", (3, 3)), ("a", "<u2")])
    records["v"] = triangles
    path.write_bytes(bytes(80) + len(triangles).to_bytes(4, "little") + records.tobytes())
    return path


SIDES = [(1, height, depth) for height in (0.1, 0.3, 0.55, 1) for depth in (1.4, 2, 3.5)]


def disguised(sides):
    turn = cv2.Rodrigues(np.array([0.3, 1.0, -0.5]))[0]
    return box(sides, 3) @ turn * 250 + 40


@pytest.fixture(scope="module")
def skies(tmp_path_factory):
    return write_skies(tmp_path_factory.mktemp("skies"))


@pytest.fixture(scope="module")
def meshes(tmp_path_factory):
    """Twelve boxes, each also in another format, size, pose and tessellation."""
    folder = tmp_path_factory.mktemp("meshes")
    for i, sides in enumerate(SIDES):
        write_obj(folder / f"box{i}.obj", box(sides))
        write_stl(folder / f"part{i}.STL", disguised(sides))
    return folder


@pytest.fixture(scope="module")
def corpus(skies, meshes, tmp_path_factory):
    out = tmp_path_factory.mktemp("insertion") / "corpus"
    gen(skies, [meshes, "builtin/torus"], out, 60, *QUICK, "shard_samples=8", more=["--threads", 2])
    return out


def test_no_object_nor_a_copy_of_it_is_in_two_splits(corpus):
    subjects = subjects_of(corpus)
    assert len({subject["person"] for subject in subjects.values()}) == len(SIDES) + 1
    for i in range(len(SIDES)):
        for key in "person", "split":
            assert subjects[f"box{i}.obj"][key] == subjects[f"part{i}.STL"][key]
    listed = list(subjects.values())
    for split in "train", "val", "test":
        assert {listed[s["subject"]]["split"] for s in lm.Corpus(corpus, split)} == {split}


def test_a_sample_shows_the_object_that_it_names(corpus):
    """Every point of its depth lies on that box."""
    paths, checked = list(subjects_of(corpus)), 0
    for s in lm.Corpus(corpus, "train"):
        if paths[s["subject"]].startswith("box"):
            sides = np.array(SIDES[int(paths[s["subject"]][3:-4])])
            points = (rays(s) * s["depth"][..., None] - s["object/position"]) @ s["object/rotation"]
            points = points / s["object/size"] * sides.max() / sides * 2 - [0, 1, 0]
            inside = s["alpha"] == 65535
            np.testing.assert_allclose(
                np.abs(points[inside & (points[..., 1] > -0.99)]).max(-1), 1, atol=0.01
            )
            normals = s["normals"] @ s["camera/rotation"].T @ s["object/rotation"]
            assert (np.abs(normals[inside]).max(-1) > 0.998).all(), "its edges stay sharp"
            checked += inside.sum()
    assert checked > 100


def test_a_copy_that_extends_a_corpus_joins_its_original(corpus, skies, copy, tmp_path):
    held = next(
        p for p, s in subjects_of(corpus).items() if s["split"] == "test" and p[:3] == "box"
    )
    late = write_obj(tmp_path / "late.obj", box(SIDES[int(held[3:-4])], 5)[..., ::-1] * 3)
    gen(skies, [late], copy, 70, *QUICK, "shard_samples=8", more=["--extend"])
    assert subjects_of(copy)["late.obj"]["split"] == "test"
    lightmill("verify", copy, "--replay", 70)


def test_rules_group_and_pin_objects(skies, meshes, tmp_path, out):
    (tmp_path / "test.txt").write_text("box0.obj\n")
    rules = f"splits.subjects={{test_list: {tmp_path}/test.txt}}"
    gen(skies, [meshes], out, 10, *QUICK, rules)
    held = {path for path, subject in subjects_of(out).items() if subject["split"] == "test"}
    assert held == {"box0.obj", "part0.STL"}


def test_tasks_and_threads_change_no_byte(corpus, skies, meshes, out):
    for task in "1/2", "0/2":
        more = ["--task", task, "--threads", 1]
        gen(skies, ["builtin/torus", meshes], out, 60, *QUICK, "shard_samples=8", more=more)
    lightmill("finalize", out)
    shards = [{k: v for k, v in contents(c).items() if k.endswith(".h5")} for c in (corpus, out)]
    assert shards[0] == shards[1] and len(shards[0]) > 6


def test_it_replays_and_is_remade_from_renamed_meshes(corpus, skies, meshes, tmp_path, out):
    lightmill("verify", corpus, "--replay", 60)
    (tmp_path / "moved").mkdir()
    for path in meshes.iterdir():
        shutil.copy(path, tmp_path / "moved" / f"new-{path.name}")
    lightmill("publish", corpus, "-o", tmp_path / "bundle.json")
    inputs = "--panoramas", skies, "--subjects", tmp_path / "moved"
    lightmill("remake", tmp_path / "bundle.json", *inputs, "-o", out)
    assert contents(out)["val/shard-00000.h5"] == contents(corpus)["val/shard-00000.h5"]


def test_audit_sheet_export_and_score_read_it(corpus, tmp_path):
    audit = report("audit", corpus, "-o", tmp_path / "audit.html")
    assert not [finding for finding in audit["findings"] if finding["severity"] == "serious"]
    fields = "--fields", "image", "--fields", "shadow", "--fields", "depth", "--fields", "normals"
    lightmill("sheet", corpus, *fields, "-o", tmp_path / "sheet.png")
    assert cv2.imread(str(tmp_path / "sheet.png")).std() > 20

    lightmill("export", corpus, "--split", "val", "--count", 1, "-o", tmp_path)
    sample = lm.Corpus(corpus, "val")[0]
    described = json.loads((tmp_path / f"{sample['id']}.json").read_text())
    assert described["subject"] == list(subjects_of(corpus))[sample["subject"]]
    for name in "shadow", "depth":
        written = cv2.imread(str(tmp_path / described["files"][name]), cv2.IMREAD_UNCHANGED)
        np.testing.assert_array_equal(written, sample[name])

    test = lm.Corpus(corpus, "test")[:]
    with h5py.File(tmp_path / "predicted.h5", "w") as file:
        file["id"], file["envmap"] = test["id"], 2 * test["envmap"]
    scored = json.dumps(report("score", tmp_path / "predicted.h5", corpus))
    assert "psnr" in scored and scored != json.dumps(
        report("score", corpus, corpus, "--split", "test")
    )


def test_a_stream_gives_the_corpuss_samples(corpus, skies, meshes):
    stored = {int(sample["id"]): sample for sample in lm.Corpus(corpus, "val")}
    settings = dict(setting.split("=") for setting in QUICK)
    subjects = [meshes, "builtin/torus"]
    stream = lm.Stream("insertion", skies, subjects=subjects, split="val", set=settings)
    met = [
        s for s, _ in zip(stream, range(4 * len(stored)), strict=False) if int(s["id"]) in stored
    ]
    assert met
    for sample in met:
        for name, values in stored[int(sample["id"])].items():
            np.testing.assert_array_equal(sample[name], values)


def test_the_up_axis_stands_a_mesh_upright(tmp_path):
    mesh = write_stl(tmp_path / "post.stl", box((1, 1, 5)))
    (s,) = made(tmp_path, np.ones((8, 16, 3)), mesh, 1, *CLOSE, "object.up=z", "tracing.bounces=1")
    heights = (rays(s) * s["depth"][..., None] - s["object/position"])[s["alpha"] == 65535, 1]
    assert heights.max() == pytest.approx(s["object/size"], rel=0.02)


def test_a_texture_is_shown_and_a_change_to_it_is_refused(tmp_path):
    mesh = write_obj(tmp_path / "toy" / "toy_low.obj", box((1, 1, 1)))
    texture = str(tmp_path / "toy" / "toy_texture.png")
    cv2.imwrite(texture, np.full((2, 2, 3), (0, 0, 255), np.uint8))
    (s,) = made(tmp_path, np.ones((8, 16, 3)), mesh, 1, *QUICK, DIFFUSE)
    red, green, _ = s["image"][s["alpha"] == 65535].mean(0)
    assert red > 150 and green < 5 and not s["object/paint"].any()
    cv2.imwrite(texture, np.full((2, 2, 3), 255, np.uint8))
    done = lightmill("verify", tmp_path / "made", "--replay", 1, status=1)
    assert (
        "toy_low.obj: it, its materials or its pictures have changed" in done.stdout + done.stderr
    )


def test_bad_meshes_are_all_named_and_can_be_skipped(skies, tmp_path, out):
    folder = write_obj(tmp_path / "some" / "good.obj", box((1, 2, 3))).parent
    write_obj(folder / "line.obj", box((1, 0, 0)))
    (folder / "text.ply").write_text("not a mesh")
    (folder / "empty.glb").touch()
    said = gen(skies, [folder], out, 4, *QUICK, status=1).stderr
    assert "3 of 4 subjects" in said and "line.obj" in said and "text.ply" in said
    gen(skies, [folder], out, 4, *QUICK, more=["--skip-bad"])
    assert list(subjects_of(out)) == ["good.obj"]


@pytest.mark.parametrize(
    ("subjects", "setting", "said"),
    [
        ([], "far=1", "give --subjects with meshes"),
        (["builtin/teapot"], "far=1", "sphere|cube"),
        (["cube"], "far=1", "write builtin/"),
        (["builtin"], "map.recentre=0.5", "leave it 0"),
        (["builtin"], "pose.pitch=20", "pose.pitch"),
        (["builtin"], "object.materials={diffuse: 0, glossy: 0, mirror: 0}", "give one a weight"),
    ],
)
def test_mistakes_are_explained(skies, out, subjects, setting, said):
    assert said in gen(skies, subjects, out, 1, setting, status=2).stderr
    assert not out.exists()


@needs_data
def test_spots_three_meshes_are_one_object_and_each_solid_another(skies, out):
    gen(skies, [DATA / "meshes", "builtin"], out, 10, *QUICK)
    people = [(path.split("/")[0], s["person"]) for path, s in subjects_of(out).items()]
    assert [folder for folder, _ in people].count("spot") == 3
    assert sorted(folder for folder, _ in set(people)) == ["builtin"] * 10 + ["spot"]
