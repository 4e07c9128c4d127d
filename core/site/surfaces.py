"""A thinned scan in which each point knows the shape of the surface around it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import cKDTree

from scanmend.core.facade.frame import Facade
from scanmend.core.site.grids import PlanIndex, first_per_voxel
from scanmend.core.site.sight import Stations

VOXEL = 0.25
_NEIGHBOURS = 12
_CHUNK = 1 << 15
_SPARSEST = 1.2
"""Metres to a point's farthest neighbour, past which it lies on no surface."""


@dataclass(frozen=True, eq=False)
class Surfaces:
    xyz: np.ndarray
    """(N, 3) measured points, one to a voxel."""
    normal: np.ndarray
    """(N, 3) unit vectors, of either sign."""
    flat: np.ndarray
    """(N,) bool: on a plane, unlike foliage, poles, edges and stray points."""
    area: np.ndarray
    """(N,) square metres that each stands for; 0 for a stray point."""

    @classmethod
    def of(cls, xyz: np.ndarray, voxel: float = VOXEL) -> "Surfaces":
        xyz = xyz[first_per_voxel(xyz, voxel)]
        normal, flat = np.zeros_like(xyz), np.zeros(len(xyz), bool)
        area = np.zeros(len(xyz), np.float32)
        tree = cKDTree(xyz, balanced_tree=False)
        for start in range(0, len(xyz) if len(xyz) >= _NEIGHBOURS else 0, _CHUNK):
            part = slice(start, start + _CHUNK)
            distances, rows = tree.query(xyz[part], _NEIGHBOURS, workers=-1)
            normal[part], (least, middle, most) = _principal_axes(xyz, rows)
            reach = distances[:, -1]
            dense = reach < _SPARSEST * voxel / VOXEL
            flat[part] = dense & (least < 0.08 * middle) & (middle > 0.1 * most)
            area[part] = dense * np.pi * reach**2 / _NEIGHBOURS
        return cls(xyz, normal, flat, area)

    def __len__(self) -> int:
        return len(self.xyz)

    def select(self, rows: np.ndarray) -> "Surfaces":
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        columns = self.xyz, self.normal, self.flat, self.area
        return Surfaces(*(column.take(rows, 0) for column in columns))

    @property
    def upright(self) -> np.ndarray:
        return self.flat & (np.abs(self.normal[:, 2]) < 0.3)

    @property
    def level(self) -> np.ndarray:
        return self.flat & (np.abs(self.normal[:, 2]) > 0.9)

    @property
    def closed(self) -> np.ndarray:
        """On a lattice of poles, or a wall glimpsed through glass, the neighbours are far off."""
        return self.area < 1.7 * VOXEL**2

    @property
    def closed_area(self) -> float:
        return float(self.area[self.closed].sum())

    @property
    def facing(self) -> np.ndarray:
        """In a wall's frame, the points on surfaces parallel to the wall."""
        return self.flat & (np.abs(self.normal[:, 1]) > 0.94)


class Lookup:
    """A site's points, arranged to answer questions about one wall at a time."""

    def __init__(self, xyz: np.ndarray, stations: Stations | None = None) -> None:
        self.xyz, self.stations = xyz, stations or Stations()

    @cached_property
    def surfaces(self) -> Surfaces:
        return Surfaces.of(self.xyz)

    @cached_property
    def solid_count(self) -> int:
        """Of the surfaces' points, those that are not stray."""
        return int(np.count_nonzero(self.surfaces.area))

    @cached_property
    def _surface_index(self) -> PlanIndex:
        return PlanIndex(self.surfaces.xyz)

    @cached_property
    def _point_index(self) -> PlanIndex:
        return PlanIndex(self.xyz)

    def around(self, facade: Facade, margin: float) -> Surfaces:
        """The surfaces within `margin` of a wall's footprint, in the wall's frame."""
        near = self.surfaces.select(self._surface_index.near(facade.footprint, 1.5 * margin))
        xyz = facade.to_wall(near.xyz)
        x, y, _ = xyz.T
        (east, north), (nx, ny, nz) = facade.inward(x).T, near.normal.T
        normal = np.column_stack([nx * north - ny * east, nx * east + ny * north, nz])
        within = (x > -margin) & (x < facade.width + margin) & (np.abs(y) < margin)
        return Surfaces(xyz, normal, near.flat, near.area).select(np.flatnonzero(within))

    def slab(self, facade: Facade, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The rows of the points in a wall's slab, or of about `most`, and those in its frame."""
        rows = self._point_index.near(facade.footprint, max(-facade.front, facade.back))
        if most and len(rows) > most:
            rows = rows[np.random.default_rng(0).random(len(rows)) < most / len(rows)]
        xyz = facade.to_wall(self.xyz if len(rows) == len(self.xyz) else self.xyz.take(rows, 0))
        held = facade.holds(xyz)
        return (rows, xyz) if held.all() else (rows[held], xyz.compress(held, 0))


def _principal_axes(xyz: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each (K,) group's normal, and (3, N) variances, least first.

    In closed form, which is several times faster than LAPACK on so many small matrices.
    """
    x, y, z = (near - near.mean(0) for near in (xyz[:, axis][rows.T] for axis in range(3)))
    xx, yy, zz, xy, xz, yz = (
        (a * b).mean(0).astype(np.float64)
        for a, b in ((x, x), (y, y), (z, z), (x, y), (x, z), (y, z))
    )
    mean = (xx + yy + zz) / 3
    a, b, c = xx - mean, yy - mean, zz - mean
    spread = np.sqrt((a * a + b * b + c * c + 2 * (xy * xy + xz * xz + yz * yz)) / 6) + 1e-12
    determinant = a * (b * c - yz * yz) - xy * (xy * c - yz * xz) + xz * (xy * yz - b * xz)
    angle = np.arccos(np.clip(determinant / (2 * spread**3), -1, 1)) / 3
    variances = mean + 2 * spread * np.cos(angle + np.array([[2], [4], [0]]) * np.pi / 3)
    a, b, c = xx - variances[0], yy - variances[0], zz - variances[0]
    # Every row of the adjugate lies along the normal; the longest is the most exact.
    u, v, w = xz * yz - xy * c, xy * yz - xz * b, xy * xz - a * yz
    adjugate = np.array([[b * c - yz * yz, u, v], [u, a * c - xz * xz, w], [v, w, a * b - xy * xy]])
    normal = adjugate[np.abs(adjugate.diagonal()).argmax(1), :, np.arange(len(a))]
    return normal / (np.linalg.norm(normal, axis=1, keepdims=True) + 1e-30), variances
