"""Operations on images with gaps. Images are (..., rows, columns) tensors."""

import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional


def dilate(mask: Tensor, reach: int = 1) -> Tensor:
    for axis in (-1, -2):
        grown, length = mask.clone(), mask.shape[axis]
        for step in range(1, min(reach + 1, length)):
            grown.narrow(axis, step, length - step).logical_or_(mask.narrow(axis, 0, length - step))
            grown.narrow(axis, 0, length - step).logical_or_(mask.narrow(axis, step, length - step))
        mask = grown
    return mask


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


def take(image: Tensor, index: Tensor) -> Tensor:
    """The image's values at flat pixel numbers of any shape."""
    flat = image.flatten(-2)
    return flat.index_select(-1, index.flatten()).view(*flat.shape[:-1], *index.shape)


def block_sums(image: Tensor, size: int) -> Tensor:
    """Sums over blocks of size × size pixels, for a (channels, rows, columns) image."""
    return functional.avg_pool2d(image, size, ceil_mode=True, divisor_override=1)


def enlarge(image: Tensor, factor: int, shape: tuple[int, ...]) -> Tensor:
    """The smooth inverse of `block_sums`' change of size, cut to `shape`."""
    large = functional.interpolate(image[None], scale_factor=factor, mode="bilinear")
    return large[0, :, : shape[0], : shape[1]]


def spread(values: Tensor, weights: Tensor, block: int, stiffness: float = 0.15) -> Tensor:
    """Smooth (channels, rows, columns) values over `block` pixels and carry them into the gaps.

    Each level of a pyramid leans on the coarser one where its own weight is under `stiffness`.
    """
    levels = [block_sums(torch.cat([values * weights, weights[None]]), block) / block**2]
    while max(levels[-1].shape[1:]) > 1:
        levels.append(block_sums(levels[-1], 2) / 2)
    estimate = levels[-1][:-1] / levels[-1][-1].clamp(min=1e-9)
    for level in reversed(levels[:-1]):
        prior = enlarge(estimate, 2, level.shape[1:])
        estimate = (level[:-1] + stiffness * prior) / (level[-1] + stiffness)
    return enlarge(estimate, block, weights.shape)
