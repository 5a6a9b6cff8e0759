"""Meshes, face models, and photographs of faces whose truth is known."""

import json

import cv2
import h5py
import numpy as np
import sphere
from PIL import Image
from support import DATA, ROOT, lightmill, read_pfm

ICT = DATA / "faces" / "ict"
SCAN = DATA / "faces" / "lee_perry_smith" / "head.obj"
STORED = ROOT / "tests" / "stored" / "face-1"


def read_vertices(path):
    """Each vertex's position, and its colour if it has one."""
    return np.loadtxt([line[2:] for line in path.read_text().splitlines() if line[:2] == "v "])


def write_obj(path, vertices, triangles):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = ["v " + " ".join(f"{value:.7g}" for value in row) for row in vertices.tolist()]
    lines += [f"f {a} {b} {c}" for a, b, c in (triangles + 1).tolist()]
    path.write_text("\n".join(lines) + "\n")
    return path


def read_model(path):
    with h5py.File(path) as file:
        return {name: file[name][()] for name in file} | dict(file.attrs)


def build(out, *words):
    lightmill("face", "build", *words, "-o", out)
    return read_model(out)


def shape(model, identity=(), expression=()):
    """A face's vertices in metres, by the formula of docs/faces.md."""
    points = model["mean"].astype(float) - model["origin"]
    for name, weights in ("identity", identity), ("expression", expression):
        scales = np.multiply(weights, model[f"{name}_deviations"][: len(weights)])
        scales *= model["spread"] if name == "identity" else 1
        points += np.tensordot(scales, model[f"{name}_vectors"][: len(weights)], 1)
    return points * model["unit"]


def shape_of(model, path):
    """That of a subject's description, or of a fit."""
    face = json.loads(path.read_text())
    weights = face["expression"]
    if isinstance(weights, dict):
        weights = [weights.get(name.decode(), 0) for name in model["expression_names"]]
    return shape(model, face["identity"], weights)


def aligned_error(model, points, truth):
    """Millimetres RMS over the face's vertices, after Umeyama's similarity alignment."""
    a, b = (p[model["face"]] - p[model["face"]].mean(0) for p in (points, truth))
    u, values, vt = np.linalg.svd(a.T @ b)
    signs = np.array([1, 1, np.linalg.det(u @ vt)])
    moved = a @ (u * signs) @ vt * (values @ signs) / (a * a).sum()
    return 1000 * np.sqrt(((moved - b) ** 2).sum(1).mean())


def photograph(subject, panorama, out, *words):
    """Path traces a sampled face, and gives its landmarks' file."""
    marks = out.with_suffix(".pts")
    lightmill("stage", subject, "--panorama", panorama, "--background", "--landmarks", marks,
              "-o", out, *words)  # fmt: skip
    return marks


def read_pts(path):
    """In pixels from the picture's corner."""
    return np.loadtxt(path, skiprows=3, max_rows=68) - 0.5


# Model-labelled on the scan's frontal picture, in 768ths of its side.
SCAN_MARKS = {
    0: (216, 305), 2: (224, 395), 4: (248, 490), 6: (300, 552), 8: (374, 574), 10: (448, 552),
    12: (500, 485), 14: (522, 395), 16: (535, 305), 17: (238, 275), 19: (285, 253), 21: (338, 263),
    22: (398, 263), 24: (455, 257), 26: (497, 277), 27: (369, 292), 30: (370, 365), 31: (342, 390),
    33: (371, 398), 35: (401, 388), 36: (264, 305), 37: (286, 310), 39: (332, 297), 41: (286, 311),
    42: (412, 299), 44: (458, 310), 45: (480, 305), 46: (458, 311), 48: (322, 460), 51: (372, 437),
    54: (427, 459), 57: (374, 472), 62: (373, 453), 66: (373, 454),
}  # fmt: skip


def mark_scan(path):
    shares = [
        np.divide(SCAN_MARKS[i], 768).tolist() if i in SCAN_MARKS else None for i in range(68)
    ]
    path.write_text(json.dumps(shares))
    return path


def outlined(landmarks, side):
    """The pixels within the landmarks' hull."""
    hull = cv2.convexHull(np.int32(np.round(landmarks - 0.5)))
    return cv2.fillConvexPoly(np.zeros((side, side), np.uint8), hull, 1) > 0


def exposure_for(picture, where):
    return 0.8 / np.percentile(picture[where] @ sphere.LUMA, 90)


def develop(path, landmarks):
    """Saves a linear picture as a JPEG beside it, exposed for the face."""
    light = read_pfm(path)
    codes = 255 * sphere.to_srgb(0.6 * exposure_for(light, outlined(landmarks, len(light))) * light)
    Image.fromarray(np.uint8(codes + 0.5)).save(path.with_suffix(".jpg"), quality=92)


def psnr(picture, truth, where):
    """As sRGB, exposed to put the truth's 90th percentile at 0.8."""
    gain = exposure_for(truth, where)
    return sphere.psnr(*(sphere.to_srgb(gain * each[where]) for each in (picture, truth)))
