"""What methods are run on, and what they are judged against."""

from dataclasses import dataclass, replace

import numpy as np

from scanmend.core.cloud import Cloud
from scanmend.core.compare.hiding import hide_on_object, hide_on_wall
from scanmend.core.errors import RepairError
from scanmend.core.limits import FEWEST_POINTS
from scanmend.core.metrics import Reference, Region
from scanmend.core.nearness import touching
from scanmend.core.patch import Patch
from scanmend.core.progress import Progress, silent
from scanmend.core.repair import Site
from scanmend.core.scan import Scan
from scanmend.core.site.clutter import isolate_wall

WALL_TOLERANCE = 0.05
OBJECT_TOLERANCE = 0.02
"""As a share of the object's longest side."""


@dataclass(frozen=True, eq=False)
class Part:
    """One wall in its own frame, or the whole object, with its truth."""

    facade: int
    """Its position in the site's facades; -1 for an object."""
    measured: Cloud
    truth: Cloud
    tolerance: float
    holes: Region | None = None

    def reference(self) -> Reference:
        on_wall = self.facade >= 0
        return Reference(self.measured.xyz, self.truth.xyz, self.tolerance, on_wall, self.holes)


@dataclass(frozen=True, eq=False)
class Trial:
    site: Site
    """What each method repairs."""
    parts: tuple[Part, ...] = ()
    """Empty where there is nothing to judge by."""
    hidden: bool = False
    """The site has had points taken out, so its repairs are not for keeping."""
    description: str = ""
    """A sentence for the user on what is being measured."""


def in_frame_of(site: Site, facade: int, patch: Patch) -> tuple[np.ndarray, Cloud]:
    """The rows of a patch that belong to one facade (-1: the object), and those points there."""
    rows = np.flatnonzero(patch.facade == facade)
    xyz = site.frame.to_local(patch.xyz[rows])
    if facade >= 0 and len(rows):
        xyz = site.facades[facade].to_wall(xyz)
    return rows, Cloud(patch.xyz, patch.colour, patch.intensity).select(rows).moved_to(xyz)


def plain_trial(site: Site) -> Trial:
    """Repairs to compare by eye."""
    return Trial(site, description="With no truth, only what each method added is known.")


def truth_trial(
    site: Site, truth: Scan, tolerance: float | None = None, progress: Progress = silent
) -> Trial:
    """Repairs judged by a complete scan in the same coordinates. `tolerance` is in metres."""
    progress(0.0, "Matching the truth")
    whole = site.frame.cloud(truth).select(~truth.synthetic)
    if site.kind == "object":
        parts = [_part(-1, site.cloud, whole, tolerance)] if len(whole) else []
    else:
        complete = Site(site.frame, whole, site.kind, site.facades)
        parts = [_part(i, site.wall(i), complete.wall(i), tolerance) for i in _walls(site)]
    parts = [part for part in parts if _overlap(part)]
    if not parts:
        raise RepairError(
            f"{truth.name}: it does not lie on the scan; give the complete surface, "
            "in the scan's coordinates and unit"
        )
    description = f"Judged against {truth.name}{_within(parts)}."
    if left_over := len(_walls(site)) - len(parts) if site.facades else 0:
        description += f" It does not cover {left_over} of the facades, which are not scored."
    return Trial(site, tuple(parts), description=description)


def hidden_trial(
    site: Site,
    added: Patch | None = None,
    tolerance: float | None = None,
    progress: Progress = silent,
) -> Trial:
    """The check on a scan with no truth: hide measured regions, to be repaired and judged.

    `added`, a repair of the scan, says where its real holes are better than its gaps do.
    """
    progress(0.0, "Hiding measured regions")
    kept = np.ones(len(site.cloud), bool)
    parts, like_real_holes = [], False

    def hide(facade: int, rows: np.ndarray, truth: Cloud, region: Region) -> None:
        inside = region(truth.xyz)
        if min(inside.sum(), (~inside).sum()) >= FEWEST_POINTS:
            kept[rows[inside]] = False
            parts.append(_part(facade, truth.select(~inside), truth, tolerance, region))

    if site.kind == "object":
        hide(-1, np.arange(len(kept)), site.cloud, hide_on_object(site.cloud))
    for index in _walls(site):
        wall = isolate_wall(site.facades[index], site.lookup)
        if len(wall.rows) >= FEWEST_POINTS:
            truth = site.cloud.select(wall.rows).moved_to(wall.xyz)
            filled = None if added is None else in_frame_of(site, index, added)[1].xyz
            stencil = hide_on_wall(truth, filled)
            like_real_holes |= stencil.like_real_holes
            hide(index, wall.rows, truth, stencil)
    if not parts:
        raise RepairError("too little of the scan is well measured to hide any of it for a check")

    stations = None if site.station_index is None else site.station_index[kept]
    reduced = replace(site, cloud=site.cloud.select(kept), station_index=stations)
    share = (~kept).sum() / sum(len(part.truth) for part in parts)
    shape = "regions shaped like the scan's own holes" if like_real_holes else "round regions"
    description = (
        f"{share:.0%} of the measured points were hidden in {shape}, repaired, "
        f"and the repair was judged against them{_within(parts)}."
    )
    return Trial(reduced, tuple(parts), hidden=True, description=description)


def wall_tolerance(truth: Cloud) -> float:
    return max(WALL_TOLERANCE, truth.spacing if len(truth) else 0)


def _walls(site: Site) -> list[int]:
    return [index for index, facade in enumerate(site.facades) if not facade.left_out]


def _part(
    facade: int, measured: Cloud, truth: Cloud, tolerance: float | None, holes: Region | None = None
) -> Part:
    if tolerance is None and facade < 0:
        tolerance = max(OBJECT_TOLERANCE * float(np.ptp(truth.xyz, axis=0).max()), truth.spacing)
    elif tolerance is None:
        tolerance = wall_tolerance(truth)
    return Part(facade, measured, truth, tolerance, holes)


def _overlap(part: Part) -> bool:
    """Whether the truth holds a fair share of the surface that was measured."""
    if min(len(part.measured), len(part.truth)) < FEWEST_POINTS:
        return False
    probes = part.measured.xyz[:: max(1, len(part.measured) // 2000)]
    return bool(touching(probes, part.truth.xyz, 3 * part.tolerance).mean() > 0.25)


def _within(parts: list[Part]) -> str:
    sizes = sorted({float(f"{1000 * part.tolerance:.2g}") for part in parts})
    span = f"{sizes[0]:g}" if len(sizes) == 1 else f"{sizes[0]:g} to {sizes[-1]:g}"
    return f", at a tolerance of {span} mm"
