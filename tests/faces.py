"""Meshes, face models, and photographs of faces whose truth is known."""

import json

import h5py
import numpy as np
from support import DATA, ROOT, lightmill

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
