"""Sequences beside the OpenCV pipeline, which makes only single samples; policies against aims."""

import json
import subprocess
from functools import partial
from pathlib import Path

from lighting import opencv
from timing import PANORAMAS, Words, lightmill, race, row, run

# Five minutes of each scene at half size. The policies' defaults were chosen on `train` alone.
LONG = (
    "steps=600",
    "cameras.front.size=96x128",
    "cameras.back.size=96x128",
    "map.size=128x64",
    "splits={val: 0, test: 0.5}",
)


def gen(work: Path, each: int, *settings: str) -> Words:
    words = ["--panoramas", PANORAMAS, "--out", work / "ours", "--cache", work / "cache"]
    words += [word for setting in settings for word in ("--set", setting)]
    return lightmill("gen", "sequence", *words, "--samples-per-source", each)


def steps(work: Path) -> None:
    count = 256 * len(list(PANORAMAS.iterdir()))
    fresh = [work / "ours", work / "cache"]
    ours, theirs = race(partial(run, gen(work, 256), fresh), opencv(work, PANORAMAS, 256))
    row(
        f"`gen sequence`, {count} steps",
        f"{count / ours.seconds:.0f}/s",
        f"{count / theirs.seconds:.0f}/s, OpenCV's single samples",
        theirs.seconds / ours.seconds,
        2,
    )


def policies(work: Path) -> None:
    run(gen(work, 600, *LONG), [work / "ours"])
    words = lightmill("policy", work / "ours", "--split", "test", "--json")
    report = json.loads(subprocess.check_output(list(map(str, words))))
    (took,) = race(partial(run, words))
    seconds, (always, _, adaptive, _) = report["seconds"], report["policies"]
    what = f"`policy`, six policies on {seconds / 60:.0f} minutes of log"
    row(what, f"{took.seconds:.1f} s", "real time", seconds / took.seconds, 100)
    share, loss = adaptive["camera_share"], always["psnr_seen"] - adaptive["psnr_seen"]
    row("Adaptive policy, camera time", f"{share:.1%}", "30%", share / 0.3, most=1)
    row("Adaptive policy, loss to always on where seen", f"{loss:.2f} dB", "1 dB", loss, most=1)
    ours, timer = adaptive["psnr_seen"], adaptive["equal_timer"]["psnr_seen"]
    against = f"{timer:.2f} dB, a timer of equal energy"
    row("Adaptive policy, where seen", f"{ours:.2f} dB", against, 10 ** ((ours - timer) / 10), 1)


def sequences(work: Path) -> None:
    steps(work)
    policies(work)
