"""A scan as its file holds it."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

SYNTHETIC = "scalar_synthetic"
CONFIDENCE = "scalar_confidence"
HOLE_ID = "scalar_hole_id"

_CHUNK = 1 << 16


@dataclass(frozen=True, eq=False)
class Scan:
    """Points in the file's own coordinates, unit and order, with every field in its own type."""

    xyz: np.ndarray
    """(N, 3) float64."""
    fields: dict[str, np.ndarray] = field(default_factory=dict)
    """Every other per-point value, (N,) each, under the file's own names."""
    colour_fields: tuple[str, str, str] | None = None
    colour_full_scale: float = 255.0
    """The value of a colour field at full brightness."""
    intensity_field: str | None = None
    crs: str | None = None
    """WKT."""
    unit: float | None = None
    """Metres per coordinate unit; None where neither the file nor the user has said."""
    height_unit: float | None = None
    """Metres per Z unit, where the CRS measures heights in another unit."""
    degrees: bool = False
    """Whether the CRS says that X and Y are longitude and latitude."""
    up: Literal["y", "z"] = "z"
    stations: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    """(S, 3) float64 scanner positions."""
    station_index: np.ndarray | None = None
    """(N,) each point's row in `stations`; -1 where it has none, as an added point."""
    moves: tuple[tuple[str, tuple[tuple[float, ...], ...]], ...] = ()
    """Each registered file's name, and the 4 × 4 matrix that moved its points."""
    source: Path | None = None
    header: Any = None
    """What the source's format needs to write the same kind of file again."""
    notes: tuple[str, ...] = ()
    """What the user should know about how the file was read."""

    def __len__(self) -> int:
        return len(self.xyz)

    @property
    def name(self) -> str:
        return self.source.name if self.source else "the scan"

    @cached_property
    def bounds(self) -> np.ndarray:
        """(2, 3): the least and the greatest X, Y and Z."""
        # NumPy reduces long rows many times faster than rows of three.
        whole = len(self) - len(self) % 512
        rows, rest = self.xyz[:whole].reshape(-1, 3 * 512), self.xyz[whole:]
        if whole:
            rest = np.vstack([rest, rows.min(0).reshape(-1, 3), rows.max(0).reshape(-1, 3)])
        return np.array([rest.min(0), rest.max(0)])

    @property
    def colour(self) -> np.ndarray | None:
        """(N, 3) uint8, whatever the file's own depth."""
        if self.colour_fields is None:
            return None
        colour = np.empty((len(self), 3), np.uint8)
        for start in range(0, len(self), _CHUNK):
            rows = slice(start, start + _CHUNK)
            for channel, name in enumerate(self.colour_fields):
                colour[rows, channel] = to_bytes(self.fields[name][rows], self.colour_full_scale)
        return colour

    @property
    def intensity(self) -> np.ndarray | None:
        """(N,) float32 on the file's own scale."""
        if self.intensity_field is None:
            return None
        return self.fields[self.intensity_field].astype(np.float32)

    @property
    def synthetic(self) -> np.ndarray:
        """(N,) bool: the points that an earlier repair added."""
        if SYNTHETIC not in self.fields:
            return np.zeros(len(self), bool)
        return self.fields[SYNTHETIC] != 0


def to_bytes(channel: np.ndarray, full_scale: float) -> np.ndarray:
    """One colour channel of any depth as uint8."""
    if channel.dtype.itemsize == 1 and full_scale == 255:
        return channel.view(np.uint8)
    if channel.dtype == np.uint16 and full_scale == 65535:
        # Writers widen a byte by 256 or by 257; the high byte undoes both.
        return (channel >> 8).astype(np.uint8)
    scaled = channel * np.float32(255 / full_scale) + np.float32(0.5)
    return np.fmin(np.fmax(scaled, 0), 255).astype(np.uint8)
