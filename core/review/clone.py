"""A stamp that copies measured points from one part of a wall into a gap in another."""

from dataclasses import replace

import numpy as np

from scanmend.core.cloud import Cloud
from scanmend.core.errors import RepairError
from scanmend.core.holes import group_into_holes
from scanmend.core.outline import within
from scanmend.core.patch import Patch, Source
from scanmend.core.progress import Progress, silent
from scanmend.core.raster import ImageGrid, close_gaps, paint
from scanmend.core.repair import Site
from scanmend.core.review.blocks import grid_between
from scanmend.core.review.fills import Fill

CLONE = "clone"
_SNAP = 0.5
"""Metres that the stamp may move to line up."""
_SURROUND = 1.0
"""Metres of wall around the gap that it is lined up on."""
_MOST_PIXELS_ACROSS = 400
_DEPTH_SCALE = 0.05
_SHADE_SCALE = 40.0
"""Differences in metres and in grey levels that count alike."""
_LEAST_OVERLAP = 0.5
"""Of the best overlap that any shift has. A sliver of wall would match anything."""


def clone(
    site: Site,
    facade: int,
    wall: Cloud,
    outline: np.ndarray,
    offset: np.ndarray,
    *,
    progress: Progress = silent,
) -> Fill:
    """Fill the gaps in a polygon with the points that lie about `offset` (X and Z) away from it."""
    progress(0.0, "Lining up")
    low, high = outline.min(0) - _SURROUND, outline.max(0) + _SURROUND
    here = _crop(wall, low, high)
    there = _crop(wall, low + offset - _SNAP, high + offset + _SNAP)
    shift, mismatch = snap(here, there, low, high, offset, wall.spacing)
    copied = there.moved_to(there.xyz - shift)
    copied = copied.select(within(copied.xyz[:, ::2], outline))
    grid = grid_between(low, high, wall.spacing)
    measured = close_gaps(grid.front_points(here.xyz), 1) >= 0
    copied = copied.select(~measured.ravel()[grid.cells(copied.xyz)])
    if not len(copied):
        raise RepairError("nothing to clone: copy from measured wall into a gap")
    confidence = 1 / (1 + mismatch)
    patch = Patch.of(copied.xyz, confidence, Source.CLONED, copied.colour, copied.intensity)
    patch = group_into_holes(patch, wall.spacing, on_wall=True)
    patch = replace(patch, facade=np.full_like(patch.facade, facade))
    patch = patch.moved_to(site.frame.to_world(site.facades[facade].to_local(patch.xyz)))
    return Fill.of(site, patch, facade, CLONE, {}, threshold=0.0)


def snap(
    here: Cloud, there: Cloud, low: np.ndarray, high: np.ndarray, offset: np.ndarray, spacing: float
) -> tuple[np.ndarray, float]:
    """The (3,) shift near `offset` at which `there` best matches `here`, and the mismatch left."""
    from scipy.signal import correlate

    pixel = max(spacing, float((high - low).max()) / _MOST_PIXELS_ACROSS)
    reach = max(1, int(_SNAP / pixel))
    target = grid_between(low, high, pixel)
    left, top = target.left + offset[0] - reach * pixel, target.top + offset[1] + reach * pixel
    source = ImageGrid(left, top, pixel, target.rows + 2 * reach, target.columns + 2 * reach)
    (seen, channels), (offered, others) = _images(here, target), _images(there, source)

    def sums(large: np.ndarray, small: np.ndarray) -> np.ndarray:
        return correlate(large, small, "valid", "fft")

    overlap = sums(offered, seen).round()
    if overlap.max() < 1:
        return np.array([offset[0], 0.0, offset[1]]), 1.0
    count = np.maximum(overlap, 1)
    # The variance of the difference, so that a step in depth or in light costs nothing.
    cost = np.zeros(overlap.shape)
    for ours, theirs in zip(channels, others, strict=True):
        mean = (sums(theirs, seen) - sums(offered, ours)) / count
        squares = sums(theirs**2, seen) - 2 * sums(theirs, ours) + sums(offered, ours**2)
        cost += squares / count - mean**2
    cost[overlap < _LEAST_OVERLAP * overlap.max()] = np.inf
    moves = np.indices(cost.shape).reshape(2, -1) - reach
    # On plain wall every shift matches, and the user's own stands.
    best = np.argmin(cost.ravel() + 0.01 * np.linalg.norm(moves, axis=0) / reach)
    x, z = offset + moves[::-1, best] * [pixel, -pixel]
    return np.array([x, _step(here, there, target, x, z), z]), max(0.0, float(cost.ravel()[best]))


def _step(here: Cloud, there: Cloud, grid: ImageGrid, x: float, z: float) -> float:
    """How much deeper the source's wall lies. The median ignores what the two do not share."""
    ours = paint(grid.front_points(here.xyz), here.xyz[:, 1], np.nan)
    theirs = paint(grid.front_points(there.xyz - [x, 0, z]), there.xyz[:, 1], np.nan)
    steps = (theirs - ours)[np.isfinite(theirs - ours)]
    return float(np.median(steps)) if len(steps) else 0.0


def _images(cloud: Cloud, grid: ImageGrid) -> tuple[np.ndarray, list[np.ndarray]]:
    """Where there are points, and their depth and shade, which are 0 elsewhere."""
    front = close_gaps(grid.front_points(cloud.xyz), 1)
    depth = cloud.xyz[:, 1].astype(np.float64)
    # Clipped, so that a room seen through one window does not outweigh the frames.
    middle = np.median(depth) if len(depth) else 0.0
    values = [np.clip(depth - middle, -0.3, 0.3) / _DEPTH_SCALE]
    if cloud.colour is not None:
        values.append(cloud.colour.mean(1) / _SHADE_SCALE)
    return (front >= 0).astype(np.float64), [paint(front, each, 0) for each in values]


def _crop(wall: Cloud, low: np.ndarray, high: np.ndarray) -> Cloud:
    x, z = wall.xyz[:, 0], wall.xyz[:, 2]
    return wall.select((x >= low[0]) & (x <= high[0]) & (z >= low[1]) & (z <= high[1]))
