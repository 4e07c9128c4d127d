"""What later owners add to a front. Each leaves gaps or outlines that no tree cast."""

import numpy as np

from scanmend.core.simulate import ornament
from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.materials import IRON, masonry, paint
from scanmend.core.simulate.mesh import MeshBuilder, Span
from scanmend.core.simulate.openings import Opening


def gallery(out: MeshBuilder, dice: Dice, x: Span, z: float) -> None:
    """A long balcony, whose floor and railing hide a band of the wall above it."""
    front, floor = -dice.between(0.5, 1.8), masonry(dice)
    out.box(x, (front, 0), (z - dice.scale(0.1, 0.5), z), floor)
    out.box(x, (front, front + 0.05), (z + 0.95, z + 1.02), IRON)
    if dice.chance(0.2):
        return out.box(x, (front, front + 0.1), (z, z + 1), floor)
    pitch = dice.scale(0.08, 0.25)
    thickness = pitch * dice.between(0.15, 0.6)
    for post in np.arange(*x, pitch).tolist():
        out.box((post, post + thickness), (front, front + 0.02), (z, z + 1), IRON)


def canopies(out: MeshBuilder, dice: Dice, x: Span, z: float) -> None:
    """A row of deep sign boxes or hoods, perhaps under thin roofs."""
    reach, high, finish = dice.scale(0.25, 2), dice.scale(0.15, 1.3), paint(dice)
    wide, gap = dice.scale(1.5, 14), dice.scale(0.2, 3)
    roof = dice.pick((0, dice.between(0.2, 0.8)))
    for start in np.arange(x[0] + dice.between(0, gap), x[1] - 1, wide + gap).tolist():
        span = (start, min(start + wide, x[1]))
        out.box(span, (-reach, 0), (z, z + high), finish)
        if roof:
            out.box(span, (-reach * 1.3, 0), (z + high + roof, z + high + roof + 0.08), finish)


def oriels(out: MeshBuilder, dice: Dice, x: Span, z: Span) -> None:
    """One or more window bays that stand out through several storeys."""
    wide, reach, wall = dice.between(1.6, 4), dice.scale(0.15, 1), masonry(dice)
    design, storey = Opening.random(dice, wall, 0.2), dice.between(2.8, 3.6)
    for left in np.arange(dice.between(*x), x[1] - wide, wide * dice.between(2, 6)).tolist():
        span = (left, left + wide)
        for low in np.arange(z[0], z[1] - storey, storey).tolist():
            hole = ((left + 0.3, left + wide - 0.3), (low + 0.9, low + storey - 0.4))
            design.build(out, dice, (span, (low, low + storey)), hole, -reach, wall)
            out.box(span, (-reach, 0), (low, low + 0.1), wall)
            for side in span:
                out.box((side, side), (-reach, 0), (low, low + storey), wall)


def roof_houses(out: MeshBuilder, dice: Dice, x: Span, z: float) -> None:
    """Attics and stair heads, with open sky between them."""
    wide, back, high = dice.between(2.5, 7), dice.pick((0, dice.scale(0.1, 1))), dice.scale(1.5, 4)
    wall, seed = masonry(dice), dice.count(0, 1 << 30)
    design, windows = Opening.random(dice, wall, 0.1), dice.count(0, 3)
    pitch = wide * dice.between(1.4, 4)
    for left in np.arange(x[0] + dice.between(0, pitch - wide), x[1] - wide, pitch).tolist():
        if not windows:
            out.box((left, left + wide), (back, back + 0.3), (z, z + high), wall)
        for start in left + wide * np.arange(windows) / max(windows, 1):
            step = wide / windows
            hole = ((start + 0.25 * step, start + 0.75 * step), (z + 0.3 * high, z + 0.8 * high))
            design.build(out, dice, ((start, start + step), (z, z + high)), hole, back, wall)
        if seed % 3:
            ornament.gable(out, Dice(seed), (left, left + wide), back, z + high, wall)
