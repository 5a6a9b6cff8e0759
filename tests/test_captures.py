"""Captures as people have them: every table and layout gives the picture of the plain one."""

import json
import shutil

import cv2
import numpy as np
import pytest
from PIL import Image
from sphere import directions, from_srgb, pose, to_srgb
from support import DATA, lightmill, needs_data, read_pfm, report, write_pfm
from test_relight import DISC, NORMALS, TINT, compass, diffuse, lattice, relight, write_capture

LAMPS = np.round(lattice(24), 4)
IMAGES = np.array([diffuse(lamp) * TINT for lamp in LAMPS])
NAMES = [f"{i:03}.pfm" for i in range(len(LAMPS))]
SHUFFLED = np.random.default_rng(1).permutation(len(LAMPS))


def relit(capture, *words):
    return relight(capture, compass(capture.parent), capture.parent / "out.pfm", *words)[0]


def refusal(capture, status=1):
    pack = capture.parent / "refused.lmpack"
    message = lightmill("pack", capture, "-o", pack, status=status).stderr
    assert not pack.exists()
    return message


def save(folder, images, names=NAMES):
    for name, image in zip(names, images, strict=True):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_pfm(folder / name, image)


def rows(form, order=None):
    return "".join(
        form.format(i=i + 1, name=NAMES[i], x=LAMPS[i, 0], y=LAMPS[i, 1], z=LAMPS[i, 2])
        for i in (range(len(LAMPS)) if order is None else order)
    )


@pytest.fixture
def capture(tmp_path):
    return write_capture(tmp_path / "anna", LAMPS, lambda lamp: diffuse(lamp) * TINT)


@pytest.fixture(scope="module")
def same(tmp_path_factory):
    """Checks that a capture relights as the plain one does."""
    plain = tmp_path_factory.mktemp("plain") / "anna"
    expected = relit(write_capture(plain, LAMPS, lambda lamp: diffuse(lamp) * TINT))

    def check(folder, *words, within=1e-5, times=1):
        np.testing.assert_allclose(relit(folder, *words), expected * times, atol=within)

    return check


TABLES = {
    "rti": ("dirs.lp", "24\n" + rows("{name} {x} {y} {z}\n", SHUFFLED)),
    "rti from windows": ("A.LP", "24\r\n" + rows("C:\\My Scans\\{name} {x} {y} {z}\r\n", SHUFFLED)),
    "comments": ("lights.txt", "# rig 2\n\n" + rows("  {x}\t{y}  {z}\n\n")),
    "old line ends": ("lights.txt", rows("{x} {y} {z}\r")),
    "spreadsheet": ("Lights.CSV", "\ufeffOur stage,,\nX,Y,Z\n" + rows("{x},{y},{z}\n") + ",,\n"),
    "decimal commas": ("lights.csv", "x;y;z\n" + rows("{x};{y};{z}\n").replace(".", ",")),
    "named columns": ("leds.csv", "id,z,x,y,watts\n" + rows("{i},{z},{x},{y},5\n")),
    "numbered rows": ("rig.txt", rows("{i} {x} {y} {z}\n")),
    "names last": ("lights.csv", "x,y,z,file\n" + rows('{x},{y},{z},"{name}"\n', SHUFFLED)),
    "positions": ("positions.txt", rows("{x}e2 {y}e2 {z}e2\n")),
    "y down": ("lights.txt", "".join(f"{x} {-y} {z}\n" for x, y, z in LAMPS)),
}


@pytest.mark.parametrize("form", TABLES)
def test_tables_as_people_save_them(capture, same, form):
    name, text = TABLES[form]
    (capture / "lights.txt").unlink()
    (capture / name).write_bytes(text.encode())
    same(capture)


