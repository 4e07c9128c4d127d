"""Finding a scan's walls: thin pieces are gathered into facades, and the false ones dropped."""

from dataclasses import replace

import numpy as np

from scanmend.core.cloud import Cloud
from scanmend.core.facade.frame import Facade, as_footprint
from scanmend.core.site.curves import LEAST_TURN
from scanmend.core.site.grids import PlanIndex
from scanmend.core.site.ground import on_ground
from scanmend.core.site.impostors import without_glimpses, without_impostors
from scanmend.core.site.neighbours import meet_at_corners
from scanmend.core.site.planes import fit_extent, fit_plane
from scanmend.core.site.segments import Segment, find_segments
from scanmend.core.site.side import facing_out, facing_out_together, vote
from scanmend.core.site.surfaces import VOXEL, Lookup
from scanmend.core.site.unrolling import fit_curve

SLAB = 2.0
"""Parallel layers within this many metres of a wall are its relief."""
_LONGEST_SHADOW = 15.0
_FARTHEST_PIECE = 120.0
_LOWEST = 1.8
_NARROWEST = 2.0
_LEAST_AREA = 3.0


def find_facades(cloud: Cloud, lookup: Lookup | None = None) -> list[Facade]:
    """Every wall of a cloud in metres with Z up, the largest first."""
    lookup = lookup or Lookup(cloud.xyz)
    pieces = _Pieces(find_segments(lookup.surfaces))
    facades = []
    for index in range(len(pieces.segments)):
        if pieces.free[index] and (facade := _gather(index, pieces, lookup)):
            pieces.claim(facade)
            facades.append(facade)
        pieces.free[index] = False
    facades = facing_out_together(facades, lookup)
    return without_glimpses(meet_at_corners(without_impostors(facades, lookup), lookup), lookup)


