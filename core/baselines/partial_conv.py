"""Masked inpainting of the orthographic image (Chen et al. 2020, section 4.2.4)."""

from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from scanmend.core.cloud import Cloud
from scanmend.core.context import Context, Mark, Sight
from scanmend.core.facade import pix2pix
from scanmend.core.facade.grid import Grid, fill_by_tiles, pixel_for
from scanmend.core.facade.options import LearnedOptions
from scanmend.core.facade.raster import Raster
from scanmend.core.facade.structure.known import KnownWall
from scanmend.core.facade.verdicts import marked, overruled, verdicts
from scanmend.core.nets.device import choose_device
from scanmend.core.nets.partial_conv import PartialConvNet
from scanmend.core.nets.structure import StructureNetworks
from scanmend.core.nets.weights import load_network, shipped
from scanmend.core.patch import Patch

_PLAINLY_EMPTY = 0.2


def fill(wall: Cloud, options: LearnedOptions, context: Context) -> Patch:
    """Paint what the user marked as shadow or, with no such mark, the shadows that are detected."""
    drawn = [mark for mark in context.marks if mark.verdict == "shadow" and _bears(mark, context)]
    fill_tile = partial(_fill_tile, options, wall.spacing, drawn)
    return fill_by_tiles(wall, options.pixel or pixel_for(wall), context, fill_tile)


def network_input(raster: Raster) -> Tensor:
    """(4, rows, columns): 1 on the surface and -1 off it, then the surface's colour."""
    surface = raster.surface.float()[None]
    return torch.cat([2 * surface - 1, (2 * pix2pix.picture(raster) - 1) * surface])


def _bears(mark: Mark, context: Context) -> bool:
    """Whether the mark reaches the part of the wall that is being repaired."""
    if context.region is None:
        return True
    low, high = np.min(mark.outline, axis=0), np.max(mark.outline, axis=0)
    return bool((low < context.region[2:]).all() and (high > context.region[:2]).all())


@torch.inference_mode()
def _fill_tile(
    options: LearnedOptions,
    spacing: float,
    drawn: list[Mark],
    wall: Cloud,
    grid: Grid,
    context: Context,
) -> Patch:
    device = choose_device(context.device)
    network = load_network(PartialConvNet, Path(options.weights or shipped("partial-conv")), device)
    finder = load_network(StructureNetworks, shipped("structure"), device).finder
    context.progress(0.0, "Finding the shadows")
    raster = Raster.of(wall, grid, device)
    said = verdicts(raster, context)
    # Shadows outside the user's mask are not filled, but must not be read as openings either.
    known = KnownWall.of(raster, finder)
    # Nobody who draws a mask would carry it on into the sky behind a tree.
    shadow = known.shadow * (known.expected > _PLAINLY_EMPTY)
    mask = known.worth_filling(overruled(shadow, said) > 0.5) & ~raster.surface

    context.progress(0.4, "Inpainting")
    # So small a network drifts towards grey inside a hole, so grey stands for the wall's mean.
    image = network_input(raster)
    tint = image[1:, raster.surface].mean(1)[:, None, None]
    image[1:] -= tint * raster.surface
    painted = network(image[None], (~mask).float()[None, None])[0].sigmoid()
    if drawn:
        under = np.any([marked(grid, mark) for mark in drawn], axis=0)
        mask &= torch.from_numpy(under).to(device) & (said == Sight.HIDDEN)
    context.progress(0.7, "Remapping depth")
    return pix2pix.remap(wall, raster, spacing, painted[0] * mask, painted[1:] + tint / 2)
