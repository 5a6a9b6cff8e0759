"""Trains a U-Net to predict frontal frames from head-worn ones, and scores held-out frames."""

import argparse
import json
import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from experiment import Floats, add_training_options, draw, endless, explained, table
from frontal_network import FrontalNet, patch_critic
from loop import DEVICE, Objective, Tensors, fit, predict
from torch import Tensor, nn
from torch.nn import functional

import lightmill
from lightmill import Corpus, Windows

MEAN, NETWORK = "mean frame", "network"
PICTURES = ["ego/image", "conditioning", "front/image"]
MOUTH = slice(48, 68)
MEAN_OF = 1024


def shrunk(codes: Any, side: int) -> Tensor:
    """Frames of 8-bit codes as squares of values in 0..1, with the channels second."""
    planes = torch.from_numpy(codes).permute(0, 3, 1, 2)
    return functional.interpolate(planes, (side, side), mode="bilinear", antialias=True) / 255


class Examples:
    """One split: what the network is given for the middle frame of each window, and that frame."""

    def __init__(self, args: argparse.Namespace, split: str) -> None:
        self.args = args
        stored = Corpus(args.corpus).fields
        if missing := [name for name in [*PICTURES, "source", "step"] if name not in stored]:
            raise lightmill.DataError(
                f"{args.corpus} lacks {', '.join(missing)}; make it with `lightmill gen paired`"
            )
        self.windows = Windows(args.corpus, split, args.window, "ego/image", threads=args.threads)
        if not len(self.windows):
            raise lightmill.DataError(
                f"{args.corpus}: '{split}' has no {args.window} frames in a row; record more, or "
                "set `blocks` to shares of the recording"
            )
        names = ["conditioning", "front/image", "source", *stored.keys() & {"front/landmarks"}]
        self.frames = Corpus(args.corpus, split, names, threads=args.threads)
        self.people = [source["recording"]["hash"] for source in self.frames.manifest()["sources"]]

    def middle(self, index: int) -> dict[str, Any]:
        return self.frames[int(self.windows.places(index)[self.args.window // 2])]

    def pair(self, index: int) -> tuple[Tensor, Tensor]:
        frame, side = self.middle(index), self.args.size
        conditioning, truth = shrunk(np.stack([frame[name] for name in PICTURES[1:]]), side)
        worn = shrunk(self.windows[index]["ego/image"], side).flatten(0, 1)
        shown = self.args.inputs
        return torch.cat([conditioning * (shown != "ego"), worn * (shown != "conditioning")]), truth

    def batches(self) -> Iterator[Tensors]:
        order = endless(lightmill.Sampler(self.windows, seed=self.args.seed))
        while True:
            given, truth = zip(*map(self.pair, islice(order, self.args.batch)), strict=True)
            yield {"given": torch.stack(given), "truth": torch.stack(truth)}

    def mean_frames(self) -> dict[str, Tensor]:
        """Of each person, from frames that are evenly spread."""
        sources = Corpus(self.args.corpus, self.frames.split, "source")[:]["source"]
        means = {}
        for source in np.unique(sources):
            chosen = spread(np.flatnonzero(sources == source), MEAN_OF)
            frames = (shrunk(self.frames[[i]]["front/image"], self.args.size)[0] for i in chosen)
            means[self.people[source]] = sum(frames, torch.zeros(())) / len(chosen)
        return means


def spread(indices: Any, most: int) -> list[int]:
    return [
        int(indices[i])
        for i in np.linspace(0, len(indices) - 1, min(most, len(indices)), dtype=int)
    ]


def objectives(network: FrontalNet, critic: nn.Module, weight: float) -> list[Objective]:
    """The absolute error, and with a `weight` also a least-squares adversarial loss."""

    def judged(batch: Tensors, frames: Tensor, target: int) -> Tensor:
        verdicts: Tensor = critic(2 * torch.cat([batch["given"][:, :3], frames], 1) - 1)
        return (verdicts.float() - target).square().mean()

    def paint(batch: Tensors) -> Tensor:
        predicted = network(batch["given"])
        batch["predicted"] = predicted.detach()
        error = functional.l1_loss(predicted, batch["truth"])
        return error + weight * judged(batch, predicted, 1) if weight else error

    def criticise(batch: Tensors) -> Tensor:
        return (judged(batch, batch["truth"], 1) + judged(batch, batch["predicted"], 0)) / 2

    adversary = [Objective(critic, criticise, 1e-3, (0.5, 0.99))] if weight else []
    return [Objective(network, paint, 6e-3), *adversary]


def figures(predicted: Floats, truth: Floats, mouth: Floats | None) -> dict[str, float]:
    """`mouth` has its landmarks, in pixels of these pictures."""
    errors = 255 * np.abs(predicted - truth)
    found = {
        "error": float(errors.mean()),
        "psnr": lightmill.psnr(predicted, truth),
        "ssim": lightmill.ssim(predicted, truth),
    }
    if mouth is not None:
        left, top = np.floor(mouth.min(0)).astype(int).clip(0, len(truth) - 1)
        right, bottom = np.ceil(mouth.max(0)).astype(int).clip(0)
        found["mouth"] = float(errors[top : bottom + 1, left : right + 1].mean())
    return found


def compare(
    network: FrontalNet, means: dict[str, Tensor], held: Examples, windows: list[int]
) -> dict[str, dict[str, list[float]]]:
    """Each model's figures for each window. It also draws some of them."""
    results: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    columns: dict[str, list[Floats]] = defaultdict(list)
    side, middle = held.args.size, 3 * (held.args.window // 2 + 1)
    scale = side / np.array(held.frames.fields["front/image"].shape[1::-1])
    for index in windows:
        (given, truth), frame = held.pair(index), held.middle(index)
        planes = {
            "head-worn": given[middle : middle + 3],
            "conditioning": given[:3],
            MEAN: means[held.people[frame["source"]]],
            NETWORK: predict(network, given[None])[0].clamp(0, 1),
            "truth": truth,
        }
        pictures = {name: each.permute(1, 2, 0).numpy() for name, each in planes.items()}
        mouth = frame["front/landmarks"][MOUTH] * scale if "front/landmarks" in frame else None
        for name in MEAN, NETWORK:
            for metric, value in figures(pictures[name], pictures["truth"], mouth).items():
                results[name][metric].append(value)
        if index in spread(windows, 4):
            for name, picture in pictures.items():
                columns[name].append(picture)
    draw(held.args.out / "predictions.png", columns, max(side, 128), max(side, 128))
    return results


def train(args: argparse.Namespace) -> None:
    if args.out.exists():
        raise lightmill.UsageError(f"{args.out} exists; name a new folder for --out")
    if args.size % 32 or args.size < 64:
        raise lightmill.UsageError(f"--size is {args.size}; give 64 or a greater multiple of 32")
    if args.seed < 0 or not 0 <= args.adversarial < math.inf:
        raise lightmill.UsageError("--seed and --adversarial are 0 or more")
    seen, held = Examples(args, "train"), Examples(args, args.split)
    means = seen.mean_frames()
    args.out.mkdir(parents=True)
    torch.manual_seed(args.seed)
    network = FrontalNet(args.channels, args.window)
    trained = objectives(network, patch_critic(args.channels), args.adversarial)
    fit(trained, seen.batches(), args.steps, bf16=args.bf16)
    torch.save(network.state_dict(), args.out / "network.pt")
    windows = spread(range(len(held.windows)), args.views)
    results = compare(network, means, held, windows)
    record = {"options": vars(args), "device": DEVICE, "windows": windows, "results": results}
    encoded = json.dumps(record, default=str)
    (args.out / "results.json").write_text(encoded)
    titles = {
        "error": "Mean error, codes",
        "psnr": "PSNR, dB",
        "ssim": "SSIM",
        "mouth": "At the mouth, codes",
    }
    rows = [[name, *(f"{np.mean(x):.4g}" for x in each.values())] for name, each in results.items()]
    print(encoded if args.json else table(["Model", *map(titles.__getitem__, results[MEAN])], rows))


def options() -> argparse.ArgumentParser:
    example = "Example: %(prog)s corpus --out net --adversarial 0.01"
    parser = argparse.ArgumentParser(description=__doc__, epilog=example)
    add = parser.add_argument
    add("corpus", type=Path, help="of the paired recipe")
    add("--adversarial", type=float, default=0, metavar="WEIGHT", help="of a patch critic's loss")
    shown = "what the network is shown, to learn what each input is worth"
    add("--inputs", choices=["both", "ego", "conditioning"], default="both", help=shown)
    add("--seed", type=int, default=0, help="chooses the first weights and the samples")
    counts = [
        ("steps", 1000, "of the training"),
        ("batch", 8, "windows a step"),
        ("window", 11, "head-worn frames about the one to predict"),
        ("size", 128, "the side that frames are brought to"),
        ("channels", 16, "of the network's first layer"),
        ("views", 256, "held-out windows to score"),
    ]
    add_training_options(parser, counts)
    return parser


def main() -> None:
    parser = options()
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    with explained(parser):
        train(args)


if __name__ == "__main__":
    main()
