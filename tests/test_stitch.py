"""Stitching photographs: poses, exposures, seams, the fill, lights, and users' tables."""

import json

import numpy as np
import pytest
from PIL import ExifTags, Image
from scipy.spatial.transform import Rotation
from sphere import directions, flux, pose, psnr, solid_angles
from support import DATA, needs_data, read_pfm, report, write_pfm
from support import lightmill as command
from sweeps import angles_of, degrees_between, disturb, photograph, stitch_errors

import lightmill
from lightmill import Light, Mosaic

SIZE, HALF_TURN = (160, 120), pose(180)


@pytest.fixture(scope="module")
def room():
    """Mottled at two scales, and never above 1."""
    random = np.random.default_rng(0)
    layers = [random.uniform(size=(n, 2 * n, 3)).astype("f4") for n in (6, 64)]
    broad, fine = (lightmill.convert(x, (512, 256), threads=1) for x in layers)
    return 0.08 + 0.15 * broad + 0.3 * fine


def view(panorama, rotation, fov=70):
    return lightmill.crop(panorama, fov, SIZE, *angles_of(rotation), threads=1)


def flat(value):
    return np.full((*SIZE[::-1], 3), value, "f4")


@needs_data
@pytest.mark.parametrize("name", ["autoshop_01", "lebombo", "dikhololo_night", "venice_sunset"])
def test_three_degrees_of_error_end_within_three_tenths_on_real_panoramas(name):
    panorama = lightmill.read_image(DATA / "panoramas" / f"{name}_1k.hdr")
    assert max(stitch_errors(panorama, 70, 4, 30, seed=1, size=(320, 240))) < 0.3


def test_a_ring_of_unlike_lenses_and_exposures_gives_the_panorama_back(room):
    random, mosaic = np.random.default_rng(1), Mosaic(512)
    truth = [pose(45 * i, *random.uniform(-15, 15, 2)) for i in range(8)]
    gains = [
        np.ones(3),
        *(random.uniform(0.5, 1.3) * random.uniform(0.9, 1.1, 3) for _ in range(7)),
    ]
    for i, (rotation, gain) in enumerate(zip(truth, gains, strict=True)):
        fov, given = (110, 70)[i % 2], disturb(rotation, 3 * (i > 0), random)
        placed = mosaic.add(view(room, rotation, fov) * gain, fov, *angles_of(given))
        assert degrees_between(placed.rotation, rotation) < 0.3
    for placed, rotation, gain in zip(mosaic.settle(), truth, gains, strict=True):
        assert degrees_between(placed.rotation, rotation) < 0.1
        np.testing.assert_allclose(placed.gain * gain, 1, atol=0.02)
    partial, seen = mosaic.seen()
    assert seen[128].all()
    assert psnr(partial[seen], room[seen]) > 38
    np.testing.assert_array_equal(mosaic.map()[seen], partial[seen])


def test_settling_finds_a_pose_that_was_too_far_off_at_first(room):
    mosaic = Mosaic(64, pose_error=2)
    mosaic.add(view(room, pose()), 70)
    assert mosaic.add(view(room, pose(30)), 70, 40).matches == 0
    assert degrees_between(mosaic.settle()[1].rotation, pose(30)) < 0.1


def test_with_all_as_the_anchor_the_errors_average_out(room):
    mosaic = Mosaic(64, anchor="all")
    for yaw, error in ((0, 2), (30, -2)):
        mosaic.add(view(room, pose(yaw)), 70, yaw + error)
    assert degrees_between(mosaic.settle()[0].rotation, pose(0)) < 0.1


@pytest.mark.parametrize("scene", ["flat", "noise", "horizon", "unrelated"])
def test_without_shared_texture_the_pose_is_kept(scene, room):
    random, mosaic = np.random.default_rng(2), Mosaic(64)
    sky = np.where(directions(512, 256)[..., [1, 1, 1]] > 0, 0.6, 0.1).astype("f4")
    for i in range(5):
        image = {
            "flat": flat(0.4),
            "noise": flat(0.4) + random.normal(0, 0.05, flat(0).shape),
            "horizon": view(sky, pose(20 * i)),
            "unrelated": view(room, pose(72 * i)),
        }[scene]
        mosaic.add(image, 70, 20 * i + 1, i - 2, 2)
    for i, placed in enumerate(mosaic.settle()):
        assert placed.matches == 0
        assert degrees_between(placed.rotation, pose(20 * i + 1, i - 2, 2)) < 1e-6