def test_names_with_spaces_and_natural_order(tmp_path, same):
    names = [f"my scan {i} b.pfm" for i in range(len(LAMPS))]
    save(tmp_path / "a", IMAGES, names)
    np.savetxt(tmp_path / "a/lights.txt", LAMPS)
    same(tmp_path / "a")
    lines = [f"{names[i]} {' '.join(map(str, LAMPS[i]))}\n" for i in SHUFFLED]
    (tmp_path / "a/a.lp").write_text("24\n" + "".join(lines))
    same(tmp_path / "a")


def test_diligent_is_linear_with_coloured_intensities(tmp_path, same):
    folder = tmp_path / "ballPNG"
    folder.mkdir()
    strengths = np.random.default_rng(2).uniform(0.5, 1, (len(LAMPS), 3))
    for i, image in enumerate(IMAGES * strengths[:, None, None]):
        cv2.imwrite(str(folder / f"{i:03}.png"), np.uint16(image[..., ::-1] * 65535 + 0.5))
    cv2.imwrite(str(folder / "mask.png"), np.uint8(DISC * 255))
    (folder / "filenames.txt").write_text("".join(f"{i:03}.png\n" for i in SHUFFLED))
    np.savetxt(folder / "light_directions.txt", LAMPS[SHUFFLED])
    np.savetxt(folder / "light_intensities.txt", strengths[SHUFFLED])
    same(folder, within=1e-4)


def test_a_video_with_patterns_and_an_off_centre_stage(tmp_path, same):
    durations = np.linspace(4000, 8000, len(LAMPS))
    patterns = [[[i, 500] for i in range(len(LAMPS))], *([[i, d]] for i, d in enumerate(durations))]
    schedule = [0, *SHUFFLED[:12] + 1, 0, *SHUFFLED[12:] + 1, 0]
    frames = [IMAGES[p - 1] * durations[p - 1] / 8000 if p else IMAGES.mean(0) for p in schedule]
    folder = tmp_path / "take"
    save(folder, frames, [f"images/{100 + i:06}.pfm" for i in range(len(frames))])
    metadata = {
        "light_positions": (1100 * LAMPS + [40, -200, 1000]).tolist(),
        "light_patterns": [{"light_index_durations": p} for p in patterns],
    }
    (folder / "light_pattern_metadata.json").write_text(json.dumps(metadata))
    (folder / "light_pattern_per_frame.json").write_text(
        json.dumps([[100 + i, int(p)] for i, p in enumerate(schedule)])
    )
    same(folder, within=1e-3)
    assert report("pack", folder, "-o", tmp_path / "a.lmpack")["cameras"][0]["drift"]["frames"] == 3
    (folder / "images/000105.pfm").unlink()
    assert "frame 105 is missing" in refusal(folder)


def test_declared_axes_are_obeyed(capture, same):
    np.savetxt(capture / "lights.txt", LAMPS[:, [0, 2, 1]] * [1, -1, 1])
    same(capture, "--axes", "x,z,-y")
    (capture / "capture.yaml").write_text("axes: [x, z, -y]\n")
    same(capture)
    np.savetxt(capture / "lights.txt", LAMPS * [1, -1, 1])
    assert (
        np.abs(relit(capture, "--axes", "x,y,z") - relit(capture, "--axes", "x,-y,z")).max() > 0.5
    )


@pytest.mark.parametrize("signs", [(-1, 1, 1), (1, -1, 1), (-1, 1, -1), (1, -1, -1), (1, 1, -1)])
def test_an_outline_shows_which_axes_are_reversed(capture, same, signs):
    np.savetxt(capture / "lights.txt", LAMPS * signs)
    write_pfm(capture / "matte.pfm", DISC)
    same(capture)


def test_a_table_that_faces_away_is_refused_without_a_matte(capture):
    np.savetxt(capture / "lights.txt", LAMPS * [-1, 1, -1])
    assert "--axes" in refusal(capture)


@pytest.mark.parametrize("seed", range(6))
def test_images_without_shading_leave_the_table_as_it_is(tmp_path, seed):
    rng = np.random.default_rng(seed)
    lamps = rng.normal(size=(40, 3))
    shine = (lambda _: rng.random(IMAGES[0].shape)) if seed % 2 else (lambda _: IMAGES[3])
    capture = write_capture(tmp_path / "anna", lamps, shine, DISC)
    assert np.array_equal(relit(capture), relit(capture, "--axes", "x,y,z"))


