"""Scores of a repair against the true surface. Shares are in percent, lengths in the points' unit.

All arrays of points are (N, 3), in one frame near the origin.
"""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from scanmend.core.cloud import Cloud
from scanmend.core.nearness import surface_normals, touching
from scanmend.core.raster import ImageGrid
from scanmend.core.voxels import one_per_voxel, voxel_keys

Region = Callable[[np.ndarray], np.ndarray]
"""Gives (N,) bool for (N, 3) points."""


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


def _harmonic_mean(a: float, b: float) -> float:
    return 2 * a * b / (a + b) if a + b else 0.0


@dataclass(frozen=True)
class SurfaceScore:
    """Counts of voxels on the added surface. The scores of several walls add up."""

    right: float = 0
    """Added in the holes and on the true surface, less the mark-down for stacked layers."""
    judged: int = 0
    """Added in the holes."""
    found: int = 0
    """Missing, with an added point beside them."""
    missing: int = 0
    spilled: int = 0
    """Added outside the holes, where the truth has no surface."""
    surface: int = 0
    """The whole true surface."""

    def __add__(self, other: "SurfaceScore") -> "SurfaceScore":
        return SurfaceScore(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def precision(self) -> float:
        return _percent(self.right, self.judged)

    @property
    def recall(self) -> float:
        return _percent(self.found, self.missing)

    @property
    def f(self) -> float:
        return _harmonic_mean(self.precision, self.recall)

    @property
    def spill(self) -> float:
        return _percent(self.spilled, self.surface)


@dataclass(frozen=True, eq=False)
class Reference:
    """A scan and its true surface, against which any number of repairs are scored.

    Reference(measured, truth, 0.05, on_wall=True).score(added).f
    """

    measured: np.ndarray
    truth: np.ndarray
    """The whole surface, its measured part too."""
    tolerance: float
    on_wall: bool = False
    """The points are in a wall's frame. Holes are then those of the elevation, and a fill that
    is thicker than the truth is marked down, so that hedging with stacked layers does not pay."""
    holes: Region | None = None
    """Where points were hidden, if known. By default: on a wall, the outlines of what is missing;
    elsewhere, all of space."""

    def score(self, added: np.ndarray) -> SurfaceScore:
        fresh = added[self.new_surface(added)]
        right = self.on_surface(fresh)
        judged = self.in_holes(fresh)
        thickness = 1.0
        if self.on_wall and judged.any() and len(self.missing):
            thickness = max(1, self._layers(fresh[judged]) / self._layers(self.missing))
        # An object's added points are thinned first, or a dense blur would reach everything.
        restored = touching(self.missing, added if self.on_wall else fresh, self.tolerance)
        return SurfaceScore(
            right=int((right & judged).sum()) / thickness,
            judged=int(judged.sum()),
            found=int(restored.sum()),
            missing=len(self.missing),
            spilled=int((~right & ~judged).sum()),
            surface=len(self._true_voxels),
        )

    def on_surface(self, points: np.ndarray) -> np.ndarray:
        """(N,) bool: within the tolerance of the truth."""
        return touching(points, self._truth_tree, self.tolerance)

    def errors(self, points: np.ndarray) -> np.ndarray:
        """(N,) each point's distance to the true surface.

        The distance to the nearest true point would count the truth's own spacing as error. So
        within the tolerance of that point, only the part across the surface counts.
        """
        if len(self.truth) < 8 or not len(points):
            return self._truth_tree.query(points)[0].astype(np.float32)
        nearest = self._truth_tree.query(points, workers=-1)[1]
        used, which = np.unique(nearest, return_inverse=True)
        normals = surface_normals(self._truth_tree, self.truth[used], 8)[which]
        offset = points - self.truth[nearest]
        across = np.abs((offset * normals).sum(1))
        along = np.sqrt(np.maximum((offset**2).sum(1) - across**2, 0))
        return np.hypot(across, np.maximum(along - self.tolerance, 0)).astype(np.float32)

    def new_surface(self, points: np.ndarray) -> np.ndarray:
        """The rows of one point a voxel, without those beside a measured point."""
        rows = one_per_voxel(points, self.tolerance)
        return rows[~touching(points[rows], self._measured_tree, self.tolerance)]

    def in_holes(self, points: np.ndarray) -> np.ndarray:
        return self._holes(points)

    @cached_property
    def missing(self) -> np.ndarray:
        """The true surface that the scan lacks, one point a voxel."""
        points = self._true_voxels
        if self.holes is not None:
            points = points[self.holes(points)]
        return points[~touching(points, self._measured_tree, self.tolerance)]

    @cached_property
    def _holes(self) -> Region:
        if self.holes is not None:
            return self.holes
        if not self.on_wall or not len(self.missing):
            return lambda points: np.ones(len(points), bool)
        grid = ImageGrid.around(self.missing, 2 * self.tolerance)
        lacking = grid.front_points(self.missing) >= 0
        outline = ndimage.binary_fill_holes(ndimage.binary_closing(lacking, iterations=2) | lacking)
        outline &= lacking | (grid.front_points(self.measured) < 0)
        inside = np.append(outline.ravel(), False)
        return lambda points: inside[grid.cells(points)]

    @cached_property
    def _true_voxels(self) -> np.ndarray:
        return self.truth[one_per_voxel(self.truth, self.tolerance)]

    @cached_property
    def _truth_tree(self) -> cKDTree:
        return _tree(self.truth)

    @cached_property
    def _measured_tree(self) -> cKDTree:
        return _tree(self.measured)

    def _layers(self, voxels: np.ndarray) -> float:
        return len(voxels) / len(np.unique(voxel_keys(voxels[:, [0, 2]], self.tolerance)))


@dataclass(frozen=True)
class VoxelScore:
    """The whole cloud's scores, as Chen et al. 2020 define them."""

    precision: float
    recall: float
    f1: float
    position_rmse: float | None
    """For each coordinate, between one point of each cloud in the voxels that they share."""
    colour_rmse: float | None
    """Likewise, for each channel from 0 to 1."""

    @classmethod
    def mean(
        cls, scores: Sequence["VoxelScore"], weights: Sequence[float] | None = None
    ) -> "VoxelScore":
        table = np.ma.masked_invalid(np.array([astuple(score) for score in scores], float))
        return cls(*np.ma.average(table, axis=0, weights=weights).tolist())


def voxel_score(repaired: Cloud, truth: Cloud, size: float = 0.05) -> VoxelScore:
    ours, true = (cloud.select(one_per_voxel(cloud.xyz, size)) for cloud in (repaired, truth))
    _, here, there = np.intersect1d(
        voxel_keys(ours.xyz, size), voxel_keys(true.xyz, size), True, return_indices=True
    )
    precision, recall = _percent(len(here), len(ours)), _percent(len(here), len(true))

    def rmse(a: np.ndarray | None, b: np.ndarray | None, scale: float) -> float | None:
        if a is None or b is None or not len(here):
            return None
        return float(np.sqrt(np.mean((a[here].astype(np.float64) - b[there]) ** 2))) / scale

    position, colour = rmse(ours.xyz, true.xyz, 1), rmse(ours.colour, true.colour, 255)
    return VoxelScore(precision, recall, _harmonic_mean(precision, recall), position, colour)


def chamfer_distance(a: np.ndarray, b: np.ndarray, voxel: float = 0.0) -> float:
    """The mean of the two directed mean distances, from one point a `voxel` if that is given."""
    means = []
    for source, target in ((a, b), (b, a)):
        probes = source[one_per_voxel(source, voxel)] if voxel else source
        means.append(_tree(target).query(probes, workers=-1)[0].mean())
    return float(np.mean(means))


def _tree(points: np.ndarray) -> cKDTree:
    return cKDTree(points, balanced_tree=False)
