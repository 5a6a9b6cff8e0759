"""`matte ensemble`: its geometry, its matters, and what their failures cost."""

import os
import shlex
import signal
import struct
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
from labelled import TWO_VIEWS, blob, copier, ensemble, entries, load, photographs, save
from support import COMMAND, lightmill, write_pfm

from lightmill import DataError, matte_ensemble

NAMES = ["anna", "bad", "cleo", "dan", "eve", "fay"]

# Alpha from the red of the view itself, in the form that its first word names.
RED = """
import pathlib, sys
import cv2
form, images, mattes = sys.argv[1], *map(pathlib.Path, sys.argv[2:])
for i, path in enumerate(sorted(images.iterdir())):
    image = cv2.imread(str(path))
    red, name = image[..., 2], path.stem
    forms = [
        (".png", red),
        (".tif", red.astype("u2") * 257),
        (".pfm", red.astype("f4") / 255),
        ("_alpha.png", cv2.merge([image, red])),
        (".PNG", cv2.resize(red, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)),
    ]
    ending, answer = forms[i % len(forms) if form == "any" else 0]
    cv2.imwrite(str(mattes / (name + ending)), answer)
"""


def red(form="png"):
    return ["--matter", shlex.join([sys.executable, "-c", RED, form])]


def starts(root):
    return len((root / "starts").read_text().split())


def is_running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and stat.read_text().split()[2] != "Z"


def test_every_view_and_form_of_answer_maps_back(tmp_path):
    photos = photographs(tmp_path, ["a", "deep/b"])[0]
    views = ["--scales", "1,0.8,1.5", "--rotations", "0,90,-25,180"]
    result = ensemble(photos, *red("any"), *views, "-o", tmp_path / "out")
    assert (result["labelled"], result["members"], result["lost"]) == (2, 24, [])
    assert result["matters"][0]["starts"] == 1
    for name, entry in entries(tmp_path / "out").items():
        error = np.abs(load(tmp_path / "out" / entry["matte"]) - load(tmp_path / "masks" / name))
        assert error.mean() < 0.003 and error.max() < 0.04
        assert entry["disagreement"] < 0.008
        assert (tmp_path / "out" / entry["image"]).read_bytes() == (photos / name).read_bytes()


def test_quarter_turns_are_clockwise_and_lose_nothing(tmp_path):
    inputs = photographs(tmp_path, ["a"])
    keep = copier(tmp_path, f'cp "$1/$file" {tmp_path}')
    ensemble(*inputs, *keep, "--scales", "1", "--rotations", "0,90,-180", "-o", tmp_path / "out")
    truth = load(tmp_path / "masks/a.png")
    assert np.array_equal(load(tmp_path / "0000-002-a.png"), np.rot90(truth, -1))
    assert np.array_equal(load(tmp_path / "0000-003-a.png"), np.rot90(truth, -1)[:, ::-1])
    assert np.abs(load(tmp_path / "out/mattes/a.png") - truth).max() < 1e-9
    assert not load(tmp_path / "out/disagreement/a.png").any()


@pytest.mark.parametrize("trim", [0, 0.25, 0.5])
def test_the_aggregate_is_numpys(tmp_path, trim):
    random = np.random.default_rng(1)
    save(tmp_path / "a.png", np.zeros((23, 37, 3)))
    members, matters = random.random((11, 23, 37)), []
    for i, member in enumerate(members):
        given = write_pfm(tmp_path / f"{i}.pfm", member)
        matters += ["--matter", f"sh -c 'cp {given} $1/$(ls $0).pfm'"]
    out = tmp_path / "out"
    ensemble(tmp_path / "a.png", *matters, *TWO_VIEWS, "--no-mirror", "--trim", trim, "-o", out)
    dropped = int(trim * 11)
    expected = np.sort(members, 0)[dropped : 11 - dropped].mean(0)
    assert np.abs(load(out / "mattes/a.png") - expected).max() < 2e-5
    assert np.abs(load(out / "disagreement/a.png") - 2 * members.std(0)).max() < 0.0021
    assert entries(out)["a.png"]["disagreement"] == pytest.approx(2 * members.std(0).mean(), 1e-4)


