"""A U-Net of partial convolutions (Liu et al. 2018), which read only the pixels outside a mask."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from scanmend.core.nets.unet import Conv

CHANNELS = 4
"""Occupancy, red, green and blue: given from -1 to 1, and returned as logits."""
_WIDTHS = (16, 32, 48, 64, 96, 96, 96)

Masked = tuple[Tensor, Tensor]
"""An image that is zero where it is not valid, and its one-channel mask of the valid pixels."""


class PartialConv(nn.Module):
    """Scales each sum up for the inputs that it lacks. A result is valid if any of them was."""

    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.conv = Conv(inputs, outputs, size, stride, gain=1.3)

    def forward(self, *sources: Masked) -> Masked:
        """Convolve the sources' channels together."""
        image = torch.cat([image for image, _ in sources], 1)
        valid = torch.stack([mask * part.shape[1] for part, mask in sources]).sum(0)
        size, stride = self.conv.size, self.conv.stride
        share = functional.avg_pool2d(valid / image.shape[1], size, stride, (size - 1) // 2)
        mask = (share > 0).float()
        summed = self.conv(image)
        bias = self.conv.bias.to(summed.dtype)[:, None, None]
        scale = (mask / share.clamp(min=1e-6)).to(summed.dtype)
        result = torch.addcmul(bias * mask.to(summed.dtype), summed - bias, scale)
        return functional.leaky_relu_(result, 0.1), mask


class PartialConvNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            PartialConv(a, b, 4, stride=2) for a, b in pairwise((CHANNELS, *_WIDTHS))
        )
        self.up = nn.ModuleList(PartialConv(a + b, a) for a, b in pairwise(_WIDTHS))
        self.head = Conv(_WIDTHS[0], 4 * CHANNELS, 1, gain=0.3)

    def forward(self, image: Tensor, valid: Tensor) -> Tensor:
        """Paint a (batch, CHANNELS, rows, columns) image of any size from its `valid` pixels."""
        rows, columns = image.shape[-2:]
        multiple = 2 ** len(self.down)
        padding = (0, -columns % multiple, 0, -rows % multiple)
        image, valid = (functional.pad(each, padding) for each in (image * valid, valid))
        levels = [(image.contiguous(memory_format=torch.channels_last), valid)]
        for down in self.down:
            levels.append(down(levels[-1]))
        level = levels.pop()
        for up in list(self.up)[::-1]:
            enlarged = tuple(functional.interpolate(each, scale_factor=2) for each in level)
            level = up(enlarged, levels.pop())
        return functional.pixel_shuffle(self.head(level[0]), 2)[..., :rows, :columns]
