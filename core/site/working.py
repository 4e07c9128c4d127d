"""The working copy: the part of a scan that a repair looks at. The scan itself never changes."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from scanmend.core.site.grids import first_per_voxel
from scanmend.core.site.ground import on_ground
from scanmend.core.site.surfaces import VOXEL, Surfaces

Triple = tuple[float, float, float]

_NEIGHBOURS = 8
_CHUNK = 1 << 18


@dataclass(frozen=True)
class Box:
    """An upright box in the local frame, in metres."""

    centre: Triple
    size: Triple
    heading: float = 0.0
    """Radians anticlockwise, from the local X to the box's."""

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

    def narrow(self, xyz: np.ndarray, kept: np.ndarray) -> np.ndarray:
        """(N,) bool: those of the `kept` local points that stay."""
        if not (self.box or self.voxel or self.remove_outliers or self.lift):
            return kept
        rows = np.flatnonzero(kept & self.box.holds(xyz) if self.box else kept)
        if self.voxel:
            rows = rows[first_per_voxel(xyz[rows], self.voxel)]
        if self.remove_outliers:
            rows = rows[~_outliers(xyz[rows])]
        if self.lift and len(rows):
            rows = rows[~_ground_under(xyz[rows], xyz)]
        kept = np.zeros(len(xyz), bool)
        kept[rows] = True
        return kept


def _outliers(xyz: np.ndarray) -> np.ndarray:
    """Points much further from their neighbours than those are from theirs.

    One limit for the whole scan would delete the far walls, which are sparse but sound.
    """
    if len(xyz) <= _NEIGHBOURS:
        return np.zeros(len(xyz), bool)
    tree = cKDTree(xyz, balanced_tree=False)
    reach, neighbours = np.empty(len(xyz), np.float32), np.empty((len(xyz), 3), np.uint32)
    for start in range(0, len(xyz), _CHUNK):
        part = slice(start, start + _CHUNK)
        distances, rows = tree.query(xyz[part], _NEIGHBOURS + 1, workers=-1)
        reach[part], neighbours[part] = distances[:, -1], rows[:, -3:]
    stray = max(1.0, 10 * float(np.median(reach)))
    return (reach > 2.5 * reach[neighbours].min(1) + 1e-3) | (reach > stray)


def _ground_under(inside: np.ndarray, site: np.ndarray) -> np.ndarray:
    """Which points of a box lie on the plane of the ground in and around it."""
    low, high = inside.min(0) - 2, inside.max(0) + 2
    around = Box(tuple((low + high) / 2), tuple(high - low))
    surfaces = Surfaces.of(site[around.holds(site)])
    ground = surfaces.xyz[on_ground(surfaces)].astype(np.float64)
    if not len(ground):
        return np.zeros(len(inside), bool)
    # A kerb further off must not tilt the plane.
    distance = cKDTree(inside[::10, :2]).query(ground[:, :2])[0]
    ground = ground[distance < np.percentile(distance, 10) + 3 * VOXEL]
    design, fits = np.column_stack([ground[:, :2], np.ones(len(ground))]), slice(None)
    for _ in range(3):
        plane = np.linalg.lstsq(design[fits], ground[fits, 2])[0]
        errors = np.abs(design @ plane - ground[:, 2])
        margin = max(0.02, 4 * float(np.median(errors)))
        fits = errors < margin
    return inside[:, 2] < inside[:, :2] @ plane[:2] + plane[2] + margin
