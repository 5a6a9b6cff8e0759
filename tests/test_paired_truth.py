"""The paired recipe from end to end, against the simulator's truth."""

import cv2
import numpy as np
import pytest
from recordings import frames, record, sky
from scipy import ndimage
from scipy.spatial.transform import Rotation
from support import DATA, lightmill, needs_data

from lightmill import Corpus

SIDE = 96
SETTINGS = [f"crop.size={SIDE}x{SIDE}", "extra_fields=[front/alpha, front/landmarks]"]
FILMED = {"frames": 60, "offset": 0.243, "front_size": "200x160", "ego_size": "64x64"}
FILMED |= {"supersample": 1, "jitter": 0.5, "motion": 1.5}


def gen(out, *words, settings=(), status=0):
    changes = (f"--set={each}" for each in [*SETTINGS, *settings])
    return lightmill("gen", "paired", "--out", out, *words, *changes, status=status)


def whole(corpus):
    """Every sample in order of time, and the offset that was found."""
    splits = corpus_splits(corpus)
    samples = {name: np.concatenate([s[name] for s in splits]) for name in splits[0]}
    return samples, Corpus(corpus).manifest()["sources"][0]["recording"]["offset"]


def corpus_splits(corpus):
    stored = Corpus(corpus).manifest()["splits"]
    return [Corpus(corpus, s)[:] for s in ("train", "val", "test") if stored[s]["samples"]]


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    return sky(tmp_path_factory.mktemp("truth"))


@pytest.fixture(scope="module")
def filmed(room):
    folder = room.parent / "anna"
    words = (f"--{key.replace('_', '-')}={value}" for key, value in FILMED.items())
    truth = record(room, folder, "--seed", 5, *words)
    gen(room.parent / "corpus", "--recordings", folder)
    return folder, truth, whole(room.parent / "corpus")[0]


def check_in_step(corpus, truth):
    """Each pair is the truly nearest, unless two frames are all but equally near."""
    samples, offset = whole(corpus)
    ego, front = truth["ego"]["rate"], truth["front"]["rate"]
    lag = truth["offset"] + samples["ego/frame"] / ego - samples["front/frame"] / front
    assert abs(offset - truth["offset"]) < 0.5 / max(ego, front)
    assert np.abs(lag).max() < 0.75 / max(ego, front)
    shared = (truth["front"]["frames"] - 1) / front - max(truth["offset"], 0)
    assert len(lag) == pytest.approx(shared * min(ego, front), abs=2)


@pytest.mark.parametrize(
    ("ego", "front", "offset", "words"),
    [
        (25, 29.97, -0.45, ["--format", "mp4"]),
        (24, 60, 0.09, ["--format", "jpg", "--noise", 4]),
        (25, 20, -0.62, ["--flash", -1, "--flicker", 0.7, "--frames", 100]),
    ],
)
def test_the_cameras_come_into_step_to_the_frame(room, tmp_path, out, ego, front, offset, words):
    clocks = "--ego-rate", ego, "--front-rate", front, "--offset", offset
    truth = record(room, tmp_path / "anna", *clocks, "--frames", 50, *words)
    gen(out, "--recordings", tmp_path / "anna")
    check_in_step(out, truth)


def cropped(picture, box):
    left, top, width, _ = box
    step = width / SIDE
    move = np.array([[step, 0, left + step / 2 - 0.5], [0, step, top + step / 2 - 0.5]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, move, (SIDE, SIDE), flags=flags).astype(float)


def test_crops_show_the_frames_that_they_name_on_black(filmed):
    folder, _, samples = filmed
    ego, front, mattes = (frames(folder / name) for name in ("ego", "front", "matte"))
    for i, frame in enumerate(samples["front/frame"]):
        worn = cropped(ego[samples["ego/frame"][i]], samples["ego/box"][i])
        assert np.abs(worn - samples["ego/image"][i])[2:-2, 2:-2].mean() < 1
        matte = cropped(mattes[frame], samples["front/box"][i])
        errors = np.abs(cropped(front[frame], samples["front/box"][i]) - samples["front/image"][i])
        assert errors[ndimage.minimum_filter(matte, 5) == 255].mean() < 2
        assert not samples["front/image"][i][ndimage.maximum_filter(matte, 5) == 0].any()


def test_the_head_pose_is_the_true_one(filmed):
    _, truth, samples = filmed
    true = Rotation.from_matrix(np.array(truth["head"]["rotation"])[samples["front/frame"]])
    errors = true.inv() * Rotation.from_matrix(samples["head/rotation"])
    # This face is not the model's mean, which costs a small turn that never changes.
    assert np.degrees(errors.magnitude()).mean() < 6
    wobble, motion = ((x.mean().inv() * x).magnitude().mean() for x in (errors, true))
    assert np.degrees(wobble) < 2.5 and wobble < motion / 2


def test_the_conditioning_lies_on_the_face(filmed):
    _, _, samples = filmed
    for drawn, alpha, points in zip(
        samples["conditioning"].any(3),
        samples["front/alpha"],
        samples["front/landmarks"],
        strict=True,
    ):
        x, y = points[27:60].astype(int).T
        assert (alpha[drawn] > 0).mean() > 0.95 and drawn[y, x].mean() > 0.9


def test_the_crop_is_steadier_than_the_landmarks_and_keeps_the_face(filmed):
    _, _, samples = filmed
    assert np.abs(np.diff(samples["front/box"], 2, axis=0)).max() < 0.1
    assert np.abs(samples["front/landmarks"] / SIDE - 0.5).max() < 0.45


def test_a_clean_plate_gives_the_true_outline(room, filmed, tmp_path, out):
    folder, _, _ = filmed
    words = (f"--{key.replace('_', '-')}={value}" for key, value in FILMED.items())
    record(room, tmp_path / "anna", "--seed", 5, *words, "--cutout", "plate")
    gen(out, "--recordings", tmp_path / "anna")
    samples, mattes = whole(out)[0], frames(folder / "matte")
    boxes = zip(samples["front/frame"], samples["front/box"], strict=True)
    true = np.stack([cropped(mattes[frame], box) > 127 for frame, box in boxes])
    found = samples["front/alpha"] > 127
    assert np.median((true & found).sum((1, 2)) / (true | found).sum((1, 2))) > 0.97


def test_the_builtin_subject_is_the_one_that_face_record_films(room, filmed, out):
    _, truth, from_files = filmed
    settings = [f"simulation.{key}={value}" for key, value in FILMED.items()]
    gen(out, "--subjects", "builtin", "--panoramas", room, "--seed", 5, settings=settings)
    check_in_step(out, truth)
    assert len(corpus_splits(out)) == 3
    samples, _ = whole(out)
    for name in "ego/image", "front/image", "conditioning":
        assert np.abs(samples[name].astype(int) - from_files[name]).mean() < 0.1
    lightmill("verify", out, "--replay", 4)


@needs_data
def test_a_scanned_model_under_a_real_sun(tmp_path, out):
    lightmill("face", "build", DATA / "faces/ict", "-o", tmp_path / "ict.h5")
    sun, words = (
        DATA / "panoramas/rooitou_park_1k.hdr",
        ("--frames", 40, "--model", tmp_path / "ict.h5"),
    )
    truth = record(sun, tmp_path / "anna", *words)
    gen(out, "--recordings", tmp_path / "anna", settings=[f"conditioning.model={tmp_path}/ict.h5"])
    check_in_step(out, truth)
    for matte in frames(tmp_path / "anna/matte") > 0:
        assert (ndimage.binary_fill_holes(matte) & ~matte).sum() < 4
