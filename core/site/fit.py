"""Refining a placement by ICP, and measuring how well two scans then agree."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from scanmend.core.site.motion import moved
from scanmend.core.site.sight import RangeImage
from scanmend.core.site.surfaces import Surfaces

_PARALLEL = 0.9


@dataclass(frozen=True, eq=False)
class Fit:
    matrix: np.ndarray
    residual: float
    """Metres between the two scans' planes where they overlap: the root mean square."""
    overlap: float
    """The share of the moved scan's surface that lies on the other's."""
    grip: float
    """The share of it that holds the scan in the direction in which it slides most easily."""
    near_misses: float
    """The share of the facing planes that lie near each other and not on each other."""


class Target:
    """The scan that stays, thinned to voxels."""

    def __init__(self, surfaces: Surfaces, voxel: float) -> None:
        self.surfaces, self.voxel = surfaces, voxel

    def refine(self, moving: Surfaces, start: np.ndarray, reaches: tuple[float, ...]) -> np.ndarray:
        """Open3D's point-to-plane ICP, once for each distance within which points may pair."""
        from open3d.pipelines import registration

        source, matrix = _open3d_cloud(moving), start
        for reach in reaches:
            estimation = registration.TransformationEstimationPointToPlane(
                registration.TukeyLoss(reach if reach > self.voxel else reach / 2)
            )
            criteria = registration.ICPConvergenceCriteria(1e-4, 1e-4 * reach, 20)
            matrix = registration.registration_icp(
                source, self._cloud, max(reach, self.voxel), matrix, estimation, criteria
            ).transformation
        return np.array(matrix)

    def measure(self, moving: Surfaces, matrix: np.ndarray) -> Fit:
        xyz, normal = moved(moving.xyz, matrix), moving.normal @ matrix[:3, :3].T
        distance, rows = self._tree.query(xyz, distance_upper_bound=3 * self.voxel, workers=-1)
        near = np.isfinite(distance)
        other = self.surfaces.select(rows[near])
        gap = np.abs(((xyz[near] - other.xyz) * other.normal).sum(1))
        parallel = np.abs((normal[near] * other.normal).sum(1)) > _PARALLEL
        planes = parallel & moving.flat[near] & other.flat
        on = gap < 0.4 * self.voxel
        holding = other.normal[on & parallel & (distance[near] < 1.5 * self.voxel)]
        matched = gap[planes & (gap < self.voxel)]
        # Ground agrees with ground wherever a scan is put, so the walls are judged apart.
        upright = np.abs(other.normal[:, 2]) < 0.7
        misses = [(k & ~on).sum() / (k.sum() + 10) for k in (planes & upright, planes & ~upright)]
        return Fit(
            matrix,
            residual=float(np.sqrt(np.mean(matched**2))) if len(matched) else np.inf,
            overlap=float((gap < self.voxel).sum() / len(moving)),
            grip=_grip(holding) / len(moving),
            near_misses=float(max(misses)),
        )

    @cached_property
    def _tree(self) -> cKDTree:
        return cKDTree(self.surfaces.xyz, balanced_tree=False)

    @cached_property
    def _cloud(self) -> Any:
        return _open3d_cloud(self.surfaces)


def seen_through(images: list[RangeImage], moving: Surfaces, matrix: np.ndarray) -> float:
    """Of the moved walls that the fixed scan's beams reached, the share that they went through."""
    xyz = moved(moving.xyz[moving.upright], matrix).astype(np.float32)
    through = reached = 0
    for image in images:
        passed, blocked, lost = image.look(xyz)
        through, reached = through + passed.sum(), reached + (~blocked & ~lost).sum()
    return through / (reached + 50)


def _grip(normals: np.ndarray) -> float:
    """How many of the normals point along the direction that the fewest do."""
    if not len(normals):
        return 0.0
    weakest = np.linalg.eigh(normals.T.astype(np.float64) @ normals)[1][:, 0]
    along = np.abs(normals @ weakest)
    # Noise tilts a plane's normals a little, which holds nothing.
    return float((along[along > 0.3] ** 2).sum())


def _open3d_cloud(surfaces: Surfaces) -> Any:
    import open3d

    vectors = open3d.utility.Vector3dVector
    cloud = open3d.geometry.PointCloud(vectors(surfaces.xyz.astype(np.float64)))
    cloud.normals = vectors(surfaces.normal.astype(np.float64))
    return cloud
