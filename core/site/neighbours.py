"""Where facades meet."""

from collections.abc import Iterator, Sequence

import numpy as np

from scanmend.core.facade.frame import Facade, left_of
from scanmend.core.site.surfaces import Lookup, Surfaces

_CORNER_REACH = 2.5


def within_reach(facade: Facade, facades: Sequence[Facade], reach: float) -> Iterator[int]:
    """The positions of the other facades whose boxes in plan come within `reach` of this one's."""
    west, south, east, north = np.add(facade.bounds, [-reach, -reach, reach, reach]).tolist()
    for index, other in enumerate(facades):
        left, low, right, high = other.bounds
        if left < east and right > west and low < north and high > south and other is not facade:
            yield index


def skin_of(facade: Facade, lookup: Lookup) -> Surfaces:
    """The flat parts of a wall's face, in its frame."""
    near = lookup.around(facade, max(-facade.front, facade.back))
    return near.select(near.facing & facade.holds(near.xyz))


def corners(facade: Facade, other: Facade, reach: float = _CORNER_REACH) -> list[tuple[int, float]]:
    """Each end (0 or 1) of a facade that meets the other at an angle, and the other's X there."""
    ends = np.array([0, facade.width])
    x, y, _ = other.to_wall(facade.to_local(ends[:, None] * [1, 0, 0])).T
    touches = (x > -reach) & (x < other.width + reach) & (np.abs(y) < reach)
    touches &= np.abs((facade.inward(ends) * other.inward(x)).sum(1)) < 0.9
    return [(end, float(x[end])) for end in (0, 1) if touches[end]]


def meet_at_corners(facades: list[Facade], lookup: Lookup) -> list[Facade]:
    """Cut each facade where it runs past a neighbour's face."""
    skins = [skin_of(facade, lookup) for facade in facades]
    trimmed = []
    for facade, skin in zip(facades, skins, strict=True):
        limits = [0.0, facade.width]
        for index in within_reach(facade, facades, _CORNER_REACH):
            other = facades[index]
            for end, there in corners(facade, other):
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
