"""Plane fitting: find planes by repeated RANSAC, and carry them across the wall's gaps."""

from collections.abc import Iterator

import cv2
import numpy as np

from scanmend.core.baselines.options import PlaneFitOptions
from scanmend.core.baselines.patching import as_patch, fill_grid
from scanmend.core.cloud import Cloud
from scanmend.core.context import Context
from scanmend.core.patch import Patch
from scanmend.core.raster import ImageGrid, close_gaps

_MOST_POINTS = 200_000
_VOTERS = 4000
_SUPPORT_CELL = 0.25
_SUPPORT_REACH = 1.5
_LEAST_FACING = 0.3
"""A plane more edge-on to the wall than this covers none of the elevation."""


def fill(cloud: Cloud, options: PlaneFitOptions, context: Context) -> Patch:
    """Each gap goes to the plane that encloses it and has the most points around it."""
    if len(cloud) < 3:
        return Patch.empty()
    grid, coarse = fill_grid(cloud), ImageGrid.around(cloud.xyz, _SUPPORT_CELL)
    row, column = np.nonzero(close_gaps(grid.front_points(cloud.xyz), 1) < 0)
    spots = grid.centres(row, column)
    spot_cells = coarse.cells(spots)
    support = np.full(len(spots), -1.0)
    colour = np.zeros((len(spots), 3), np.uint8)
    for number, (normal, plane) in enumerate(find_planes(cloud, options)):
        context.progress(0.8 * number / options.most_planes, "Fitting planes")
        if abs(normal[1]) < _LEAST_FACING:
            continue
        around = _density(plane.xyz, coarse)[spot_cells]
        won = _hull(plane.xyz, grid)[row, column] & (around > support)
        support[won] = around[won]
        centre = plane.xyz.mean(0, dtype=np.float64)
        spots[won, 1] -= (spots[won] - centre) @ normal / normal[1]
        if plane.colour is not None:
            colour[won] = plane.colour.mean(0).round()
    surface = Cloud(spots.astype(np.float32), None if cloud.colour is None else colour)
    return as_patch(cloud, surface.select(support >= 0), context)


def find_planes(cloud: Cloud, options: PlaneFitOptions) -> Iterator[tuple[np.ndarray, Cloud]]:
    """Each plane's unit normal and a sample of its points, in the order found."""
    random = np.random.default_rng(0)
    left = cloud.select(random.permutation(len(cloud))[:_MOST_POINTS])
    fewest = max(3, options.fewest_points * len(left) / len(cloud))
    for _ in range(options.most_planes):
        if len(left) < fewest:
            return
        a, b, c = left.xyz[random.integers(len(left), size=(3, options.iterations))]
        normals = np.cross(b - a, c - a)
        length = np.linalg.norm(normals, axis=1)
        normals /= np.maximum(length, 1e-12)[:, None]
        offsets = (normals * a).sum(1)
        near = np.abs(left.xyz[:_VOTERS] @ normals.T - offsets) < options.inlier_distance
        best = np.argmax(near.sum(0) * (length > 1e-9))
        if length[best] <= 1e-9:
            continue
        inliers = np.abs(left.xyz @ normals[best] - offsets[best]) < options.inlier_distance
        plane, left = left.select(inliers), left.select(~inliers)
        yield np.linalg.eigh(np.cov(plane.xyz.T))[1][:, 0], plane


def _density(xyz: np.ndarray, grid: ImageGrid) -> np.ndarray:
    counts = np.bincount(grid.cells(xyz), minlength=grid.rows * grid.columns).astype(np.float32)
    return cv2.GaussianBlur(counts.reshape(grid.shape), (0, 0), _SUPPORT_REACH / grid.pixel).ravel()


def _hull(xyz: np.ndarray, grid: ImageGrid) -> np.ndarray:
    row, column = np.divmod(grid.cells(xyz), grid.columns)
    outline = cv2.convexHull(np.column_stack([column, row]).astype(np.int32))
    return cv2.fillConvexPoly(np.zeros(grid.shape, np.uint8), outline, (1,)) > 0
