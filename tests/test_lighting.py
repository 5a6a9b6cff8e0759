"""The lighting recipe against a float64 reference, on panoramas made here."""

import numpy as np
import pytest
import reference
from envmap import EnvironmentMap, rotation_matrix
from PIL import Image
from scipy import ndimage
from sphere import LUMA, directions, flux, from_srgb, harmonics, pose, psnr, solid_angles, to_srgb
from support import lightmill, read_pfm, report, write_pfm

PAIR = ["front", "back"]


def scene(seed=0, width=1024):
    """Coloured blotches of several sizes, and a sun too bright for half floats."""
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(3, width // 2, width, 3))
    layers = [
        ndimage.gaussian_filter(n, (s, s, 0), mode="wrap") * s
        for n, s in zip(noise, (2, 8, 30), strict=True)
    ]
    panorama = np.exp(sum(layers))
    panorama[width // 7, width // 3] = 2e5
    return panorama.astype(np.float32)


SCENE = scene()


def generate(folder, config="dual-camera", *settings, panorama=SCENE, count=4, words=()):
    folder.mkdir(exist_ok=True)
    source = write_pfm(folder / "scene.pfm", panorama)
    sets = [word for setting in settings for word in ("--set", setting)]
    lightmill(
        "gen",
        config,
        "--panoramas",
        source,
        "--out",
        folder / "out",
        "--samples",
        count,
        *sets,
        *words,
    )
    return list(reference.samples(folder / "out"))


def test_fields_are_those_of_the_contract(tmp_path):
    sample = generate(tmp_path)[0]
    shapes = {"id": (), "source": (), "gain": (), "rotation": (3, 3), "sh": (9, 3), "ambient": (3,)}
    shapes |= {"lights": (5, 7), "envmap": (128, 256, 3), "partial": (128, 256, 3)}
    shapes |= {"mask": (128, 256), "valid": (128, 256)}
    for camera in PAIR:
        shapes |= {f"{camera}/image": (256, 192, 3), f"{camera}/rotation": (3, 3)}
        shapes |= {f"{camera}/intrinsics": (4,), f"{camera}/exposure": ()}
    assert {k: v.shape for k, v in sample.items() if not isinstance(v, str)} == shapes
    assert sample["gain"] == sample["front/exposure"]
    assert sample["valid"].all()
    for camera, fov in zip(PAIR, (70, 120), strict=True):
        focal = 128 / np.tan(np.radians(fov / 2))
        assert sample[f"{camera}/intrinsics"] == pytest.approx([focal, focal, 96, 128])
    assert np.allclose(sample["front/rotation"], sample["back/rotation"] @ pose(180), atol=1e-6)


@pytest.mark.parametrize("kernels", ["baseline", "avx2", "avx512"])
@pytest.mark.parametrize("frame", ["gravity", "device", "world"])
def test_every_field_agrees_with_the_reference(tmp_path, frame, kernels):
    augment = "augment={mirror: 0.5, warmth: [-1, 1], tint: [-0.3, 0.3]}"
    made = generate(
        tmp_path, "dual-camera", f"frame={frame}", augment, words=["--kernels", kernels]
    )
    assert {round(np.linalg.det(s["rotation"])) for s in made} == {-1, 1}
    for sample in made:
        scale = sample["gain"] * sample["white_balance"]
        for camera in PAIR:
            linear = reference.camera_view(SCENE, sample, camera, across=3)
            assert psnr(to_srgb(linear), sample[f"{camera}/image"] / 255) > 40
            assert np.percentile(linear @ LUMA, 90) == pytest.approx(0.8, rel=0.01)
            assert np.linalg.det(sample[f"{camera}/rotation"]) == pytest.approx(1, abs=1e-5)
        assert (sample["mask"] == reference.mask(sample, PAIR)).all()
        assert not sample["partial"][sample["mask"] == 0].any()
        seen = sample["mask"] > 0
        assert (
            psnr(
                to_srgb(reference.nearest_partial(sample, PAIR))[seen],
                sample["partial"][seen] / 255,
            )
            > 28
        )

        expected = reference.turned(SCENE, sample["rotation"], 256, 128) * scale
        assert psnr(to_srgb(expected), to_srgb(sample["envmap"])) > 34
        total = flux(SCENE) * scale
        assert flux(sample["envmap"]) == pytest.approx(total, rel=1e-3)
        assert (
            abs(sample["sh"] - harmonics(sample["envmap"].astype(float))).max() < 0.01 * total.max()
        )
        lights = sample["lights"]
        assert 4 * np.pi * sample["ambient"] + lights[:, 3:6].sum(0) == pytest.approx(
            total, rel=1e-3
        )
        assert (np.diff(lights[:, 3:6] @ LUMA) <= 0).all()
        sun = directions(1024, 512)[1024 // 7, 1024 // 3]
        assert sample["rotation"] @ lights[0, :3] @ sun > np.cos(np.radians(1))


def test_frames_differ_only_in_how_they_are_written(tmp_path):
    gravity, device, world = (
        generate(tmp_path / f, "dual-camera", f"frame={f}") for f in ("gravity", "device", "world")
    )
    for level, tilted, fixed in zip(gravity, device, world, strict=True):
        assert np.allclose(level["rotation"][1], [0, 1, 0])
        assert abs(level["back/rotation"][0, 2]) < 1e-6
        assert np.allclose(tilted["back/rotation"], np.eye(3))
        assert np.allclose(fixed["rotation"], np.eye(3))
        assert np.allclose(
            level["rotation"] @ level["back/rotation"], tilted["rotation"], atol=1e-6
        )
        assert np.allclose(fixed["back/rotation"], tilted["rotation"], atol=1e-6)


def test_poses_are_uniform_within_their_limits(tmp_path):
    made = generate(tmp_path, "front-only", "cameras.front.size=4x4", "map.size=8x4", count=2000)
    phone = np.array([s["rotation"] @ s["front/rotation"] @ pose(180) for s in made])
    angles = {
        180: np.arctan2(-phone[:, 0, 2], phone[:, 2, 2]),
        20: np.arcsin(-phone[:, 1, 2]),
        10: np.arctan2(-phone[:, 1, 0], phone[:, 1, 1]),
    }
    for limit, drawn in angles.items():
        assert abs(np.sort(np.degrees(drawn)) / limit - np.linspace(-1, 1, 2000)).max() < 0.08


def test_rigs_with_one_seed_are_paired(tmp_path):
    names = ("dual-camera", "dual-wide", "front-only", "sweep")
    first, *others = (generate(tmp_path / name, name) for name in names)
    for other in others:
        for a, b in zip(first, other, strict=True):
            for field in ("id", "rotation", "front/rotation", "front/image", "envmap"):
                assert np.array_equal(a[field], b[field]), field
    for sample in others[-1]:
        assert (sample["mask"] == reference.mask(sample, [*PAIR, "back_left", "back_right"])).all()


def test_inputs_ignore_what_the_cameras_cannot_see(tmp_path):
    settings = ("frame=world", "extra_fields=[input]")
    (before,) = generate(
        tmp_path / "a", "dual-camera", *settings, "pose={yaw: 20, pitch: 5, roll: 3}", count=1
    )
    near = ndimage.maximum_filter(before["mask"], 5, mode="wrap").repeat(4, 0).repeat(4, 1) > 0
    changed = np.where(near[..., None], SCENE, 1e4)
    (after,) = generate(
        tmp_path / "b",
        "dual-camera",
        *settings,
        "pose={yaw: 20, pitch: 5, roll: 3}",
        panorama=changed,
        count=1,
    )
    for field in ("front/image", "back/image", "back/exposure", "gain", "partial", "mask"):
        assert np.array_equal(before[field], after[field]), field
    assert not np.array_equal(before["envmap"], after["envmap"])


def test_exposure_rules(tmp_path):
    cameras = """cameras={front: {exposure: {stops: 1}}, back: {exposure: {rule: shared}},
        mean: {focal_35mm: 26, size: 50x30, exposure: {rule: mean, target: 0.18}},
        fixed: {intrinsics: [40, 44, 11, 20], size: 33x37, exposure: {rule: fixed, stops: -2}}}"""
    for sample in generate(tmp_path, "dual-camera", cameras, "augment.exposure=-0.5", count=2):
        half = 2**-0.5
        assert np.percentile(
            reference.camera_view(SCENE, sample, "front") @ LUMA, 90
        ) == pytest.approx(1.6 * half, rel=0.01)
        assert sample["back/exposure"] == sample["gain"]
        assert np.median(reference.camera_view(SCENE, sample, "mean") @ LUMA) < 0.18
        assert sample["mean/intrinsics"][0] == pytest.approx(
            26 * np.hypot(50, 30) / np.hypot(36, 24)
        )
        assert sample["fixed/exposure"] == pytest.approx(0.25 * half)
        assert (
            psnr(
                to_srgb(reference.camera_view(SCENE, sample, "fixed")), sample["fixed/image"] / 255
            )
            > 35
        )
        assert (sample["mask"] == reference.mask(sample, [*PAIR, "mean", "fixed"])).all()


def test_a_black_view_gives_finite_samples(tmp_path):
    panorama = np.zeros((64, 128, 3))
    panorama[:2] = 1e19
    panorama[30:34, 62:66] = 1e-30
    for sample in generate(
        tmp_path, "dual-camera", "extra_fields=[target, light_map]", panorama=panorama, count=12
    ):
        assert all(np.isfinite(v).all() for v in sample.values() if not isinstance(v, str))
        assert sample["gain"] > 0


@pytest.mark.parametrize("frame", ["gravity", "device"])
def test_valid_follows_the_hole(tmp_path, frame):
    panorama = SCENE.copy()
    panorama[-85:] = 0
    panorama[200, 700] = np.nan
    for sample in generate(tmp_path, "dual-camera", f"frame={frame}", panorama=panorama):
        rays = directions(256, 128) @ sample["rotation"].T
        from_nadir = np.degrees(np.arccos(np.clip(-rays[..., 1], -1, 1)))
        to_nan = np.degrees(np.arccos(np.clip(rays @ directions(1024, 512)[200, 700], -1, 1)))
        assert not sample["valid"][from_nadir < 30].any()
        assert not sample["valid"].flat[to_nan.argmin()]
        assert sample["valid"][(from_nadir > 33) & (to_nan > 3)].all()
        assert sample["envmap"].min() > 0


def test_envmapnet_encodings(tmp_path):
    made = generate(tmp_path, "envmapnet", count=12)
    counts = set()
    for sample in made:
        seen, names = sample["mask"] > 0, [f"view{k}" for k in range(4)]
        present = [sample.get(f"{name}/present", 1) for name in names]
        counts.add(sum(present))
        for k, name in enumerate(names):
            expected = reference.projected(sample, name)[2] if present[k] else False
            assert ((sample["mask"] >> k & 1) == expected).all()
        colours = sample["input"][..., :3]
        assert (sample["input"][..., 3] == seen).all()
        assert abs(colours[seen] - (sample["partial"][seen] / 127.5 - 1)).max() < 1e-3
        assert abs(colours[~seen].mean()) < 0.02
        assert colours[~seen].std() == pytest.approx(3**-0.5, rel=0.02)

        scaled = sample["target_scale"] * sample["envmap"].astype(float)
        assert scaled.mean() == pytest.approx(0.2, rel=1e-3)
        assert abs(sample["target"] - (np.clip(np.log10(scaled + 1), 0, 2) - 1)).max() < 5e-4
        lost = 1 - flux(np.minimum(scaled, 99)).sum() / flux(scaled).sum()
        assert sample["target_clipped"] == pytest.approx(lost, abs=1e-3)
    assert len(counts) > 1


def test_masks_from_a_folder(tmp_path):
    masks = np.zeros((2, 128, 256), np.uint8)
    masks[0, 40:90, 100:170] = masks[1, 20:60, :50] = 1
    (tmp_path / "masks").mkdir()
    Image.fromarray(masks[0] * 255).convert("RGB").resize((512, 256), 0).save(
        tmp_path / "masks/a.PNG"
    )
    Image.fromarray(masks[1]).save(tmp_path / "masks/b.png")
    made = generate(tmp_path, "envmapnet", f"masks={tmp_path / 'masks'}", count=8)
    assert {s["mask_index"] for s in made} == {0, 1}
    for sample in made:
        assert (sample["mask"] == masks[sample["mask_index"]]).all()
        expected = to_srgb(sample["envmap"]) * sample["mask"][..., None]
        assert abs(sample["partial"] - 255 * expected).max() < 0.6
        assert np.percentile(sample["envmap"][sample["mask"] > 0] @ LUMA, 90) == pytest.approx(
            0.8, rel=2e-3
        )

    Image.fromarray(masks[0] * 0).save(tmp_path / "masks/c.png")
    words = ("--panoramas", tmp_path / "scene.pfm", "--set", f"masks={tmp_path / 'masks'}")
    assert (
        "c.png" in lightmill("gen", "envmapnet", *words, "--out", tmp_path / "x", status=1).stderr
    )


@pytest.mark.parametrize("forward", [0, 0.6])
def test_laval_crops(tmp_path, forward):
    for sample in generate(tmp_path, "laval-crops", f"map.recentre={forward}", count=2):
        assert sample["back/image"].shape == (192, 256, 3)
        assert sample["back/intrinsics"][1] == pytest.approx(96 / np.tan(np.radians(30)))
        encoded = reference.camera_view(SCENE, sample, "back") ** (1 / 2.4)
        assert np.percentile(encoded, 99) == pytest.approx(0.9, rel=0.01)
        assert psnr(np.minimum(encoded, 1), sample["back/image"] / 255) > 40
        expected = (
            reference.turned(SCENE, sample["rotation"], 256, 128, 12, forward) * sample["gain"]
        )
        assert psnr(to_srgb(expected), to_srgb(sample["envmap"])) > 34
        assert flux(sample["envmap"]) == pytest.approx(flux(expected), rel=0.02)
        assert sample["sh"][0] == pytest.approx(0.282095 * flux(sample["envmap"]), rel=2e-3)


def test_light_map(tmp_path):
    for sample in generate(tmp_path, "light-map"):
        assert sample["back/image"].shape == (64, 64, 3)
        assert (sample["back/image"] == 255).mean() > 0.1
        shares = (sample["envmap"] @ LUMA * solid_angles(128, 64)).reshape(64, 64, 2).sum(2)
        assert sample["light_map"].sum() == pytest.approx(1, abs=1e-5)
        assert np.allclose(sample["light_map"], shares / shares.sum(), rtol=2e-3)


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("cameras.back.focal_35mm=13", "exactly one of"),
        ("cameras.front.presence=0.5", "first camera"),
        ("cameras.back={fov: null, intrinsics: [0.5, 0.5, 0.5, 0.5]}", "in pixels"),
        ("map.size=128x256", "width comes first"),
        ("fields=[envmp]", "envmap"),
    ],
)
def test_a_wrong_rig_is_refused(tmp_path, setting, words):
    source = write_pfm(tmp_path / "scene.pfm", SCENE[::16, ::16])
    done = lightmill(
        "gen",
        "dual-camera",
        "--panoramas",
        source,
        "--out",
        tmp_path / "out",
        "--set",
        setting,
        status=2,
    )
    assert words in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("words", "solid_angle", "anchors"),
    [
        (["front-only"], 0.0859, 0.1070),
        (["dual-wide"], 0.1841, 0.2281),
        (["dual-camera"], 0.3267, 0.3758),
        (["sweep", "--landscape"], 0.4582, 0.514),
        (["sweep"], 0.4706, 0.514),
    ],
)
def test_coverage(words, solid_angle, anchors):
    coverage = report("coverage", *words)
    assert coverage["solid_angle"] == pytest.approx(solid_angle, abs=1e-4)
    assert coverage["anchors"] == pytest.approx(anchors, abs=0.01)


