"""An object's scan as an evenly sampled surface of radius 1, whatever its unit and pose."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import cKDTree

from scanmend.core.nearness import surface_normals, tree_of
from scanmend.core.spacing import typical_spacing
from scanmend.core.voxels import one_per_voxel

_MOST_POINTS = 60_000
_FINEST_STEP = 0.03
_STRAY_RADIUS = 1.5


@dataclass(frozen=True, eq=False)
class Shell:
    centre: np.ndarray
    to_shell: np.ndarray
    """(3, 3): scales, and turns onto the principal axes, so that pose changes nothing."""
    step: float
    """The distance between neighbouring points."""
    points: np.ndarray
    normals: np.ndarray
    """Of either sign."""
    on_edge: np.ndarray
    """Which points have neighbours on one side only: the rims of the holes."""
    bend: np.ndarray
    """Positive where the surface bulges along its normal."""
    density: np.ndarray
    """Scanned points for each unit of area, around each point."""
    tree: cKDTree

    @classmethod
    def of(cls, xyz: np.ndarray) -> "Shell":
        rows = np.random.default_rng(0).permutation(len(xyz))[:_MOST_POINTS]
        xyz = xyz[rows].astype(np.float64)
        reach = np.linalg.norm(xyz - np.median(xyz, axis=0), axis=1)
        xyz = xyz[reach <= _STRAY_RADIUS * np.percentile(reach, 98)]
        centre = xyz.mean(0)
        axes = np.linalg.eigh(np.cov(xyz.T))[1]
        turned = (xyz - centre) @ axes
        radius = max(np.percentile(np.linalg.norm(turned, axis=1), 99), 1e-9)
        to_shell = axes * np.where((turned * turned * turned).sum(0) < 0, -1, 1) / radius
        dense = (xyz - centre) @ to_shell

        step = max(_FINEST_STEP, typical_spacing(dense))
        scanned = tree_of(dense)
        points = dense[one_per_voxel(dense, step)]
        gap, around = scanned.query(points, range(1, min(16, len(dense)) + 1))
        tree = cKDTree(points)
        normals = surface_normals(tree, points, 16)
        # Sliding each point onto its neighbours' plane takes out most of the scanner's noise.
        points += normals * ((dense[around[:, :6]].mean(1) - points) * normals).sum(1)[:, None]
        distance, neighbours = tree.query(points, range(1, min(24, len(points)) + 1))
        lean = points[neighbours].mean(1) - points
        lean /= np.maximum(distance.mean(1), 1e-9)[:, None]
        bend = -(lean * normals).sum(1)
        on_edge = np.linalg.norm(lean + normals * bend[:, None], axis=1) > 0.3
        density = gap.shape[1] / np.pi / np.maximum(gap[:, -1], 1e-6) ** 2
        return cls(centre, to_shell, step, points, normals, on_edge, bend, density, cKDTree(points))

    @cached_property
    def squares(self) -> np.ndarray:
        """Of the points' distances from the centre."""
        return (self.points * self.points).sum(1)

    @cached_property
    def outwardness(self) -> np.ndarray:
        """How far each point lies from the centre, along its normal."""
        return (self.points * self.normals).sum(1)

    @cached_property
    def relative_density(self) -> np.ndarray:
        """The logarithm of `density`, in standard deviations from its mean."""
        logs = np.log(self.density)
        return (logs - logs.mean()) / (logs.std() + 1e-9)

    def inward(self, xyz: np.ndarray) -> np.ndarray:
        """(N, 3) points of the scan's frame in the shell's."""
        inside = self.to_shell.T @ xyz.T  # by columns, which NumPy shifts several times faster
        inside -= (self.centre @ self.to_shell)[:, None]
        return inside.T

    def outward(self, points: np.ndarray) -> np.ndarray:
        """(N, 3) points of the shell's frame in the scan's."""
        return points @ np.linalg.inv(self.to_shell) + self.centre


def directions(count: int) -> np.ndarray:
    """(count, 3) unit vectors spread evenly over the sphere, from +Z down."""
    turn = np.arange(count) * np.pi * (3 - np.sqrt(5))
    z = 1 - (2 * np.arange(count) + 1) / count
    return np.column_stack([np.sqrt(1 - z**2) * np.cos(turn), np.sqrt(1 - z**2) * np.sin(turn), z])
