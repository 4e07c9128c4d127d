"""A residual U-Net, sized for two processor cores."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional


class Conv(nn.Module):
    """A convolution whose kernel is stored as a matrix, which is what Muon optimises."""

    def __init__(
        self, inputs: int, outputs: int, size: int = 3, stride: int = 1, gain: float = 1.0
    ) -> None:
        super().__init__()
        fan_in = size * size * inputs
        bound = gain * (3 / fan_in) ** 0.5
        self.weight = nn.Parameter(torch.empty(outputs, fan_in).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.size, self.stride = size, stride

    def forward(self, image: Tensor) -> Tensor:
        kernel = self.weight.view(len(self.bias), self.size, self.size, -1).permute(0, 3, 1, 2)
        padding = (self.size - self.stride + 1) // 2
        return functional.conv2d(image, kernel, self.bias, self.stride, padding)


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = Conv(width, width, gain=1.4), Conv(width, width, gain=0.2)

    def forward(self, image: Tensor) -> Tensor:
        return self.second(self.first(image).relu_()).add_(image)


class UNet(nn.Module):
    """Maps (batch, inputs, rows, columns) of any size to `outputs` channels of the same size.

    `widths` are the channels at 1/2, 1/4, ... of full size. There is no normalisation, so that a
    pixel's result depends on its surroundings alone, not on the tile or batch that it is in.
    """

    def __init__(self, inputs: int, outputs: int, widths: Sequence[int]) -> None:
        super().__init__()
        steps = zip((inputs, *widths), widths, (4, *[2] * len(widths)), strict=False)
        self.down = nn.ModuleList(
            nn.Sequential(Conv(a, b, size, stride=2), Residual(b)) for a, b, size in steps
        )
        self.bottom = Residual(widths[-1])
        self.narrow = nn.ModuleList(Conv(b, a, 1, gain=0.7) for a, b in pairwise(widths))
        self.up = nn.ModuleList(Residual(width) for width in widths[:-1])
        self.head = Conv(widths[0], 4 * outputs, 1, gain=0.3)

    def forward(self, image: Tensor) -> Tensor:
        rows, columns = image.shape[-2:]
        multiple = 2 ** len(self.down)
        padded = rows + -rows % multiple, columns + -columns % multiple
        # One copy both pads the image and puts its channels last, where convolutions are quickest.
        canvas = image.new_zeros(len(image), *padded, image.shape[1]).permute(0, 3, 1, 2)
        canvas[..., :rows, :columns] = image
        image = canvas
        skips = []
        for down in self.down:
            skips.append(image := down(image))
        image = self.bottom(skips.pop())
        for narrow, up in zip(list(self.narrow)[::-1], list(self.up)[::-1], strict=True):
            image = up(skips.pop() + functional.interpolate(narrow(image), scale_factor=2))
        return functional.pixel_shuffle(self.head(image), 2)[..., :rows, :columns]