def test_a_repeated_lamp_counts_once(capture, same):
    np.savetxt(capture / "lights.txt", [*LAMPS, LAMPS[7]])
    shutil.copy(capture / NAMES[7], capture / "024.pfm")
    same(capture)


def test_intensities_and_the_dark_frame(capture, same):
    rng = np.random.default_rng(3)
    strengths, dark = rng.uniform(0.5, 3, len(LAMPS)), rng.uniform(0, 0.1, IMAGES[0].shape)
    save(capture, IMAGES * strengths[:, None, None, None] + dark)
    np.savetxt(capture / "intensities.txt", strengths)
    write_pfm(capture / "Dark.pfm", dark)
    same(capture)


def test_integer_images_are_srgb_unless_declared(tmp_path, same):
    for name, curve, words in ("a", to_srgb, []), ("b", np.array, ["--transfer", "linear"]):
        (tmp_path / name).mkdir()
        np.savetxt(tmp_path / name / "lights.txt", LAMPS)
        for i, image in enumerate(IMAGES):
            codes = np.uint16(curve(image)[..., ::-1] * 65535 + 0.5)
            cv2.imwrite(str(tmp_path / name / f"LED{i}.png"), codes)
        same(tmp_path / name, *words, within=1e-4)


VEIL = DISC * np.clip(3 * NORMALS[..., 2], 0, 1)


@pytest.mark.parametrize("plate_name", ["plates/{:03}.pfm", "plate_{}.pfm"])
@pytest.mark.parametrize("matte", ["alpha", "silhouette"])
def test_plates_keep_the_stage_out_of_hair(capture, same, matte, plate_name):
    alpha, plates = VEIL[..., None], np.random.default_rng(4).random(IMAGES.shape)
    save(capture, alpha * IMAGES + (1 - alpha) * plates)
    save(capture, plates, map(plate_name.format, range(len(LAMPS))))
    (capture / "a.lp").write_text("24\n" + rows("{name} {x} {y} {z}\n", SHUFFLED))
    if matte == "alpha":
        write_pfm(capture / "alpha.pfm", VEIL)
    else:
        save(capture, [(1 - alpha) * TINT, alpha * 0 + TINT], ["silhouette.pfm", "plate.pfm"])
    same(capture, times=alpha, within=1e-4)


def test_without_plates_the_stage_beside_an_edge_is_taken_out(capture, same):
    alpha = VEIL[..., None]
    save(capture, alpha * IMAGES + (1 - alpha) * np.linspace(0, 1, len(LAMPS))[:, None, None, None])
    write_pfm(capture / "alpha.pfm", VEIL)
    same(capture, times=alpha, within=1e-4)


def test_cameras_share_a_table_by_their_rotations(tmp_path):
    subject, turn = tmp_path / "anna", pose(yaw=40)
    save(subject / "cam1", IMAGES)
    save(subject / "cam2", [diffuse(lamp) * TINT for lamp in LAMPS @ turn])
    np.savetxt(subject / "lights.txt", LAMPS)
    assert "cam1" in refusal(subject) and "rotation" in refusal(subject)
    for name, rotation in ("cam1", np.eye(3)), ("cam2", turn):
        (subject / name / "capture.yaml").write_text(f"rotation: {rotation.tolist()}\n")
    first, second = relit(subject), relit(subject, "--camera", "cam2")
    for image, rotation in (first, np.eye(3)), (second, turn):
        expected = (1 + 2 / 3 * NORMALS @ rotation.T) * TINT
        assert np.abs(image - expected)[DISC].max() < 0.06


