"""Trains a two-stage network that refines a coarse mask into a matte, or applies a trained one."""

import argparse
import json
import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from experiment import Floats, add_training_options, draw, endless, explained, positive, table
from loop import DEVICE, Objective, Tensors, fit, predict
from matte_network import MatteNet, load, resized, stacked
from PIL import Image
from torch import Tensor
from torch.nn import functional

import lightmill
from lightmill import Batch, Corpus, MatteErrors

COARSE = "coarse input, enlarged"
COLUMNS = "image", "coarse input", "first stage", "both stages", "truth"
TRAIN = "Example: refine_matte.py train portraits --out net"
APPLY = (
    "Example: lightmill matte ensemble photos --masks masks -o labels "
    "--matter 'python refine_matte.py apply net/network.pt {images} {masks} {mattes}'"
)


def planes(codes: np.ndarray) -> Tensor:
    """A batch of 8-bit or 16-bit pictures as values in 0..1, with the channels second."""
    values = torch.from_numpy(codes / np.float32(np.iinfo(codes.dtype).max))
    return values[:, None] if values.ndim == 3 else values.permute(0, 3, 1, 2)


def photographed(background: Tensor, random: torch.Generator) -> Tensor:
    """Clean plates as a second shot gives them: 1 to 3 pixels off, exposed anew, and noisy."""
    samples, _, height, width = background.shape
    turn, distance, exposure, noise = torch.rand(4, samples, generator=random)
    shift = torch.view_as_real(torch.polar(1 + 2 * distance, math.tau * turn))
    motion = torch.eye(2, 3).repeat(samples, 1, 1)
    motion[..., 2] = 2 * shift / torch.tensor([width, height])
    grid = functional.affine_grid(motion, list(background.shape), align_corners=False)
    moved = functional.grid_sample(background, grid, padding_mode="border", align_corners=False)
    grain = torch.randn(moved.shape, generator=random) * (0.005 + 0.02 * noise).view(-1, 1, 1, 1)
    return torch.clamp(moved * (0.95 + 0.1 * exposure).view(-1, 1, 1, 1) + grain, 0, 1)


def inputs(batch: Batch, random: torch.Generator) -> Tensor:
    plate = photographed(planes(batch["background"]), random) if "background" in batch else None
    return stacked(planes(batch["coarse_alpha"]), planes(batch["image"]), plate)


def crops(batch: Batch, side: int, rng: np.random.Generator) -> Batch:
    """A square of each sample, mostly on the mask's outline, with its colour channels shuffled."""
    size = np.array(batch["alpha"].shape[1:])
    masks = batch["coarse_alpha"]
    enlarged = (255 * resized(planes(masks), tuple(size))[:, 0]).round().byte().numpy()
    whole, parts = {**batch, "coarse_alpha": enlarged}, defaultdict(list)
    for index, mask in enumerate(masks):
        weights = (mask * (255.0 - mask) + 200).ravel()
        cell = np.unravel_index(rng.choice(mask.size, p=weights / weights.sum()), mask.shape)
        corner = np.array(cell) * size // mask.shape - rng.integers(side // 4, 3 * side // 4 + 1, 2)
        top, left = corner.clip(0, size - side)
        # With few subjects, a network would otherwise learn the colours of their shirts.
        order = rng.permutation(3)
        for name, field in whole.items():
            part = field[index, top : top + side, left : left + side]
            parts[name].append(part[..., order] if part.ndim == 3 else part)
    return {name: np.stack(each) for name, each in parts.items()}


def batches(corpus: Corpus, size: int, side: int, seed: int) -> Iterator[Tensors]:
    rng, random = np.random.default_rng(seed), torch.Generator().manual_seed(seed)
    order = endless(lightmill.Sampler(corpus, seed=seed))
    while True:
        batch = crops(corpus[list(islice(order, size))], side, rng)
        yield {"given": inputs(batch, random), "alpha": planes(batch["alpha"])}


