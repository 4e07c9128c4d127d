"""What stands between a scanner and a wall. Each stands at the origin, on Z = 0."""

from collections.abc import Callable

import numpy as np

from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.materials import IRON, paint
from scanmend.core.simulate.mesh import Material, Mesh, MeshBuilder

_BARK = Material(0.3, 0.23, 0.17)
_LEAF = Material(0.25, 0.42, 0.17)
_MOST_LEAVES = 24_000


def bare_tree(dice: Dice, height: float = 9.0) -> Mesh:
    out = MeshBuilder()
    _branch(out, dice, height, generations=dice.count(3, 7))
    return out.mesh()


def leafy_tree(dice: Dice, height: float = 9.0) -> Mesh:
    """From an open crown that speckles the wall to a solid one with a ragged edge."""
    out = MeshBuilder()
    if dice.chance(0.4):
        tips = _branch(out, dice, height * 0.9, generations=dice.count(3, 5))
        radii = height * dice.rng.uniform(0.04, 0.13, len(tips))
        _foliage(out, dice, tips, radii, solid=dice.chance(0.25))
        return out.mesh()
    crown = height * np.array([wide := dice.between(0.2, 0.55), wide, dice.between(0.22, 0.42)])
    centre = np.array([0, 0, height - crown[2]])
    girth = height * dice.scale(0.008, 0.03)
    out.tubes([[(0, 0, 0), centre]], np.array([girth, girth * dice.between(0.5, 1)]), _BARK)
    count = dice.count(6, 70)
    places = _directions(dice, count) * dice.rng.uniform(0.2, 0.85, (count, 1))
    if dice.chance(0.15):  # a conifer
        places[:, :2] *= 0.8 - places[:, 2:] * 0.8
    radii = crown.mean() * dice.rng.uniform(0.5, 1.3, count) * 0.95 / count**0.33
    _foliage(out, dice, centre + places * crown, radii, solid=dice.chance(0.7))
    return out.mesh()


def hedge(dice: Dice) -> Mesh:
    out, high = MeshBuilder(), dice.scale(0.7, 2.8)
    along = np.arange(0, dice.scale(1, 9), high / 3)
    centres = np.column_stack([along - along.mean(), 0 * along, np.full(len(along), high / 2.5)])
    _foliage(out, dice, centres, high * dice.rng.uniform(0.4, 0.65, len(along)), dice.chance(0.8))
    return out.mesh()


def pole(dice: Dice) -> Mesh:
    """A lamp post or a road sign."""
    out, high = MeshBuilder(), dice.scale(2.5, 11)
    out.tubes([[(0, 0, 0), (dice.between(-0.1, 0.1), 0, high)]], dice.scale(0.03, 0.16), IRON)
    arm = dice.pick((0, dice.between(-1.5, 1.5)))
    out.tubes([[(0, 0, high - 0.2), (arm, 0, high)]], 0.04, IRON)
    if dice.chance(0.6):
        out.ellipsoid((arm, 0, high), (dice.between(0.2, 0.6), 0.2, dice.between(0.1, 0.35)), IRON)
    elif dice.chance(0.7):
        half = dice.between(0.2, 0.45)
        out.box((-half, half), (-0.05, 0), (high - 2 * half, high), paint(dice))
    return out.mesh()


def vehicle(dice: Dice) -> Mesh:
    """A car, a van or a bus, lying along X."""
    out, body = MeshBuilder(), paint(dice)
    long, high = dice.pick(((4.3, 1.5), (4.6, 1.8), (5.5, 2.4), (dice.between(6, 11), 3.1)))
    bonnet, boot = (0.25, 0.12) if high < 2 else (0.08, 0.0)
    x = np.array([0, 0.02, bonnet, bonnet + 0.55 / long, 0.95 - boot * 1.5, 1 - boot / 2, 1, 1])
    z = np.array([0.2, 0.5, 0.6, 1, 1, 0.65, 0.6, 0.2]) * high
    rows = ((-0.9, z * 0 + 0.3), (-0.85, z), (0.85, z), (0.9, z * 0 + 0.3))
    out.sheet(np.stack([np.column_stack([(x - 0.5) * long, z * 0 + y, h]) for y, h in rows]), body)
    for along in (-0.3 * long, 0.3 * long):
        for side in (-0.85, 0.85):
            out.ellipsoid((along, side, 0.33), (0.33, 0.12, 0.33), IRON)
    return out.mesh()


def person(dice: Dice) -> Mesh:
    out, coat = MeshBuilder(), paint(dice)
    stride = dice.between(0.08, 0.3)
    out.tubes([[(side * stride, 0, 0), (side * 0.08, 0, 0.9)] for side in (-1, 1)], 0.08, IRON)
    out.ellipsoid((0, 0, 1.15), (0.26, 0.17, 0.42), coat)
    out.ellipsoid((0, 0, 1.64), (0.1, 0.1, 0.13), Material(0.7, 0.55, 0.45))
    return out.mesh()


