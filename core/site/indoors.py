"""The walls of rooms, which a scanner sees through the windows of a facade."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from scanmend.core.facade.frame import Facade
from scanmend.core.site.grids import extremes
from scanmend.core.site.neighbours import corners, skin_of, within_reach
from scanmend.core.site.planes import fit_plane
from scanmend.core.site.side import station_vote, vote
from scanmend.core.site.surfaces import VOXEL, Lookup, Surfaces

_DEEPEST_ROOM = 10.0
_STEP_OUT = 1.2
_STRIP = 0.5
_MOSTLY = 0.6
_LEAST_AREA = 7.0


@dataclass(frozen=True, eq=False)
class _Shelter:
    """Which parts of a wall look onto a room."""

    wall: Facade
    skin: Surfaces
    indoors: np.ndarray
    """(N,) bool, for the skin's points."""
    runs_across: bool
    """Whether it stands square to the facades that hide it, as a party wall does."""

    @property
    def share(self) -> float:
        return float(self.indoors.mean())


def outdoor_parts(skins: dict[Facade, Surfaces], lookup: Lookup) -> list[Facade]:
    """What lies outdoors of each wall, given with its `skin_of`."""
    parts = []
    walls = list(skins)
    for wall, skin in skins.items():
        others = {walls[i]: skins[walls[i]] for i in within_reach(wall, walls, _DEEPEST_ROOM)}
        shelter = _shelter(wall, skin, others, lookup)
        if shelter.runs_across and shelter.share > 0.2 and abs(station_vote(wall, lookup)) < 0.5:
            # The floors of rooms pass for ground, so a side wall's own vote can mislead.
            behind = _shelter(wall.flipped(), skin_of(wall.flipped(), lookup), others, lookup)
            shelter = behind if behind.share < shelter.share - 0.1 else shelter
        if part := _outdoor_part(shelter, lookup):
            parts.append(part)
    return parts


def _shelter(
    wall: Facade, skin: Surfaces, others: dict[Facade, Surfaces], lookup: Lookup
) -> _Shelter:
    before = wall.to_local(skin.xyz - [0, _STEP_OUT, 0])
    inward = wall.inward(np.array([wall.width / 2]))[0]
    indoors, is_parallel = np.zeros(len(before), bool), False
    for front, face in others.items():
        x, y, z = front.to_wall(before).T
        behind = (x > 0) & (x < front.width) & (y > 0) & (y < _DEEPEST_ROOM)
        if not behind.any():
            continue
        # The back or the side of the same building faces away from the middle of its front.
        middle = wall.to_wall(front.to_local(np.array([[front.width / 2, 0, 0]])))[0]
        cosine = front.inward(np.median(x)[None])[0] @ inward
        ends = [min(there, front.width - there) for _, there in corners(wall, front)]
        if middle[1] > 0 and min(ends, default=np.inf) < 1:
            continue
        if middle[1] > 0 and cosine < -0.5:
            is_whole = skin.closed_area > 0.25 * wall.area
            if vote(wall, lookup) > (0 if is_whole else vote(front, lookup)):
                continue
        behind &= z < _roofline(face, x) + 2 * VOXEL
        indoors |= behind
        is_parallel |= abs(cosine) > 0.9 and behind.mean() > 0.2
    return _Shelter(wall, skin, indoors, not is_parallel)


def _roofline(skin: Surfaces, x: np.ndarray) -> np.ndarray:
    """The wall's height at each X, carried across the notches that trees leave."""
    tops = extremes((skin.xyz[:, 0] / _STRIP).astype(np.intp), skin.xyz[:, 2])[1]
    tops = ndimage.grey_closing(np.maximum(tops, skin.xyz[:, 2].min()), 11, mode="nearest")
    return tops.take((x / _STRIP).astype(np.intp), mode="clip")


def _outdoor_part(shelter: _Shelter, lookup: Lookup) -> Facade | None:
    """Without the ends that run on into rooms, and the storeys below a neighbour's roof."""
    wall, (x, _, z) = shelter.wall, shelter.skin.xyz.T
    outdoors = ~shelter.indoors
    if shelter.share < 0.1 or (wall.curved and shelter.share < _MOSTLY):
        return wall
    if shelter.skin.select(outdoors).closed_area < _LEAST_AREA:
        return None if shelter.share > _MOSTLY else wall
    strip = (x / _STRIP).astype(np.intp)
    clear = np.flatnonzero(np.bincount(strip, outdoors) > 0.15 * np.bincount(strip))
    left, right = clear[0] * _STRIP, (clear[-1] + 1) * _STRIP
    # An end stays unless a good length of it is indoors: a corner is cut more exactly later.
    left, right = left * (left > 2), right if right < wall.width - 2 else wall.width
    kept = (x >= left) & (x <= right)
    if right - left < wall.width:
        wall = wall.between(left, right)
        wall = wall if wall.curved else fit_plane(wall, lookup, play=0.02)
    if shelter.indoors[kept].mean() < _MOSTLY:
        return wall
    if not shelter.runs_across:
        return None
    return replace(wall, bottom=float(np.percentile(z[outdoors], 2) - 2 * VOXEL))
