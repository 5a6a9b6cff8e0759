"""`lights --from-photo` and `insert`, against scenes that Mitsuba renders."""

import numpy as np
import pytest
import rooms
from PIL import Image
from scipy import ndimage
from support import DATA, lightmill, needs_data, read_pfm, report, write_pfm

import lightmill as lm

TOWARDS = rooms.direction(-110, 45)
SKY = rooms.sky(TOWARDS)
# A ball on the floor at this pixel is partly behind the marble.
AT, RADIUS, COLOUR = (90, 65), 0.2, (0.8, 0.5, 0.1)
BALL = {"object": "sphere", "at": AT, "size": 2 * RADIUS, "fov": rooms.FOV, "grain": 0}


@pytest.fixture(scope="module")
def room():
    return rooms.render(rooms.furniture(), SKY, samples=100)


@pytest.fixture(scope="module")
def files(room, tmp_path_factory):
    return rooms.save(tmp_path_factory.mktemp("room"), *room)


@pytest.fixture(scope="module")
def inserted(room):
    colour, depth, albedo = room
    factors = tuple(np.array(COLOUR) / rooms.SOLID_GREY)
    return lm.insert(
        colour, depth, **BALL, albedo=albedo, lighting=SKY, colour=factors, blur=0, samples=128
    )


def degrees_off(direction, truth=TOWARDS):
    return np.degrees(np.arccos(np.clip(np.dot(direction, truth), -1, 1)))


def main_direction(found):
    return found["cells"][found["main_cell"]]["direction"]


def test_the_main_lights_cell_is_found_and_the_scene_renders_again(room, files, tmp_path):
    colour, _, albedo = room
    out = ["-o", tmp_path / "map.pfm", "--render", tmp_path / "again.pfm"]
    found = report("lights", "--from-photo", *files[0], *files[1], *out)
    assert found["main_cell"] == np.argmin([degrees_off(c["direction"]) for c in found["cells"]])
    assert degrees_off(found["lights"][0]["direction"]) < 6
    assert degrees_off(found["up"], rooms.UP) < 0.5
    assert sum(c["solid_angle"] for c in found["cells"]) == pytest.approx(4 * np.pi)
    estimate, things = read_pfm(tmp_path / "map.pfm"), albedo.sum(-1) > 1
    assert estimate.min() >= 0
    again = rooms.render(rooms.furniture(), estimate, samples=64)[0]
    assert rooms.psnr(again, colour, things) > 30
    assert rooms.psnr(read_pfm(tmp_path / "again.pfm"), colour, things) > 30


@pytest.mark.parametrize("cells", [16, 64])
def test_fewer_cells_find_it_too(files, cells, tmp_path):
    words = ["--cells", cells, "-o", tmp_path / "map.pfm"]
    found = report("lights", "--from-photo", *files[0], *files[1], *words)
    assert len(found["cells"]) == cells
    # The light may straddle cells: the brightest holds a part of it.
    estimate = read_pfm(tmp_path / "map.pfm")[..., 1]
    assert estimate[SKY[..., 1] > 1].max() == estimate.max()


def test_shadows_show_the_light_without_a_true_albedo(files):
    assert degrees_off(main_direction(report("lights", "--from-photo", *files[0]))) < 15


def test_the_estimate_is_linear_in_the_photograph_and_smoothness_evens_it(room):
    colour, depth, albedo = room
    given = {"fov": rooms.FOV, "albedo": albedo, "cells": 16}
    plain = lm.lights_from_photo(colour, depth, **given, threads=1)
    np.testing.assert_allclose(lm.lights_from_photo(colour * 64, depth, **given), 64 * plain, 1e-4)
    even = lm.lights_from_photo(colour, depth, **given, smoothness=1e6)[..., 1]
    assert even.max() < 1.2 * even.min() and plain.max() > 5 * np.median(plain)


