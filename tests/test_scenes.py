"""Which files are one scene, each test scene's nearest neighbour, and split --check."""

import json
import shutil
from collections import Counter, defaultdict

import numpy as np
import pytest
from alterations import ALTERATIONS, everything, read, resized, turned
from sphere import directions
from support import DATA, lightmill, needs_data, report, write_pfm

PAIRS = [
    {"empty_warehouse_01_1k.hdr", "empty_warehouse_01_1k.exr"},
    {"venice_sunset_1k.hdr", "blender_sunset.exr"},
    {"lebombo_1k.hdr", "pmndrs_apartment_512.exr"},
    {"potsdamer_platz_1k.hdr", "pmndrs_city_512.exr"},
]
RAYS = directions(128, 64)


def noise(seed):
    return np.random.default_rng(seed).gamma(1.0, 1.0, (16, 32, 3))


def write(folder, images):
    for name, image in images.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_pfm(folder / name, image)
    return folder


def named(folder, names):
    return write(folder, {f"{name}.pfm": noise(seed) for seed, name in enumerate(names)})


def scenes(result):
    """Those of several files, each a sorted list of paths. None may cross splits."""
    members = defaultdict(list)
    for source in result["sources"]:
        members[source["scene"]].append(source)
    assert all(len({source["split"] for source in scene}) == 1 for scene in members.values())
    assert len(result["joins"]) == len(result["sources"]) - len(members)
    return sorted(sorted(s["path"] for s in scene) for scene in members.values() if len(scene) > 1)


def with_sun(sky, rng):
    towards = rng.normal(size=3) * [1, 0, 1] + [0, rng.uniform(0.2, 1), 0]
    disc = RAYS @ towards / np.linalg.norm(towards) > np.cos(rng.uniform(0.08, 0.15))
    return sky + disc[..., None] * rng.uniform(50, 1000)


def gradient(rng):
    return rng.uniform(0.3, 1, 3) * (1 + rng.uniform(0, 0.9, 3) * RAYS[..., 1:2])


def smooth(rng):
    return np.exp(RAYS @ rng.normal(size=(3, 3)) + np.sin(RAYS @ rng.normal(size=(3, 3)) * 4) / 3)


def holed(sky):
    return sky * (RAYS @ [0.2, -0.97, 0.1] < 0.85)[..., None]


@needs_data
def test_the_four_real_pairs_and_no_others():
    result = report("split", DATA / "panoramas")
    assert scenes(result) == sorted(map(sorted, PAIRS))
    assert all(join["reason"] == "copy" and join["similarity"] > 0.99 for join in result["joins"])
    assert all(pair["similarity"] < 0.35 for pair in result["nearest"])


@needs_data
def test_altered_copies_of_every_real_panorama(tmp_path):
    rng = np.random.default_rng(0)
    expected = defaultdict(list)
    for file in sorted((DATA / "panoramas").iterdir()):
        scene = expected[next((min(pair) for pair in PAIRS if file.name in pair), file.name)]
        scene.append(file.name)
        image = read(file)
        for alter in ALTERATIONS.values():
            scene.append(f"{rng.integers(10**9)}.pfm")
            write_pfm(tmp_path / scene[-1], alter(image, rng))
    result = report("split", DATA / "panoramas", tmp_path)
    assert scenes(result) == sorted(map(sorted, expected.values()))


@needs_data
def test_a_cube_map_of_a_panorama_is_its_copy(tmp_path):
    cube = DATA / "formats/exr/MultiResolution/StageEnvCube.exr"
    lightmill("convert", cube, "--size", "256x128", "-o", tmp_path / "cube.exr")
    result = report("split", tmp_path, DATA / "panoramas/StageEnvLatLong.exr")
    assert scenes(result) == [["StageEnvLatLong.exr", "cube.exr"]]


