"""The paired recipe's crops, backgrounds, blocks and windows, and the engine's services to it."""

import json
import pickle
import shutil

import numpy as np
import pytest
from corpora import contents
from filmed import exposed, ffmpeg, flashes, made, numbered, numbers, save_frames, still, words
from PIL import Image
from support import lightmill, report

import lightmill as package

BLOCKS = "blocks={train: 30, val: 14, gap: 2}", "shard_samples=16"


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    """Anna has one video, and Ben only frames."""
    folder = tmp_path_factory.mktemp("recordings")
    for name, moment in ("anna", 1), ("ben", 0.7):
        times = np.arange(66) / 30
        ego, front = (
            numbered(66, exposed(flashes(moment), t, 1 / 30)) for t in (times + 0.2, times)
        )
        save_frames(folder / name / "ego", ego + (name == "ben"), "take 1 ({}).png")
        (folder / name / "recording.yaml").write_text("ego: {rate: 30}\nfront: {rate: 30}\n")
        if name == "anna":
            ffmpeg("-g", 12, "-pix_fmt", "yuv420p", folder / name / "front.mp4", frames=front)
        else:
            save_frames(folder / name / "front", front, "{:04}.JPG")
    return folder


@pytest.fixture(scope="module")
def corpus(recordings, tmp_path_factory):
    out = tmp_path_factory.mktemp("paired") / "corpus"
    lightmill(*words(recordings, out, *BLOCKS), "--threads", 3)
    return out


def test_blocks_are_contiguous_and_no_window_leaves_its_own(corpus):
    for split, first, count in ("train", 6, 30), ("val", 38, 14), ("test", 54, 12):
        windows = pickle.loads(pickle.dumps(package.Windows(corpus, split)))
        assert len(windows.frames) == 2 * count and len(windows) == 2 * (count - 10)
        batch = windows[:]
        assert batch["ego/image"].shape == (len(windows), 11, 32, 32, 3)
        starts = np.tile(np.arange(first, first + count - 10), 2)
        assert np.array_equal(batch["front/frame"], starts[:, None] + np.arange(11))
        assert (batch["source"] == batch["source"][:, :1]).all()
        assert np.array_equal(numbers(windows[-1]["ego/image"]), batch["front/frame"][-1] - 6)
    assert package.Windows(corpus, length=5, stride=10).starts.tolist() == [0, 10, 20, 30, 40, 50]
    assert not list(package.Windows(corpus, length=31))
    with pytest.raises(IndexError):
        package.Windows(corpus)[40]


def test_the_default_blocks_are_7500_and_2500(tmp_path, out):
    black = "-f", "lavfi", "-i", "color=s=16x16:r=30", "-frames:v", 10040, "-f", "yuv4mpegpipe", "-"
    video = ffmpeg(*black)
    for name in "ego", "front":
        (tmp_path / f"{name}.y4m").write_bytes(video)
    planned = report(*words(tmp_path, out, "offset=0"), "--plan-only")
    assert [
        source["samples"] for source in json.loads((out / "plan.json").read_text())["sources"]
    ] == [7500, 2500, 40]
    assert planned["samples"] == 10040


def test_threads_tasks_and_resuming_give_the_same_bytes(recordings, corpus, out):
    request = *words(recordings, out, *BLOCKS), "--threads", 1
    lightmill(*request, "--task", "1/2")
    lightmill("finalize", out, status=1)
    lightmill("resume", out)
    assert contents(out) == contents(corpus)
    (out / "train" / "shard-00001.h5").unlink()
    assert report(*request)["rendered"] == 16
    assert contents(out) == contents(corpus)


def test_replay_follows_moved_recordings_and_notices_changed_ones(recordings, corpus, tmp_path):
    moved = shutil.copytree(recordings, tmp_path / "moved")
    replay = "verify", corpus, "--replay", 8, "--subjects", moved
    assert "8 the same to the bit" in lightmill(*replay).stdout
    Image.new("RGB", (64, 64)).save(moved / "ben" / "front" / "0040.JPG")
    done = lightmill(*replay, status=1)
    assert "ben: it has changed" in done.stdout + done.stderr


def test_other_commands_take_the_corpus(recordings, corpus, tmp_path):
    assert "serious 0" in lightmill("audit", corpus, "-o", tmp_path / "audit.html").stdout
    lightmill("sheet", corpus, "-o", tmp_path / "sheet.png")
    lightmill("export", corpus, "--count", 1, "--out", tmp_path / "pictures")
    (exported,) = (tmp_path / "pictures").glob("*.front.image.png")
    assert (package.Corpus(corpus)[:]["front/image"] == Image.open(exported)).all((1, 2, 3)).any()
    lightmill("publish", corpus, "-o", tmp_path / "bundle")
    lightmill("remake", tmp_path / "bundle", "--recordings", recordings, "-o", tmp_path / "again")
    lightmill("diff", corpus, tmp_path / "again")
    assert report(*words(recordings / "ben", tmp_path / "dry"), "--dry-run")["samples"] == 60


