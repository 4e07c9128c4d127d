"""Added points grouped into holes, which a user reviews one by one."""

from dataclasses import dataclass, replace

import numpy as np

from scanmend.core.patch import Patch, Source


@dataclass(frozen=True)
class Hole:
    id: int
    facade: int
    points: int
    area: float
    """Square metres."""
    confidence: float
    """The mean over its points."""
    source: Source
    """Where most of its points came from."""


def list_holes(patch: Patch) -> list[Hole]:
    """The patch's holes, in the order of their ids."""
    ids, first, row = np.unique(patch.hole_id, return_index=True, return_inverse=True)
    points = np.bincount(row)
    area, confidence = np.bincount(row, patch.area), np.bincount(row, patch.confidence) / points
    votes = np.bincount(row * len(Source) + patch.source, minlength=len(ids) * len(Source))
    source = map(Source, votes.reshape(-1, len(Source)).argmax(1).tolist())
    columns = (ids, patch.facade[first], points, area, confidence)
    return [Hole(*hole) for hole in zip(*(c.tolist() for c in columns), source, strict=True)]


def group_into_holes(patch: Patch, spacing: float, on_wall: bool) -> Patch:
    """Give each point its hole, numbered from 1 for the largest, and its share of that hole's area.

    On a wall, holes and areas are those of the elevation; on an object, of the surface.
    """
    from scipy import ndimage

    if not len(patch):
        return patch
    places = patch.xyz[:, [0, 2]] if on_wall else patch.xyz
    places = places - places.min(0)
    most_cells = 4000 if on_wall else 200
    size = max(1.5 * spacing, 0.05 if on_wall else 0, places.max() / most_cells)
    cells = (places / size).astype(np.int32)
    shape = cells.max(0) + 1
    flat = np.ravel_multi_index(tuple(cells.T), shape)
    counts = np.bincount(flat, minlength=shape.prod())
    touching = np.ones((3,) * len(shape), bool)
    labels = ndimage.label(counts.reshape(shape) > 0, touching)[0].ravel()
    area = (size**2 / counts[flat]).astype(np.float32)
    place = (-np.bincount(labels)[1:]).argsort(kind="stable").argsort().astype(np.int32)
    return replace(patch, hole_id=place[labels[flat] - 1] + 1, area=area)
