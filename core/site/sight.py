"""What the scanner's beams say about the places where it recorded nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial import cKDTree

from scanmend.core.context import Sight
from scanmend.core.site.grids import grouped
from scanmend.core.spacing import typical_spacing

_PASSED = 0.1
"""How far past a spot the beams around it must end, in metres."""
_BLOCKED = 0.3
"""How far short of it a beam must end."""
_FINEST = 8e-4
"""Radians."""
_CHUNK = 1 << 18


@dataclass(frozen=True, eq=False)
class Stations:
    xyz: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    """(S, 3) in the local frame."""
    index: np.ndarray | None = None
    """(N,) each point's station, where the file says; negative where that is not known."""

    def owners(self, xyz: np.ndarray, rows: np.ndarray | slice) -> np.ndarray:
        """The station of some of the site's points: the file's word, or else the nearest."""
        points = xyz[rows]
        if len(self.xyz) == 1:
            return np.zeros(len(points), np.uint16)
        owners = np.full(len(points), -1) if self.index is None else self.index[rows].astype(int)
        unknown = owners < 0
        owners[unknown] = cKDTree(self.xyz).query(points[unknown], workers=-1)[1]
        return owners.astype(np.uint16)


class RangeImage:
    """The distance to the nearest return in each direction from one station."""

    def __init__(self, station: np.ndarray, returns: np.ndarray) -> None:
        self.station = station.astype(np.float32)
        beams = returns - self.station
        directions = beams / (np.linalg.norm(beams, axis=1, keepdims=True) + np.float32(1e-9))
        self._step = max(1.3 * typical_spacing(directions), _FINEST)
        # Azimuths count from the middle of the view, so that a narrow one makes a small image.
        east, north, _ = directions.mean(0, np.float64)
        self._heading = np.float32(np.arctan2(north, east))
        places, ranges = self._project(returns)
        self._corner = places.min(1, keepdims=True) - 2
        column, row = (places - self._corner).astype(np.int32)
        self._ranges = np.full((column.max() + 3, row.max() + 3), np.inf, np.float32)
        np.minimum.at(self._ranges.ravel(), column * np.intp(self._ranges.shape[1]) + row, ranges)

    def look(self, spots: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(N,) bool each: the beams went on past the spot, stopped short, or never came back."""
        places, ranges = self._project(spots)
        places = np.floor(places - self._corner - 0.5).astype(np.intp)
        last = np.array(self._ranges.shape)[:, None] - 2
        in_view = ((places >= 0) & (places <= last)).all(0)
        column, row = np.clip(places, 0, last)
        around = np.array([self._ranges[column + i, row + j] for i in (0, 1) for j in (0, 1)])
        returns, nearest = np.isfinite(around).sum(0), around.min(0)
        passed = (returns >= 3) & (nearest > ranges + _PASSED)
        return passed, nearest < ranges - _BLOCKED, in_view & (returns == 0)

    def _project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        places, ranges = np.empty((2, len(points)), np.float32), np.empty(len(points), np.float32)
        for start in range(0, len(points), _CHUNK):
            part = slice(start, start + _CHUNK)
            x, y, z = (points[part] - self.station).T
            level = np.hypot(x, y)
            azimuth = (np.arctan2(y, x) - self._heading + np.pi) % (2 * np.pi)
            places[:, part] = azimuth / self._step, np.arctan2(z, level) / self._step
            ranges[part] = np.hypot(level, z)
        return places, ranges


def range_images(xyz: np.ndarray, stations: Stations) -> list[RangeImage]:
    if not len(stations.xyz):
        return []
    chunks = (slice(start, start + _CHUNK) for start in range(0, len(xyz), _CHUNK))
    order, starts = grouped(np.concatenate([stations.owners(xyz, rows) for rows in chunks]))
    pairs = zip(stations.xyz, np.split(order, starts[1 : len(stations.xyz)]), strict=True)
    return [RangeImage(station, xyz[rows]) for station, rows in pairs if len(rows) > 100]


def trustworthy(
    images: Sequence[RangeImage], xyz: np.ndarray, rows: np.ndarray
) -> list[RangeImage]:
    """The images that bear on a wall, given as rows of local points, and agree with it.

    A station that seems to see through measured wall is misplaced, or has been given points that
    another one took.
    """
    sample = xyz[rows[:: max(1, len(rows) // 2000)]]
    kept = []
    for image in images:
        passed, blocked, lost = image.look(sample)
        if passed.mean() < 0.1 and lost.mean() < 0.5 and blocked.mean() < 0.98:
            kept.append(image)
    return kept


def classify(images: list[RangeImage], spots: np.ndarray) -> np.ndarray:
    """(N,) `Sight` values for (N, 3) local spots.

    A beam with no return proves nothing: it met sky or glass, or its point was since deleted.
    """
    passed, blocked, lost = np.zeros((3, len(spots)), bool)
    for image in images:
        for total, seen in zip((passed, blocked, lost), image.look(spots), strict=True):
            total |= seen
    sight = np.select([passed, blocked & ~lost], [Sight.SEEN_THROUGH, Sight.HIDDEN], Sight.UNKNOWN)
    return sight.astype(np.uint8)
