"""Simulated turned forms, plants, pipes, vehicles, figures and assemblies, standing on Z = 0."""

import numpy as np
from scipy.interpolate import PchipInterpolator

from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.objects_solids import Solids


def vessel(dice: Dice, out: Solids) -> None:
    """Vases, bottles, barrels, bowls and jugs."""
    high = dice.scale(0.35, 1.5)
    profile = _pot(dice, out, high, dice.pick((1, 0.6, 0.3)), is_open=dice.chance(0.5))
    if dice.chance(0.35):
        radius, z = profile[dice.count(6, 10)]
        out.ring((radius, 0, z), high * dice.between(0.1, 0.28), 0.02, (0, 1, 0), dice.chance(0.5))


def post(dice: Dice, out: Solids) -> None:
    """Bollards, columns, hydrants, lamps and fountains."""
    radius, z = dice.scale(0.04, 0.25), 0.0
    profile = [(0.0, 0.0)]
    parts = [(dice.between(1, 2.2), 0.1)] * dice.count(0, 1) + [(1, dice.between(0.5, 1))]
    parts += [(dice.scale(0.5, 2.4), dice.scale(0.03, 0.3)) for _ in range(dice.count(0, 3))]
    for girth, long in parts:
        r, end, bulge = (
            radius * girth,
            dice.pick((1, dice.between(0.5, 1.3))),
            dice.pick((1, 1, 1.25)),
        )
        profile += [(r, z), (r * (1 + end) / 2 * bulge, z + long / 2), (r * end, z + long)]
        z += long
    r, dome = profile[-1][0], dice.pick((0, dice.between(0.2, 1.1)))
    profile += [(r * 0.85, z + r * dome * 0.5), (r * 0.5, z + r * dome * 0.87), (0, z + r * dome)]
    out.turned(profile, soft=dice.pick((1, 1, 1, 1, 0.05)))
    for level in (0, z):
        if dice.chance(0.22):
            out.block(
                (0, 0, level), (side := radius * dice.between(2.2, 4), side, dice.scale(0.04, 0.3))
            )
    if dice.chance(0.2):
        out.disc((0, 0, z * 0.65), radius * 0.45, radius * 3.2)
        out.disc((0, -radius, z * 0.55), radius * 0.55, radius, (0, 1, 0))
    elif dice.chance(0.15):
        out.block(
            (0, 0, z), (dice.between(0.3, 0.8), dice.scale(0.03, 0.3), dice.between(0.2, 0.6))
        )


def potted_plant(dice: Dice, out: Solids) -> None:
    radius, high = _pot(dice, out, dice.scale(0.45, 1.2), dice.between(0.7, 1), is_open=False)[-1]
    reach = dice.scale(0.25, 0.9)
    is_bush, leaf = dice.chance(0.3), reach * dice.between(0.15, 0.45)
    if is_bush:
        out.block((0, 0, high + reach * 0.6), np.full(3, reach * 1.3), 1)
    for _ in range(dice.count(12, 45)):
        way = dice.rng.normal((0, 0, 0.6), 0.7)
        way /= np.linalg.norm(way)
        start = np.array([0, 0, high + reach * 0.5 * is_bush]) + way * (
            reach * dice.between(0.3, 0.8)
        )
        start[:2] += way[:2] * radius * 0.6
        tip = way + dice.rng.normal((0, 0, -0.3), 0.5)
        blade = [(0, 0), (leaf * 0.25, leaf * 0.3), (leaf * 0.22, leaf * 0.7), (0, leaf)]
        out.turned(blade, start, tip, depth=0.15)


def pipework(dice: Dice, out: Solids) -> None:
    """A run with bends, flanges and valves, sometimes out of a tank."""
    radius, here, axis = dice.scale(0.04, 0.16), np.array([0, 0, 0.3]), dice.count(0, 2)
    if dice.chance(0.45):
        tank, long = dice.between(0.2, 0.4), dice.between(0.4, 1.2)
        caps = [(0, -0.4 * tank), (0.7 * tank, -0.28 * tank), (tank, 0)]
        out.turned(
            caps + [(r, long - z) for r, z in caps[::-1]], here, dice.pick(np.eye(3).tolist())
        )
        radius /= 2
    for _ in range(dice.count(1, 4)):
        way = np.eye(3)[axis] * (1 if axis == 2 else dice.pick((-1, 1)))
        step, axis = way * dice.between(0.35, 1), (axis + dice.count(1, 2)) % 3
        out.turned([(radius, 0), (radius, float(np.linalg.norm(step)))], here, way)
        out.block(here, np.full(3, 2 * radius), 1)
        if dice.chance(0.6):
            out.disc(here + step * dice.pick((0.3, 0.7, 1)), radius * 1.6, radius * 0.5, way)
        if dice.chance(0.3):
            stem = here + step / 2 + np.eye(3)[axis] * radius * 3
            out.limb([here + step / 2, stem], radius * 0.8, radius * 0.25)
            out.ring(stem, radius * 1.4, radius * 0.18, np.eye(3)[axis])
        here = here + step


