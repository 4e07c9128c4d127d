"""Following a curved wall in plan."""

from collections.abc import Callable

import numpy as np

from scanmend.core.facade.frame import (
    Facade,
    as_footprint,
    left_of,
    lengths_along,
    turned,
)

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
