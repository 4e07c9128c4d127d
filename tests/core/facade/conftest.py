from dataclasses import dataclass

import numpy as np
import pytest

from scanmend.core.cloud import Cloud


@dataclass(frozen=True)
class PlainWall:
    """Bays of 2 m and storeys of 3 m. Each has an unglazed window over a panel set 0.2 m back."""

    spacing: float = 0.04
    size: tuple = (16, 12)
    shadow: tuple = (7.6, 4.8, 2.3)

    def in_window(self, xyz, margin=0.0):
        x, z = xyz[:, 0] % 2, xyz[:, 2] % 3
        return (abs(x - 1) < 0.5 - margin) & (abs(z - 2) < 0.6 - margin)

    def in_panel(self, xyz, margin=0.0):
        x, z = xyz[:, 0] % 2, xyz[:, 2] % 3
        return (abs(x - 1) < 0.5 - margin) & (abs(z - 1) < 0.4 - margin)

    def in_shadow(self, xyz, margin=0.0):
        x, z = xyz[:, 0] - self.shadow[0], xyz[:, 2] - self.shadow[1]
        angle = np.arctan2(z, x)
        edge = 1 + 0.12 * np.sin(5 * angle) + 0.06 * np.sin(17 * angle) + 0.03 * np.sin(47 * angle)
        return np.hypot(x, z) < self.shadow[2] * edge - margin

    @property
    def truth(self):
        rng = np.random.default_rng(0)
        x, z = np.meshgrid(*(np.arange(0, side, self.spacing) for side in self.size))
        xyz = np.column_stack([x.ravel(), 0 * x.ravel(), z.ravel()])
        xyz += rng.normal(0, 0.1 * self.spacing, xyz.shape)
        xyz = xyz[~self.in_window(xyz)]
        panel = self.in_panel(xyz)
        xyz[panel, 1] += 0.2
        colour = np.where(panel[:, None], (40, 90, 160), (190, 120, 80)).astype(np.uint8)
        return Cloud(xyz.astype(np.float32), colour, np.where(panel, 900, 300).astype(np.float32))

    @property
    def measured(self):
        truth = self.truth
        return truth.select(~self.in_shadow(truth.xyz))


@pytest.fixture(scope="session")
def plain_wall():
    return PlainWall()
