"""The portrait recipe, on captures of balls whose looks have a closed form."""

import json

import numpy as np
import pytest
import reference
from scipy import ndimage
from sphere import LUMA, directions, flux, from_srgb, psnr, solid_angles, to_srgb
from support import lightmill, write_pfm

SIDE = 64
PLAIN = (
    "noise=0",
    "camera.defocus=0",
    "camera.size=96x80",
    "extra_fields=[background, hdr_image, normals, albedo]",
)


def lattice(count):
    i = np.arange(count)
    y, azimuth = 1 - (2 * i + 1) / count, i * np.pi * (3 - np.sqrt(5))
    return np.stack(
        [np.sqrt(1 - y * y) * np.cos(azimuth), y, np.sqrt(1 - y * y) * np.sin(azimuth)], -1
    )


def ball(folder, lamps, albedo=1.0, mirror=False, centre=(0.0, 0.0)):
    """Seen from far off, with a soft edge."""
    x, y = np.meshgrid(*2 * [(np.arange(SIDE) + 0.5 - SIDE / 2) / 22])
    x, y = x - centre[0], -y - centre[1]
    radius = np.hypot(x, y)
    alpha = np.clip((1 - radius) * 6, 0, 1)
    normals = np.stack([x, y, np.sqrt(np.maximum(1 - radius**2, 0))], -1)
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    shading = np.maximum(normals @ lamps.T, 0)
    if mirror:
        shading = np.maximum((2 * normals[..., 2:] * normals - [0, 0, 1]) @ lamps.T, 0) ** 64 * 32.5
    folder.mkdir(parents=True)
    for k in range(len(lamps)):
        write_pfm(
            folder / f"light_{k}.pfm", (albedo * alpha * shading[..., k])[..., None].repeat(3, 2)
        )
    np.savetxt(folder / "lights.txt", lamps)
    write_pfm(folder / "alpha.pfm", alpha)
    return folder


def sky(seed):
    """Smooth, coloured, and different in every direction."""
    rng = np.random.default_rng(seed)
    rays = directions(1024, 512)
    return np.exp(
        rays @ rng.normal(size=(3, 3)) * 0.7 + 0.3 * np.sin(rays @ rng.normal(size=(3, 3)) * 4)
    )


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    root = tmp_path_factory.mktemp("studio")
    ball(root / "matte", lattice(200), centre=(0.2, 0.1))
    ball(root / "mirror", lattice(331), mirror=True)
    ball(root / "cut", lattice(30), centre=(0, -1))
    ball(root / "front", lattice(120)[lattice(120)[:, 2] > 0])
    write_pfm(root / "sky.pfm", sky(0))
    return root


def generate(out, studio, subject, *settings, panoramas="sky.pfm", count=6, words=()):
    sets = [word for setting in settings for word in ("--set", setting)]
    inputs = ("--panoramas", studio / panoramas, "--subjects", studio / subject)
    lightmill("gen", "portrait", *inputs, "--out", out, "--samples", count, *sets, *words)
    return list(reference.samples(out))


def seen_from(panorama, sample, prefix=""):
    rotation = sample[f"{prefix}rotation"].astype(float) @ sample[f"{prefix}camera/rotation"]
    height, width = sample["alpha"].shape
    view = reference.view(panorama, rotation, sample["camera/intrinsics"], width, height, 2)
    return view * sample[f"{prefix}gain"] * sample.get("white_balance", 1)


def lobe_means(envmap, axes, exponent=1):
    height, width = envmap.shape[:2]
    weights = np.maximum(axes @ directions(width, height).reshape(-1, 3).T, 0) ** exponent
    weights *= solid_angles(width, height).ravel()
    return weights @ envmap.reshape(-1, 3) / weights.sum(1, keepdims=True)


def solid(sample, step=3):
    inside = ndimage.binary_erosion(sample["alpha"] == 65535, iterations=2)
    return tuple(axis[::step] for axis in np.nonzero(inside))


def test_default_fields(tmp_path, studio):
    (sample,) = generate(tmp_path / "out", studio, "matte", count=1)
    assert sample["image"].shape == sample["foreground"].shape == (512, 512, 3)
    assert sample["image"].dtype == sample["foreground"].dtype == np.uint8
    assert (sample["alpha"].shape, sample["alpha"].dtype) == ((512, 512), np.uint16)
    assert sample["coarse_alpha"].shape == (64, 64)
    assert {"subject", "source", "rotation", "camera/rotation", "envmap", "sh", "lights"} < set(
        sample
    )
    assert not {"background", "trimap", "normals", "pair/image"} & set(sample)


