"""A compact two-stage network for matting. Its tensors have their channels second."""

import pickle
from itertools import pairwise
from pathlib import Path

import torch
from loop import DEVICE
from networks import Layer
from torch import Tensor, nn
from torch.nn import functional

import lightmill


def resized(x: Tensor, size: tuple[int, ...]) -> Tensor:
    return functional.interpolate(x, size, mode="bilinear", antialias=size[0] < x.shape[2])


def stacked(mask: Tensor, image: Tensor, plate: Tensor | None) -> Tensor:
    return torch.cat(
        [resized(mask, image.shape[2:]), image, *([] if plate is None else [plate])], 1
    )


class MatteNet(nn.Module):
    """From what `stacked` gives to the logits of alpha: at a quarter of its size, and in full.

    `pixels` is how many the training pictures have, which fixes the scale that the network knows.
    """

    def __init__(self, width: int, plate: bool, pixels: int) -> None:
        super().__init__()
        self.width, self.plate, self.pixels = width, plate, pixels
        inputs, widths = 8 if plate else 4, [width, 2 * width, 2 * width, 3 * width]
        self.first = Layer(inputs, width, wraps=False)
        self.down = nn.ModuleList(Layer(a, b, stride=2, wraps=False) for a, b in pairwise(widths))
        self.up = nn.ModuleList(Layer(a + b, b, wraps=False) for a, b in pairwise(widths[::-1]))
        self.low = nn.Conv2d(width, 1, 1)
        self.detail = nn.Sequential(
            Layer(4 * inputs + width, width, wraps=False),
            Layer(width, width, wraps=False),
            nn.Conv2d(width, 4, 1),
            nn.PixelShuffle(2),
        )

    def forward(self, given: Tensor) -> tuple[Tensor, Tensor]:
        mask, colours = 2 * given[:, :1] - 1, 2 * given[:, 1:] - 1
        if self.plate:
            difference = (colours[:, :3] - colours[:, 3:]).abs().mean(1, keepdim=True)
            colours = torch.cat([colours, 4 * difference], 1)
        small = functional.avg_pool2d(torch.cat([mask, colours], 1), 4)
        x, skips = self.first(small.contiguous(memory_format=torch.channels_last)), []
        for layer in self.down:
            skips.append(x)
            x = layer(x)
        for layer in self.up:
            x = layer(torch.cat([functional.interpolate(x, skips[-1].shape[2:]), skips.pop()], 1))
        # Each stage corrects the one before, so an untrained network is near the mask.
        low = 3 * small[:, :1] + 3 * self.low(x).float()
        enlarged = resized(low, given.shape[2:])
        # Taking 2x2 pixels as one loses nothing, and spares the costliest layers.
        fine = functional.pixel_unshuffle(torch.cat([(enlarged / 2).tanh(), colours], 1), 2)
        x = torch.cat([fine.to(x.dtype), functional.interpolate(x, scale_factor=2)], 1)
        detail = self.detail(x.contiguous(memory_format=torch.channels_last))
        return low, enlarged + 3 * detail.float()

    def mattes(self, given: Tensor) -> Tensor:
        """Of pictures of any size: the first stage's alpha, enlarged, and then the second's."""
        height, width = given.shape[2:]
        low, full = self(functional.pad(given, (0, -width % 4, 0, -height % 4), "replicate"))
        alpha = torch.cat([resized(low.sigmoid(), full.shape[2:]), full.sigmoid()], 1)
        # A sigmoid never reaches 0 or 1, and would leave a haze over the whole picture.
        return (1.02 * alpha[..., :height, :width] - 0.01).clamp(0, 1)

    def save(self, path: Path) -> None:
        torch.save(([self.width, self.plate, self.pixels], self.state_dict()), path)


def load(path: Path) -> MatteNet:
    try:
        shape, weights = torch.load(path, "cpu")
        network = MatteNet(*shape)
        network.load_state_dict(weights)
    except (pickle.UnpicklingError, EOFError, RuntimeError, TypeError, ValueError) as error:
        message = f"{path} is not a matting network; name the network.pt that `train` wrote"
        raise lightmill.DataError(message) from error
    return network.to(DEVICE).eval()
