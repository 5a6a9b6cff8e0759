"""Two compact networks for lighting. Like lightmill's fields, they have their channels last."""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional


class Layer(nn.Module):
    """A 3x3 convolution, normalised and rectified, that wraps around a map's seam."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1, wraps: bool = True) -> None:
        super().__init__()
        self.wraps = wraps
        self.convolve = nn.Conv2d(inputs, outputs, 3, stride, (1, 0 if wraps else 1), bias=False)
        self.normalise = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        # The front camera looks straight at the seam, so zero padding would be unfair to it.
        if self.wraps:
            x = torch.cat([x[..., -1:], x, x[..., :1]], 3)
        return functional.relu(self.normalise(self.convolve(x)))


class MapNet(nn.Module):
    """From `input` to `target`: an encoder and a decoder with skips, in EnvMapNet's manner.

    The map's height is a multiple of 16.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        widths = [width, 3 * width // 2, 2 * width, 2 * width]
        self.first = Layer(4 * 4 + 1, width)
        self.down = nn.ModuleList(Layer(a, b, stride=2) for a, b in pairwise(widths))
        self.context = nn.Conv2d(widths[-1], widths[-1], 1)
        self.up = nn.ModuleList(Layer(a + b, b) for a, b in pairwise(widths[::-1]))
        self.last = nn.Conv2d(width, 4 * 3, 1)
        # Each 2x2 block starts even; otherwise a short training leaves a chequered pattern.
        for parameter in self.last.parameters():
            parameter.data = parameter.data[::4].repeat_interleave(4, 0)

    def forward(self, partial: Tensor) -> Tensor:
        # Taking 2x2 texels as one loses nothing, and spares the costliest layers.
        x = functional.pixel_unshuffle(partial.permute(0, 3, 1, 2), 2)
        latitude = torch.linspace(1, -1, x.shape[2], device=x.device)[:, None].expand_as(x[:, :1])
        x = self.first(torch.cat([x, latitude], 1).contiguous(memory_format=torch.channels_last))
        skips = []
        for layer in self.down:
            skips.append(x)
            x = layer(x)
        x = x + self.context(x.mean((2, 3), keepdim=True))
        for layer in self.up:
            x = layer(torch.cat([functional.interpolate(x, scale_factor=2), skips.pop()], 1))
        # The layers give log radiance, where dim texels are as far apart as bright ones.
        log_radiance = functional.pixel_shuffle(self.last(x), 2).float() + math.log(0.1)
        return (functional.softplus(log_radiance) / math.log(10) - 1).permute(0, 2, 3, 1)


class LightNet(nn.Module):
    """From a 64x64 picture to the log of each texel's share of the light, on a 64x64 map."""

    def __init__(self, width: int, log_prior: Tensor) -> None:
        super().__init__()
        widths = [3, width // 2, width, width, 2 * width]
        self.layers = nn.Sequential(
            *(Layer(a, b, stride=2, wraps=False) for a, b in pairwise(widths)),
            nn.Flatten(),
            nn.Dropout(0.5),
            nn.Linear(4 * 4 * widths[-1], 4 * 4 * width),
            nn.Unflatten(1, (width, 4, 4)),
            nn.Upsample(scale_factor=2),
            Layer(width, width),
            nn.Upsample(scale_factor=2),
            Layer(width, width // 2),
            nn.Conv2d(width // 2, 1, 1),
        )
        self.log_prior = nn.Buffer(log_prior)

    def forward(self, picture: Tensor) -> Tensor:
        coarse = self.layers(picture.permute(0, 3, 1, 2) / 127.5 - 1).float()
        logits = functional.interpolate(coarse, scale_factor=4, mode="bilinear")[:, 0]
        return functional.log_softmax((logits + self.log_prior).flatten(1), 1).view_as(logits)
