"""Corrections that run a method again, on one region or one hole."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from scanmend.core.context import Context, Mark
from scanmend.core.errors import RepairError
from scanmend.core.methods import choose_method
from scanmend.core.outline import within
from scanmend.core.progress import Progress
from scanmend.core.repair import Site, fill_facade, repair_site
from scanmend.core.review.fills import OBJECT, Fill

_REACH_IN_SPACINGS = 3
_REACH_ON_OBJECT = 0.1
"""Of its size: methods differ more on where an object's far side lies than on a hole in a wall."""


def fill_marked(
    site: Site,
    facade: int,
    marks: tuple[Mark, ...],
    method: str,
    options: Mapping[str, Any],
    device: str = "auto",
    *,
    progress: Progress,
) -> Fill:
    """The points under the last of a facade's marks, all of which are kept."""
    outline = np.array(marks[-1].outline)
    context = Context(device, progress, marks, _bounds(outline, 0.0))
    fill = _fill_region(site, facade, method, options, context)
    patch = fill.patch.select(within(fill.places, outline))
    return Fill.of(site, patch, facade, method, fill.options, threshold=0.0)


def redo_hole(
    site: Site,
    facade: int,
    hole: np.ndarray,
    marks: tuple[Mark, ...],
    method: str,
    options: Mapping[str, Any],
    device: str = "auto",
    *,
    progress: Progress,
) -> Fill:
    """What another method puts where `hole` lies: (M, 3) points in the site's frame."""
    from scanmend.core.nearness import touching

    chosen = choose_method(method, site.kind)
    if facade == OBJECT:
        result = repair_site(site, method, options, device=device, progress=progress)
        fill = Fill.of(site, result.patch, OBJECT, method, asdict(result.options))
        old, new = hole, fill.local.cloud.xyz
        reach = _REACH_ON_OBJECT * float(np.ptp(site.cloud.xyz, axis=0).max())
    else:
        old = site.facades[facade].to_wall(hole)[:, ::2]
        reach = _REACH_IN_SPACINGS * site.cloud.spacing
        context = Context(device, progress, marks, _bounds(old, reach))
        fill = _fill_region(site, facade, method, options, context)
        new = fill.places
    patch = fill.patch.select(touching(new, old, reach))
    if not (patch.confidence >= chosen.threshold).any():
        raise RepairError(f"{chosen.title} leaves this hole open, so it stays as it was")
    return Fill.of(site, patch, facade, method, fill.options, chosen.threshold)


def _fill_region(
    site: Site, facade: int, method: str, options: Mapping[str, Any], context: Context
) -> Fill:
    chosen = choose_method(method, "facade")
    settings = chosen.options(**options)
    patch = fill_facade(site, facade, chosen, settings, context)
    return Fill.of(site, patch, facade, method, asdict(settings))


def _bounds(places: np.ndarray, margin: float) -> tuple[float, float, float, float]:
    left, bottom = (places.min(0) - margin).tolist()
    right, top = (places.max(0) + margin).tolist()
    return left, bottom, right, top
