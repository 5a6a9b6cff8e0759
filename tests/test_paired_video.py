"""Videos as people save them, against the frames that went into them."""

import struct

import numpy as np
import pytest
from filmed import ffmpeg, made, numbered, numbers, save_frames, words
from support import lightmill

import lightmill as package

H264 = "-c:v", "libx264", "-crf", 8, "-preset", "veryfast", "-threads", 1


@pytest.fixture
def folder(tmp_path):
    """All but the frontal video. Its name would mean something to a shell, and to ffmpeg."""
    folder = tmp_path / "-a b:%d 'c'"
    save_frames(folder / "ego", numbered(90)[:, ::4, ::4])
    (folder / "recording.yaml").write_text("{ego: {rate: 30}, offset: 0}")
    return folder


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("front.mp4", (*H264, "-g", 16, "-x264-params", "open-gop=1")),
        ("Front.MKV", (*H264, "-g", 25, "-output_ts_offset", 7)),
        ("frontal.ts", (*H264, "-g", 25)),
        ("front.avi", ("-c:v", "mpeg4", "-q:v", 2, "-bf", 2)),
    ],
)
def test_every_block_starts_at_its_own_frame(folder, out, name, codec):
    ffmpeg(*codec, "-pix_fmt", "yuv420p", f"file:{folder / name}", frames=numbered(90))
    lightmill(*words(folder, out, "blocks={train: 31, val: 33}"))
    blocks = [package.Corpus(out, split)[:]["front/image"] for split in ("train", "val", "test")]
    assert list(map(len, blocks)) == [31, 33, 26]
    assert np.array_equal(numbers(np.concatenate(blocks)), np.arange(90))


def test_a_variable_rate_keeps_each_frame_at_its_time(folder, out):
    taken = np.delete(np.arange(90), [*range(20, 30), *range(41, 60, 2)])
    chosen = "select='not(between(n,20,29)+between(n,41,59)*mod(n,2))'"
    ffmpeg(
        "-vf", chosen, "-fps_mode", "vfr", *H264, f"file:{folder}/front.mp4", frames=numbered(90)
    )
    samples, _ = made(folder, out)
    assert np.array_equal(numbers(samples["front/image"]), taken)
    assert np.array_equal(samples["ego/frame"], taken)
    assert len(package.Windows(out)) == (20 - 10) + (50 - 10), "none spans the long gap"


@pytest.mark.parametrize("turns", [1, 2])
def test_an_edit_and_a_phones_rotation_are_honoured(folder, out, tmp_path, turns):
    stored = np.rot90(numbered(90)[:, ::2], turns, (1, 2))
    ffmpeg(*H264, "-pix_fmt", "yuv420p", tmp_path / "whole.mp4", frames=stored)
    ffmpeg("-ss", 0.5, "-i", tmp_path / "whole.mp4", "-c", "copy", tmp_path / "cut.mov")
    # The track's matrix says how far to turn it clockwise.
    video = bytearray((tmp_path / "cut.mov").read_bytes())
    cos, sin = [(1, 0), (0, 1), (-1, 0), (0, -1)][turns]
    matrix = (cos << 16, sin << 16, 0, -sin << 16, cos << 16)
    struct.pack_into(">5i", video, video.rindex(b"tkhd") + 44, *matrix)
    (folder / "front.mov").write_bytes(video)
    samples, _ = made(folder, out, "crop.size=64x32")
    assert np.array_equal(samples["front/box"][0], [0, 0, 64, 32])
    assert np.array_equal(numbers(samples["front/image"].repeat(2, 1)), np.arange(15, 90))


def test_odd_sizes_are_cropped_to_their_last_pixel(folder, out):
    y, x = np.mgrid[:67, :101]
    frames = np.tile(np.stack([2 * x, 3 * y, 250 - x - y], 2).astype("u1"), (2, 1, 1, 1))
    codec = "-sws_flags", "accurate_rnd+full_chroma_inp", "-pix_fmt", "yuv420p", "-c:v", "ffv1"
    ffmpeg(*codec, f"file:{folder}/front.mkv", frames=frames)
    seen = made(folder, out, "front.box=[69, 35, 32, 32]")[0]["front/image"]
    errors = abs(seen.astype(int) - frames[:, 35:, 69:])
    assert errors.mean() < 2 and errors.max() < 8