def test_synthetic_panoramas_are_joined_only_with_their_copies(tmp_path):
    lightmill("synth", "--out", tmp_path, "--count", 18, "--size", "512x256", "--format", "hdr")
    rng = np.random.default_rng(1)
    files = sorted(tmp_path.glob("*.hdr"))
    write(tmp_path, {f"x{i}.pfm": everything(read(f), rng, 200) for i, f in enumerate(files)})
    assert scenes(report("split", tmp_path)) == [[f.name, f"x{i}.pfm"] for i, f in enumerate(files)]


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: np.ones((8, 16, 3)) * rng.uniform(0.1, 9, 3),
        lambda rng: RAYS[..., [1, 1, 1]] * rng.uniform(1, 2) + 2,
        lambda rng: holed(gradient(rng)),
        lambda rng: with_sun(gradient(rng), rng),
        lambda rng: np.repeat(rng.uniform(0.1, 1, (1, 32, 3)), 16, 0),
        lambda rng: rng.uniform(0.1, 1, (8, 16, 3)),
        lambda rng: rng.uniform(0.1, 1, (1, 2, 3)),
        lambda rng: rng.uniform(0.1, 1, (16, 33, 3)) * [1e19, 0, 1e-40],
        smooth,
    ],
    ids=["flat", "gradient", "hole", "sun", "stripes", "tiny", "least", "extreme", "smooth"],
)
def test_simple_panoramas_are_not_joined_by_chance(tmp_path, make):
    rng = np.random.default_rng(2)
    write(tmp_path, {f"{i}.pfm": make(rng) for i in range(60)})
    assert scenes(report("split", tmp_path)) == []


def test_copies_of_simple_panoramas_are_joined(tmp_path):
    rng = np.random.default_rng(3)
    for i in range(10):
        sky = smooth(rng) if i % 2 else with_sun(gradient(rng), rng)
        copy = resized(turned(resized(sky, 512), rng), 256)[:, ::-1] * [40, 20, 9]
        write(tmp_path, {f"{i}a.pfm": resized(sky, 512), f"{i}b.pfm": copy})
    assert scenes(report("split", tmp_path)) == [[f"{i}a.pfm", f"{i}b.pfm"] for i in range(10)]


@pytest.mark.parametrize(
    ("reason", "names"),
    [
        ("series", ["studio_small_01_4k", "in/studio_small_02_2k", "Studio_Small_09_16K"]),
        ("series", ["kiara_1_dawn_1k", "kiara_9_dusk_1k", "kiara_5_noon"]),
        ("series", ["old_hall_1k", "old_hall_8k", "old_hall_2_4k", "old_hall_puresky_2k"]),
        ("frames", ["9C4A0003-e05009bcad", "9C4A0004-db1d4a14f3", "9c4a0010-48093a025c"]),
        ("frames", ["AG8A0500-0123456789", "AG8A0542-abcdef0123", "AG8A0584 Panorama"]),
        ("frames", [f"9C4A{2000 + 2 * i}-{i:010x}" for i in range(60)]),
    ],
)
def test_names_of_one_place(tmp_path, reason, names):
    others = [
        "studio_large_01_4k",
        "old_hall_stairs_1k",
        "AG8A0004-e05009bcad",
        "9C4A0030-0123456789",
    ]
    result = report("split", named(tmp_path, names + others))
    assert scenes(result) == [sorted(f"{name}.pfm" for name in names)]
    assert {join["reason"] for join in result["joins"]} == {reason}


def test_merely_numbered_files_stay_apart(tmp_path):
    forms = ["pano_000{}", "scene_1{}", "IMG_000{}", "DSC0000{}", "room_0{}", "seed1-0000{}-park"]
    forms += ["pano_0{}_4k", "garden_000{}_2k", "0{}_1k", "{}/garage_4k", "2024010{}-1234567890"]
    names = [form.format(i) for form in forms for i in range(3)] + ["x" * 200, "_", "_1k", "9C4A"]
    assert scenes(report("split", named(tmp_path, names))) == []


def test_the_name_of_an_identical_file_still_counts(tmp_path):
    write(tmp_path, {"a.pfm": noise(0), "hall_01_4k.pfm": noise(0), "hall_02_4k.pfm": noise(1)})
    assert scenes(report("split", tmp_path)) == [["a.pfm", "hall_02_4k.pfm"]]


def test_interleaved_laval_sessions_do_not_become_one_scene(tmp_path):
    sessions = [[f"9C4A{s + 42 * i:04}-{i:010x}" for i in range(40)] for s in range(0, 42, 6)]
    result = report("split", named(tmp_path, [name for names in sessions for name in names]))
    assert scenes(result) == [[f"{name}.pfm" for name in names] for names in sessions]


