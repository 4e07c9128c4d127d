"""The points that a repair adds."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum

import numpy as np


class Source(IntEnum):
    """Where an added point's shape came from."""

    GENERATED = 0
    REPEATED = 1
    MIRRORED = 2
    CONTINUED = 3
    CLONED = 4


@dataclass(frozen=True, eq=False)
class Patch:
    """Added points. A method returns them in its cloud's frame; a repair, in the scan's."""

    xyz: np.ndarray
    """(M, 3) float64."""
    confidence: np.ndarray
    """(M,) float32, 0 to 1."""
    source: np.ndarray
    """(M,) uint8 values of `Source`."""
    hole_id: np.ndarray
    """(M,) int32 from 1; 0 until the points are grouped into holes."""
    facade: np.ndarray
    """(M,) int16 position of the point's facade in its repair; -1 on an object."""
    area: np.ndarray
    """(M,) float32 square metres that each point stands for; 0 until grouped."""
    colour: np.ndarray | None = None
    """(M, 3) uint8."""
    intensity: np.ndarray | None = None
    """(M,) float32 on the scan's own scale."""

    @classmethod
    def of(
        cls,
        xyz: np.ndarray,
        confidence: np.ndarray | float,
        source: np.ndarray | Source = Source.GENERATED,
        colour: np.ndarray | None = None,
        intensity: np.ndarray | None = None,
    ) -> "Patch":
        """A patch whose points are not yet grouped into holes."""
        count = len(xyz)
        return cls(
            xyz=np.asarray(xyz, np.float64),
            confidence=np.full(count, confidence, np.float32),
            source=np.full(count, source, np.uint8),
            hole_id=np.zeros(count, np.int32),
            facade=np.full(count, -1, np.int16),
            area=np.zeros(count, np.float32),
            colour=colour,
            intensity=intensity,
        )

    @classmethod
    def empty(cls) -> "Patch":
        return cls.of(np.empty((0, 3)), 0.0)

    @classmethod
    def join(cls, patches: Sequence["Patch"]) -> "Patch":
        """All the points of patches made for one scan, in order."""
        filled = [patch.columns() for patch in patches if len(patch)]
        if not filled:
            return cls.empty()
        return cls(**{name: np.concatenate([p[name] for p in filled]) for name in filled[0]})

    def __len__(self) -> int:
        return len(self.xyz)

    def columns(self) -> dict[str, np.ndarray]:
        """The arrays by name, such that `Patch(**patch.columns())` is the same patch."""
        named = ((column.name, getattr(self, column.name)) for column in fields(self))
        return {name: values for name, values in named if values is not None}

    def select(self, rows: np.ndarray | slice) -> "Patch":
        numbers = np.arange(len(self))[rows]  # once, and `take` is quicker than indexing
        return Patch(**{name: values.take(numbers, 0) for name, values in self.columns().items()})

    def moved_to(self, xyz: np.ndarray) -> "Patch":
        return replace(self, xyz=xyz.astype(np.float64, copy=False))
