"""What the judge is shown: an image of the whole wall, and each probe's own evidence."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional

from scanmend.core.facade import images
from scanmend.core.facade.raster import bell, squash
from scanmend.core.facade.structure.continuations import Continuations
from scanmend.core.facade.structure.known import KnownWall
from scanmend.core.facade.structure.probes import Kind, Probes
from scanmend.core.facade.structure.votes import Votes

_RELIEF_BINS = 128
_AROUND = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1))


@dataclass(frozen=True, eq=False)
class Briefing:
    wall: KnownWall
    votes: Votes
    onward: Continuations

    def image(self) -> Tensor:
        """(channels, rows, columns)."""
        raster, votes, onward = self.wall.raster, self.votes, self.onward
        depth, support, _ = votes.modes
        relief = squash(depth - images.take(raster.base, votes.pixels))
        said = [votes.weight.sum(1), votes.solid.sum(1), votes.dense.sum(1), votes.weight.amax(1)]
        said += [*support[:2], *(relief * support.sqrt())[:2]]
        said += [(votes.solid * squash(self._thickness)).sum(1)]
        for first in (0, 2):
            state, ends = onward.state[first : first + 2], onward.depth[first : first + 2]
            said += [state.mean(0), (state.sum(0) == 2) * bell(ends[0] - ends[1], 0.8)]
        painted = raster.depth.new_zeros(len(said), raster.depth.numel())
        painted[:, votes.pixels] = torch.stack(said)
        seen = torch.stack([self.wall.shadow, self.wall.expected, squash(raster.relief)])
        return torch.cat([raster.features(), seen, painted.view(-1, *raster.grid.shape)])

    def about(self, probes: Probes) -> Tensor:
        """(probes, features)."""
        raster, votes, onward = self.wall.raster, self.votes, self.onward
        gap, depth, pixel = probes.gap, probes.depth, votes.pixels[probes.gap]
        relief = depth - images.take(raster.base, pixel)
        # Voters first, as sums along short rows are slow.
        voted, solid, weight, thickness, source = (
            images.rows_of(each, gap).T.contiguous()
            for each in (votes.depth, votes.solid, votes.weight, self._thickness, votes.source)
        )
        behind = depth - voted
        close = solid * bell(behind, 0.6)
        spanned = (behind > -0.7) & (behind < thickness + 0.7)
        beside = behind.abs().minimum((behind - thickness).abs())
        front, back = (images.take(side, source) for side in self._reach)
        features = [
            squash(relief),
            bell(relief, 0.7),
            close.sum(0).sqrt(),
            (solid * bell(beside, 1.2)).sum(0).sqrt(),
            (solid * spanned).sum(0).sqrt(),
            (weight * ((behind > front - 0.7) & (behind < back + 0.7))).sum(0),
            squash(3 * (close * behind).sum(0) / (close.sum(0) + 0.01)),
            squash(depth - votes.modes[0][0][gap]),
            squash(images.take(raster.distance, pixel) / 4),
        ]
        state, carried, distance = (
            each.index_select(1, gap) for each in (onward.state, onward.depth, onward.distance)
        )
        apart = depth - carried
        agrees = (state > 0) * bell(apart, 0.8)
        features += [*state, *agrees, *(agrees * apart), *squash(distance / 8)]
        features += self._commonness(pixel, relief)
        features += self._surroundings(pixel, depth)
        features += [probes.kind == kind for kind in Kind]
        return torch.stack([feature.float() for feature in features]).T

    @cached_property
    def _thickness(self) -> Tensor:
        return images.take(self.wall.raster.back - self.wall.raster.depth, self.votes.source)

    @cached_property
    def _reach(self) -> tuple[Tensor, Tensor]:
        """How far the points of each pixel's neighbours reach in front of it and behind it."""
        raster = self.wall.raster
        front, back = -images.dilate(-raster.depth), images.dilate(raster.back)
        return front - raster.depth, back - raster.depth

    def _commonness(self, pixel: Tensor, relief: Tensor) -> list[Tensor]:
        """The share of known pixels in its row, its column and the wall that have its relief."""
        rows, columns = self._histograms
        bins, width = _relief_bins(relief), self.wall.raster.grid.columns
        shares = rows[pixel // width, bins], columns[pixel % width, bins], rows.mean(0)[bins]
        return [share.sqrt() for share in shares]

    @cached_property
    def _histograms(self) -> list[Tensor]:
        raster, histograms = self.wall.raster, []
        bins, trust = _relief_bins(raster.relief), self.wall.trust
        for index, known, solid in (
            (bins, trust, raster.surface),
            (bins.T, trust.T, raster.surface.T),
        ):
            counts = trust.new_zeros(len(index), _RELIEF_BINS).scatter_add(1, index, known * solid)
            counts = functional.avg_pool1d(counts, 3, 1, 1) * 3
            histograms.append(counts / (known.sum(1, keepdim=True) + 3))
        return histograms

    def _surroundings(self, pixel: Tensor, depth: Tensor) -> list[Tensor]:
        """How far the nearest measured depths, and the votes next door, agree with its own."""
        raster, features = self.wall.raster, []
        steps = pixel.new_tensor(_AROUND) @ pixel.new_tensor([raster.grid.columns, 1])
        for image, reach in (
            (self._draft, 1),
            (self._draft, 3),
            (raster.depth, 2),
            (raster.depth, 9),
        ):
            around = (pixel + reach * steps[:, None]).clamp(0, image.numel() - 1)
            apart = depth - images.take(image, around)
            agrees = bell(apart, 0.8)
            features += [agrees.mean(0), 2 * (agrees * apart).sum(0) / (agrees.sum(0) + 0.5)]
        return features

    @cached_property
    def _draft(self) -> Tensor:
        """The measured depths, with the leading vote in the gaps."""
        raster, pixels = self.wall.raster, self.votes.pixels
        depth, support, _ = self.votes.modes
        is_voted = (support[0] > 0.1) & ~images.take(raster.occupied, pixels)
        draft = raster.depth.flatten().index_put((pixels[is_voted],), depth[0][is_voted])
        return draft.view(raster.grid.shape)


def _relief_bins(relief: Tensor) -> Tensor:
    return (2 * relief + _RELIEF_BINS / 2).clamp(0, _RELIEF_BINS - 1).long()
