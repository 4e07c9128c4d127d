"""A wall's own frame: X along it, Y into it and Z up, in metres, as seen from outside."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Facade:
    footprint: tuple[tuple[float, float], ...]
    """The wall's line in the local plan, from its left end to its right. X is 0 at the first."""
    bottom: float
    top: float
    """Local heights. The wall's Z is the local Z."""
    front: float
    back: float
    """The slab of Y that belongs to the wall; `front` is negative."""

    @property
    def width(self) -> float:
        return float(np.linalg.norm(np.diff(self.footprint, axis=0), axis=1).sum())

    def to_wall(self, local: np.ndarray) -> np.ndarray:
        """(N, 3) local points in the wall's frame."""
        return (local - self._start.astype(local.dtype)) @ self._axes.T.astype(local.dtype)

    def to_local(self, wall: np.ndarray) -> np.ndarray:
        """(N, 3) points of the wall's frame in the local one."""
        return wall @ self._axes + self._start

    def holds(self, wall: np.ndarray) -> np.ndarray:
        """(N,) bool: which points of the wall's frame lie within its extent and slab."""
        x, y, z = wall.T
        across = (x >= 0) & (x <= self.width) & (z >= self.bottom) & (z <= self.top)
        return across & (y >= self.front) & (y <= self.back)

    @property
    def _start(self) -> np.ndarray:
        return np.array([*self.footprint[0], 0.0])

    @property
    def _axes(self) -> np.ndarray:
        x, y = np.subtract(self.footprint[-1], self.footprint[0]) / self.width
        return np.array([[x, y, 0], [-y, x, 0], [0, 0, 1]])
