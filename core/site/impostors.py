"""Upright surfaces that are no facades: hedges, vehicles, scaffolding and the walls of rooms."""

import numpy as np

from scanmend.core.facade.frame import Facade
from scanmend.core.site.ground import ground_line
from scanmend.core.site.indoors import outdoor_parts
from scanmend.core.site.neighbours import corners, skin_of, within_reach
from scanmend.core.site.surfaces import Lookup, Surfaces

_TALLEST_VEHICLE = 4.2
_LONGEST_VEHICLE = 19.0
_NARROWEST_HOUSE = 4.0


def without_impostors(facades: list[Facade], lookup: Lookup) -> list[Facade]:
    skins = {facade: skin_of(facade, lookup) for facade in facades}
    facades = [facade for facade in facades if len(skins[facade]) > 20]
    smoothness = {facade: lookup.around(facade, 0.5).facing.mean() for facade in facades}
    walls = [wall for wall in facades if smoothness[wall] > 0.15 or skins[wall].closed_area > 20]

    def is_sure(wall: Facade) -> bool:
        is_large = wall.width > (_NARROWEST_HOUSE if _is_tall(skins[wall]) else _LONGEST_VEHICLE)
        closed, area = skins[wall].closed_area, skins[wall].area.sum()
        is_gappy = closed < 0.6 * area or (wall.width < 10 and closed < 30)
        is_lattice = smoothness[wall] < 0.35 and is_gappy
        return is_large and _is_solid(skins[wall]) and not is_lattice

    if sure := [wall for wall in walls if is_sure(wall)]:
        walls = [wall for wall in walls if is_sure(wall) or _adjoins(wall, sure)]
    else:
        # With no building to judge by, the scan may be of one low or sparse wall.
        walls = [w for w in walls if _is_tall(skins[w]) or not _clears_ground(w, skins[w], lookup)]
        if all(wall.width < _NARROWEST_HOUSE and not _is_tall(skins[wall]) for wall in walls):
            return []
    return outdoor_parts({wall: skins[wall] for wall in walls}, lookup)


def without_glimpses(facades: list[Facade], lookup: Lookup) -> list[Facade]:
    """A strip of far wall, seen through a window, is too little to tell its side or repair it."""

    def is_glimpse(wall: Facade) -> bool:
        return (
            wall.width < _NARROWEST_HOUSE and skin_of(wall, lookup).closed_area < 0.15 * wall.area
        )

    return [wall for wall in facades if not is_glimpse(wall)] or facades


def _adjoins(wall: Facade, others: list[Facade]) -> bool:
    return any(corners(wall, others[index], 1.0) for index in within_reach(wall, others, 1.0))


def _is_tall(skin: Surfaces) -> bool:
    # Percentiles, or a branch above a bus would count.
    low, high = np.percentile(skin.xyz[:, 2], [5, 90])
    return (high - low) / 0.85 > _TALLEST_VEHICLE - 0.5


def _is_solid(skin: Surfaces) -> bool:
    return skin.closed_area > max(7, 0.2 * skin.area.sum())


def _clears_ground(facade: Facade, skin: Surfaces, lookup: Lookup) -> bool:
    ground = ground_line(lookup.around(facade, 6.0))
    return bool(len(ground)) and skin.xyz[:, 2].min() - np.median(ground[:, 1]) > 0.3