def loss(network: MatteNet, batch: Tensors) -> Tensor:
    low, full = network.forward(batch["given"])
    truth = batch["alpha"]
    error = full.sigmoid() - truth
    # Cross-entropy still pulls where the sigmoid is flat and wrong; the absolute error does not.
    return (
        functional.binary_cross_entropy_with_logits(low, functional.avg_pool2d(truth, 4)) / 2
        + functional.binary_cross_entropy_with_logits(full, truth) / 2
        + error.abs().mean()
        + error.diff(dim=2).abs().mean()
        + error.diff(dim=3).abs().mean()
    )


def opened(args: argparse.Namespace, split: str) -> Corpus:
    fields = ["image", "alpha", "coarse_alpha"] + (["background"] if args.plate else [])
    whole = Corpus(args.corpus, split)
    if not len(whole):
        raise lightmill.DataError(
            f"{args.corpus}: the split '{split}' is empty; make it of more scenes and subjects"
        )
    if missing := [name for name in fields if name not in whole.fields]:
        raise lightmill.DataError(
            f"{args.corpus} lacks {', '.join(missing)}; make it with `lightmill gen portrait`, "
            "and for --plate add --set 'extra_fields=[background]'"
        )
    return Corpus(args.corpus, split, fields, threads=args.threads)


def scored(args: argparse.Namespace) -> list[int]:
    """Held-out samples, evenly spread. A mixture's pseudo-labels are no truth to score against."""
    corpus = Corpus(args.corpus, args.split)
    true = np.arange(len(corpus))
    if "pseudo_label" in corpus.fields:
        true = true[Corpus(args.corpus, args.split, "pseudo_label")[:]["pseudo_label"] == 0]
    if not true.size:
        raise lightmill.DataError(
            f"{args.corpus}: '{args.split}' has only pseudo-labels; mix it with a portrait corpus"
        )
    return list(
        map(int, true[np.linspace(0, true.size - 1, min(args.views, true.size), dtype=int)])
    )


