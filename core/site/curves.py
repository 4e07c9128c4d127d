"""Following a curved wall in plan, and fitting a smooth line to it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from scanmend.core.facade.frame import (
    CURVE_STEP,
    Facade,
    as_footprint,
    left_of,
    lengths_along,
    turned,
)
from scanmend.core.site.surfaces import Lookup

Nearby = Callable[[np.ndarray, float], tuple[np.ndarray, np.ndarray, np.ndarray]]
"""Gives the places, tangents and areas of the columns within a radius of a place."""

_STEP = 0.5
_VIEW = 2.5
_LONGEST_SHADOW = 7.0
_LEAST_RADIUS = 1.5
_SHORTEST = 5.0
LEAST_TURN = np.radians(12)


def trace_curve(start: np.ndarray, tangent: np.ndarray, nearby: Nearby) -> np.ndarray | None:
    """(K, 2) points along the wall through `start`; None unless it really curves."""
    line, closed = _follow(start, tangent, nearby, start[None][:0])
    if not closed:
        behind = _follow(start, -tangent, nearby, line[4:])[0]
        line = np.vstack([behind[:0:-1], line])
    if lengths_along(line)[-1] < _SHORTEST:
        return None
    headings = Facade(as_footprint(line[::2]), 0, 0, 0, 0).turns
    # A curve turns all along; two straight walls with a bend between them have only two headings.
    low, high = np.percentile(headings, [5, 95])
    between = (np.abs(headings - (low + high) / 2) < 0.35 * (high - low)).mean()
    return line if high - low > LEAST_TURN and between > 0.3 else None


def _follow(
    place: np.ndarray, tangent: np.ndarray, nearby: Nearby, traced: np.ndarray
) -> tuple[np.ndarray, bool]:
    """Step along the circle that fits the nearest columns, and carry on across a shadow.

    Also returns whether the line met itself or `traced`, as it does round a tower.
    """
    line: list[np.ndarray] = []
    curvature, supported, usual = 0.0, 1, 0.0
    while (blind := (len(line) - supported) * _STEP) < _LONGEST_SHADOW:
        columns = nearby(place, _VIEW)
        slack = 0.2 + 0.1 * max(blind, 0)
        for _ in range(1 if line else 3):
            place, tangent, curvature, here = _fit_circle(place, tangent, curvature, columns, slack)
        line.append(place)
        if here > 0.15 * usual and here > 0.1:
            supported, usual = len(line), max(here, 0.9 * usual)
        earlier = np.vstack([traced, *line[:-8]])
        if len(earlier) and np.hypot(*(earlier - place).T).min() < 1.2 * _STEP:
            return np.array(line), True
        turn = curvature * _STEP
        place = place + _STEP * turned(tangent, turn / 2)
        tangent = turned(tangent, turn)
    return np.array(line[:supported]), False


def _fit_circle(
    place: np.ndarray,
    tangent: np.ndarray,
    curvature: float,
    columns: tuple[np.ndarray, np.ndarray, np.ndarray],
    slack: float,
) -> tuple[np.ndarray, np.ndarray, float, float]:
    """The corrected place, tangent and curvature, and the area of wall at that place."""
    places, tangents, area = columns
    axes = np.array([tangent, left_of(tangent)]).T
    (u, v), (along, across) = ((places - place) @ axes).T, (tangents @ axes).T
    bow = (u * u + v * v) / 2
    off = v - curvature * bow
    askew = np.arctan2(across, along) - np.arctan2(curvature * u, 1 - curvature * v)
    askew = (askew + np.pi / 2) % np.pi - np.pi / 2
    fits = (np.abs(off) < slack + 0.1 * np.abs(u)) & (np.abs(askew) < 0.35)
    weights = area * fits * np.exp(-bow / 2)
    ones = np.ones_like(u)
    design = np.vstack([np.column_stack([ones, u, bow]), np.column_stack([0 * u, ones, u])])
    weighted = design.T * np.tile(weights, 2)
    inertia = np.diag([0.05, 0.3, 1.5])
    shift, turn, bend = np.linalg.solve(weighted @ design + inertia, weighted @ np.r_[off, askew])
    curvature = float(np.clip(curvature + bend, -1 / _LEAST_RADIUS, 1 / _LEAST_RADIUS))
    here = float(weights[np.abs(u) < _STEP].sum())
    return place + shift * left_of(tangent), turned(tangent, turn), curvature, here


def fit_curve(rough: Facade, lookup: Lookup) -> Facade:
    """The smooth footprint that lies on most of the wall's surface, passing over its relief."""
    from scipy.interpolate import BSpline

    closed = np.hypot(*np.subtract(rough.footprint[0], rough.footprint[-1])) < 2 * _STEP
    facade = rough if closed else rough.between(-_STEP, rough.width + _STEP)
    near = lookup.around(facade, 0.8)
    points = facade.to_local(near.xyz[near.facing])
    headings = facade.turns[:: max(1, len(facade.footprint) // 20)]
    spans = int(np.ceil(max(facade.width / 5, np.abs(np.diff(headings)).sum() / 0.5, 2)))
    knots = np.arange(-3, spans + 4) / spans
    roughness = np.diff(np.eye(spans + 3), 4, axis=0)
    for tolerance in (0.25, 0.15, 0.1, 0.06, 0.04, 0.03, 0.03):
        x, y, _ = facade.to_wall(points).T
        line = np.array(facade.footprint)
        shares = np.r_[x, lengths_along(line)] / facade.width
        on_wall = np.exp(-0.5 * (y / tolerance) ** 2) * (x >= 0) * (x <= facade.width)
        # The line so far counts a little, which holds it in place across a shadow.
        weights = np.r_[on_wall, np.full(len(line), 0.01)]
        basis = BSpline.design_matrix(np.clip(shares, 0, 1), knots, 3)
        weighted = basis.T * weights
        normal = (weighted @ basis).toarray() + 0.3 * roughness.T @ roughness
        spline = BSpline(knots, np.linalg.solve(normal, weighted @ np.r_[points[:, :2], line]), 3)
        line = spline(np.linspace(0, 1, round(facade.width / CURVE_STEP) + 1))
        facade = replace(facade, footprint=as_footprint(line))
    if not closed:
        return facade
    # Round a tower, the end is where the start is.
    seam = facade.between(facade.width / 2, facade.width + 2 * _STEP)
    return facade.between(0, facade.width / 2 + seam.to_wall(np.array([[*line[0], 0.0]]))[0, 0])