def test_mask_picture(tmp_path):
    lightmill("mask", "dual-camera", "--size", "1024x512", "-o", tmp_path / "mask.png")
    mask = np.asarray(Image.open(tmp_path / "mask.png"))
    assert set(np.unique(mask)) == {0, 255}
    assert mask[256, 512] and mask[256, 0] and not mask[256, 256]
    assert solid_angles(1024, 512)[mask > 0].sum() / (4 * np.pi) == pytest.approx(0.3267, abs=1e-3)


def crop(tmp_path, source, *words):
    lightmill("crop", source, *words, "-o", tmp_path / "view.pfm")
    return read_pfm(tmp_path / "view.pfm")


@pytest.mark.parametrize(("yaw", "pitch", "roll"), [(180, 0, 0), (40, 90, 0), (-75, -88, 30)])
def test_crop_at_the_seam_and_the_poles(tmp_path, yaw, pitch, roll):
    source = write_pfm(tmp_path / "scene.pfm", SCENE)
    view = crop(
        tmp_path,
        source,
        "--fov",
        90,
        "--size",
        "130x90",
        "--yaw",
        yaw,
        "--pitch",
        pitch,
        "--roll",
        roll,
    )
    expected = reference.view(SCENE, pose(yaw, pitch, roll), [65, 65, 65, 45], 130, 90, across=8)
    assert psnr(to_srgb(view / 4), to_srgb(expected / 4)) > 38


