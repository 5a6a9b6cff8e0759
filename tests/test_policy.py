"""Capture policies: their schedules by hand, and their scores by NumPy."""

import xml.etree.ElementTree as xml

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation
from sequences import directions, encode, make, write_sky
from support import DATA, lightmill, needs_data, report

from lightmill import Policy, UsageError, battery, compare_policies

KINDS = ("always", "timer", "adaptive", "motion")
BUSY = ("steps=60", "motion.pause=[3, 8]", "changes.wait=[4, 8]", "shard_samples=50")
SENSOR = ("cameras.back.sensor.preset=phone", "cameras.front.gamma=2.2")
PACE = {"window": 1, "interval": 4, "growth": 1, "shortest": 1, "longest": 7}
SCENES = np.random.default_rng(0).integers(0, 256, (200, 16, 16, 3), np.uint8)


def starts(policy, seconds, back=lambda t: (SCENES[0], 1), front=None, spin=lambda t: 0):
    """When each window opens, at ten decisions a second."""
    opened, before = [], False
    for t in np.arange(10 * seconds) / 10:
        if front:
            policy.show(*front(t), front=True)
        on = policy.decide(t, [0, np.radians(spin(t)), 0])
        if on:
            policy.show(*back(t))
        opened += [t] * (on and not before)
        before = on
    return opened


def test_the_battery_follows_the_papers_table():
    assert [battery(60 * minutes) for minutes in (0, 1, 3, 5, 7, 10)] == [2, 2, 3, 4, 5, 5]
    assert battery(120) == 2.5 and battery(360, 1200) == 6
    with pytest.raises(UsageError):
        battery(601)


def test_a_timer_keeps_its_interval_whatever_happens():
    assert starts(Policy("always"), 10) == [0]
    busy = {"back": lambda t: (SCENES[int(t)], 1), "spin": lambda t: 50}
    assert starts(Policy("timer", **PACE), 14, **busy) == [0, 4, 8, 12]
    assert starts(Policy("timer", window=1, interval=2.25), 10) == [0, 2.3, 4.5, 6.8, 9]


def test_the_interval_grows_by_steps_and_is_halved_by_a_change():
    assert starts(Policy("adaptive", **PACE), 30) == [0, 4, 9, 15, 22, 29]
    changing = starts(Policy("adaptive", **PACE), 30, lambda t: (SCENES[int(t >= 12)], 1))
    assert changing == [0, 4, 9, 15, 18, 22, 27]
    restless = Policy("adaptive", **PACE | {"window": 0.2, "shortest": 0.8})
    assert starts(restless, 9, lambda t: (SCENES[round(10 * t)], 1)) == [0, 4, 6, 7, 7.8, 8.6]


@pytest.mark.parametrize(("ssim", "psnr", "third"), [(0, 0, 9), (0.99, 0, 6), (0, 30, 6)])
def test_either_metric_sees_a_change_that_auto_exposure_hides(ssim, psnr, third):
    policy = Policy("adaptive", **PACE, ssim=ssim, psnr=psnr)
    assert starts(policy, 10, lambda t: (SCENES[0], 1 if t < 2 else 2))[2] == third


@pytest.mark.parametrize(("watch", "times"), [("both", [0, 4, 6, 8.5]), ("back", [0, 4, 9])])
def test_a_change_in_the_front_frame_brings_the_next_window_forward(watch, times):
    policy = Policy("adaptive", **PACE, watch=watch)
    assert starts(policy, 10, front=lambda t: (SCENES[int(t >= 6)], 1)) == times


def test_motion_waits_for_stillness_then_resets_the_timer():
    policy = Policy("motion", **PACE, settle=0.45)
    times = starts(policy, 32, spin=lambda t: 30 if 12 <= t <= 20 else 3)
    assert times == [0, 4, 9, 20.5, 24.5, 29.5]


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return tmp_path_factory.mktemp("policy")


@pytest.fixture(scope="module")
def sky(work):
    return write_sky(work)


@pytest.fixture(scope="module")
def always(sky, work):
    return make(sky, work / "always", 120, *BUSY, *SENSOR)


