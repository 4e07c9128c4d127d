"""Which pixels can be believed: the measured ones, and the empty ones that nothing hid."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from scanmend.core.facade import images
from scanmend.core.facade.raster import Raster, bell
from scanmend.core.nets.device import in_half_precision
from scanmend.core.nets.structure import ShadowFinder

_WORTH_A_LOOK = 0.15
_AT_SHADOW_EDGE = 0.6
_WIDE_GAP = 2.3
"""From a measured point, in spacings."""
_CROWDED = 0.38


@dataclass(frozen=True, eq=False)
class KnownWall:
    raster: Raster
    shadow: Tensor
    """The probability that a pixel was hidden; 0 where it is measured."""
    expected: Tensor
    """The probability of a surface, judged from the surroundings alone."""

    @classmethod
    def of(cls, raster: Raster, finder: ShadowFinder) -> "KnownWall":
        image = raster.features()
        with in_half_precision(image):
            logits = finder(image[None])
        shadow, expected = logits[0].float().sigmoid()
        return cls(raster, shadow * ~raster.occupied, expected.masked_fill(raster.occupied, 1))

    @cached_property
    def trust(self) -> Tensor:
        """From 0 to 1. A pixel at a shadow's edge may be only half measured."""
        measured = 1 - (1 - _AT_SHADOW_EDGE) * images.dilate(self.shadow > 0.5)
        return torch.where(self.raster.surface, measured, (1 - self.shadow).square())

    @cached_property
    def open_to_repair(self) -> Tensor:
        """The possible shadows, with a rim of measured pixels to join them to."""
        return images.dilate(self._without_specks(self.shadow > _WORTH_A_LOOK))

    @cached_property
    def density(self) -> Tensor:
        """Points a pixel on flat, unshaded surface, carried into the gaps."""
        return self._on_plain_surface(self.raster.surface)

    @cached_property
    def density_where_occupied(self) -> Tensor:
        return self._on_plain_surface(self.raster.occupied)

    def _on_plain_surface(self, counted: Tensor) -> Tensor:
        raster = self.raster
        is_odd = ~raster.surface | (self.shadow > 0.5) | (raster.back - raster.depth > 1)
        weights = (~images.dilate(is_odd) + 0.01) * counted
        return images.spread(raster.count[None], weights, 16, 0.05)[0]

    def worth_filling(self, is_hidden: Tensor) -> Tensor:
        """With the measured pixels at each shadow's edge, which may lack part of their points."""
        is_hidden = self._without_specks(is_hidden)
        return is_hidden | images.dilate(is_hidden) & self.raster.occupied

    def _without_specks(self, is_hidden: Tensor) -> Tensor:
        """Specks are no wider than the gaps between the scan's own points."""
        crowd = images.box_sums(is_hidden.float(), 5) / 25
        is_wide = self.raster.distance * self.density.sqrt() > _WIDE_GAP
        return is_hidden & images.dilate(is_hidden & (is_wide | (crowd > _CROWDED)))

    @cached_property
    def edges(self) -> Tensor:
        """From 0 to 1: outlines and steps in depth, by which one place is told from another."""
        surface, depth = self.raster.surface.float(), self.raster.depth
        edges = torch.zeros_like(depth)
        for axis in (0, 1):
            length = max(depth.shape[axis] - 2, 0)
            (s0, d0, t0), (s1, d1, t1) = (
                [image.narrow(axis, start, length) for image in (surface, depth, self.trust)]
                for start in (0, depth.shape[axis] - length)
            )
            step = (s0 - s1).abs() + s0 * s1 * (1 - bell(d0 - d1, 1.0))
            edges.narrow(axis, 1, length).add_(step * torch.minimum(t0, t1))
        return edges.clamp_(max=1)
