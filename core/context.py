"""What a method is told besides its points and options."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

import numpy as np

from scanmend.core.outline import within
from scanmend.core.progress import Progress, silent


class Sight(IntEnum):
    """What the scanner's beams say about a spot with no point."""

    UNKNOWN = 0
    HIDDEN = 1
    SEEN_THROUGH = 2


@dataclass(frozen=True)
class Mark:
    """The user's word on part of a facade, which overrides the network. Later marks win."""

    verdict: Literal["shadow", "opening"]
    outline: tuple[tuple[float, float], ...]
    """A polygon in the wall's (X, Z), in metres."""


@dataclass(frozen=True)
class Context:
    device: str = "auto"
    progress: Progress = silent
    marks: tuple[Mark, ...] = ()
    region: tuple[float, float, float, float] | None = None
    """Left, bottom, right and top on the wall. Points outside it are dropped afterwards, so a
    method may save the work of making them."""
    sight: Callable[[np.ndarray], np.ndarray] | None = None
    """Gives (N,) `Sight` values for (N, 3) spots in the cloud's frame; None with no stations."""
    tile: int = 1280
    """The most pixels along a side of a wall's image that are worked on at once."""
    notes: list[str] = field(default_factory=list)
    """What the user should be told afterwards. A method appends to it."""

    def marked(self, xyz: np.ndarray, verdict: str) -> np.ndarray:
        """(N,) bool: the wall points on which the user's last word is `verdict`."""
        result = np.zeros(len(xyz), bool)
        for mark in self.marks:
            result[within(xyz[:, ::2], np.array(mark.outline))] = mark.verdict == verdict
        return result

    def allows(self, xyz: np.ndarray) -> np.ndarray:
        """(N,) bool: the spots that neither the user nor the scanner has shown to be open."""
        keep = ~self.marked(xyz, "opening")
        if self.sight is not None and len(xyz):
            keep &= (self.sight(xyz) != Sight.SEEN_THROUGH) | self.marked(xyz, "shadow")
        return keep
