"""The generator and discriminator of Chen et al. 2020."""

from torch import nn

from scanmend.core.nets.unet import Conv, UNet

INPUTS = 15
"""Geometry (7), colour (3), then the nearest measured pixel's colour (3), relief and distance."""
NEAREST_CHANNELS = slice(10, 15)
OUTPUTS = 4
"""The logits of occupancy, red, green and blue."""


class Generator(UNet):
    def __init__(self) -> None:
        super().__init__(INPUTS, OUTPUTS, (16, 32, 48, 64, 96, 96))


class PatchDiscriminator(nn.Sequential):
    """Judges 46-pixel patches of a filled image, given the measured occupancy."""

    def __init__(self) -> None:
        layers: list[nn.Module] = []
        for inputs, outputs in ((OUTPUTS + 1, 16), (16, 32), (32, 64)):
            layers += [Conv(inputs, outputs, 4, stride=2), nn.LeakyReLU(0.2, inplace=True)]
        super().__init__(*layers, Conv(64, 1, 3))
