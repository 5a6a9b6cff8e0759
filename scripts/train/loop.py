"""The training loop that every example shares. It knows no model, data or loss."""

import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

Tensors = dict[str, Tensor]
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Objective(NamedTuple):
    """A module, and the loss that trains it and no other."""

    module: nn.Module
    loss: Callable[[Tensors], Tensor]
    rate: float = 3e-3
    betas: tuple[float, float] = (0.9, 0.99)


def tensors(batch: Mapping[str, Any]) -> Tensors:
    return {name: torch.as_tensor(array, device=DEVICE) for name, array in batch.items()}


def fit(
    objectives: Sequence[Objective],
    batches: Iterable[Mapping[str, Any]],
    steps: int,
    *,
    bf16: bool = False,
    name: str = "train",
) -> Tensor:
    """Trains on `steps` batches, and returns the losses, steps x objectives.

    Objectives take turns on each batch, so an adversary is a second one. A loss may leave tensors
    in the batch for those after it. The modules end on DEVICE, ready to predict.
    """
    modules = nn.ModuleList(objective.module for objective in objectives).train()
    modules.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimisers = [
        torch.optim.AdamW(each.module.parameters(), each.rate, each.betas, fused=True)
        for each in objectives
    ]
    losses, given = torch.zeros(steps, len(objectives)), iter(batches)
    period = math.ceil(steps / 5)
    for step in range(steps):
        if (arrays := next(given, None)) is None:
            raise ValueError(f"{name}: the batches ran out at step {step}; repeat them")
        batch = tensors(arrays)
        # Up over the first twentieth of the steps, and from there down towards 0.
        pace = min(20 * (step + 1) / steps, 1 - step / steps)
        for index, (objective, optimiser) in enumerate(zip(objectives, optimisers, strict=True)):
            with torch.autocast(DEVICE.type, torch.bfloat16, enabled=bf16):
                loss = objective.loss(batch)
            losses[step, index] = loss.item()
            if not losses[step, index].isfinite():
                raise FloatingPointError(f"{name}: the loss is {loss} at step {step}")
            optimiser.zero_grad()
            trained = [each for each in objective.module.parameters() if each.requires_grad]
            torch.autograd.backward(loss, inputs=trained)
            optimiser.param_groups[0]["lr"] = pace * objective.rate
            optimiser.step()
        if (step + 1) % period == 0:
            recent = ", ".join(f"{x:.4g}" for x in losses[step + 1 - period : step + 1].mean(0))
            print(f"{name}: step {step + 1} of {steps}, loss {recent}", file=sys.stderr)
    modules.eval()
    return losses


@torch.no_grad()
def predict(model: Callable[[Tensor], Tensor], inputs: Any, batch_size: int = 64) -> Tensor:
    """The model's outputs, on the CPU. It is handed the inputs alone, so no label can leak."""
    batches = torch.split(torch.as_tensor(inputs), batch_size)
    return torch.cat([model(batch.to(DEVICE)).cpu() for batch in batches])
