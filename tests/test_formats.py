"""Files of every format read as their peer libraries read them, and damaged ones are refused."""

import struct
import zlib

import cv2
import imagecodecs
import numpy as np
import OpenEXR
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps
from sphere import directions, flux, from_srgb, psnr, to_srgb
from support import DATA, lightmill, needs_data, read_pfm, write_pfm

FORMATS = DATA / "formats"
XYZ_TO_RGB = np.array(
    [
        [3.24097, -1.537383, -0.498611],
        [-0.969244, 1.875968, 0.041555],
        [0.05563, -0.203977, 1.056972],
    ]
)
# As the Academy publishes it, with the Bradford transform.
ACES_TO_RGB = np.array(
    [[2.52169, -1.13413, -0.38756], [-0.27648, 1.37272, -0.09624], [-0.01538, -0.15298, 1.16835]]
)
P3_TO_RGB = np.array(
    [[1.22494, -0.22494, 0], [-0.042057, 1.042057, 0], [-0.019638, -0.078636, 1.098274]]
)
P3 = (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)


def real(pattern):
    return pytest.mark.parametrize("path", sorted(FORMATS.glob(pattern)), ids=lambda p: p.name)


def noise(*shape, top=None):
    values = np.random.default_rng(1).random(shape)
    if top is None:
        return values.astype(np.float32)
    return (values * (top + 1)).astype(np.min_scalar_type(top))


def close(got, wanted, tolerance=1e-6):
    assert got.shape == wanted.shape
    np.testing.assert_allclose(got, wanted, rtol=tolerance, atol=tolerance)


@pytest.fixture
def read(tmp_path):
    def through_pfm(path, *words):
        assert lightmill("convert", path, *words, "-o", tmp_path / "read.pfm").stderr == ""
        return read_pfm(tmp_path / "read.pfm")

    return through_pfm


def write_exr(path, channels, **header):
    OpenEXR.File(header, {k: np.ascontiguousarray(v) for k, v in channels.items()}).write(str(path))
    return path


def shown_by_openexr(path):
    part = OpenEXR.File(str(path), separate_channels=True).parts[0]
    names = "RGB" if "R" in part.channels else list(part.channels)
    stored = np.stack([part.channels[name].pixels for name in names], -1).astype(np.float32)
    (left, top), _ = part.header["dataWindow"]
    first, last = part.header["displayWindow"]
    x, y = np.meshgrid(*(np.arange(first[i], last[i] + 1) - (left, top)[i] for i in (0, 1)))
    inside = (x >= 0) & (y >= 0) & (x < stored.shape[1]) & (y < stored.shape[0])
    shown = np.zeros((*x.shape, len(names)), np.float32)
    shown[inside] = stored[y[inside], x[inside]]
    return shown.squeeze()


@needs_data
@real("exr/*/*.exr")
def test_real_exr(path, read):
    got = read(path)
    if "Cube" in path.name or "LatLong" in path.name:
        assert got.shape[1] == 2 * got.shape[0]
    elif path.stem == "Rec709_YC":
        assert psnr(to_srgb(got), to_srgb(shown_by_openexr(path.with_stem("Rec709")))) > 35
    elif path.stem == "XYZ":
        close(got, shown_by_openexr(path.with_stem("Rec709")), 0.01)
    elif path.stem == "Carrots":
        close(got, shown_by_openexr(path) @ ACES_TO_RGB.T, 1e-3)
    else:
        np.testing.assert_array_equal(got, shown_by_openexr(path))


@needs_data
@pytest.mark.parametrize(
    ("cube", "latlong", "decibels"),
    [
        ("OrientationCube.exr", "formats/exr/MultiResolution/OrientationLatLong.exr", 35),
        ("WavyLinesCube.exr", "formats/exr/MultiResolution/WavyLinesLatLong.exr", 29),
        ("StageEnvCube.exr", "panoramas/StageEnvLatLong.exr", 35),
    ],
)
def test_real_exr_cubes_agree_with_their_maps(cube, latlong, decibels, read):
    unfolded = read(FORMATS / "exr/MultiResolution" / cube, "--size", "512x256")
    wanted = read(DATA / latlong, "--size", "512x256")
    assert psnr(to_srgb(unfolded), to_srgb(wanted)) > decibels
    np.testing.assert_allclose(flux(unfolded), flux(wanted), rtol=0.02)