def test_threads_kernels_and_the_cache_change_nothing(tmp_path):
    rng = np.random.default_rng(4)
    images = {f"{i:03}.pfm": np.roll(noise(i % 100), i // 100, 1) for i in rng.permutation(300)}
    words = ["split", write(tmp_path / "in", images), "--cache", tmp_path / "cache"]
    first = report(*words, "--threads", 5)
    assert scenes(first) == [[f"{i + k:03}.pfm" for k in (0, 100, 200)] for i in range(100)]
    assert Counter(s["split"] for s in first["sources"]) == {"train": 240, "val": 30, "test": 30}
    assert report(*words) == first
    for kernels in ("baseline", "avx2"):
        assert report(*words, "--threads", 1, "--cache-size", 0, "--kernels", kernels) == first


def test_each_test_scene_has_its_nearest_training_scene(tmp_path):
    """Half of each picture is its twin's, which is too little to join them."""
    images = {
        f"{i}.pfm": np.hstack([noise(i // 2)[:, :16], noise(99 + i)[:, 16:]]) for i in range(60)
    }
    result = report("split", write(tmp_path, images))
    assert scenes(result) == []
    split = {source["path"]: source["split"] for source in result["sources"]}
    twins = {f"{i}.pfm": f"{i ^ 1}.pfm" for i in range(60)}
    nearest = {pair["test"]: pair["train"] for pair in result["nearest"]}
    assert sorted(nearest) == sorted(name for name in split if split[name] == "test")
    assert all(split[train] == "train" for train in nearest.values())
    parted = [test for test in nearest if split[twins[test]] == "train"]
    assert parted and all(nearest[test] == twins[test] for test in parted)
    similarities = [pair["similarity"] for pair in result["nearest"]]
    assert similarities == sorted(similarities, reverse=True)
    assert f"{parted[0]}  ->  {twins[parted[0]]}" in lightmill("split", tmp_path).stdout


def shared(*places):
    found = json.loads(lightmill("split", "--check", *places, "--json", status=1).stdout)["shared"]
    return {(s["first"], s["second"], s["reason"]): s["sources"] for s in found}


def test_check_compares_folders_and_corpora_whose_sources_are_gone(tmp_path):
    flat = np.ones((8, 16, 3))
    ours = {"a.pfm": noise(0), "flat.pfm": flat, "hall_01_1k.pfm": noise(1), "own.pfm": noise(2)}
    theirs = {"b.pfm": noise(0)[:, ::-1] * 3, "even.pfm": flat, "hall_02_1k.pfm": noise(3)}
    theirs |= {"twice.pfm": noise(4), "twice_more.pfm": noise(4) * 2}
    a, b = write(tmp_path / "a", ours), write(tmp_path / "b", theirs)
    expected = {
        ("a.pfm", "b.pfm", "copy"),
        ("flat.pfm", "even.pfm", "copy"),
        ("hall_01_1k.pfm", "hall_02_1k.pfm", "series"),
    }
    assert set(shared(a, b)) == expected
    for folder in (a, b):
        lightmill(
            "gen", "front-only", "--panoramas", folder, "--out", f"{folder}.out", "--samples", 5
        )
    shutil.rmtree(a)
    assert set(shared(f"{a}.out", f"{b}.out")) == expected
    members = shared(f"{a}.out", b)["a.pfm", "b.pfm", "copy"]
    assert [(m["input"], m.get("split")) for m in members] == [(0, "train"), (1, None)]
    done = lightmill("split", "--check", f"{a}.out", b, status=1)
    assert f"{b}: hall_02_1k.pfm" in done.stdout and "3 shared scenes" in done.stderr

    other = write(tmp_path / "c", {"c.pfm": noise(9)})
    assert report("split", "--check", f"{a}.out", other) == {"shared": []}
    lightmill("mix", f"{a}.out", f"{b}.out", "--out", tmp_path / "mixed")
    assert report("split", "--check", tmp_path / "mixed", other) == {"shared": []}
    write(other, {"d.pfm": noise(2) * 5, "e.pfm": noise(4) * 5})
    found = shared(other, tmp_path / "mixed")
    assert {key[:2]: len(members) for key, members in found.items()} == {
        ("d.pfm", "own.pfm"): 2,
        ("e.pfm", "twice.pfm"): 3,
    }
    assert "name two" in lightmill("split", "--check", b, status=2).stderr
    file = tmp_path / "a.out/fingerprints.bin"
    file.write_bytes(file.read_bytes()[:-1])
    assert "damaged" in lightmill("split", "--check", f"{a}.out", other, status=1).stderr


def test_the_recipe_does_not_change_a_fingerprint(tmp_path):
    source = write_pfm(tmp_path / "wide.pfm", resized(noise(0), 2200))
    for config, more in {"front-only": [], "dual-camera": ["--kernels", "baseline"]}.items():
        words = ["--panoramas", source, "--out", tmp_path / config, "--samples", 1, *more]
        lightmill("gen", config, *words, "--cache-size", 0)
    assert len({file.read_bytes() for file in tmp_path.glob("*/fingerprints.bin")}) == 1
