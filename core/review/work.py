"""Everything that a user has decided about a scan. An edit makes a new `Work`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from scanmend.core.context import Mark
from scanmend.core.facade.frame import Facade
from scanmend.core.outline import within
from scanmend.core.patch import Patch
from scanmend.core.repair import Site
from scanmend.core.review.fills import Fill
from scanmend.core.review.measure import Measurement
from scanmend.core.review.prepared import Prepared

REJECTED = 2.0
"""A decision that no confidence reaches."""


@dataclass(frozen=True, eq=False)
class Work:
    prepared: Prepared
    facades: tuple[Facade, ...]
    fills: tuple[Fill, ...] = ()
    threshold: float = 0.0
    decisions: Mapping[int, float] = field(default_factory=dict)
    """By hole: the threshold at which it was accepted, which holds from then on, or `REJECTED`."""
    marks: tuple[tuple[int, Mark], ...] = ()
    """Each with its facade, in the order made."""
    measurements: tuple[Measurement, ...] = ()
    corrections: int = 0
    """How many strokes and redone holes there have been since the repair."""

    @classmethod
    def of(cls, prepared: Prepared) -> "Work":
        return cls(prepared, prepared.site.facades)

    @property
    def site(self) -> Site:
        """The site with the user's facades."""
        site = self.prepared.site
        return replace(site, facades=self.facades, kind="facade" if self.facades else "object")

    @property
    def active_fills(self) -> list[Fill]:
        left_out = {index for index, facade in enumerate(self.facades) if facade.left_out}
        return [fill for fill in self.fills if fill.facade not in left_out]

    @cached_property
    def last_hole(self) -> int:
        return max((int(fill.patch.hole_id.max()) for fill in self.fills), default=0)

    def marks_on(self, facade: int) -> tuple[Mark, ...]:
        return tuple(mark for owner, mark in self.marks if owner == facade)

    def threshold_of(self, fill: Fill) -> float:
        return self.threshold if fill.threshold is None else fill.threshold

    def thresholds(self, fill: Fill) -> np.ndarray:
        """The least confidence that is kept, indexed by hole."""
        return np.where(np.isnan(self._decided), np.float32(self.threshold_of(fill)), self._decided)

    @cached_property
    def _decided(self) -> np.ndarray:
        least = np.full(max([self.last_hole, *self.decisions]) + 1, np.nan, np.float32)
        least[list(self.decisions)] = list(self.decisions.values())
        return least[: self.last_hole + 1]

    def kept(self, fill: Fill, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Which of a fill's points belong to the result."""
        least = self.thresholds(fill)[fill.patch.hole_id[rows]]
        return (fill.patch.confidence[rows] >= least) & ~fill.erased[rows]

    def added(self) -> Patch:
        """The result, as it is exported."""
        return Patch.join([fill.patch.select(self.kept(fill)) for fill in self.active_fills])

    def repaired(self, fills: tuple[Fill, ...], threshold: float) -> "Work":
        """A fresh repair in place of the last one. Marks and measurements stay."""
        return replace(self, fills=fills, threshold=threshold, decisions={}, corrections=0)

    def decided(self, holes: Iterable[int], threshold: float | None) -> "Work":
        """None takes a decision back."""
        holes = set(holes)
        others = {hole: least for hole, least in self.decisions.items() if hole not in holes}
        new = {} if threshold is None else dict.fromkeys(holes, threshold)
        return replace(self, decisions=others | new)

    def erased(self, facade: int, outline: np.ndarray) -> "Work":
        """Without the added points inside a polygon on a facade."""
        fills = (
            fill.without(within(fill.places, outline)) if fill.facade == facade else fill
            for fill in self.fills
        )
        return replace(self, fills=tuple(fills), corrections=self.corrections + 1)

    def marked(self, facade: int, mark: Mark) -> "Work":
        """With a mark that later repairs obey, and without the added points under it."""
        cleared = self.erased(facade, np.array(mark.outline))
        return replace(cleared, marks=(*self.marks, (facade, mark)))

    def with_fill(self, fill: Fill) -> "Work":
        """With a correction's points, as one hole, numbered after the others."""
        if not len(fill.patch):
            return self
        return replace(self, fills=(*self.fills, fill.as_hole(self.last_hole + 1)))

    def with_hole_redone(self, hole: int, fill: Fill) -> "Work":
        """With other points for a hole, which keeps its number and is undecided again."""
        others = (old.without(np.flatnonzero(old.patch.hole_id == hole)) for old in self.fills)
        fills = (*others, fill.as_hole(hole))
        return replace(self.decided([hole], None), fills=fills, corrections=self.corrections + 1)

    def leaving_out(self, index: int, left_out: bool) -> "Work":
        """A facade that is left out keeps its points, which return with it."""
        facades = list(self.facades)
        facades[index] = replace(facades[index], left_out=left_out)
        return replace(self, facades=tuple(facades))

    def with_facade(self, index: int, facade: Facade) -> "Work":
        """With a facade changed, or added after the last. Its old points no longer fit it."""
        fills = tuple(fill for fill in self.fills if fill.facade != index)
        remaining = {hole for fill in fills for hole in np.unique(fill.patch.hole_id).tolist()}
        same_frame = index < len(self.facades) and self.facades[index].footprint == facade.footprint
        return replace(
            self,
            facades=(*self.facades[:index], facade, *self.facades[index + 1 :]),
            fills=fills,
            decisions={hole: least for hole, least in self.decisions.items() if hole in remaining},
            marks=tuple(each for each in self.marks if same_frame or each[0] != index),
        )
