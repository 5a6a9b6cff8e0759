"""What earlier releases stored still opens, whole. Nothing in tests/stored is ever made again."""

import json
import shutil

import h5py
import hdf5plugin  # noqa: F401
import numpy as np
import pytest
from support import ROOT, lightmill, read_pfm, report, write_pfm

from lightmill import Corpus

STORED = ROOT / "tests" / "stored"
CORPORA = {"lighting": (8, 1, 1), "portraits": (2, 0, 0)}
SPLITS = "train", "val", "test"


def datasets(shard):
    names = []
    shard.visit(names.append)
    return {name: shard[name][:] for name in names if isinstance(shard[name], h5py.Dataset)}


@pytest.mark.parametrize(("name", "counts"), CORPORA.items())
def test_a_corpus_is_sound_and_reads_as_h5py_reads_it(name, counts):
    folder = STORED / "corpus-1" / name
    assert report("verify", folder)["samples"] == sum(counts)
    splits = report("inspect", folder)["splits"]
    assert tuple(splits[split]["samples"] for split in SPLITS) == counts
    for path in folder.glob("*/*.h5"):
        with h5py.File(path, locking=False) as shard:
            np.testing.assert_equal(Corpus(folder, path.parent.name)[:], datasets(shard))


@pytest.mark.parametrize("name", CORPORA)
def test_a_corpus_is_rebuilt_from_its_shards(name, out):
    shutil.copytree(STORED / "corpus-1" / name, out)
    stored = (out / "corpus.json").read_bytes()
    (out / "corpus.json").unlink()
    lightmill("finalize", out)
    assert (out / "corpus.json").read_bytes() == stored


@pytest.mark.parametrize("name", CORPORA)
def test_a_corpus_is_exported_audited_and_published(name, tmp_path):
    folder = STORED / "corpus-1" / name
    lightmill("export", folder, "-o", tmp_path / "files")
    assert len(list(tmp_path.glob("files/*.json"))) == sum(CORPORA[name])
    lightmill("audit", folder, "-o", tmp_path / "audit.html")
    lightmill("publish", folder, "-o", tmp_path / "bundle.json")
    assert json.loads((tmp_path / "bundle.json").read_text())


def test_a_mixture_keeps_its_order():
    mixture = STORED / "corpus-1" / "mix.json"
    assert report("verify", mixture)["ok"]
    ids = Corpus(mixture.parent / "lighting")[:]["id"].tolist()
    # The portraits share ids with the lighting samples of their panoramas.
    assert Corpus(mixture)[:]["id"].tolist() == [ids[i] for i in (2, 1, 3, 0, 6, 0, 7, 5, 6, 4)]


def test_a_pack_relights_to_the_images_it_was_made_from(tmp_path):
    """Its six lamps lie along the axes, and lamp k's image is (k + 1) / 8 times a ramp."""
    x, y = np.meshgrid(np.arange(40) / 40, np.arange(6) / 6)
    ramp = np.dstack([x, y, 1 - x])
    sky = write_pfm(tmp_path / "sky.pfm", np.ones((128, 256, 3)))
    lightmill("relight", STORED / "pack-1.lmpack", "--panorama", sky, "-o", tmp_path / "lit.pfm")
    # A lamp's cell is a sixth of the sphere, and weights are divided by pi.
    expected = ramp * sum(range(1, 7)) / 8 * 4 / 6
    np.testing.assert_allclose(read_pfm(tmp_path / "lit.pfm"), expected, rtol=0.01, atol=1e-3)


@pytest.mark.parametrize("command", ["inspect", "verify", "audit"])
def test_a_split_named_for_its_corpus_is_told_so(command):
    said = lightmill(command, STORED / "corpus-1" / "lighting" / "train", status=1).stderr
    assert "one split of a corpus" in said
