import shutil

import cv2
import numpy as np
import plated
import pytest
import tifffile
from backlit import HEIGHT, MATTES, WIDTH, X, Y
from PIL import Image
from plated import codes, matte, photograph, sad, write_png
from support import DATA, lightmill, needs_data, read_pfm, report, write_pfm

import lightmill as lm

COLOUR = np.float32([0.6, 0.2, 0.05])


def room(seed=0, size=(HEIGHT, WIDTH)):
    """A bluish wall with detail at several scales."""
    rng, shape = np.random.default_rng(seed), [side + 2 * plated.MARGIN for side in size]
    layers = [
        blur * cv2.GaussianBlur(rng.standard_normal((*shape, 3), np.float32), (0, 0), blur)
        for blur in (1.5, 8)
    ]
    return np.float32([0.15, 0.3, 0.4]) * np.exp(0.5 * sum(layers))


def scene(name="hair", seed=0):
    alpha = np.float32(MATTES[name])
    return plated.Scene(alpha[..., None] * COLOUR, alpha, room(seed))


def shoot(subject, **faults):
    return photograph(subject, np.random.default_rng(1), **faults)


def read_alpha(path):
    return cv2.imread(str(path), cv2.IMREAD_UNCHANGED) / 65535


@pytest.mark.parametrize("name", ["soft edge", "hair", "close-up"])
@pytest.mark.parametrize("noise", [0, 0.01])
def test_a_composite_remattes_to_its_alpha(name, noise):
    truth = scene(name)
    alpha = lm.matte_plate(*shoot(truth, noise=noise)).alpha
    soft = (truth.alpha > 0) & (truth.alpha < 1)
    assert np.abs(alpha - truth.alpha)[soft].mean() < 0.06
    assert (alpha == truth.alpha)[plated.true_trimap(truth.alpha) != 0.5].mean() > 0.9999


@pytest.mark.parametrize("seed", range(5))
def test_faults_are_measured_and_undone(seed):
    rng, truth = np.random.default_rng(seed), scene(seed=seed)
    gain = rng.uniform(0.6, 1.6) * rng.uniform(0.95, 1.05, 3)
    shift, roll = rng.uniform(-12, 12, 2), rng.uniform(-0.5, 0.5)
    shade = plated.shadow(truth.alpha, rng.uniform(30, 60, 2), 8, rng.uniform(0.3, 0.6), 0.05)
    found = lm.matte_plate(*shoot(truth, gain=gain, shift=shift, degrees=roll, shade=shade))
    np.testing.assert_allclose(found.gain, gain, rtol=0.01)
    np.testing.assert_allclose(found.shift, shift, atol=0.15)
    assert found.roll == pytest.approx(roll, abs=0.02)
    assert found.zoom == pytest.approx(1, abs=0.001)
    assert found.subject == pytest.approx(truth.alpha.mean(), rel=0.03)
    assert found.shadow == pytest.approx((shade[..., 1] < 0.9)[truth.alpha < 0.5].mean(), abs=0.02)
    assert sad(found.alpha, truth.alpha) < 0.6


def test_noise_is_measured():
    found = lm.matte_plate(*shoot(scene(), noise=0.02))
    mean = room().mean()
    assert found.noise == pytest.approx(0.02 * (2 * (1.96 * mean + 0.02)) ** 0.5 / mean, rel=0.1)


def test_the_foreground_has_none_of_the_wall_or_its_shadow(tmp_path):
    truth = scene()
    pair = shoot(truth, noise=0.002, shade=plated.shadow(truth.alpha, (30, 20), 15, 0.4))
    alpha = matte(tmp_path, *pair, "--foreground", tmp_path / "subject.exr")[0]
    subject = cv2.imread(str(tmp_path / "subject.exr"), cv2.IMREAD_UNCHANGED)
    soft = (truth.alpha > 0.05) & (truth.alpha < 0.95)
    assert np.abs(subject[..., 2::-1] - truth.subject)[soft].mean() < 0.012
    np.testing.assert_array_equal(subject[..., 3], alpha)
    straight = lm.matte_plate(*pair, foreground=True).foreground
    np.testing.assert_allclose(
        straight[..., :3] * straight[..., 3:], subject[..., 2::-1], atol=1e-6
    )


def test_a_gap_stays_open():
    ring = np.float32(np.clip(45.5 - abs(np.hypot(X - 240, Y - 180) - 75), 0, 1))
    alpha = lm.matte_plate(*shoot(plated.Scene(COLOUR * ring[..., None], ring, room()))).alpha
    assert alpha[165:195, 225:255].max() == 0
    assert alpha[170:190, 305:325].min() == 1


