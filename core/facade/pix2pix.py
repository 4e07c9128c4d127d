"""Orthographic Pix2Pix inpainting with depth remapping (Chen et al. 2020, sections 3 and 4.3)."""

from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from scipy.spatial import cKDTree
from torch import Tensor

from scanmend.core.cloud import Cloud
from scanmend.core.context import Context
from scanmend.core.facade.grid import Grid, fill_by_tiles, pixel_for
from scanmend.core.facade.options import Pix2PixOptions
from scanmend.core.facade.raster import Raster, split_looks, squash
from scanmend.core.facade.verdicts import overruled, verdicts
from scanmend.core.nets.device import choose_device
from scanmend.core.nets.pix2pix import NEAREST_CHANNELS, Generator
from scanmend.core.nets.weights import load_network, shipped
from scanmend.core.patch import Patch

_LOWEST_CONFIDENCE = 0.25
_SMOOTHING_NEIGHBOURS = 10


def fill(wall: Cloud, options: Pix2PixOptions, context: Context) -> Patch:
    fill_tile = partial(_fill_tile, options, wall.spacing)
    return fill_by_tiles(wall, options.pixel or pixel_for(wall), context, fill_tile)


def picture(raster: Raster) -> Tensor:
    """(3, rows, columns) from 0 to 1: colour, else intensity as grey, else plain grey."""
    if len(raster.looks) >= 3:
        return raster.looks[:3]
    return (0.5 + 0.15 * raster.brightness).clamp(0, 1).expand(3, -1, -1)


def generator_input(raster: Raster) -> Tensor:
    colour = 2 * _median_filtered(picture(raster)) - 1
    nearest = [colour, squash(raster.relief)[None], squash(raster.distance / 8)[None]]
    return torch.cat([raster.features(), colour * raster.occupied, *nearest])


@torch.inference_mode()
def _fill_tile(
    options: Pix2PixOptions, spacing: float, wall: Cloud, grid: Grid, context: Context
) -> Patch:
    device = choose_device(context.device)
    generator = load_network(Generator, Path(options.weights or shipped("pix2pix")), device)
    context.progress(0.0, "Projecting the wall")
    raster = Raster.of(wall, grid, device)
    image = generator_input(raster)
    if not options.nearest_features:
        image[NEAREST_CHANNELS] = 0
    context.progress(0.3, "Inpainting")
    painted = generator(image[None])[0].sigmoid()
    occupancy = overruled(painted[0], verdicts(raster, context))

    context.progress(0.7, "Remapping depth")
    own_colour = None if options.colour_smoothing else painted[1:]
    return remap(wall, raster, spacing, occupancy, own_colour, options.neighbours)


def remap(
    wall: Cloud,
    raster: Raster,
    spacing: float,
    occupancy: Tensor,
    painted: Tensor | None,
    count: int = 1,
) -> Patch:
    """Points for the empty pixels that have `occupancy`, at the depth of the `count` nearest
    measured ones. Their colour is the `painted` one, or else that of their neighbours."""
    grid = raster.grid
    filled = np.flatnonzero(((occupancy > _LOWEST_CONFIDENCE) & ~raster.surface).cpu().numpy())
    layers = (
        _median_filtered(torch.cat([raster.depth[None], raster.looks])).flatten(1).cpu().numpy()
    )
    neighbours = _nearest_measured(raster, filled, max(count, _SMOOTHING_NEIGHBOURS))
    depth = layers[0, neighbours[:, :count]].mean(1) * grid.pixel
    looks = layers[1:, neighbours[:, :_SMOOTHING_NEIGHBOURS]].mean(2)
    if wall.colour is not None and painted is not None:
        looks[:3] = painted.flatten(1).cpu().numpy()[:, filled]
    confidence = occupancy.flatten().cpu().numpy()[filled]
    colour, intensity = split_looks(looks, wall)
    patch = Patch.of(grid.centres(filled, depth), confidence, colour=colour, intensity=intensity)
    return _subdivided(patch, grid.pixel, spacing)


def _median_filtered(image: Tensor) -> Tensor:
    channels = [cv2.medianBlur(channel, 3) for channel in image.contiguous().cpu().numpy()]
    return torch.from_numpy(np.stack(channels)).to(image.device)


def _nearest_measured(raster: Raster, pixels: np.ndarray, count: int) -> np.ndarray:
    """(pixels, count) flat numbers of the nearest measured pixels, nearest first."""
    measured = np.flatnonzero(raster.occupied.cpu().numpy())
    known, wanted = (np.column_stack(np.divmod(p, raster.grid.columns)) for p in (measured, pixels))
    ranks = range(1, min(count, len(measured)) + 1)
    return measured[cKDTree(known, balanced_tree=False).query(wanted, ranks, workers=-1)[1]]


def _subdivided(patch: Patch, pixel: float, spacing: float) -> Patch:
    """One lattice at the scan's spacing in place of the pixels' points, where that is finer."""
    if spacing >= pixel:
        return patch
    steps = np.arange(np.ceil(pixel / spacing))
    corners = patch.xyz[:, ::2, None] - pixel / 2
    lines = (np.ceil(corners / spacing) + steps) * spacing
    inside = lines < corners + pixel
    row, across, up = np.nonzero(inside[:, 0, :, None] & inside[:, 1, None, :])
    xyz = np.column_stack([lines[row, 0, across], patch.xyz[row, 1], lines[row, 1, up]])
    return patch.select(row).moved_to(xyz)