FAULTS = {
    "missing image": ({"005.pfm": None}, ["24 lights", "23 images", "number 5 is missing"]),
    "missing named image": (
        {"005.pfm": None, "a.lp": TABLES["rti"][1]},
        ["a.lp", "'005.pfm' is missing"],
    ),
    "extra image": ({"024.pfm": IMAGES[0]}, ["24 lights", "25 images"]),
    "image size": ({"007.pfm": IMAGES[0, 1:]}, ["007.pfm is 48x47", "48x48"]),
    "matte size": ({"alpha.pfm": DISC[1:]}, ["alpha.pfm is 48x47"]),
    "dark size": ({"dark.pfm": IMAGES[0, 1:]}, ["dark.pfm is 48x47"]),
    "damaged image": ({"009.pfm": "PF\n48 48\n-1\n"}, ["009.pfm"]),
    "count": ({"a.lp": "25" + TABLES["rti"][1][2:]}, ["a.lp", "25 lights", "24 rows"]),
    "image named twice": (
        {"a.lp": TABLES["rti"][1].replace("005", "006")},
        ["a.lp", "006.pfm", "twice"],
    ),
    "short row": ({"lights.txt": rows("{x} {y} {z}\n") + "1 2\n"}, ["lights.txt:25"]),
    "bracketed": ({"lights.txt": rows("{x} {y} {z}\n") + "1 (2) 3\n"}, [":25", "'1 (2) 3'"]),
    "bad first row": ({"intensities.csv": "r,g,b\n1,n/a,1\n" + "1,1,1\n" * 23}, [":2", "n/a"]),
    "no direction": ({"lights.txt": "0 0 0\n" * 24}, ["lights.txt", "light 1"]),
    "no table": ({"lights.txt": None}, ["no light table"]),
    "two tables": ({"leds.txt": rows("{x} {y} {z}\n")}, ["leds.txt", "lights.txt"]),
    "intensities": ({"intensities.txt": "1\n" * 23}, ["intensities.txt has 23 rows"]),
    "dead lamp": ({"intensities.txt": "1\n" * 23 + "0\n"}, ["intensities.txt:24"]),
    "few plates": ({f"plate_{i}.pfm": IMAGES[0] for i in (1, 2)}, ["2 plates", "24 lights"]),
    "lone silhouette": ({"silhouette.pfm": IMAGES[0]}, ["silhouette.pfm", "clean plate"]),
    "black matte": ({"alpha.pfm": DISC * 0}, ["black all over"]),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_an_error_names_the_fault(capture, fault):
    files, words = FAULTS[fault]
    for name, content in files.items():
        if content is None:
            (capture / name).unlink()
        elif isinstance(content, str):
            (capture / name).write_text(content)
        else:
            write_pfm(capture / name, content)
    message = refusal(capture)
    assert all(word in message for word in words), message


def test_a_mistyped_setting_is_named(capture):
    (capture / "capture.yaml").write_text("fov: 30\naxis: x,-y,z\n")
    message = refusal(capture, status=2)
    assert "capture.yaml:2" in message and "'axes'" in message


def places(frame):
    """Where on a swaying ball each pixel looks, in pixels as x + iy. Frame 15 is at rest."""
    time = (frame - 15) / 30
    shift = 8 * time + 2 * np.sin(4 * time) + 1j * (12 * time**2 - 3 * time)
    column, row = np.meshgrid(*[np.arange(128) - 63.5] * 2)
    return (column - 1j * row - shift) * np.exp(-0.06j * time)


def outline(place):
    return np.clip((50 - abs(place)) / 2, 0, 1)


def fully_lit(place):
    x, y = place.real / 50, place.imag / 50
    paint = 0.6 + 0.2 * np.sin(23 * x + 3 * np.sin(7 * y)) + 0.2 * np.sin(29 * y + 11 * x * x)
    return (outline(place) * paint)[..., None] * TINT


@pytest.mark.parametrize("tracking_name", ["tracking_{frame:03}.pfm", "tracking/{count}.pfm"])
def test_a_swaying_subject_is_aligned_to_its_matte(tmp_path, tracking_name):
    """The lamps' images hold their pixels' places, so a relit picture shows the true drift left."""
    folder, rest, noise = tmp_path / "moving", places(15), np.random.default_rng(5)
    for frame in range(31):
        place = places(frame)
        name, image = (
            f"{frame:03}.pfm",
            np.dstack([100 + place.real, 100 + place.imag, np.ones(place.shape)]),
        )
        if frame % 5 == 0:
            name = tracking_name.format(frame=frame, count=frame // 5)
            image = fully_lit(place) * noise.normal(1 + 0.05 * np.sin(frame), 0.01, image.shape)
        save(folder, [image], [name])
    np.savetxt(folder / "lights.txt", LAMPS)
    write_pfm(folder / "alpha.pfm", outline(rest))

    def miss(lamp, *words):
        sun = write_pfm(tmp_path / "sun.pfm", directions(64, 32) @ lamp > 0.99)
        image, told = relight(folder, sun, tmp_path / "out.pfm", "--axes", "x,y,z", *words)
        x, y, one = image[outline(rest) == 1].T
        return abs(x / one - 100 + 1j * (y / one - 100) - rest[outline(rest) == 1]), told["drift"]

    left = np.mean([miss(lamp)[0] ** 2 for lamp in LAMPS[::3]]) ** 0.5
    before = (
        np.mean([abs(places(i) - rest)[outline(rest) > 0] ** 2 for i in range(0, 31, 5)]) ** 0.5
    )
    first, drift = miss(LAMPS[0], "--threads", 3)
    assert left < 0.15
    assert drift == {
        "frames": 7,
        "before": pytest.approx(before, rel=0.05),
        "left": pytest.approx(left, rel=0.5),
    }
    assert np.array_equal(first, miss(LAMPS[0], "--threads", 1)[0])
    assert miss(LAMPS[0], "--no-align")[0].mean() > 5
    packed = report("pack", folder, "--axes", "x,y,z", "-o", tmp_path / "a.lmpack")
    assert packed["cameras"][0]["drift"] == pytest.approx(drift)


@needs_data
def test_the_real_dome_is_lit_from_above_by_a_sky(tmp_path):
    dome = DATA / "olat/dome8"
    sky = write_pfm(tmp_path / "sky.pfm", np.maximum(directions(64, 32)[..., [1, 1, 1]], 0))
    done = lightmill("relight", dome, "--panorama", sky, "-o", tmp_path / "a.pfm")
    assert "x,-y,z" in done.stderr
    image = read_pfm(tmp_path / "a.pfm")
    assert np.array_equal(image, relight(dome, sky, tmp_path / "b.pfm", "--axes", "x,-y,z")[0])
    even = sum(
        from_srgb(np.asarray(Image.open(p).convert("RGB")) / 255) for p in dome.glob("*.png")
    )
    green = even[..., 1] > 1.5 * even[..., 0]
    row = np.indices(green.shape)[0]
    upper = row < np.median(row[green])
    assert image[green & upper].mean() > 1.3 * image[green & ~upper].mean()


@needs_data
def test_the_real_icon_is_read_as_it_stands(tmp_path):
    icon, sky, out = DATA / "olat/icon_rti72", compass(tmp_path), tmp_path / "out.pfm"
    image, told = relight(icon, sky, out)
    assert told["lamps"] == 72
    assert np.array_equal(image, relight(icon, sky, out, "--axes", "x,y,z")[0])


@needs_data
def test_the_real_stages_table_is_turned_to_face_the_camera(tmp_path):
    table = DATA / "olat/light_stage_x/positions_346.txt"
    lamps = np.loadtxt(table) * [-1, 1, -1]
    lamps /= np.linalg.norm(lamps, axis=1, keepdims=True)
    folder = write_capture(tmp_path / "x", lamps, diffuse, DISC)
    expected = relit(folder)
    shutil.copy(table, folder / "lights.txt")
    np.testing.assert_allclose(relit(folder), expected, atol=1e-4)
