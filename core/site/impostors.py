"""Upright surfaces that are no facades: hedges, vehicles, scaffolding and the walls of rooms."""

from dataclasses import replace

import numpy as np

from scanmend.core.facade.frame import Facade
from scanmend.core.site.grids import extremes
from scanmend.core.site.ground import ground_line
from scanmend.core.site.neighbours import corners, skin_of, within_reach
from scanmend.core.site.surfaces import VOXEL, Lookup, Surfaces

_TALLEST_VEHICLE = 4.2
_LONGEST_VEHICLE = 19.0
_DEEPEST_ROOM = 10.0


def without_impostors(facades: list[Facade], lookup: Lookup) -> list[Facade]:
    skins = {facade: skin_of(facade, lookup) for facade in facades}
    facades = [facade for facade in facades if len(skins[facade]) > 20]
    smoothness = {facade: lookup.around(facade, 0.5).facing.mean() for facade in facades}
    walls = [wall for wall in facades if smoothness[wall] > 0.15 or _closed_area(skins[wall]) > 20]

    def is_sure(wall: Facade) -> bool:
        is_large = _is_tall(skins[wall]) or wall.width > _LONGEST_VEHICLE
        is_lattice = smoothness[wall] < 0.35 and wall.width < 10
        return is_large and _is_solid(skins[wall]) and not is_lattice

    sure = [wall for wall in walls if is_sure(wall)]
    if sure:
        walls = [wall for wall in walls if wall in sure or _adjoins(wall, sure)]
    else:
        # With no building to judge by, the scan may be of one low or sparse wall.
        walls = [w for w in walls if _is_tall(skins[w]) or not _clears_ground(w, skins[w], lookup)]
    outdoor = (_outdoor_part(wall, skins[wall], *_indoors(wall, walls, skins)) for wall in walls)
    return [wall for wall in outdoor if wall]


def _adjoins(wall: Facade, others: list[Facade]) -> bool:
    return any(corners(wall, others[index], 1.0) for index in within_reach(wall, others, 1.0))


def _is_tall(skin: Surfaces) -> bool:
    # Percentiles, or a branch above a bus would count.
    low, high = np.percentile(skin.xyz[:, 2], [5, 90])
    return (high - low) / 0.85 > _TALLEST_VEHICLE - 0.5


def _is_solid(skin: Surfaces) -> bool:
    return _closed_area(skin) > max(7, 0.2 * skin.area.sum())


def _closed_area(skin: Surfaces) -> float:
    """On a lattice of poles, or a wall glimpsed through glass, a point's neighbours are far off."""
    return float(skin.area[skin.area < 1.7 * VOXEL**2].sum())


def _clears_ground(facade: Facade, skin: Surfaces, lookup: Lookup) -> bool:
    ground = ground_line(lookup.around(facade, 6.0))
    return bool(len(ground)) and skin.xyz[:, 2].min() - np.median(ground[:, 1]) > 0.3


def _indoors(
    wall: Facade, walls: list[Facade], skins: dict[Facade, Surfaces]
) -> tuple[np.ndarray, bool]:
    """Where the space before a wall lies behind other facades, whose windows showed it, and
    whether the wall runs across them, as a party wall does."""
    skin = skins[wall]
    before = wall.to_local(skin.xyz - [0, 1.2, 0])
    is_whole = _closed_area(skin) > 0.25 * wall.area
    inward = wall.inward(np.array([wall.width / 2]))[0]
    indoors, is_parallel = np.zeros(len(before), bool), False
    for index in within_reach(wall, walls, _DEEPEST_ROOM):
        front = walls[index]
        x, y, z = front.to_wall(before).T
        # The back or the side of the same building faces away from the middle of its front.
        middle = wall.to_wall(front.to_local(np.array([[front.width / 2, 0, 0]])))[0]
        cosine = front.inward(np.median(x)[None])[0] @ inward
        is_back = is_whole and cosine < -0.5
        ends = [min(there, front.width - there) for _, there in corners(wall, front)]
        if middle[1] > 0 and (is_back or min(ends, default=np.inf) < 1):
            continue
        face = skins[front].xyz
        roofline = extremes((face[:, 0] / 2).astype(np.intp), face[:, 2])[1]
        below = z < roofline.take((x / 2).astype(np.intp), mode="clip")
        behind = below & (x > 0) & (x < front.width) & (y > 0) & (y < _DEEPEST_ROOM)
        indoors |= behind
        is_parallel |= abs(cosine) > 0.9 and behind.mean() > 0.2
    return indoors, not is_parallel


def _outdoor_part(
    wall: Facade, skin: Surfaces, indoors: np.ndarray, runs_across: bool
) -> Facade | None:
    """The wall if it is mostly outdoors, or the part of it that rises above a neighbour's roof."""
    if indoors.mean() < 0.6:
        return wall
    above = skin.xyz[:, 2] > np.percentile(skin.xyz[indoors, 2], 95)
    if not runs_across or _closed_area(skin.select(above & ~indoors)) < 7:
        return None
    return replace(wall, bottom=float(skin.xyz[above, 2].min()))
