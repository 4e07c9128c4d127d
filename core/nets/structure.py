"""The three networks of the structure method."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from scanmend.core.nets.perceptron import perceptron
from scanmend.core.nets.unet import UNet

GEOMETRY = 7
"""The channels of `Raster.features`."""
EVIDENCE = 64
BRIEFING_IMAGE = 23
BRIEFING_PROBE = 41
_EMBEDDING = 12


class ShadowFinder(UNet):
    """Gives two logits a pixel: that it was hidden, and that there is a surface."""

    def __init__(self) -> None:
        super().__init__(GEOMETRY, 2, (16, 32, 64, 96, 128, 128))


class Chooser(nn.Module):
    """Turns (..., EVIDENCE) about a shift into the log odds of copying by it against refusing."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = perceptron(EVIDENCE, 64, 48, 1)

    def forward(self, evidence: Tensor) -> Tensor:
        first = cast(nn.Linear, self.layers[0])
        # The inputs are centred through the bias, which saves a pass over them.
        hidden = functional.linear(evidence, first.weight, first.bias - 0.4 * first.weight.sum(1))
        return 4 * self.layers[1:](hidden)[..., 0]


class Judge(nn.Module):
    """Looks at the wall with the votes painted in, then weighs each proposed spot."""

    def __init__(self) -> None:
        super().__init__()
        self.overview = UNet(BRIEFING_IMAGE, 1 + _EMBEDDING, (32, 48, 64, 96, 96))
        self.layers = perceptron(_EMBEDDING + BRIEFING_IMAGE + BRIEFING_PROBE, 96, 64, 2)

    def look(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """A second opinion on the shadow logits, and (batch, channels, rows, columns) context."""
        seen = self.overview(image)
        first_opinion = image[:, GEOMETRY].float().logit(0.02)
        return first_opinion + seen[:, 0], seen[:, 1:]

    def weigh(self, context: Tensor, image: Tensor, about: Tensor) -> tuple[Tensor, Tensor]:
        """For (probes, channels) rows: the logit that each lies on the true surface, and by how
        many pixels to move it back."""
        logit, nudge = self.layers(torch.cat([context.T, image.T, about.T]).T).float().T
        return 2 * logit, 0.7 * nudge.tanh()


class StructureNetworks(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.finder, self.chooser, self.judge = ShadowFinder(), Chooser(), Judge()
