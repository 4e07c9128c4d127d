"""How well each shift matches the measured surroundings of each cell of a wall."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from scanmend.core.facade import images
from scanmend.core.facade.raster import bell, squash
from scanmend.core.facade.structure.known import KnownWall
from scanmend.core.facade.structure.shifts import Shifts

CELL = 4
SAMPLES = ((1, 1), (0, 2), (2, 3), (3, 0))
"""The pixels of a cell that are compared: one in each of its rows and columns."""

_WHOLE = 1 << 12
# Block (rows, columns) in cells, and whether the window spans three such blocks each way. A strip
# says that whole rows or columns are alike, which holds deep inside a large shadow too.
_WINDOWS = (
    ((1, 1), (3, 3)),
    ((2, 2), (3, 3)),
    ((4, 4), (3, 3)),
    ((12, 12), (3, 3)),
    ((_WHOLE, _WHOLE), (1, 1)),
    ((1, 8), (1, 3)),
    ((1, _WHOLE), (1, 1)),
    ((8, 1), (3, 1)),
    ((_WHOLE, 1), (1, 1)),
)
_SHIFTS_AT_ONCE = 4
_LEAST_USABLE = 0.01


@dataclass(frozen=True, eq=False)
class Evidence:
    features: Tensor
    """(pairs, features) for the chooser."""
    pairs: Tensor
    """Flat places in `usable`: those where enough of the source is known to be worth weighing."""
    usable: Tensor
    """(shifts, cells): how much of the source cell is known."""
    offsets: Tensor
    """(shifts, cells, 1 + looks): what to add to the source's relief and looks to fit in here."""

    def for_every_pair(self, values: Tensor, otherwise: float) -> Tensor:
        """(pairs, ...) values as (shifts, cells, ...)."""
        whole = values.new_full((self.usable.numel(), *values.shape[1:]), otherwise)
        return whole.index_copy_(0, self.pairs, values).unflatten(0, self.usable.shape)


def gather_evidence(wall: KnownWall, shifts: Shifts, cells: Tensor) -> Iterator[Evidence]:
    """For the flat-numbered `cells`, a few shifts at a time so that the work stays in cache."""
    raster, shape = wall.raster, wall.raster.grid.shape
    layers = [wall.trust, raster.surface, raster.relief, wall.edges, raster.brightness]
    table = torch.cat([torch.stack(layers), raster.looks])
    row, column = sample_positions(shape, cells.device)
    here = images.take(table, row * shape[1] + column)[:, None]
    expected = images.take(images.block_sums(wall.expected[None], CELL)[0], cells) / CELL**2
    cell_row, cell_column = cells // column.shape[2], cells % column.shape[2]
    windows = list(_window_places(cell_row, cell_column, (row.shape[1], column.shape[2])))

    for start in range(0, len(shifts.rows), _SHIFTS_AT_ONCE):
        some = shifts[start : start + _SHIFTS_AT_ONCE]
        source, inside = some[:, None, None, None].sources(row, column, shape)
        there = images.take(table[:5], source)
        there[0] *= inside
        totals, agreeing = _compare(here[:5], there)
        looks = here[5:, :, 0] - images.take(table[5:], source[:, 0])
        differences = torch.cat([here[2:3, :, 0] - there[2:3, :, 0], looks]).transpose(0, 1)
        offsets = images.spread(differences, agreeing[:, :1], 3, stiffness=0.3)

        at_source = images.take(there[:4].sum(2), cells) / len(SAMPLES)
        pairs = (at_source[0] > _LEAST_USABLE).flatten().nonzero()[:, 0]
        shift, cell = pairs // len(cells), pairs % len(cells)
        known, surface, relief, edges = images.take(at_source, pairs)
        each, likely = some.select(shift), images.rows_of(expected, cell)
        across = (
            each.columns + (each.direction - 1) * images.rows_of(cell_column, cell) * CELL
        ).abs()
        up = each.rows.abs()
        own = [known, surface, squash(relief) * surface, edges, likely, (surface - likely).abs()]
        own += [each.direction < 0, squash(up), squash(across), squash((up + across) / 40)]
        features = torch.cat([*_windowed(totals, windows, shift, cell), torch.stack(own)])
        yield Evidence(features.T, pairs, at_source[0], images.take(offsets, cells).transpose(1, 2))


def sample_positions(shape: tuple[int, int], device: torch.device) -> tuple[Tensor, Tensor]:
    """Rows (samples, cell rows, 1) and columns (samples, 1, cell columns) to compare."""
    within = torch.tensor(SAMPLES, dtype=torch.int32, device=device)
    starts = (torch.arange(0, length, CELL, dtype=torch.int32, device=device) for length in shape)
    row, column = ((within[:, a, None] + s).clamp(max=shape[a] - 1) for a, s in enumerate(starts))
    return row[:, :, None], column[:, None, :]


def _compare(here: Tensor, there: Tensor) -> tuple[Tensor, Tensor]:
    """Sums for each cell, (6, shifts, rows, columns), and the samples that agree in depth."""
    known = here[0] * there[0]
    solid = known * here[1] * there[1]
    agreeing = solid * bell(here[2] - there[2], 1.0)
    terms = (
        known,
        known * (here[1] - there[1]).abs_(),
        solid - agreeing,
        solid * (here[4] - there[4]).abs_().clamp_(max=2),
        known * torch.maximum(here[3], there[3]),
        known * torch.minimum(here[3], there[3]),
    )
    return torch.stack([term.sum(1) for term in terms]), agreeing


def _window_places(row: Tensor, column: Tensor, shape: tuple[int, int]) -> Iterator[Tensor]:
    """For each window, the flat number of each cell's block."""
    for (tall, wide), _ in _WINDOWS:
        yield (row // tall * -(-shape[1] // wide) + column // wide).int()


def _windowed(totals: Tensor, places: list[Tensor], shift: Tensor, cell: Tensor) -> list[Tensor]:
    """For each window, (6, pairs): its support, four rates, and how well edges match."""
    terms, count, height, width = totals.shape
    totals = totals.view(1, -1, height, width).contiguous(memory_format=torch.channels_last)
    features, shift = [], shift.int()
    for ((tall, wide), span), place in zip(_WINDOWS, places, strict=True):
        block = min(tall, height), min(wide, width)
        sums = totals
        if block != (1, 1):
            sums = functional.avg_pool2d(sums, block, ceil_mode=True, divisor_override=1)
        sums = functional.avg_pool2d(
            sums, span, 1, (span[0] // 2, span[1] // 2), divisor_override=1
        )
        sums = sums[0].contiguous().view(terms, count, -1)
        most = min(len(SAMPLES) * block[0] * block[1] * span[0] * span[1], 20_000)
        sums[5] /= sums[4] + 2
        sums[1:5] /= sums[0] + 1
        sums[0].div_(most).clamp_(max=3)
        rates = sums.clamp_(min=0).sqrt_()
        features.append(images.take(rates, shift * rates.shape[2] + images.rows_of(place, cell)))
    return features
