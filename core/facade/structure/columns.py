"""A wall's points sorted by pixel and depth, so that those of any spot can be looked up."""

import numpy as np
import torch
from torch import Tensor

from scanmend.core.cloud import Cloud
from scanmend.core.facade.raster import Raster

_STEPS_PER_PIXEL = 16
_DEPTH_BITS = 20


class Columns:
    """Depths are in pixels, as in the raster."""

    def __init__(self, cloud: Cloud, raster: Raster) -> None:
        depth = torch.from_numpy(cloud.xyz[:, 1] / np.float32(raster.grid.pixel))
        depth = depth.to(raster.depth.device)
        self._front = float(depth.min()) - 2
        self._keys, self.rows = self._key(raster.point_pixel, depth).sort(stable=True)
        self.depth = depth[self.rows]

    def between(self, pixel: Tensor, near: Tensor, far: Tensor) -> tuple[Tensor, Tensor]:
        """Where in `rows` each pixel's points between two depths start, and how many they are."""
        start = torch.searchsorted(self._keys, self._key(pixel, near))
        return start, torch.searchsorted(self._keys, self._key(pixel, far), right=True) - start

    def _key(self, pixel: Tensor, depth: Tensor) -> Tensor:
        steps = ((depth - self._front) * _STEPS_PER_PIXEL).clamp(0, (1 << _DEPTH_BITS) - 1)
        return (pixel.long() << _DEPTH_BITS) + steps.long()
