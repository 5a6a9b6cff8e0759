"""The conditional U-Net of scripts/train, for a few steps on a small simulated person."""

import json
import sys

import frontal
import numpy as np
import pytest
import torch
from frontal_network import FrontalNet
from recordings import sky
from test_paired_truth import gen

from lightmill import Corpus, Windows

QUICK = ["--size", 64, "--channels", 8, "--window", 3, "--batch", 4, "--threads", 1]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    root = tmp_path_factory.mktemp("frontal")
    filmed = "frames=140", "front_rate=10", "ego_rate=10", "front_size=100x80", "ego_size=64x64"
    settings = [f"simulation.{each}" for each in (*filmed, "supersample=1", "offset=0", "flash=-1")]
    settings += "crop.size=64x64", "offset=0", "blocks={train: 110, val: 2}"
    gen(root / "corpus", "--subjects", "builtin", "--panoramas", sky(root), settings=settings)
    return root / "corpus"


@pytest.fixture
def script(monkeypatch, out):
    def run(corpus, *words):
        monkeypatch.setattr(
            sys, "argv", ["frontal.py", *map(str, [corpus, "--out", out, *QUICK, *words])]
        )
        frontal.main()
        return json.loads((out / "results.json").read_text())

    return run


def test_it_beats_the_mean_frame_on_held_out_frames(corpus, script, out):
    record = script(corpus, "--steps", 100, "--adversarial", 0.01)
    mean, network = (record["results"][name] for name in (frontal.MEAN, frontal.NETWORK))
    truth = Windows(corpus, "test", 3)[record["windows"]]["front/image"][:, 1]
    errors = np.abs(truth - Corpus(corpus)[:]["front/image"].mean(0)).mean((1, 2, 3))
    np.testing.assert_allclose(mean["error"], errors, rtol=1e-4)
    assert np.mean(network["error"]) < 0.85 * errors.mean()
    FrontalNet(8, 3).load_state_dict(torch.load(out / "network.pt"))


def test_without_the_adversary_only_the_absolute_error_counts():
    network = FrontalNet(4, 1)
    (only,) = frontal.objectives(network, None, 0)
    batch = {"given": torch.rand(2, 6, 64, 64), "truth": torch.rand(2, 3, 64, 64)}
    torch.testing.assert_close(only.loss(batch), (batch["predicted"] - batch["truth"]).abs().mean())


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (["--size", 100], "multiple of 32"),
        (["--adversarial", "nan"], "0 or more"),
        (["--split", "val"], "no 3 frames in a row"),
    ],
)
def test_mistakes_are_named_before_anything_is_written(corpus, script, out, capsys, words, told):
    with pytest.raises(SystemExit) as stopped:
        script(corpus, *words)
    assert told in capsys.readouterr().err + str(stopped.value) and not out.exists()
