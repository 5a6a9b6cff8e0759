"""A compact conditional U-Net for frontal frames, and its adversary. Channels are second."""

from itertools import pairwise

import torch
from networks import Layer
from torch import Tensor, nn
from torch.nn import functional

CODE = 48


class FrontalNet(nn.Module):
    """From the conditioning and then a window of head-worn frames, stacked, to the frontal frame.

    The two cameras show the mouth in different places, so no skip could carry it across. The U-Net
    runs on the conditioning, and a code of the head-worn frames scales and shifts each of its steps
    up. Values are in 0..1, and sides are multiples of 32.
    """

    def __init__(self, width: int, window: int) -> None:
        super().__init__()
        widths = [width, 2 * width, 3 * width, 4 * width, 4 * width]
        self.worn = nn.Sequential(
            nn.AdaptiveAvgPool2d(64),
            *(Layer(a, b, 2, wraps=False) for a, b in pairwise([3 * window, *widths[:4]])),
            nn.Flatten(),
            nn.Linear(4 * 4 * widths[3], CODE),
            nn.Tanh(),
        )
        self.first = Layer(4 * 3 + 2, width, wraps=False)
        self.down = nn.ModuleList(Layer(a, b, 2, wraps=False) for a, b in pairwise(widths))
        self.up = nn.ModuleList(Layer(a + b, b, wraps=False) for a, b in pairwise(widths[::-1]))
        self.steer = nn.ModuleList(nn.Linear(CODE, 2 * each) for each in widths[:0:-1])
        self.last = nn.Conv2d(width, 4 * 3, 1)
        # Each 2x2 block starts even; otherwise a short training leaves a chequered pattern.
        for parameter in self.last.parameters():
            parameter.data = parameter.data[::4].repeat_interleave(4, 0) / 4

    def forward(self, given: Tensor) -> Tensor:
        given = 2 * given - 1
        code = self.worn(given[:, 3:].contiguous(memory_format=torch.channels_last))
        x = functional.pixel_unshuffle(given[:, :3], 2)
        # The shoulders lie where the conditioning is blank, so it must know where it is.
        ramps = (torch.linspace(-1, 1, side, device=x.device) for side in x.shape[2:])
        places = torch.stack(torch.meshgrid(*ramps, indexing="ij")).expand(len(x), -1, -1, -1)
        x = self.first(torch.cat([x, places], 1).contiguous(memory_format=torch.channels_last))
        skips = []
        for layer in self.down:
            skips.append(x)
            x = layer(x)
        for layer, steer in zip(self.up, self.steer, strict=True):
            scale, shift = steer(code)[..., None, None].chunk(2, 1)
            x = functional.interpolate(x * (1 + scale) + shift, scale_factor=2)
            x = layer(torch.cat([x, skips.pop()], 1))
        return functional.pixel_shuffle(self.last(x), 2).float()


def patch_critic(width: int) -> nn.Module:
    """From the conditioning and a frontal frame, stacked, to how real each patch looks."""
    layers: list[nn.Module] = []
    for a, b in pairwise([6, width, 2 * width, 3 * width]):
        layers += (
            nn.utils.parametrizations.spectral_norm(nn.Conv2d(a, b, 4, 2, 1)),
            nn.LeakyReLU(0.2),
        )
    return nn.Sequential(*layers, nn.Conv2d(3 * width, 1, 3, padding=1))