def test_the_front_camera_turns_with_the_back_one(room):
    mosaic = Mosaic(64)
    for yaw, error in ((0, 0), (30, 3)):
        mosaic.add(flat(0.5), 70, yaw + error, front=True)
        mosaic.add(view(room, pose(yaw)), 70, yaw + error)
    assert degrees_between(mosaic.settle()[2].rotation, pose(30) @ HALF_TURN) < 0.1


def test_seams_are_blended():
    mosaic = Mosaic(256)
    mosaic.add(flat(0.2), 70, -15, exposure=1)
    mosaic.add(flat(0.4), 70, 15, exposure=1)
    partial, seen = mosaic.seen()
    row = partial[64, seen[64], 1]
    assert (row[0], row[-1]) == pytest.approx((0.2, 0.4), rel=0.01)
    assert np.abs(np.diff(row)).max() < 0.02


def test_a_darker_photograph_restores_what_a_brighter_one_clipped(room):
    scene = room.copy()
    scene[120:136, 248:264] = 3
    mosaic = Mosaic(512, pose_error=0)
    for exposure in (1, 0.25):
        mosaic.add(np.minimum(view(scene, pose()) * exposure, 1), 70)
    assert mosaic.map()[128, 256] == pytest.approx(3, rel=0.02)


def test_the_default_fill_is_smooth_and_stays_within_what_was_seen():
    mosaic = Mosaic(256)
    mosaic.add(flat(0.2), 70)
    np.testing.assert_allclose(mosaic.map(), 0.2, rtol=1e-3)
    mosaic.add(flat(0.6), 70, front=True)
    whole = mosaic.map()[..., 0]
    assert 0.199 < whole.min() < whole.max() < 0.601
    assert np.abs(whole - np.roll(whole, 1, 1)).max() < 0.03


def test_an_estimate_is_brought_to_the_photographs_brightness(room):
    mosaic = Mosaic(512)
    mosaic.add(view(room, pose(), 120), 120)
    coarse = lightmill.convert(room, (64, 32))
    whole, (_, seen) = mosaic.map(estimate=40 * coarse), mosaic.seen()
    assert psnr(whole[~seen], lightmill.convert(coarse, (512, 256))[~seen]) > 40


def test_lights_go_on_top_with_their_flux_and_come_out_again():
    mosaic = Mosaic(256)
    mosaic.add(flat(0.2), 70)
    whole = mosaic.map(lights=[Light((0, 3, 4), (9, 6, 3), 0.05)])
    np.testing.assert_allclose(flux(whole), 0.8 * np.pi + np.array([9, 6, 3]), rtol=1e-3)
    found = lightmill.lights(whole, 1)
    np.testing.assert_allclose(found.lights[0].direction, (0, 0.6, 0.8), atol=0.01)
    np.testing.assert_allclose(found.ambient, 0.2, atol=0.02)


def test_a_clipped_lamp_gets_the_headroom():
    image, mosaic = flat(0.2), Mosaic(512)
    image[54:66, 74:86] = 1
    mosaic.add(image, 70)
    assert mosaic.map(headroom=0).max() == pytest.approx(1)
    assert 7 < mosaic.map()[128, 256, 0] <= 8


def test_a_masked_or_located_person_is_left_out():
    image, mask = flat(0.3), np.zeros(SIZE[::-1], bool)
    image[40:, 60:100], mask[40:, 60:100] = 0.8, True
    for how in ({"mask": mask}, {"head": (0, 0, -0.45)}):
        mosaic = Mosaic(256)
        mosaic.add(image, 70, front=True, face=True, **how)
        np.testing.assert_allclose(mosaic.map(), 0.3, atol=0.01)
        assert not mosaic.seen()[1][64, 0]


