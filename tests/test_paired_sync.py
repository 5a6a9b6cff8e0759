"""Bringing two cameras into step, against the times at which their frames were made."""

import numpy as np
import pytest
from filmed import exposed, flashes, made, numbered, numbers, save_frames, words
from support import lightmill


def film(folder, light, offset, rates=(25, 30), seconds=4, ego_light=None, noise=0.004, gain=1):
    """`light` is a function of the frontal clock, which gains on the other by `gain`."""
    random, times = np.random.default_rng(1), []
    for name, rate in zip(("ego", "front"), rates, strict=True):
        own = np.arange(int(seconds * rate)) / rate
        times.append(offset + own * gain if name == "ego" else own)
        levels = exposed(ego_light if name == "ego" and ego_light else light, times[-1], 1 / rate)
        levels *= np.exp(random.normal(0, noise, len(own))) * (0.6 if name == "ego" else 1)
        frames = numbered(len(own), levels)
        save_frames(folder / name, frames[:, ::4, ::4])
    (folder / "recording.yaml").write_text("ego: {{rate: {}}}\nfront: {{rate: {}}}".format(*rates))
    return times


def wandering(seed, pace, depth):
    random = np.random.default_rng(seed)
    waves = random.uniform(0.2, 1, 24) * pace * 2 * np.pi, random.uniform(0, 7, 24)
    return lambda t: np.exp(depth * np.sin(t[..., None] * waves[0] + waves[1]).mean(-1))


@pytest.mark.parametrize(
    ("light", "offset", "rates"),
    [
        (flashes(1.51), 0.733, (25, 30)),
        (flashes(0.9), -1.21, (60, 24)),
        (flashes(1.2, 2.6), 0.11, (50, 29.97)),
        (wandering(1, 4, 0.6), 1.017, (24, 30)),
    ],
)
def test_frames_are_paired_with_those_taken_at_the_same_time(tmp_path, out, light, offset, rates):
    ego, front = film(tmp_path / "r", light, offset, rates)
    samples, found = made(tmp_path / "r", out)
    assert abs(found["offset"] - offset) < 0.25 / min(rates)
    shown = [numbers(samples[f"{name}/image"]) for name in ("ego", "front")]
    assert np.array_equal(shown, [samples["ego/frame"], samples["front/frame"]])
    apart = ego[shown[0]] - front[shown[1]]
    assert abs(apart).max() < 0.5 / max(rates) + 0.25 / min(rates)
    assert np.allclose(samples["lag"], apart + found["offset"] - offset, atol=1e-5)
    assert all((np.diff(frames) > 0).all() for frames in shown), "no frame is stored twice"
    assert abs(len(apart) - (4 - abs(offset)) * min(rates)) <= 2


def test_a_lens_cap_does_not_outweigh_the_flash(tmp_path, out):
    light = flashes(2.5)
    film(tmp_path / "r", light, 0.5, ego_light=lambda t: light(t) * np.where(t < 1, 0.01, 1))
    assert made(tmp_path / "r", out)[1]["offset"] == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(
    ("light", "ego_light", "noise", "cause"),
    [
        (np.ones_like, None, 0, "no change"),
        (np.ones_like, None, 0.02, "no clear change"),
        (wandering(3, 3, 1), wandering(4, 3, 1), 0.004, "ambiguous"),
        (flashes(1, 3), flashes(1), 0.004, "equally well"),
        (lambda t: 0.5 + t / 4, None, 0.004, "ambiguous"),
    ],
)
def test_an_ambiguous_match_is_refused(tmp_path, out, light, ego_light, noise, cause):
    film(tmp_path / "r", light, 0.2, ego_light=ego_light, noise=noise)
    said = lightmill(*words(tmp_path / "r", out), status=1).stderr
    assert cause in said and "`offset`" in said and str(tmp_path / "r") in said
    assert not list(out.glob("*"))
    assert made(tmp_path / "r", out, "offset=0.2")[0]["front/frame"][0] == 6


def test_a_late_flash_is_searched_for_and_a_drifting_clock_is_followed(tmp_path, out):
    light, gain = flashes(4.5, 4.83, 59.2), 1.0025
    ego, front = film(tmp_path / "r", light, 0.3, (10, 12), seconds=60, gain=gain, noise=0.002)
    samples, found = made(tmp_path / "r", out, "sync.window=4")
    assert found["drift"] == pytest.approx(2500, abs=700)
    assert abs(ego[samples["ego/frame"]] - front[samples["front/frame"]]).max() < 0.8 / 10
