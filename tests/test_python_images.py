"""crop, convert and relight on NumPy arrays."""

import mmap
import pickle
import resource

import cv2
import numpy as np
import py360convert
import pytest
import reference
from sphere import directions, flux, look_up, pose, psnr, solid_angles
from support import DATA, lightmill, needs_data, read_pfm, write_pfm
from test_relight import DISC, diffuse, glossy, lattice, packed, write_capture

from lightmill import (
    Capture,
    DataError,
    UsageError,
    convert,
    crop,
    read_image,
    relight,
    write_image,
)

NOISE = np.random.default_rng(0).integers(1, 256, (96, 192, 3)).astype("f4") / 64
OPERATIONS = {
    "crop": lambda image, **options: crop(image, 100, (50, 40), 170, 60, 20, **options),
    "zoom": lambda image, **options: crop(image, 20, (70, 70), 10, **options),
    "resize": lambda image, **options: convert(image, (50, 20), **options),
    "cube": lambda image, **options: convert(image, to="cube", **options),
}


def true_view(panorama, fov, size, *angles, across=8):
    focal = max(size) / 2 / np.tan(np.radians(fov) / 2)
    intrinsics = focal, focal, size[0] / 2, size[1] / 2
    return reference.view(panorama, pose(*angles), intrinsics, *size, across)


@pytest.mark.parametrize(
    "angles", [(0, 0, 0), (180, 10, 0), (40, 90, 0), (-75, -80, 30), (100, 35, 45)]
)
@pytest.mark.parametrize(("fov", "size"), [(70, (48, 64)), (120, (40, 30)), (10, (300, 40))])
def test_a_pixel_is_the_mean_over_its_area(fov, size, angles):
    noise = np.random.default_rng(1).random((64, 128, 3))
    panorama = cv2.resize(noise, (512, 256)) * solid_angles(512, 256)[..., None] / 1.6e-4
    wanted = true_view(panorama, fov, size, *angles)
    assert psnr(crop(panorama, fov, size, *angles), wanted) > 43


def test_data_keeps_its_sign_and_every_pixel_its_ray():
    view = crop(directions(2048, 1024), 40, (200, 100), 30, -20, 10, data=True, fov_axis="vertical")
    x, y = np.meshgrid(np.arange(200) - 99.5, np.arange(100) - 49.5)
    rays = np.dstack([x, -y, np.full_like(x, -50 / np.tan(np.radians(20)))]) @ pose(30, -20, 10).T
    assert abs(view - rays / np.linalg.norm(rays, axis=2, keepdims=True)).max() < 3e-4
    plain = crop(NOISE, 40, (200, 100), 30, -20, 10, fov_axis="vertical", antialias=False)
    np.testing.assert_allclose(plain, look_up(NOISE, rays), atol=0.02)


def test_crop_agrees_with_py360convert():
    panorama = directions(512, 256) + 2
    theirs = py360convert.e2p(panorama, 60, 50, 25, (128, 128))
    assert abs(crop(panorama, 60, (128, 128), 50, 25) - theirs).max() < 0.01


def test_a_small_view_of_fine_detail_keeps_the_sun_and_shows_no_moire():
    checks = np.indices((1024, 2048)).sum(0).astype("f4") % 2
    for size in (48, 64), (3, 3):
        assert abs(crop(checks, 70, size, 10, 20, 5) - 0.5).max() < 0.02
    sums = []
    for shift in range(8):
        sky = np.zeros((1024, 2048), "f4")
        sky[510 + shift, 1020 + shift] = 1
        sums.append(crop(sky, 60, (64, 64)).sum())
    texels_a_pixel = (np.tan(np.radians(30)) / 32 * 2048 / (2 * np.pi)) ** 2
    np.testing.assert_allclose(np.array(sums) * texels_a_pixel, 1, atol=0.2)


@needs_data
def test_a_real_panorama():
    panorama = read_image(DATA / "panoramas" / "lebombo_1k.hdr")
    wanted = true_view(panorama, 70, (96, 128), 30, 5, 3, across=6)
    assert psnr(np.minimum(crop(panorama, 70, (96, 128), 30, 5, 3), 1), np.minimum(wanted, 1)) > 45