@pytest.mark.parametrize("kernels", ["baseline", "avx2", "avx512"])
def test_subject_light_and_background_share_one_frame(tmp_path, studio, kernels):
    made = generate(
        tmp_path / "out",
        studio,
        "matte",
        *PLAIN,
        "augment.warmth=[-1,1]",
        words=["--kernels", kernels],
    )
    assert {round(np.linalg.det(s["rotation"])) for s in made} == {-1, 1}
    panorama = sky(0)
    for sample in made:
        scale = sample["gain"] * sample["white_balance"]
        assert np.allclose(sample["rotation"][1], [0, 1, 0])
        assert np.linalg.det(sample["camera/rotation"]) == pytest.approx(1, abs=1e-5)
        assert abs(sample["camera/rotation"][0, 2]) < 1e-6
        assert psnr(to_srgb(seen_from(panorama, sample)), sample["background"] / 255) > 45
        assert np.allclose(
            sample["envmap"],
            reference.turned(panorama, sample["rotation"], 128, 64) * scale,
            rtol=0.02,
        )

        at = solid(sample)
        expected = lobe_means(sample["envmap"], sample["normals"][at] @ sample["camera/rotation"].T)
        assert np.allclose(sample["hdr_image"][at], expected, rtol=0.04)
        assert abs(sample["albedo"][at] - 255.0).mean() < 2

        alpha = sample["alpha"][..., None] / 65535
        front, back = from_srgb(sample["foreground"] / 255), from_srgb(sample["background"] / 255)
        unclipped = (sample["foreground"] < 255) & (sample["background"] < 255)
        mixed = 255 * to_srgb(alpha * front + (1 - alpha) * back)
        assert abs(mixed - sample["image"])[unclipped].max() < 1.1
        assert abs(255 * to_srgb(sample["hdr_image"]) - sample["image"]).max() < 0.7
        faint = (sample["alpha"] > 0) & (sample["alpha"] < 6000)
        assert sample["foreground"][faint].max(1).min() > 20
        assert not sample["foreground"][sample["alpha"] == 0].any()


def test_a_mirror_ball_shows_what_is_behind_the_camera(tmp_path, studio):
    for sample in generate(tmp_path / "out", studio, "mirror", *PLAIN, "camera.zoom=1"):
        x, y = sample["camera/intrinsics"][2:].astype(int)
        behind = (sample["rotation"] @ sample["camera/rotation"])[:, 2]
        expected = lobe_means(sky(0)[2::4, 2::4], behind[None], 64)[0] * sample["gain"]
        assert sample["hdr_image"][y, x] == pytest.approx(expected, rel=0.1)


def test_light_maps(tmp_path, studio):
    extra = "extra_fields=[normals, diffuse_light, specular_light_*]"
    for sample in generate(tmp_path / "out", studio, "matte", "camera.size=50x60", extra, count=3):
        at, turn = solid(sample), sample["camera/rotation"].T
        normals = sample["normals"][at]
        assert np.allclose(
            sample["diffuse_light"][at], lobe_means(sample["envmap"], normals @ turn), rtol=0.01
        )
        reflected = (2 * normals[:, 2:] * normals - [0, 0, 1]) @ turn
        for n in (1, 16, 32, 64):
            assert np.allclose(
                sample[f"specular_light_{n}"][at],
                lobe_means(sample["envmap"], reflected, n),
                rtol=0.02,
            )
        assert not sample["diffuse_light"][sample["alpha"] == 0].any()


def test_encoded_blending(tmp_path, studio):
    for sample in generate(tmp_path / "out", studio, "matte", *PLAIN, "blend=encoded"):
        alpha = sample["alpha"][..., None] / 65535
        assert (
            abs(
                alpha * sample["foreground"] + (1 - alpha) * sample["background"] - sample["image"]
            ).max()
            < 1.1
        )


def test_noise_is_the_same_on_subject_and_background(tmp_path, studio):
    for sample in generate(
        tmp_path / "out", studio, "matte", "extra_fields=[hdr_image]", "noise=0.02", count=2
    ):
        clean = sample["hdr_image"]
        errors = (from_srgb(sample["image"] / 255) - clean) / np.sqrt(clean)
        for alpha in (0, 65535):
            where = (sample["alpha"] == alpha)[..., None] & (clean < 0.8)
            assert errors[where].std() == pytest.approx(0.02, rel=0.05)


def test_framing_varies_and_hides_cut_edges(tmp_path, studio):
    made = generate(tmp_path / "out", studio, "cut", "fields=[alpha, camera/*, gain]", count=24)
    focal, cx = np.array([s["camera/intrinsics"][[0, 2]] for s in made]).T
    assert focal.max() * 2 * np.pi / 1024 <= 2.0001
    assert focal.max() > 1.15 * focal.min()
    assert np.ptp(cx) > 80
    assert len({float(s["camera/defocus"]) for s in made}) > 2
    assert all((s["alpha"][-1] == 65535).sum() > 150 for s in made)


