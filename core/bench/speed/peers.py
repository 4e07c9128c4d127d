"""What a user would run instead of Scanmend.

`python -m scanmend.core.bench.speed.peers IN.ply OUT.ply` is Open3D's usual way to close holes.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np

_SAMPLING = 0.05
_DEPTH = 9


def poisson_mesh(xyz: np.ndarray) -> Any:
    import open3d

    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(xyz - xyz.mean(0)))
    cloud.estimate_normals(open3d.geometry.KDTreeSearchParamKNN(20))
    # The quickest way to orient one view's normals; propagating them would take minutes.
    across = np.linalg.eigh(cloud.compute_mean_and_covariance()[1])[1][:, 0]
    cloud.orient_normals_to_align_with_direction(across)
    return open3d.geometry.TriangleMesh.create_from_point_cloud_poisson(cloud, _DEPTH)[0]


def poisson(source: Path, target: Path) -> None:
    import open3d

    xyz = np.asarray(open3d.io.read_point_cloud(source).points)
    mesh = poisson_mesh(xyz)
    points = mesh.sample_points_uniformly(int(mesh.get_surface_area() / _SAMPLING**2))
    open3d.io.write_point_cloud(target, points.translate(xyz.mean(0)))


def read_laz(path: Path) -> object:
    import laspy

    return laspy.read(path)


def read_e57(path: Path) -> object:
    import pye57

    with pye57.E57(str(path)) as file:
        return file.read_scan_raw(0, ignore_unsupported_fields=True)


def read_text(path: Path) -> object:
    from pyarrow import csv

    return [column.to_numpy() for column in csv.read_csv(path).columns]


if __name__ == "__main__":
    poisson(*map(Path, sys.argv[1:]))
