"""The points of one run of a method on one facade, ready to be drawn and edited."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from scanmend.core.cloud import Cloud
from scanmend.core.patch import Patch
from scanmend.core.repair import Repair, Site
from scanmend.core.review.blocks import Blocks

OBJECT = -1
"""The facade of an object's points."""


@dataclass(frozen=True, eq=False)
class Fill:
    patch: Patch
    """In the scan's coordinates."""
    facade: int
    method: str
    options: Mapping[str, Any]
    threshold: float | None
    """A correction's own least confidence; None follows the threshold of the whole."""
    erased: np.ndarray
    """(M,) bool."""
    local: Blocks
    on_wall: Blocks | None
    """The same points in the site's frame, and in their facade's."""

    @classmethod
    def of(
        cls,
        site: Site,
        patch: Patch,
        facade: int,
        method: str,
        options: Mapping[str, Any],
        threshold: float | None = None,
    ) -> "Fill":
        cloud = Cloud(site.frame.to_local(patch.xyz), patch.colour, patch.intensity)
        on_wall = None
        if facade != OBJECT:
            on_wall = Blocks.of(cloud.moved_to(site.facades[facade].to_wall(cloud.xyz)))
        erased = np.zeros(len(patch), bool)
        return cls(patch, facade, method, options, threshold, erased, Blocks.of(cloud), on_wall)

    @property
    def places(self) -> np.ndarray:
        """(M, 2) each point's X and Z on its wall."""
        assert self.on_wall is not None
        return self.on_wall.cloud.xyz[:, ::2]

    def as_hole(self, hole: int) -> "Fill":
        numbers = np.full(len(self.patch), hole, np.int32)
        return replace(self, patch=replace(self.patch, hole_id=numbers))

    def without(self, rows: np.ndarray) -> "Fill":
        if self.erased[rows].all():
            return self
        erased = self.erased.copy()
        erased[rows] = True
        return replace(self, erased=erased)


def fills_of(result: Repair, site: Site) -> tuple[Fill, ...]:
    """A repair as one fill a facade."""
    patch, options = result.patch, asdict(result.options)
    return tuple(
        Fill.of(site, patch.select(patch.facade == facade), facade, result.method, options)
        for facade in np.unique(patch.facade).tolist()
    )