def is_on(entry, times):
    return [any(a <= t < b for a, b in stretches) for stretches in entry["schedule"] for t in times]


@pytest.mark.parametrize("kind", KINDS)
def test_a_replay_gives_what_a_phone_with_that_policy_gets(sky, work, always, kind):
    s = make(sky, work / f"own-{kind}", 120, *BUSY, *SENSOR, f"policy.kind={kind}")
    entry = report("policy", work / "always", "--schedule")["policies"][KINDS.index(kind)]
    assert is_on(entry, s["time"][:60]) == s["back/present"].tolist()
    assert entry["camera_seconds"] == s["back/present"].sum() / 2
    assert entry["battery"] == pytest.approx(battery(entry["camera_seconds"], 60), abs=1e-4)

    areas = np.hypot(*directions(32)[..., ::2].T).T
    seen = (s["mask"] > 0) * areas
    means = np.einsum("nyx,nyxc->nc", seen, s["partial"]) / seen.sum((1, 2))[:, None]
    filled = np.where(s["mask"][..., None], s["partial"], means.round()[:, None, None])
    errors = ((filled - encode(s["envmap"]).round()) ** 2).mean(-1)
    for key, weights in (("psnr", areas + 0 * seen), ("psnr_seen", areas * (always["mask"] > 0))):
        mse = ((errors * weights).sum((1, 2)) / weights.sum((1, 2))).reshape(2, 60).mean(1)
        assert entry[key] == pytest.approx(np.mean(10 * np.log10(255**2 / mse)), abs=0.01)
    if kind != "always":
        assert "policy.kind=always" in lightmill("policy", work / f"own-{kind}", status=1).stderr


def test_the_plot_the_equal_timers_and_python(work, always):
    result = report("policy", work / "always", "--plot", work / "plot.svg", "--threads", 2)
    assert result == compare_policies(work / "always", plot=work / "again.svg", threads=1)
    for entry in result["policies"][2:]:
        assert 0 <= entry["equal_timer"]["camera_seconds"] - entry["camera_seconds"] <= 2
        lead = entry["psnr"] - entry["equal_timer"]["psnr"]
        assert entry["lead"]["mean"] == pytest.approx(lead, abs=1e-3)
    dots = xml.parse(work / "plot.svg").findall("{*}circle")
    assert len(dots) == 4 * (4 + len(result["curves"])) + 4
    assert all(0 < int(dot.get("cx")) < 940 and 0 < int(dot.get("cy")) < 660 for dot in dots)


@needs_data
def test_adaptive_meets_its_aim_on_real_scenes(tmp_path):
    (tmp_path / "scenes").mkdir()
    for name in ("lebombo", "studio_small_03", "venice_sunset"):
        (tmp_path / "scenes" / f"{name}.hdr").symlink_to(DATA / "panoramas" / f"{name}_1k.hdr")
    make(tmp_path / "scenes", tmp_path / "c", 900, "steps=300", "imu.rate=20")
    always, _, adaptive, _ = report("policy", tmp_path / "c")["policies"]
    assert adaptive["camera_share"] <= 0.33
    assert adaptive["psnr_seen"] > always["psnr_seen"] - 1
    assert adaptive["lead_seen"]["mean"] > 0


@pytest.fixture(scope="module")
def recorded(sky, work):
    """A sequence, as a phone would log it: a row for each reading, and some with frames."""
    s = make(sky, work / "plain", 40, *BUSY, "imu.rate=20")
    rows = [["time", "gyro_x", "gyro_y", "gyro_z", "front", "image", "front_exposure", "exposure"]]
    for i in range(40):
        names = [f"{camera} {i}.png" for camera in ("front", "back")]
        for camera, name in zip(("front", "back"), names, strict=True):
            Image.fromarray(s[f"{camera}/image"][i]).save(work / name)
        for k, spin in enumerate(s["imu/gyroscope"][i].tolist()):
            frames = [*names, float(s["front/exposure"][i]), float(s["back/exposure"][i])]
            rows.append([1000 + i / 2 + (k - 9) / 20, *spin, *(frames if k == 9 else [""] * 4)])
    return rows


def save(path, rows, separator=",", **how):
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows), **how)
    return path


