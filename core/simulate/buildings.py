"""Procedural building fronts on the plane Y = 0, seen from -Y, standing on Z = 0."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from scanmend.core.simulate import ornament
from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.freeform import FreeformSection
from scanmend.core.simulate.materials import masonry, paint
from scanmend.core.simulate.mesh import Material, Mesh, MeshBuilder, Span
from scanmend.core.simulate.openings import Opening

_TALLEST_FREEFORM = 17


@dataclass(frozen=True)
class _Bay:
    width: float
    glazed: float
    """The share of its width that is open; 0 for a blank bay."""
    design: int
    step: float
    """How far it lies behind the wall's plane."""
    lift: float
    """How far its openings sit above the others, as on a stairwell."""


def building_front(dice: Dice, width: float, height: float, sections: int | None = None) -> Mesh:
    """A front from X = 0 to `width`: one house, a terrace, wings about a centre, or a mixed row."""
    count = sections or min(dice.pick((1, 1, 1, 2, 3, 3, 4)), max(1, int(width / 5)))
    layout = dice.pick(("terrace", "wings", "mixed", "mixed"))
    shares = np.ones(count) if layout == "terrace" else dice.rng.uniform(1, 2.5, count)
    if layout == "wings":
        shares = (shares + shares[::-1]) / 2
    widths = (shares / shares.sum() * width).tolist()
    seed, slope = dice.count(0, 1 << 30), dice.pick((0, 0, 0, dice.between(-0.3, 0.3)))
    has_rhythm = sections is not None or Dice(seed, 0, 2).chance(0.75)
    parts, start = [], 0.0
    for index, wide in enumerate(widths):
        twin = {"terrace": 0, "wings": min(index, count - 1 - index), "mixed": index}[layout]
        own = Dice(seed, twin)
        tall = height if twin == 0 or own.chance(0.5) else max(3.5, height * own.between(0.45, 1))
        depth = own.pick((0, 1, 1)) * own.scale(0.04, 1.2) * own.pick((-1, 1)) if twin else 0
        style = Dice(seed) if layout == "wings" or own.chance(0.3) else Dice(seed, twin, 1)
        if has_rhythm or tall > _TALLEST_FREEFORM:
            part = _Section(style, own, dice, wide, tall).build()
        else:
            part = FreeformSection(own, wide, tall).build()
        if (layout == "wings" and twin != index) or (layout == "terrace" and index & seed & 1):
            part = part.scaled((-1, 1, 1)).placed((wide, 0, 0))
        settled = dice.between(-0.03, 0.03) * (layout != "wings")
        parts.append(part.placed((start, depth + settled, slope * index * (layout == "terrace"))))
        start += wide
    return Mesh.join(parts)


