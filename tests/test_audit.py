"""Each fault is planted and found, and each measure is held to a closed form or to NumPy."""

import json
import shutil

import numpy as np
import pytest
from audited import (
    HOSTILE,
    SMALL,
    audit,
    edit_manifest,
    generate,
    named,
    panoramas,
    scene,
    serious,
    settings,
    shard,
)
from PIL import Image
from sphere import LUMA, solid_angles, to_srgb
from support import DATA, lightmill, needs_data, read_pfm, report, write_pfm
from test_portrait import ball, lattice


@pytest.fixture(scope="module")
def places(tmp_path_factory):
    return panoramas(tmp_path_factory.mktemp("audit") / "places")


@pytest.fixture(scope="module")
def clean(places):
    return generate(places.parent / "clean", places)


@pytest.fixture
def corpus(clean, tmp_path):
    return shutil.copytree(clean, tmp_path / "corpus")


def test_a_clean_corpus_has_no_fault_whatever_the_threads(clean, tmp_path):
    results = [audit(clean, "--threads", n, "-o", tmp_path / f"{n}.html") for n in (1, 5)]
    assert set(results[0]["found"]) <= {"splits_differ"}
    assert {finding["severity"] for finding in results[0]["findings"]} <= {"note"}
    assert results[0]["audited"] == 80
    assert results[0] == results[1]
    assert (tmp_path / "1.html").read_bytes() == (tmp_path / "5.html").read_bytes()


@pytest.mark.parametrize("config", ["envmapnet", "light-map", "laval-crops", "sweep"])
def test_other_rigs_raise_nothing_serious(places, tmp_path, config):
    lightmill("gen", config, "--panoramas", places, "--out", tmp_path / "c", "--samples", 20)
    assert not serious(audit(tmp_path / "c", "-o", tmp_path / "page.html"))


@pytest.mark.parametrize(
    ("field", "where", "value", "kind"),
    [
        ("envmap", (3, 4, 1), np.nan, "non_finite"),
        ("envmap", (31, 63, 2), np.inf, "non_finite"),
        ("lights", (0, 0), np.nan, "non_finite"),
        ("gain", (), -np.inf, "non_finite"),
        ("rotation", (1, 1), np.nan, "non_finite"),
        ("front/image", (), 0, "black_view"),
        ("envmap", (), 0, "black_view"),
        ("back/image", (), 255, "blown_view"),
        ("mask", (), 0, "empty_mask"),
        ("valid", (), 0, "empty_mask"),
        ("source", (), 99, "unreadable"),
    ],
)
def test_a_spoilt_sample_is_named(corpus, tmp_path, field, where, value, kind):
    with shard(corpus) as file:
        for row in (0, 63):
            file[field][(row, *where)] = value
        ids = set(file["id"][[0, 63]].tolist())
    result = audit(corpus, "-o", tmp_path / "page.html")
    assert serious(result) == {kind}
    assert named(result, kind, "id") == ids
    assert all(detail.startswith(field) for detail in named(result, kind, "detail"))


def test_a_blown_view_under_a_shared_exposure_is_only_a_warning(places, tmp_path):
    made = generate(tmp_path / "c", places, "cameras.back.exposure.rule=shared", samples=10)
    with shard(made) as file:
        file["back/image"][1] = 255
    assert audit(made)["found"]["blown_view"]["severity"] == "warning"


def test_duplicates_are_found_across_splits(corpus):
    with shard(corpus) as train, shard(corpus, "test") as test:
        for name in ("front/image", "back/image"):
            test[name][2] = train[name][9]
        train["id"][30] = train["id"][40]
        copies, reused = {int(test["id"][2]), int(train["id"][9])}, int(train["id"][40])
    result = audit(corpus)
    assert serious(result) == {"duplicate", "duplicate_id"}
    assert named(result, "duplicate", "id") == copies
    assert named(result, "duplicate_id", "id") == {reused}


def test_a_fixed_pose_makes_duplicates(places, tmp_path):
    made = generate(tmp_path / "c", places, "pose={yaw: 0, pitch: 0, roll: 0}", samples=300)
    finding = audit(made)["found"]["duplicate"]
    assert (finding["count"], len(finding["cases"])) == (300, 100)


def first_in(entries, split):
    return next(entry for entry in entries if entry["split"] == split)


