"""Sound inputs for each fuzz target to start from. A form feed parts the files of one input."""

import io
import json
import tempfile
from pathlib import Path

import cv2
import numpy as np
import OpenEXR
import tifffile
from PIL import Image, ImageCms

ROOT = Path(__file__).resolve().parents[2]
STORED = ROOT / "tests" / "stored"
RGB = np.random.default_rng(0).random((4, 8, 3), np.float32)
CODES = (RGB * 255).astype("u1")


def exr(channels, **header):
    with tempfile.NamedTemporaryFile() as file:
        OpenEXR.File(header, channels).write(file.name)
        return file.read()


def tiff(pixels, **options):
    tifffile.imwrite(file := io.BytesIO(), pixels, metadata=None, **options)
    return file.getvalue()


def saved(kind, mode, **options):
    Image.fromarray(CODES).convert(mode).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def pictures():
    exif = Image.Exif()
    exif[274] = 6
    exif.get_ifd(34665).update({33434: 0.01, 33437: 2.0, 34855: 100, 41989: 26})
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    half = {name: RGB[..., 0].astype("f2") for name in ("Y", "a.R", "a.G", "a.B", "a.A")}
    return {
        "exr": [
            exr({"RGB": RGB}, compression=OpenEXR.NO_COMPRESSION),
            exr(half, compression=OpenEXR.RLE_COMPRESSION),
            exr({"RGB": RGB}, envmap=0, chromaticities=(0.7, 0.3, 0.1, 0.8, 0.1, 0.0, 0.3, 0.3)),
        ],
        "radiance": [
            cv2.imencode(".hdr", RGB)[1].tobytes(),
            b"#?RADIANCE\nFORMAT=32-bit_rle_xyze\nEXPOSURE=2\nCOLORCORR=1 2 3\n"
            b"PRIMARIES=.7 .3 .1 .8 .1 0 .3 .3\n\n+X 1 -Y 3\n\x80\x80\x80\x80\1\1\1\2",
        ],
        "pfm": [b"PF\n8 4\n-1\n" + RGB.tobytes(), b"Pf # note\n1 1 1.0\n\0\0\0\0"],
        "png": [
            *(saved("png", mode) for mode in ("1", "P", "LA", "RGBA")),
            saved("png", "RGB", exif=exif, icc_profile=profile),
            cv2.imencode(".png", CODES.astype("u2"))[1].tobytes(),
        ],
        "tiff": [
            *(saved("tiff", mode) for mode in ("1", "P", "CMYK", "YCbCr", "RGBA")),
            saved("tiff", "RGB", icc_profile=profile, compression="tiff_lzw"),
            cv2.imencode(".tif", RGB)[1].tobytes(),
            tiff(RGB.astype("f2"), tile=(16, 16), photometric="rgb", compression="zlib"),
            tiff(RGB.T.astype(">f8"), planarconfig="separate", photometric="rgb", bigtiff=True),
        ],
        "jpeg": [
            saved("jpeg", "L", progressive=True),
            saved("jpeg", "RGB", exif=exif, icc_profile=profile),
        ],
    }


PLY = (
    "ply\nformat {} 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
    "property uchar red\nproperty uchar green\nproperty uchar blue\n"
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
)
LAMPS = "0.pfm 0 0 1\n1.pfm 1 0 1\ncafé 2.pfm 0 1 1\nb\\3.pfm -1 0 1e0\n"
FLASHES = [{"light_index_durations": [[lamp, 1.0] for lamp in on]} for on in ([0, 1], [0], [1])]
HASH = "0" * 32
LABEL = {"name": "a.jpg", "image": "a", "matte": "b", "map": "c", "width": 2, "height": 1}
LABEL |= {"image_hash": HASH, "matte_hash": HASH, "disagreement": 0.1, "members": 2}
TEXTS = {"meaning": "a", "units": "b", "encoding": "c"}
BASIS = {"vectors": [[2, 4, 3], 0.5, 4], "deviations": [[2], 1, 4], "regions": [[2], 0, 0]}

