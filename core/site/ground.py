"""The ground beside a wall."""

import numpy as np
from scipy import ndimage

from scanmend.core.site.grids import cells_of, clusters, extremes
from scanmend.core.site.surfaces import Surfaces

_CELL = 1.0
_STEEPEST = 0.25
_KERB = 0.3
_LEAST_AREA = 4.0
_LEAST_BREADTH = 1.5


def on_ground(surfaces: Surfaces) -> np.ndarray:
    """(N,) bool: broad level surfaces with nothing lower beside them, as a roof or a ledge has."""
    ground = surfaces.level
    if not ground.any():
        return ground
    solid = np.flatnonzero(surfaces.flat)
    xyz = surfaces.xyz[solid]
    cells, shape = cells_of(xyz[:, :2], _CELL)
    lowest = np.full(shape, np.inf, xyz.dtype)
    np.minimum.at(lowest, cells, xyz[:, 2])
    rise = _STEEPEST * _CELL * np.abs(np.arange(-6, 7))
    for cone in (rise[:, None], rise[None]):
        lowest = ndimage.grey_erosion(lowest, structure=-cone, mode="nearest")
    ground[solid] &= xyz[:, 2] < lowest[cells] + _KERB
    plan = surfaces.xyz[ground, :2]
    patch = clusters(plan, 0.75)
    broad = np.bincount(patch, surfaces.area[ground]) >= _LEAST_AREA
    for column in plan.T:
        low, high = extremes(patch, column)
        broad &= high - low >= _LEAST_BREADTH
    ground[ground] = broad[patch]
    return ground


def ground_line(around: Surfaces) -> np.ndarray:
    """(K, 2): X and the ground's height at the foot of a wall, given surfaces in its frame.

    Empty where the scan has no ground there.
    """
    x, y, z = around.xyz[on_ground(around) & (around.xyz[:, 1] < 0)].T
    if not len(x):
        return np.empty((0, 2))
    strip = np.unique(np.floor(x / _CELL), return_inverse=True)[1]
    nearest = y > extremes(strip, y)[1][strip] - 0.75
    x, z, strip = x[nearest], z[nearest], strip[nearest]
    counts = np.bincount(strip)
    middle = np.lexsort((z, strip))[counts.cumsum() - counts // 2 - 1]
    return np.column_stack([x[middle], ndimage.median_filter(z[middle], 3, mode="nearest")])


def height_above(line: np.ndarray, wall: np.ndarray) -> np.ndarray:
    """(N,) the height of points of a wall's frame above its `ground_line`; infinite with none."""
    if not len(line):
        return np.full(len(wall), np.inf, np.float32)
    return wall[:, 2] - np.interp(wall[:, 0], *line.T)