def test_a_corpus_grows_by_frames_and_by_people(recordings, corpus, out):
    lightmill(*words(recordings / "ben", out, *BLOCKS), "--samples", 28)
    assert len(package.Corpus(out)) == 15
    lightmill(*words(recordings / "anna", out, *BLOCKS), "--extend")
    grown, whole = (package.Windows(path)[:] for path in (out, corpus))
    order = np.roll(np.arange(40), 20)
    assert all(np.array_equal(grown[name][order], whole[name]) for name in ("id", "front/image"))


def test_a_stream_goes_round_its_block(recordings):
    stream = package.Stream("paired", recordings / "ben", set={"crop.size": "32x32"})
    samples = [sample for _, sample in zip(range(80), stream, strict=False)]
    shown = numbers(np.stack([sample["front/image"] for sample in samples]))
    assert shown.tolist() == [sample["front/frame"] for sample in samples]


@pytest.mark.parametrize("box", [(10.5, 7.25, 90, 90), (41, 30, 20, 20), (20, 10, 80, 40)])
def test_a_box_is_cropped_as_pillow_crops_it(tmp_path, out, box):
    frames = np.random.default_rng(0).integers(0, 256, (2, 101, 131, 3), np.uint8)
    samples, _ = made(
        still(tmp_path / "r", frames), out, f"front.box={list(box)}", "crop.size=35x35"
    )
    left, top, width, height = box
    top -= (width - height) / 2
    assert np.allclose(samples["front/box"][0], [left, top, width, width])
    padded = Image.fromarray(np.pad(frames[1], ((20, 0), (0, 0), (0, 0))))
    expected = padded.resize(
        (35, 35), Image.BILINEAR, (left, top + 20, left + width, top + 20 + width)
    )
    rows = slice(6 if top < 0 else 0, None)
    assert abs(samples["front/image"][1].astype(int) - expected)[rows].max() <= 1
    assert top >= 0 or not samples["front/image"][:, :4].any()


def head(count, side=128):
    """A matte with shoulders that sways, its colours, and a room."""
    y, x = np.mgrid[:side, :side] + 0.5
    across = x - side / 2 - 8 * np.sin(np.arange(count))[:, None, None]
    alpha = np.clip(np.maximum(30 - np.hypot(across, y - 60), y - 85 - abs(across) / 2), 0, 1)
    room = np.stack([60 + x, 150 - y / 2, 110 + 20 * np.sin(x / 3)], 2)
    person = np.broadcast_to([220.0, 40, 50], (count, side, side, 3)).copy()
    person[:, 52:62, 58:68] = room[52:62, 58:68]
    return alpha, person, room


def linear(codes):
    return np.where(codes > 10.3, ((codes / 255 + 0.055) / 1.055) ** 2.4, codes / 255 / 12.92)


def encoded(light):
    return 255 * np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, light * 12.92)


@pytest.mark.parametrize("way", ["plate", "matte", "small video", "alpha", "both"])
def test_the_background_turns_black(tmp_path, out, way):
    alpha, person, room = head(6)
    gains = np.reshape([1, 1, 1.5, 1, 0.7, 1], (6, 1, 1, 1))
    subject = alpha[..., None] * linear(person) * np.minimum(gains, 1)
    frames = encoded(subject + (1 - alpha[..., None]) * linear(room) * gains)
    frames = np.round(frames + np.random.default_rng(0).normal(0, 1.5, frames.shape)).astype("u1")
    mattes = np.round(255 * alpha).astype("u1")
    if way == "alpha":
        frames = np.concatenate([frames, mattes[..., None]], 3)
    plate = {"plate": np.round(room).astype("u1")} if way in ("plate", "both") else {}
    folder = still(tmp_path / "r", frames, **plate)
    if way in ("matte", "both"):
        save_frames(folder / "masks", mattes)
    if way == "small video":
        grey = mattes[..., None].repeat(3, 3)
        ffmpeg("-s", "96x96", "-qp", 0, "-pix_fmt", "yuv420p", folder / "matte.mp4", frames=grey)
    samples, _ = made(folder, out, "crop.size=128x128", "extra_fields=front/alpha")
    assert abs(samples["front/alpha"] / 255 - alpha).mean() < 0.006
    assert samples["front/image"][:, :25].max() == 0
    assert samples["front/alpha"][:, 52:62, 58:68].min() == 255, "a patch like the room is no hole"
    error = abs(linear(samples["front/image"].astype(float)) - subject)
    assert error.mean() < 0.005
    assert way != "both" or error[(alpha > 0) & (alpha < 1)].mean() < 0.01


