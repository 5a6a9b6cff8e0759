"""The examples in scripts/train, for a few steps each."""

import json
import shutil
import sys
from itertools import repeat

import compare_masks
import experiment
import light_map
import loop
import numpy as np
import pytest
import torch
from networks import LightNet, MapNet
from PIL import Image
from support import lightmill, report, write_pfm
from torch import nn

from lightmill import Corpus, Stream

QUICK = ["--steps", 3, "--batch", 4, "--channels", 8, "--seeds", 2, "--views", 2, "--threads", 1]


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(experiment, "PRIOR_SAMPLES", 64)
    torch.set_num_threads(1)
    torch.manual_seed(0)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    folder = tmp_path_factory.mktemp("train")
    for name, seed, count in ("scenes", 1, 9), ("extra", 2, 2):
        words = "--seed", seed, "--count", count, "--size", "128x64"
        lightmill("synth", "--out", folder / name, *words)
    return folder / "scenes", folder / "extra"


@pytest.fixture
def opened(folders, tmp_path):
    words = [folders[0], "--extra", folders[1], "--out", tmp_path / "out", *QUICK]
    return experiment.Experiment(experiment.options("", 1).parse_args(map(str, words)))


@pytest.fixture
def script(monkeypatch, capsys):
    def run(module, *words):
        monkeypatch.setattr(sys, "argv", ["script", *map(str, [*QUICK, *words])])
        module.main()
        return capsys.readouterr().out

    return run


def test_each_loss_trains_its_own_module_alone():
    """The follower would rather pull the leader towards itself, as an adversary would."""
    leader, follower = nn.Linear(1, 1, bias=False), nn.Linear(1, 1, bias=False)

    def lead(batch):
        return (leader(batch["x"]) - 2 * batch["x"]).square().mean()

    def follow(batch):
        return 100 * (follower(batch["x"]) + leader(batch["x"]) - 1).square().mean()

    objectives = [loop.Objective(leader, lead, 0.1), loop.Objective(follower, follow, 0.1)]
    losses = loop.fit(objectives, repeat({"x": np.ones((1, 1), np.float32)}), 200)
    assert losses.shape == (200, 2)
    assert (leader.weight.item(), follower.weight.item()) == pytest.approx((2, -1), abs=0.02)
    assert not leader.training


def test_the_loop_stops_on_a_bad_loss_or_too_few_batches():
    line = nn.Linear(1, 1)
    objectives = [loop.Objective(line, lambda batch: line(batch["x"]).sum())]
    with pytest.raises(ValueError, match="ran out at step 2"):
        loop.fit(objectives, [{"x": torch.ones(1)}] * 2, 3)
    with pytest.raises(FloatingPointError, match="nan at step 0"):
        loop.fit(objectives, [{"x": torch.tensor([torch.nan])}], 1)
    assert line.weight.isfinite().all()


@pytest.mark.parametrize("bf16", [False, True])
def test_a_stored_corpus_is_learnt_better_than_by_any_baseline(folders, tmp_path, bf16):
    config, settings = compare_masks.rig("dual", 16)
    changes = [f"--set={key}={json.dumps(value)}" for key, value in settings.items()]
    out = tmp_path / "corpus"
    lightmill("gen", config, "--panoramas", folders[0], "--out", out, "--samples", 9, *changes)
    batch, objective = Corpus(out)[:], compare_masks.objective(16)
    loop.fit([objective._replace(rate=1e-2)], repeat(batch), 40, bf16=bf16)
    target = torch.from_numpy(batch["target"])

    def error(model):
        return (loop.predict(model, batch["input"]) - target).square().mean()

    plain = compare_masks.baselines(target.mean(0))
    assert error(objective.module) < min(map(error, plain.values()))


def test_the_network_has_no_seam():
    network, inputs = MapNet(8).eval(), torch.randn(2, 16, 64, 4)
    torch.testing.assert_close(network(inputs.roll(16, 2)), network(inputs).roll(16, 2))


def test_every_mask_has_the_same_targets_and_no_held_out_scene(opened):
    rigs = [compare_masks.rig(mask, 16) for mask in compare_masks.RIGS]
    streams = [opened.stream(*rig, seed=1) for rig in rigs]
    scenes = list(zip(*(opened.held_out(*rig) for rig in rigs), strict=True))
    assert len(scenes) == 3
    for batches in [stream.read(0, 32) for stream in streams], *scenes:
        for other in batches[1:]:
            np.testing.assert_array_equal(other["id"], batches[0]["id"])
            np.testing.assert_allclose(other["target"], batches[0]["target"], atol=2e-3)
            assert (other["input"][..., 3] != batches[0]["input"][..., 3]).any()
    trained = {source["hash"] for source in streams[0].plan["sources"]}
    held = {source["hash"] for source in opened.sources if source["split"] != "train"}
    assert (len(trained), len(held), trained & held) == (7, 4, set())


