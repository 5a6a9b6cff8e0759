"""The simulated recording, against OpenCV's cameras and its own stated truth."""

import json

import cv2
import numpy as np
import pytest
from PIL import Image
from recordings import SMALL, frames, record, sky
from sphere import directions, look_up
from support import lightmill, write_pfm

from lightmill import read_image

STILL = np.zeros(3)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    """Under a sky whose colour tells the direction, with no noise."""
    root = tmp_path_factory.mktemp("record")
    compass = write_pfm(root / "compass.pfm", 1 + 0.9 * directions(256, 128))
    words = "--frames", 40, "--offset", 0.213, "--noise", 0, "--jitter", 0, "--motion", 2
    return root / "anna", record(compass, root / "anna", *words), read_image(compass)


def matrix(camera):
    """OpenCV's, whose pixel centres are whole numbers."""
    fx, fy, cx, cy = camera["intrinsics"]
    return np.array([[fx, 0, cx - 0.5], [0, fy, cy - 0.5], [0, 0, 1]])


def test_the_room_turns_in_the_fisheye_as_the_true_head_does(clean):
    folder, truth, compass = clean
    ego, (width, height) = truth["ego"], truth["ego"]["size"]
    pixels = np.dstack(np.mgrid[:height, :width][::-1])[4:-4, 4:8].astype(float)
    flat = cv2.fisheye.undistortPoints(
        pixels.reshape(-1, 1, 2), matrix(ego), np.array(ego["distortion"])
    )
    rays = np.insert(flat[:, 0], 2, 1, axis=1) * [1, -1, -1] @ truth["mount"]["rotation"]
    for frame in 8, 13, 28, 38:
        worn = (frame / 30 - truth["offset"]) * ego["rate"]
        seen = read_image(folder / f"ego/{round(worn):06d}.png")[4:-4, 4:8].reshape(-1, 3)
        turn = np.array(truth["heading"]) @ truth["head"]["rotation"][frame]
        expected = (look_up(compass, rays @ turn.T) * truth["exposure"]).clip(0, 1)
        assert np.percentile(np.abs(seen - expected), 90) < 0.02


def test_landmarks_are_the_true_head_projected_and_lie_on_the_matte(clean):
    folder, truth, _ = clean
    track = np.loadtxt(folder / "landmarks.csv", delimiter=",", skiprows=1)[:, 1:].reshape(
        -1, 68, 2
    )
    head, bridge = truth["head"], slice(27, 30)
    for frame, matte in enumerate(frames(folder / "matte")):
        points = (
            truth["neutral_landmarks"] @ np.transpose(head["rotation"][frame])
            + head["position"][frame]
        )
        found, _ = cv2.projectPoints(
            points * [1, -1, -1], STILL, STILL, matrix(truth["front"]), None
        )
        np.testing.assert_allclose(track[frame, bridge], found[bridge, 0] + 0.5, atol=0.2)
        x, y = track[frame, 27:].astype(int).T
        assert matte[y, x].min() > 0 and not matte[0, 0]
    lips = np.linalg.norm(track[:, 66] - track[:, 62], axis=1)
    jaw = np.array(head["expression"])[:, truth["expressions"].index("jawOpen")]
    assert np.ptp(jaw) > 0.3 and np.corrcoef(lips, jaw)[0, 1] > 0.9


def test_each_camera_sees_the_flash_on_its_own_clock(clean):
    folder, truth, _ = clean
    for name, start in ("ego", truth["offset"]), ("front", 0):
        levels, rate = frames(folder / name).mean((1, 2, 3)), truth[name]["rate"]
        times = start + np.arange(truth[name]["frames"]) / rate
        excess = (levels - np.median(levels) - 8).clip(0)
        assert np.average(times, weights=excess) == pytest.approx(
            np.mean(truth["flash"]), abs=0.2 / rate
        )


def test_the_plate_is_the_frame_wherever_nobody_is(clean, out):
    folder, _, _ = clean
    words = "--frames", 1, "--offset", 0, "--flash", -1, "--noise", 0, "--cutout", "plate"
    assert record(folder.parent / "compass.pfm", out, *words)["flash"] is None
    empty = frames(folder / "matte")[0] == 0
    plate = np.asarray(Image.open(out / "plate.png"))
    assert (plate[empty] == frames(folder / "front")[0][empty]).all() and not (
        out / "matte"
    ).exists()


def test_bytes_follow_the_seed_and_not_the_threads(tmp_path):
    def made(name, *words):
        short = "--frames", 3, "--offset", 0, "--flash", -1, "--format", "jpg"
        record(sky(tmp_path), tmp_path / name, *short, *words)
        return [path.read_bytes() for path in sorted((tmp_path / name).rglob("*.*"))]

    assert made("a", "--threads", 1) == made("b", "--threads", 3) != made("c", "--person", 1)


def test_videos_hold_every_frame_whatever_the_folder_is_called(tmp_path):
    folder = tmp_path / "100%d: -i"
    truth = record(
        sky(tmp_path), f"{folder}/", "--frames", 5, "--offset", 0, "--flash", -1, "--format", "mp4"
    )
    assert truth == json.loads((folder / "truth.json").read_text())
    for name in "ego", "front":
        video = cv2.VideoCapture(str((folder / f"{name}.mp4").rename(tmp_path / f"{name}.mp4")))
        found = video.get(cv2.CAP_PROP_FRAME_COUNT), video.get(cv2.CAP_PROP_FPS)
        assert found == (truth[name]["frames"], truth[name]["rate"])


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (["--frames", 10, "--offset", 0], "give 16 or more"),
        (["--ego-size", "8x8"], "sides of 32 to 2048"),
        (["--front-size", "99x80", "--format", "mp4"], "even sides"),
    ],
)
def test_mistakes_are_named_and_leave_nothing(tmp_path, out, words, told):
    room = sky(tmp_path)
    assert told in lightmill("face", "record", room, "-o", out, *words, status=2).stderr
    assert list(tmp_path.iterdir()) == [room]


def test_a_failure_leaves_nothing_and_nothing_is_overwritten(tmp_path, out):
    room, short = sky(tmp_path), (*SMALL, "--frames", 1, "--offset", 0, "--flash", -1)
    command = "face", "record", room, *short, "--format", "mp4"
    assert "ffmpeg" in lightmill(*command, "-o", out, env={"PATH": str(out)}, status=1).stderr
    assert "exists" in lightmill(*command, "-o", tmp_path, status=2).stderr
    write_pfm(room, np.zeros((32, 64, 3)))
    assert str(room) in lightmill(*command, "-o", out, status=1).stderr
    assert list(tmp_path.iterdir()) == [room]
