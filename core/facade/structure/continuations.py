"""What a gap would hold if the nearest known pixel of its row or column simply went on."""

from dataclasses import dataclass

import torch
from torch import Tensor

from scanmend.core.facade import images
from scanmend.core.facade.structure.known import KnownWall


@dataclass(frozen=True, eq=False)
class Continuations:
    """(4, pixels): from the row's nearer side, its farther side, below and above."""

    source: Tensor
    state: Tensor
    """1 for a surface, -1 for an opening, 0 where the shadow runs off the wall."""
    distance: Tensor
    depth: Tensor

    @classmethod
    def of(cls, wall: KnownWall, pixels: Tensor) -> "Continuations":
        raster, width = wall.raster, wall.raster.grid.columns
        is_known = wall.trust > 0.5
        sides = []
        for axis, stride, own in ((1, 1, pixels % width), (0, width, pixels // width)):
            known = is_known.movedim(axis, 1).contiguous()
            length = known.shape[1]
            place = torch.arange(length, dtype=torch.int32, device=pixels.device)
            before = torch.where(known, place, -length).cummax(1).values
            after = torch.where(known, place, 2 * length).flip(1).cummin(1).values.flip(1)
            for found in (images.take(side.movedim(1, axis), pixels) for side in (before, after)):
                exists = (found >= 0) & (found < length)
                sides.append(
                    (pixels + (found - own) * exists * stride, exists, (found - own).abs())
                )
        source, exists, distance = map(torch.stack, zip(*sides, strict=True))
        order = torch.arange(4, device=pixels.device)[:, None].repeat(1, len(pixels))
        order[:2] ^= distance[1] < distance[0]
        source, exists, distance = (each.gather(0, order) for each in (source, exists, distance))
        state = exists * (2.0 * images.take(raster.surface, source) - 1)
        depth = images.take(raster.relief, source) + images.take(raster.base, pixels)
        return cls(images.take(raster.nearest, source), state, distance.float(), depth)
