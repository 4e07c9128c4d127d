"""Choosing the points of a working copy."""

import numpy as np
from scipy.spatial import cKDTree

from scanmend.core.site.grids import first_per_voxel
from scanmend.core.site.ground import on_ground
from scanmend.core.site.surfaces import VOXEL, Surfaces
from scanmend.core.site.working import Box, WorkingCopy

_NEIGHBOURS = 8
_CHUNK = 1 << 18


def narrow(xyz: np.ndarray, working: WorkingCopy) -> np.ndarray:
    """The rows, in order, of the local points that stay."""
    rows = np.flatnonzero(working.box.holds(xyz)) if working.box else np.arange(len(xyz))
    if working.voxel:
        rows = rows[first_per_voxel(xyz[rows], working.voxel)]
    if working.remove_outliers:
        rows = rows[~_outliers(xyz[rows])]
    if working.lift and len(rows):
        rows = rows[~_ground_under(xyz[rows], xyz)]
    return rows


def _outliers(xyz: np.ndarray) -> np.ndarray:
    """Points much further from their neighbours than those are from theirs.

    One limit for the whole scan would delete the far walls, which are sparse but sound.
    """
    if len(xyz) <= _NEIGHBOURS:
        return np.zeros(len(xyz), bool)
    tree = cKDTree(xyz, balanced_tree=False)
    reach, neighbours = np.empty(len(xyz), np.float32), np.empty((len(xyz), 3), np.uint32)
    for start in range(0, len(xyz), _CHUNK):
        part = slice(start, start + _CHUNK)
        distances, rows = tree.query(xyz[part], _NEIGHBOURS + 1, workers=-1)
        reach[part], neighbours[part] = distances[:, -1], rows[:, -3:]
    stray = max(1.0, 10 * float(np.median(reach)))
    return (reach > 2.5 * reach[neighbours].min(1) + 1e-3) | (reach > stray)


def _ground_under(inside: np.ndarray, site: np.ndarray) -> np.ndarray:
    """Which points of a box lie on the plane of the ground in and around it."""
    low, high = inside.min(0) - 2, inside.max(0) + 2
    around = Box(tuple((low + high) / 2), tuple(high - low))
    surfaces = Surfaces.of(site[around.holds(site)])
    ground = surfaces.xyz[on_ground(surfaces)].astype(np.float64)
    if not len(ground):
        return np.zeros(len(inside), bool)
    # A kerb further off must not tilt the plane.
    distance = cKDTree(inside[::10, :2]).query(ground[:, :2])[0]
    ground = ground[distance < np.percentile(distance, 10) + 3 * VOXEL]
    design, fits = np.column_stack([ground[:, :2], np.ones(len(ground))]), slice(None)
    for _ in range(3):
        plane = np.linalg.lstsq(design[fits], ground[fits, 2])[0]
        errors = np.abs(design @ plane - ground[:, 2])
        margin = max(0.02, 4 * float(np.median(errors)))
        fits = errors < margin
    return inside[:, 2] < inside[:, :2] @ plane[:2] + plane[2] + margin
