"""Choosing measured surface to hide, so that a repair of it can be checked."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from scanmend.core.cloud import Cloud
from scanmend.core.raster import ImageGrid, close_gaps

_HIDDEN_SHARE = 0.15
_MOST_REGIONS = 12
_MOST_PIXELS = 250_000
_SMALLEST_HOLE = 0.5
"""Square metres."""
_RECTANGULAR = 0.8
"""A gap that fills this much of its bounding box is taken for a window or a door."""
_BALLS = 3


@dataclass(frozen=True, eq=False)
class Stencil:
    """Hidden regions of a wall's elevation."""

    grid: ImageGrid
    mask: np.ndarray
    like_real_holes: bool

    def __call__(self, xyz: np.ndarray) -> np.ndarray:
        return np.append(self.mask.ravel(), False)[self.grid.cells(xyz)]


@dataclass(frozen=True, eq=False)
class Balls:
    """Hidden regions of an object."""

    centres: np.ndarray
    radii: np.ndarray

    def __call__(self, xyz: np.ndarray) -> np.ndarray:
        inside = np.zeros(len(xyz), bool)
        for centre, radius in zip(self.centres, self.radii, strict=True):
            inside |= np.linalg.norm(xyz - centre, axis=1) <= radius
        return inside


def hide_on_object(cloud: Cloud) -> Balls:
    random = np.random.default_rng(0)
    sample = cloud.xyz[random.permutation(len(cloud))[:20_000]]
    centres, radii = [sample[0]], []
    gap = np.full(len(sample), np.inf)
    for _ in range(_BALLS):
        distance = np.linalg.norm(sample - centres[-1], axis=1)
        radii.append(np.quantile(distance, _HIDDEN_SHARE / _BALLS))
        gap = np.minimum(gap, distance)
        # Well apart, yet not the farthest point, which may be a stray.
        centres.append(sample[np.argsort(gap)[int(0.8 * len(gap))]])
    return Balls(np.array(centres[:-1]), np.array(radii))


def hide_on_wall(wall: Cloud, added: np.ndarray | None = None) -> Stencil:
    """Copies of the wall's own holes, laid on its well-measured parts.

    The holes are those of the (M, 3) `added` points if given, and otherwise the gaps that look
    like shadows. A hole is shrunk until it finds room. A wall with no holes gets round ones.
    """
    width, _, height = np.ptp(wall.xyz, axis=0)
    pixel = max(0.1, 1.5 * wall.spacing, float(np.sqrt(width * height / _MOST_PIXELS)))
    grid = ImageGrid.around(wall.xyz, pixel)
    measured = close_gaps(grid.front_points(wall.xyz), 1) >= 0
    gaps = ~measured if added is None else close_gaps(grid.front_points(added), 1) >= 0
    holes, shapes = _holes(gaps, _SMALLEST_HOLE / pixel**2, sure=added is not None)
    budget = _HIDDEN_SHARE * measured.sum()
    like_real_holes = bool(shapes)
    if not shapes:
        side = max(3, int(np.sqrt(budget / 4)))
        shapes = [cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)) > 0]

    random = np.random.default_rng(0)
    mask = np.zeros(grid.shape, bool)
    for turn in range(_MOST_REGIONS):
        shape = shapes[turn % len(shapes)]
        # No one region takes the whole budget, or the result would rest on a single spot.
        room = min(budget / 2, budget - (mask & measured).sum())
        if room < budget / 10:
            break
        taken = ndimage.binary_dilation(holes | mask, iterations=3)
        scale = min(1.0, np.sqrt(room / shape.sum()))
        while min(shape.shape) * scale >= 2:
            scaled = cv2.resize(shape.astype(np.float32), None, fx=scale, fy=scale) > 0.5
            if (corner := _free_spot(scaled, measured, taken, random)) is not None:
                mask[corner[0] :, corner[1] :][: scaled.shape[0], : scaled.shape[1]] |= scaled
                break
            scale *= 0.8
    return Stencil(grid, mask, like_real_holes)


def _holes(gaps: np.ndarray, fewest: float, sure: bool) -> tuple[np.ndarray, list[np.ndarray]]:
    """The mask of the holes among `gaps`, and each one's own mask, the largest first."""
    labels = ndimage.label(ndimage.binary_opening(gaps, np.ones((3, 3))))[0]
    holes, shapes = np.zeros_like(gaps), []
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        shape = labels[box] == label
        is_sky = box[0].start == 0
        if shape.sum() >= fewest and (sure or not (is_sky or shape.mean() > _RECTANGULAR)):
            holes[box] |= shape
            shapes.append(shape)
    return holes, sorted(shapes, key=lambda shape: -shape.sum())


def _free_spot(
    shape: np.ndarray, measured: np.ndarray, taken: np.ndarray, random: np.random.Generator
) -> tuple[int, int] | None:
    """A top left corner at which the shape lies clear of other holes, on mostly measured wall."""
    if not shape.any() or shape.shape[0] > taken.shape[0] or shape.shape[1] > taken.shape[1]:
        return None
    kernel = (shape / shape.sum()).astype(np.float32)
    covered, blocked = (
        cv2.matchTemplate(image.astype(np.float32), kernel, cv2.TM_CCORR)
        for image in (measured, taken)
    )
    covered[blocked > 0.02] = 0
    # Not only the best-covered spots: those are blank wall, the easiest thing to repair.
    spots = np.argwhere(covered >= max(0.5, 0.75 * covered.max()))
    if not len(spots):
        return None
    row, column = random.choice(spots)
    return row, column
