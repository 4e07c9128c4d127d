"""An object's scan at its full density, beside its shell, and the copies laid around it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import cKDTree

from scanmend.core.cloud import Cloud
from scanmend.core.nearness import nearest_within, tree_of
from scanmend.core.objects.shell import Shell
from scanmend.core.patch import Patch, Source

_SAME_SURFACE = 2.0
"""In steps of the shell: a copy this close above or below a surface only doubles it."""


class Layers:
    """The scan and the copies laid so far, at one sampling."""

    def __init__(self, scan: cKDTree, pitch: float, depth: float) -> None:
        self._trees, self._pitch, self._depth = [scan], pitch, depth

    def add(self, points: np.ndarray) -> None:
        self._trees.append(tree_of(points))

    def lacks(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """The rows of the points that have no surface at them, nor just above or below."""
        rows = np.arange(len(points))
        for tree in self._trees:
            distance, met = nearest_within(points[rows], tree, self._depth)
            near = np.isfinite(distance)
            across = ((tree.data[met[near]] - points[rows[near]]) * normals[rows[near]]).sum(1)
            near[near] = distance[near] ** 2 - across**2 < self._pitch**2
            rows = rows[~near]
        return rows


@dataclass(frozen=True, eq=False)
class Detail:
    """Everything but `cloud` is in the shell's frame."""

    cloud: Cloud
    shell: Shell

    @cached_property
    def points(self) -> np.ndarray:
        return self.shell.inward(self.cloud.xyz)

    @cached_property
    def tree(self) -> cKDTree:
        return cKDTree(self.points, leafsize=64, balanced_tree=False)

    @property
    def spacing(self) -> float:
        return self.cloud.spacing * float(np.linalg.norm(self.shell.to_shell[0]))

    @cached_property
    def owner(self) -> np.ndarray:
        """(N,) each point's nearest in the shell; for a stray, one past the last."""
        return nearest_within(self.points, self.shell.tree, 2 * self.shell.step)[1]

    def prepare(self) -> None:
        """Work out now what takes longest on a large scan."""
        _ = self.tree, self.owner, self.spacing

    def rows_under(self, chosen: np.ndarray) -> np.ndarray:
        """The rows of the points that belong to the shell's `chosen` ones, given as bools."""
        return np.flatnonzero(np.append(chosen, False)[self.owner])

    def coarse_layers(self) -> Layers:
        return Layers(self.shell.tree, self.shell.step, _SAME_SURFACE * self.shell.step)

    def fine_layers(self) -> Layers:
        step = self.shell.step
        return Layers(self.tree, min(self.spacing, step), _SAME_SURFACE * step)

    def copied(self, rows: np.ndarray, to: np.ndarray, confidence: np.ndarray | float) -> Patch:
        """Twins of some points, at other places in the shell's frame."""
        twins, xyz = self.cloud.select(rows), self.shell.outward(to)
        return Patch.of(xyz, confidence, Source.MIRRORED, twins.colour, twins.intensity)
