"""The solids that simulated objects are made of. X runs across an object, Y to its back, Z up."""

from collections.abc import Sequence

import numpy as np

from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.materials import paint
from scanmend.core.simulate.mesh import Mesh, MeshBuilder, Point

_AROUND = np.linspace(0, 2 * np.pi, 25)
_POLE_TO_POLE = np.linspace(-np.pi / 2, np.pi / 2, 9)
_ACROSS = np.array([-1, 1, 1])


class Solids:
    """With `paired`, a solid comes with its reflection in X = 0."""

    def __init__(self, dice: Dice) -> None:
        self._out, self.material = MeshBuilder(), paint(dice)

    def block(
        self, centre: Point, size: Point, soft: float = 0, lean: float = 0, paired: bool = False
    ) -> None:
        """From a box to, as `soft` nears 1, an ellipsoid. Its top leans back by `lean` radians."""
        if soft < 0.05:
            ring = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1)])
            radii, heights = np.array([0, 1, 1, 0]), np.array([-1, -1, 1, 1])
        else:
            ring = _bulged(np.column_stack([np.cos(_AROUND), np.sin(_AROUND)])[::2], soft)
            radii, heights = _bulged(np.array([np.cos(_POLE_TO_POLE), np.sin(_POLE_TO_POLE)]), soft)
        cos, sin = np.cos(lean), np.sin(lean)
        turn = np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]])
        self._add(_swept(ring, radii, heights) * np.asarray(size) / 2 @ turn + centre, paired)

    def turned(
        self,
        profile: Sequence[tuple[float, float]] | np.ndarray,
        base: Point = (0, 0, 0),
        axis: Point = (0, 0, 1),
        soft: float = 1,
        depth: float = 1,
        paired: bool = False,
    ) -> None:
        """(radius, height) pairs spun about an axis. A low `soft` makes the section square, and
        `depth` stretches it."""
        ring = _bulged(np.column_stack([np.cos(_AROUND), np.sin(_AROUND)]), soft) * (1, depth)
        self._add(_swept(ring, *np.asarray(profile, float).T) @ _frame(axis) + base, paired)

    def disc(
        self,
        centre: Point,
        radius: float,
        thick: float,
        axis: Point = (1, 0, 0),
        paired: bool = False,
    ) -> None:
        edge, half = max(radius - thick / 4, radius * 0.8), thick / 2
        profile = [(0, -half), (edge, -half), (radius, -half / 2), (radius, half / 2), (edge, half)]
        self.turned([*profile, (0, half)], centre, axis, paired=paired)

    def ring(
        self,
        centre: Point,
        radius: float,
        tube: float,
        axis: Point = (1, 0, 0),
        paired: bool = False,
    ) -> None:
        section = tube * np.column_stack([np.cos(_AROUND), np.sin(_AROUND)])[::4]
        self.turned(section + np.array([radius, 0]), centre, axis, paired=paired)

    def limb(self, path: Sequence[Point] | np.ndarray, *radii: float, paired: bool = False) -> None:
        """Round-ended rods along a path, whose radius goes from the first given to the last."""
        points, ring = np.asarray(path, float), np.column_stack([np.cos(_AROUND), np.sin(_AROUND)])
        widths = np.linspace(radii[0], radii[-1], len(points))
        for start, end, a, b in zip(points, points[1:], widths, widths[1:], strict=False):
            long = np.linalg.norm(end - start)
            across = np.array([0, 0.7 * a, a, b, 0.7 * b, 0])
            along = np.array([-a, -0.7 * a, 0, long, long + 0.7 * b, long + b])
            self._add(_swept(ring[::3], across, along) @ _frame(end - start) + start, paired)

    def sheet(self, grid: np.ndarray) -> None:
        self._add(grid, False)

    def add(self, mesh: Mesh) -> None:
        self._out.add(mesh)

    def mesh(self) -> Mesh:
        return self._out.mesh()

    def _add(self, grid: np.ndarray, paired: bool) -> None:
        self._out.sheet(np.stack([grid, grid * _ACROSS]) if paired else grid, self.material)


def _bulged(values: np.ndarray, soft: float) -> np.ndarray:
    return np.sign(values) * np.abs(values.round(9)) ** max(soft, 0.03)


def _swept(ring: np.ndarray, radii: np.ndarray, heights: np.ndarray) -> np.ndarray:
    grid = np.empty((len(radii), len(ring), 3))
    grid[..., :2], grid[..., 2] = radii[:, None, None] * ring, heights[:, None]
    return grid


def _frame(axis: Point) -> np.ndarray:
    """Rows for X, Y and Z, with Z along `axis`: a reflection, which no solid here can tell."""
    normal = np.array([0, 0, 1]) - np.asarray(axis) / (np.linalg.norm(axis) + 1e-12)
    return np.eye(3) - 2 * np.outer(normal, normal) / max(normal @ normal, 1e-12)
