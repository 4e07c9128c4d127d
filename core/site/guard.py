"""Where no method may add a point, whatever it proposes."""

from collections.abc import Sequence

import numpy as np

from scanmend.core.context import Context
from scanmend.core.facade.frame import Facade
from scanmend.core.nearness import touching
from scanmend.core.site.clutter import Wall
from scanmend.core.site.ground import height_above
from scanmend.core.site.neighbours import within_reach

_SAME_SURFACE = 0.3
"""Metres of depth within which two layers would read as one doubled surface."""


def permitted(
    added: np.ndarray,
    facades: Sequence[Facade],
    index: int,
    wall: Wall,
    earlier: np.ndarray,
    spacing: float,
    context: Context,
) -> np.ndarray:
    """(N,) bool for (N, 3) points in the frame of `facades[index]`.

    `earlier` holds, in the local frame, what a previous repair added.
    """
    facade = facades[index]
    places = added[:, [0, 2]]
    allowed = context.allows(added)
    if context.region:
        allowed &= ((places >= context.region[:2]) & (places < context.region[2:])).all(1)
    allowed &= (added[:, 0] >= 0) & (added[:, 0] <= facade.width)
    allowed &= height_above(wall.ground, added) > 0
    allowed &= ~_on_a_neighbour(added, facades, index, wall)
    allowed &= ~touching(added, wall.clutter, max(spacing, 0.03))
    if len(earlier):
        before = facade.to_wall(earlier)
        flattened = np.array([1, spacing / _SAME_SURFACE, 1])
        allowed &= ~touching(added * flattened, before[facade.holds(before)] * flattened, spacing)
    return allowed


def _on_a_neighbour(
    added: np.ndarray, facades: Sequence[Facade], index: int, wall: Wall
) -> np.ndarray:
    """Corners are mitred. Where two facades share a plane, it is the first one's to fill."""
    facade = facades[index]
    taken = np.zeros(len(added), bool)
    for position in within_reach(facade, facades, max(-facade.front, facade.back)):
        other = facades[position]
        there = other.to_wall(facade.to_local(added))
        rows = np.flatnonzero(other.holds(there) & (np.abs(there[:, 1]) < _SAME_SURFACE))
        parallel = (facade.inward(added[rows, 0]) * other.inward(there[rows, 0])).sum(1) > 0.99
        nearer = np.abs(there[rows, 1]) < np.abs(wall.relief(added[rows]))
        taken[rows] |= np.where(parallel, position < index and not other.left_out, nearer)
    return taken
