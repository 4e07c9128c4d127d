"""What is fixed to a wall or stands on it: mouldings, roofs, signs and pipes."""

import numpy as np

from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.materials import IRON, paint
from scanmend.core.simulate.mesh import Material, MeshBuilder, Span


def moulding(
    out: MeshBuilder, dice: Dice, x: Span, z: Span, reach: float, material: Material
) -> None:
    """A cornice or string course that steps outwards as it rises, perhaps on brackets."""
    steps = dice.count(1, 5) if reach > 0.12 else 1
    edges = np.linspace(*z, steps + 1).tolist()
    for step in range(steps):
        out.box(x, (-reach * (step + 1) / steps, 0.1), (edges[step], edges[step + 1]), material)
    if reach > 0.2 and dice.chance(0.45):
        pitch, drop = dice.scale(0.3, 1.6), dice.between(0, 0.35)
        for start in np.arange(x[0] + 0.1, x[1] - 0.2, pitch).tolist():
            bracket = (start, start + min(pitch / 2, 0.22))
            out.box(bracket, (-reach * 0.75, 0), (z[0] - drop, z[1] - 0.05), material)


def gable(out: MeshBuilder, dice: Dice, x: Span, y: float, z: float, wall: Material) -> None:
    apex = x[0] + (x[1] - x[0]) * (0.5 if dice.chance(0.75) else dice.between(0.15, 0.85))
    top = z + min((x[1] - x[0]) * dice.between(0.12, 0.5), 6)
    outline = np.array([(x[0], y, z), (apex, y, top), (x[1], y, z)])
    out.triangles(outline[None] + (0, dice.pick((0, 0, 0.1, 0.25)), 0), wall)
    eave, board = dice.scale(0.03, 0.6), dice.between(0.1, 0.45)
    verge = [outline + offset for offset in ((0, 1, 0), (0, -eave, 0), (0, -eave, board))]
    out.sheet(np.stack(verge), paint(dice))


def roof(out: MeshBuilder, dice: Dice, x: Span, z: float, wall: Material) -> None:
    """One of: nothing, a gable, a row of dormers, a pitched roof, a balustrade."""
    kind = dice.pick(("flat", "flat", "flat", "gable", "gable", "dormers", "pitched", "balustrade"))
    if kind == "gable":
        wide = (x[1] - x[0]) * (1 if x[1] - x[0] < 14 else dice.between(0.25, 0.6))
        gable(out, dice, ((sum(x) - wide) / 2, (sum(x) + wide) / 2), 0, z, wall)
    elif kind == "dormers":
        wide, back, high = dice.between(1.2, 5), dice.between(0, 0.6), dice.between(0.8, 2.2)
        pitch, seed = wide * dice.between(1.4, 2.8), dice.count(0, 1 << 30)
        for start in np.arange(x[0] + dice.between(0.3, 3), x[1] - wide, pitch).tolist():
            for a, b, low in ((0, 0.25, 0), (0.75, 1, 0), (0.25, 0.75, high - 0.2)):
                span = (start + a * wide, start + b * wide)
                out.box(span, (back, back + 0.3), (z + low, z + high), wall)
            gable(out, Dice(seed), (start, start + wide), back, z + high, wall)
    elif kind == "pitched":
        rise = dice.between(1.5, 4)
        slope = [
            [(side, y, z + h) for side in x] for y, h in ((-0.2, 0), (dice.scale(0.6, 5), rise))
        ]
        out.sheet(np.array(slope), Material(0.4, 0.24, 0.2))
    elif kind == "balustrade":
        out.box(x, (0, 0.2), (z + 0.8, z + 0.95), wall)
        for start in np.arange(x[0], x[1] - 0.15, dice.scale(0.25, 1.2)).tolist():
            out.box((start, start + 0.13), (0.03, 0.17), (z, z + 0.8), wall)


def shop_fittings(out: MeshBuilder, dice: Dice, x: Span, lintel: float, top: float) -> None:
    """A fascia, lettering or an awning over a shop front."""
    reach = 0.0
    if dice.chance(0.65):
        reach = dice.scale(0.04, 0.9)
        out.box(
            x,
            (-reach, 0),
            (lintel + dice.between(0, 0.2), top + dice.between(-0.2, 0.4)),
            paint(dice),
        )
    if dice.chance(0.4):
        size, ink = dice.between(0.25, 0.6), paint(dice)
        for start in np.arange(x[0] + 0.4, x[1] - 0.8, size * 1.2).tolist():
            for _ in range(3):
                u, v = start + dice.between(0, size / 2), lintel + 0.2 + dice.between(0, size / 2)
                wide, high = dice.pick(((size * 0.7, 0.08), (0.08, size * 0.7)))
                out.box((u, u + wide), (-reach - 0.08, -reach), (v, v + high), ink)
    if dice.chance(0.25):
        edge = (-dice.between(0.6, 1.8), lintel - dice.between(-0.1, 0.5))
        profile = ((0, lintel + 0.4), edge, (edge[0], edge[1] - 0.2))
        out.sheet(np.array([[(side, y, z) for side in x] for y, z in profile]), paint(dice))


def oddments(out: MeshBuilder, dice: Dice, x: Span, height: float) -> None:
    """Things that do not repeat: drainpipes, lamps, boards and cabinets."""
    for _ in range(dice.pick((0, 0, 1, 2))):
        along = dice.between(*x)
        out.tubes([[(along, -0.1, 0), (along, -0.1, height)]], 0.055, IRON)
    for _ in range(dice.pick((0, 0, 1, 3, 6))):
        along, up = dice.between(x[0], x[1] - 1), dice.scale(0.5, max(height - 1, 1))
        wide, high = dice.scale(0.15, 2), dice.scale(0.15, 1.2)
        out.box((along, along + wide), (-dice.scale(0.03, 0.5), 0), (up, up + high), paint(dice))
