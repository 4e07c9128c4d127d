"""ACM, which turns local features into finer points (the paper's section 3.4)."""

import torch
from torch import Tensor, nn

from scanmend.core.nets.points import farthest, interpolate, nearest, take
from scanmend.core.nets.spcnet.config import Config
from scanmend.core.nets.spcnet.layers import Activation, AdaptConv, dense, quiet

_GRID_RADIUS = 0.05
_POOLING = 8


class Acm(nn.Module):
    def __init__(self, config: Config, level: int, reach: float) -> None:
        super().__init__()
        width, local, norm = config.widths[level], config.local_widths[level], config.batch_norm
        kernel = config.kernel_width * config.adaptive
        self.adapt = AdaptConv(width, local, kernel, reach, norm)
        self.convolve = AdaptConv(local, local, 0, reach, norm)
        self.pool = AdaptConv(local, local, kernel, reach, norm)
        self.convolve_pooled = AdaptConv(local, local, 0, reach * _POOLING**0.5, norm)
        hidden = max(width, 2 * local)
        self.of_whole = nn.Linear(local, hidden, bias=False)
        self.merge = nn.Linear(width + 2 * local + 3, hidden)
        self.merged = Activation(hidden, norm)

        side = round(config.up_rates[level] ** 0.5)
        steps = (torch.arange(side) - (side - 1) / 2) * 2 * _GRID_RADIUS / max(side - 1, 1)
        self.grid: Tensor
        self.register_buffer("grid", torch.cartesian_prod(steps, steps), False)
        self.of_feature, self.of_grid = nn.Linear(hidden, hidden), nn.Linear(2, hidden, bias=False)
        layers = [dense(hidden, hidden, norm)] if side > 1 else []
        self.fold = nn.Sequential(Activation(hidden, norm), *layers, quiet(hidden, 4))
        self.reach = reach

    def forward(
        self, features: Tensor, xyz: Tensor, neighbours: Tensor, count: int
    ) -> tuple[Tensor, Tensor]:
        """From the whole shape: displacements (B, count, K, 3) for its last `count` points, and
        (B, count · K) log-odds that each displaced point is right."""
        near = self.adapt(features, xyz, neighbours)
        near = near + self.convolve(near, xyz, neighbours)
        centres = farthest(xyz, xyz.shape[1] // _POOLING)
        sparse, size = take(xyz, centres), neighbours.shape[2]
        pooled = self.pool(near, xyz, take(neighbours, centres), centres)
        pooled = pooled + self.convolve_pooled(pooled, sparse, nearest(sparse, sparse, size))

        own = xyz[:, -count:]
        parts = [features[:, -count:], near[:, -count:], interpolate(pooled, sparse, own), own]
        parts = [part.to(near.dtype) for part in parts]
        whole = self.of_whole(pooled.max(1, keepdim=True).values)
        local = self.merged(self.merge(torch.cat(parts, 2)) + whole)
        folded = self.fold(
            self.of_feature(local)[:, :, None] + self.of_grid(self.grid / _GRID_RADIUS)
        )
        return folded[..., :3].float() * self.reach, folded[..., 3].flatten(1).float()
