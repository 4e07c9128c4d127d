"""Files that hold one scan after another, each in its scanner's own frame."""

from dataclasses import replace

import numpy as np

from scanmend.core.io.gather import Gathered
from scanmend.core.scan import Scan

_LONGEST_RANGE = 10_000.0


class Stations:
    def __init__(self) -> None:
        self._positions: list[np.ndarray] = []
        self._runs: list[tuple[int, int]] = []
        self._count = 0

    def add(self, position: np.ndarray | None, gathered: Gathered) -> None:
        """Say where the points gathered since the last call were measured from."""
        first, self._count = self._count, gathered.count
        if first == self._count:
            return
        # Points that are already georeferenced come with an identity pose, which is no station.
        if position is None or np.abs(gathered.xyz[first] - position).max() > _LONGEST_RANGE:
            self._runs.append((-1, self._count - first))
        else:
            self._runs.append((len(self._positions), self._count - first))
            self._positions.append(position)

    def given_to(self, scan: Scan) -> Scan:
        if not self._positions:
            return scan
        rows, lengths = zip(*self._runs, strict=True)
        dtype = np.int16 if len(self._positions) < 1 << 15 else np.int32
        index = np.repeat(np.array(rows, dtype), lengths)
        return replace(scan, stations=np.array(self._positions), station_index=index)


def posed(local: np.ndarray, rotation: np.ndarray, translation: np.ndarray) -> np.ndarray:
    """(3, N) points of a scanner's frame in the file's. May overwrite `local`."""
    world = local if np.array_equal(rotation, np.eye(3)) else rotation @ local
    if translation.any():
        world += translation[:, None]
    return world