@pytest.mark.parametrize("key", ["scene", "hash"])
def test_a_scene_in_two_splits(corpus, key):
    pair = []

    def leak(manifest):
        pair.extend(first_in(manifest["sources"], split) for split in ("train", "test"))
        pair[1][key] = pair[0][key]

    edit_manifest(corpus, leak)
    result = audit(corpus)
    assert serious(result) == {"scene_leak"}
    assert named(result, "scene_leak", "source") == {source["path"] for source in pair}
    assert len(named(result, "scene_leak", "id")) == 2


def test_a_copy_in_another_split_is_found_by_its_looks(places, tmp_path):
    folder = shutil.copytree(places, tmp_path / "in")
    write_pfm(folder / "turned.pfm", 3 * np.roll(scene(0), 40, 1))
    made = generate(tmp_path / "c", folder)
    assert named(audit(made), "duplicate_source", "source") == {"turned.pfm"}

    def part(manifest):
        source = manifest["sources"][-1]
        source.update(scene=10, split="val" if source["split"] != "val" else "test")

    edit_manifest(made, part)
    assert named(audit(made), "scene_leak", "source") == {"place0x.pfm", "turned.pfm"}


def test_a_sample_of_another_split(corpus):
    with shard(corpus) as train, shard(corpus, "val") as val:
        val["source"][1] = train["source"][0]
        planted = int(val["id"][1])
    assert named(audit(corpus), "wrong_split", "id") == {planted}


def test_missing_and_damaged_shards_are_findings(corpus, tmp_path):
    (corpus / "val" / "shard-00000.h5").unlink()
    with shard(corpus) as file:
        at = file["envmap"].id.get_chunk_info(5).byte_offset + 20
    with open(corpus / "train" / "shard-00000.h5", "r+b") as file:
        file.seek(at)
        file.write(b"damage")
    result = audit(corpus, "-o", tmp_path / "page.html")
    assert result["found"]["unreadable"]["count"] == 8 + 1
    assert str(tmp_path) not in (tmp_path / "page.html").read_text()


def test_the_first_shard_may_be_missing_and_so_may_all(corpus, tmp_path):
    splits = json.loads((corpus / "corpus.json").read_text())["splits"]
    lost = 0
    for entry in (entry for name in ("train", "val", "test") for entry in splits[name]["shards"]):
        (corpus / entry["path"]).unlink()
        lost += entry["samples"]
        assert audit(corpus, "-o", tmp_path / "page.html")["found"]["unreadable"]["count"] == lost


def test_splits_that_differ(tmp_path):
    folder = panoramas(tmp_path / "in", 30)
    for i in range(10):
        write_pfm(folder / f"place{i}x.pfm", scene(i) / 1000)
    (tmp_path / "dark.txt").write_text("".join(f"place{i}x.pfm\n" for i in range(10)))
    pins = (f"splits.test_list={tmp_path / 'dark.txt'}", "splits.val=0", "splits.test=0")
    finding = audit(generate(tmp_path / "c", folder, *pins))["found"]["splits_differ"]
    assert finding["severity"] == "warning"
    assert finding["cases"][0]["detail"].startswith("exposure")
    assert finding["cases"][0]["split"] == "test"


def spoil(folder):
    """Adds one panorama for each fault, and gives the fault by name."""
    holed, half = scene(20), scene(21)
    holed[5, 5] = np.nan
    half[20, 96] = 65504, 60000, 50000
    write_pfm(folder / "nan.pfm", holed)
    write_pfm(folder / "half.pfm", half)
    wide = scene(22)
    wide[20:22, 96:98] = 900
    write_pfm(folder / "clipped.pfm", np.minimum(wide, 60))
    write_pfm(folder / "display.pfm", np.minimum(scene(23) / 3, 1))
    write_pfm(folder / "tiny.pfm", scene(24, 64))
    Image.fromarray((to_srgb(scene(25) / 4) * 255).astype(np.uint8)).save(folder / "photo.png")
    write_pfm(folder / "square.pfm", scene(26)[:, :64])
    (folder / "cut.pfm").write_bytes((folder / "nan.pfm").read_bytes()[:500])
    write_pfm(folder / "turned.pfm", np.roll(scene(1), 9, 1)[:, ::-1])
    shutil.copy(folder / "place2x.pfm", folder / "same.pfm")
    return {
        "nan.pfm": "non_finite_source",
        "half.pfm": "clipped_sun",
        "clipped.pfm": "clipped_sun",
        "display.pfm": "not_hdr",
        "photo.png": "not_hdr",
        "tiny.pfm": "source_too_small",
        "square.pfm": "skipped_file",
        "cut.pfm": "skipped_file",
        "turned.pfm": "duplicate_source",
        "same.pfm": "duplicate_source",
    }


