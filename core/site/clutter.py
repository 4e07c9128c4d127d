"""Telling a wall and its relief from the ground, trees and street clutter in the same slab."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from scanmend.core.facade.frame import Facade
from scanmend.core.nearness import nearest_within, touching
from scanmend.core.site.grids import cells_of, clusters, extremes
from scanmend.core.site.ground import ground_line, height_above
from scanmend.core.site.surfaces import VOXEL, Lookup, Surfaces

_SKIN = 0.35
"""Whatever stands no further out than this is part of the wall, unless clutter leads up to it."""
_TOUCH = 0.35
_TALLEST_FURNITURE = 3.3
_STRIP = 0.5
_WIDEST_BAY = 13
"""In strips."""
_DEEPEST_BAY = 0.6


@dataclass(frozen=True, eq=False)
class Wall:
    """The points of one facade's slab, sorted out. Everything is in the wall's frame."""

    rows: np.ndarray
    """The wall's own points, as rows of the site's cloud."""
    xyz: np.ndarray
    clutter: np.ndarray
    """(M, 3) the slab's other points."""
    ground: np.ndarray
    """See `ground_line`."""
    face: np.ndarray
    """The Y of the main layer in each strip of X."""

    def relief(self, xyz: np.ndarray) -> np.ndarray:
        """(N,) how far points lie behind the wall's main layer."""
        return _relief(self.face, xyz)


def isolate_wall(facade: Facade, lookup: Lookup) -> Wall:
    rows, xyz = lookup.slab(facade)
    around = lookup.around(facade, max(6.0, 2 - facade.front, 2 + facade.back))
    ground, face = ground_line(around), _main_layer(around, facade)
    x, y, z = around.xyz.T
    close = (x > -1) & (x < facade.width + 1) & (z > facade.bottom - 1) & (z < facade.top + 1)
    around = around.select(close & (y > facade.front - 1.5) & (y < facade.back + 1.5))
    foreign = np.zeros(len(xyz), bool)
    if len(ground):
        foreign |= np.abs(height_above(ground, xyz)) < 0.06
    if len(around) and len(xyz):
        # A plinth runs on under a recessed bay, and stands out no more than the piers beside it.
        piers = np.maximum(ndimage.minimum_filter1d(face, _WIDEST_BAY), face - _DEEPEST_BAY)
        depth = np.clip(0, _relief(face, around.xyz), _relief(piers, around.xyz))
        unwanted = _foreign(around, facade, depth, height_above(ground, around.xyz))
        foreign[_beside(xyz, face, around.xyz, unwanted)] = True
    if not foreign.any():
        return Wall(rows, xyz, xyz[:0], ground, face)
    return Wall(rows[~foreign], xyz.compress(~foreign, 0), xyz.compress(foreign, 0), ground, face)


def _main_layer(around: Surfaces, facade: Facade) -> np.ndarray:
    skin = around.select(around.facing & facade.holds(around.xyz))
    depths = np.arange(np.floor(facade.front * 10), facade.back * 10 + 1) / 10
    strips = np.arange(0, facade.width + 2 * _STRIP, _STRIP)
    area = np.histogramdd(skin.xyz[:, :2], [strips, depths - 0.05], weights=skin.area)[0]
    area = ndimage.uniform_filter1d(area, 5, axis=0)
    # Where there is little to choose, or nothing at all, the wall is on its plane.
    on_plane = np.abs(depths[:-1]) < 0.05
    return depths[(area * (1 + on_plane) + 0.1 * on_plane).argmax(1)].astype(np.float32)


def _relief(face: np.ndarray, xyz: np.ndarray) -> np.ndarray:
    return xyz[:, 1] - face.take((xyz[:, 0] / _STRIP).astype(np.intp), mode="clip")