ARRANGEMENTS = {
    "double": lambda a: a.astype("f8"),
    "half": lambda a: a.astype("f2"),
    "big-endian": lambda a: a.astype(">f4"),
    "long double": lambda a: a.astype("g"),
    "reversed channels": lambda a: a[..., ::-1].copy()[..., ::-1],
    "reversed rows": lambda a: a[::-1].copy()[::-1],
    "reversed columns": lambda a: a[:, ::-1].astype("f2")[:, ::-1],
    "part of RGBA": lambda a: np.dstack([a, np.full(a.shape[:2], np.nan, "f4")])[..., :3],
    "every other pixel": lambda a: a.repeat(2, 0).repeat(2, 1).astype("f8")[::2, ::2],
    "planes": lambda a: a.transpose(2, 0, 1).copy().transpose(1, 2, 0),
    "Fortran": np.asfortranarray,
    "unaligned": lambda a: np.frombuffer(b"\0" + a.tobytes(), "f4", offset=1).reshape(a.shape),
}


@pytest.mark.parametrize("operation", OPERATIONS)
def test_any_strides_type_channels_and_threads(operation):
    work = OPERATIONS[operation]
    wanted = work(NOISE, threads=1)
    assert (wanted.dtype, wanted.flags.c_contiguous, wanted.flags.writeable) == ("f4", True, True)
    np.testing.assert_array_equal(work(NOISE, threads=3), wanted)
    for name, arrange in ARRANGEMENTS.items():
        np.testing.assert_allclose(work(arrange(NOISE)), wanted, 1e-4, err_msg=name)
    for channels in (1, [2], [0, 1], [0, 1, 2, 0]):
        assert psnr(work(NOISE[..., channels].copy()), wanted[..., channels], peak=4) > 45
    even = work(np.broadcast_to(np.float32(3), (96, 192)))
    np.testing.assert_allclose(even[wanted[..., 0] > 0], 3, 1e-5)


def test_a_crop_touches_only_what_it_sees():
    memory = mmap.mmap(-1, 4096 * 8192 * 12, flags=mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS)
    panorama = np.frombuffer(memory, "f4").reshape(4096, 8192, 3)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    assert not crop(panorama, 20, (64, 64)).any()
    assert resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before < len(memory) / 4096 / 50


def faulty(fault):
    panorama = NOISE.copy()
    if fault == "hole":
        panorama[80:] = 0
    elif fault is not None:
        panorama[70, 100] = fault
    return panorama


@pytest.mark.parametrize("fault", [None, np.nan, np.inf, -np.inf, -1, 1e25, "hole"])
def test_results_are_the_commands_with_the_same_repairs(fault, tmp_path):
    panorama, out = faulty(fault), tmp_path / "out.pfm"
    source = write_pfm(tmp_path / "in.pfm", panorama)
    for words, got in [
        ("crop --size 40x50 --pitch -40", crop(panorama, size=(40, 50), pitch=-40)),
        ("convert --size 48x24", convert(panorama, (48, 24))),
        ("convert --to angular", convert(panorama, to="angular")),
    ]:
        lightmill(*words.split(), source, "-o", out)
        np.testing.assert_array_equal(got, read_pfm(out), words)
    np.testing.assert_array_equal(panorama, faulty(fault))


def test_convert_keeps_flux_and_signs():
    back = convert(convert(NOISE, to="cube"), layout="cube")
    np.testing.assert_allclose(flux(back), flux(NOISE), 2e-3)
    rays = convert(directions(256, 128), (64, 32), data=True)
    assert abs(rays - directions(64, 32)).max() < 0.03


