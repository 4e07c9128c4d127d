"""What facades say about one another: which are no facades at all, and where they meet."""

from collections.abc import Iterator, Sequence

import numpy as np

from scanmend.core.facade.frame import Facade, left_of
from scanmend.core.site.grids import extremes
from scanmend.core.site.ground import ground_line
from scanmend.core.site.surfaces import Lookup, Surfaces

_TALLEST_VEHICLE = 4.2
_LONGEST_VEHICLE = 19.0
_DEEPEST_ROOM = 10.0
_CORNER_REACH = 2.5


def within_reach(facade: Facade, facades: Sequence[Facade], reach: float) -> Iterator[int]:
    """The positions of the other facades whose boxes in plan come within `reach` of this one's."""
    low, high = facade.bounds
    for index, other in enumerate(facades):
        near = (other.bounds[0] < high + reach).all() and (other.bounds[1] > low - reach).all()
        if near and other is not facade:
            yield index


def without_impostors(facades: list[Facade], lookup: Lookup) -> list[Facade]:
    """Drop hedges, the sides of vehicles, and room walls that were seen through windows."""
    skins = {facade: _skin(facade, lookup) for facade in facades}
    walls = [facade for facade in facades if _is_smooth(facade, skins[facade], lookup)]
    tall = [wall for wall in walls if np.ptp(skins[wall].xyz[:, 2]) > _TALLEST_VEHICLE]

    def is_parked(wall: Facade) -> bool:
        if wall in tall or wall.width > _LONGEST_VEHICLE:
            return False
        if any(_corner(wall, tall[i]) for i in within_reach(wall, tall, _CORNER_REACH)):
            return False
        # With no building and no ground to judge by, the scan is a cropped low wall.
        return bool(tall) or _clears_ground(wall, skins[wall], lookup)

    def is_indoors(wall: Facade) -> bool:
        others = (tall[i] for i in within_reach(wall, tall, _DEEPEST_ROOM))
        return any(_hides(other, skins[other], wall, skins[wall]) for other in others)

    return [wall for wall in walls if not is_parked(wall) and not is_indoors(wall)]


def _skin(facade: Facade, lookup: Lookup) -> Surfaces:
    """The flat parts of a wall's face, in its frame."""
    near = lookup.around(facade, max(-facade.front, facade.back))
    return near.select(near.facing & facade.holds(near.xyz))


def _is_smooth(facade: Facade, skin: Surfaces, lookup: Lookup) -> bool:
    near = lookup.around(facade, 0.5)
    return len(skin) > 20 and near.facing.sum() > 0.15 * len(near)


def _clears_ground(facade: Facade, skin: Surfaces, lookup: Lookup) -> bool:
    ground = ground_line(lookup.around(facade, 6.0))
    return bool(len(ground)) and skin.xyz[:, 2].min() - np.median(ground[:, 1]) > 0.3


def _hides(front: Facade, front_skin: Surfaces, wall: Facade, skin: Surfaces) -> bool:
    """Whether a wall lies behind a larger one, where only its windows could have shown it."""
    if skin.area.sum() > front_skin.area.sum():
        return False
    x, y, z = front.to_wall(wall.to_local(skin.xyz)).T
    strips = front_skin.xyz[:, 0].astype(np.intp)
    skyline = extremes(strips, front_skin.xyz[:, 2])[1]
    below = z < skyline[np.clip(x.astype(np.intp), 0, len(skyline) - 1)]
    behind = below & (x > 1) & (x < front.width - 1) & (y > 0) & (y < _DEEPEST_ROOM)
    # A building's own back or side is whole, and does not face the same way as its front.
    same_way = (
        front.inward(np.median(x)[None])[0] @ wall.inward(np.array([wall.width / 2]))[0] > 0.5
    )
    return behind.mean() > 0.7 and (same_way or skin.area.sum() < 0.3 * wall.area)


def _corner(facade: Facade, other: Facade) -> list[tuple[int, float]]:
    """Each end of a facade (0 or 1) that stands at an angle on the other, and the other's X there."""
    ends = np.array([0, facade.width])
    x, y, _ = other.to_wall(facade.to_local(ends[:, None] * [1, 0, 0])).T
    touches = (x > -_CORNER_REACH) & (x < other.width + _CORNER_REACH) & (np.abs(y) < _CORNER_REACH)
    touches &= np.abs((facade.inward(ends) * other.inward(x)).sum(1)) < 0.9
    return [(end, float(x[end])) for end in (0, 1) if touches[end]]


def meet_at_corners(facades: list[Facade], lookup: Lookup) -> list[Facade]:
    """Cut each facade where it runs past a neighbour's face."""
    skins = [_skin(facade, lookup) for facade in facades]
    trimmed = []
    for facade, skin in zip(facades, skins, strict=True):
        limits = [0.0, facade.width]
        for index in within_reach(facade, facades, _CORNER_REACH):
            other = facades[index]
            for end, there in _corner(facade, other):
                here = end * facade.width
                start, along = _face_near(facade, skin, here)
                other_start, other_along = _face_near(other, skins[index], there)
                across = left_of(other_along)
                crossing = here + (other_start - start) @ across / (along @ across)
                # A low annex does not end the wall that rises above it.
                if abs(crossing - here) < 1 and other.top > facade.top - 0.5 * (
                    facade.top - facade.bottom
                ):
                    limits[end] = min(here, crossing + 0.05) if end else max(0, crossing - 0.05)
        trimmed.append(facade if limits == [0, facade.width] else facade.between(*limits))
    return trimmed


def _face_near(facade: Facade, skin: Surfaces, x: float) -> tuple[np.ndarray, np.ndarray]:
    """A point and the direction, in plan, of the layer that forms the wall at one X."""
    nearest = np.argsort(np.abs(skin.xyz[:, 0] - x))[:300]
    place = np.array([[x, np.median(skin.xyz[nearest, 1]), 0]])
    return facade.to_local(place)[0, :2], -left_of(facade.inward(place[:, 0])[0])
