"""Photographs with known mattes, and small outside matters."""

import json
import shlex

import cv2
import numpy as np
from support import lightmill

TWO_VIEWS = ["--scales", "1", "--rotations", "0"]

# It copies each mask to its answer. $3 runs first, and may leave or `continue`.
COPIER = """
echo start >>"$(dirname "$0")/starts"
for file in $(ls $LS_FLAGS "$1"); do
    eval "${3:-}"
    cp "$1/$file" "$2/$file"
done
"""


def blob(seed, height=60, width=80):
    """A smooth matte that no mirror or turn leaves alike."""
    random = np.random.default_rng(seed)
    field = cv2.resize(random.random((4, 5)), (width, height), interpolation=cv2.INTER_CUBIC)
    return 0.5 + 0.5 * np.tanh(5 * (field - np.median(field)))


def save(path, values):
    path.parent.mkdir(parents=True, exist_ok=True)
    codes = np.round(np.clip(values, 0, 1) * 255).astype(np.uint8)
    path.write_bytes(cv2.imencode(path.suffix, codes)[1].tobytes())


def load(path):
    codes = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    return codes / np.iinfo(codes.dtype).max


def photographs(root, names):
    """Red subjects on blue in root/photos, and their true mattes in root/masks."""
    for seed, name in enumerate(names):
        alpha = blob(seed)
        save(root / "photos" / f"{name}.png", np.dstack([1 - alpha, 0 * alpha, alpha]))
        save(root / "masks" / f"{name}.png", alpha)
    return [root / "photos", "--masks", root / "masks"]


def copier(root, before=""):
    (root / "copier.sh").write_text(COPIER)
    words = ["sh", str(root / "copier.sh"), "{masks}", "{mattes}", before]
    return ["--matter", shlex.join(words)]


def ensemble(*words, status=0, **options):
    done = lightmill("matte", "ensemble", *words, "--json", status=status, **options)
    return json.loads(done.stdout) | {"stderr": done.stderr}


def entries(folder):
    listed = json.loads((folder / "ensemble.json").read_text())["photographs"]
    return {entry["name"]: entry for entry in listed}
