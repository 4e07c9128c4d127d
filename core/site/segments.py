"""Upright surfaces seen from above, joined into thin straight or curved pieces of wall."""

from dataclasses import dataclass

import numpy as np

from scanmend.core.facade.frame import Facade, as_footprint, left_of, turned
from scanmend.core.site.curves import trace_curve
from scanmend.core.site.grids import PlanIndex, extremes, own_axes
from scanmend.core.site.surfaces import VOXEL, Surfaces

_BAND = 0.15
"""How far a piece's columns lie from its line, at most."""
_ALIGNED = np.cos(np.radians(15))
_MOST_ASKEW = np.radians(1.5)
_LONGEST_GAP = 1.5
_LEAST_SEED = 0.15
_LEAST_PIECE = 0.8
"""Square metres."""


@dataclass(frozen=True, eq=False)
class Columns:
    """Cells of the plan, each summing up the upright surface above it."""

    xy: np.ndarray
    tangent: np.ndarray
    """(N, 2) unit directions along the surface, of either sign."""
    area: np.ndarray
    """Less where the surfaces disagree in direction, as those in a tree do."""
    closed: np.ndarray
    """The share of its points that are `Surfaces.closed`."""
    bottom: np.ndarray
    top: np.ndarray

    @classmethod
    def of(cls, upright: Surfaces) -> "Columns":
        origin, axes = own_axes(upright.xyz)
        x, y, _ = np.floor((upright.xyz - origin) @ axes.T / VOXEL).astype(np.int64).T
        cell = np.unique((x << 32) + y, return_inverse=True)[1]
        xy = np.column_stack([np.bincount(cell, upright.xyz[:, axis]) for axis in (0, 1)])
        # Doubling the angles lets normals of opposite sign add up.
        doubled = upright.area * (upright.normal[:, 1] - 1j * upright.normal[:, 0]) ** 2
        total = np.bincount(cell, doubled.real) + 1j * np.bincount(cell, doubled.imag)
        angle = np.angle(total) / 2
        tangent = np.column_stack([np.cos(angle), np.sin(angle)])
        bottom, top = extremes(cell, upright.xyz[:, 2])
        counts = np.bincount(cell)
        closed = np.bincount(cell, upright.closed) / counts
        return cls(xy / counts[:, None], tangent, np.abs(total), closed, bottom, top)


@dataclass(frozen=True, eq=False)
class Segment:
    shape: Facade
    """Its line and heights. Which side is outside is not known yet."""
    area: float
    closed: float
    """The share of the area that is no lattice."""

    @property
    def height(self) -> float:
        return self.shape.top - self.shape.bottom


def find_segments(surfaces: Surfaces) -> list[Segment]:
    """Pieces of wall, the largest first."""
    if not surfaces.upright.any():
        return []
    columns = Columns.of(surfaces.select(surfaces.upright))
    index = PlanIndex(columns.xy)
    free = np.ones(len(columns.area), bool)
    segments = []
    for seed in np.argsort(-columns.area)[: (columns.area >= _LEAST_SEED).sum()]:
        if not free[seed]:
            continue
        rows, line = _grow_straight(columns, index, free, seed)
        if _bends(columns, rows, line) and (curve := _grow_curved(columns, index, free, seed)):
            straight = columns.area[rows].sum()
            rows, line = curve if columns.area[curve[0]].sum() > 1.3 * straight else (rows, line)
        free[rows] = free[seed] = False
        area = float(columns.area[rows].sum())
        if area >= _LEAST_PIECE:
            heights = float(columns.bottom[rows].min()), float(columns.top[rows].max())
            shape = Facade(as_footprint(line), *heights, -_BAND, _BAND)
            segments.append(Segment(shape, area, columns.closed[rows] @ columns.area[rows] / area))
    return sorted(segments, key=lambda segment: -segment.area)


