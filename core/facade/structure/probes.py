"""Every spot in a gap where a surface is proposed, and the choice among them."""

from dataclasses import dataclass, fields
from enum import IntEnum

import torch
from torch import Tensor

from scanmend.core.facade import images
from scanmend.core.facade.raster import Raster
from scanmend.core.facade.structure.columns import Columns
from scanmend.core.facade.structure.continuations import Continuations
from scanmend.core.facade.structure.votes import MODES, Votes

_LEAST_SUPPORT = 0.02
_SAME_DEPTH = 0.55
_LAYER_STEP = 1.25
_MOST_LAYERS = 12


class Kind(IntEnum):
    VOTED = 0
    CONTINUED = 1
    NEAREST = 2
    PLANE = 3
    LAYER = 4
    """Behind a voted front surface: a reveal, a soffit, or the wall behind a railing."""


@dataclass(frozen=True, eq=False)
class Probes:
    """(probes,) each."""

    gap: Tensor
    """Its row in the votes."""
    kind: Tensor
    depth: Tensor
    voter: Tensor
    """The voter that it is copied from, where it is VOTED or a LAYER."""
    source: Tensor
    source_depth: Tensor

    def __getitem__(self, rows: Tensor | slice) -> "Probes":
        if isinstance(rows, Tensor) and rows.dtype == torch.bool:
            rows = rows.nonzero()[:, 0]  # once, not for every field
        columns = (getattr(self, each.name) for each in fields(self))
        if isinstance(rows, slice):
            return Probes(*(column[rows] for column in columns))
        return Probes(*(images.rows_of(column, rows) for column in columns))

    def __len__(self) -> int:
        return len(self.gap)

    @property
    def is_copy(self) -> Tensor:
        return (self.kind == Kind.VOTED) | (self.kind == Kind.LAYER)


def propose_probes(raster: Raster, columns: Columns, votes: Votes, onward: Continuations) -> Probes:
    voted_depth, support, leader = votes.modes
    nearest = images.take(raster.nearest, votes.pixels)[None]
    own = images.take(torch.stack([raster.depth, raster.base]), votes.pixels)
    kinds = [Kind.VOTED] * MODES + [Kind.CONTINUED] * 4 + [Kind.NEAREST, Kind.PLANE]
    depth = torch.cat([voted_depth, onward.depth, own])
    source = torch.cat([votes.source.gather(1, leader.T).T, onward.source, nearest, nearest])
    voter = torch.cat([leader, leader[:1].expand(len(kinds) - MODES, -1)])
    is_new = torch.cat([support > _LEAST_SUPPORT, onward.state > 0, torch.ones_like(own).bool()])
    for slot in range(1, len(kinds)):
        is_new[slot] &= ~(is_new[:slot] & ((depth[:slot] - depth[slot]).abs() < _SAME_DEPTH)).any(0)
    gap, slot = is_new.T.nonzero().T
    source = source[slot, gap]
    kind, source_depth = gap.new_tensor(kinds)[slot], images.take(raster.depth, source)
    fronts = Probes(gap, kind, depth[slot, gap], voter[slot, gap], source, source_depth)
    parts = [fronts, *_layers_behind(fronts[fronts.kind == Kind.VOTED], columns)]
    return Probes(*(torch.cat([getattr(part, f.name) for part in parts]) for f in fields(Probes)))


def _layers_behind(last: Probes, columns: Columns) -> list[Probes]:
    """Step back through each source's points, one layer at a time."""
    layers = []
    for _ in range(_MOST_LAYERS):
        behind = last.source_depth + _LAYER_STEP
        start, count = columns.between(last.source, behind, behind + torch.inf)
        last, found = last[count > 0], columns.depth[start[count > 0]]
        kind, depth = torch.full_like(last.kind, Kind.LAYER), last.depth + found - last.source_depth
        layers.append(last := Probes(last.gap, kind, depth, last.voter, last.source, found))
    return layers


def choose_probes(probes: Probes, confidence: Tensor, lowest: float) -> Tensor:
    """Rows: each pixel's likeliest probe, then any that are not the same surface again."""
    left = (confidence >= lowest).nonzero()[:, 0]
    # A copy brings real detail with it, so it wins a near tie.
    left = left[(confidence + 0.03 * probes.is_copy)[left].argsort(descending=True, stable=True)]
    chosen, gaps = [left[:0]], int(probes.gap.max()) + 1
    while len(left):
        gap, depth = (images.rows_of(each, left) for each in (probes.gap, probes.depth))
        rank = torch.arange(len(left), device=left.device)
        first = rank.new_zeros(gaps).scatter_reduce(0, gap, rank, "amin", include_self=False)[gap]
        chosen.append(left[first == rank])
        left = left[(depth - images.rows_of(depth, first)).abs() > 0.9 * _LAYER_STEP]
    return torch.cat(chosen).sort().values
