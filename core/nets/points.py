"""Operations on batches of small point sets, each (B, N, 3).

The searches run in torch on an accelerator. On a CPU, where torch takes ten times as long over
them, they run in `point_kernels`.
"""

import torch
from torch import Tensor

from scanmend.core.nets import point_kernels


def take(values: Tensor, rows: Tensor) -> Tensor:
    """(B, ..., C): the (B, ...) `rows` of each batch's (B, N, C) values."""
    batches, count, channels = values.shape
    starts = torch.arange(batches, device=rows.device)[:, None] * count
    picked = values.reshape(-1, channels).index_select(0, (rows.flatten(1) + starts).flatten())
    return picked.view(*rows.shape, channels)


@torch.no_grad()
def nearest(queries: Tensor, points: Tensor, count: int = 1) -> Tensor:
    """(B, Q, count) rows of the points nearest to each query, the nearest first."""
    count = min(count, points.shape[1])
    if points.is_cpu:
        rows = point_kernels.nearest(_by_axis(queries).numpy(), _by_axis(points).numpy(), count)
        return torch.from_numpy(rows)[:, :count].mT.contiguous().long()
    return nearest_in_torch(queries, points, count)


@torch.no_grad()
def farthest(points: Tensor, count: int) -> Tensor:
    """(B, count) rows by farthest point sampling from row 0. Each prefix is such a sample too."""
    if points.is_cpu:
        return torch.from_numpy(point_kernels.farthest(_by_axis(points).numpy(), count))
    return farthest_in_torch(points, count)


def even_sample(points: Tensor, count: int) -> Tensor:
    """(count, 3) of (N, 3) points by farthest point sampling; all of them in turn if N is less."""
    rows = farthest(points[None], min(count, len(points)))[0]
    return points[rows[torch.arange(count) % len(rows)]]


def nearest_in_torch(queries: Tensor, points: Tensor, count: int) -> Tensor:
    with torch.autocast(points.device.type, enabled=False):
        return torch.cdist(queries.float(), points.float()).topk(count, largest=False).indices


def farthest_in_torch(points: Tensor, count: int) -> Tensor:
    rows = [points.new_zeros(len(points), 1, dtype=torch.long)]
    gaps = torch.full_like(points[..., 0], torch.inf)
    for _ in range(count - 1):
        gaps = gaps.minimum((points - take(points, rows[-1])).square().sum(2))
        rows.append(gaps.argmax(1, keepdim=True))
    return torch.cat(rows, 1)


def squared_gaps(queries: Tensor, points: Tensor) -> Tensor:
    """(B, Q) squared distance from each query to its nearest point, differentiable in both."""
    gaps = queries - take(points, nearest(queries, points)[..., 0])
    x, y, z = gaps.square().unbind(2)
    return x + y + z


def chamfer(one: Tensor, other: Tensor) -> Tensor:
    """(B,) squared Chamfer distance, both directions summed (the SPCNet paper's equation 4)."""
    return squared_gaps(one, other).mean(1) + squared_gaps(other, one).mean(1)


def interpolate(values: Tensor, points: Tensor, queries: Tensor) -> Tensor:
    """(B, Q, C): the values at each query's three nearest points, weighted by nearness."""
    rows = nearest(queries, points, 3)
    with torch.no_grad():
        x, y, z = (take(points, rows) - queries[:, :, None]).square().unbind(3)
        weights = 1 / (x + y + z + 1e-6)
        weights /= weights.sum(2, keepdim=True)
    return (take(values, rows) * weights[..., None].to(values.dtype)).sum(2)


def _by_axis(points: Tensor) -> Tensor:
    return points.detach().float().transpose(1, 2).contiguous()