def test_defocus_spreads_a_lamp_into_a_disc(tmp_path, studio):
    panorama = np.full((512, 1024, 3), 1e-6)
    panorama[255:257, 511:513] = 1
    write_pfm(tmp_path / "lamp.pfm", panorama)
    fixed = (
        "pose={yaw: 25, pitch: 0, roll: 0}",
        "camera={fov: 80, zoom: 0.1, shift_x: 0, shift_y: 0}",
        "exposure={rule: fixed, stops: 0}",
    )
    pictures = [
        generate(
            tmp_path / str(r),
            studio,
            "matte",
            *fixed,
            "augment.mirror=0",
            f"camera.defocus={r}",
            "extra_fields=[hdr_image]",
            panoramas=tmp_path / "lamp.pfm",
            count=1,
        )[0]["hdr_image"][:, :200, 1]
        for r in (0, 20)
    ]
    sharp, blurred = pictures
    assert blurred.sum() == pytest.approx(sharp.sum(), rel=0.1)
    assert (blurred > blurred.max() / 2).sum() == pytest.approx(np.pi * 20**2, rel=0.1)


def test_guides(tmp_path, studio):
    overlaps = []
    for sample in generate(tmp_path / "out", studio, "matte", "extra_fields=[trimap]", count=8):
        alpha, trimap = sample["alpha"], sample["trimap"]
        assert set(np.unique(trimap)) == {0, 128, 255}
        assert not alpha[trimap == 0].any()
        assert (alpha[trimap == 255] == 65535).all()
        true, coarse = (
            alpha.reshape(64, 8, 64, 8).mean((1, 3)) > 32767,
            sample["coarse_alpha"] > 127,
        )
        overlaps.append((true & coarse).sum() / (true | coarse).sum())
    assert 0.85 < min(overlaps) < max(overlaps) < 0.99


def test_light_that_misses_the_lamps_is_drawn_again(tmp_path, studio):
    panorama = np.full((128, 256, 3), 0.01)
    panorama[60:62, 100:102] = 1e3
    write_pfm(tmp_path / "sun.pfm", panorama)
    for most, lit in ((0.5, 1), (1, 0.5)):
        made = generate(
            tmp_path / str(most),
            studio,
            "front",
            "camera.size=32x32",
            f"pose.most_left_out={most}",
            panoramas=tmp_path / "sun.pfm",
            count=60,
        )
        heights = np.array([s["lights"][0, :3] @ s["camera/rotation"][:, 2] for s in made])
        assert np.mean(heights > -0.25) == pytest.approx(lit, abs=0.25 * (lit < 1))
        assert all(s["left_out"] <= most for s in made)


def test_pairs_and_subjects_keep_to_their_split(tmp_path):
    (tmp_path / "skies").mkdir()
    skies = {f"{k}.pfm": sky(k)[2::4, 2::4] for k in range(20)}
    for name, panorama in skies.items():
        write_pfm(tmp_path / "skies" / name, panorama)
    for k in range(10):
        ball(tmp_path / "people" / str(k), lattice(12), albedo=1 - k / 20)
    settings = (
        "camera.size=40x40",
        "camera.defocus=0",
        "pair=true",
        "subject_run=2",
        "extra_fields=[pair/background]",
    )
    made = generate(tmp_path / "out", tmp_path, "people", *settings, panoramas="skies", count=100)
    manifest = json.loads((tmp_path / "out/corpus.json").read_text())
    assert {s["split"] for s in made} == {"train", "val", "test"}
    assert len({s["subject"] for s in made}) >= 9
    for sample in made:
        second = manifest["sources"][sample["pair/source"]]
        assert sample["pair/source"] != sample["source"]
        assert (
            second["split"] == manifest["subjects"][sample["subject"]]["split"] == sample["split"]
        )
        panorama = skies[second["path"]]
        assert (
            psnr(to_srgb(seen_from(panorama, sample, "pair/")), sample["pair/background"] / 255)
            > 40
        )
        assert flux(sample["pair/envmap"]) @ LUMA == pytest.approx(
            flux(panorama) @ LUMA * sample["pair/gain"], rel=1e-3
        )


def test_samples_do_not_depend_on_threads_shards_or_count(tmp_path, studio):
    small = "camera.size=40x40"
    few = generate(tmp_path / "a", studio, "matte", small, count=9, words=["--threads", 1])
    many = generate(
        tmp_path / "b", studio, "matte", small, "shard_samples=5", count=70, words=["--threads", 3]
    )
    for a, b in zip(few, many[:9], strict=True):
        assert all(np.array_equal(a[field], b[field]) for field in a)
