"""What the lighting experiments share: options, held-out scenes, seeds and their report."""

import argparse
import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import torch
from loop import DEVICE, Objective, fit
from numpy.typing import NDArray
from PIL import Image, ImageDraw

import lightmill
from lightmill import Batch, Stream

Floats = NDArray[np.floating[Any]]
Settings = Mapping[str, object]

AUGMENT = {"mirror": 0.5, "warmth": "normal(0, 0.3)", "tint": "normal(0, 0.1)"}
UNSPLIT = {"splits": {"val": 0, "test": 0}}
# With few scenes, the usual tenth would be too few to measure on.
SPLIT = {"splits": {"val": 1 / 8, "test": 1 / 3, "stratify": ["lighting"]}}
PRIOR_SAMPLES = 2048


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError(f"{text} is too few; give 1 or more")
    return number


def add_training_options(
    parser: argparse.ArgumentParser, counts: Sequence[tuple[str, int, str]]
) -> None:
    """What every example has. `counts` are its own: a name, a default and a meaning."""
    add = parser.add_argument
    add("--out", type=Path, required=True, help="a new folder, for weights, figures and a picture")
    add("--split", choices=["val", "test"], default="test", help="to score; tune on val")
    add("--json", action="store_true", help="print every figure, not only the means")
    add("--bf16", action="store_true", help="train in bfloat16: faster on recent processors")
    for name, default, meaning in [
        *counts,
        ("threads", torch.get_num_threads(), "to compute with"),
    ]:
        add(f"--{name}", type=positive, default=default, help=f"{meaning} (default {default})")


def endless(sampler: lightmill.Sampler) -> Iterator[int]:
    for epoch in count():
        sampler.set_epoch(epoch)
        yield from sampler


def options(description: str | None, steps: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, epilog="Example: %(prog)s hdris --extra synth --out results"
    )
    add = parser.add_argument
    add("panoramas", type=Path, help="a folder of panoramas, which is split by scene")
    add("--extra", type=Path, help="a folder of panoramas for training only, as from `synth`")
    counts = [
        ("steps", steps, "of each training"),
        ("batch", 16, "samples a step"),
        ("channels", 32, "of the network's first layer"),
        ("seeds", 3, "trainings of each network"),
        ("views", 32, "scored of each held-out scene"),
    ]
    add_training_options(parser, counts)
    return parser