WRITTEN = {
    "obj": [
        "newmtl m\nmap_Kd -s 1 1 1 0.pfm\n\fmtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1e0 0\n"
        "vt .5 1\nf 1/1 2/1/1 -1//1\n",
        "\fv 0 0 0 1 1 1\r\nv 1 0 0 255 0 0\r\nv 0 1 0\\\r\n 0 0 0\r\nf 1 2 3 1\r\n",
    ],
    "ply": [
        PLY.format("ascii") + "0 0 0 1 2 3\n" * 3 + "3 0 1 2\n",
        PLY.format("binary_big_endian") + "\0" * 45 + "\3" + "\0" * 12,
    ],
    "config": [
        "base: dual-camera\ncameras:\n  a: &a {fov: 'normal(70, 5)', size: 8x8}\n  b: {<<: *a}\n"
        "splits: {val: 0.2, patterns: [a, b]}\fshard_samples=4"
    ],
    "recording": ["ego: {file: b, rate: 30}\nfront: {file: b, fov: 40}\nplate: 0.pfm\n"],
    "capture": [
        f"{LAMPS}\faxes: x,-y,z\nfov: 30\nrotation: [0, 10, 0]\nperson: a\f" + "1 2 3\n" * 4,
        "0 0 1\n" * 4 + "\flights: lights.txt\f" + "1\n" * 4 + "\f0.pfm\n1.pfm\ncafé 2.pfm\n3.pfm",
    ],
    "light_table": ["4\n" + LAMPS, 'Stage;;\r\nid;z;x;y;file\r\n1;0,5;1;2;"a.png"\r\n'],
    "light_frames": [
        "[[1, 0], [2, 1], [3, 2]]\f"
        + json.dumps({"light_positions": [[0, 0, 1], [1, 0, 1]], "light_patterns": FLASHES})
    ],
    "lights": ['{"lights": [{"direction": [0, 1, 0], "flux": [1, 2, 3], "radius": 0.1}]}'],
    "intrinsics": [
        "500 0 320\n0 500 240\n0 0 1\n",
        "fx;fy;cx;cy;width;height\n500,5;500;320;240;640;480\n",
        '{"width": 640, "height": 480, "intrinsic_matrix": [500, 0, 0, 0, 500, 0, 320, 240, 1]}',
    ],
    "landmarks": [
        "version: 1\nn_points: 2\n{\n1 2\n3 4\n}\n",
        "frame,success,x_0,x_1,y_0,y_1\n1,1,.1,.2,.3,.4\n3,0,,,nan,\n",
        "frame;point;x;y\n0;0;1,5;2\n0;1;3;4\n1;0;1;2\n1;1;3;4\n",
        '{"landmarks": [[[1, 2], {"x": 3, "y": 4}], null, [1, 2, 3, 4]]}',
    ],
    "list": ["# a\n0.pfm\n'CAFÉ 2.pfm'\nb\n", 'Title\nfile;tag\n"b\\3.pfm";x\n9.pfm;y\n'],
    "rules": [
        "^(\\d|[a-c]{1,2})\fplace\fname,place,tags,split\n0,x,a|b,val\nb/,y,,train\n*2.pfm,z,,\n"
    ],
    "poses": [
        "image,camera,yaw (rad),pitch,fov,exposure,mask\n0.pfm,front,1,2°,70,1/60,1.pfm\n",
        "back;front;qw;qx;qy;qz;head_x\n0.pfm;b\\3.pfm;1;0;0,0;0;2\n",
    ],
    "phone_log": [
        "time_ms,gx,gy,gz,front,back,exposure\n0,0,0,1,0.pfm,1.pfm,1\n9,1,0,0,,,\n",
        "t;yaw;pitch;roll\n0;1;2;3\n0,1;2;2;3\n",
    ],
    "ensemble": [
        f"name,decision,matte_hash\na.jpg,accept,{HASH}\n\f"
        + json.dumps({"format": "lightmill ensemble 1", "members": 2, "photographs": [LABEL]})
    ],
    "video": [
        "packet|pts=0|dts=-512|flags=K_\npacket|pts=1024|dts=0|flags=_D\n"
        "packet|pts=N/A|dts=512|flags=__\nstream|width=64|height=48|sample_aspect_ratio=4:3|"
        "pix_fmt=yuv420p|color_range=tv|color_space=bt709|color_transfer=smpte2084|"
        "chroma_location=left|time_base=1/15360|side_data|rotation=-90\nformat|format_name=mov\n"
    ],
    "chunk": [f"{chr(kind)}{chr(kind)}" + "abcd" * 40 + "\0" * 200 for kind in range(3)],
    "shard": [
        json.dumps(
            {"id": [[2], 0, 3], "source": [[2], 0, 2], "a/b": [[2, 4, 3], 0, 4]}
            | {
                "contents": {
                    "attributes": {"format": 1, "split": "val", "plan": HASH},
                    "fields": {"id": TEXTS, "source": TEXTS, "a/b": TEXTS},
                }
            }
        )
    ],
    "face_fit": [
        '{"format": "lightmill face fit 1", "size": [8, 8], "fov": 30, "yaw": 1, "pitch": 2, '
        '"roll": 3, "translation": [0, 0, -1], "shoulder": true, "landmark_miss": 0, '
        '"pixel_miss": 0, "identity": [1, 2], "expression": [0], "colour": [], "tone": [1, 1, 1], '
        '"lamps": [[0, 0, 1, 1, 1, 1]]}'
    ],
    "face_subject": [
        '{"face_version": 1, "person": "a", "model": "builtin", "model_hash": "' + f"{1:032}"
        '", "looks": {"seed": 1, "skin-tone": 0.5, "hair": "bob"}, "gaze": 1, '
        '"expression": {"jawOpen": 0.5}, "identity": [1, 2], "colour": [1]}'
    ],
    "face_model": [
        json.dumps(
            {"face_model_version": 1, "mean": [[4, 3], 1, 4], "triangles": [[2, 3], 1, 2]}
            | {"mean_colour": [[4, 3], 1, 4], "face": [[2], 1, 2], "landmarks": [[68], 1, 2]}
            | {"unit": [[1], 1, 4], "spread": [[1], 1, 4], "origin": [[3], 0, 4]}
            | {f"{a}_{b}": BASIS[b] for a in ("identity", "colour") for b in BASIS}
        )
    ],
}


def seeds():
    found = pictures() | {name: [t.encode() for t in texts] for name, texts in WRITTEN.items()}
    for name, folder, pattern in [
        ("config", ROOT / "configs", "*.yaml"),
        ("manifest", STORED, "corpus.json"),
        ("plan", STORED, "corpus.json"),
        ("mixture", STORED, "mix.json"),
        ("pack", STORED, "*.lmpack"),
    ]:
        found.setdefault(name, []).extend(path.read_bytes() for path in folder.rglob(pattern))
    return found
