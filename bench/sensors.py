"""What the sensor model and a selfie's subject cost."""

from functools import partial
from pathlib import Path

from timing import PANORAMAS, Timing, lightmill, race, row, run

EACH = 128


def gen(work: Path, config: str, *words: object) -> Timing:
    out = work / "sensed"
    inputs = ["--panoramas", PANORAMAS, "--cache", work / "cache", "--samples-per-source", EACH]
    return run(lightmill("gen", config, *inputs, "--out", out, *words), [out])


def rate(timing: Timing) -> str:
    return f"{EACH * len(list(PANORAMAS.iterdir())) / timing.seconds:.0f}/s"


def sensors(work: Path) -> None:
    people = ["--subjects", "builtin"]
    clean, real, portrait, sensed, selfie = race(
        partial(gen, work, "dual-camera"),
        partial(gen, work, "realistic"),
        partial(gen, work, "portrait", *people),
        partial(gen, work, "portrait", *people, "--set", "sensor.preset=phone"),
        partial(gen, work, "selfie", *people),
    )
    for what, ours, name, theirs, most in (
        ("`gen realistic`", real, "`dual-camera`", clean, 2),
        ("`gen portrait` with the sensor", sensed, "without", portrait, 2),
        ("`gen selfie`", selfie, "`portrait`", portrait, 1),
    ):
        row(what, rate(ours), f"{rate(theirs)}, {name}", ours.seconds / theirs.seconds, most=most)
