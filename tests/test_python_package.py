"""The wheel, and the package beside h5py and PyTorch."""

import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from support import BUILD, ROOT, lightmill

import lightmill as package


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    lightmill("synth", "--out", folder / "sky", "--count", 1, "--size", "256x128")
    words = ["--samples", 10, "--set", "shard_samples=3", "--set", "compression=deflate"]
    lightmill("gen", "front-only", "--panoramas", folder / "sky", "--out", folder / "out", *words)
    return folder / "out"


def test_a_wheel_gives_the_command_and_the_typed_package(corpus, tmp_path):
    pip, site = [sys.executable, "-m", "pip", "--disable-pip-version-check"], tmp_path / "site"
    env = os.environ | {"LIGHTMILL_BUILD": os.path.relpath(BUILD, ROOT)}
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, ROOT, env=env)
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.name.startswith(f"lightmill-{package.__version__}-py3-none-linux_")
    assert "lightmill/py.typed" in zipfile.ZipFile(wheel).namelist()
    run(*pip, "install", "--no-deps", "--no-index", "--target", site, wheel)
    assert package.__version__ in run(site / "bin/lightmill", "version")
    code = f"""import sys, lightmill
assert len(lightmill.Corpus(sys.argv[1])[:]["id"]) == 10
assert not {{"torch", "h5py"}} & set(sys.modules)
assert "{site}/lightmill/liblightmill.so" in open("/proc/self/maps").read()"""
    run(sys.executable, "-c", code, corpus, cwd=site)


@pytest.mark.parametrize("python", [sys.executable, "/usr/bin/python3"])
@pytest.mark.parametrize("order", ["lightmill, h5py", "h5py, lightmill"])
def test_either_order_of_import_with_h5py(corpus, python, order):
    """PyPI's h5py brings its own HDF5; Debian's shares lightmill's."""
    code = f"""import sys, {order}, ssl
corpus = lightmill.Corpus(sys.argv[1])
first = corpus[1]
with h5py.File(sys.argv[1] + "/train/shard-00000.h5", locking=False) as shard:
    assert (shard["envmap"][1] == first["envmap"]).all()
    assert (shard["envmap"][2] == lightmill.Corpus(sys.argv[1])[2]["envmap"]).all()
assert (corpus[1]["envmap"] == first["envmap"]).all()"""
    run(python, "-c", code, corpus, cwd=ROOT / "python")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("start", "workers"), [("fork", 2), ("spawn", 1)])
def test_a_dataloader(corpus, start, workers):
    torch = pytest.importorskip("torch")
    dataset = package.Corpus(corpus, threads=2)
    whole, sampler = dataset[:], package.Sampler(dataset, rank=1, world_size=3)
    torch.ones(1 << 20).sum()
    loader = torch.utils.data.DataLoader(
        dataset,
        3,
        sampler=sampler,
        num_workers=workers,
        multiprocessing_context=start,
        persistent_workers=True,
        timeout=300,
    )
    for epoch, done in (0, 0), (1, 2):
        sampler.set_epoch(epoch, done)
        batches = list(loader)
        assert len(batches) == len(loader) == (1 if done else 2)
        for name, rows in whole.items():
            got = torch.cat([batch[name] for batch in batches]).numpy()
            np.testing.assert_array_equal(got, rows[list(sampler)], strict=True)
