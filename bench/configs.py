"""The built-in configs that have no peer, with the cache warm, and what the sensor model costs."""

from pathlib import Path

from inputs import SOURCES
from lighting import gen
from timing import PANORAMAS, Entry, race, row, sizes, versus

PEOPLE = "--subjects", "builtin"
LARGE = "cameras.front.size=608x816", "cameras.back.size=608x816", "map.size=816x408"
# The row's name, the config and its options, and the most samples of each panorama.
JOBS: dict[str, tuple[list[str], int]] = {
    "`gen dual-camera`, 10x the pixels": (["dual-camera", *(f"--set={k}" for k in LARGE)], 10),
    "`gen dual-wide`": (["dual-wide"], 40),
    "`gen front-only`": (["front-only"], 40),
    "`gen realistic`": (["realistic"], 40),
    "`gen sweep`": (["sweep"], 20),
    "`gen envmapnet`": (["envmapnet"], 40),
    "`gen laval-crops`": (["laval-crops"], 40),
    "`gen light-map`": (["light-map"], 40),
    "`gen portrait`, built-in busts": (["portrait", *PEOPLE], 20),
    "`gen selfie`, built-in busts": (["selfie", *PEOPLE], 20),
}


def configs(work: Path) -> None:
    def entry(each: int, config: str, *words: str) -> Entry:
        return gen(work, config, PANORAMAS, each, *words, cold=False)

    entry(1, "dual-camera")()
    for what, (words, most) in JOBS.items():
        for each in sizes(1, most):
            versus(what, f"{each * SOURCES} samples", entry(each, *words))
    each = sizes(1, 40)[-1]
    for what, sensed, clean in (
        ("`gen realistic`", ["realistic"], ["dual-camera"]),
        (
            "`gen portrait`",
            ["portrait", *PEOPLE, "--set=sensor.preset=phone"],
            ["portrait", *PEOPLE],
        ),
    ):
        ours, bare = race(entry(each, *sensed), entry(each, *clean))
        ratio = ours.seconds / bare.seconds
        row(f"{what}, time with a sensor", str(ours), f"{bare}, without", ratio, most=2)