class Experiment:
    """One split of the panoramas, kept for every network and seed."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        if args.out.exists():
            raise lightmill.UsageError(f"{args.out} exists; name a new folder for --out")
        if not args.panoramas.is_dir():
            raise lightmill.UsageError(f"{args.panoramas} is not a folder; name one of panoramas")
        torch.set_num_threads(args.threads)
        self.sources = self._sources(args.panoramas, SPLIT)
        # A scene counts once, however many files show it.
        scenes = {s["scene"]: s["path"] for s in self.sources if s["split"] == args.split}
        self.held: list[str] = list(scenes.values())
        if not self.held:
            raise lightmill.DataError(
                f"{args.panoramas}: no scene is left for {args.split}; add more"
            )
        self.training = [args.panoramas / s["path"] for s in self.sources if s["split"] == "train"]
        if args.extra:
            self._check_extra()
            self.training.append(args.extra)
        args.out.mkdir(parents=True)

    def _open(self, config: str, panoramas: Any, settings: Settings, **more: Any) -> Stream:
        return Stream(
            config, panoramas, set=settings, threads=self.args.threads, pool=256, cache=True, **more
        )

    def _sources(self, panoramas: Any, settings: Settings) -> list[dict[str, Any]]:
        return list(self._open("light-map", panoramas, settings).plan["sources"])

    def _check_extra(self) -> None:
        both = self._sources([self.args.panoramas, self.args.extra], UNSPLIT)
        scene = {source["hash"]: source["scene"] for source in both}
        held = {scene[s["hash"]]: s["path"] for s in self.sources if s["split"] != "train"}
        for source in self._sources(self.args.extra, UNSPLIT):
            if twin := held.get(scene[source["hash"]]):
                path = self.args.extra / source["path"]
                raise lightmill.DataError(f"{path} shows the held-out scene {twin}; remove it")

    def stream(self, config: str, settings: Settings, seed: int = 0) -> Stream:
        """Batches of the training scenes."""
        settings = {**settings, **UNSPLIT, "augment": AUGMENT}
        return self._open(config, self.training, settings, seed=seed, batch_size=self.args.batch)

    def prior(self, config: str, settings: Settings, field: str) -> Floats:
        """A map's mean over the training samples. Headings are random, so only latitude counts."""
        maps = self.stream(config, {**settings, "fields": [field]}).read(0, PRIOR_SAMPLES)[field]
        rows = maps.mean((0, 2), dtype=np.float64).astype(np.float32)
        return np.repeat(rows[:, None], maps.shape[2], 1)

    def held_out(self, config: str, settings: Settings) -> Iterator[Batch]:
        """The views of each scene to score, at headings that no rig or seed changes."""
        settings = {**settings, **UNSPLIT, "augment": None}
        for path in self.held:
            yield self._open(config, self.args.panoramas / path, settings).read(0, self.args.views)

    def train(
        self, name: str, seed: int, build: Callable[[], Objective], config: str, settings: Settings
    ) -> torch.nn.Module:
        """The seed chooses the first weights and the samples."""
        torch.manual_seed(seed)
        objective, name = build(), f"{name}-seed{seed}"
        batches = self.stream(config, settings, seed)
        fit([objective], batches, self.args.steps, bf16=self.args.bf16, name=name)
        torch.save(objective.module.state_dict(), self.args.out / f"{name}.pt")
        return objective.module

    def report(self, results: list[dict[str, Any]], text: str) -> None:
        record = {"options": vars(self.args), "device": DEVICE, "sources": self.sources}
        encoded = json.dumps(record | {"scenes": self.held, "results": results}, default=str)
        (self.args.out / "results.json").write_text(encoded)
        print(encoded if self.args.json else text)


def spread(figures: Sequence[Sequence[float]], digits: int) -> str:
    """Of seeds x scenes: the mean, and the standard deviation from seed to seed."""
    seeds = np.mean(figures, 1)
    deviation = f" ± {seeds.std(ddof=1):.{digits}f}" if len(seeds) > 1 else ""
    return f"{seeds.mean():.{digits}f}{deviation}"


def table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])


def draw(
    path: Path, columns: Mapping[str, Sequence[Floats]], width: int = 128, height: int = 64
) -> None:
    """Titled columns of pictures with values in 0..1, down to the eighth."""
    rows = min(8, *map(len, columns.values()))
    gap, top = 3, 18
    size = len(columns) * (width + gap), top + rows * (height + gap)
    sheet = Image.new("RGB", size, "white")
    for x, (title, pictures) in enumerate(columns.items()):
        ImageDraw.Draw(sheet).text((x * (width + gap) + 2, 2), title, "black", font_size=12)
        for y, picture in enumerate(pictures[:rows]):
            tile = Image.fromarray((picture.clip(0, 1) * 255).round().astype(np.uint8))
            place = x * (width + gap), top + y * (height + gap)
            sheet.paste(tile.resize((width, height), Image.Resampling.NEAREST), place)
    sheet.save(path)


@contextmanager
def explained(parser: argparse.ArgumentParser) -> Iterator[None]:
    """Ends the program with a message, and the command's exit status, on a user's mistake."""
    try:
        yield
    except lightmill.UsageError as error:
        parser.error(str(error))
    except (lightmill.Error, OSError) as error:
        sys.exit(f"{parser.prog}: {error}")


def run(parser: argparse.ArgumentParser, compare: Callable[[Experiment], None]) -> None:
    with explained(parser):
        compare(Experiment(parser.parse_args()))