def scaffolding(dice: Dice) -> Mesh:
    out = MeshBuilder()
    xs, zs = (np.arange(dice.count(2, 5)) - 1.5) * 2.5, np.arange(dice.count(2, 7)) * 2.0
    for y in (-0.4, 0.4):
        out.tubes([[(x, y, 0), (x, y, zs[-1] + 1)] for x in xs], 0.03, IRON)
        out.tubes([[(xs[0], y, z + 1), (xs[-1], y, z + 1)] for z in zs], 0.03, IRON)
    out.tubes([[(xs[0], -0.4, z), (xs[1], -0.4, z + 2)] for z in zs[:-1]], 0.03, IRON)
    for z in zs[1:].tolist():
        out.box((xs[0], xs[-1]), (-0.4, 0.4), (z - 0.05, z), _BARK)
    return out.mesh()


def lorry(dice: Dice) -> Mesh:
    """A box on wheels with a lower cab, or with none a container or a hoarding."""
    out, body = MeshBuilder(), paint(dice)
    half, high, corner = dice.scale(0.8, 4), dice.between(1.3, 3.2), dice.pick((0, 0.1, 0.25))
    clear = dice.pick((0, 0, 0, 0.3))
    cab, way = dice.pick((0, 1, 1)) * dice.between(0.5, 1.6), dice.pick((-1, 1))
    turn = np.linspace(0, np.pi / 2, 5)
    for right, top in ((half, high), (half + cab, high * dice.between(0.5, 0.8))):
        for dx, dz in corner * (1 - np.column_stack([np.cos(turn), np.sin(turn)])):
            out.box((dx - half, right - dx), (-0.5, 0.5), (clear - 0.2, top - dz), body)
    for along in (-0.6 * half, 0.8 * half):
        out.ellipsoid((along, -0.4, 0.3), (0.35, 0.12, 0.35), IRON)
    return out.mesh().scaled((way, 1, 1))


Furniture = tuple[Callable[[Dice], Mesh], ...]
STREET_FURNITURE: Furniture = (
    *(pole, vehicle, hedge) * 3,
    person,
    person,
    scaffolding,
)


def _directions(dice: Dice, count: int) -> np.ndarray:
    directions = dice.rng.standard_normal((count, 3))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def _branch(out: MeshBuilder, dice: Dice, height: float, generations: int) -> np.ndarray:
    """Grow a trunk that forks; return the (N, 3) tips of its last two generations."""
    starts, headings = np.zeros((1, 3)), np.array([[dice.between(-0.08, 0.08), 0, 1]])
    length, radius = height * dice.between(0.25, 0.38), height * dice.scale(0.008, 0.03)
    spread, taper = dice.between(0.4, 0.8), dice.between(0.55, 0.75)
    for _ in range(generations):
        tips = starts + headings * length * dice.rng.uniform(0.7, 1.2, (len(starts), 1))
        out.tubes(np.stack([starts, tips], 1), np.array([radius, radius * 0.8]), _BARK)
        grown = np.vstack([starts, tips])
        forks = dice.rng.choice((2, 2, 3), len(tips))
        starts, headings = np.repeat(tips, forks, 0), np.repeat(headings, forks, 0)
        headings = headings + spread * _directions(dice, len(starts)) + (0, 0, 0.12)
        headings /= np.linalg.norm(headings, axis=1, keepdims=True)
        length, radius = length * 0.72, radius * taper
    return grown


def _foliage(
    out: MeshBuilder, dice: Dice, centres: np.ndarray, radii: np.ndarray, solid: bool
) -> None:
    """Clumps of leaves, around cores that no beam passes if `solid`."""
    if solid:
        for centre, radius in zip(centres, radii, strict=True):
            out.ellipsoid(centre, radius * dice.rng.uniform(0.75, 1, 3), _LEAF.shaded(0.7))
    size = dice.scale(0.04, 0.22)
    cover = dice.scale(0.1, 1.5) if solid else dice.scale(0.5, 4)
    count = int(min(cover * 4 * np.sum(radii**2) / size**2, _MOST_LEAVES)) + 1
    clump = dice.rng.integers(len(centres), size=count)
    depth = dice.rng.uniform(0.8 if solid else 0.2, 1.08, count) * radii[clump]
    middles = centres[clump] + _directions(dice, count) * depth[:, None]
    shades = np.ones((count, 4))
    shades[:, :3] = dice.rng.uniform(0.7, 1.3, (count, 1))
    corners = size * _directions(dice, 3 * count).reshape(-1, 3, 3)
    out.triangles(middles[:, None] + corners, shades * _LEAF)
