"""The commands that read a corpus from the page cache, and those that read next to nothing."""

import shutil
from pathlib import Path

from inputs import SOURCES
from timing import PANORAMAS, Timing, Words, lightmill, process, python, run, sizes, versus


def make(out: Path, samples: int, *more: object) -> Path:
    words = ["--panoramas", PANORAMAS, "--samples", samples, "--out", out]
    run(lightmill("gen", "dual-camera", *words, *more), [out])
    return out


def reading(work: Path) -> None:
    out, page, sheet = work / "out", work / "audit.html", work / "sheet.png"
    for samples in sizes(5 * SOURCES, 50 * SOURCES, quick=SOURCES):
        corpus, other = make(work / "a", samples), make(work / "b", samples, "--seed", 1)
        # A copy has the same ids, which `score` and `diff` go by.
        copy, bundle = make(work / "c", samples), work / f"{samples}.json"
        run(lightmill("publish", corpus, "-o", bundle))
        jobs: dict[str, Words] = {
            "verify": [corpus],
            "export": [corpus, "--count", samples, "-o", out],
            "score": [copy, corpus],
            "audit": [corpus, "-o", page],
            "diff": [corpus, copy],
            "sheet": [corpus, "-o", sheet],
            "mix": [corpus, other, "-o", out],
            "publish": [corpus, "-o", out],
            "remake": [bundle, "--panoramas", PANORAMAS, "-o", out],
            "submit": ["dual-camera", PANORAMAS, "--samples", samples, "-o", out, "--print"],
        }
        for name, words in jobs.items():
            peer = process(python("corpora_peer.py", name, corpus, copy, out), out)
            peers = {"h5py": peer} if name == "verify" else {}
            peers |= {"h5py and OpenCV": peer} if name in ("export", "score") else {}
            versus(f"`{name}`", f"{samples} samples", process(lightmill(name, *words), out), peers)

        def resumed(corpus: Path = corpus) -> Timing:
            shutil.rmtree(corpus / "val")
            return run(lightmill("resume", corpus), [corpus / "corpus.json"])

        versus("`resume`, to make `val` again", f"{samples} samples", resumed)


def settings(work: Path) -> None:
    out = work / "out"
    jobs: list[tuple[str, str, Words]] = [
        ("version", "", []),
        ("config", "`dual-camera`", ["dual-camera"]),
        ("completion", "bash", ["bash"]),
        ("manual", "every page", ["--out", out]),
        ("coverage", "`dual-camera`", ["dual-camera"]),
        ("coverage", "256 random rigs", ["envmapnet"]),
    ]
    for size in sizes("256x128", "4096x2048"):
        jobs.append(("mask", size, ["sweep", "--size", size, "-o", work / "mask.png"]))
    for size in sizes("1024x512", "4096x2048", quick="128x64"):
        jobs.append(("synth", f"2 of {size}", ["--count", 2, "--size", size, "-o", out]))
    for name, size, words in jobs:
        versus(f"`{name}`", size, process(lightmill(name, *words), out))
