"""Simulated furniture and containers, in metres, standing on Z = 0."""

import numpy as np

from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.objects_solids import Solids


def chair(dice: Dice, out: Solids) -> None:
    """Also stools, office chairs and park benches."""
    is_bench = dice.chance(0.18)
    wide, deep = (
        dice.between(0.9, 1.9) if is_bench else dice.between(0.38, 0.6),
        dice.between(0.38, 0.55),
    )
    high, thick = (
        dice.between(0.36, 0.52) * (1.5 if dice.chance(0.1) else 1),
        dice.scale(0.025, 0.13),
    )
    soft, rod = dice.pick((0, dice.between(0.1, 0.6))), dice.scale(0.011, 0.028)
    if not is_bench and dice.chance(0.15):
        out.disc((0, 0, high - thick / 2), wide / 2, thick, (0, 0, 1))
    else:
        out.block((0, 0, high - thick / 2), (wide, deep, thick), soft)
    if not is_bench and dice.chance(0.25):
        _pedestal(dice, out, high - thick, dice.between(0.22, 0.36))
    else:
        _legs(dice, out, wide / 2 - rod, deep / 2 - rod, high - thick, rod)
    if dice.chance(0.1):
        return
    rise, lean = dice.between(0.28, 0.7), dice.between(0, 0.3)
    foot = np.array([0, deep / 2 - rod, high])
    upward, side = (
        np.array([0, np.sin(lean), np.cos(lean)]) * rise,
        np.array([wide / 2 - rod, 0, 0]),
    )
    start, style = dice.pick((0, dice.between(0.1, 0.6))), dice.between(0, 1)
    if start or style > 0.7:
        out.limb(
            [foot + side * dice.pick((0, 1, 1, 1)), foot + side + upward * 0.95], rod, paired=True
        )
    back = dice.scale(0.02, 0.1)
    if style < 0.4:
        out.block(foot + upward * (1 + start) / 2, (wide, back, rise * (1 - start)), soft, lean)
    elif style < 0.7:
        across = np.array([-1, -0.6, -0.2, 0.2, 0.6, 1, 1, 0.6, 0.2, -0.2, -0.6, -1, -1])
        bow = (1 - across**2) * dice.between(0.02, 0.09) + back * np.repeat(
            [-0.5, 0.5, -0.5], [6, 6, 1]
        )
        outline = foot + np.column_stack([across * wide / 2, bow, 0 * bow])
        out.sheet(np.array([outline + upward * start, outline + upward, outline[::-1] + upward]))
    else:
        for share in np.linspace(1, dice.between(0.2, 0.5), dice.count(2, 4)):
            out.block(foot + upward * share, (wide, 0.025, rise * 0.15), 0, lean)
        for x in np.linspace(0, 0.6, dice.pick((0, 2, 3))):
            out.limb([foot + side * x, foot + side * x + upward], rod * 0.7, paired=True)
    if dice.chance(0.4):
        x, z, front = (
            wide / 2 + rod,
            high + dice.between(0.16, 0.26),
            -deep * dice.between(0.1, 0.5),
        )
        out.limb([(x, front, high - thick), (x, front, z), (x, deep / 2, z)], rod, paired=True)
        out.block(
            (x, (front + deep / 2) / 2, z), (0.06, deep / 2 - front, 0.035), soft, paired=True
        )