def paths(corpus):
    return {s["path"] for s in json.loads((corpus / "corpus.json").read_text())["sources"]}


def test_a_folders_rejects_feed_gen(places, tmp_path):
    folder, rejects = shutil.copytree(places, tmp_path / "in"), tmp_path / "rejects.txt"
    words = ("--rejects", rejects, *settings(*SMALL))
    assert not audit(folder, *words)["rejects"]
    assert len(paths(generate(tmp_path / "all", folder, words=("--exclude", rejects)))) == 10
    faults = spoil(folder)
    result = audit(folder, *words)
    assert {reject["path"]: reject["reason"] for reject in result["rejects"]} == faults
    assert serious(result) == {"skipped_file", "not_hdr", "non_finite_source"}
    made = generate(tmp_path / "c", folder, words=("--exclude", rejects))
    assert paths(made) == paths(tmp_path / "all")


def test_a_corpus_remembers_the_faults_of_its_sources(places, tmp_path):
    folder = shutil.copytree(places, tmp_path / "in")
    faults = spoil(folder)
    made = generate(tmp_path / "c", folder, "allow_ldr=true", words=["--skip-bad"])
    shutil.rmtree(folder)
    result = audit(made)
    assert not serious(result)
    for kind in ("non_finite_source", "clipped_sun", "not_hdr", "source_too_small"):
        assert named(result, kind, "source") == {name for name in faults if faults[name] == kind}
        assert named(result, kind, "id")
    assert result["found"]["skipped_file"]["count"] == 2


@pytest.mark.parametrize("name", ["rejects.txt", "rejects.csv"])
def test_hostile_names_survive_the_list_of_rejects(places, tmp_path, name):
    folder = shutil.copytree(places, tmp_path / "in")
    for seed, hostile in enumerate(HOSTILE):
        write_pfm(folder / hostile, scene(30 + seed, 64))
    words = ("--rejects", tmp_path / name, *settings(*SMALL))
    assert "\x1b" not in lightmill("audit", folder, *words, errors="replace").stdout
    assert "\n=" not in (tmp_path / name).read_text()
    kept = report("split", folder, "--exclude", tmp_path / name)["sources"]
    assert {source["path"] for source in kept} == {path.name for path in places.iterdir()}


@pytest.mark.parametrize(
    "text",
    [
        "place3x.pfm\nplace4x",
        "\ufeffMy rejects\r\n\r\nReason;Path\r\ndull;PLACE3X.PFM\r\n;\r\nsoft;place4x.pfm\r\n",
        "# gone: place5x.pfm\nplace[34]*\nplace6x.hdr\n",
    ],
)
def test_a_list_of_rejects_as_people_save_it(places, tmp_path, text):
    (tmp_path / "list.txt").write_bytes(text.encode())
    kept = report("split", places, "--exclude", tmp_path / "list.txt")["sources"]
    assert {s["path"] for s in kept} == {f"place{i}x.pfm" for i in range(10) if i not in (3, 4)}


@pytest.mark.parametrize(("text", "cause"), [("other.exr\n", "none of"), ("*.pfm\n", "every")])
def test_a_useless_list_of_rejects_is_refused(places, tmp_path, text, cause):
    (tmp_path / "list.txt").write_text(text)
    assert cause in lightmill("split", places, "--exclude", tmp_path / "list.txt", status=1).stderr


@needs_data
def test_real_panoramas_have_only_their_known_faults():
    result = audit(DATA / "panoramas")
    assert not serious(result)
    assert "not_hdr" not in result["found"]
    assert named(result, "clipped_sun", "source") == {"StageEnvLatLong.exr"}
    assert result["found"]["source_too_small"]["count"] == 2
    assert result["found"]["duplicate_source"]["count"] == 4


