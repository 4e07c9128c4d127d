"""The orthographic projection that the networks work on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from scanmend.core.cloud import Cloud
from scanmend.core.facade import images
from scanmend.core.facade.grid import Grid

_BASE_BLOCK = 32
_LUMA = (0.3, 0.59, 0.11)


@dataclass(frozen=True, eq=False)
class Raster:
    """A wall seen square on. Depths are in pixels, so that 1 is the tolerance at any scale."""

    grid: Grid
    point_pixel: Tensor
    """(N,) each point's flat pixel number."""
    count: Tensor
    depth: Tensor
    """Of the front surface. Like `back` and `looks`, the nearest measured pixel's where empty."""
    back: Tensor
    looks: Tensor
    """(channels, rows, columns) front surface's colour, then intensity: see `point_looks`."""
    distance: Tensor
    """To the nearest measured pixel."""
    nearest: Tensor
    """That pixel's flat number."""

    @classmethod
    def of(cls, wall: Cloud, grid: Grid, device: torch.device | str = "cpu") -> "Raster":
        pixel = torch.from_numpy(grid.index_of(wall.xyz)).to(device)
        depth = torch.from_numpy(wall.xyz[:, 1] / np.float32(grid.pixel)).to(device)
        blank = depth.new_zeros(grid.rows * grid.columns)
        count = blank.index_add(0, pixel, torch.ones_like(depth)).view(grid.shape)
        front = blank.scatter_reduce(0, pixel, depth, "amin", include_self=False)
        back = blank.scatter_reduce(0, pixel, depth, "amax", include_self=False)
        in_front = (depth < front[pixel] + 1).float()
        columns = [torch.ones_like(depth), depth, *torch.from_numpy(point_looks(wall)).to(device)]
        sums = torch.stack([blank.index_add(0, pixel, column * in_front) for column in columns])
        means = torch.cat([back[None], sums[1:] / sums[0].clamp(min=1)]).view(-1, *grid.shape)
        distance, nearest = images.nearest(count > 0)
        filled = images.take(means, nearest)
        return cls(grid, pixel, count, filled[1], filled[0], filled[2:], distance, nearest)

    @cached_property
    def occupied(self) -> Tensor:
        return self.count > 0

    @cached_property
    def surface(self) -> Tensor:
        """Occupied, or merely between neighbouring points."""
        return images.close(self.occupied)

    @cached_property
    def base(self) -> Tensor:
        """The depth of the main wall plane, following its lean and bulges, at every pixel."""
        depth, occupied = self.depth[::2, ::2], self.occupied[::2, ::2].float()
        occupied[0, 0] += 1e-3
        bins = ((depth - depth.min()) / 2).long().flatten()
        base = depth.min() + 2 * torch.bincount(bins, occupied.flatten()).argmax() + 1
        ramps = (torch.linspace(-1, 1, n, device=depth.device) for n in self.grid.shape)
        terms = torch.stack([torch.ones_like(self.depth), *torch.meshgrid(*ramps, indexing="ij")])
        sampled = terms[:, ::2, ::2].flatten(1)
        level = torch.diag(depth.new_tensor([1e-6, 1e-3, 1e-3])) * occupied.sum()
        for reach in (2.0, 1.5, 1.0, 0.8):
            weighted = sampled * (occupied * bell(depth - base, reach)).flatten()
            plane = torch.linalg.solve(weighted @ sampled.T + level, weighted @ depth.flatten())
            base = (plane @ sampled).view(depth.shape)
        flat = torch.tensordot(plane, terms, 1)
        rest = self.depth - flat
        return flat + images.spread(rest[None], self.occupied * bell(rest, 0.8), _BASE_BLOCK)[0]

    @cached_property
    def relief(self) -> Tensor:
        """Depth behind the main wall plane."""
        return self.depth - self.base

    @cached_property
    def brightness(self) -> Tensor:
        """From colour, else intensity, in standard deviations; zero where there is neither."""
        if not len(self.looks):
            return torch.zeros_like(self.depth)
        is_colour = len(self.looks) >= 3
        value = (
            torch.tensordot(self.looks.new_tensor(_LUMA), self.looks[:3], 1)
            if is_colour
            else self.looks[0]
        )
        deviation, mean = torch.std_mean(value[self.occupied], correction=0)
        return (value - mean) / (deviation + 0.05 * mean.abs() + 1e-9)

    def features(self) -> Tensor:
        """(7, rows, columns): the geometry, as every network is shown it."""
        occupied = self.occupied.float()
        typical = self.count.sum() / occupied.sum()
        return torch.stack(
            [
                torch.ones_like(occupied),  # tells the wall from the padding around it
                torch.full_like(occupied, np.log2(self.grid.pixel / 0.05)),
                occupied,
                self.surface.float(),
                (self.count / typical).clamp(max=4).sqrt() - occupied,
                squash(self.relief) * occupied,
                squash(self.back - self.depth) * occupied,
            ]
        )


def bell(difference: Tensor, width: float) -> Tensor:
    """1 where two depths agree, falling to 0 as they differ by more than `width`."""
    return (difference / width).square_().square_().add_(1).reciprocal_()


def squash(depth: Tensor) -> Tensor:
    """Keeps small depth differences apart and large ones bounded."""
    return 2 * depth / (depth.abs() + 3)


def point_looks(cloud: Cloud) -> np.ndarray:
    """(channels, N) float32: red, green and blue from 0 to 1, then intensity, as far as present."""
    rows = [np.empty((0, len(cloud)), np.float32)]
    if cloud.colour is not None:
        rows.append(cloud.colour.T / np.float32(255))
    if cloud.intensity is not None:
        rows.append(np.nan_to_num(cloud.intensity[None]))
    return np.ascontiguousarray(np.concatenate(rows))


def split_looks(looks: np.ndarray, like: Cloud) -> tuple[np.ndarray | None, np.ndarray | None]:
    """The colour and intensity in (channels, M) looks, within the range of the cloud's own."""
    colour = intensity = None
    if like.colour is not None:
        colour = (looks[:3].T * 255 + 0.5).clip(0, 255).astype(np.uint8, order="C")
    if like.intensity is not None:
        intensity = looks[-1].clip(np.nanmin(like.intensity), np.nanmax(like.intensity))
    return colour, intensity