def _grow_straight(
    columns: Columns, index: PlanIndex, free: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The columns on a line through the seed, and the line's two ends."""
    centre, tangent = columns.xy[seed], columns.tangent[seed]
    rows, ends = np.array([seed]), np.zeros(2)
    reach = 1.5
    while True:
        window = ends + np.array([-reach, reach])
        near = index.near(centre + window[:, None] * tangent, _BAND)
        offsets = columns.xy[near] - centre
        x = offsets @ tangent
        fits = free[near] & (np.abs(offsets @ left_of(tangent)) < _BAND)
        fits &= (
            (np.abs(columns.tangent[near] @ tangent) > _ALIGNED) & (x > window[0]) & (x < window[1])
        )
        order = np.flatnonzero(fits)[np.argsort(x[fits])]
        if not len(order):
            break
        run = np.cumsum(np.diff(x[order], prepend=-np.inf) > _LONGEST_GAP)
        grown = near[order[run == run[np.abs(x[order]).argmin()]]]
        if reach > 1.5 and columns.area[grown].sum() < 1.01 * columns.area[rows].sum():
            break
        rows = grown
        centre, tangent = _fit_line(columns, rows, tangent)
        x = (columns.xy[rows] - centre) @ tangent
        ends = np.array([x.min(), x.max()])
        reach = max(2.0, float(np.ptp(ends)))
    return rows, centre + (ends + np.array([-VOXEL, VOXEL]) / 2)[:, None] * tangent


def _fit_line(
    columns: Columns, rows: np.ndarray, tangent: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Positions decide a long piece's direction, and normals a short one's."""
    weights = columns.area[rows] ** 2 + 1e-9
    centre = np.average(columns.xy[rows], axis=0, weights=weights)
    spread = np.vstack([columns.xy[rows] - centre, 0.5 * columns.tangent[rows]])
    fitted = np.linalg.eigh(spread.T * np.tile(weights, 2) @ spread)[1][:, 1]
    fitted = fitted if fitted @ tangent > 0 else -fitted
    # A line that cuts slantwise across a wall's steps fits the positions but not the normals.
    angles = _angles(columns.tangent[rows], fitted)
    order = np.argsort(angles)
    area = columns.area[rows[order]].cumsum()
    usual = angles[order[np.searchsorted(area, area[-1] / 2)]]
    return centre, turned(fitted, usual) if abs(usual) > _MOST_ASKEW else fitted


def _angles(tangents: np.ndarray, along: np.ndarray) -> np.ndarray:
    """From a direction to tangents of either sign."""
    return np.arctan((tangents @ left_of(along)) / (tangents @ along))


def _bends(columns: Columns, rows: np.ndarray, line: np.ndarray) -> bool:
    """Whether the normals turn along a piece. Those of a stepped wall do not."""
    if len(rows) < 6 or columns.area[rows].sum() < 2:
        return False
    angles = _angles(columns.tangent[rows], line[1] - line[0])
    parts = np.array_split(np.arange(len(rows)), 5)
    means = [np.average(angles[part], weights=columns.area[rows[part]] + 1e-9) for part in parts]
    return bool(np.ptp(means) > np.radians(4))


def _grow_curved(
    columns: Columns, index: PlanIndex, free: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray] | None:
    def nearby(place: np.ndarray, radius: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rows = index.near(place[None], radius)
        rows = rows[free[rows] & (np.hypot(*(columns.xy[rows] - place).T) < radius)]
        return columns.xy[rows], columns.tangent[rows], columns.area[rows]

    line = trace_curve(columns.xy[seed], columns.tangent[seed], nearby)
    if line is None:
        return None
    curve = Facade(as_footprint(line), -1, 1, -2 * _BAND, 2 * _BAND)
    rows = index.near(line, curve.back)
    wall = curve.to_wall(np.pad(columns.xy[rows], ((0, 0), (0, 1))))
    cosine = np.abs((left_of(columns.tangent[rows]) * curve.inward(wall[:, 0])).sum(1))
    held = free[rows] & (cosine > _ALIGNED) & curve.holds(wall)
    rows, cosine = rows[held], cosine[held]
    if len(rows) < 10:
        return None

    def typical_error(cosines: np.ndarray) -> np.ndarray:
        errors, weights = np.arccos(np.minimum(cosines, 1)), columns.area[rows] + 1e-9
        return np.quantile(errors, 0.6, axis=0, weights=weights, method="inverted_cdf")

    # A line can also wind through the steps of a straight wall, or round the bend between two.
    tangents = columns.tangent[rows]
    cosines = np.abs(tangents @ tangents[:: 1 + len(rows) // 20].T)
    if_straight = typical_error(cosines).min()
    if_bent = typical_error(np.maximum(cosines[:, :, None], cosines[:, None])).min()
    if_curved = typical_error(cosine)
    is_curved = if_straight > max(0.04, 1.5 * if_curved) and if_bent > 1.1 * if_curved
    return (rows, line) if is_curved else None
