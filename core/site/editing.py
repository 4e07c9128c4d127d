"""What a user can ask of a site's facades: to add one, and how much of one is missing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage

from scanmend.core.errors import RepairError
from scanmend.core.facade.find import SLAB
from scanmend.core.facade.frame import Facade, as_footprint
from scanmend.core.repair import Site
from scanmend.core.site.grids import cells_of
from scanmend.core.site.ground import on_ground
from scanmend.core.site.planes import fit_plane
from scanmend.core.site.side import facing_out
from scanmend.core.site.surfaces import VOXEL

_SHORTEST = 0.5
_WIDEST_NOTCH = 8.0


def facade_from_line(site: Site, start: Sequence[float], end: Sequence[float]) -> Facade:
    """The wall along a line drawn in the local plan, which may miss it by up to 2 m."""
    line = np.array([start[:2], end[:2]], float)
    drawn = Facade(as_footprint(line), -np.inf, np.inf, -SLAB, SLAB)
    if drawn.width < _SHORTEST:
        raise RepairError("the line is too short: draw it along the whole wall")
    facade = fit_plane(drawn, site.lookup, play=min(0.25, SLAB / drawn.width))
    near = site.lookup.around(facade, SLAB)
    on_wall = facade.holds(near.xyz) & (np.abs(near.xyz[:, 1]) < 0.75) & ~on_ground(near)
    heights = near.xyz[on_wall & (near.area > 0), 2]
    if (on_wall & near.upright).sum() < 10:
        raise RepairError("there is no wall along that line: draw it over the wall, in plan view")
    facade = replace(facade, bottom=float(heights.min() - VOXEL), top=float(heights.max() + VOXEL))
    return facing_out(facade, site.lookup)


def missing_share(site: Site, index: int) -> float:
    """The share of a facade's elevation, under its roofline, that has no point.

    Windows that returned nothing count too: only a repair tells them from shadows.
    """
    wall = site.wall(index)
    if len(wall) < 2:
        return 1.0
    pixel = max(2.5 * wall.spacing, 0.1)
    cells, shape = cells_of(wall.xyz[:, [0, 2]], pixel)
    measured = np.zeros(shape, bool)
    measured[cells] = True
    tops = np.where(measured.any(1), shape[1] - measured[:, ::-1].argmax(1), 0)
    # A narrow notch in the roofline is more likely a tree than a lower house.
    roofline = ndimage.grey_closing(tops, int(_WIDEST_NOTCH / pixel), mode="nearest")
    return float(1 - measured.sum() / np.maximum(roofline, tops).sum())
