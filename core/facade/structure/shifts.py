"""Proposes the shifts and mirrorings under which a facade repeats, by masked correlation."""

from dataclasses import dataclass
from itertools import count
from typing import Any

import torch
from torch import Tensor

from scanmend.core.facade import images
from scanmend.core.facade.raster import squash
from scanmend.core.facade.structure.known import KnownWall

REPEATS = 48
_SHORT_STEPS = (3, 8, 20)
SHIFTS = REPEATS + 4 * len(_SHORT_STEPS)

_PEAKS_PER_REGION = 56
_SMALLEST_REGION = 150
_SAMPLED_PIXELS = 1500
_OFF_AXIS = 0.8


@dataclass(frozen=True, eq=False)
class Shifts:
    """Each maps (row, column) to (row + rows, columns + direction × column)."""

    rows: Tensor
    columns: Tensor
    direction: Tensor
    """1, or -1 for a mirroring."""

    def __getitem__(self, which: Any) -> "Shifts":
        return Shifts(self.rows[which], self.columns[which], self.direction[which])

    def select(self, rows: Tensor) -> "Shifts":
        parts = self.rows, self.columns, self.direction
        return Shifts(*(images.rows_of(part, rows) for part in parts))

    @property
    def is_short(self) -> Tensor:
        """Such a shift continues a ledge or a column, and repeats nothing."""
        return (self.direction > 0) & (self.rows.abs() + self.columns.abs() <= max(_SHORT_STEPS))

    def sources(self, row: Tensor, column: Tensor, shape: tuple[int, int]) -> tuple[Tensor, Tensor]:
        """The flat pixels that these broadcast positions map to, and which lie on the wall."""
        row, column = row + self.rows, self.columns + self.direction * column
        inside = (row >= 0) & (row < shape[0]) & (column >= 0) & (column < shape[1])
        return (row * shape[1] + column) * inside, inside


def propose_shifts(wall: KnownWall, repeats: bool = True, mirrors: bool = True) -> Shifts:
    """Always `SHIFTS` of them; where too few are found, the rest lead off the wall."""
    shape, device = wall.raster.grid.shape, wall.shadow.device
    found = torch.tensor([[shape[0], 0, 1]], device=device).repeat(REPEATS, 1)
    hidden = (wall.shadow * wall.expected).flatten().cumsum(0)
    directions = [direction for direction, on in ((1, repeats), (-1, mirrors)) if on]
    if directions and hidden[-1] > 0:
        quantiles = (torch.arange(_SAMPLED_PIXELS, device=device) + 0.5) / _SAMPLED_PIXELS
        sampled = torch.searchsorted(hidden, quantiles * hidden[-1])
        row, column = sampled // shape[1], sampled % shape[1]
        peaks, quality = _correlate(wall, row, column, directions)
        source, inside = Shifts(*peaks.T).sources(row[:, None], column[:, None], shape)
        chosen = _cover(peaks, quality * images.take(wall.trust, source) * inside)
        found[: len(chosen)] = peaks[chosen]
    short = [(a * n, b * n, 1) for n in _SHORT_STEPS for a, b in ((0, 1), (0, -1), (1, 0), (-1, 0))]
    return Shifts(*torch.cat([found, found.new_tensor(short)]).T.int())


def _pattern(wall: KnownWall) -> tuple[Tensor, Tensor]:
    """At half size: what is to be matched, less its local mean, and how far each pixel counts."""
    raster, surface = wall.raster, wall.raster.surface.float()
    layers = [surface, 0.8 * squash(raster.relief) * surface, 0.15 * raster.brightness * surface]
    layers += [0.7 * wall.edges, torch.ones_like(surface)]
    sums = images.block_sums(torch.stack(layers) * wall.trust, 2) / 4
    weight, pattern = sums[-1], sums[:-1] / (sums[-1] + 1e-6)
    return pattern - images.spread(pattern, weight, 12), weight


