"""The surface that runs through a thin slab of points: the ridge of their density."""

import numpy as np
from scipy import ndimage

from scanmend.core.objects.surfels import Surfels
from scanmend.core.voxels import one_per_voxel

STEP = 0.028
"""Of the grid, in the shell's radii."""

_MARGIN = 4
_BLUR = 1.4
"""In steps."""
_FAINTEST = 0.03
_BLUNTEST = 0.2
"""The least curvature across a ridge, where 1 is that of a sheet with no thickness."""
_RIM = 0.6
"""How steeply the density may fall along the ridge. At the very edge of a sheet it is 0.8."""


def find_ridge(points: np.ndarray) -> Surfels:
    """One smooth layer without pinholes, through (N, 3) points within a few radii of the origin."""
    corner = points.min(0) - _MARGIN * STEP
    density = _density((points[one_per_voxel(points, STEP)] - corner) / STEP)
    cells = np.argwhere(density[1:-1, 1:-1, 1:-1] > _FAINTEST) + 1
    slope, bend = _derivatives(np.log(density + 1e-4), cells)
    curvatures, ways = np.linalg.eigh(bend)
    across, normals = -curvatures[:, 0], ways[..., 0]
    slopes = np.einsum("nc,nck->nk", slope, ways)
    climb = slopes[:, 0] / np.maximum(across, 1e-6)
    # A cell holds the ridge if Newton's step to it ends within the cell's own layer.
    holds = (np.abs(climb) < 0.62 * np.abs(normals).max(1)) & (across * _BLUR**2 > _BLUNTEST)
    holds &= np.linalg.norm(slopes[:, 1:], axis=1) * _BLUR < _RIM
    spots = corner + (cells + normals * climb[:, None]) * STEP
    return Surfels(spots[holds], normals[holds], STEP)


def _density(places: np.ndarray) -> np.ndarray:
    grid = np.zeros(places.max(0).astype(int) + _MARGIN + 2, np.float32)
    for corner in np.ndindex(2, 2, 2):
        cells = places.astype(int) + corner
        np.add.at(grid, tuple(cells.T), (1 - np.abs(places - cells)).prod(1))
    return ndimage.gaussian_filter(grid, _BLUR, mode="constant")


def _derivatives(grid: np.ndarray, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (N, 3) gradients and (N, 3, 3) Hessians."""

    def at(offset: np.ndarray) -> np.ndarray:
        return grid[tuple((cells + offset).T)]

    units = np.eye(3, dtype=int)
    slope = np.column_stack([(at(unit) - at(-unit)) / 2 for unit in units])
    bend = np.empty((len(cells), 3, 3))
    for i, j in zip(*np.triu_indices(3), strict=True):
        a, b = units[i], units[j]
        if i == j:
            bend[:, i, i] = at(a) - 2 * at(0 * a) + at(-a)
        else:
            bend[:, i, j] = bend[:, j, i] = (at(a + b) - at(a - b) - at(b - a) + at(-a - b)) / 4
    return slope, bend
