"""Which side of a wall is outside. Every vote is positive where that is the side of negative Y."""

import numpy as np
from scipy import ndimage

from scanmend.core.facade.frame import Facade
from scanmend.core.site.grids import cells_of
from scanmend.core.site.ground import on_ground
from scanmend.core.site.neighbours import within_reach
from scanmend.core.site.surfaces import Lookup, Surfaces

_SURROUNDINGS = 6.0
_MOST_POINTS = 150_000
_CORNER = 1.5
_IN_LINE = 12.0
"""Metres between the ends of walls that meet, and of those that stand in one row."""


def facing_out(facade: Facade, lookup: Lookup) -> Facade:
    """The facade, flipped if need be so that it is seen from outside."""
    return facade if vote(facade, lookup) >= 0 else facade.flipped()


def facing_out_together(facades: list[Facade], lookup: Lookup) -> list[Facade]:
    """A plain wall says little about its side, so each also listens to those that it joins."""
    links = np.zeros((len(facades), len(facades)))
    for index, facade in enumerate(facades):
        for other in within_reach(facade, facades, _IN_LINE):
            links[index, other] = _link(facade, facades[other])
    links = (links + links.T) / 2
    own = [vote(f, lookup) if row.any() else 1 for f, row in zip(facades, links, strict=True)]
    belief = np.zeros(len(facades))
    for _ in range(20):
        belief += (np.tanh(own + links @ belief) - belief) / 2
    return [f if each >= 0 else f.flipped() for f, each in zip(facades, belief, strict=True)]


def _link(facade: Facade, other: Facade) -> float:
    """Positive where two walls agree: round a building, one ends where the next starts."""
    ours, theirs = (np.array(each.footprint)[[0, -1]] for each in (facade, other))
    gaps = np.linalg.norm(ours[:, None] - theirs, axis=2)
    end, other_end = np.unravel_index(gaps.argmin(), gaps.shape)
    onward = ours[end] - np.array(facade.footprint[-2 if end else 1])
    away = np.array(other.footprint[-2 if other_end else 1]) - theirs[other_end]
    cosine = onward @ away / np.hypot(*onward) / np.hypot(*away)
    if gaps.min() < _CORNER and cosine > -0.8:
        weight = 1.2
    elif gaps.min() < _IN_LINE and cosine > 0.98 and (theirs[other_end] - ours[end]) @ away > 0:
        weight = 0.6
    else:
        return 0.0
    return weight if end != other_end else -weight


def vote(facade: Facade, lookup: Lookup) -> float:
    if abs(total := station_vote(facade, lookup)) > 0.5:
        return 5 * total
    total = _surroundings_vote(facade, lookup.around(facade, _SURROUNDINGS))
    if abs(total) < 1.5:
        total += sum(_relief_votes(lookup.slab(facade, _MOST_POINTS)[1]))
    return total


def station_vote(facade: Facade, lookup: Lookup) -> float:
    stations = lookup.stations
    if not len(stations.xyz):
        return 0.0
    rows, wall = lookup.slab(facade, 5000)
    beams = lookup.xyz[rows] - stations.xyz[stations.owners(lookup.xyz, rows)]
    ahead = (beams[:, :2] * facade.inward(wall[:, 0])).sum(1)
    return float(np.sign(ahead).sum() / max(len(ahead), 1))


def _surroundings_vote(facade: Facade, around: Surfaces) -> float:
    """Ground and trees are outside, and the walls that meet this one mostly run inwards."""
    x, y, _ = around.xyz.T
    alongside = (x > 0) & (x < facade.width)
    clear = (y < facade.front) | (y > facade.back)

    def balance(rows: np.ndarray, telling: float) -> float:
        area = around.area[rows]
        return float(-np.sign(y[rows]) @ area / (area.sum() + telling))

    ground = balance(on_ground(around) & alongside & (np.abs(y) > 0.3), 0.3 * facade.width)
    foliage = balance(~around.flat & alongside & clear, 0.1 * facade.area)
    ends = (np.minimum(np.abs(x), np.abs(x - facade.width)) < 1) & ~around.facing
    corners = -balance(around.upright & ends & clear, facade.top - facade.bottom)
    # Far more towers are scanned from without than from within.
    return 3 * ground + foliage + 0.7 * corners + facade.turns[-1] / (2 * np.pi)


