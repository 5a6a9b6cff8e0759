"""The fisheye lens, against cv2.fisheye and closed forms."""

import cv2
import numpy as np
import pytest
from PIL import Image
from sphere import directions, solid_angles
from support import lightmill, read_pfm, report, write_pfm

from lightmill import UsageError, crop

COMPASS = directions(1024, 512).astype(np.float32)
BENT = [-0.031, 0.012, -0.004, 0.0005]


@pytest.mark.parametrize("k", [[0, 0, 0, 0], BENT])
def test_opencv_projects_each_pixels_direction_onto_that_pixel(tmp_path, k):
    sky, view = write_pfm(tmp_path / "sky.pfm", COMPASS + 2), tmp_path / "view.pfm"
    lens = "--lens", "fisheye", "--fov", 170, "--fov-axis", "diagonal", "--distortion", k
    told = report("crop", sky, *lens, "--size", "320x240", "--yaw", 150, "--pitch", 20, "-o", view)
    fx, fy, cx, cy = told["intrinsics"]
    matrix = np.array([[fx, 0, cx - 0.5], [0, fy, cy - 0.5], [0, 0, 1]])

    def errors(world):
        rays = (world @ np.array(told["rotation"]) * [1, -1, -1]).reshape(-1, 1, 3)
        found, _ = cv2.fisheye.projectPoints(rays, np.zeros(3), np.zeros(3), matrix, np.double(k))
        return np.linalg.norm(
            found.reshape(240, 320, 2) - np.dstack(np.mgrid[:240, :320][::-1]), axis=2
        )

    assert errors(read_pfm(view) - 2).mean() < 0.08
    same = {"fov_axis": "diagonal", "lens": "fisheye", "distortion": k}
    assert (
        errors(crop(COMPASS + 2, 170, (320, 240), 150, 20, antialias=False, **same) - 2).mean()
        < 0.02
    )


@pytest.mark.parametrize("fov", [120, 240, 360])
def test_the_circle_spans_the_fov_and_the_rest_is_black(fov):
    view = crop(COMPASS, fov, (260, 200), lens="fisheye", fov_axis="short", data=True)
    radius = np.hypot(*(np.mgrid[:200, :260] + 0.5 - [[[100]], [[130]]])) / 100
    angle = np.degrees(np.arctan2(np.hypot(view[..., 0], view[..., 1]), -view[..., 2]))
    assert np.abs(angle - radius * fov / 2)[radius < 0.99].max() < 0.5
    assert not view[radius > 1.01].any()


@pytest.mark.parametrize("column", [512, 600, 700, 790])
def test_a_sun_keeps_its_flux_anywhere_in_the_circle(column):
    sky = np.zeros((512, 1024), np.float32)
    sky[230, column] = 1e4
    view = crop(sky, 220, (96, 96), lens="fisheye")
    step = np.radians(220 / 96)
    angle = np.hypot(*(np.mgrid[:96, :96] - 47.5)) * step
    flux = (view * np.sinc(angle / np.pi)).sum() * step**2
    assert flux == pytest.approx((sky * solid_angles(1024, 512)).sum(), rel=0.15)


def test_black_corners_do_not_change_the_exposure(tmp_path):
    sky = write_pfm(tmp_path / "sky.pfm", np.full((32, 64, 3), 5))
    lens = "--lens", "fisheye", "--fov-axis", "short", "--size", "400x40"
    assert report("crop", sky, *lens, "-o", tmp_path / "view.png")["exposure"] == pytest.approx(
        0.16
    )
    assert Image.open(tmp_path / "view.png").getpixel((0, 0)) == (0, 0, 0)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"fov": 200}, "up to 360 with a fisheye"),
        ({"distortion": BENT}, "is a fisheye's"),
        ({"lens": "fisheye", "fov": 200, "distortion": [-0.3, 0, 0, 0]}, "at a fov of 115"),
        ({"lens": "fisheye", "distortion": [np.nan, 0, 0, 0]}, "k1 to k4"),
        ({"lens": "fisheye", "distortion": [0.1]}, "k1, k2, k3, k4"),
    ],
)
def test_impossible_lenses_are_refused(options, words):
    with pytest.raises(UsageError, match=words):
        crop(COMPASS, **options)


def test_the_command_calls_a_wide_pinhole_bad_usage(tmp_path):
    done = lightmill("crop", "any.exr", "--fov", 200, "-o", tmp_path / "view.png", status=2)
    assert "fisheye" in done.stderr
