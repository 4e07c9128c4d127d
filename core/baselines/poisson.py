"""Screened Poisson reconstruction by Open3D, trimmed to the scan's surroundings and sampled."""

import numpy as np
import open3d

from scanmend.core.baselines.options import PoissonOptions
from scanmend.core.baselines.patching import as_patch, blend, is_wall, spans_a_surface
from scanmend.core.cloud import Cloud
from scanmend.core.context import Context
from scanmend.core.errors import RepairError
from scanmend.core.objects.shell import Shell
from scanmend.core.objects.viewpoint import likely_views
from scanmend.core.patch import Patch
from scanmend.core.voxels import one_per_voxel

_FEWEST_POINTS = 30
_NEIGHBOURS = 20
_DEEPEST_BY_DEFAULT = 9
_FINEST_SAMPLING = 1 / 2500
"""As a share of the scan's longest side."""


def fill(cloud: Cloud, options: PoissonOptions, context: Context) -> Patch:
    return rebuild(cloud, cloud.xyz, options, context)


def rebuild(cloud: Cloud, xyz: np.ndarray, options: PoissonOptions, context: Context) -> Patch:
    """What `cloud` lacks of the Poisson surface through `xyz`."""
    if len(cloud) < _FEWEST_POINTS or not spans_a_surface(cloud):
        return Patch.empty()
    sides = np.ptp(xyz, axis=0)
    step = max(cloud.spacing, float(sides.max()) * _FINEST_SAMPLING)
    natural = np.clip(np.ceil(np.log2(max(sides.max() / step, 1))), 5, _DEEPEST_BY_DEFAULT)
    depth = options.depth or int(natural)
    # Several points in one cell of the octree add time and no detail.
    xyz = xyz[one_per_voxel(xyz, max(step, float(sides.max()) / 2**depth) / 2)]
    if len(xyz) < _FEWEST_POINTS:
        raise RepairError("nearly all points lie in one spot: remove the strays far from the rest")

    context.progress(0.05, "Estimating normals")
    points = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(xyz.astype(np.float64)))
    points.estimate_normals(open3d.geometry.KDTreeSearchParamKNN(_NEIGHBOURS))
    if is_wall(xyz):
        points.orient_normals_to_align_with_direction([0, -1, 0])
    else:
        _orient_object(points, xyz)

    context.progress(0.2, "Solving for the surface")
    with open3d.utility.VerbosityContextManager(open3d.utility.VerbosityLevel.Error):
        # On several threads it crashes now and then: github.com/isl-org/Open3D/issues/6828.
        solve = open3d.geometry.TriangleMesh.create_from_point_cloud_poisson
        mesh = solve(points, depth, n_threads=1)[0]

    context.progress(0.8, "Sampling the surface")
    surface = _sample(np.asarray(mesh.vertices, np.float32), np.asarray(mesh.triangles), step)
    if is_wall(xyz):  # Poisson carries an open sheet on to the edge of its cube.
        inside = (surface.xyz >= xyz.min(0) - step) & (surface.xyz <= xyz.max(0) + step)
        surface = surface.select(inside.all(1))
    farthest = options.trim * float(np.linalg.norm(sides))
    return as_patch(cloud, surface, context, reach=farthest / 3, farthest=farthest)


def _orient_object(points: "open3d.geometry.PointCloud", xyz: np.ndarray) -> None:
    """Turn the normals to the scanner, or, if it had several spots, to agree with each other."""
    shell = Shell.of(xyz)
    if views := likely_views(shell):
        points.orient_normals_towards_camera_location(shell.outward(views[0].eye))
        return
    # Propagation is slow, so it runs on the thinned shell, and the other points follow.
    thinned = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(shell.outward(shell.points)))
    thinned.estimate_normals(open3d.geometry.KDTreeSearchParamKNN(_NEIGHBOURS))
    thinned.orient_normals_consistent_tangent_plane(_NEIGHBOURS)
    guide = np.asarray(thinned.normals)[shell.tree.query(shell.inward(xyz))[1]]
    normals = np.asarray(points.normals)
    normals[(normals * guide).sum(1) < 0] *= -1


def _sample(vertices: np.ndarray, triangles: np.ndarray, step: float) -> Cloud:
    """About one point for each square of side `step`."""
    a, b, c = vertices[triangles].transpose(1, 0, 2)
    random = np.random.default_rng(0)
    expected = 3 * np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2 / step**2
    counts = (expected + random.random(len(expected))).astype(int)
    corners = np.repeat(triangles, counts, axis=0)
    dense = blend(Cloud(vertices), corners, random.dirichlet([1, 1, 1], len(corners)))
    return dense.select(one_per_voxel(dense.xyz, step))
