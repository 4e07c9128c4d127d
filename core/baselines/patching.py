"""What the baselines share: how fine to fill, and the step from a surface to a patch."""

import numpy as np
from scipy.spatial import cKDTree

from scanmend.core.cloud import Cloud
from scanmend.core.context import Context
from scanmend.core.nearness import touching
from scanmend.core.patch import Patch, Source
from scanmend.core.raster import ImageGrid
from scanmend.core.voxels import one_per_voxel

_MOST_PIXELS = 8e6
_THINNEST_OBJECT = 0.25
_WALL_REACH = 1.5
"""Metres from the nearest measured point at which an interpolated wall's confidence halves."""


def is_wall(xyz: np.ndarray) -> bool:
    """Whether the points make a sheet across Y, as a facade in its own frame does."""
    low, high = np.percentile(_some(xyz), [10, 90], axis=0)
    width, depth, height = high - low
    return bool(depth < _THINNEST_OBJECT * np.sqrt(width * height))


def spans_a_surface(cloud: Cloud) -> bool:
    """False for points that lie in one spot or along one line."""
    _, across, along = np.linalg.eigvalsh(np.cov(_some(cloud.xyz).T))
    return bool(across > 1e-8 * along)


def _some(xyz: np.ndarray) -> np.ndarray:
    return xyz[:: len(xyz) // 50_000 + 1]


def fill_grid(wall: Cloud) -> ImageGrid:
    """Pixels over a wall, as fine as its points."""
    width, _, height = np.ptp(wall.xyz, axis=0)
    return ImageGrid.around(
        wall.xyz, max(wall.spacing, float(np.sqrt(width * height / _MOST_PIXELS)))
    )


def as_patch(
    cloud: Cloud,
    surface: Cloud,
    context: Context,
    reach: float = _WALL_REACH,
    closest: float = 0.0,
    farthest: float = np.inf,
) -> Patch:
    """The part of an interpolated `surface` that `cloud` lacks, from `closest` to `farthest` away.

    Confidence halves with each `reach` from the nearest measured point, which also lends its
    colour and intensity where the surface has none.
    """
    surface = surface.select(context.allows(surface.xyz))
    if not len(surface):
        return Patch.empty()
    # Searching all the points is quick only nearby, and from afar a thinned scan answers as well.
    surface = surface.select(~touching(surface.xyz, cloud.xyz, max(closest, cloud.spacing)))
    thinned = cloud.select(one_per_voxel(cloud.xyz, 3 * cloud.spacing))
    distance, nearest = cKDTree(thinned.xyz, balanced_tree=False).query(
        surface.xyz, eps=0.05, distance_upper_bound=farthest, workers=-1
    )
    kept = np.isfinite(distance)
    surface, lender = surface.select(kept), thinned.select(nearest[kept])
    return Patch.of(
        surface.xyz,
        0.5 ** (distance[kept] / reach),
        Source.CONTINUED,
        lender.colour if surface.colour is None else surface.colour,
        lender.intensity if surface.intensity is None else surface.intensity,
    )


def blend(cloud: Cloud, corners: np.ndarray, weights: np.ndarray) -> Cloud:
    """Points inside triangles of `cloud`, from (M, 3) rows and (M, 3) barycentric weights."""

    def mix(values: np.ndarray) -> np.ndarray:
        return np.einsum("mk,mk...->m...", weights.astype(np.float32), values[corners])

    colour = None if cloud.colour is None else mix(cloud.colour).round().astype(np.uint8)
    return Cloud(mix(cloud.xyz), colour, None if cloud.intensity is None else mix(cloud.intensity))