def test_bad_photographs_are_refused_and_leave_the_mosaic_usable():
    mosaic = Mosaic(64)
    with pytest.raises(lightmill.DataError, match="no photograph"):
        mosaic.map()
    for image, how, cause in (
        (flat(np.nan), {}, "not finite"),
        (flat(1)[:4], {}, "at least 8x8"),
        (flat(1), {"fov": 1.2}, "5 to 160 degrees"),
        (flat(1), {"yaw": np.inf}, "finite angles"),
        (flat(1), {"exposure": -2}, "not stops"),
        (flat(1), {"head": (0, 0, -45)}, "give metres"),
        (flat(1), {"mask": np.zeros((160, 120))}, "same shape"),
    ):
        with pytest.raises(lightmill.DataError, match=cause):
            mosaic.add(image, **{"fov": 70} | how)
    assert mosaic.add(flat(0.5), 70).matches == 0
    with pytest.raises(lightmill.UsageError, match="width"):
        Mosaic(0)


TRUTH = [pose(10, 5, -3), pose(40, -4, 6)]
GIVEN = [TRUTH[0], pose(42.5, -5.5, 6)]
FOVS = "--front-fov", 70, "--back-fov", 100, "--width", 256


@pytest.fixture(scope="module")
def shoot(room, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shoot")
    for i, phone in enumerate(TRUTH):
        front, _ = photograph(room, phone @ HALF_TURN, 70, SIZE)
        lightmill.write_image(folder / f"b{i}.png", photograph(room, phone, 100, SIZE)[0])
        lightmill.write_image(folder / f"f{i}.png", front)
        lightmill.write_image(folder / f"m{i}.png", front[:, ::-1])
    return folder


def stitch(folder, text, *words):
    (folder / "poses.csv").write_text(text, newline="")
    return report("stitch", folder / "poses.csv", "-o", folder / "map.pfm", *FOVS, *words)


def quaternion(rotation):
    return np.roll(Rotation.from_matrix(rotation).as_quat(), 1)


def table(header, numbers, front="f"):
    rows = [[f"b{i}.png", f"{front}{i}.png", *numbers(r)] for i, r in enumerate(GIVEN)]
    return "\n".join([f"back,front,{header}", *(",".join(map(str, row)) for row in rows)])


ANGLES = table("yaw,pitch,roll", angles_of)
Z_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
TABLES = {
    "angles": (ANGLES,),
    "mirrored": (table("yaw,pitch,roll", angles_of, "m"), "--mirrored"),
    "radians": (table("yaw_rad,pitch_rad,roll_rad", lambda r: np.radians(angles_of(r))),),
    "y up": (table("qw,qx,qy,qz", quaternion), "--up", "y"),
    "z up": (table("qw,qx,qy,qz", lambda r: quaternion(Z_UP @ r)), "--up", "z"),
    "face": (table("yaw,pitch,roll", lambda r: angles_of(r.T)), "--face"),
    "tracker": (table("qw,qx,qy,qz", lambda r: quaternion(HALF_TURN @ r.T @ HALF_TURN)), "--face"),
    "spreadsheet": (
        "\ufeffKitchen, back and front\r\n\r\nFile;Camera;Yaw (deg);Pitch;ROLL;Note\r\n"
        "b0.png;Rear;10;5;\u22123;\r\nf0.png;FRONT;10°;5;-3;\r\n;;;;;\r\n"
        '".\\b1.png";back;42,5;-5,5;6;a note\r\nf1.png;front;42,5;-5,5;6;\r\n',
    ),
}


@pytest.mark.parametrize("form", TABLES)
def test_every_form_of_table_gives_the_true_poses(shoot, form):
    found = stitch(shoot, *TABLES[form])["photographs"]
    wanted = [phone @ mount for phone in TRUTH for mount in (np.eye(3), HALF_TURN)]
    assert [photo["camera"] for photo in found] == ["back", "front"] * 2
    for photo, rotation in zip(found, wanted, strict=True):
        assert degrees_between(photo["rotation"], rotation) < 0.15
        assert photo["matches"] > 10


@pytest.mark.parametrize("order", "<>")
def test_exif_gives_the_lens_and_the_exposure_of_a_lone_pair(tmp_path, order):
    for name, iso in (("back", 100), ("front", 400)):
        exif, tags = Image.Exif(), ExifTags.Base
        exif.endian = order
        exif[ExifTags.IFD.Exif] = {
            tags.ExposureTime: 0.02,
            tags.FNumber: 1.8,
            tags.ISOSpeedRatings: iso,
            tags.FocalLengthIn35mmFilm: 26,
        }
        Image.new("RGB", SIZE, "grey").save(tmp_path / f"{name}.jpg", exif=exif)
    (tmp_path / "a.csv").write_text("back,front,yaw,pitch,roll\nback.jpg,front.jpg,0,0,0")
    found = report("stitch", tmp_path / "a.csv", "-o", tmp_path / "a.pfm", "--width", 512)
    assert found["photographs"][1]["gain"] == pytest.approx([0.25] * 3)
    halves = np.arctan(np.array([0.8, 0.6]) * np.hypot(18, 12) / 26)
    assert found["coverage"] == pytest.approx(
        2 * np.arcsin(np.sin(halves).prod()) / np.pi, rel=0.02
    )


def test_the_command_writes_the_map_its_steps_and_its_lights(shoot, room):
    lights = shoot / "lights.json"
    lights.write_text(json.dumps([{"direction": [1, 1, 0], "flux": [20, 20, 20], "radius": 0.1}]))
    words = (
        "--mask",
        shoot / "mask.pfm",
        "--partial",
        shoot / "seen.pfm",
        "--steps",
        shoot / "steps",
    )
    estimate = write_pfm(shoot / "estimate.pfm", lightmill.convert(room, (32, 16)))
    found = stitch(shoot, ANGLES, *words, "--lights", lights, "--estimate", estimate)
    seen = read_pfm(shoot / "mask.pfm") > 0
    assert found["coverage"] == pytest.approx(solid_angles(256, 128)[seen].sum() / (4 * np.pi))
    assert (read_pfm(shoot / "seen.pfm").any(-1) == seen).all()
    steps = [lightmill.read_image(path).any(-1).sum() for path in sorted(shoot.glob("steps/*"))]
    assert len(steps) == 4
    assert (np.diff(steps) > 0).all()
    assert found["lights"][0]["pitch_degrees"] == pytest.approx(45, abs=1)
    assert found.items() >= report("lights", shoot / "map.pfm").items()


@pytest.mark.parametrize(
    ("text", "status", "cause"),
    [
        ("b0.png,0,0,0", 1, "no header"),
        ("image,yaw,pitch,roll", 1, "no row"),
        ("image,yaw,pitch,rol\nb0.png,0,0,0", 1, "no column `roll`"),
        ("image,yaw,pitch,roll\nb0.png,0,0,0", 1, "is not known; give --back-fov"),
        ("image,yaw,pitch,roll,fov\nb0.png,0,,0,70", 1, ':2: pitch is ""'),
        ("image,yaw,pitch,roll,fov\nb0.png,0,5,0,0,70", 1, "more cells"),
        ("image,yaw,pitch,roll,fov\nlost.png,0,0,0,70", 1, "no file"),
        ("image,camera,yaw,pitch,roll,fov\nb0.png,left,0,0,0,70", 1, "front or back"),
        ("image,side,yaw,pitch,roll,fov\nb0.png,Front,0,0,0,70", 1, "call it `camera`"),
        ("image,qw,qx,qy,qz,fov\nb0.png,1,0,0,0,70", 2, "--up"),
        ("image,yaw,pitch,roll,fov\nf0.png,0,0,0,70", 2, "overwritten"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(shoot, text, status, cause):
    (shoot / "bad.csv").write_text(text)
    done = command("stitch", shoot / "bad.csv", "-o", shoot / "f0.png", status=status)
    assert cause in done.stderr
