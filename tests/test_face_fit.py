"""`face fit`, `face relight` and `face export`, on path-traced faces whose truth is known."""

import json
import shutil

import face_accuracy as accuracy
import faces
import numpy as np
import pytest
import rooms
from PIL import Image
from scipy import ndimage
from skimage import data
from support import DATA, lightmill, needs_data, read_pfm, report, write_pfm

SIDE = 160


def sky(path, x, y, z):
    return write_pfm(path, rooms.sky(np.array([x, y, z]) / np.linalg.norm([x, y, z])))


class Sitting:
    """A built-in face under a lamp on the left, and under one on the right."""

    def __init__(self, folder):
        words = "--count", 1, "--hair", "bald", "--skin-tone", 0.2, "--no-stage", "-o", folder
        lightmill("face", "sample", *words)
        (self.subject,) = folder.glob("*.face.json")
        self.left, self.right = sky(folder / "l.pfm", -1, 1, 1), sky(folder / "r.pfm", 1, 0.3, 1)
        self.photo, self.truth = folder / "photo.pfm", folder / "truth.pfm"
        for light, picture in (self.right, self.truth), (self.left, self.photo):
            words = "--size", f"{SIDE}x{SIDE}"
            self.marks = faces.photograph(self.subject, light, picture, *words)
        self.points, self.fit = faces.read_pts(self.marks), folder / "fit.json"
        self.found = report("face", "fit", self.photo, "--landmarks", self.marks, "-o", self.fit)
        self.face = faces.outlined(self.points, SIDE)

    def relit(self, folder, *words):
        lightmill("face", "relight", self.fit, *words, "-o", folder / "relit.pfm")
        return read_pfm(folder / "relit.pfm")


@pytest.fixture(scope="module")
def sitting(tmp_path_factory):
    return Sitting(tmp_path_factory.mktemp("sitting"))