def test_jpeg_orientation_is_honoured(tmp_path):
    alpha = blob(3)
    upright = np.round(255 * np.dstack([alpha] * 3)).astype(np.uint8)
    flips = [upright, upright[:, ::-1], upright[::-1, ::-1], upright[::-1]]
    (tmp_path / "photos").mkdir()
    for tag, stored in enumerate(flips + [flip.swapaxes(0, 1) for flip in flips], 1):
        exif = b"Exif\0\0II*\0" + struct.pack("<IHHHIII", 8, 1, 0x112, 3, 1, tag, 0)
        jpeg = cv2.imencode(".jpg", stored)[1].tobytes()
        path = tmp_path / f"photos/{tag}.JPG"
        path.write_bytes(
            jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + jpeg[2:]
        )
        assert np.abs(cv2.imread(str(path)) / 255 - upright / 255).mean() < 0.01
    ensemble(tmp_path / "photos", *red(), "-o", tmp_path / "out")
    for tag in range(1, 9):
        assert np.abs(load(tmp_path / f"out/mattes/{tag}.png") - alpha).mean() < 0.01


def test_one_start_a_batch_and_no_shell(tmp_path):
    inputs = photographs(tmp_path, [*NAMES[:4], "-rf $(touch taken); `touch taken`"])
    (tmp_path / "scratch").mkdir()
    matter = copier(tmp_path, 'echo "$4|$5|$6"; rm -f "$1/../images/$file"')
    matter[1] += " $HOME;touch\\ taken  \"a 'b\\\"\" '*' {images}"
    options = {"cwd": tmp_path, "env": os.environ | {"TMPDIR": "scratch"}}
    result = ensemble(*inputs, *matter, *matter, "--batch", 2, "-o", "out", **options)
    assert (result["labelled"], result["lost"], starts(tmp_path)) == (5, [], 6)
    assert (tmp_path / "out/matter-2.log").read_text().startswith("$HOME;touch taken|a 'b\"|*\n")
    assert not (tmp_path / "taken").exists() and not list((tmp_path / "scratch").iterdir())


@pytest.mark.parametrize(
    "fault, order, reason",
    [
        ("exit 3", "", "status 3"),
        ("exit 3", "-r", "status 3"),
        ("kill -SEGV $$", "-S", "died"),
        ('head -c 80 "$1/$file" >"$2/$file"; exit 1', "", "status 1"),
        ('sleep 600 & echo $! >>"$(dirname "$0")/pids"; wait', "", "no matte for 3 seconds"),
        ("continue", "", "wrote no matte"),
        ('echo junk >"$2/$file"; continue', "", "-bad.png"),
        ('cp "$(dirname "$0")/turned.png" "$2/$file"; continue', "", "60x80"),
        ('cp "$(dirname "$0")/logits.pfm" "$2/$file.pfm"; continue', "", "0 to 1"),
    ],
)
def test_a_failure_costs_only_its_own_photograph(tmp_path, fault, order, reason):
    inputs = photographs(tmp_path, NAMES)
    save(tmp_path / "turned.png", np.ones((80, 60)))
    write_pfm(tmp_path / "logits.pfm", np.full((60, 80), 7))
    matters = copier(tmp_path, f"case $file in *bad*) {fault};; esac") + copier(tmp_path)
    words = [*inputs, *matters, *TWO_VIEWS, "--timeout", 3, "-o", tmp_path / "out"]
    result = ensemble(*words, env=os.environ | {"LS_FLAGS": order})
    [lost] = result["lost"]
    assert (lost["name"], lost["matter"], lost["views"]) == ("bad.png", 1, 2)
    assert reason in lost["reason"] and reason in result["stderr"]
    for name, entry in entries(tmp_path / "out").items():
        assert entry["members"] == (2 if name == "bad.png" else 4)
        assert np.allclose(load(tmp_path / "out" / entry["matte"]), load(tmp_path / "masks" / name))
    if "sleep" in fault:
        assert not any(map(is_running, (tmp_path / "pids").read_text().split()))