def test_exr_latlong_moves_to_our_texel_centres(tmp_path, read):
    azimuth, polar = np.meshgrid(np.linspace(-np.pi, np.pi, 256), np.linspace(0, np.pi, 128))
    rays = np.stack(
        [np.sin(polar) * np.sin(azimuth), np.cos(polar), -np.sin(polar) * np.cos(azimuth)], -1
    )
    path = write_exr(
        tmp_path / "a.exr", {"RGB": (rays + 1).astype("f4")}, envmap=OpenEXR.ENVMAP_LATLONG
    )
    close(read(path), directions(256, 128) + 1, 3e-4)


@pytest.mark.parametrize("kind", ["f2", "f4"])
@pytest.mark.parametrize(
    "compression", ["NO", "RLE", "ZIPS", "ZIP", "PIZ", "PXR24", "B44", "B44A", "DWAA", "DWAB"]
)
def test_exr_compressions(compression, kind, tmp_path, read):
    image = (directions(70, 45) + 1 + noise(45, 70, 3) / 9).astype(kind)
    path = write_exr(
        tmp_path / "a.exr",
        {"RGB": image},
        compression=getattr(OpenEXR, f"{compression}_COMPRESSION"),
    )
    close(read(path), shown_by_openexr(path), 0.01 if "DWA" in compression else 0)


def test_exr_decreasing_lines_keep_a_sun(tmp_path, read):
    image = noise(40, 30, 3) * 1e6
    close(
        read(write_exr(tmp_path / "a.exr", {"RGB": image}, lineOrder=OpenEXR.DECREASING_Y)),
        image,
        0,
    )


def test_exr_main_layer_is_found_among_passes_and_parts(tmp_path, read):
    image = noise(8, 8, 3)
    planes = {c: image[..., i].copy() for i, c in enumerate("RGB")}
    passes = {f"ViewLayer.AO.{c}": plane / 2 for c, plane in planes.items()}
    passes |= {f"ViewLayer.Combined.{c}": plane for c, plane in planes.items()}
    close(read(write_exr(tmp_path / "layers.exr", passes)), image, 0)
    parts = [OpenEXR.Part({}, {"Z": planes["R"]}, "depth"), OpenEXR.Part({}, planes, "colour")]
    OpenEXR.File(parts).write(str(tmp_path / "parts.exr"))
    close(read(tmp_path / "parts.exr"), image, 0)


@needs_data
@real("tiff/*/*.tif*")
def test_real_tiff(path, read):
    with tifffile.TiffFile(path) as file:
        page = file.pages[0]
        if page.photometric == tifffile.PHOTOMETRIC.LOGL:
            codes = imagecodecs.tiff_decode(path.read_bytes())
            return close(read(path), 2 ** ((codes + 0.5) / 256 - 64))
        if page.photometric == tifffile.PHOTOMETRIC.LOGLUV:
            return close(
                read(path), imagecodecs.tiff_decode(path.read_bytes()) @ XYZ_TO_RGB.T, 1e-4
            )
        wanted = page.asarray()
        if page.axes == "SYX":
            wanted = np.moveaxis(wanted, 0, -1)
        if page.photometric == tifffile.PHOTOMETRIC.PALETTE:
            wanted = page.colormap.T[wanted]
    if wanted.dtype.kind == "u":
        wanted = from_srgb(wanted / np.iinfo(wanted.dtype).max)
    close(read(path), wanted[..., :3] if wanted.ndim == 3 else wanted)


@pytest.mark.parametrize("bits", [1, 2, 4, 10, 12, 14])
def test_tiff_packed_depths_and_min_is_white(bits, tmp_path, read):
    codes, path = noise(9, 13, top=2**bits - 1), tmp_path / "a.tif"
    tifffile.imwrite(path, codes, bitspersample=bits, photometric="miniswhite")
    close(read(path), from_srgb(1 - codes / (2**bits - 1)))


