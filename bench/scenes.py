"""Grouping 20,000 panoramas into scenes, against the minute that it may take."""

import shutil
from pathlib import Path

from scale import gen, write_sources
from timing import lightmill, race, row, run

SOURCES, ALLOWED_SECONDS = 20_000, 60


def grouping(work: Path) -> None:
    sources, out = write_sources(work / "scenes", SOURCES), work / "scenes-plan"
    cache = sources.with_name("cache")
    planning = gen(sources, out, SOURCES, "--plan-only")
    cold, warm, shown = race(
        lambda: run(planning, [out, cache]),
        lambda: run(planning, [out]),
        lambda: run(lightmill("split", sources, "--cache", cache)),
    )
    for name, timing in {
        "read, fingerprint and group": cold,
        "plan again from the cache": warm,
        "`split`, with each test scene's nearest, from the cache": shown,
    }.items():
        row(
            f"{name}: {SOURCES:,} small panoramas",
            f"{timing.seconds:.2f} s, {timing.mebibytes:.0f} MiB",
            f"{ALLOWED_SECONDS} s allowed",
            timing.seconds / ALLOWED_SECONDS,
            most=1,
        )
    shutil.rmtree(sources)