def test_a_matter_that_answers_all_or_nothing_is_narrowed_down(tmp_path):
    inputs = photographs(tmp_path, [f"{i:02}{'bad' * (i in (0, 11))}" for i in range(24)])
    matter = copier(tmp_path, 'set -- "$1" "$2"; ls "$1" | grep -q bad && exit 1')
    result = ensemble(*inputs, *matter, *TWO_VIEWS, "-o", tmp_path / "out", status=1)
    assert [photo["name"] for photo in result["failed"]] == ["00bad.png", "11bad.png"]
    assert result["labelled"] == 22 and starts(tmp_path) < 20


def test_a_hopeless_matter_is_given_up(tmp_path):
    inputs = photographs(tmp_path, map(str, range(40)))
    matters = [*copier(tmp_path), "--matter", "false", "--matter", "no-such-program"]
    words = [*inputs, *matters, *TWO_VIEWS, "--batch", 8, "-o", tmp_path / "out"]
    result = ensemble(*words, status=1)
    assert result["labelled"] == 40 and "cannot run no-such-program" in result["stderr"]
    assert [matter["starts"] for matter in result["matters"]] == [5, 12, 0]


def test_bad_inputs_cost_only_themselves_and_resume_mends(tmp_path):
    words = [*photographs(tmp_path, NAMES), *copier(tmp_path), *TWO_VIEWS]
    words += ["-o", out := tmp_path / "photos/out"]
    (tmp_path / "photos/bad.png").write_bytes(b"\x89PNG\r\n")
    (tmp_path / "masks/cleo.png").unlink()
    save(tmp_path / "masks/dan.png", blob(0, 80, 60))
    result = ensemble(*words, status=1)
    assert [photo["name"] for photo in result["failed"]] == ["bad.png", "cleo.png", "dan.png"]
    assert "no mask of that name" in result["stderr"] and "turn it" in result["stderr"]
    assert "--resume" in lightmill("matte", "ensemble", *words, status=2).stderr
    changed = lightmill("matte", "ensemble", *words, "--resume", "--trim", 0, status=2)
    assert "other trim" in changed.stderr
    photographs(tmp_path, NAMES)
    save(tmp_path / "masks/eve.png", blob(9))
    result = ensemble(*words, "--resume")
    assert (result["labelled"], result["kept"], len(entries(out))) == (4, 2, 6)
    before = (out / "images/anna.png").read_bytes()
    save(tmp_path / "photos/anna.png", blob(8))
    assert "another photograph" in ensemble(*words, "--resume", status=1)["stderr"]
    assert (out / "images/anna.png").read_bytes() == before


def test_an_interrupt_ends_the_matter_and_keeps_what_is_done(tmp_path):
    hang = f"case $file in *cleo*) echo $$ >{tmp_path}/new; mv {tmp_path}/new {tmp_path}/pid;"
    words = [*photographs(tmp_path, NAMES), *copier(tmp_path, hang + " exec sleep 600;; esac")]
    words += ["--batch", "2", "-o", tmp_path / "out"]
    process = subprocess.Popen([COMMAND, "matte", "ensemble", *words], stderr=subprocess.PIPE)
    while not (tmp_path / "pid").exists() and process.poll() is None:
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert b"--resume" in process.communicate(timeout=60)[1]
    assert not is_running((tmp_path / "pid").read_text().strip())
    assert list(entries(tmp_path / "out")) == ["anna.png", "bad.png"]


