"""Fronts with no rhythm: panels, voids and beams at a few depths, perhaps under a sloping roof."""

from dataclasses import replace

import numpy as np

from scanmend.core.simulate import ornament
from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.materials import masonry, paint
from scanmend.core.simulate.mesh import Mesh, MeshBuilder, Span
from scanmend.core.simulate.openings import Opening


class FreeformSection:
    def __init__(self, dice: Dice, width: float, height: float) -> None:
        self.dice, self.width, self.height = dice, width, height
        self.out, self.trim = MeshBuilder(), masonry(dice)
        self.planes = [(0.0, self.trim)]
        self.planes += [(dice.scale(0.06, 0.9), masonry(dice)) for _ in range(dice.count(1, 2))]
        self.panel, self.beam = dice.scale(2.5, 7), dice.scale(0.15, 0.7)
        self.voids = dice.between(0.05, 0.4)

    def build(self) -> Mesh:
        dice, across = self.dice, (0.0, self.width)
        ground, apex = min(dice.between(3, 4.8), self.height), dice.between(0, self.width)
        self._divide(across, (0, ground), 2 * self.voids)
        if dice.chance(0.6):
            ornament.shop_fittings(self.out, dice, across, ground * dice.between(0.6, 0.9), ground)
        if self.height < ground + 1:
            return self.out.mesh()
        for x in ((0, apex), (apex, self.width)):
            self._divide(x, (ground, self.height), self.voids)
        eaves = [dice.between(max(ground, self.height / 2), self.height) for _ in across]
        left, right = eaves if dice.chance(0.6) else (self.height, self.height)
        along, up = (0, apex, self.width), (left, self.height, right)
        mesh = self.out.mesh()
        corners = mesh.triangles.copy()
        corners[..., 2] = np.minimum(corners[..., 2], np.interp(corners[..., 0], along, up))
        verge, reach = MeshBuilder(), dice.scale(0.02, 0.6)
        outline = np.column_stack([along, np.zeros(3), up])
        offsets = ((0, 1, 0), (0, -reach, 0), (0, -reach, self.beam))
        verge.sheet(np.stack([outline + offset for offset in offsets]), self.trim)
        return Mesh.join([replace(mesh, triangles=corners), verge.mesh()])

    def _divide(self, x: Span, z: Span, voids: float) -> None:
        dice = self.dice
        wide, high = x[1] - x[0], z[1] - z[0]
        if max(wide, high) < self.panel * dice.scale(0.7, 1.8):
            return self._fill(x, z, voids)
        is_column = wide * dice.scale(0.7, 1.4) > high
        low, top = x if is_column else z
        cut = low + (top - low) * dice.pick((0.5, dice.between(0.25, 0.75)))
        if dice.chance(0.6):
            member = (cut - self.beam / 2, cut + self.beam / 2)
            self.out.box(
                member if is_column else x, (0, 0.5), z if is_column else member, self.trim
            )
        for part in ((low, cut), (cut, top)):
            self._divide(part if is_column else x, z if is_column else part, voids)

    def _fill(self, x: Span, z: Span, voids: float) -> None:
        dice, (depth, material) = self.dice, self.dice.pick(self.planes)
        is_void = dice.chance(voids)
        if not is_void and dice.chance(0.6):
            return self.out.box(x, (depth, depth + 1), z, material)
        margin = (0.0, 0.12) if is_void else (0.15, 0.42)
        across, up = (
            (a + (b - a) * dice.between(*margin), b - (b - a) * dice.between(*margin))
            for a, b in (x, z)
        )
        design = replace(Opening.random(dice, paint(dice), 0), balcony=0, air_conditioners=0)
        design.build(self.out, dice, (x, z), (across, up), depth, material)