class _Section:
    """One house. `style` is shared with its neighbours, `plan` with its twins, `life` with none."""

    def __init__(self, style: Dice, plan: Dice, life: Dice, width: float, height: float) -> None:
        self.style, self.plan, self.life, self.width, self.height = style, plan, life, width, height
        self.out = MeshBuilder()
        self.wall = masonry(style)
        self.trim = style.pick((self.wall.shaded(1.15), paint(style), masonry(style)))
        self.ornate = style.pick((0.0, 0.1, 0.4, 0.8))
        self.designs = [Opening.random(style, self.trim, self.ornate) for _ in range(3)]
        if style.chance(0.7):
            main = self.designs[0]
            self.designs[1] = replace(main, balcony=style.pick((0, style.scale(0.3, 1.3))))
            self.designs[2] = replace(
                main, arch=style.pick((0, 0, 1)), lintel=style.between(0, 0.3)
            )
        self.storey = style.between(2.7, 3.6) if style.chance(0.7) else style.between(3.6, 7)
        self.ground = min(self.storey * style.pick((1, 1, style.between(1, 1.5))), height)
        self.pitch = style.between(1.7, 4.2) * max(1, self.storey / 4)
        self.glazed = style.between(0.28, 0.65) if style.chance(0.72) else style.between(0.65, 0.95)
        self.parapet = style.between(0.12, 0.35)
        self.head = style.between(0.7, 0.92)
        self.sloppiness = style.pick((0, 0.005, 0.015, 0.04))

    def build(self) -> Mesh:
        levels = [0.0, self.ground]
        shrink = self.style.pick((1, 1, 1, self.style.between(0.88, 1)))
        while levels[-1] + self.storey * shrink ** len(levels) < self.height:
            levels.append(levels[-1] + max(2.5, self.storey * shrink ** len(levels)))
        stretch = (self.height - self.style.scale(0.2, 1.5)) / levels[-1]
        levels = [level * min(max(stretch, 1), 1.35) for level in levels]
        margin = self.plan.pick((0, 0.3, self.plan.between(0, 0.15) * self.width))
        bays = self._bays(self.width - 2 * margin)
        edges = (margin + np.cumsum([0, *(bay.width for bay in bays)])).tolist()
        has_shops = self.plan.chance(0.55 if self.height < 12 else 0.3)
        odd_storeys = self.plan.pick((0, 0.2, 0.6))
        for index, z in enumerate(pairwise(levels)):
            if index == 0 and has_shops:
                self._shops(z)
                continue
            for x in ((0, margin), (self.width - margin, self.width)):
                self.out.box(x, (0, 0.4), z, self.wall)
            self._storey(bays, edges, z, self.plan.chance(0.6 if index == 0 else odd_storeys))
        top = max(self.height, levels[-1] + 0.2)
        self.out.box((0, self.width), (0, 0.4), (levels[-1], top), self.wall)
        self._relief(edges, levels, top, has_shops)
        self._interior(levels, top)
        return self.out.mesh()

    def _bays(self, width: float) -> list[_Bay]:
        plan = self.plan
        kinds = [_Bay(self.pitch, self.glazed, 0, 0, 0)]
        for design in (1, 1, 2):
            kinds.append(
                _Bay(
                    self.pitch * plan.between(0.55, 1.5),
                    0 if plan.chance(0.15) else min(0.93, self.glazed * plan.between(0.5, 1.5)),
                    design,
                    plan.pick((0, 0, 0, plan.between(-0.6, 0.6), plan.between(-0.15, 0.15))),
                    plan.pick((0, 0, 0, 0, 0, 0.2)),
                )
            )
        count = max(1, round(width / self.pitch))
        rhythm = plan.pick(("even", "even", "motif", "symmetric", "symmetric", "free"))
        row = [
            kinds[0] if rhythm == "even" or plan.chance(0.45) else plan.pick(kinds)
            for _ in range(count)
        ]
        if rhythm == "motif":
            period = plan.count(2, 4)
            row = [row[index % period] for index in range(count)]
        elif rhythm == "symmetric":
            row = [row[min(index, count - 1 - index)] for index in range(count)]
        elif rhythm == "free":
            row = [replace(bay, width=bay.width * plan.between(0.85, 1.2)) for bay in row]
        stretch = width / sum(bay.width for bay in row)
        return [replace(bay, width=bay.width * stretch) for bay in row]

    def _storey(self, bays: list[_Bay], edges: list[float], z: Span, is_odd: bool) -> None:
        plan, high = self.plan, z[1] - z[0]
        parapet, head, wall = self.parapet, self.head, self.wall
        if is_odd:
            parapet, head = plan.between(0.1, 0.4), plan.between(0.65, 0.92)
            wall = plan.pick((wall, self.trim))
        is_blank = is_odd and plan.chance(0.12)
        door = plan.count(0, len(bays)) if z[0] == 0 else -1
        for index, (bay, left) in enumerate(zip(bays, edges, strict=False)):
            x = (left, left + bay.width)
            if bay.step:
                for side in x:
                    self.out.box((side, side), (min(bay.step, 0), max(bay.step, 0)), z, wall)
            if index != door and (is_blank or not bay.glazed or self.life.chance(0.015)):
                self.out.box(x, (bay.step, bay.step + 0.4), z, wall)
                continue
            design = self.designs[2 if is_odd else bay.design]
            low, up = (0.04 if design.balcony else parapet) + bay.lift, min(head + bay.lift, 0.97)
            if z[0] == 0:
                design = replace(design, balcony=0)
            if index == door:
                design, low = Opening.random(plan, self.trim, 0.7), 0.03
                design = replace(design, balcony=0, recess=design.recess * 2)
            half = bay.width * (bay.glazed or 0.5) / 2
            middle = sum(x) / 2 + self.sloppiness * self.life.between(-1, 1)
            hole = ((middle - half, middle + half), (z[0] + low * high, z[0] + up * high))
            design.build(self.out, self.life, (x, z), hole, bay.step, wall)

    def _shops(self, z: Span) -> None:
        dice = self.plan if self.plan.chance(0.5) else self.life
        left, lintel = 0.0, z[1] * dice.between(0.6, 0.85)
        design, wide, pier = self.designs[0], 0.0, dice.scale(0.1, 0.8)
        variety = dice.pick((0.2, 0.7, 1))
        while left < self.width:
            if not wide or dice.chance(variety):
                design = replace(
                    Opening.random(dice, self.trim, 0.2), balcony=0, air_conditioners=0
                )
                wide = dice.scale(1.6, 6.5)
            right = self.width if left + wide > self.width - 1.8 else left + wide
            jamb = min(pier, (right - left) / 3)
            hole = ((left + jamb, right - jamb), (dice.pick((0.03, 0.03, 0.5)), lintel))
            design.build(self.out, self.life, ((left, right), z), hole, 0, self.wall)
            if dice.chance(variety):
                ornament.shop_fittings(self.out, dice, (left + 0.05, right - 0.05), lintel, z[1])
            for _ in range(dice.pick((0, 0, 2, 5))):
                x, y = self.life.between(*hole[0]), design.recess + self.life.scale(0.03, 0.8)
                size = self.life.scale(0.2, 1.2)
                goods = (0, self.life.between(0.4, lintel))
                self.out.box((x - size, x), (y, y + 0.3), goods, paint(self.life))
            left = right
        if dice.chance(0.5):
            ornament.shop_fittings(self.out, dice, (0, self.width), lintel, z[1])

    def _relief(self, edges: list[float], levels: list[float], top: float, has_shops: bool) -> None:
        out, style, across = self.out, self.style, (0.0, self.width)
        if style.chance(0.7):
            band = (top - style.scale(0.2, 1.2), top)
            ornament.moulding(out, style, across, band, style.scale(0.06, 0.9), self.trim)
        courses, seed = style.pick((0, 0.25, 0.5, 1)), style.count(0, 1 << 30)
        for index, level in enumerate(levels[1:]):
            if Dice(seed, index).chance(courses):
                look = Dice(seed, 0 if courses == 1 else index, 1)
                band = (level - look.scale(0.08, 0.5), level + look.between(0, 0.2))
                ornament.moulding(out, look, across, band, look.scale(0.03, 0.45), self.trim)
        if style.chance(0.35):
            half, reach = style.scale(0.05, 0.45), style.scale(0.04, 0.6)
            half = min(half, self.pitch * (1 - self.glazed) / 2)
            rise = (style.pick((0, levels[1])), style.pick((top, levels[-1])))
            is_round = style.chance(0.15)
            for x in edges[:: style.pick((1, 1, 2, max(1, len(edges) - 1)))]:
                if is_round:
                    out.tubes([[(x, -reach, height) for height in rise]], half, self.trim)
                else:
                    out.box((x - half, x + half), (-reach, 0), rise, self.trim)
        if not has_shops and style.chance(0.5):
            plinth = (-0.5, self.ground * self.parapet * style.between(0.4, 1))
            out.box(across, (-style.scale(0.03, 0.2), 0), plinth, self.trim.shaded(0.7))
        ornament.roof(out, self.plan, across, top, self.wall)
        ornament.oddments(out, self.life, across, top)

    def _interior(self, levels: list[float], top: float) -> None:
        """Ceilings, seen through the glass, and the flanks that close a stepped front."""
        plaster = Material(0.6, 0.58, 0.55, self.style.pick((0.01, 0.05, 0.3, 1)))
        for level in levels[1:]:
            self.out.box((0, self.width), (0.7, 4), (level - 0.15, level - 0.15), plaster)
        for side in (0, self.width):
            self.out.box((side, side), (0, 1.5), (0, top), self.wall)
