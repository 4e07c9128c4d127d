"""The working copy: the part of a scan that a repair looks at. The scan itself never changes."""

from dataclasses import dataclass

import numpy as np

from scanmend.core.turns import turn_about_z

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Box:
    """An upright box in the local frame, in metres."""

    centre: Triple
    size: Triple
    heading: float = 0.0
    """Radians anticlockwise, from the local X to the box's."""

    @property
    def axes(self) -> np.ndarray:
        """(3, 3): its own X, Y and Z, as rows."""
        return turn_about_z(self.heading)

    def holds(self, xyz: np.ndarray) -> np.ndarray:
        x, y, z = (xyz[:, axis] - self.centre[axis] for axis in range(3))
        cos, sin = float(np.cos(self.heading)), float(np.sin(self.heading))
        along, across, up = (side / 2 for side in self.size)
        return (
            (abs(x * cos + y * sin) <= along) & (abs(y * cos - x * sin) <= across) & (abs(z) <= up)
        )


@dataclass(frozen=True)
class WorkingCopy:
    box: Box | None = None
    voxel: float = 0.0
    """Keep one point in each cube of this many metres; 0 keeps them all."""
    remove_outliers: bool = False
    lift: bool = False
    """Leave the ground out, as for an object that stands on it."""
    stations: tuple[Triple, ...] = ()
    """Scanner positions that the user placed, in the scan's coordinates."""

    @property
    def narrows(self) -> bool:
        return bool(self.box or self.voxel or self.remove_outliers or self.lift)
