"""Points as the algorithms see them: near the origin, in metres, Z up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class Cloud:
    xyz: np.ndarray
    """(N, 3) float32."""
    colour: np.ndarray | None = None
    """(N, 3) uint8."""
    intensity: np.ndarray | None = None
    """(N,) float32 on the source's own scale."""

    @classmethod
    def join(cls, clouds: Sequence["Cloud"]) -> "Cloud":
        """All the points, in order. Colour and intensity survive where every cloud has them."""

        def joined(name: str) -> np.ndarray | None:
            parts = [getattr(cloud, name) for cloud in clouds]
            return None if any(part is None for part in parts) else np.concatenate(parts)

        xyz = np.concatenate([cloud.xyz for cloud in clouds])
        return cls(xyz, joined("colour"), joined("intensity"))

    def __len__(self) -> int:
        return len(self.xyz)

    def select(self, rows: np.ndarray | slice) -> "Cloud":
        colour, intensity = (None if a is None else a[rows] for a in (self.colour, self.intensity))
        return Cloud(self.xyz[rows], colour, intensity)

    def moved_to(self, xyz: np.ndarray) -> "Cloud":
        return replace(self, xyz=xyz.astype(np.float32, copy=False))

    @cached_property
    def spacing(self) -> float:
        """The side, in metres, of the square of surface that a typical point stands for."""
        from scanmend.core.spacing import typical_spacing

        return typical_spacing(self.xyz)
