"""Operations on images with gaps. Images are (..., rows, columns) tensors."""

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional


def dilate(image: Tensor) -> Tensor:
    """The largest value among each pixel and its eight neighbours."""
    for axis in (-1, -2):
        grown, length = image.clone(), image.shape[axis] - 1
        for to, start in ((0, 1), (1, 0)):
            part = grown.narrow(axis, to, length)
            torch.maximum(part, image.narrow(axis, start, length), out=part)
        image = grown
    return image


def close(mask: Tensor) -> Tensor:
    """Fill the gaps of up to two pixels that lie between a scan's points."""
    return ~dilate(~dilate(mask))


def nearest(mask: Tensor) -> tuple[Tensor, Tensor]:
    """For each pixel, the distance to the nearest set one, and that one's flat number."""
    distance, (row, column) = ndimage.distance_transform_edt(
        ~mask.cpu().numpy(), return_indices=True
    )
    index = torch.from_numpy(row * mask.shape[1] + column).long()
    return torch.from_numpy(distance).float().to(mask.device), index.to(mask.device)


def joined_to(anchor: Tensor, mask: Tensor) -> Tensor:
    """The pixels of `mask` from which a path within it leads to one of `anchor`."""
    labels = ndimage.label((anchor | mask).cpu().numpy(), np.ones((3, 3)))[0]
    parts = torch.from_numpy(labels).to(mask.device)
    return mask & take(torch.bincount(parts[anchor], minlength=labels.max() + 1)[None] > 0, parts)


def take(image: Tensor, index: Tensor) -> Tensor:
    """The image's values at flat pixel numbers of any shape."""
    flat = image.flatten(-2)
    return flat.index_select(-1, index.flatten()).view(*flat.shape[:-1], *index.shape)


def rows_of(table: Tensor, index: Tensor) -> Tensor:
    """As `table[index]`, and several times faster on a processor."""
    return table.index_select(0, index.flatten()).view(*index.shape, *table.shape[1:])


def block_sums(image: Tensor, size: int) -> Tensor:
    """Sums over blocks of size × size pixels, for a (..., channels, rows, columns) image."""
    return functional.avg_pool2d(image, size, ceil_mode=True, divisor_override=1)


def box_sums(image: Tensor, size: int) -> Tensor:
    """Sums over the size × size pixels around each pixel."""
    rows, columns = image.shape[-2:]
    padded = functional.pad(image, (size // 2,) * 4)
    across = torch.stack([padded.narrow(-1, n, columns) for n in range(size)]).sum(0)
    return torch.stack([across.narrow(-2, n, rows) for n in range(size)]).sum(0)


def enlarge(image: Tensor, factor: int, shape: tuple[int, ...]) -> Tensor:
    """The smooth inverse of `block_sums`' change of size, cut to the end of `shape`."""
    large = functional.interpolate(image.flatten(0, -3)[None], None, factor, "bilinear")
    return large.view(*image.shape[:-2], *large.shape[-2:])[..., : shape[-2], : shape[-1]]


def spread(values: Tensor, weights: Tensor, block: int, stiffness: float = 0.15) -> Tensor:
    """Smooth (..., channels, rows, columns) values over `block` pixels, and carry them into gaps.

    `weights` has one channel. Each level of a pyramid leans on the coarser one where its own weight
    is under `stiffness`.
    """
    weights = weights.view(*values.shape[:-3], 1, *values.shape[-2:])
    levels = [block_sums(torch.cat([values * weights, weights], -3), block) / block**2]
    while max(levels[-1].shape[-2:]) > 1:
        levels.append(block_sums(levels[-1], 2) / 2)
    (total, weight), *finer = (level.split([values.shape[-3], 1], -3) for level in levels[::-1])
    estimate = total / weight.clamp(min=1e-9)
    for total, weight in finer:
        estimate = (total + stiffness * enlarge(estimate, 2, weight.shape)) / (weight + stiffness)
    return enlarge(estimate, block, weights.shape)
