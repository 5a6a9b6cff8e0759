"""Trains a network to say where the light comes from, and scores it on held-out scenes."""

from collections import defaultdict

import torch
from experiment import Experiment, Floats, draw, options, run, spread, table
from loop import Objective, Tensors, predict
from networks import LightNet
from torch import Tensor

CONFIG = "light-map"
SETTINGS = {
    "extra_fields": [],
    "map.size": "128x64",
    "fields": ["back/image", "light_map", "valid"],
}


def valid_shares(batch: Tensors) -> tuple[Tensor, Tensor]:
    """The true shares among the valid texels, and which those are."""
    # `valid` has the size of `envmap`, which is twice as wide.
    valid = torch.unflatten(batch["valid"], 2, (-1, 2)).amin(3) > 0
    shares = batch["light_map"] * valid
    return shares / shares.sum((1, 2), keepdim=True).clamp(min=1e-30), valid


def cross_entropy(log_shares: Tensor, batch: Tensors) -> Tensor:
    """Of each sample, in nats. What is predicted where the truth is not valid does not count."""
    shares, valid = valid_shares(batch)
    total = log_shares.masked_fill(~valid, -1e4).logsumexp((1, 2), keepdim=True)
    return -(shares * (log_shares - total)).sum((1, 2))


def logarithm(shares: Tensor) -> Tensor:
    return shares.clamp(min=1e-12).log()


def compare(experiment: Experiment) -> None:
    args = experiment.args
    prior = logarithm(torch.from_numpy(experiment.prior(CONFIG, SETTINGS, "light_map")))

    def objective() -> Objective:
        network = LightNet(args.channels, prior)
        return Objective(network, lambda b: cross_entropy(network(b["back/image"]), b).mean())

    networks = [experiment.train(CONFIG, s, objective, CONFIG, SETTINGS) for s in range(args.seeds)]
    even = torch.sin((torch.arange(64) + 0.5) * torch.pi / 64)[:, None].expand(64, 64)
    even = even / even.sum()
    nats: dict[str, list[list[float]]] = defaultdict(list)
    columns: dict[str, list[Floats]] = defaultdict(list)
    for views in experiment.held_out(CONFIG, SETTINGS):
        batch = {name: torch.from_numpy(array) for name, array in views.items()}
        guesses = {
            "even light": [even.log()[None]],
            "prior only": [prior[None]],
            "network": [predict(network, views["back/image"]) for network in networks],
            "the truth itself": [logarithm(batch["light_map"])],
        }
        columns["input"].append(views["back/image"][0] / 255)
        for name, seeds in guesses.items():
            nats[name].append([cross_entropy(each, batch).mean().item() for each in seeds])
            columns[name].append((seeds[0][0].exp() / even / 8).sqrt().numpy())
    by_seed = {name: list(zip(*scenes, strict=True)) for name, scenes in nats.items()}
    results = [
        {"model": name, "metric": "cross-entropy", "unit": "nats", "seeds": seeds}
        for name, seeds in by_seed.items()
    ]
    rows = [[name, spread(seeds, 3)] for name, seeds in by_seed.items()]
    experiment.report(results, table(["Model", "Cross-entropy, nats"], rows))
    draw(args.out / "predictions.png", columns)


def main() -> None:
    run(options(__doc__, steps=2000), compare)


if __name__ == "__main__":
    main()