def test_files(tmp_path):
    write_image(tmp_path / "a.pfm", (NOISE - 1)[:, ::-1])
    np.testing.assert_array_equal(read_pfm(tmp_path / "a.pfm"), (NOISE - 1)[:, ::-1])
    np.testing.assert_array_equal(read_image(write_pfm(tmp_path / "b.pfm", NOISE)), NOISE)
    with pytest.raises(OSError, match=r"absent\.exr"):
        read_image(tmp_path / "absent.exr")


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: crop(NOISE.astype("u1")), UsageError, "uint8, not floats"),
        (lambda: crop(NOISE.transpose(2, 0, 1)), UsageError, r"shape \(3, 96, 192\)"),
        (lambda: crop(NOISE[:, :100]), DataError, "100x96, not a 2:1"),
        (lambda: crop(NOISE[:0]), DataError, "outside the limits"),
        (lambda: crop(NOISE, size=(2**32 + 5, 5)), UsageError, "size is"),
        (lambda: crop(NOISE, size=64), UsageError, "size is"),
        (lambda: crop(NOISE, 180), UsageError, "fov"),
        (lambda: crop(NOISE, yaw=np.nan), UsageError, "finite"),
        (lambda: crop(NOISE, fov_axis="wide"), UsageError, "fov_axis: .*diagonal"),
        (lambda: convert(NOISE, to="cone"), UsageError, "'cone' is not a layout"),
        (lambda: convert(NOISE, (64, 64), to="cube"), UsageError, "not the size of a cube"),
        (lambda: convert(NOISE, layout="angular"), DataError, "not the size of an angular"),
        (lambda: Capture.from_arrays([NOISE], [[0, 0, 0]]), UsageError, "lamp 0: its direction"),
        (lambda: Capture.from_arrays([NOISE], np.eye(3)), UsageError, "each of the 1 images"),
        (lambda: Capture.from_arrays([NOISE, NOISE[1:]], np.eye(3)[:2]), UsageError, "lamp 1"),
        (lambda: Capture.from_arrays([NOISE], [[0, 0, 1]], NOISE[..., 0]), DataError, "matte"),
        (
            lambda: relight(Capture.from_arrays([NOISE * np.nan], [[0, 0, 1]]), NOISE),
            DataError,
            "NaN",
        ),
    ],
)
def test_mistakes_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_a_white_ball_in_memory_relights_to_its_closed_form():
    lamps = lattice(200)
    capture = Capture.from_arrays([diffuse(lamp) for lamp in lamps], 2 * lamps)
    relit = relight(capture, 1 + directions(1200, 600), yaw=90)
    normals = np.dstack([diffuse(axis)[..., 0] - diffuse(-axis)[..., 0] for axis in np.eye(3)])
    np.testing.assert_allclose(relit[DISC], 1 + 2 / 3 * normals[DISC] @ pose(90).T, atol=0.02)
    assert capture.left_out == 0
    front = Capture.from_arrays(np.ones((100, 1, 1, 3)), lamps[lamps[:, 2].argsort()[100:]])
    relight(front, np.ones((32, 64, 3)))
    assert front.left_out == pytest.approx(0.43, abs=0.07)


def test_relight_is_the_command_from_a_folder_a_pack_or_arrays(tmp_path):
    lamps, out = lattice(40), tmp_path / "out.pfm"
    folder = write_capture(tmp_path / "ball", lamps, glossy, DISC)
    sky = cv2.resize(NOISE, (1100, 550))
    words = ["--panorama", write_pfm(tmp_path / "sky.pfm", sky), "--yaw", 30, "-o", out]
    for path in folder, packed(folder):
        lightmill("relight", path, *words)
        np.testing.assert_array_equal(relight(path, sky, 30), np.dstack([read_pfm(out), DISC]))
    lightmill("relight", folder, *words, "--axes", "x,-y,z", "--background", "--fov", 50)
    opened = pickle.loads(pickle.dumps(Capture(folder, axes="x,-y,z", align=False)))
    np.testing.assert_array_equal(relight(opened, sky, 30, background=True, fov=50), read_pfm(out))

    stack = np.array([glossy(lamp) * DISC[..., None] for lamp in lamps])
    for images in stack, stack.astype("f2"), np.asfortranarray(stack, "f4"):
        wrapped = pickle.loads(pickle.dumps(Capture.from_arrays(images, lamps, DISC * 1.0)))
        np.testing.assert_allclose(relight(wrapped, sky, 30), relight(folder, sky, 30), 1e-3, 1e-6)