def compare(
    network: MatteNet, held: Corpus, samples: list[int], picture: Path
) -> dict[str, Floats]:
    """Each model's errors, samples x metrics."""
    errors: dict[str, list[MatteErrors]] = defaultdict(list)
    columns: dict[str, list[Floats]] = defaultdict(list)
    for index in samples:
        batch = held[[index]]
        given = inputs(batch, torch.Generator().manual_seed(index))
        first, second = predict(network.mattes, given)[0].numpy()
        coarse, truth = given[0, 0].numpy(), planes(batch["alpha"])[0, 0].numpy()
        mattes = {
            COARSE: coarse,
            "the same, thresholded": coarse.round(),
            "first stage, enlarged": first,
            "both stages": second,
        }
        for name, matte in mattes.items():
            errors[name].append(lightmill.matte_score(matte, truth))
        if index in samples[len(samples) // 8 :: math.ceil(len(samples) / 4)]:
            shown = batch["image"][0] / 255, coarse, first, second, truth
            for title, tile in zip(COLUMNS, shown, strict=True):
                columns[title].append(tile)
    height, width = held.fields["alpha"].shape
    draw(picture, columns, width, height)
    return {name: np.array(each) for name, each in errors.items()}


def train(args: argparse.Namespace) -> None:
    if args.out.exists():
        raise lightmill.UsageError(f"{args.out} exists; name a new folder for --out")
    if args.seed < 0:
        raise lightmill.UsageError(f"--seed is {args.seed}; give 0 or more")
    corpus, held, samples = opened(args, "train"), opened(args, args.split), scored(args)
    size = corpus.fields["alpha"].shape
    if (side := min(args.crop, *size) // 4 * 4) < 36:
        raise lightmill.UsageError("--crop and the pictures' sides must be 36 pixels or more")
    args.out.mkdir(parents=True)
    torch.manual_seed(args.seed)
    network = MatteNet(args.channels, args.plate, math.prod(size))
    objective = Objective(network, lambda batch: loss(network, batch), rate=6e-3)
    fit([objective], batches(corpus, args.batch, side, args.seed), args.steps, bf16=args.bf16)
    network.save(args.out / "network.pt")
    errors = compare(network, held, samples, args.out / "predictions.png")
    results = {
        name: dict(zip(MatteErrors._fields, each.T.tolist(), strict=True))
        for name, each in errors.items()
    }
    record = {"options": vars(args), "device": DEVICE, "samples": samples, "results": results}
    encoded = json.dumps(record, default=str)
    (args.out / "results.json").write_text(encoded)
    rows = []
    for name, each in errors.items():
        wins = np.sum(each[:, 0] < errors[COARSE][:, 0])
        rows.append([name, *(f"{mean:.4g}" for mean in each.mean(0)), f"{wins} of {len(each)}"])
    head = ["Matte", "SAD", "MSE", "Gradient", "Connectivity", "Lower SAD than the input"]
    print(encoded if args.json else table(head, rows))


def apply(args: argparse.Namespace) -> None:
    network = load(args.network)
    if network.plate != (args.plates is not None):
        remedy = "with plates; give" if network.plate else "without plates; leave out"
        raise lightmill.UsageError(f"{args.network} was trained {remedy} --plates")
    names = sorted(path.name for path in args.images.iterdir() if path.suffix.lower() == ".png")
    if not names:
        raise lightmill.DataError(f"{args.images} has no PNG; `matte ensemble` takes other formats")
    if taken := [name for name in names if (args.mattes / name).exists()]:
        raise lightmill.UsageError(f"{args.mattes / taken[0]} exists; name a new folder")
    args.mattes.mkdir(parents=True, exist_ok=True)

    def view(path: Path, mode: str) -> Tensor:
        with Image.open(path) as picture:
            if picture.mode != mode:
                raise lightmill.DataError(
                    f"{path} is {picture.mode}, not 8-bit {mode}; `matte ensemble` converts it"
                )
            # Larger pictures shrink to the scale that the network knows.
            scale = min(1, math.sqrt(network.pixels / math.prod(picture.size)))
            width, height = (math.ceil(scale * side) for side in picture.size)
            return planes(np.asarray(picture.resize((width, height), Image.Resampling.BOX))[None])

    for name in names:
        image = view(args.images / name, "RGB")
        plate = resized(view(args.plates / name, "RGB"), image.shape[2:]) if args.plates else None
        alpha = predict(network.mattes, stacked(view(args.masks / name, "L"), image, plate))[0, 1]
        Image.fromarray((65535 * alpha.numpy()).round().astype(np.uint16)).save(args.mattes / name)


def options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, epilog=TRAIN)
    commands = parser.add_subparsers(dest="command", required=True)
    training = commands.add_parser("train", help="train, and score held-out samples", epilog=TRAIN)
    add = training.add_argument
    add("corpus", type=Path, help="of the portrait recipe, or a mixture with one")
    add("--plate", action="store_true", help="also take a clean plate, shifted and noisy")
    add("--seed", type=int, default=0, help="chooses the first weights and the samples")
    counts = [
        ("steps", 2000, "of the training"),
        ("batch", 8, "crops a step"),
        ("crop", 128, "a training crop's side, in pixels"),
        ("channels", 16, "of the network's first layer"),
        ("views", 256, "held-out samples to score"),
    ]
    add_training_options(training, counts)
    applying = commands.add_parser("apply", help="matte the views of an ensemble", epilog=APPLY)
    add = applying.add_argument
    add("network", type=Path, help="the network.pt that `train` wrote")
    add("images", type=Path, help="a folder of 8-bit RGB PNGs")
    add("masks", type=Path, help="a folder of 8-bit grey PNGs with the same names")
    add("mattes", type=Path, help="a folder for the answers")
    add("--plates", type=Path, help="a folder of clean plates, if it was trained with --plate")
    add("--threads", type=positive, default=torch.get_num_threads(), help="to compute with")
    return parser


def main() -> None:
    parser = options()
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    with explained(parser):
        (train if args.command == "train" else apply)(args)


if __name__ == "__main__":
    main()
