"""Coloured triangles, and the few shapes that scenes are built from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from scanmend.core.turns import turn_about_z

Span = tuple[float, float]
Point = Sequence[float] | np.ndarray

# A box's corners are numbered by bits: 4 for high X, 2 for high Y, 1 for high Z.
_BOX_FACES = np.array(
    [(0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5)]
)
_QUAD_TRIANGLES = np.array([(0, 1, 2), (0, 2, 3)])
_BOX_COLUMNS = np.array([(c >> 2, 2 + (c >> 1 & 1), 4 + (c & 1)) for c in range(8)])


class Material(NamedTuple):
    red: float
    green: float
    blue: float
    opacity: float = 1.0
    """The share of beams that it returns; the others pass through."""

    def shaded(self, factor: float) -> "Material":
        return Material(self.red * factor, self.green * factor, self.blue * factor, self.opacity)


@dataclass(frozen=True, eq=False)
class Mesh:
    triangles: np.ndarray
    """(T, 3, 3) corners, in metres."""
    materials: np.ndarray
    """(T, 4) rows of `Material`."""

    @classmethod
    def join(cls, meshes: Sequence["Mesh"]) -> "Mesh":
        return cls(
            np.concatenate([np.empty((0, 3, 3)), *(mesh.triangles for mesh in meshes)]),
            np.concatenate([np.empty((0, 4)), *(mesh.materials for mesh in meshes)]),
        )

    def placed(self, offset: Point = (0, 0, 0), heading: float = 0.0) -> "Mesh":
        """Turned anticlockwise about Z by `heading` radians, then moved."""
        corners = self.triangles.reshape(-1, 3) @ turn_about_z(heading) + np.asarray(offset)
        return replace(self, triangles=corners.reshape(-1, 3, 3))

    def scaled(self, factors: Point) -> "Mesh":
        return replace(self, triangles=self.triangles * np.asarray(factors))


class MeshBuilder:
    def __init__(self) -> None:
        self._boxes: list[tuple[float, ...]] = []
        self._parts: list[Mesh] = []

    def box(self, x: Span, y: Span, z: Span, material: Material) -> None:
        self._boxes.append((*x, *y, *z, *material))

    def triangles(self, corners: np.ndarray, material: Material | np.ndarray) -> None:
        self.add(Mesh(corners, np.broadcast_to(material, (len(corners), 4))))

    def quads(self, corners: np.ndarray | Sequence[Sequence[Point]], material: Material) -> None:
        """(Q, 4, 3) corners, in order around each quad."""
        self.triangles(np.asarray(corners, float)[:, _QUAD_TRIANGLES].reshape(-1, 3, 3), material)

    def sheet(self, grid: np.ndarray, material: Material) -> None:
        """The surface through a (..., rows, columns, 3) grid of points."""
        low, high = grid[..., :-1, :, :], grid[..., 1:, :, :]
        around = [low[..., :-1, :], low[..., 1:, :], high[..., 1:, :], high[..., :-1, :]]
        self.quads(np.stack(around, -2).reshape(-1, 4, 3), material)

    def tubes(
        self, ends: np.ndarray | Sequence, radii: np.ndarray | float, material: Material
    ) -> None:
        """Open cylinders between (N, 2, 3) ends, with radii that broadcast to (N, 2)."""
        ends = np.asarray(ends, float)
        axis = ends[:, 1] - ends[:, 0]
        across = np.cross(axis, (0.31, 0.95, 0.02))
        sides = np.stack([across, np.cross(axis, across)], 1)
        sides /= np.linalg.norm(sides, axis=2, keepdims=True) + 1e-12
        angles = np.linspace(0, 2 * np.pi, 8)
        ring = np.column_stack([np.cos(angles), np.sin(angles)]) @ sides
        reach = np.broadcast_to(radii, ends.shape[:2])[:, :, None, None]
        self.sheet(ends[:, :, None] + ring[:, None] * reach, material)

    def ellipsoid(self, centre: Point, radii: Point, material: Material) -> None:
        tilt, turn = np.meshgrid(np.linspace(0, np.pi, 9), np.linspace(0, 2 * np.pi, 13))
        unit = np.stack(
            [np.sin(tilt) * np.cos(turn), np.sin(tilt) * np.sin(turn), np.cos(tilt)], -1
        )
        self.sheet(unit * np.asarray(radii) + np.asarray(centre), material)

    def add(self, mesh: Mesh) -> None:
        self._parts.append(mesh)

    def mesh(self) -> Mesh:
        boxes = np.array(self._boxes).reshape(-1, 10)
        corners = boxes[:, _BOX_COLUMNS][:, _BOX_FACES[:, _QUAD_TRIANGLES]].reshape(-1, 3, 3)
        return Mesh.join([Mesh(corners, np.repeat(boxes[:, 6:], 12, axis=0)), *self._parts])