def schedules(result):
    first = result["policies"][0]["schedule"][0][0][0]
    return [(np.array(p["schedule"][0]) - first).round(3).tolist() for p in result["policies"]]


def test_a_recorded_log_is_played_as_the_corpus_is(work, recorded):
    result = report("policy", save(work / "log.csv", recorded), "--schedule")
    assert schedules(result) == schedules(report("policy", work / "plain", "--schedule"))
    assert result["reference"] == "always" and result["policies"][0]["psnr_seen"] is None
    assert all(20 < entry["psnr_seen"] < 70 for entry in result["policies"][1:])


def test_a_log_as_a_spreadsheet_saves_it_is_the_same_log(work, recorded):
    head = ["Time (ms)", *(f"Gyroscope {axis} (°/s)" for axis in "XYZ"), "FRONT", "File"]
    rows = [["Walk, day 2"], [], [*head, "Front exposure", "Exposure"]]
    for time, *rest in recorded[1:]:
        cells = [round(time * 1000), *np.degrees(rest[:3]), *rest[3:]]
        rows.append([c if isinstance(c, str) else str(c).replace(".", ",") for c in cells])
    path = save(work / "LOG.TXT", [*rows, [""] * 8], ";", encoding="utf-8-sig", newline="\r\n")
    clean = report("policy", save(work / "log.csv", recorded), "--schedule")
    result = report("policy", path, "--schedule")
    assert schedules(result) == schedules(clean)
    assert result["policies"][1]["psnr_seen"] == pytest.approx(
        clean["policies"][1]["psnr_seen"], abs=0.01
    )


def test_poses_stand_in_for_a_gyroscope(tmp_path):
    times = np.arange(300) / 10
    yaws = 170 + 40 * np.clip(times - 10, 0, 3)
    poses = [[t, (yaw + 180) % 360 - 180, 10, 0] for t, yaw in zip(times, yaws, strict=True)]
    turns = Rotation.from_euler("YX", np.c_[-yaws, 10 + 0 * yaws], degrees=True)
    spins = np.r_[[[0, 0, 0]], 10 * (turns[:-1].inv() * turns[1:]).as_rotvec()]
    tables = (
        [["t", "yaw", "pitch", "roll"], *poses],
        [["t", "gx", "gy", "gz"], *np.c_[times, spins]],
    )
    first, second = (report("policy", save(tmp_path / "a.csv", t), "--schedule") for t in tables)
    assert first == second and first["reference"] is None
    stretches = first["policies"][3]["schedule"][0]
    assert 13 < min(start for start, end in stretches if end > 10.2) < 13.5


def test_a_slow_log_with_its_unit_a_comment_and_an_empty_column_is_read(tmp_path):
    (tmp_path / "log.csv").write_text("time_s,gx,gy,gz,image\n0,0,0,0,\n# rest, 1\n10,0,0,0,\n")
    assert report("policy", tmp_path / "log.csv")["seconds"] == 20


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,0,0,0\n1,0,0,0", "no row names a column 'time'"),
        ("time,gx,gy\n0,0,0", "give all three"),
        ("time,t,image\n0,0,a.png", "two columns"),
        ("time,x\n0,0\n1,0", "neither motion nor frames"),
        ("time,gx,gy,gz\n1,0,0,0\n0,0,0,0", "line 3: the time goes back"),
        ("time,gx,gy,gz\n0,0,0,0\n1,0,nan,0", "line 3: 'nan' under 'gy'"),
        ("time,gx,gy,gz\n0,0,0,0\n10,0,0,0\n20,0,0,0", "'time (ms)'"),
        ("time,gx,gy,gz\n0,0,0,0\n1,0,90,0", "if these are degrees"),
        ("time,gx,gy,gz\n0,0,0,0", "no time passes"),
        ("time,gx,gy,gz\n#N/A,0,0,0\n1,0,0,0", "line 2: '#N/A'"),
        ("time,image\n0,a.png\n1,b.png", "there is no image"),
    ],
)
def test_a_faulty_log_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "log.csv").write_text(text)
    error = lightmill("policy", tmp_path / "log.csv", status=1).stderr
    assert message in error and "log.csv" in error
