"""What the user and the scanner's line of sight say about each pixel, over the network's head."""

import numpy as np
import torch
from torch import Tensor

from scanmend.core.context import Context, Mark, Sight
from scanmend.core.facade.grid import Grid
from scanmend.core.facade.raster import Raster
from scanmend.core.outline import within


def verdicts(raster: Raster, context: Context) -> Tensor:
    """(rows, columns) `Sight` values; UNKNOWN on measured pixels and where nobody has said."""
    grid = raster.grid
    said = np.full(grid.shape, Sight.UNKNOWN, np.uint8)
    if context.sight:
        gaps = np.flatnonzero(~raster.surface.cpu().numpy())
        depth = raster.base.cpu().numpy().ravel()[gaps] * grid.pixel
        said.ravel()[gaps] = context.sight(grid.centres(gaps, depth))
    for mark in context.marks:
        said[marked(grid, mark)] = Sight.HIDDEN if mark.verdict == "shadow" else Sight.SEEN_THROUGH
    return (
        torch.from_numpy(said).to(raster.depth.device).masked_fill(raster.occupied, Sight.UNKNOWN)
    )


def marked(grid: Grid, mark: Mark) -> np.ndarray:
    """(rows, columns) bool: the pixels under a mark."""
    outline = np.array(mark.outline)
    under = grid.mask_of((*outline.min(0), *outline.max(0)))
    near = np.flatnonzero(under)
    under[:] = False
    under.ravel()[near[within(grid.centres(near, 0 * near)[:, ::2], outline)]] = True
    return under


def overruled(shadow: Tensor, said: Tensor) -> Tensor:
    """Shadow probabilities, made certain where there is a verdict."""
    return torch.where(said == Sight.UNKNOWN, shadow, (said == Sight.HIDDEN).float())