def car(dice: Dice, out: Solids) -> None:
    """Cars, vans, lorries and carts."""
    long, wide, wheel = dice.between(2.8, 5.5), dice.between(1.5, 2), dice.between(0.28, 0.45)
    waist, roof, soft = dice.between(0.75, 1.15), dice.between(0.4, 1.1), dice.between(0.1, 0.5)
    out.block((0, 0, (waist + wheel * 0.6) / 2), (wide, long, waist - wheel * 0.6), soft)
    cabin, taper = long * dice.between(0.17, 0.42), dice.between(0.65, 0.95)
    place = (long / 2 - cabin) * dice.between(-0.6, 0.9)
    profile = [
        (wide * 0.48, -0.2),
        (wide * 0.48 * taper, roof * 0.92),
        (wide * 0.25, roof),
        (0, roof),
    ]
    out.turned(profile, (0, place, waist), soft=soft, depth=2 * cabin / wide)
    if place < 0 and dice.chance(0.6):
        out.block((0, long / 4, waist + roof * 0.6), (wide, long / 2, roof * 1.4))
    for y in (-0.31 * long, 0.3 * long):
        out.disc((wide / 2 - 0.1, y, wheel), wheel, 0.24, paired=True)


def two_wheeler(dice: Dice, out: Solids) -> None:
    """Bicycles, motorcycles and scooters."""
    base, wheel, bulk = dice.between(0.52, 0.75), dice.between(0.2, 0.35), dice.between(0.08, 0.55)
    seat, bar, soft = dice.between(0.7, 0.9), dice.between(0.95, 1.15), dice.between(0.4, 0.9)
    for y in (-base, base):
        if bulk < 0.16:
            out.ring((0, y, wheel), wheel - 0.025, 0.025)
        else:
            out.disc((0, y, wheel), wheel, dice.between(0.1, 0.17))
    head, crank, saddle = (
        (0, 0.25 - base, bar - 0.1),
        (0, 0.05, wheel),
        (0, base * 0.5, seat - 0.05),
    )
    out.limb([(0.06, -base, wheel), head], 0.025, paired=True)
    out.limb([head, crank, saddle, (0, base, wheel), crank], 0.025)
    out.limb([head, (0.1, 0.28 - base, bar), (0.34, 0.35 - base, bar)], 0.022, paired=True)
    out.block(saddle, (0.12 + bulk * 0.4, 0.2 + bulk * 1.1, 0.12), soft)
    if bulk < 0.16:
        return
    out.block((0, base * 0.6, seat - 0.27), (bulk * 0.9, dice.between(0.6, 1), 0.4), soft, -0.15)
    out.block((0, -base, wheel * 1.9), (0.2, wheel * 1.8, 0.16), 0.9)
    out.block(head, (bulk * 0.8, 0.22, 0.22), soft)
    if dice.chance(0.5):
        out.block((0, -0.05, 0.25), (bulk, 0.7, 0.13), soft / 2)
        out.block((0, 0.25 - base, 0.6), (bulk, dice.between(0.12, 0.35), 0.75), soft, 0.2)
    else:
        out.block((0, -0.1, seat - 0.03), (bulk * 0.7, 0.55, 0.28), 0.9)
        out.block((0, -0.05, 0.42), (bulk * 0.8, 0.55, 0.42), soft)
    if dice.chance(0.3):
        out.block((0, base + 0.15, seat + 0.15), (0.4, 0.38, 0.28), soft)
    if dice.chance(0.5):
        out.limb([(0.2, 0.3 - base, bar), (0.3, 0.3 - base, bar + 0.2)], 0.01, 0.04, paired=True)