@pytest.mark.parametrize("kind", ["u1", "u2", "u4", "i2", "f2", "f4", "f8"])
@pytest.mark.parametrize("planar", ["contig", "separate"])
def test_tiff_tiles_and_planes(kind, planar, tmp_path, read):
    top = 1 if kind[0] == "f" else np.iinfo(kind).max
    stored = ((noise(37, 41, 3) - (kind[0] != "u") / 2) * top).astype(kind)
    tifffile.imwrite(
        tmp_path / "a.tif",
        stored if planar == "contig" else np.moveaxis(stored, -1, 0),
        photometric="rgb",
        planarconfig=planar,
        tile=(16, 32),
        byteorder=">",
        compression="zlib",
    )
    close(read(tmp_path / "a.tif", "--transfer", "linear"), stored / top)


def test_tiff_skips_a_thumbnail_and_renders_ycbcr(tmp_path, read):
    codes = np.round(127 + 100 * directions(64, 32)).astype("u1")
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(codes[::4, ::4], subfiletype=1)
        file.write(codes, compression="jpeg")
    assert psnr(to_srgb(read(tmp_path / "a.tif")), codes / 255) > 35


def test_tiff_associated_alpha_is_undone_before_the_curve(tmp_path):
    tifffile.imwrite(
        tmp_path / "a.tif", np.full((2, 2, 4), [40, 20, 0, 51], "u1"), extrasamples=[1]
    )
    lightmill("convert", tmp_path / "a.tif", "-o", tmp_path / "a.png")
    assert Image.open(tmp_path / "a.png").getpixel((0, 0)) == (200, 100, 0, 51)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation(orientation, suffix, tmp_path, read):
    exif, path = Image.Exif(), tmp_path / f"a.{suffix}"
    exif[274] = orientation
    Image.fromarray(noise(20, 45, 3, top=255)).save(path, exif=exif)
    upright = np.asarray(ImageOps.exif_transpose(Image.open(path)))
    close(to_srgb(read(path)) * 255, upright, 1e-3)


@needs_data
@real("[hp]*/*.[hp][df][rm]")
def test_real_radiance_and_pfm(path, read):
    if path.stem == "old-rle":  # No peer reads it.
        got = read(path)
        assert got.shape == (276, 551, 3)
        assert 1 < len(np.unique(got.reshape(-1, 3), axis=0)) < 5856 / 4
        return
    wanted = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    close(read(path), wanted[..., ::-1] if wanted.ndim == 3 else wanted, 0)


def write_radiance(path, size, pixels, *lines, end="\n"):
    header = end.join(["#?RADIANCE", "#?RADIANCE", *lines, "", size, ""])
    path.write_bytes(header.encode() + np.asarray(pixels, "u1").tobytes())
    return path


@pytest.mark.parametrize("order", ["-Y+X", "-Y-X", "+Y+X", "+Y-X", "+X-Y", "+X+Y", "-X-Y", "-X+Y"])
def test_radiance_orientations(order, tmp_path, read):
    mantissas = noise(3, 5, 3, top=127) + 128
    stored = np.dstack([mantissas, np.full((3, 5), 136)])
    stored = stored[:: -1 if "+Y" in order else 1, :: -1 if "-X" in order else 1]
    stored = stored.swapaxes(0, 1) if order[1] == "X" else stored
    size = f"{order[:2]} {stored.shape[0]} {order[2:]} {stored.shape[1]}"
    close(read(write_radiance(tmp_path / "a.hdr", size, stored)), mantissas, 0)


