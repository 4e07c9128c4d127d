"""Each gap pixel's best sources, weighted by the chooser, and the depths that they agree on."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from scanmend.core.facade import images
from scanmend.core.facade.raster import bell
from scanmend.core.facade.structure.evidence import CELL, gather_evidence
from scanmend.core.facade.structure.known import KnownWall
from scanmend.core.facade.structure.shifts import Shifts
from scanmend.core.nets.device import in_half_precision
from scanmend.core.nets.structure import Chooser

VOTERS = 12
MODES = 3
_PIXELS_AT_ONCE = 16_384
_NO_CHANCE = -30.0


@dataclass(frozen=True, eq=False)
class Votes:
    """(pixels, voters) unless noted. The weight that is short of 1 is the chooser's refusal."""

    pixels: Tensor
    """(pixels,) flat numbers, rising."""
    shifts: Shifts
    shift: Tensor
    """(cells, voters) rows of `shifts`."""
    source: Tensor
    """The measured pixel at or beside where the shift leads."""
    weight: Tensor
    solid: Tensor
    """The weight if the source is a surface, else 0."""
    dense: Tensor
    """The weight if the source holds a point, else 0."""
    depth: Tensor
    offsets: Tensor
    """(cells, voters, looks)."""
    cell: Tensor
    """(pixels,) rows of `shift` and `offsets`."""

    @cached_property
    def modes(self) -> tuple[Tensor, Tensor, Tensor]:
        """(modes, pixels) depth, support and leading voter, the best supported first."""
        parts = map(_modes, self.solid.split(_PIXELS_AT_ONCE), self.depth.split(_PIXELS_AT_ONCE))
        depth, support, leader = (torch.cat(each, 1) for each in zip(*parts, strict=True))
        return depth, support, leader


def _modes(left: Tensor, voted: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    # Voters first: sums along rows as short as twelve are several times slower.
    left, voted, found = left.T.contiguous(), voted.T.contiguous(), []
    for _ in range(MODES):
        leader = left.max(0, keepdim=True).indices
        lead = voted.gather(0, leader)
        apart = voted - lead
        agreeing = left * bell(apart, 0.8)
        support = agreeing.sum(0)
        found.append((lead[0] + (agreeing * apart).sum(0) / (support + 1e-9), support, leader[0]))
        left = left * (apart.abs() > 0.8)
    depth, support, leader = map(torch.stack, zip(*found, strict=True))
    order = support.argsort(dim=0, descending=True)
    return depth.gather(0, order), support.gather(0, order), leader.gather(0, order)


def cells_of(pixels: Tensor, columns: int) -> tuple[Tensor, Tensor]:
    """The flat numbers of the cells that hold these pixels, and each pixel's place among them."""
    cell = pixels // columns // CELL * -(-columns // CELL) + pixels % columns // CELL
    is_used = torch.bincount(cell) > 0
    return is_used.nonzero()[:, 0], is_used.cumsum(0)[cell] - 1


def collect_votes(wall: KnownWall, shifts: Shifts, pixels: Tensor, chooser: Chooser) -> Votes:
    raster, shape = wall.raster, wall.raster.grid.shape
    cells, cell = cells_of(pixels, shape[1])
    judged = []
    for part in gather_evidence(wall, shifts, cells):
        with in_half_precision(cells):
            logits = chooser(part.features).float()
        judged.append((part.for_every_pair(logits, _NO_CHANCE), part.usable, part.offsets))
    logits, usable, offsets = map(torch.cat, zip(*judged, strict=True))
    best = (logits + (usable + 1e-6).log()).T.contiguous().topk(VOTERS, dim=1).indices
    pair = best * len(cells) + torch.arange(len(cells), device=best.device)[:, None]
    offsets = images.rows_of(offsets.flatten(0, 1), pair)
    odds = images.take(logits, pair).clamp(max=30).exp()

    voters = shifts[best].select(cell)
    row, column = (pixels // shape[1]).int()[:, None], (pixels % shape[1]).int()[:, None]
    source, inside = voters.sources(row, column, shape)
    weight = images.rows_of(odds, cell) * images.take(wall.trust, source) * inside
    weight /= weight.sum(1, keepdim=True) + 1
    depth = images.take(raster.relief, source) + images.take(raster.base, pixels)[:, None]
    return Votes(
        pixels,
        shifts,
        best,
        images.take(raster.nearest, source),
        weight,
        weight * images.take(raster.surface, source),
        weight * images.take(raster.occupied, source),
        depth + images.rows_of(offsets[:, :, 0].contiguous(), cell),
        offsets[:, :, 1:].contiguous(),
        cell,
    )