def _correlate(
    wall: KnownWall, row: Tensor, column: Tensor, directions: list[int]
) -> tuple[Tensor, Tensor]:
    """Peaks as (P, 3) rows of `Shifts`, and how well each matches around each given pixel."""
    pattern, weight = _pattern(wall)
    height, width = weight.shape
    size = _fast_length(2 * height), _fast_length(2 * width)
    layers = torch.cat([pattern * weight, (pattern.square().sum(0) * weight)[None], weight[None]])
    sources = torch.fft.rfft2(
        torch.stack([layers.flip(2) if d < 0 else layers for d in directions]), size
    )
    lags = [torch.fft.fftfreq(n, 1 / n, device=row.device).round() for n in size]
    level, plumb = lags[0].abs()[:, None] <= 2, lags[1].abs() <= 2
    is_level_or_plumb = [level | plumb & (d > 0) for d in directions]
    prior = _OFF_AXIS + (1 - _OFF_AXIS) * torch.stack(is_level_or_plumb)
    if directions[0] > 0:
        prior[0][level & plumb] = 0

    scores, affinities, places = [], [], []
    for window in _regions(weight, row // 2, column // 2):
        target = torch.fft.rfft2(layers * window, size).conj().resolve_conj()
        products = sum(target[c] * sources[:, c] for c in range(len(pattern)))
        energies = target[-2] * sources[:, -1] + target[-1] * sources[:, -2]
        # The floor keeps a small overlap from matching by chance.
        floor = 0.15 * (layers[-2] * window).sum() + 1.0
        score = 2 * torch.fft.irfft2(products, size) / (torch.fft.irfft2(energies, size) + floor)
        scores.append(score)
        places.append(_peaks(score, prior))
        affinities.append(window[row // 2, column // 2])

    fractions = torch.cat([_between_pixels(s, p) for s, p in zip(scores, places, strict=True)])
    which, down, across = torch.cat(places).T
    direction = which.new_tensor(directions)[which]
    rows, columns = (2 * (lags[0][down] + fractions[:, 0])), 2 * (lags[1][across] + fractions[:, 1])
    columns = torch.where(direction > 0, columns, 2 * width - 1 - columns)
    peaks = torch.stack([rows.round().long(), columns.round().long(), direction], 1)
    strength = torch.stack([score[which, down, across] for score in scores]).clamp(min=0)
    affinity = torch.stack(affinities, 1).square()
    affinity[:, 0] *= 0.3
    quality = affinity @ (strength * prior[which, down, across]) / affinity.sum(1, keepdim=True)
    return peaks, quality.square()


def _fast_length(least: int) -> int:
    """With no prime factor over 5. SciPy has this, but takes longer to import than to correlate."""
    return next(n for n in count(least) if not 30**20 % n)


def _regions(like: Tensor, row: Tensor, column: Tensor) -> list[Tensor]:
    """Windows to match within: the whole wall, then those parts of it that have shadows."""
    bumps = []
    for length in like.shape:
        parts = min(3, max(1, round(2 * length / _SMALLEST_REGION)))
        place = (torch.arange(length, device=like.device) + 0.5) / length * parts
        bumps.append([torch.exp(-(((place - part - 0.5) / 0.8) ** 2)) for part in range(parts)])
    windows = [down[:, None] * across for down in bumps[0] for across in bumps[1]]
    shadowed = [window for window in windows if (window[row, column] > 0.6).float().mean() > 0.04]
    return [torch.ones_like(like), *shadowed]


def _peaks(score: Tensor, prior: Tensor) -> Tensor:
    """(P, 3) places of the highest local maxima."""
    is_peak = score > 0.03
    for axis in (1, 2):
        is_peak &= (score >= score.roll(1, axis)) & (score > score.roll(-1, axis))
    places = is_peak.nonzero()
    heights = (score[*places.T] * prior[*places.T]).topk(min(len(places), _PEAKS_PER_REGION))
    return places[heights.indices[heights.values > 0]]


def _between_pixels(score: Tensor, places: Tensor) -> Tensor:
    """(P, 2): how far from its pixel the top of a parabola through each peak lies."""
    fractions, size = [], places.new_tensor(score.shape)
    for step in places.new_tensor([[0, 1, 0], [0, 0, 1]]):
        before, peak, after = (score[*((places + n * step) % size).T] for n in (-1, 0, 1))
        fractions.append((after - before) / (2 * (2 * peak - before - after) + 1e-9))
    return torch.stack(fractions, 1)


def _cover(peaks: Tensor, quality: Tensor) -> list[int]:
    """Choose peaks greedily, each for the pixels that those before it serve least."""
    chosen: list[int] = []
    if not len(peaks):
        return chosen
    served = 0.45 * quality / (quality.amax(1, keepdim=True) + 1e-9)
    need, fresh = quality.new_ones(len(quality)), quality.new_ones(len(peaks))
    worth = (quality * served).sqrt()
    for _ in range(REPEATS):
        gain, best = (need @ worth * fresh).max(0)
        if gain <= 0:
            break
        chosen.append(int(best))
        need *= 1 - served[:, best]
        apart = (peaks - peaks[best]).abs().amax(1)
        fresh *= (0.35 * apart).clamp(max=1)
    return chosen
