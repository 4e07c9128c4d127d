"""Windows and doors: the hole in the wall, and what is in and around it."""

from dataclasses import dataclass

import numpy as np

from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.materials import IRON, glass, paint
from scanmend.core.simulate.mesh import Material, MeshBuilder, Span

WALL_THICKNESS = 0.15


@dataclass(frozen=True)
class Opening:
    """A design that repeats across a facade. Lengths are metres; 0 leaves a part out."""

    recess: float
    frame: float
    bar: float
    columns: int
    transoms: tuple[float, ...]
    glass_returns: float
    blinds: float
    """The share of openings with a blind, curtain or shutter behind the glass."""
    blind_depth: float
    arch: float
    """Its rise as a share of half the width."""
    sill: float
    lintel: float
    surround: float
    shutters: bool
    apron: float
    """How far the panel under the opening stands out, or with a minus lies back."""
    balcony: float
    balcony_is_solid: bool
    air_conditioners: float
    joinery: Material
    trim: Material

    @classmethod
    def random(cls, dice: Dice, trim: Material, ornate: float) -> "Opening":
        def sometimes(probability: float, low: float, high: float) -> float:
            return dice.scale(low, high) if dice.chance(probability) else 0.0

        return cls(
            recess=dice.scale(0.07, 0.5) if dice.chance(0.93) else 0.02,
            frame=sometimes(0.85, 0.04, 0.14),
            bar=dice.scale(0.025, 0.12),
            columns=dice.pick((1, 1, 2, 2, 2, 3, 3, 4, 5)),
            transoms=dice.pick(((), (), (0.5,), (0.7,), (0.75,), (0.33, 0.66), (0.25, 0.5, 0.75))),
            glass_returns=dice.pick((0, 0, 0, 0.01, 0.04, 0.15, 0.5, 1)),
            blinds=dice.pick((0, 0, 0.15, 0.4, 0.7, 1)),
            blind_depth=dice.scale(0.03, 0.3),
            arch=sometimes(0.2, 0.25, 1),
            sill=sometimes(0.65, 0.03, 0.18),
            lintel=sometimes(ornate, 0.03, 0.4),
            surround=sometimes(ornate, 0.02, 0.12),
            shutters=dice.chance(0.06),
            apron=sometimes(0.2, 0.03, 0.15) * dice.pick((-1, -1, 1)),
            balcony=sometimes(0.13, 0.25, 1.4),
            balcony_is_solid=dice.chance(0.5),
            air_conditioners=sometimes(0.15, 0.1, 0.8),
            joinery=paint(dice),
            trim=trim,
        )

    def build(
        self, out: MeshBuilder, dice: Dice, cell: tuple[Span, Span], hole: tuple[Span, Span],
        y: float, wall: Material,
    ) -> None:  # fmt: skip
        """A rectangle of wall at depth `y`, with this opening in it. Both are (X, Z) spans."""
        ((left, right), (bottom, top)), ((x0, x1), (z0, z1)) = cell, hole
        through = (y, y + self.recess + WALL_THICKNESS)
        out.box((left, x0), through, (bottom, top), wall)
        out.box((x1, right), through, (bottom, top), wall)
        out.box((x0, x1), (y - self.apron, through[1]), (bottom, z0), wall)
        out.box((x0, x1), through, (z1, top), wall)
        rise = min(self.arch * (x1 - x0) / 2, (z1 - z0) / 2)
        if rise:
            angles = np.linspace(0, np.pi, 11)
            x, z = (x0 + x1 + (x1 - x0) * np.cos(angles)) / 2, z1 - rise + rise * np.sin(angles)
            rows = ((y, np.full(11, z1)), (y, z), (through[1], z))
            out.sheet(np.stack([np.stack([x, np.full(11, d), h], 1) for d, h in rows]), wall)
        self._glaze(out, dice, (x0, x1), y + self.recess, (z0, z1))
        self._dress(out, dice, (x0, x1), y, (z0, z1))
        if self.balcony:
            self._balcony(out, (max(left, x0 - 0.35), min(right, x1 + 0.35)), y, bottom)

    def _glaze(self, out: MeshBuilder, dice: Dice, x: Span, y: float, z: Span) -> None:
        (x0, x1), (z0, z1), deep = x, z, (y, y + 0.05)
        if self.frame:
            for edge in (x0, x1 - self.frame):
                out.box((edge, edge + self.frame), deep, z, self.joinery)
            for edge in (z0, z1 - self.frame):
                out.box(x, deep, (edge, edge + self.frame), self.joinery)
        for column in range(1, min(self.columns, int((x1 - x0) / 0.25))):
            middle = x0 + (x1 - x0) * column / min(self.columns, int((x1 - x0) / 0.25))
            out.box((middle - self.bar / 2, middle + self.bar / 2), deep, z, self.joinery)
        for share in self.transoms:
            middle = z0 + (z1 - z0) * share
            out.box(x, deep, (middle - self.bar / 2, middle + self.bar / 2), self.joinery)
        if self.glass_returns:
            returns = self.glass_returns * (1 if self.glass_returns == 1 else dice.scale(0.3, 1.5))
            out.box(x, (y + 0.03, y + 0.03), z, glass(returns))
        if dice.chance(self.blinds):
            depth = y + 0.03 + self.blind_depth * dice.between(0.6, 1.4)
            cloth = Material(0.7, 0.68, 0.62, dice.pick((0.1, 0.3, 1, 1))).shaded(
                dice.between(0.4, 1)
            )
            drawn = min(1.0, dice.between(0.2, 1.5))
            if dice.chance(0.6):
                out.box(x, (depth, depth), (z1 - drawn * (z1 - z0), z1), cloth)
            else:
                for side in ((x0, x0 + drawn * (x1 - x0) / 2), (x1 - drawn * (x1 - x0) / 2, x1)):
                    out.box(side, (depth, depth), z, cloth)

    def _dress(self, out: MeshBuilder, dice: Dice, x: Span, y: float, z: Span) -> None:
        (x0, x1), (z0, z1) = x, z
        if self.sill:
            out.box((x0 - 0.08, x1 + 0.08), (y - self.sill, y + 0.02), (z0 - 0.09, z0), self.trim)
        if self.lintel:
            out.box((x0 - 0.1, x1 + 0.1), (y - self.lintel / 2, y), (z1, z1 + 0.2), self.trim)
            out.box((x0 - 0.2, x1 + 0.2), (y - self.lintel, y), (z1 + 0.2, z1 + 0.3), self.trim)
        if self.surround or self.shutters:
            wide = (x1 - x0) / 2.2 if self.shutters else 0.18
            material = self.joinery if self.shutters else self.trim
            for side in ((x0 - wide, x0), (x1, x1 + wide)):
                out.box(side, (y - (self.surround or 0.05), y), z, material)
        if dice.chance(self.air_conditioners):
            start = dice.between(x0 - 0.2, x1 - 0.5)
            out.box((start, start + 0.75), (y - 0.35, y), (z0 - 0.65, z0 - 0.1), self.trim)

    def _balcony(self, out: MeshBuilder, x: Span, y: float, floor: float) -> None:
        front = y - self.balcony
        out.box(x, (front, y), (floor - 0.1, floor + 0.08), self.trim)
        rail = (floor if self.balcony_is_solid else floor + 0.98, floor + 1.05)
        material = self.trim if self.balcony_is_solid else IRON
        out.box(x, (front, front + 0.06), rail, material)
        for side in (x[0], x[1] - 0.06):
            out.box((side, side + 0.06), (front, y), rail, material)
        if not self.balcony_is_solid:
            for post in np.arange(x[0], x[1], 0.08 + self.bar * 2).tolist():
                out.box(
                    (post, post + self.bar / 1.5), (front, front + 0.03), (floor, rail[0]), IRON
                )