def test_a_webcam_may_change_its_size_midway(folder, out):
    parts = numbered(90)[:40], numbered(90)[40:].repeat(2, 1).repeat(2, 2)
    codec = *H264, "-bf", 0, "-pix_fmt", "yuv420p", "-f", "h264", "-"
    (folder / "front.h264").write_bytes(b"".join(ffmpeg(*codec, frames=x) for x in parts))
    lightmill(*words(folder, out, "front.rate=30", "blocks={train: 20, val: 40}"))
    blocks = [package.Corpus(out, split)[:]["front/image"] for split in ("train", "val", "test")]
    assert np.array_equal(numbers(np.concatenate(blocks)), np.arange(90))


def test_names_are_only_ever_local_files(tmp_path, out):
    video = ffmpeg("-pix_fmt", "yuv420p", "-f", "yuv4mpegpipe", "-", frames=numbered(4))
    names = "http:x.mp4", "-i.mp4", "concat:-i.mp4|-i.mp4"
    for name in names:
        (tmp_path / name).write_bytes(video)
    described = "{{ego: {{file: '{}'}}, front: {{file: '{}'}}, matte: '{}', offset: 0}}"
    (tmp_path / "a.yaml").write_text(described.format(*names))
    lightmill(*words("a.yaml", out), cwd=tmp_path)
    assert numbers(package.Corpus(out)[:]["ego/image"]).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("form", "matrix", "span"),
    [
        ("yuv420p", "bt709", "tv"),
        ("yuv420p", "bt470bg", "pc"),
        ("yuv422p10le", "bt2020nc", "pc"),
        ("bgr0", None, None),
    ],
)
def test_colours_follow_the_tags(folder, out, form, matrix, span):
    colours = np.random.default_rng(0).integers(0, 256, (4, 4, 3), np.uint8)
    colours[0, :2] = [[0], [255]]
    frames = np.tile(colours.repeat(16, 0).repeat(16, 1), (2, 1, 1, 1))
    scale = (
        f"scale=out_color_matrix={str(matrix).rstrip('ncbg')}:out_range={span}:flags=accurate_rnd"
    )
    tags = ["-vf", scale, "-colorspace", matrix, "-color_range", span] if matrix else []
    ffmpeg(*tags, "-pix_fmt", form, "-c:v", "ffv1", f"file:{folder}/front.mkv", frames=frames)
    seen = made(folder, out)[0]["front/image"][0, 4::8, 4::8]
    assert abs(seen.astype(int) - colours).max() <= 3


def test_hlg_is_mapped_to_srgb(folder, out):
    """BT.2408 puts 18% grey at 38% of the signal, and white at 75%."""
    if b"zscale" not in ffmpeg("-filters"):
        pytest.skip("this ffmpeg has no zscale")
    tags = "setparams=color_trc=arib-std-b67:color_primaries=bt2020:colorspace=bt2020nc"
    codec = "-vf", f"format=yuv420p10le,{tags}", "-c:v", "ffv1"
    greys = np.full((2, 32, 32, 3), [[[[97]]], [[[191]]]], np.uint8)
    ffmpeg(*codec, f"file:{folder}/front.mkv", frames=greys)
    grey, white = made(folder, out)[0]["front/image"]
    assert abs(grey - 255 * (26 / 203) ** (1 / 2.2)).max() < 6
    assert white.min() > 210 and white.max() < 255


def test_bad_videos_are_named(folder, out, tmp_path):
    def refused():
        said = lightmill(*words(folder, out), status=1).stderr
        assert str(video) in said and not (out / "corpus.json").exists()
        return said

    whole, video = tmp_path / "whole.mp4", folder / "front.mp4"
    ffmpeg(*H264, "-movflags", "faststart", whole, frames=numbered(90))
    (folder / "other.mp4").write_bytes(whole.read_bytes())
    playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nother.mp4\n#EXT-X-ENDLIST\n"
    for text in "ffconcat version 1.0\nfile other.mp4\n", playlist, "":
        video.write_text(text)
        assert "cannot read it" in refused()
    video.write_bytes(ffmpeg("-i", whole, "-c", "copy", "-f", "h264", "-"))
    assert "`rate`" in refused()
    video.write_bytes(whole.read_bytes()[:-600])
    assert "export it again" in refused()
    said = lightmill(*words(folder, tmp_path / "second"), status=1, env={"PATH": ""}).stderr
    assert "install ffmpeg" in said
