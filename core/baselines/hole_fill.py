"""Hole filling: triangulate the elevation, and cover the runs of large triangles."""

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import Delaunay, QhullError, cKDTree

from scanmend.core.baselines.options import HoleFillOptions
from scanmend.core.baselines.patching import as_patch, blend, fill_grid
from scanmend.core.cloud import Cloud
from scanmend.core.context import Context
from scanmend.core.patch import Patch
from scanmend.core.raster import ImageGrid

_RADIUS_IN_PIXELS = 3


def fill(cloud: Cloud, options: HoleFillOptions, context: Context) -> Patch:
    return as_patch(cloud, cover_holes(cloud, options, context), context)


def cover_holes(wall: Cloud, options: HoleFillOptions, context: Context) -> Cloud:
    """Evenly spaced points on the triangles that span the wall's holes."""
    nothing = wall.select(slice(0))
    if len(wall) < 3:
        return nothing
    context.progress(0.0, "Triangulating")
    grid = fill_grid(wall)
    radius = options.circumradius or _RADIUS_IN_PIXELS * grid.pixel
    coarse = ImageGrid.around(wall.xyz, max(grid.pixel, min(2 * grid.pixel, radius / 1.5)))
    front = coarse.front_points(wall.xyz)
    # A large empty circle touches only points that border on a gap, so the rest need no triangles.
    by_gap = cv2.dilate((front < 0).astype(np.uint8), np.ones((3, 3)), borderValue=(1,)) > 0
    rim = wall.select(front[by_gap & (front >= 0)])
    try:
        mesh = Delaunay(rim.xyz[:, [0, 2]])
    except QhullError:  # the points lie on one line
        return nothing

    context.progress(0.5, "Filling holes")
    hole_area = _hole_areas(mesh, wall.xyz[front[front >= 0]][:, [0, 2]], radius)
    spots = grid.centres(*np.nonzero(grid.front_points(wall.xyz) < 0))
    spots = spots[by_gap.ravel()[coarse.cells(spots)]]
    triangle = mesh.find_simplex(spots[:, [0, 2]])
    area = np.where(triangle < 0, 0, hole_area[triangle])
    sized = (area >= options.smallest_hole) & (area <= options.largest_hole)
    wanted = (area > 0) & (sized | context.marked(spots, "shadow"))
    affine = mesh.transform[triangle[wanted]]
    two = np.einsum("mij,mj->mi", affine[:, :2], spots[wanted][:, [0, 2]] - affine[:, 2])
    weights = np.column_stack([two, 1 - two.sum(1)]).clip(0, 1)
    return blend(rim, mesh.simplices[triangle[wanted]], weights)


def _hole_areas(mesh: Delaunay, measured: np.ndarray, radius: float) -> np.ndarray:
    """For each triangle, the area of the hole that it is part of; 0 where it spans none."""
    a, b, c = mesh.points[mesh.simplices].transpose(1, 0, 2) @ np.array([1, 1j])
    u, v = b - a, c - a
    twice_area = (u.conj() * v).imag
    solid = np.abs(twice_area) > 1e-10
    to_centre = 1j * (abs(v) ** 2 * u - abs(u) ** 2 * v) / (2 * np.where(solid, twice_area, 1))
    large = solid & (abs(to_centre) > radius)
    centre = (a + to_centre)[large]
    clearance = cKDTree(measured, balanced_tree=False).query(np.c_[centre.real, centre.imag])[0]
    large[large] = clearance > abs(to_centre[large]) - radius / 10

    own, side = np.nonzero(large[:, None] & (mesh.neighbors >= 0) & large[mesh.neighbors])
    links = coo_array((np.ones(len(own)), (own, mesh.neighbors[own, side])), (len(a), len(a)))
    hole = connected_components(links, directed=False)[1]
    return np.bincount(hole, np.abs(twice_area) / 2 * large)[hole]