@pytest.mark.parametrize(
    ("lines", "matrix"),
    [
        (["PRIMARIES=0 0 0 0 0 0 0 0", "GAMMA=1", "EXPOSURE=0"], np.eye(3)),
        (["PRIMARIES= .640 .330 .290 .600 .150 .060 .3333 .3333"], np.eye(3)),
        (["PRIMARIES=.68 .32 .265 .69 .15 .06 .3127 .329"], P3_TO_RGB),
        (["EXPOSURE=2", "EXPOSURE= 4.0e+00", "COLORCORR=1 2 4"], np.diag([4, 2, 1]) / 32),
        (["FORMAT=32-bit_rle_xyze"], XYZ_TO_RGB),
    ],
)
def test_radiance_headers_and_old_runs(lines, matrix, tmp_path, read):
    pixels = [[128, 64, 32, 129], [1, 1, 1, 43], [1, 1, 1, 1]]
    path = write_radiance(tmp_path / "a.hdr", "-Y 1 +X 300", pixels, *lines, end="\r\n")
    close(read(path), np.tile(matrix @ [1, 0.5, 0.25], (1, 300, 1)), 1e-4)


@pytest.mark.parametrize(
    "header", [b"PF\r\n2 1\r\n-1.0\r\n", b"PF\n# note\n2\n1\n-1\n", b"PF 2 1 -1 "]
)
def test_pfm_headers(header, tmp_path, read):
    pixels = b" \r\n?" * 6
    (tmp_path / "a.pfm").write_bytes(header + pixels)
    close(read(tmp_path / "a.pfm"), np.frombuffer(pixels, "<f4").reshape(1, 2, 3), 0)


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


@pytest.mark.parametrize(
    ("tag", "curve"),
    [
        (b"", from_srgb),
        (chunk(b"gAMA", struct.pack(">I", 100000)), lambda x: x),
        (chunk(b"gAMA", struct.pack(">I", 50000)), np.square),
        (chunk(b"gAMA", struct.pack(">I", 45455)), from_srgb),
        (chunk(b"sRGB", b"\0"), from_srgb),
    ],
)
def test_png_curves(tag, curve, tmp_path, read):
    codes = noise(9, 7, 3, top=65535)
    plain = bytes(imagecodecs.png_encode(codes))
    (tmp_path / "a.png").write_bytes(plain[:33] + tag + plain[33:])
    close(read(tmp_path / "a.png"), curve(codes / 65535))
    close(read(tmp_path / "a.png", "--data"), codes / 65535)
    close(read(tmp_path / "a.png", "--transfer", "srgb"), from_srgb(codes / 65535))


@pytest.mark.parametrize("mode", ["1", "P", "L", "LA", "RGBA"])
def test_png_kinds(mode, tmp_path, read):
    picture = Image.fromarray(noise(9, 7, 4, top=255)).convert(mode)
    picture.save(tmp_path / "a.png")
    codes = np.asarray(picture.convert("RGB" if mode in ("P", "RGBA") else "L"))
    close(read(tmp_path / "a.png"), from_srgb(codes / 255))


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
def test_icc_profiles(suffix, tmp_path, read):
    path = tmp_path / f"a.{suffix}"
    wide = imagecodecs.cms_profile("rgb", whitepoint=(0.3127, 0.329), primaries=P3, gamma=1.8)
    plain = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    for profile, light, tolerance in [
        (wide, lambda x: x**1.8 @ P3_TO_RGB.T, 1e-3),
        (plain, from_srgb, 1e-6),
    ]:
        Image.fromarray(noise(9, 7, 3, top=255)).save(path, icc_profile=profile)
        close(read(path), light(np.asarray(Image.open(path)) / 255), tolerance)


def test_icc_profile_of_look_up_tables(tmp_path, read):
    rgb_to_d50 = [
        [0.43607, 0.38515, 0.14307],
        [0.22249, 0.71687, 0.06061],
        [0.01392, 0.09708, 0.7141],
    ]
    corners = np.indices((2, 2, 2)).reshape(3, -1).T @ np.transpose(rgb_to_d50)
    ramps = b"\0\0\xff\xff" * 3
    table = b"mft2\0\0\0\0\3\3\2\0" + (np.eye(3) * 65536).astype(">i4").tobytes() + b"\0\2\0\2"
    table += ramps + np.round(corners * 32768).astype(">u2").tobytes() + ramps
    header = struct.pack(">I4xI12s12x4s88x", 144 + len(table), 0x2100000, b"scnrRGB XYZ ", b"acsp")
    profile = header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table
    codes = noise(9, 7, 3, top=255)
    Image.fromarray(codes).save(tmp_path / "a.tif", icc_profile=profile)
    close(read(tmp_path / "a.tif"), codes / 255, 1e-3)


