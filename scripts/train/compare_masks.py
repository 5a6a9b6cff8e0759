"""Trains a network on each kind of mask, and scores each under every kind on held-out scenes."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
import torch
from experiment import Experiment, Floats, draw, options, run, spread, table
from loop import Objective, Tensors, predict
from networks import MapNet
from torch import Tensor

from lightmill import Batch, scores

Model = Callable[[Tensor], Tensor]
# By the test's mask and the model, then by seed, scene and figure.
Measured = dict[tuple[str, str], dict[int, list[dict[str, scores.Figure]]]]

# Each mask's config, and its cameras' sizes for each 16 rows of the map.
RIGS = {
    "original": ("envmapnet", {f"view{k}": (16, 16) for k in range(4)}),
    "single": ("front-only", {"front": (24, 32)}),
    "dual": ("dual-camera", {"front": (24, 32), "back": (24, 32)}),
}
SCORED_FIELDS = {"fields": ["input", "mask", "envmap", "target_scale", "target", "valid"]}
# With the digits that each is printed to.
FIGURES = {
    "psnr/whole/log": 2,
    "psnr/unseen/log": 2,
    "psnr/whole/srgb": 2,
    "psnr/unseen/srgb": 2,
    "ssim/whole/srgb": 3,
}


def rig(mask: str, height: int) -> tuple[str, dict[str, object]]:
    """A built-in config, its pictures scaled as its map is."""
    config, cameras = RIGS[mask]
    return config, {
        **{f"cameras.{k}.size": [x * height // 16 for x in size] for k, size in cameras.items()},
        "map.size": [2 * height, height],
        # Noise in the unseen texels serves an adversarial loss; here it would only slow learning.
        "encodings.noise": False,
        "extra_fields": [],
        "fields": ["input", "target", "valid"],
    }


def weights(valid: Tensor) -> Tensor:
    """Each texel's solid angle, up to a factor, or 0 where it is not valid."""
    rows = torch.arange(valid.shape[1], device=valid.device) + 0.5
    return (valid * torch.sin(rows * torch.pi / len(rows))[:, None])[..., None]


def objective(channels: int) -> Objective:
    network = MapNet(channels)

    def loss(batch: Tensors) -> Tensor:
        weight, error = weights(batch["valid"]), network(batch["input"]) - batch["target"]
        return torch.mean(weight * error.square()) / weight.mean()

    return Objective(network, loss)


def baselines(prior: Tensor) -> dict[str, Model]:
    """What needs no network, given the training targets' mean."""
    area = weights(torch.ones(1, *prior.shape[:2]))[0]
    colour = ((area * prior).sum((0, 1)) / area.sum()).expand_as(prior)
    level = float(radiance(colour.numpy()).mean())

    def seen_colour(inputs: Tensor) -> Tensor:
        linear = ((inputs[..., :3] + 1) / 2) ** 2.2
        seen = (weights(inputs[..., 3]) * linear).sum((1, 2), keepdim=True) + 1e-9
        # A camera hides the scene's brightness, so only the hue is taken from it.
        target = torch.log10(level * seen / seen.mean(3, keepdim=True) + 1) - 1
        return target.expand(-1, *prior.shape)

    return {
        "mean colour": lambda inputs: colour.expand(len(inputs), *prior.shape),
        "mean seen colour": seen_colour,
        "mean map": lambda inputs: prior.expand(len(inputs), *prior.shape),
    }


def radiance(target: Floats) -> Floats:
    """Undoes the logarithm. The true map's mean was 0.2, and a prediction is taken as it is."""
    return 10 ** (target + 1) - 1


def measure(model: Model, views: Batch) -> dict[str, scores.Figure]:
    """Each figure's mean over the views."""
    predicted = radiance(predict(model, views["input"]).numpy())
    truth = views["envmap"] * views["target_scale"][:, None, None, None]
    samples = [
        scores.score(guess, true, mask=seen, valid=valid, metrics="pixels", threads=1)
        for guess, true, seen, valid in zip(
            predicted, truth, views["mask"], views["valid"], strict=True
        )
    ]
    figures = {}
    for name in FIGURES:
        found = [sample[name] for sample in samples if name in sample]
        figures[name] = found[0]._replace(value=float(np.mean([each.value for each in found])))
    return figures


def report(experiment: Experiment, measured: Measured) -> None:
    results, rows = [], []
    for (mask, model), seeds in measured.items():
        rows.append([mask, model])
        for name, digits in FIGURES.items():
            values = [[scene[name].value for scene in scenes] for scenes in seeds.values()]
            rows[-1].append(spread(values, digits))
            figure = seeds[0][0][name]._replace(value=float(np.mean(values)))
            results.append({"tested": mask, "model": model, **figure._asdict(), "seeds": values})
    titles = ["{metric} {part}, {encoding}, peak {peak:g}".format(**each) for each in results]
    text = table(["Tested on", "Model", *titles[: len(FIGURES)]], rows)
    experiment.report(results, f"{text}\n\nBy solid angle; ± is the standard deviation over seeds.")


def shown(target: Floats) -> Floats:
    return np.asarray((2 * radiance(target).clip(0)) ** (1 / 2.2))


def compare(experiment: Experiment) -> None:
    args = experiment.args
    rigs = {mask: rig(mask, args.height) for mask in RIGS}
    plain = baselines(torch.from_numpy(experiment.prior(*rigs["single"], "target")))
    models = {name: [model] for name, model in plain.items()}
    for mask in RIGS:
        models[f"trained on {mask}"] = [
            experiment.train(mask, seed, lambda: objective(args.channels), *rigs[mask])
            for seed in range(args.seeds)
        ]
    measured: Measured = defaultdict(lambda: defaultdict(list))
    columns: dict[str, list[Floats]] = defaultdict(list)
    for mask, (config, settings) in rigs.items():
        for views in experiment.held_out(config, settings | SCORED_FIELDS):
            for name, seeds in models.items():
                for seed, model in enumerate(seeds):
                    measured[mask, name][seed].append(measure(model, views))
            if mask == "original":
                columns["truth"].append(shown(views["target"][0]))
            guess = predict(models[f"trained on {mask}"][0], views["input"][:1])
            columns[f"{mask}: input"].append((views["input"][0, ..., :3] + 1) / 2)
            columns[f"{mask}: predicted"].append(shown(guess[0].numpy()))
    report(experiment, measured)
    draw(args.out / "predictions.png", columns)


def main() -> None:
    parser = options(__doc__, steps=1500)
    parser.add_argument(
        "--height", type=int, choices=[16, 32, 64, 128], default=32, help="of the maps (default 32)"
    )
    run(parser, compare)


if __name__ == "__main__":
    main()