def test_the_plots_agree_with_numpy(clean):
    plots = audit(clean)["plots"]
    with shard(clean) as file:
        luminance = (file["envmap"][:] @ LUMA).reshape(64, -1)
        light = file["lights"][:, 0, :3]
        expected = {
            "exposure": np.log2(file["gain"][:]),
            "dynamic_range": np.log2(luminance.max(1) / np.median(luminance, 1)),
            "mask_coverage": ((file["mask"][:] > 0) * solid_angles(64, 32)).sum((1, 2))
            * 25
            / np.pi,
            "light_pitch": np.degrees(np.arcsin(light[:, 1])),
            "light_yaw": np.degrees(np.arctan2(light[:, 0], -light[:, 2])),
        }
    for name, values in expected.items():
        train = plots["histograms"][name]["splits"]["train"]
        assert sum(train["counts"]) == 64
        got = [train["least"], train["mean"], train["most"]]
        assert got == pytest.approx([values.min(), values.mean(), values.max()], abs=0.01), name
    cells = np.histogram2d(-light[:, 1], expected["light_yaw"], (24, 48), [(-1, 1), (-180, 180)])[0]
    assert plots["light_direction"]["splits"]["train"] == cells.ravel().tolist()
    assert plots["samples_per_source"]["train"] == {"sources": 8, "ranked": [8] * 8}


def mean(result, name):
    return result["plots"]["histograms"][name]["splits"]["train"]["mean"]


def test_the_pose_is_the_one_that_was_typed(places, tmp_path):
    result = audit(
        generate(tmp_path / "c", places, "pose={yaw: 40, pitch: -15, roll: 7}", samples=10)
    )
    got = [mean(result, name) for name in ("yaw", "pitch", "roll")]
    assert got == pytest.approx([40, -15, 7], abs=0.01)


@pytest.mark.parametrize(("rgb", "kelvin"), [((1, 1, 1), 6504), ((1.845, 0.826, 0.233), 2856)])
def test_the_colour_temperature_of_illuminants_d65_and_a(tmp_path, rgb, kelvin):
    result = audit(write_pfm(tmp_path / "even.pfm", np.tile(rgb, (32, 64, 1))))
    assert mean(result, "colour_temperature") == pytest.approx(kelvin, rel=0.005)


@pytest.fixture(scope="module")
def portraits(places):
    """Balls of two colours, whose typology angles scikit-image puts at 45.7 and -56.1."""
    root = places.parent
    for name, albedo in {"fair": (0.52, 0.35, 0.24), "deep": (0.11, 0.055, 0.035)}.items():
        folder = ball(root / "people" / name, lattice(60))
        for light in folder.glob("light_*.pfm"):
            write_pfm(light, read_pfm(light) * albedo)
    (root / "tags.csv").write_text('subject,tags\nfair,glasses\ndeep,"glasses, hat"\n')
    pairs = ("camera.size=64x64", f"splits.subjects.table={root / 'tags.csv'}", "subject_run=1")
    words = ("--subjects", root / "people", "--samples", 60, *settings(*pairs))
    lightmill("gen", "portrait", "--panoramas", places, "--out", root / "portraits", *words)
    return root / "portraits"


def test_portraits_are_measured_and_balanced(portraits):
    result = audit(portraits)
    assert not serious(result)
    tones = {s["path"]: s["skin_tone"] for s in result["datasheet"]["subjects"]}
    assert tones == pytest.approx({"fair": 45.7, "deep": -56.1}, abs=4)
    with shard(portraits) as file:
        alpha, deep = file["alpha"][:] / 65535, int((file["subject"][:] == 0).sum())
    covered = alpha > 1 / 255
    soft = (covered & (alpha < 254 / 255)).sum((1, 2)) / covered.sum((1, 2))
    assert mean(result, "soft_alpha") == pytest.approx(100 * soft.mean(), abs=0.05)
    balance = result["plots"]["balance"]
    assert balance["skin_tone"]["dark"] == {"inputs": 1, "train": deep, "val": 0, "test": 0}
    assert {tag: row["train"] for tag, row in balance["subject_tags"].items()} == {
        "glasses": 60,
        "hat": deep,
    }


