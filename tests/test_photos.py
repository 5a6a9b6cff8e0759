"""The photos recipe, on an ensemble's folder whose photographs and mattes are known."""

import json
import shutil
from itertools import islice

import h5py
import hdf5plugin  # noqa: F401
import numpy as np
import pytest
import xxhash
from PIL import Image, ImageOps
from scipy import ndimage
from support import lightmill, report
from test_subjects import write_capture

import lightmill as lm

SMALL = ["--set", "camera.size=64x64", "--set", "map.size=16x8"]
ALL_TRAIN = ["--set", "splits.val=0", "--set", "splits.test=0"]


def linear(codes):
    v = codes / 255
    return np.where(v <= 0.04045, v / 12.92, ((v + 0.055) / 1.055) ** 2.4)


def encode(v):
    return 255 * np.where(v <= 0.0031308, 12.92 * v, 1.055 * v ** (1 / 2.4) - 0.055)


def portrait(seed, height=96, width=128):
    """A soft disc of one colour before a pattern of its own. Gives the image and its matte."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:height, :width]
    side = min(height, width)
    distance = np.hypot(x - width * rng.uniform(0.3, 0.7), y - 0.4 * side)
    alpha = np.clip((0.25 * side - distance) / 5 + 0.5, 0, 1)[..., None]
    pattern = ndimage.gaussian_filter(rng.random((height, width, 3)), (side / 30, side / 30, 0))
    back = np.clip(0.25 + 0.1 * (pattern - 0.5) / pattern.std(), 0.01, 1)
    image = encode(alpha * [0.8, 0.3, 0.1] + (1 - alpha) * back)
    return Image.fromarray(image.round().astype("u1")), (65535 * alpha[..., 0]).astype("u2")


def label(folder, photographs, decisions=None):
    """Writes a folder as `matte ensemble` lays it out; by default all is accepted."""
    entries = []
    for name, (image, matte) in photographs.items():
        files = {"image": f"images/{name}", "matte": f"mattes/{name[:-4]}.png"}
        for file in files.values():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
        image.save(folder / files["image"], exif=image.getexif())
        Image.fromarray(matte).save(folder / files["matte"])
        hashes = {
            f"{key}_hash": xxhash.xxh3_128_hexdigest((folder / file).read_bytes())
            for key, file in files.items()
        }
        rest = {"width": matte.shape[1], "height": matte.shape[0], "disagreement": 0, "members": 1}
        entries.append({"name": name, "map": files["matte"]} | files | hashes | rest)
    manifest = {"format": "lightmill ensemble 1", "members": 1, "photographs": entries}
    (folder / "ensemble.json").write_text(json.dumps(manifest))
    decide(folder, dict.fromkeys(photographs, "accept") if decisions is None else decisions)
    return folder


def decide(folder, decisions):
    rows = "".join(f"{name},{decision}\n" for name, decision in decisions.items())
    (folder / "decisions.csv").write_text("name,decision\n" + rows)


def gen(labels, out, *words, **options):
    return lightmill("gen", "photos", "--photos", labels, "--out", out, *SMALL, *words, **options)


def sources(corpus):
    return {s["path"]: s for s in json.loads((corpus / "corpus.json").read_text())["sources"]}


def train(corpus):
    with h5py.File(corpus / "train" / "shard-00000.h5") as file:
        return {name: data[:] for name, data in file.items() if isinstance(data, h5py.Dataset)}


def shards(corpus):
    return {path.relative_to(corpus): path.read_bytes() for path in corpus.glob("*/*.h5")}


NAMES = [f"party/{i:02}.jpg" for i in range(20)]


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    photographs = {name: portrait(i) for i, name in enumerate([*NAMES, "no.png", "later.png"])}
    decisions = dict.fromkeys(NAMES, "accept") | {"no.png": "reject"}
    return label(tmp_path_factory.mktemp("labels"), photographs, decisions)


VARIED = ["--samples-per-source", 3, "--set", "shard_samples=16"]


@pytest.fixture(scope="module")
def corpus(labels, tmp_path_factory):
    out = tmp_path_factory.mktemp("photos") / "corpus"
    gen(labels, out, *VARIED)
    return out


def test_only_accepted_photographs_are_written_and_by_default_once(labels, tmp_path):
    gen(labels, tmp_path / "c")
    found = sources(tmp_path / "c")
    assert list(found) == NAMES
    assert [len(lm.Corpus(tmp_path / "c", split)) for split in ("train", "val")] == [16, 2]
    for name, source in found.items():
        assert source["hash"] == xxhash.xxh3_128_hexdigest((labels / "images" / name).read_bytes())


def test_a_first_sample_is_the_upright_photograph_and_its_matte(tmp_path):
    image, matte = portrait(1, 64, 64)
    sideways = image.transpose(Image.Transpose.ROTATE_90)
    sideways.getexif()[0x112] = 6
    photographs = {"a.png": (image, matte), "b.jpg": (sideways, matte)}
    label(tmp_path, photographs | {"c.png": (image.convert("L"), matte)})
    gen(tmp_path, tmp_path / "c", *ALL_TRAIN)
    made = train(tmp_path / "c")
    for index, name in enumerate(["a.png", "b.jpg", "c.png"]):
        upright = ImageOps.exif_transpose(Image.open(tmp_path / "images" / name)).convert("RGB")
        assert np.array_equal(made["image"][index], upright)
        assert np.array_equal(made["alpha"][index], matte)
    assert abs(linear(made["foreground"][0][matte > 20000]) - [0.8, 0.3, 0.1]).mean() < 0.02


@pytest.mark.parametrize("blend", ["linear", "encoded"])
def test_views_keep_the_subject_and_obey_the_matting_equation(tmp_path, blend):
    sizes = [(96, 128), (301, 101), (21, 33), (70, 400)]
    label(tmp_path, {f"{i}.png": portrait(i, *size) for i, size in enumerate(sizes)})
    words = ["--set", f"blend={blend}", "--set", "extra_fields=[background,trimap]"]
    gen(tmp_path, tmp_path / "c", *ALL_TRAIN, "--samples", 24, *words)
    made = train(tmp_path / "c")
    alpha = made["alpha"][..., None] / 65535
    front, back = made["foreground"], made["background"]
    if blend == "linear":
        mixed = encode(alpha * linear(front) + (1 - alpha) * linear(back))
    else:
        mixed = alpha * front + (1 - alpha) * back
    assert abs(mixed - made["image"]).max() < 1.6
    assert not front[made["alpha"] == 0].any()
    assert alpha.mean((1, 2, 3)).min() > 0.17
    assert made["image"].max(3).min() > 10, "a view reaches outside its photograph"
    assert len({image.tobytes() for image in made["image"]}) > 20


def test_a_sensor_changes_the_image_alone(labels, tmp_path):
    gen(labels, tmp_path / "plain")
    gen(labels, tmp_path / "dim", "--set", "sensor.vignetting=1")
    plain, dim = train(tmp_path / "plain"), train(tmp_path / "dim")
    assert all(np.array_equal(plain[name], dim[name]) for name in plain if name != "image")
    offsets = ((np.arange(64) - 31.5) / 32) ** 2
    shares = 2 ** -(np.add.outer(offsets, offsets)[..., None] / 2)
    assert abs(encode(linear(plain["image"]) * shares) - dim["image"]).max() < 1.1
    done = gen(labels, tmp_path / "bent", "--set", "sensor.distortion=0.1", status=2)
    assert "camera is not known" in done.stderr


def test_it_mixes_with_portraits_and_passes_no_light_for_truth(corpus, tmp_path):
    lightmill("synth", "--count", 1, "--size", "128x64", "--out", tmp_path / "skies")
    subject = write_capture(tmp_path / "subject", 0)
    words = ["--panoramas", tmp_path / "skies", "--subjects", subject, "--samples", 4]
    lightmill("gen", "portrait", *words, *SMALL, "--out", tmp_path / "staged")
    done = lightmill("mix", tmp_path / "staged", corpus, "--weights", "1,3", "-o", tmp_path / "m")
    assert "not alike" not in done.stderr
    mixed = list(lm.Corpus(tmp_path / "m", "train"))
    assert np.mean([sample["pseudo_label"] for sample in mixed]) == 0.75
    for sample in mixed:
        real = not sample["pseudo_label"]
        assert (sample["subject"] >= 0) == real
        for name in "valid", "envmap", "sh", "rotation", "camera/intrinsics":
            assert sample[name].any() == real
    figures = lm.score(np.ones((8, 16, 3)), np.ones((8, 16, 3)), valid=np.zeros((8, 16), bool))
    assert not np.isfinite(list(figures.values())).any()
    assert "no figure applies" in lightmill("score", corpus, corpus, status=1).stderr


def test_a_mixture_with_panoramas_is_remade_and_replayed(labels, corpus, tmp_path):
    skies, mixed = tmp_path / "skies", tmp_path / "mixed"
    lightmill("synth", "--count", 1, "--size", "128x64", "--out", skies)
    words = ["--subjects", write_capture(tmp_path / "subject", 0), "--panoramas", skies]
    lightmill("gen", "portrait", *words, "--samples", 2, *SMALL, "--out", tmp_path / "staged")
    lightmill("mix", tmp_path / "staged", corpus, "-o", mixed)
    lightmill("publish", mixed, "-o", tmp_path / "bundle.json")
    words += ["--photos", shutil.copytree(labels, tmp_path / "their labels")]
    again = ["remake", tmp_path / "bundle.json", "-o", tmp_path / "again"]
    assert "--panoramas or --photos" in lightmill(*again, status=2).stderr
    lightmill(*again, *words)
    assert shards(tmp_path / "again" / "0") == shards(tmp_path / "staged")
    assert shards(tmp_path / "again" / "1") == shards(corpus)
    assert report("verify", mixed, "--replay", 2, *words)["replayed_exactly"] == 4


def test_copies_and_groups_share_a_split(tmp_path):
    photographs = {f"{i}.png": portrait(i, 192, 256) for i in range(12)}
    image, matte = photographs["0.png"]
    photographs |= {
        "small.jpg": (image.resize((128, 96)), matte[::2, ::2].copy()),
        "mirrored.jpg": (ImageOps.mirror(image), matte[:, ::-1].copy()),
        "dark.png": (image.convert("L").point(lambda code: 0.6 * code), matte),
    }
    (tmp_path / "people.csv").write_text("File;Person\r\n3.png;Anna\r\n7.png;anna\r\n")
    rules = ["--set", f"splits.table={tmp_path}/people.csv", "--set", "splits.group_by=[person]"]
    gen(label(tmp_path / "labels", photographs), tmp_path / "c", *rules)
    scenes = {name: source["scene"] for name, source in sources(tmp_path / "c").items()}
    assert len({scenes[name] for name in ("0.png", "small.jpg", "mirrored.jpg", "dark.png")}) == 1
    assert scenes["3.png"] == scenes["7.png"]
    assert len(set(scenes.values())) == 11
    listed = report("split", tmp_path / "labels", *rules)["sources"]
    assert {source["path"]: source["scene"] for source in listed} == scenes


def test_tasks_resuming_and_the_cache_change_no_byte(labels, corpus, tmp_path):
    for task in "1/2", "0/2":
        gen(labels, tmp_path / "c", *VARIED, "--task", task, "--cache-size", 0, "--threads", 1)
    lightmill("finalize", tmp_path / "c")
    assert shards(tmp_path / "c") == shards(corpus)
    (tmp_path / "c" / "train" / "shard-00001.h5").unlink()
    lightmill("resume", tmp_path / "c")
    assert shards(tmp_path / "c") == shards(corpus)


def test_replay_outlasts_a_change_of_mind_but_not_of_a_matte(labels, tmp_path):
    own = shutil.copytree(labels, tmp_path / "labels")
    gen(own, tmp_path / "c")
    decide(own, dict.fromkeys(NAMES[1:], "accept"))
    lightmill("verify", tmp_path / "c", "--replay", 20)
    assert "00.jpg is now missing" in gen(own, tmp_path / "c", status=1).stderr
    decide(own, dict.fromkeys(NAMES, "accept"))
    Image.fromarray(portrait(99)[1]).save(own / "mattes" / "party" / "04.png")
    done = lightmill("verify", tmp_path / "c", "--replay", 20, status=1)
    assert "04.png: it has changed" in done.stdout + done.stderr
    assert "04.jpg has changed" in gen(own, tmp_path / "c", status=1).stderr


def test_photographs_that_are_accepted_later_extend_a_corpus(labels, tmp_path):
    own = shutil.copytree(labels, tmp_path / "labels")
    gen(own, tmp_path / "c")
    before = shards(tmp_path / "c")
    decide(own, dict.fromkeys([*NAMES, "later.png"], "accept"))
    gen(own, tmp_path / "c", "--extend", "--samples-per-source", 1)
    assert before.items() < shards(tmp_path / "c").items()
    assert list(sources(tmp_path / "c"))[-1] == "later.png"
    lightmill("verify", tmp_path / "c", "--replay", 21)


def test_a_stream_gives_a_corpus_samples(labels, corpus):
    stored = {int(sample["id"]): sample for sample in lm.Corpus(corpus, "train")}
    settings = {"camera.size": "64x64", "map.size": "16x8"}
    met = 0
    for sample in islice(lm.Stream("photos", labels, set=settings), 200):
        if twin := stored.get(int(sample["id"])):
            met += 1
            assert np.array_equal(sample["image"], twin["image"])
    assert met > 10


def test_the_audit_takes_empty_lighting_for_no_fault(corpus, tmp_path):
    findings = report("audit", corpus, "-o", tmp_path / "audit.html")["findings"]
    assert [finding for finding in findings if finding["severity"] != "note"] == []


def test_it_takes_what_an_ensemble_writes(tmp_path):
    image, matte = portrait(5, 64, 64)
    for folder, picture in {"wild": image, "masks": Image.fromarray(matte)}.items():
        (tmp_path / folder).mkdir()
        picture.save(tmp_path / folder / "anna v1.2.png")
    lightmill("matte", "ensemble", "wild", "--masks", "masks", "-o", "labels", cwd=tmp_path)
    decide(tmp_path / "labels", {"anna v1.2.png": "accept"})
    gen("labels", "c", cwd=tmp_path)
    made = train(tmp_path / "c")
    assert np.array_equal(made["image"][0], image)
    assert abs(made["alpha"][0] / 65535 - matte / 65535).mean() < 0.02


def test_refusals(labels, tmp_path):
    out = tmp_path / "c"
    assert "matte ensemble" in gen(labels / "images", out, status=1).stderr
    assert "not accepted" in gen(labels / "images" / "no.png", out, status=1).stderr
    assert "--photos" in lightmill("gen", "photos", "--out", out, status=2).stderr
    image, matte = portrait(0)
    photographs = {"a.png": portrait(1), "b.png": (image, matte[1:]), "c.png": portrait(2)}
    own = label(tmp_path / "labels", photographs, {})
    assert "no photograph is accepted" in gen(own, out, status=1).stderr
    decide(own, dict.fromkeys(photographs, "accept"))
    (own / "mattes" / "c.png").unlink()
    complaint = gen(own, out, status=1).stderr
    assert "its matte is 128x95" in complaint
    assert "mattes/c.png" in complaint
    gen(own, out, "--skip-bad")
    assert list(sources(out)) == ["a.png"]
    assert str(tmp_path) not in (out / "corpus.json").read_text()