def test_crop_axes_agree_with_skylibs(tmp_path):
    panorama = (2 + directions(256, 128)).astype(np.float32)
    view = crop(
        tmp_path,
        write_pfm(tmp_path / "axes.pfm", panorama),
        "--fov",
        60,
        "--size",
        "64x64",
        "--yaw",
        70,
        "--pitch",
        25,
    )
    # Its azimuth is our yaw, but its elevation is positive downwards.
    turn = rotation_matrix(azimuth=np.radians(70), elevation=np.radians(-25))
    theirs = EnvironmentMap(panorama, "latlong").project(60, turn, ar=1, resolution=(64, 64))
    assert abs(view - theirs).max() < 0.03


def test_no_moire_from_an_8k_source(tmp_path):
    """Stripes and checks far finer than a pixel must come out as even grey."""
    x, y = np.arange(8192), np.arange(4096)[:, None]
    panorama = np.empty((4096, 8192, 3), np.float32)
    panorama[..., 0], panorama[..., 1], panorama[..., 2] = x % 3 * 0.5, (x + y) % 2, y % 3 * 0.5
    (sample,) = generate(tmp_path, "dual-camera", panorama=panorama, count=1)
    (tmp_path / "scene.pfm").unlink()
    for camera in PAIR:
        linear = from_srgb(sample[f"{camera}/image"] / 255) / sample[f"{camera}/exposure"]
        assert abs(linear.mean((0, 1)) - 0.5).max() < 0.01
        assert linear.std((0, 1)).max() < 0.02