def test_an_inserted_ball_looks_like_a_real_one(room, inserted):
    assert degrees_off(inserted.normal, rooms.UP) < 0.3
    x, height, z = np.array(rooms.TO_CAMERA.inverse() @ rooms.mi.ScalarPoint3f(inserted.position))
    assert abs(height) < 0.002
    things = {**rooms.furniture(), "new": rooms.ball(x, z, RADIUS, list(COLOUR))}
    truth, _, albedo = rooms.render(things, SKY, samples=100)
    shown = np.abs(albedo - COLOUR).max(-1) < 0.01
    assert inserted.layer[shown, 3].mean() > 0.98
    assert inserted.layer[..., 3].sum() == pytest.approx(shown.sum(), rel=0.2)
    assert 0.03 < inserted.hidden < 0.5 and inserted.pierced == 0
    assert inserted.image[shown].mean(0) == pytest.approx(truth[shown].mean(0), rel=0.05)
    shadow = (truth[..., 1] < 0.7 * room[0][..., 1]) & (inserted.layer[..., 3] == 0)
    assert shadow.sum() > 30
    assert inserted.image[shadow].mean(0) == pytest.approx(truth[shadow].mean(0), rel=0.08)
    changed = np.any(inserted.image != room[0], -1)
    assert rooms.psnr(inserted.image, truth, changed) > 28 > 8 + rooms.psnr(room[0], truth, changed)


def test_the_layers_make_the_picture_and_the_rest_is_untouched(room, inserted):
    layer, shadow = inserted.layer, inserted.shadow
    made = layer[..., :3] + (1 - layer[..., 3:]) * shadow * room[0]
    np.testing.assert_allclose(made, inserted.image, atol=1e-6)
    changed = np.any(inserted.image != room[0], -1)
    assert changed.mean() < 0.2 and not changed[:, :40].any()
    # The orange ball lights the floor on its sunny side.
    beside = shadow[AT[1] - 4 : AT[1] + 2, AT[0] - 16 : AT[0] - 11].mean((0, 1))
    assert beside[0] > 1.005 and beside[0] > beside[2] + 0.01


def test_it_takes_on_the_photographs_grain_and_the_hue_of_its_shadows(room):
    colour, depth, _ = room
    given = {**BALL, "at": (50, 100), "lighting": SKY, "samples": 4, "shadow_contrast": 1}
    noise = np.random.default_rng(1).normal(0, 0.03, (*depth.shape, 1))
    clean, grainy = (
        lm.insert((np.sqrt(colour) + noise) ** 2, depth, **{**given, "grain": grain}).layer
        for grain in (0, 1)
    )
    added = (np.sqrt(grainy) - np.sqrt(clean))[clean[..., 3] > 0.999]
    assert added[:, 1].std() == pytest.approx(0.03, rel=0.2) and not added[:, 3].any()
    # Here real shade is bluer by a further fifth of a stop for each stop of darkness.
    shadows = [
        lm.insert(photo, depth, **given).shadow
        for photo in (colour, colour * colour[..., 1:2] ** np.array([0.1, 0, -0.1]))
    ]
    shaded = (shadows[0][..., 1] > 0.35) & (shadows[0][..., 1] < 0.8)
    plain, blue = (np.log(s[shaded, 0] / s[shaded, 2]).sum() for s in shadows)
    assert blue < plain and 0.03 < (blue - plain) / np.log(shadows[0][shaded, 1]).sum() < 0.3


def test_real_things_shade_the_object(room):
    colour, depth, albedo = room
    given = {"object": "sphere", "size": 0.1, "fov": rooms.FOV, "albedo": albedo, "lighting": SKY}
    shaded, lit = (
        lm.insert(colour, depth, at=at, **given, samples=32).layer.sum((0, 1))
        for at in [(66, 53), (40, 90)]
    )
    assert shaded[1] / shaded[3] < 0.6 * lit[1] / lit[3]


