"""The step between a scan's world coordinates and the local frame that algorithms work in."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from scanmend.core.cloud import Cloud
from scanmend.core.scan import Scan

_CHUNK = 1 << 13


@dataclass(frozen=True)
class LocalFrame:
    """Metres, Z up, with the origin among the points."""

    origin: tuple[float, float, float]
    unit: float = 1.0
    up: Literal["y", "z"] = "z"
    height_unit: float | None = None

    @classmethod
    def of(cls, scan: Scan) -> "LocalFrame":
        # The median, so that a stray point kilometres away costs no precision.
        x, y, z = np.median(scan.xyz[:: max(1, len(scan) // 10_000)], axis=0).tolist()
        return cls((x, y, z), scan.unit or 1.0, scan.up, scan.height_unit)

    @property
    def axes(self) -> np.ndarray:
        """(3, 3): the local X, Y and Z as rows of world directions."""
        return np.eye(3) if self.up == "z" else np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])

    @property
    def _metres(self) -> np.ndarray:
        return np.array([self.unit, self.unit, self.height_unit or self.unit])

    def to_local(self, world: np.ndarray) -> np.ndarray:
        """(N, 3) world coordinates as float32 local ones."""
        local = np.empty(world.shape, np.float32)
        # Whole rows of origins and scales: broadcasting over rows of three is several times slower.
        repeats = (min(len(world), _CHUNK), 1)
        origin, metres = np.tile(self.origin, repeats), np.tile(self._metres, repeats)
        for start in range(0, len(world), _CHUNK):
            part = local[start : start + _CHUNK]
            moved = world[start : start + _CHUNK] - origin[: len(part)]
            part[:] = moved * metres[: len(part)]
            if self.up == "y":
                part[:, 1], part[:, 2] = -part[:, 2], part[:, 1].copy()
        return local

    def to_world(self, local: np.ndarray) -> np.ndarray:
        """(N, 3) local coordinates as float64 world ones."""
        return local.astype(np.float64) @ (self.axes / self._metres) + self.origin

    def cloud(self, scan: Scan) -> Cloud:
        """Every point of the scan, in its order."""
        return Cloud(self.to_local(scan.xyz), scan.colour, scan.intensity)
