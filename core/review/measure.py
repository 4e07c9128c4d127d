"""Distances and sections, which say where they rest on added points."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Spot:
    """One point of the scan or of its repair, in the site's frame."""

    xyz: tuple[float, float, float]
    added: bool


@dataclass(frozen=True)
class Measurement:
    start: Spot
    end: Spot

    @property
    def length(self) -> float:
        """Metres."""
        return float(np.linalg.norm(np.subtract(self.end.xyz, self.start.xyz)))

    @property
    def rise(self) -> float:
        return self.end.xyz[2] - self.start.xyz[2]

    @property
    def run(self) -> float:
        return float(np.linalg.norm(np.subtract(self.end.xyz[:2], self.start.xyz[:2])))

    @property
    def rests_on_added(self) -> bool:
        return self.start.added or self.end.added


@dataclass(frozen=True, eq=False)
class Profile:
    length: float
    measured: np.ndarray
    added: np.ndarray
    """(N, 2) each: metres along the line, and towards the viewer."""


def cut(seen: np.ndarray, line: np.ndarray, width: float) -> np.ndarray:
    """The profile of (N, 3) points, given as right, depth and up, in a band along a drawn line."""
    start, end = line
    length = np.linalg.norm(end - start)
    x, z = (end - start) / length
    along, aside = ((seen[:, ::2] - start) @ np.array([[x, -z], [z, x]])).T
    near = (along >= 0) & (along <= length) & (np.abs(aside) <= width / 2)
    return np.column_stack([along[near], -seen[near, 1]])