def test_holes_noise_and_swollen_edges_leave_no_trace(room, inserted):
    colour, depth, albedo = room
    random = np.random.default_rng(1)
    swollen = ndimage.minimum_filter(np.where(depth > 0, depth, 20), 3)
    sensed = 1 / (np.round(1 / swollen / 0.003 + random.normal(0, 0.3, depth.shape)) * 0.003)
    sensed[ndimage.binary_dilation(random.random(depth.shape) < 0.004, iterations=2)] = 0
    sensed[AT[1] - 3 : AT[1] + 4, AT[0] - 5 : AT[0]] = np.nan
    given = {"albedo": albedo, "lighting": SKY, "blur": 0, "samples": 128, "trim": 8}
    rough = lm.insert(
        colour, sensed, **BALL, **given, colour=tuple(np.array(COLOUR) / rooms.SOLID_GREY)
    )
    assert np.linalg.norm(rough.position - inserted.position) < 0.05
    assert (np.abs(rough.layer - inserted.layer)[..., 3] > 0.6).sum() < 12
    floor = ndimage.binary_erosion(
        (inserted.layer[..., 3] == 0) & (np.ptp(albedo, axis=-1) > 0.04), iterations=2
    )
    assert np.abs(rough.shadow - inserted.shadow)[floor].max() < 0.2


def test_a_mirror_shows_the_light_where_it_is_and_varnish_a_highlight(room):
    colour, depth, albedo = room
    given = {**BALL, "at": (50, 100), "albedo": albedo, "lighting": SKY, "samples": 32, "blur": 0}
    made = {
        m: lm.insert(colour, depth, **given, material=m) for m in ("diffuse", "glossy", "mirror")
    }
    peaks = [each.layer[..., 1].max() for each in made.values()]
    assert peaks[0] < 1 and peaks[0] * 1.1 < peaks[1] < peaks[2] / 3
    centre = made["mirror"].position + RADIUS * rooms.UP
    half = TOWARDS - centre / np.linalg.norm(centre)
    x, y, z = centre + RADIUS * half / np.linalg.norm(half)
    focal = 80 / np.tan(np.radians(rooms.FOV / 2))
    row, column = ndimage.center_of_mass(made["mirror"].layer[..., 1] > 3)
    assert (column, row) == pytest.approx((79.5 - focal * x / z, 59.5 + focal * y / z), abs=1)


def test_a_panorama_is_levelled_turned_and_exposed(room):
    colour, depth, albedo = room
    given = {**BALL, "at": (50, 100), "albedo": albedo, "samples": 32}
    truth = lm.insert(colour, depth, **given, lighting=SKY)
    # Turning the camera 110 degrees to the right of a light that is straight ahead.
    level = 1000 * rooms.sky(np.array([0, np.sqrt(0.5), -np.sqrt(0.5)]))
    made = lm.insert(colour, depth, **given, panorama=level, yaw=110, cells=32)
    assert np.abs(made.shadow - truth.shadow).max() < 0.2
    assert made.layer.sum((0, 1)) == pytest.approx(truth.layer.sum((0, 1)), rel=0.05)