def test_a_part_that_looks_like_a_shadow_stays_solid_where_there_is_none():
    truth = scene("soft edge")
    part = (np.hypot(X - 250, Y - 170) < 40)[..., None]
    truth = truth._replace(subject=np.where(part, plated.moved(truth.room) / 2, truth.subject))
    assert sad(lm.matte_plate(*shoot(truth)).alpha, truth.alpha) < 0.5


def test_an_even_backdrop_and_a_subject_that_fills_most_of_it():
    truth = scene("close-up")._replace(room=np.full_like(room(), 0.4))
    found = lm.matte_plate(*shoot(truth, gain=0.9))
    np.testing.assert_allclose(found.gain, 0.9, rtol=0.01)
    assert sad(found.alpha, truth.alpha) < 0.4


def test_threads_units_and_faulty_values_change_nothing():
    image, plate = (light.astype(np.float32) for light in shoot(scene(), shift=(1.3, 0)))
    alpha = lm.matte_plate(image, plate, threads=1).alpha
    np.testing.assert_array_equal(lm.matte_plate(image, plate, threads=3).alpha, alpha)
    for unit in (2.0**-20, 2.0**20):
        np.testing.assert_array_equal(lm.matte_plate(image * unit, plate * unit).alpha, alpha)
    image[9, 9], plate[40, 40], image[170, 250], plate[300, 20] = np.nan, np.inf, -np.inf, -5
    assert sad(lm.matte_plate(image, plate).alpha, alpha) < 0.05


@pytest.mark.parametrize("size", [(16, 16), (17, 901), (403, 33), (95, 161)])
def test_odd_sizes(size):
    alpha = np.zeros(size, np.float32)
    alpha[size[0] // 2 :, size[1] // 2 :] = 1
    found = lm.matte_plate(*shoot(plated.Scene(alpha[..., None] * COLOUR, alpha, room(0, size))))
    assert np.abs(found.alpha - alpha).mean() < 0.01


def save_turned(path, light):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(codes(light))).save(path, quality=90, exif=exif)


SAVERS = {
    "turned.JPG": save_turned,
    "grey.png": lambda path, light: Image.fromarray(codes(light[..., 0])).save(path),
    "opaque.png": lambda path, light: Image.fromarray(codes(light)).convert("RGBA").save(path),
    "deep.tif": lambda path, light: tifffile.imwrite(path, np.uint16(65535 * plated.encode(light))),
    "clipped.png": lambda path, light: write_png(path, codes(light * 3)),
}


@pytest.mark.parametrize("name", SAVERS)
def test_files_as_users_save_them(name, tmp_path):
    truth = scene("soft edge")
    shade = plated.shadow(truth.alpha, (40, 10), 10, 0.4)
    paths = tmp_path / f"image-{name}", tmp_path / f"plate-{name}"
    for path, light in zip(
        paths, shoot(truth, gain=0.9, shift=(1.5, -2), shade=shade), strict=True
    ):
        SAVERS[name](path, light)
    lightmill("matte", "plate", "--image", paths[0], "--plate", paths[1], "-o", tmp_path / "a.png")
    # An edge that clips has lost part of its ramp.
    assert sad(read_alpha(tmp_path / "a.png"), truth.alpha) < (1.3 if "clipped" in name else 0.7)


def test_what_cannot_be_matted_is_named(tmp_path):
    image = write_pfm(tmp_path / "anna.pfm", shoot(scene())[0])

    def complaint(plate, out="a.png", status=1):
        words = ["--image", image, "--plate", write_pfm(tmp_path / "empty.pfm", plate)]
        return lightmill("matte", "plate", *words, "-o", tmp_path / out, status=status).stderr

    assert "one size" in complaint(room())
    assert "empty.pfm does not show the background of" in complaint(plated.moved(room(5)) ** 3)
    assert "would be overwritten" in complaint(read_pfm(image), "anna.pfm", 2)
    assert not (tmp_path / "a.png").exists()
    assert "is empty" in complaint(read_pfm(image), status=0)
    assert "give --image, --plate" in lightmill("matte", "plate", status=2).stderr
    with pytest.raises(lm.DataError, match="at least 16 pixels"):
        lm.matte_plate(np.ones((8, 99, 3)), np.ones((8, 99, 3)))


@needs_data
def test_stage_subjects_in_real_panoramas_halve_the_best_keys_error(tmp_path):
    pack, rng = tmp_path / "bust.lmpack", np.random.default_rng(0)
    words = ["--seed", 5, "--hair", "short", "--size", "256x256", "--lights", 20, "--samples", 4]
    lightmill("stage", "bust", *words, "-o", pack)
    names = ["old_hall_1k", "ulmer_muenster_1k", "blender_interior", "KernerEnvLatLong"]
    scenes = [plated.relit(pack, DATA / f"panoramas/{name}.exr", rng, tmp_path) for name in names]
    for shadowed in (False, True):
        ours = keyed = 0
        for each in scenes:
            pair = plated.snapshots(each, rng, shadowed)
            ours += sad(matte(tmp_path, *pair)[0], each.alpha)
            keyed += plated.key_errors(*pair, each.alpha).min()
        assert ours < keyed / 2