def statue(dice: Dice, out: Solids) -> None:
    """A person, a bust or an animal, often on a plinth."""
    plinth, girth = dice.pick((0, dice.scale(0.06, 0.9))), dice.between(0.85, 1.5)
    style, loose = dice.between(0, 1), dice.between(0, 0.12)

    def joints(side: float, *places: tuple[float, float, float]) -> np.ndarray:
        moves = dice.rng.normal(0, loose, (len(places), 3)) * (1, 1, 0.4)
        return np.array(places) * (side, 1, 1) + moves.cumsum(0) - moves[0] + (0, 0, plinth)

    if style < 0.45:
        out.block((0, 0, plinth + 1.18), (0.38 * girth, 0.25 * girth, 0.68), 0.75)
        out.block((0, -0.02, plinth + 1.63), np.array([0.17, 0.21, 0.26]) * girth, 1)
        if dice.chance(0.35):
            out.turned([(dice.between(0.2, 0.4), plinth), (0.17 * girth, plinth + 1.1)], depth=0.8)
        for side in (-girth, girth):
            legs = joints(side, (0.09, 0, 0.9), (0.1, -0.03, 0.5), (0.11, 0, 0.05))
            out.limb(legs, 0.095 * girth, 0.05 * girth)
            hand = dice.pick(((0.26, -0.05, 0.85), (0.15, -0.28, 1.2), (0.35, -0.1, 1.6)))
            out.limb(
                joints(side, (0.19, 0, 1.42), (0.26, 0, 1.15), hand), 0.06 * girth, 0.04 * girth
            )
        footprint = (0.6, 0.55)
    elif style < 0.65:
        out.block((0, 0, plinth + 0.2), (0.75 * girth, 0.42, 0.55), dice.between(0.6, 1))
        out.limb(joints(1, (0, 0, 0.3), (0, -0.04, 0.65)), 0.11)
        out.block((0, -0.05, plinth + 0.76), (0.32, 0.4, 0.45), 0.9, dice.between(-0.3, 0.3))
        out.block((0, -0.25, plinth + 0.73), (0.07, 0.1, 0.12), 1)
        footprint = (0.4, 0.35)
    else:
        long, leg, rise = dice.between(0.3, 0.6), dice.scale(0.2, 0.9), dice.between(0.05, 0.55)
        out.block((0, 0, plinth + leg + 0.1), (0.38 * girth, 2 * long + 0.35, 0.44 * girth), 0.85)
        neck = joints(1, (0, -long, leg + 0.15), (0, -long - 0.25, leg + 0.2 + rise))
        out.limb([*neck, neck[1] + (0, -0.25, -0.1)], 0.16 * girth, 0.07 * girth)
        out.limb(joints(1, (0, long + 0.1, leg + 0.2), (0, long + 0.35, leg * 0.7)), 0.035)
        for side, y in ((-1, -long), (1, -long), (-1, long), (1, long)):
            legs = joints(side * girth, (0.11, y, leg + 0.05), (0.12, y, leg / 2), (0.12, y, 0.04))
            out.limb(legs, 0.09 * girth, 0.04 * girth)
        footprint = (0.55, 2 * long + 0.5)
    if plinth:
        out.block((0, 0, plinth / 2), (*np.multiply(footprint, dice.between(1, 1.4)), plinth))


def boulder(dice: Dice, out: Solids) -> None:
    """Lumps with no symmetry."""
    for _ in range(dice.count(2, 7)):
        size, place = dice.rng.uniform(0.35, 1, 3), dice.rng.normal((0, 0, 0.4), 0.17)
        out.block(place, size, dice.between(0.5, 1.4), dice.between(-1, 1))


def assembly(dice: Dice, out: Solids) -> None:
    """Random solids, each joined to an earlier one, symmetric from left to right but for a few."""
    placed = [(np.zeros(3), np.zeros(3))]
    for number in range(dice.count(2, 9)):
        anchor, extent = dice.pick(placed)
        size = np.array([dice.scale(0.1, 1) for _ in range(3)]) * (1 if number < 2 else 0.7)
        place = anchor + extent * dice.rng.integers(-1, 2, 3) * dice.between(0.35, 0.6)
        paired, kind = bool(place[0]) and dice.chance(0.88), dice.between(0, 1)
        if kind < 0.55:
            soft, lean = dice.pick((0, dice.between(0, 1))), dice.pick((0, 0, dice.between(-1, 1)))
            out.block(place, size, soft, lean, paired)
        elif kind < 0.8:
            axis = dice.count(0, 2)
            size = np.where(np.arange(3) == axis, size, size[axis - 1])
            out.disc(place, size[axis - 1] / 2, size[axis], np.eye(3)[axis], paired)
        else:
            end = place + dice.rng.integers(-1, 2, 3) * dice.between(0.2, 0.6) + (0, 0, 0.01)
            out.limb([place, end], dice.scale(0.015, 0.1), paired=dice.chance(0.88))
            place, size = end, size * 0
        placed.append((place, size))


def _pot(dice: Dice, out: Solids, high: float, neck: float, is_open: bool) -> np.ndarray:
    """Adds a pot, and gives its outer profile."""
    belly = dice.between(0.25, 0.42)
    knots = [0, dice.between(0.05, 0.15), dice.between(0.3, 0.7), dice.between(0.8, 0.92), 1]
    foot, throat = dice.between(0.45, 1), neck * dice.between(0.7, 1.1)
    radii = [foot, foot * dice.between(0.8, 1.15), 1, throat, throat * dice.between(0.9, 1.35)]
    levels = np.linspace(0, 1, 15)
    profile = np.column_stack([belly * PchipInterpolator(knots, radii)(levels), levels]) * (1, high)
    inside = [*(profile[:0:-1] * (0.93, 1)), (0, high / 14)] if is_open else [(0, high)]
    out.turned(np.array([(0, 0), *profile, *inside]), soft=dice.pick((1, 1, 1, 1, 1, 0.3)))
    return profile