@pytest.mark.parametrize("mask", compare_masks.RIGS)
def test_a_sun_that_no_camera_sees_changes_the_target_but_not_the_input(tmp_path, mask):
    config, settings = compare_masks.rig(mask, 32)
    # Random draws follow the file's hash, so all that is drawn is fixed.
    settings |= {"pose": {"yaw": 0, "pitch": 0, "roll": 0}, "augment": None, "allow_ldr": True}
    for k in range(4 if mask == "original" else 0):
        mount = {"yaw": 180 * (k % 2), "pitch": 5 * k, "roll": 0}
        settings[f"cameras.view{k}"] = {"fov": 90, "presence": 1, "mount": mount}
    sky = np.random.default_rng(0).uniform(0.1, 2, (128, 256, 3))
    sunny = sky.copy()
    sunny[40:44, 62:66] = 5000
    files = write_pfm(tmp_path / "sky.pfm", sky), write_pfm(tmp_path / "sunny.pfm", sunny)
    first, second = (Stream(config, file, set=settings).read(0, 1) for file in files)
    np.testing.assert_array_equal(first["input"], second["input"])
    assert np.abs(first["target"] - second["target"]).max() > 1


def test_figures_are_those_of_the_score_command(opened, tmp_path):
    config, settings = compare_masks.rig("dual", 16)
    views = next(opened.held_out(config, settings | compare_masks.SCORED_FIELDS))
    for name in "truth", "guess":
        (tmp_path / name).mkdir()
    for index, target in enumerate(views["target"]):
        truth = views["envmap"][index] * views["target_scale"][index]
        write_pfm(tmp_path / "truth" / f"{index}.pfm", truth)
        write_pfm(tmp_path / "guess" / f"{index}.pfm", np.full_like(target, 0.2))
    even = np.log10(1.2) - 1
    ours = compare_masks.measure(lambda x: torch.full_like(x[..., :3], even), views)
    figures = report("score", tmp_path / "guess", tmp_path / "truth")["figures"]
    theirs = {"{metric}/{part}/{encoding}".format(**each): each["mean"] for each in figures}
    for name in "psnr/whole/log", "psnr/whole/srgb", "ssim/whole/srgb":
        assert ours[name].value == pytest.approx(theirs[name], abs=1e-3)
    area = np.sin((np.arange(16) + 0.5) * np.pi / 16)
    errors = np.average(((views["target"] - even) ** 2).mean((2, 3)), 1, area)
    assert theirs["psnr/whole/log"] == pytest.approx(np.mean(10 * np.log10(4 / errors)), abs=0.01)


def test_the_seen_colour_ignores_what_is_unseen():
    inputs = torch.ones(1, 16, 32, 4)
    inputs[:, :, :8, 1:3], inputs[:, :, 8:, 3] = -1, 0
    model = compare_masks.baselines(torch.full((16, 32, 3), np.log10(1.2) - 1))["mean seen colour"]
    red = np.broadcast_to([0.6, 0, 0], (1, 16, 32, 3))
    np.testing.assert_allclose(compare_masks.radiance(model(inputs).numpy()), red, atol=1e-5)


def test_cross_entropy_is_pytorchs_among_the_valid_texels():
    shares = torch.rand(3, 64 * 64).softmax(1).view(3, 64, 64)
    pictures = torch.randint(256, (3, 64, 64, 3), dtype=torch.uint8)
    predicted = LightNet(8, torch.zeros(64, 64))(pictures)
    torch.testing.assert_close(predicted.exp().sum((1, 2)), torch.ones(3))
    valid = torch.ones(3, 64, 128, dtype=torch.uint8)
    valid[:, 50:] = 0
    kept = shares[:, :50].flatten(1)
    expected = nn.functional.cross_entropy(
        predicted[:, :50].flatten(1), kept / kept.sum(1, keepdim=True), reduction="none"
    )
    found = light_map.cross_entropy(predicted, {"light_map": shares, "valid": valid})
    torch.testing.assert_close(found, expected)


def test_the_comparison_reports_each_network_under_each_mask(script, folders, tmp_path):
    out = tmp_path / "out"
    text = script(compare_masks, folders[0], "--extra", folders[1], "--out", out, "--height", 16)
    assert "psnr whole, log, peak 2" in text
    assert sum("trained on" in row and "±" in row for row in text.splitlines()) == 9
    results = json.loads((out / "results.json").read_text())["results"]
    figures = np.concatenate([each["seeds"] for each in results if each["part"] == "unseen"])
    assert figures.shape == (2 * 3 * (3 + 3 * 2), 3)
    assert len(np.unique(figures, axis=0)) == len(figures) and np.isfinite(figures).all()
    MapNet(8).load_state_dict(torch.load(out / "dual-seed1.pt"))
    assert np.asarray(Image.open(out / "predictions.png"))[20:].std() > 20


def test_the_light_map_repeats_and_the_truth_scores_best(script, folders, tmp_path):
    first, second = (
        json.loads(script(light_map, folders[0], "--out", tmp_path / name, "--json"))["results"]
        for name in "ab"
    )
    nats = np.concatenate([each["seeds"] for each in first])
    np.testing.assert_allclose(nats, np.concatenate([e["seeds"] for e in second]), rtol=1e-3)
    assert first[-1]["model"] == "the truth itself"
    assert (nats[-1] < nats[:-1]).all()


def test_a_held_out_scene_among_the_extras_is_refused(script, opened, folders, tmp_path):
    extra = shutil.copytree(folders[1], tmp_path / "extra")
    lightmill("convert", folders[0] / opened.held[0], "-o", extra / "renamed.hdr")
    with pytest.raises(SystemExit, match=r"renamed\.hdr shows the held-out scene"):
        script(light_map, folders[0], "--extra", extra, "--out", tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_earlier_results_are_never_replaced(script, folders, tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        script(light_map, folders[0], "--out", tmp_path)
    assert "name a new folder" in capsys.readouterr().err
