"""Small corpora and panoramas for the audit's tests, and ways to spoil them."""

import json
import subprocess

import h5py
import hdf5plugin  # noqa: F401
import numpy as np
from scipy import ndimage
from support import COMMAND, lightmill, write_pfm

SMALL = ("cameras.front.size=24x32", "cameras.back.size=24x32", "map.size=64x32")
HOSTILE = [
    "<script>document.title='taken'<\\script>.pfm",
    "<img src=x onerror=\"document.title='taken'\">.pfm",
    "<!--<script>.pfm",
    'a,"id":12;b\tc.pfm',
    "=1+1.pfm",
    "#not a comment.pfm",
    "line\nbreak\x1b[2J\u2028.pfm",
    "[x]*.pfm",
    "caf\udce9.pfm",
]


def settings(*pairs):
    return [word for pair in pairs for word in ("--set", pair)]


def scene(seed, width=128, sun=(20, 96)):
    """Blotches that no other seed has, and a warm sun."""
    noise = np.random.default_rng(seed).normal(size=(width // 2, width, 3))
    image = np.exp(ndimage.gaussian_filter(noise, (width / 64, width / 64, 1), mode="wrap") * 6)
    image[sun[0] * width // 128, sun[1] * width // 128] = [3000, 2500, 2000]
    return image


def panoramas(folder, count=10, names=None):
    folder.mkdir(parents=True)
    for seed, name in enumerate(names or [f"place{i}x.pfm" for i in range(count)]):
        write_pfm(folder / name, scene(seed))
    return folder


def generate(out, folder, *pairs, samples=80, words=()):
    words = ("--samples", samples, *settings(*SMALL, *pairs), *words)
    lightmill("gen", "dual-camera", "--panoramas", folder, "--out", out, *words)
    return out


def audit(path, *words):
    """The report, with its findings by kind. Only a serious one may give status 1."""
    command = [COMMAND, "audit", path, "--json", *map(str, words)]
    done = subprocess.run(command, capture_output=True, timeout=600)
    assert done.stdout, done.stderr
    result = json.loads(done.stdout)
    severities = [finding["severity"] for finding in result["findings"]]
    assert severities == sorted(severities, key=["serious", "warning", "note"].index)
    assert done.returncode == ("serious" in severities), done.stderr
    result["found"] = {finding["kind"]: finding for finding in result["findings"]}
    return result


def serious(result):
    return {kind for kind, finding in result["found"].items() if finding["severity"] == "serious"}


def named(result, kind, key):
    return {case[key] for case in result["found"][kind]["cases"]}


def shard(corpus, split="train"):
    return h5py.File(corpus / split / "shard-00000.h5", "r+", locking=False)


def edit_manifest(corpus, change):
    manifest = json.loads((corpus / "corpus.json").read_text())
    change(manifest)
    (corpus / "corpus.json").write_text(json.dumps(manifest))