@pytest.fixture
def capture(tmp_path):
    """Cameras with a plate for each lamp, for all lamps, for a lit frame, and for a backlight."""
    truth = scene("soft edge")
    image, plate = shoot(truth, noise=0.005, shade=plated.shadow(truth.alpha, (30, 9), 10, 0.4))
    backlight = np.ones_like(plate)
    extras = [
        {f"plates/{lamp}": plate / 3 for lamp in range(3)},
        {"plate": plate},
        {"plate": plate / 2, "image": image / 2},
        {"plate": backlight, "silhouette": backlight - truth.alpha[..., None]},
    ]
    for index, extra in enumerate(extras):
        camera = tmp_path / "anna" / f"cam{index}"
        for name, light in ({f"light_{lamp}": image / 3 for lamp in range(3)} | extra).items():
            (camera / name).parent.mkdir(parents=True, exist_ok=True)
            write_pfm(camera / f"{name}.pfm", light)
        (camera / "lights.txt").write_text("0 0 1\n0.6 0 0.8\n0 0.6 0.8\n")
        (camera / "capture.yaml").write_text("axes: x,y,z\n")
    return tmp_path / "anna"


def methods(*words):
    return [camera["method"] for camera in report("matte", "plate", *words)["cameras"]]


def test_a_capture_is_matted_in_one_call_and_then_read(capture, tmp_path):
    assert methods(capture) == ["plate", "plate", "plate", "ratio"]
    for path in capture.iterdir():
        assert sad(read_alpha(path / "alpha.png"), MATTES["soft edge"]) < 0.3
    packed = report("pack", capture, "-o", tmp_path / "anna.lmpack")
    assert [camera["matte"] for camera in packed["cameras"]] == 4 * [True]
    words = [
        "--panorama",
        write_pfm(tmp_path / "sky.pfm", np.ones((32, 64, 3))),
        "--camera",
        "cam1",
    ]
    lightmill("relight", capture, *words, "-o", tmp_path / "lit.exr")
    lit = cv2.imread(str(tmp_path / "lit.exr"), cv2.IMREAD_UNCHANGED)
    np.testing.assert_allclose(lit[..., 3], read_alpha(capture / "cam1/alpha.png"), atol=1e-4)


def test_a_captures_mattes_are_replaced_only_when_asked(capture, tmp_path):
    own = write_pfm(capture / "cam1/Matte.pfm", MATTES["hair"])
    before = own.read_bytes()
    assert methods(capture)[1] == "kept"
    assert methods(capture, "-o", tmp_path / "new")[1] == "plate"
    assert own.read_bytes() == before
    again = lightmill("matte", "plate", capture, "-o", tmp_path / "new", status=2)
    assert "cam0/alpha.png already exists" in again.stderr
    assert "kept" not in methods(capture, "--force")
    np.testing.assert_allclose(
        read_pfm(own), read_alpha(tmp_path / "new/cam1/alpha.png"), atol=1e-4
    )
    assert not (capture / "cam1/alpha.png").exists()


def test_the_reference_tracking_frame_is_the_one_matted(capture):
    camera = capture / "cam1"
    for frame, name in enumerate(["hair", "soft edge", "soft edge"]):
        write_pfm(camera / f"tracking_{frame}.pfm", shoot(scene(name))[0])
    (camera / "capture.yaml").write_text("reference: tracking_0.pfm\n")
    assert methods(camera) == ["plate"]
    assert sad(read_alpha(camera / "alpha.png"), MATTES["hair"]) < 0.5


def test_a_camera_without_a_plate_is_named_before_any_work(capture):
    (capture / "cam2/plate.pfm").unlink()
    assert "cam2 has no clean plate" in lightmill("matte", "plate", capture, status=1).stderr
    assert not list(capture.rglob("alpha.png"))


def test_cameras_need_no_light_table(tmp_path):
    truth = scene()
    (tmp_path / "A").mkdir()
    for name, light in zip(["IMG_0042.png", "Clean Plate.PNG"], shoot(truth), strict=True):
        write_png(tmp_path / "A" / name, codes(light))
    shutil.copytree(tmp_path / "A", tmp_path / "B")
    assert methods(tmp_path / "A") == ["plate"]
    assert methods(tmp_path) == ["kept", "plate"]
    assert sad(read_alpha(tmp_path / "B/alpha.png"), truth.alpha) < 0.5
    shutil.copy(tmp_path / "B/IMG_0042.png", tmp_path / "B/IMG_0043.png")
    assert "2 other pictures" in lightmill("matte", "plate", tmp_path, status=1).stderr