def _relief_votes(wall: np.ndarray) -> tuple[float, ...]:
    """What the wall's own shape says, each from -1 to 1."""
    if len(wall) < 100:
        return ()
    places = wall[:, [0, 2]]
    coarse, shape = cells_of(places, 0.4)
    covered = np.count_nonzero(np.bincount(np.ravel_multi_index(coarse, shape))) * 0.4**2
    pixel = max(0.1, 1.6 * np.sqrt(covered / len(wall)))
    cells, shape = cells_of(places, pixel)
    flat = np.ravel_multi_index(cells, shape)
    counts = np.bincount(flat, minlength=np.prod(shape))
    depth = np.bincount(flat, wall[:, 1], len(counts)) / np.where(counts, counts, np.nan)
    depth = depth.reshape(shape)
    return *_edge_votes(wall[:, 1], cells, depth), _window_vote(depth, pixel)


def _edge_votes(
    y: np.ndarray, cells: tuple[np.ndarray, ...], depth: np.ndarray
) -> tuple[float, float]:
    """A scanner on the ground sees the steps where a wall overhangs, not those where it recedes.
    And the reveals round an empty opening run inwards.
    """
    padded = np.pad(depth, 2, constant_values=np.nan)
    pixels = (cells[0] + 2) * padded.shape[1] + cells[1] + 2

    def beside(right: int, up: int) -> np.ndarray:
        return padded.take(pixels + right * padded.shape[1] + up)

    def balance(inward: np.ndarray, outward: np.ndarray) -> float:
        ayes, noes = np.count_nonzero(inward), np.count_nonzero(outward)
        return float((ayes - noes) / (ayes + noes + 0.004 * len(y)))

    below, above = beside(0, -1), beside(0, 1)
    step = above - below
    # Roofs and awnings go on sloping, and are seen although they recede.
    slopes = ((beside(0, 2) - above) * step > 0.2 * step**2) | (
        (below - beside(0, -2)) * step > 0.2 * step**2
    )
    margin = np.maximum(0.02, 0.2 * np.abs(step))
    on_step = (np.abs(y - (above + below) / 2) < np.abs(step) / 2 - margin) & ~slopes
    soffits = balance(on_step & (step < 0), on_step & (step > 0))

    inward, outward = np.zeros((2, len(y)), bool)
    for right, up in ((1, 0), (-1, 0), (0, 1)):
        wall = beside(right, up)
        rim = np.isnan(beside(-right, -up)) & (np.abs(beside(2 * right, 2 * up) - wall) < 0.02)
        inward |= rim & (y > wall + 0.05)
        outward |= rim & (y < wall - 0.05)
    return soffits, balance(inward, outward)


def _window_vote(depth: np.ndarray, pixel: float) -> float:
    """Windows are islands behind the wall; what stands out from it mostly runs on, or is thin."""
    measured = np.isfinite(depth)
    levels = np.unique(np.round(np.percentile(depth[measured], np.arange(5, 100, 10)) / 0.04))
    area = np.zeros(2)
    for level in 0.04 * levels:
        for side, beyond in enumerate((depth > level + 0.05, depth < level - 0.05)):
            area[side] += _island_pixels(beyond, measured, pixel)
    return float((area[0] - area[1]) / (area.sum() + 0.01 * len(levels) * measured.sum()))


def _island_pixels(mask: np.ndarray, measured: np.ndarray, pixel: float) -> float:
    """The pixels in patches of a window's size, weighted by how much of each rim was measured."""
    labels, count = ndimage.label(mask, np.ones((3, 3)))
    if not count:
        return 0.0
    columns, rows = np.nonzero(mask)
    label = labels[columns, rows] - 1
    sizes = np.bincount(label)
    # The side of the rectangle that has the same variance.
    width, height = (
        pixel
        * np.sqrt(
            12 * np.abs(np.bincount(label, v * v) / sizes - (np.bincount(label, v) / sizes) ** 2)
        )
        for v in (columns, rows)
    )
    grown = ndimage.maximum_filter(labels, 3)
    rim = (grown > 0) & ~mask
    seen = np.bincount(grown[rim] - 1, measured[rim], count)
    enclosed = seen / np.maximum(np.bincount(grown[rim] - 1, minlength=count), 1)
    window = (width > 0.4) & (width < 5) & (height > 0.7) & (height < 4.5)
    return float((sizes * enclosed**2)[window].sum())