def whole_as_facade(lookup: Lookup, is_certain: bool) -> Facade | None:
    """The scan as one wall, if it is an upright sheet: for one too small or rough to be found.

    Unless the user `is_certain` that it is a wall, it must be thin and at least a metre each way.
    """
    sample = lookup.xyz[:: max(1, len(lookup.xyz) // 20_000)].astype(np.float64)
    centre = sample.mean(0)
    variances, axes = np.linalg.eigh(np.cov(sample.T))
    thickness, breadth, _ = np.sqrt(12 * np.abs(variances))
    is_sheet = thickness < 0.6 * breadth if is_certain else 1 < breadth > 5 * thickness
    if abs(axes[2, 0]) > 0.2 or not is_sheet:
        return None
    along = np.linalg.eigh(np.cov(sample[:, :2].T))[1][:, 1]
    x, z = (lookup.xyz[:, :2] - centre[:2]) @ along, lookup.xyz[:, 2]
    line = centre[:2] + np.outer([x.min() - VOXEL, x.max() + VOXEL], along)
    rough = Facade(as_footprint(line), float(z.min()), float(z.max()), -SLAB, SLAB)
    return facing_out(fit_plane(rough, lookup, play=0.1), lookup)


class _Pieces:
    """The segments, which of them no facade has taken yet, and points along each."""

    def __init__(self, segments: list[Segment]) -> None:
        self.segments = segments
        self.free = np.ones(len(segments), bool)
        self.area = np.array([segment.area for segment in segments])
        self.closed = np.array([segment.closed for segment in segments])
        self.length = np.array([segment.shape.width for segment in segments])
        self.bottom = np.array([segment.shape.bottom for segment in segments])
        self.top = np.array([segment.shape.top for segment in segments])
        along = np.linspace(0, 1, 7)[:, None] * [1, 0, 0]
        self._samples = np.array([s.shape.to_local(along * s.shape.width) for s in segments])
        self._index = PlanIndex(self._samples.reshape(-1, 7, 3)[:, 3])

    def in_line(self, facade: Facade, beyond: float) -> np.ndarray:
        """The free pieces whose middles lie about the facade's slab, or up to `beyond` its ends."""
        line = facade.between(-beyond, facade.width + beyond).footprint
        rows = self._index.near(line, max(-facade.front, facade.back))
        return rows[self.free[rows]]

    def seen_from(self, facade: Facade, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(rows, 7) each: X and Y in the facade's frame."""
        wall = facade.to_wall(self._samples[rows].reshape(-1, 3)).reshape(-1, 7, 3)
        return wall[..., 0], wall[..., 1]

    def claim(self, facade: Facade) -> None:
        rows = self.in_line(facade, 1.0)
        x, y = self.seen_from(facade, rows)
        inside = (x > -1) & (x < facade.width + 1) & (y > facade.front) & (y < facade.back)
        is_side_wall = np.ptp(y, axis=1) > SLAB + VOXEL
        self.free[rows] = (inside.mean(1) < 0.7) | is_side_wall


def _gather(first: int, pieces: _Pieces, lookup: Lookup) -> Facade | None:
    """The facade that grows from one piece; None if it stays too small to be a wall."""
    core = pieces.segments[first]
    facade = replace(core.shape, front=-SLAB, back=SLAB)
    if facade.curved:
        if core.height < _LOWEST or core.area < 2 * _LEAST_AREA:
            return None
        facade = fit_curve(facade, lookup)
        if np.ptp(facade.turns) > LEAST_TURN:
            return fit_extent(facing_out(facade, lookup), lookup)
        facade = replace(facade, footprint=(facade.footprint[0], facade.footprint[-1]))

    rows, left, right = _layers(facade, first, pieces)

    def spanning(chain: np.ndarray) -> Facade | None:
        bottom, top = pieces.bottom[rows[chain]].min(), pieces.top[rows[chain]].max()
        start, end, area = left[chain].min(), right[chain].max(), pieces.area[rows[chain]].sum()
        if end - start <= _NARROWEST or area <= _LEAST_AREA or top - bottom <= _LOWEST:
            return None
        whole = facade.between(start - VOXEL, end + VOXEL)
        return replace(whole, bottom=float(bottom), top=float(top))

    gaps = np.column_stack([np.maximum.accumulate(right)[:-1], left[1:]])
    breaks = gaps[:, 1] - gaps[:, 0] > _LONGEST_SHADOW
    chain = _chain(breaks, rows == first)
    if not (rough := spanning(chain)):
        return None
    inward = 1 if vote(rough, lookup) >= 0 else -1
    breaks |= _open(gaps - (left[chain].min() - VOXEL), rough, inward, lookup)
    chain = _chain(breaks, rows == first)
    if not (rough := spanning(chain)):
        return None
    fitted = fit_plane(
        rough if inward > 0 else rough.flipped(), lookup, max(0.05, 0.8 / rough.width)
    )
    large = rows[chain & (pieces.area[rows] >= min(0.2 * core.area, 15))]
    depths = pieces.seen_from(fitted, large)[1].mean(1)
    front, back = min(-SLAB, depths.min() - 1.5), max(SLAB, depths.max() + 1)
    return fit_extent(replace(fitted, front=float(front), back=float(back)), lookup)


def _layers(facade: Facade, first: int, pieces: _Pieces) -> tuple[np.ndarray, ...]:
    """The pieces that could be part of one wall with the first, from left to right, and the least
    and the greatest X of each."""
    core, rows = pieces.segments[first], np.union1d(pieces.in_line(facade, _FARTHEST_PIECE), first)
    x, y = pieces.seen_from(facade, rows)
    left, right, depth, length = x.min(1), x.max(1), np.abs(y.mean(1)), pieces.length[rows]
    parallel = (np.ptp(y, axis=1) < np.maximum(0.2, 0.04 * length)) & (right - left > 0.9 * length)
    # Scraps in the wall's own plane belong to it; off the plane, a low piece may be a van and an
    # open one scaffolding.
    tall = pieces.top[rows] - pieces.bottom[rows] > min(3.5, core.height / 2)
    built = tall & (pieces.closed[rows] > 0.7 * core.closed) & (depth < SLAB)
    members = np.flatnonzero(parallel & (built | (depth < 0.4)) | (rows == first))
    members = members[np.argsort(left[members])]
    return rows[members], left[members], right[members]


def _chain(breaks: np.ndarray, is_first: np.ndarray) -> np.ndarray:
    """(N,) bool: the run of pieces, between two breaks, that holds the first."""
    run = np.r_[0, breaks.cumsum()]
    return run == run[is_first]


def _open(gaps: np.ndarray, facade: Facade, inward: int, lookup: Lookup) -> np.ndarray:
    """Which gaps are alleys or recesses, with ground or walls seen behind, rather than shadows."""
    wide = (gaps[:, 1] - gaps[:, 0] > 1) & (gaps[:, 0] > 0) & (gaps[:, 1] < facade.width)
    if not wide.any():
        return wide
    near = lookup.around(facade, 8.0)
    behind = near.select((inward * near.xyz[:, 1] > SLAB) & (near.upright | on_ground(near)))
    x = behind.xyz[:, 0]
    for index in np.flatnonzero(wide):
        start, end = gaps[index]
        seen = behind.area[(x > start - 0.5) & (x < end + 0.5)].sum()
        wide[index] = seen > max(2, 0.7 * (end - start))
    return wide