def _foreign(near: Surfaces, facade: Facade, depth: np.ndarray, height: np.ndarray) -> np.ndarray:
    """(N,) bool, for surfaces at a `depth` behind the wall's face and a `height` above ground."""
    outside = (near.xyz[:, 1] < facade.front) | (near.xyz[:, 1] > facade.back)
    foreign = (height < 0.25) & (np.abs(depth) > 0.2)
    # Side walls, roofs and ceilings run on out of the slab; reveals and balconies do not.
    across = near.flat & (np.abs(near.normal[:, 1]) < 0.8) & (np.abs(depth) > 0.5) & ~foreign
    foreign[across] = _any_in_cluster(near.xyz[across], outside[across])

    front = np.flatnonzero((depth < -_SKIN) & ~foreign)
    clutter = np.zeros(len(near), bool)
    if len(front):
        clutter[front] = _clutter(near.select(front), facade, depth[front], height[front])
    # The twigs that reach into the wall's skin, and those that cross its plane above the roof.
    rough = np.flatnonzero(~near.facing & ~foreign & (depth >= -_SKIN))
    distance = nearest_within(near.xyz[rough], near.xyz[clutter], 1.5)[0]
    rough, distance = rough[distance < 1.5], distance[distance < 1.5]
    face = near.xyz[near.facing & (depth >= -_SKIN)]
    in_air = ~touching(near.xyz[rough], face, 1.5)
    clutter[rough] = in_air | ((distance < 0.45) & (depth[rough] < -0.12))
    return foreign | clutter


def _clutter(front: Surfaces, facade: Facade, depth: np.ndarray, height: np.ndarray) -> np.ndarray:
    """(N,) bool: which of the surfaces that stand out from a wall are not its relief."""
    built = _looks_built(front, facade, depth, height)
    beyond = (front.xyz[:, 1] < facade.front) & ~built
    clutter = ~built & _any_in_cluster(front.xyz, beyond)
    # A tree that touches a cornice takes only the part beside it.
    clutter[clutter] = touching(front.xyz[clutter], front.xyz[beyond], 2.5)

    rest = np.flatnonzero(~clutter)
    label = clusters(front.xyz[rest], _TOUCH)
    size = np.bincount(label)
    lowest, highest = extremes(label, height[rest])
    stands = lowest < 0.7
    furniture = stands & (highest < _TALLEST_FURNITURE)
    floats = extremes(label, depth[rest])[1] < -_SKIN - 0.4
    debris = floats & ((np.bincount(label, built[rest]) < 0.4 * size) | (size < 6))
    growth = stands & (np.bincount(label, front.facing[rest]) < 0.2 * size)
    clutter[rest] = (furniture | debris)[label] | (growth[label] & ~built[rest])
    return clutter


def _looks_built(
    front: Surfaces, facade: Facade, depth: np.ndarray, height: np.ndarray
) -> np.ndarray:
    """Among planes that are square to the wall, or on a moulding that runs along it."""
    cells, shape = cells_of(front.xyz, _TOUCH)
    square = front.flat & (np.abs(front.normal).max(1) > 0.94)
    votes = np.zeros(shape, np.float32)
    np.add.at(votes, cells, np.where(square, 0.65, -0.35).astype(np.float32))
    among_planes = ndimage.uniform_filter(votes, 3, mode="constant")[cells] > 0

    cells, shape = cells_of(np.column_stack([front.xyz[:, 0] / 3, depth, front.xyz[:, 2]]), VOXEL)
    occupied = np.zeros(shape, bool)
    occupied[cells] = True
    run = occupied.sum(0)[cells[1:]] * 3 * VOXEL
    return among_planes | ((run > 0.5 * facade.width) & (depth > -1.2) & (height > 2.5))


def _any_in_cluster(xyz: np.ndarray, marked: np.ndarray) -> np.ndarray:
    if not marked.any():
        return marked
    label = clusters(xyz, _TOUCH)
    return np.bincount(label, marked)[label] > 0


def _beside(
    xyz: np.ndarray, face: np.ndarray, thinned: np.ndarray, unwanted: np.ndarray
) -> np.ndarray:
    """The rows of the points whose nearest thinned point is an unwanted one."""
    if not unwanted.any():
        return np.empty(0, np.intp)
    # Only points in a cell next to an unwanted one need the search.
    (cells, shape), corner = cells_of(thinned, VOXEL), thinned.min(0)
    suspect = np.zeros(shape, bool)
    suspect[cells[0][unwanted], cells[1][unwanted], cells[2][unwanted]] = True
    places = [((xyz[:, axis] - corner[axis]) / VOXEL).astype(np.int32) for axis in range(3)]
    flat = np.ravel_multi_index(places, shape, mode="clip")
    rows = np.flatnonzero(ndimage.maximum_filter(suspect, 3).ravel()[flat])
    nearest = cKDTree(thinned, balanced_tree=False).query(xyz[rows], workers=-1)[1]
    on_face = np.abs(_relief(face, xyz[rows])) < 0.1
    spared = on_face & (np.abs(_relief(face, thinned[nearest])) > 0.1)
    return rows[unwanted[nearest] & ~spared]
