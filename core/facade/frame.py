"""A wall's own frame: X along it, Y into it and Z up, in metres, as seen from outside."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Facade:
    footprint: tuple[tuple[float, float], ...]
    """The wall's line in the local plan, from its left end to its right. X is 0 at the first.

    More than two points trace a curved wall, and X is then the length along the curve.
    """
    bottom: float
    top: float
    """Local heights. The wall's Z is the local Z."""
    front: float
    back: float
    """The slab of Y that belongs to the wall; `front` is negative."""
    left_out: bool = False
    """Set by the user to have a repair skip this wall."""

    @cached_property
    def width(self) -> float:
        return float(lengths_along(np.array(self.footprint))[-1])

    @property
    def area(self) -> float:
        return self.width * (self.top - self.bottom)

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """The footprint's least local X and Y, then its greatest."""
        x, y = zip(*self.footprint, strict=True)
        return min(x), min(y), max(x), max(y)

    @property
    def turns(self) -> np.ndarray:
        """The footprint's heading along each of its chords, in radians from the first."""
        east, north = np.diff(self.footprint, axis=0).T
        headings = np.unwrap(np.arctan2(north, east))
        return headings - headings[0]

    @property
    def curved(self) -> bool:
        return len(self.footprint) > 2

    def to_wall(self, local: np.ndarray) -> np.ndarray:
        """(N, 3) local points in the wall's frame."""
        if not self.curved:
            start, axes = self._plane()
            return (local - start.astype(local.dtype)) @ axes.T.astype(local.dtype)
        from scipy.spatial import cKDTree

        line, plan = np.array(self.footprint), local[:, :2]
        x = lengths_along(line)[cKDTree(line).query(plan)[1]]
        for _ in range(3):
            # Newton's method, for the foot of the perpendicular.
            along = self._ahead(x, plan)
            slope = (along - self._ahead(x + 0.01, plan)) / 0.01
            x = x + along / np.maximum(slope, 0.2)
        foot, tangent = self._at(x)
        y = ((plan - foot) * left_of(tangent)).sum(1)
        return np.column_stack([x, y, local[:, 2]]).astype(local.dtype)

    def to_local(self, wall: np.ndarray) -> np.ndarray:
        """(N, 3) points of the wall's frame in the local one."""
        if not self.curved:
            start, axes = self._plane()
            return wall @ axes + start
        foot, tangent = self._at(wall[:, 0])
        return np.column_stack([foot + wall[:, 1:2] * left_of(tangent), wall[:, 2]])

    def inward(self, x: np.ndarray) -> np.ndarray:
        """(N, 2) unit directions, in the local plan, of the wall's Y at (N,) values of its X."""
        return left_of(self._at(x)[1])

    def holds(self, wall: np.ndarray) -> np.ndarray:
        """(N,) bool: which points of the wall's frame lie within its extent and slab."""
        x, y, z = wall.T
        across = (x >= 0) & (x <= self.width) & (z >= self.bottom) & (z <= self.top)
        return across & (y >= self.front) & (y <= self.back)

    def flipped(self) -> "Facade":
        """The same wall and slab, seen from the other side."""
        return replace(self, footprint=self.footprint[::-1], front=-self.back, back=-self.front)

    def between(self, left: float, right: float) -> "Facade":
        """The same wall, cut or extended to run between two values of its X."""
        steps = max(2, round((right - left) / CURVE_STEP)) if self.curved else 1
        line = self._at(np.linspace(left, right, steps + 1))[0]
        return replace(self, footprint=as_footprint(line))

    def outline(self) -> np.ndarray:
        """(K, 3) local points round the wall's edge; the last repeats the first."""
        low = [(x, y, self.bottom) for x, y in self.footprint]
        high = [(x, y, self.top) for x, y in reversed(self.footprint)]
        return np.array([*low, *high, low[0]])

    def _plane(self) -> tuple[np.ndarray, np.ndarray]:
        x, y = np.subtract(self.footprint[-1], self.footprint[0]) / self.width
        return np.array([*self.footprint[0], 0.0]), np.array([[x, y, 0], [-y, x, 0], [0, 0, 1]])

    def _at(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The footprint's points and unit tangents, continued straight past its ends."""
        line = np.array(self.footprint)
        lengths = lengths_along(line)
        foot, tangent = (
            np.column_stack([np.interp(x, lengths, column) for column in values.T])
            for values in (line, np.gradient(line, lengths, axis=0))
        )
        tangent /= np.hypot(*tangent.T)[:, None]
        return foot + (x - np.clip(x, 0, lengths[-1]))[:, None] * tangent, tangent

    def _ahead(self, x: np.ndarray, plan: np.ndarray) -> np.ndarray:
        foot, tangent = self._at(x)
        return ((plan - foot) * tangent).sum(1)


CURVE_STEP = 0.1
"""Metres between a curved footprint's points: its chords stay within 1 mm of a 2 m radius."""


def lengths_along(line: np.ndarray) -> np.ndarray:
    """(K,) the distance from the start of a (K, 2) polyline to each of its points."""
    return np.concatenate([[0], np.hypot(*np.diff(line, axis=0).T).cumsum()])


def left_of(direction: np.ndarray) -> np.ndarray:
    """Directions in plan, turned a quarter anticlockwise."""
    return direction[..., ::-1] * [-1, 1]


def turned(direction: np.ndarray, angle: float) -> np.ndarray:
    """A direction in plan, turned anticlockwise by `angle` radians."""
    return np.cos(angle) * direction + np.sin(angle) * left_of(direction)


def as_footprint(line: np.ndarray) -> tuple[tuple[float, float], ...]:
    return tuple((x, y) for x, y in line.tolist())
