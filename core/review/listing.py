"""The table of holes: the few that matter one by one, and each facade's small gaps as one row."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from scanmend.core.holes import list_holes
from scanmend.core.patch import Source
from scanmend.core.review.fills import Fill
from scanmend.core.review.work import REJECTED, Work

SMALL_GAP = 0.25
"""Square metres below which the holes of a wall are reviewed together."""
_SMALL_SHARE = 0.01
"""On an object, which may be of any size: the share of the added area."""

Status = Literal["open", "accepted", "rejected", "doubtful"]
"""A doubtful hole is undecided and has no point that reaches the threshold."""


@dataclass(frozen=True)
class Entry:
    holes: tuple[int, ...]
    facade: int
    points: int
    area: float
    confidence: float
    source: Source
    method: str
    status: Status
    threshold: float
    """The decision that accepts it: as it is shown, or whole where nothing of it is."""
    doubtful: bool
    """None of it reaches the threshold."""
    small: bool = False

    @property
    def key(self) -> tuple[bool, int]:
        """What identifies it from one listing to the next."""
        return self.small, self.facade if self.small else self.holes[0]


@dataclass(frozen=True)
class Totals:
    """Of the added points that are kept."""

    points: int = 0
    area: float = 0.0
    holes: int = 0

    @classmethod
    def of(cls, work: Work) -> "Totals":
        kept = [(fill.patch, work.kept(fill)) for fill in work.active_fills]
        return cls(
            sum(int(rows.sum()) for _, rows in kept),
            sum(float(patch.area[rows].sum()) for patch, rows in kept),
            sum(int(np.count_nonzero(np.bincount(patch.hole_id[rows]))) for patch, rows in kept),
        )


def list_entries(work: Work) -> list[Entry]:
    """Largest first. Sizes are those of what is kept, or of what accepting would keep."""
    entries = [entry for fill in work.active_fills for entry in _entries(work, fill)]
    return sorted(entries, key=lambda entry: (entry.small, entry.doubtful, -entry.area))


def _entries(work: Work, fill: Fill) -> Iterator[Entry]:
    patch, present, count = fill.patch, ~fill.erased, work.last_hole + 1
    least = work.thresholds(fill)
    least[least == REJECTED] = work.threshold_of(fill)
    sure = (patch.confidence >= least[patch.hole_id]) & present
    shown = np.bincount(patch.hole_id[sure], minlength=count) > 0
    whole = np.bincount(patch.hole_id[present], patch.area[present], count)
    limit = SMALL_GAP if fill.on_wall else _SMALL_SHARE * whole.sum()
    # A correction is listed however small it is: the user will look for it.
    small = (whole > 0) & (whole < limit) & (fill.threshold is None)
    gaps = np.flatnonzero(small)
    # The gaps, of which a wall can have ten thousand, are summed under one of their numbers.
    leader = np.arange(count, dtype=np.int32)
    if len(gaps):
        leader[gaps] = gaps[np.argmax(shown[gaps])]
    counted = np.flatnonzero(sure | (present & ~shown[leader][patch.hole_id]))
    listed = replace(patch, colour=None, intensity=None).select(counted)
    for hole in list_holes(replace(listed, hole_id=leader[listed.hole_id])):
        status: Status = "open" if shown[hole.id] else "doubtful"
        if hole.id in work.decisions:
            status = "rejected" if work.decisions[hole.id] == REJECTED else "accepted"
        yield Entry(
            tuple(gaps.tolist()) if small[hole.id] else (hole.id,),
            hole.facade,
            hole.points,
            hole.area,
            hole.confidence,
            hole.source,
            fill.method,
            status,
            threshold=float(least[hole.id]) if shown[hole.id] else 0.0,
            doubtful=not shown[hole.id],
            small=bool(small[hole.id]),
        )


def points_of(work: Work, holes: tuple[int, ...], kept_only: bool) -> np.ndarray:
    """(M, 3) the holes' points in the site's frame."""
    parts = [np.empty((0, 3), np.float32)]
    for fill in work.active_fills:
        rows = np.flatnonzero(np.isin(fill.patch.hole_id, holes) & ~fill.erased)
        parts.append(fill.local.cloud.xyz[rows[work.kept(fill, rows)] if kept_only else rows])
    return np.concatenate(parts)