@pytest.fixture(scope="module")
def ict(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "ict.h5"
    lightmill("face", "build", faces.ICT, "-o", path)
    return path


def test_the_fit_finds_the_landmarks_the_shape_and_the_light(sitting):
    found, truth = sitting.found, json.loads(sitting.subject.read_text())
    assert np.abs(np.array(found["landmarks"]) - sitting.points).mean() < 0.2
    assert np.corrcoef(found["identity"][:10], truth["identity"][:10])[0, 1] > 0.8
    y, z, x = np.array(found["sh"])[1:4, 1]
    assert np.dot([x, y, z], [-1, 1, 1]) / np.linalg.norm([x, y, z]) / np.sqrt(3) > 0.97


def test_threads_change_nothing_and_a_box_serves_for_landmarks(sitting, tmp_path):
    fit = "face", "fit", sitting.photo, "-o", tmp_path / "fit.json"
    assert report(*fit, "--landmarks", sitting.marks, "--threads", 3) == sitting.found
    box = ",".join(map(str, [*sitting.points.min(0), *np.ptp(sitting.points, axis=0)]))
    assert np.abs(report(*fit, "--box", box)["landmarks"] - sitting.points).mean() < 2
    classic = report(*fit, "--box", box, "--pose", "5,0,0", "--method", "classic")
    assert classic["yaw"] == pytest.approx(5) and 0 < np.count_nonzero(classic["identity"]) <= 5


def test_a_spreadsheets_missing_landmark_keeps_its_place(sitting, tmp_path):
    def fitted(missing):
        rows = ["# Anna", "x,y", *(f"{x},{y}" for x, y in sitting.points)]
        rows[9] = missing
        (tmp_path / "a.csv").write_text("\n".join(rows))
        words = "--landmarks", tmp_path / "a.csv", "--method", "landmarks"
        return report("face", "fit", sitting.photo, *words, "-o", tmp_path / "a.json")

    assert fitted("#N/A,#N/A") == fitted("nan,nan")


def test_under_the_fitted_light_it_is_the_photograph(sitting, tmp_path):
    np.testing.assert_allclose(sitting.relit(tmp_path), read_pfm(sitting.photo), rtol=1e-4)
    photo, fit, back = (tmp_path / name for name in ("photo.png", "fit.json", "back.png"))
    codes = np.uint8(255 * np.clip(2 * read_pfm(sitting.photo), 0, 1) ** 0.45)
    Image.fromarray(codes).save(photo)
    lightmill("face", "fit", photo, "--landmarks", sitting.marks, "-o", fit)
    lightmill("face", "relight", fit, "-o", back)
    np.testing.assert_array_equal(Image.open(back), codes)


def test_it_is_relit_like_the_true_face_and_fades_into_the_rest(sitting, tmp_path):
    photo, truth = read_pfm(sitting.photo), read_pfm(sitting.truth)
    relit = sitting.relit(tmp_path, "--panorama", sitting.right)
    assert faces.psnr(relit, truth, sitting.face) > faces.psnr(photo, truth, sitting.face) + 8
    np.testing.assert_array_equal(relit[:40, :20], photo[:40, :20])
    # With no light, what is left is the share that is not relit.
    left = sitting.relit(tmp_path, "--light", "0,0,1,0,0,0", "--cover", "face") / photo
    rim = ndimage.binary_dilation(sitting.face, iterations=12)
    assert left[ndimage.binary_erosion(sitting.face, iterations=8)].max() < 0.01
    assert (np.abs(left[rim, 1] - 0.5) < 0.4).sum() > 200


def test_it_is_linear_in_the_light(sitting, tmp_path):
    lamp, even = ("--light", "1,0,1,2,1,0.5"), ("--ambient", 0.3)
    parts = [sitting.relit(tmp_path, *words)[sitting.face] for words in (lamp, even, lamp + even)]
    assert np.median(np.abs(parts[0] + parts[1] - parts[2]) / parts[2]) < 1e-5


def test_a_freckle_survives(sitting, tmp_path):
    photo, (x, y) = read_pfm(sitting.photo).copy(), np.int32(sitting.points[[2, 31]].mean(0))
    photo[y, x] *= 0.5
    fit, plain = tmp_path / "fit.json", sitting.relit(tmp_path, "--ambient", 1)
    write_pfm(tmp_path / "a.pfm", photo)
    lightmill("face", "fit", tmp_path / "a.pfm", "--landmarks", sitting.marks, "-o", fit)
    lightmill("face", "relight", fit, "--ambient", 1, "-o", tmp_path / "b.pfm")
    assert read_pfm(tmp_path / "b.pfm")[y, x] / plain[y, x] == pytest.approx(0.5, abs=0.05)


def test_a_skin_is_as_dark_as_it_looks_or_as_it_is_said_to_be(sitting, tmp_path):
    def brightness(exposure, *words):
        light = exposure * read_pfm(sitting.photo) / read_pfm(sitting.photo)[sitting.face].mean()
        Image.fromarray(np.uint8(255 * light.clip(0, 1) ** 0.45)).save(tmp_path / "a.png")
        words += "--landmarks", sitting.marks, "-o", tmp_path / "fit.json"
        lightmill("face", "fit", tmp_path / "a.png", *words)
        words = "--ambient", 1, "--meter", "none", "-o", tmp_path / "even.pfm"
        lightmill("face", "relight", tmp_path / "fit.json", *words)
        return read_pfm(tmp_path / "even.pfm")[sitting.face].mean()

    assert brightness(0.05) < 0.12 < 0.25 < brightness(0.05, "--skin-tone", 0.1)


def under_white(folder, codes, *place):
    """An 8-bit photograph's fit, and the photograph under an even white sky."""
    Image.fromarray(codes).save(folder / "a.png")
    found = report("face", "fit", folder / "a.png", *place, "-o", folder / "fit.json")
    lightmill("face", "relight", folder / "fit.json", "--ambient", 1, "-o", folder / "b.png")
    return found, np.array(Image.open(folder / "b.png"))


def redness(codes):
    return np.log((codes[..., 0] + 1.0) / (codes[..., 2] + 1.0))


def test_rich_skin_with_a_clipped_red_keeps_its_colour_and_gets_no_speckles(sitting, tmp_path):
    light = read_pfm(sitting.photo) * [1.35, 1, 0.8]
    light *= 1 / np.percentile(light[sitting.face, 0], 80)
    grain = np.random.default_rng(0).normal(0, 3, light.shape)
    codes = np.uint8(np.clip(255 * light**0.45 + grain, 0, 255))
    _, relit = under_white(tmp_path, codes, "--landmarks", sitting.marks)
    lit = ndimage.binary_erosion(sitting.face, iterations=4) & (codes[..., 0] > 200)
    change = redness(relit) - redness(codes)
    assert abs(np.median(change[lit])) < 0.08
    assert (change - ndimage.uniform_filter(change, 3))[lit].std() < 0.02


def test_a_fringe_is_not_taken_for_light_from_below(tmp_path):
    """NASA's portrait of Eileen Collins, whose shadows fall downwards."""
    codes = data.astronaut()
    found, relit = under_white(tmp_path, codes, "--box", "179,88,92,89")
    assert found["sh"][1][1] > 0
    fringe, cheeks = np.s_[58:74, 205:255], np.s_[112:135, 190:260]
    assert relit[fringe].mean() < 1.1 * codes[fringe].mean()
    assert abs(np.median(redness(relit[cheeks]) - redness(codes[cheeks]))) < 0.05


def test_an_export_is_a_capture_that_relights_alike(sitting, tmp_path, out):
    pack = tmp_path / "anna.lmpack"
    lightmill("face", "export", sitting.fit, "--lights", 96, "--person", "anna", "-o", pack)
    lightmill("relight", pack, "--panorama", sitting.right, "-o", tmp_path / "packed.pfm")
    packed = read_pfm(tmp_path / "packed.pfm")
    assert packed.shape[:2] == (SIDE, SIDE)
    assert (
        faces.psnr(packed, sitting.relit(tmp_path, "--panorama", sitting.right), sitting.face) > 30
    )
    lightmill("gen", "portrait", "--subjects", pack, "--panoramas", sitting.left, "--samples", 2,
              "--out", out)  # fmt: skip
    assert report("verify", out, "--replay", 2)["ok"]


def test_a_stored_fit_opens(tmp_path):
    lightmill("face", "relight", faces.STORED / "fit.json", "-o", tmp_path / "back.png")
    photo = np.array(Image.open(faces.STORED / "photo.png"))
    np.testing.assert_array_equal(Image.open(tmp_path / "back.png"), photo)
    words = "--light", "1,0,0.3", "-o", tmp_path / "lit.png"
    lightmill("face", "relight", faces.STORED / "fit.json", *words)
    lit = np.array(Image.open(tmp_path / "lit.png"))
    assert lit[26:36, 36:42].mean() > 1.5 * lit[26:36, 22:28].mean()


def test_bad_input_is_explained(sitting, tmp_path):
    def refusal(photo, points):
        np.savetxt(tmp_path / "marks.csv", points, delimiter=",")
        words = "--landmarks", tmp_path / "marks.csv", "-o", tmp_path / "fit.json"
        return lightmill("face", "fit", photo, *words, status=1).stderr

    assert "holds 5 landmarks" in refusal(sitting.photo, sitting.points[:5])
    shuffled = np.random.default_rng(0).permutation(sitting.points)
    assert "no face" in refusal(sitting.photo, shuffled)
    black = write_pfm(tmp_path / "black.pfm", np.zeros((SIDE, SIDE, 3)))
    assert "black" in refusal(black, sitting.points)
    assert not (tmp_path / "fit.json").exists()
    shutil.copy(sitting.fit, tmp_path / "fit.json")
    relight = "face", "relight", tmp_path / "fit.json", "-o", tmp_path / "out.png"
    assert "--photo" in lightmill(*relight, status=1).stderr
    assert "another photo" in lightmill(*relight, "--photo", black, status=1).stderr
    lightmill("face", "relight", sitting.fit, "-o", sitting.photo, status=2)


@needs_data
def test_fresh_faces_are_fitted_to_under_half_the_mean_faces_error(ict, tmp_path):
    skies = sorted((DATA / "panoramas").iterdir())[::9]
    subjects = accuracy.portraits(tmp_path, ict, skies, 3, 7)
    rows = [accuracy.fit_errors(subject, ict, ["classic", "pixels"], 0.5) for subject in subjects]
    mean, classic, pixels = (np.array([row[key][0] for row in rows]) for key in rows[0])
    assert (pixels < mean / 2).all() and (pixels < classic).all()


@needs_data
def test_the_scan_is_relit_3_db_better_than_left_alone(ict, tmp_path):
    old, new = ((DATA / "panoramas" / name, 0) for name in ("old_hall_1k.exr", "noon_grass_1k.hdr"))
    alone, relit, metered_alone, metered = accuracy.relit_decibels(tmp_path, ict, old, new)
    assert relit > alone + 3 and metered > metered_alone + 3