def test_a_plate_keys_a_video_of_a_colourful_room(tmp_path, out):
    alpha, person, _ = head(6)
    room = np.random.default_rng(0).integers(30, 200, (43, 43, 3)).repeat(3, 0).repeat(3, 1)[1:, 1:]
    person[:] = 250, 240, 230
    frames = np.round(alpha[..., None] * person + (1 - alpha[..., None]) * room).astype("u1")
    folder = still(tmp_path / "r", frames, plate=room.astype("u1"))
    shutil.rmtree(folder / "front")
    ffmpeg("-qp", 0, "-pix_fmt", "yuv420p", folder / "front.mkv", frames=frames)
    samples, _ = made(folder, out, "crop.size=96x96", "extra_fields=front/alpha")
    assert samples["front/image"][:, :18].max() == 0
    assert abs(samples["front/alpha"].mean() / 255 - alpha.mean()) < 0.02


def test_a_tracked_crop_is_steady_and_follows(tmp_path, out):
    random, count = np.random.default_rng(0), 150
    face = random.normal(0, 4, (68, 2))
    path = np.stack([20 + np.arange(count) / 6, np.full(count, 30)], 1)
    track = face + path[:, None] + random.normal(0, 0.7, (count, 1, 2))
    track[70] += 25
    folder = still(tmp_path / "r", numbered(count))
    kept = np.delete(np.arange(count), [50, 51, 52, *range(100, 120)])
    rows = [",".join(map(str, [i, *track[i].ravel()])) for i in kept]
    header = "frame," + ",".join(f"x{i},y{i}" for i in range(68))
    (folder / "landmarks.csv").write_text("\n".join([header, *rows]))
    samples, _ = made(folder, out)
    assert np.array_equal(samples["front/frame"], np.delete(np.arange(count), range(100, 120)))
    assert not samples["tracked"][50:53].any()
    boxes = samples["front/box"][:100]
    assert abs(np.diff(boxes, 2, 0)).max() < 0.02 and np.ptp(boxes[:, 2]) < 0.1
    lag = (boxes[:, :2] + boxes[:, 2:] / 2 - path[:100])[35:65]
    assert np.ptp(lag, 0).max() < 0.5
    assert len(package.Windows(out)) == 90 + 20
    fixed = made(folder, tmp_path / "fixed", "crop.moving=false")[0]["front/box"]
    assert not np.ptp(fixed, 0).any()


@pytest.mark.parametrize(
    ("fault", "status", "said"),
    [
        (lambda r: (r / "recording.yaml").unlink(), 1, "ego.rate=30"),
        (lambda r: (r / "recording.yaml").write_text("front: {rat: 3}"), 2, "rate"),
        (lambda r: shutil.rmtree(r / "ego"), 1, "no ego video"),
        (lambda r: (r / "ego.mp4").touch(), 1, "could both be"),
        (lambda r: (r / "ego" / "2.jpg").touch(), 1, "order of 2.jpg and 2.png"),
        (lambda r: (r / "front" / "2.png").write_text("?"), 1, "2.png"),
        (lambda r: Image.new("L", (9, 9)).save(r / "front" / "3.png"), 1, "3.png: it is 9x9"),
        (lambda r: Image.new("L", (9, 9)).save(r / "plate.png"), 1, "plate.png: it is 9x9"),
        (lambda r: save_frames(r / "matte", numbered(3)), 1, "3 frames"),
        (lambda r: (r / "landmarks.csv").write_text("x,y\n1,2\n3,4\n5,9\n7,1\n"), 1, "68"),
        ("offset=9", 1, "share no frame"),
        ("offset=soon", 2, "offset"),
        ("front.box=[100, 0, 20, 20]", 1, "outside the 64x64"),
        ("ego.box=[9, 9, 0, 0]", 2, "ego.box"),
        ("blocks={train: 0.8, val: 0.3}", 2, "at most 1"),
    ],
)
def test_faults_are_named(tmp_path, out, fault, status, said):
    folder = still(tmp_path / "r", numbered(5), "")
    if callable(fault):
        fault(folder)
    settings = ["offset=0"] + ([] if callable(fault) else [fault])
    assert said in lightmill(*words(folder, out, *settings), status=status).stderr
    assert not (out / "corpus.json").exists()


def test_bad_recordings_and_copies_can_be_left_out(tmp_path, out):
    shutil.copytree(still(tmp_path / "in" / "a", numbered(5)), tmp_path / "in" / "b")
    still(tmp_path / "in" / "c", numbered(5), "")
    request = words(tmp_path / "in", out)
    lightmill(*request, status=1)
    assert "only 5" in lightmill(*request, "--skip-bad", "--samples", 6, status=2).stderr
    assert report(*request, "--skip-bad")["samples"] == 5
    (skipped,) = json.loads((out / "plan.json").read_text())["skipped"]
    assert skipped["path"] == "c" and str(tmp_path) not in skipped["reason"]