@pytest.mark.parametrize(
    "words, message",
    [
        ([], "no matter"),
        (["--matter", "mask"], "needs --masks"),
        (["--matter", "net {trimaps}"], "needs --trimaps"),
        (["--matter", "net", "--masks", "masks"], "no matter uses --masks"),
        (["--matter", "net {images}"], "{mattes}"),
        (["--matter", "net {mattes}"], "{images}"),
        (["--matter", "net 'a"], "quote"),
        (["--matter", " "], "empty"),
        (["--masks", "photos"], "its own mask"),
        (["--masks", "masks", "--scales", "1,0"], "0.05 to 4"),
        (["--masks", "masks", "--rotations", "1,,2"], "numbers"),
        (["--matter", "net"] * 22, "256 members"),
        (["--masks", "masks", "-o", "masks"], "already there"),
    ],
)
def test_bad_usage_writes_nothing(tmp_path, words, message):
    photographs(tmp_path, ["a"])
    done = lightmill("matte", "ensemble", "photos", "-o", "out", *words, status=2, cwd=tmp_path)
    assert message in done.stderr and not (tmp_path / "out").exists()


def test_python_functions_as_matters():
    alpha, seen = blob(4), []

    def green(view):
        seen.append(view)
        return view[..., 1]

    image = np.dstack([0 * alpha, alpha, 0.5 * alpha])
    matte, spread = matte_ensemble(image, [green, green, lambda view: view[..., 2]], trim=0.4)
    assert len(seen) == 24 and np.array_equal(seen[1], seen[0][:, ::-1])
    assert np.abs(matte - alpha).mean() < 0.003
    assert np.abs(spread - 2 * np.std([alpha, alpha, alpha / 2], 0)).mean() < 0.003
    with pytest.raises(ZeroDivisionError):
        matte_ensemble(image, lambda view: 1 / 0)
    with pytest.raises(DataError, match="nan"):
        matte_ensemble(image, lambda view: view[..., 0] * np.nan)


def furry(random, size=96):
    """A ragged subject before a mottled background, with noise; its matte; and a plate."""
    y, x = np.mgrid[:size, :size] - random.uniform(0.45, 0.55, (2, 1, 1)) * size
    angle = np.arctan2(y, x)
    outline = 0.3 * size + 4 * np.sin(3 * angle + random.uniform(0, 6)) + 2 * np.sin(23 * angle)
    alpha = np.clip((outline - np.hypot(x, y)) / 4 + 0.5, 0, 1)
    front, back = (cv2.resize(random.random((n, n, 3)), (size, size)) for n in (4, 12))
    image = back + alpha[..., None] * (front - back)
    return image + random.normal(0, 0.01, image.shape), alpha, back


@pytest.mark.parametrize("guide", ["masks", "trimaps", "plates"])
def test_the_ensemble_beats_its_mean_member(tmp_path, guide):
    image, alpha, plate = furry(np.random.default_rng(0))
    near = cv2.blur(alpha, (9, 9))
    given = {
        "masks": cv2.resize(alpha, (24, 24), interpolation=cv2.INTER_AREA) > 0.5,
        "trimaps": np.where(near < 1e-6, 0, np.where(near > 1 - 1e-6, 1, 0.4)),
        "plates": plate,
    }[guide]

    def error(step, *views):
        save(tmp_path / "a.png", image[:, ::step])
        save(tmp_path / "guide.png", given[:, ::step])
        out = tmp_path / f"{step}{views}"
        ensemble(tmp_path / "a.png", f"--{guide}", tmp_path / "guide.png", *views, "-o", out)
        return np.abs(load(out / "mattes/a.png") - alpha[:, ::step]).mean()

    members = [
        error(step, "--scales", scale, "--rotations", degrees, "--no-mirror")
        for step in (1, -1)
        for scale in (1, 0.75)
        for degrees in (0, -8, 8)
    ]
    assert error(1) < np.mean(members) < alpha.mean() / 5