def test_faults_of_portraits(portraits, tmp_path):
    corpus = shutil.copytree(portraits, tmp_path / "c")
    with shard(corpus) as file:
        file["alpha"][4] = 0
        empty = int(file["id"][4])
    edit_manifest(corpus, lambda manifest: manifest["subjects"][1].update(person=0, split="val"))
    result = audit(corpus)
    assert serious(result) == {"empty_mask", "subject_leak", "wrong_split"}
    assert named(result, "empty_mask", "id") == {empty}
    assert named(result, "subject_leak", "subject") == {"fair", "deep"}


def test_a_mixture_a_shard_and_a_quick_look(places, corpus, tmp_path):
    other = generate(tmp_path / "other", places, "map.size=32x16", samples=20)
    with shard(other) as file:
        file["mask"][3] = 0
        planted = int(file["id"][3])
    lightmill("mix", corpus, other, "-o", tmp_path / "mix")
    result = audit(tmp_path / "mix", "-o", tmp_path / "page.html")
    assert (result["kind"], result["audited"]) == ("mixture", 100)
    assert serious(result) == {"empty_mask"}
    assert named(result, "empty_mask", "id") == {planted}
    assert report("sheet", tmp_path / "mix", "-o", tmp_path / "sheet.png")["samples"]
    alone = audit(corpus / "val" / "shard-00000.h5")
    assert (alone["audited"], serious(alone)) == (8, set())
    quick = audit(corpus, "--samples", 7)
    assert quick["audited"] == 7
    assert named(quick, "unchecked", "detail") == {"only 7 of 80 samples were read"}


def test_croissant_validates_and_carries_the_licence(places, clean, tmp_path):
    import mlcroissant

    collection = f"collections.own={{path: '{places}', licence: CC0-1.0, credit: A. Maker}}"
    made = generate(tmp_path / "my <corpus>", places, collection, samples=10)
    lightmill("mix", made, clean, "-o", tmp_path / "mix")
    for path, licences in [(made, ["CC0-1.0"]), (tmp_path / "mix", ["CC0-1.0", "unknown"])]:
        result = audit(path, "--croissant", path / "croissant.json")
        credits = {"name": "own", "licence": "CC0-1.0", "credit": "A. Maker", "inputs": 10}
        assert result["datasheet"]["collections"][0] == credits
        metadata = mlcroissant.Dataset(path / "croissant.json").metadata
        assert metadata.license == licences
        assert [records.name for records in metadata.record_sets] == ["train", "val", "test"]
        assert [f.name for f in metadata.record_sets[0].fields] == list(result["summary"]["fields"])
        for files in metadata.file_sets:
            assert all(list(path.glob(pattern)) for pattern in files.includes)


def test_no_output_replaces_data(corpus, places):
    before = (corpus / "corpus.json").read_bytes()
    lightmill("audit", corpus, "--croissant", corpus / "corpus.json", status=2)
    lightmill("audit", corpus, "-o", corpus / "train" / "shard-00000.h5", status=2)
    assert "panoramas" in lightmill("audit", corpus, "--rejects", corpus / "r.txt", status=2).stderr
    assert "gen" in lightmill("audit", places, "--croissant", corpus / "c.json", status=2).stderr
    assert (corpus / "corpus.json").read_bytes() == before
    (corpus / "corpus.json").unlink()
    assert "not finished" in lightmill("audit", corpus, status=1).stderr


def test_a_sheet_shows_the_stored_pixels(clean, places, tmp_path):
    out = tmp_path / "sheet.png"
    words = ("--split", "val", "--count", 4, "--columns", 2, "--height", 32, "--fields", "b*/image")
    result = report("sheet", clean, "-o", out, *words)
    sheet = np.asarray(Image.open(out))
    assert sheet.shape == (result["height"], result["width"], 3)
    down, across = (sheet.shape[0] - 8) // 2, (sheet.shape[1] - 8) // 2
    with shard(clean, "val") as file:
        assert [sample["id"] for sample in result["samples"]] == file["id"][1::2].tolist()
        for i, image in enumerate(file["back/image"][1::2]):
            cell = sheet[8 + i // 2 * down :, 8 + i % 2 * across :]
            assert np.array_equal(cell[:32, :24], image)
            assert (cell[36:46, :192] == 235).any(), "no caption"
    assert len(report("sheet", places, "-o", out)["samples"]) == 10
    assert "front/image" in lightmill("sheet", clean, "-o", out, "--fields", "x", status=2).stderr
