"""The three networks of the structure method."""

from scanmend.core.nets.unet import UNet

GEOMETRY = 7
"""The channels of `Raster.features`."""


class ShadowFinder(UNet):
    """Gives two logits a pixel: that it was hidden, and that there is a surface."""

    def __init__(self) -> None:
        super().__init__(GEOMETRY, 2, (16, 32, 64, 96, 128, 128))