def test_interlaced_png_and_progressive_jpeg(tmp_path, read):
    codes = noise(19, 21, 3, top=255)
    passes = [
        (0, 0, 8, 8),
        (4, 0, 8, 8),
        (0, 4, 4, 8),
        (2, 0, 4, 4),
        (0, 2, 2, 4),
        (1, 0, 2, 2),
        (0, 1, 1, 2),
    ]
    rows = [
        b"\0" + row.tobytes() for x, y, across, down in passes for row in codes[y::down, x::across]
    ]
    header = chunk(b"IHDR", struct.pack(">II5B", 21, 19, 8, 2, 0, 0, 1))
    pixels = chunk(b"IDAT", zlib.compress(b"".join(rows)))
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b""))
    Image.fromarray(codes).save(tmp_path / "a.jpg", progressive=True)
    for path in (tmp_path / "a.png", tmp_path / "a.jpg"):
        close(read(path), from_srgb(np.asarray(Image.open(path)) / 255))


def test_tiff_of_24_bit_floats_and_of_inks(tmp_path, read):
    values = (noise(5, 6) * 200 - 100).astype("f2").astype("f4")
    path = tmp_path / "a.tif"
    tifffile.imwrite(
        path, np.frombuffer(imagecodecs.float24_encode(values), "u1").reshape(5, 18).view("i1")
    )
    with tifffile.TiffFile(path, mode="r+") as file:
        for tag, value in [("ImageWidth", 6), ("BitsPerSample", 24), ("SampleFormat", 3)]:
            file.pages[0].tags[tag].overwrite(value)
    close(read(path), values, 0)
    codes = noise(5, 6, 3, top=255)
    Image.fromarray(codes).convert("CMYK").save(path)
    close(read(path), from_srgb(codes / 255))


@pytest.mark.parametrize("width", [5, 300])
@pytest.mark.parametrize(
    ("suffix", "tolerance"), [("exr", 0), ("TIF", 0), ("pfm", 0), ("hdr", 1 / 255)]
)
def test_opencv_reads_our_float_files(suffix, tolerance, width, tmp_path):
    image = noise(7, width, 3) * 10 ** (12 * noise(7, width, 1) - 6)
    image[2:4, 3:] = 255.9
    lightmill("convert", write_pfm(tmp_path / "in.pfm", image), "-o", tmp_path / f"a.{suffix}")
    got = cv2.imread(str(tmp_path / f"a.{suffix}"), cv2.IMREAD_UNCHANGED)[..., ::-1]
    assert (abs(got - image) <= tolerance * image.max(-1, keepdims=True)).all()


def refusal(path):
    message = lightmill("convert", path, "-o", path.with_name("never.pfm"), status=1).stderr
    assert path.name in message
    assert message.count("\n") == 1
    assert not path.with_name("never.pfm").exists()
    return message


@needs_data
@real("*/**/*.[ehpt][xdfi][rmf]*")
def test_truncated_real_files_are_refused(path, tmp_path):
    whole, cut = path.read_bytes(), tmp_path / path.name
    for length in (len(whole) // 2, len(whole) * 9 // 10):
        cut.write_bytes(whole[:length])
        assert "truncated" in refusal(cut)


def test_other_bad_files_are_refused(tmp_path):
    Image.new("CMYK", (4, 4)).save(tmp_path / "inks.jpg")
    assert "CMYK" in refusal(tmp_path / "inks.jpg")
    for content, words in [
        (b"", "empty"),
        (b"<html>", "not an EXR"),
        (b"PF\n20000 20000\n-1\n", "last row"),
        (b"#?RADIANCE\n\n-Y 20000 +X 20000\n", "more pixels"),
        (b"#?RADIANCE\n\n-Y 70000 +X 9\n", "limits"),
        (b"v/1\1\2\0\0\0owner\0string\0\xff\xff\xff\x7f", "ends early"),
    ]:
        (tmp_path / "bad.exr").write_bytes(content)
        assert words in refusal(tmp_path / "bad.exr")