def sofa(dice: Dice, out: Solids) -> None:
    """Also armchairs and beds."""
    seats, deep, high = (
        dice.pick((1, 1, 2, 2, 3, 3)),
        dice.between(0.7, 1.05),
        dice.between(0.36, 0.5),
    )
    wide, soft = seats * dice.between(0.5, 0.75), dice.between(0.05, 0.45)
    gap, back, top = (
        dice.pick((0, 0.04, dice.between(0.05, 0.25))),
        dice.between(0.1, 0.3),
        dice.between(0.65, 1.05),
    )
    if dice.chance(0.1):
        deep, back = 2.0, 0.08
    out.block((0, 0, (gap + high - 0.08) / 2), (wide, deep, high - 0.08 - gap), soft / 2)
    lean, count = dice.pick((0, dice.between(0, 0.25))), dice.pick((1, seats))
    out.block((0, (deep - back) / 2, (top + gap) / 2), (wide, back, top - gap), soft / 2, lean)
    cushioned = dice.chance(0.5)
    for x in (np.arange(count) - (count - 1) / 2) * wide / count:
        out.block((x, -back / 2, high - 0.07), (wide / count, deep - back, 0.16), soft)
        if cushioned:
            size = (wide / count, 0.18, top - high)
            out.block((x, deep / 2 - back, (top + high) / 2 + 0.03), size, soft, lean + 0.15)
    arm, rest = (
        dice.between(0.08, 0.28) * dice.chance(0.85),
        dice.between(high + 0.08, min(top, 0.8)),
    )
    if arm:
        out.block(
            ((wide + arm) / 2, 0, (rest + gap) / 2), (arm, deep, rest - gap), soft, paired=True
        )
        if dice.chance(0.3):
            out.disc((wide / 2 + arm * 0.7, 0, rest - arm / 3), arm * 0.65, deep, (0, 1, 0), True)
    if seats > 1 and dice.chance(0.1):
        out.block((wide / 2 - 0.35, -deep * 0.8, (high + gap) / 2), (0.7, deep, high - gap), soft)
    for y in (-deep / 2 + 0.06, deep / 2 - 0.06):
        out.limb([(wide / 2 + arm - 0.07, y, z) for z in (0.02, gap + 0.05)], 0.025, paired=True)


def table(dice: Dice, out: Solids) -> None:
    wide, high, thick = dice.scale(0.45, 1.9), dice.between(0.38, 1.0), dice.scale(0.02, 0.07)
    deep, is_round = min(wide, dice.between(0.45, 1.0)), dice.chance(0.28)
    if is_round:
        wide = deep
        out.disc((0, 0, high - thick / 2), wide / 2, thick, (0, 0, 1))
    else:
        out.block((0, 0, high - thick / 2), (wide, deep, thick), dice.pick((0, 0, 0.15)))
    inset = 0.68 if is_round else dice.between(0.8, 0.96)
    x, y = wide / 2 * inset, deep / 2 * inset
    if wide < 1.6 * deep and dice.chance(0.45):
        _pedestal(dice, out, high - thick, deep * dice.between(0.25, 0.48))
    elif is_round or dice.chance(0.7):
        _legs(dice, out, x, y, high - thick, dice.scale(0.012, 0.045))
        if dice.chance(0.4):
            out.block((0, 0, high - thick - 0.04), (2 * x, 2 * y, dice.between(0.06, 0.16)))
        if dice.chance(0.2):
            out.block((0, 0, high * dice.between(0.2, 0.5)), (2 * x, 2 * y, thick))
    else:
        out.block((x, 0, high / 2), (thick, 2 * y * dice.pick((1, 1, 0.4)), high), paired=True)
        out.block((x, 0, 0.02), (0.06, 2 * y, 0.04), paired=True)
        if dice.chance(0.5):
            out.block((x - 0.2, 0, high * 0.55), (0.4, 2 * y, high * 0.85), paired=dice.chance(0.4))
        if dice.chance(0.5):
            out.block((0, y * dice.pick((0, 1)), high * 0.7), (2 * x, 0.02, high * 0.4))


def cabinet(dice: Dice, out: Solids) -> None:
    """Cupboards, shelves, crates, machines and street cabinets."""
    wide, deep, high = dice.scale(0.35, 1.5), dice.scale(0.3, 0.8), dice.scale(0.35, 1.8)
    gap, style = dice.pick((0, 0, dice.between(0.04, 0.25))), dice.between(0, 1)
    middle = gap + high / 2
    if style < 0.65:
        out.block((0, 0, middle), (wide, deep, high), dice.pick((0, 0, dice.between(0.05, 0.35))))
        for _ in range(dice.count(0, 3)):
            size = (
                wide * dice.between(0.1, 0.9),
                dice.scale(0.02, 0.2),
                high * dice.between(0.03, 0.4),
            )
            out.block((0, -deep / 2, gap + high * dice.between(0.25, 0.75)), size)
        for z in (gap, gap + high):
            if dice.chance(0.35):
                out.block((0, 0, z), (wide + 0.06, deep + 0.06, dice.between(0.02, 0.1)))
    else:
        out.block((wide / 2, 0, middle), (0.025, deep, high), paired=True)
        for y in (deep / 2, -deep / 2)[: 1 + (style > 0.87)]:
            out.block((0, y, middle), (wide, 0.02, high))
        for z in np.linspace(gap, gap + high, 1 if style > 0.87 else dice.count(2, 6)):
            out.block((0, 0, z), (wide, deep, 0.025))
    if gap:
        _legs(dice, out, wide / 2 - 0.04, deep / 2 - 0.04, gap, 0.025)