@pytest.mark.parametrize("transfer", ["auto", "linear"])
def test_codes_come_back_and_threads_change_nothing(room, files, tmp_path, transfer):
    codes = np.uint8(255 * np.clip(room[0], 0, 1) ** 0.45)
    codes[:16, :16] = np.arange(256).reshape(16, 16, 1)
    Image.fromarray(codes).save(tmp_path / "photo.png")
    words = ["insert", tmp_path / "photo.png", *files[0][1:], "--object", "cone", "--size", 0.2]
    words += ["--samples", 16, "--cells", 16, "--transfer", transfer]
    extras = ["--layer", tmp_path / "layer.png", "--shadow", tmp_path / "shadow.pfm"]
    found = report(*words, *extras, "--threads", 1, "-o", tmp_path / "one.png")
    assert found["hidden"] == found["pierced"] == 0 and found["traced"] < 0.25
    lightmill(
        *words, "--threads", 3, "--at", "{},{}".format(*found["at"]), "-o", tmp_path / "three.png"
    )
    assert (tmp_path / "one.png").read_bytes() == (tmp_path / "three.png").read_bytes()
    changed = np.any(np.array(Image.open(tmp_path / "one.png")) != codes, -1)
    near = ndimage.binary_dilation(np.array(Image.open(tmp_path / "layer.png"))[..., 3] > 0)
    affected = near | np.any(read_pfm(tmp_path / "shadow.pfm") != 1, -1)
    assert changed.sum() > 50 and not changed[~affected].any()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--at", "160,5"], "outside the photograph"),
        (["--at", "nan,5"], "outside the photograph"),
        (["--at", "12"], "column and row"),
        (["--at", "80,80", "--size", "300"], "sizes are in metres"),
        (["--yaw", "30"], "turn turns the object"),
        (["--layer", "layer.jpg"], "no alpha"),
        (["--shadow", "out.png"], "named twice"),
    ],
)
def test_bad_usage_is_explained(files, tmp_path, words, message):
    words = ["insert", *files[0], "--object", "cube", "-o", "out.png", *words]
    assert message in lightmill(*words, status=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_bad_inputs_are_explained(room, files, tmp_path):
    photo, *rest = files[0]
    insert = ["insert", "--object", "cube", *rest]
    assert "named twice" in lightmill(*insert, photo, "-o", photo, status=2).stderr
    assert "either" in lightmill("lights", status=2).stderr
    clipped = ["lights", "--from-photo", *files[0], "-o", tmp_path / "map.png"]
    assert "would clip" in lightmill(*clipped, status=2).stderr
    for message, image in ("is black", 0 * room[0]), ("NaN", np.nan * room[0]):
        bad = write_pfm(tmp_path / "bad.pfm", image)
        said = lightmill(*insert, bad, "-o", tmp_path / "out.png", status=1).stderr
        assert message in said and "bad.pfm" in said
    with pytest.raises(lm.UsageError, match="metres"):
        lm.insert(room[0], np.uint16(room[1]), **BALL)
    with pytest.raises(lm.DataError, match="another shape"):
        lm.insert(room[0], room[1].T, **BALL)
    with pytest.raises(lm.UsageError, match="nearest is turn"):
        lm.insert(room[0], room[1], **BALL, tern=1)


def test_a_wall_and_a_collision_are_noted(files, tmp_path):
    lighting = ["--lighting", write_pfm(tmp_path / "sky.pfm", SKY), "--samples", 1]
    words = ["insert", *files[0], "--object", "cube", *lighting, "-o", tmp_path / "out.png"]
    assert "slopes" in lightmill(*words, "--at", "104,43", "--size", 0.1).stderr
    assert "cuts into" in lightmill(*words, "--at", "84,82", "--size", 0.5).stderr


@needs_data
@pytest.mark.parametrize(
    ("scene", "at", "size", "turn"),
    [("desk", "404,214", 0.28, 120), ("office", "250,392", 0.5, 120)],
)
def test_the_cow_stands_in_real_rooms(tmp_path, scene, at, size, turn):
    folder = DATA / "rgbd" / f"tum_{scene}"
    found = report(
        *["insert", folder / "color.png", "--depth", folder / "depth.png"],
        *["--intrinsics", folder / "intrinsics.txt", "--at", at, "--size", size, "--turn", turn],
        *["--object", DATA / "meshes" / "spot" / "spot_triangulated.obj", "--samples", 16],
        *["-o", tmp_path / "out.png", "--shadow", tmp_path / "shadow.pfm"],
        *["--layer", tmp_path / "layer.png"],
    )
    assert 0.02 < found["hidden"] < 0.4 and found["pierced"] < 0.01 and found["traced"] < 0.3
    alpha = np.array(Image.open(tmp_path / "layer.png"))[..., 3]
    shadow = read_pfm(tmp_path / "shadow.pfm")[..., 1]
    clear = ~ndimage.binary_dilation(alpha > 0, iterations=2)
    assert (shadow[alpha == 0] < 0.7).sum() > 100
    assert (np.abs(shadow - ndimage.median_filter(shadow, 3))[clear] > 0.05).sum() < 30
