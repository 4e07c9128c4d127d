"""A scan as its file holds it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

SYNTHETIC = "scalar_synthetic"
CONFIDENCE = "scalar_confidence"
HOLE_ID = "scalar_hole_id"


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
    up: Literal["y", "z"] = "z"
    stations: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    """(S, 3) float64 scanner positions."""
    station_index: np.ndarray | None = None
    """(N,) each point's row in `stations`."""
    source: Path | None = None
    header: Any = None
    """What the source's format needs to write the same kind of file again."""

    def __len__(self) -> int:
        return len(self.xyz)

    @property
    def name(self) -> str:
        return self.source.name if self.source else "the scan"

    @property
    def colour(self) -> np.ndarray | None:
        """(N, 3) uint8, whatever the file's own depth."""
        if self.colour_fields is None:
            return None
        colour = np.empty((len(self), 3), np.uint8)
        scale = np.float32(255 / self.colour_full_scale)
        for channel, name in enumerate(self.colour_fields):
            values = self.fields[name]
            colour[:, channel] = values if scale == 1 else np.clip(values * scale + 0.5, 0, 255)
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