def refuse_bin(dice: Dice, out: Solids) -> None:
    """Round or square, open or lidded, sometimes on wheels."""
    radius, soft = (
        dice.between(0.17, 0.36),
        dice.pick((1, dice.between(0.08, 0.5), dice.between(0.08, 0.3))),
    )
    high, depth = radius * dice.between(1.8, 4.4), 1 if soft == 1 else dice.scale(0.7, 1.4)
    foot, lip, rim = (
        radius * dice.between(0.68, 1),
        radius * dice.between(1, 1.14),
        high * dice.between(0.85, 0.97),
    )
    profile = [(0, 0), (foot, 0), (radius, rim), (lip, rim), (lip, high)]
    if dice.chance(0.7):
        dome = radius * dice.scale(0.03, 0.7)
        profile += [
            (lip * 0.85, high + dome * 0.55),
            (lip * 0.5, high + dome * 0.9),
            (0, high + dome),
        ]
    else:
        profile += [(radius * 0.95, high), (foot * 0.95, 0.03), (0, 0.03)]
    out.turned(profile, soft=soft, depth=depth)
    if soft < 1 and dice.chance(0.55):
        wheel, back = radius * dice.between(0.3, 0.5), lip * depth
        out.disc((foot + 0.02, foot * depth, wheel), wheel, 0.05, paired=True)
        handle = [
            (radius * 0.7, back, rim),
            (radius * 0.7, back + 0.07, high),
            (0, back + 0.07, high),
        ]
        out.limb(handle, 0.018, paired=True)
    elif dice.chance(0.3):
        out.ring((radius, 0, high * 0.75), 0.06, 0.012, (0, 0, 1), paired=True)


def _legs(dice: Dice, out: Solids, x: float, y: float, high: float, rod: float) -> None:
    splay, square = dice.pick((0, 0, dice.between(0, 0.2))) * high, dice.chance(0.5)
    taper = dice.between(0.6, 1)
    for sign in (-1, 1):
        if square and not splay:
            out.block((x, sign * y, high / 2), (2 * rod, 2 * rod, high), paired=True)
        else:
            ends = [(x, sign * y, high), (x + splay, sign * (y + splay), rod)]
            out.limb(ends, rod, rod * taper, paired=True)
    for _ in range(dice.pick((0, 0, 1, 1, 2))):
        z = dice.between(0.03, 0.65)
        a, b = x + splay * (1 - z), y + splay * (1 - z)
        out.limb([(a, -b, z * high), (a, b, z * high)], rod * 0.75, paired=True)
        level = high * dice.pick((z, z + 0.1))
        for across in dice.pick(((), (0,), (-b, b), (b,))):
            out.limb([(-a, across, level), (a, across, level)], rod * 0.75)


def _pedestal(dice: Dice, out: Solids, high: float, spread: float) -> None:
    post, hub = dice.scale(0.02, 0.08), dice.between(0.03, 0.14)
    out.turned([(post, hub / 3), (post, high * 0.9), (post * dice.between(1, 3), high)])
    if dice.chance(0.55):
        profile = [(0, 0), (spread, 0), (spread, 0.015), (spread * 0.35, hub / 2), (post, hub)]
        out.turned(profile, soft=dice.pick((1, 1, 1, 0.05)))
        return
    for angle in np.linspace(0, 2 * np.pi, dice.count(3, 5), endpoint=False):
        x, y = spread * np.sin(angle), spread * np.cos(angle)
        out.limb([(0, 0, hub + 0.03), (x, y, 0.06), (x, y, 0.02)], 0.022)
