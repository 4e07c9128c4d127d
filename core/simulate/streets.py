"""Whole streets, scanned from several stations and left as the scanner gave them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scanmend.core.cloud import Cloud
from scanmend.core.facade.frame import Facade, as_footprint
from scanmend.core.simulate import occluders
from scanmend.core.simulate.buildings import building_front
from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.materials import masonry
from scanmend.core.simulate.mesh import Material, Mesh, MeshBuilder
from scanmend.core.simulate.scanner import Beams, scan_mesh
from scanmend.core.turns import turn_about_z

_ASPHALT = Material(0.3, 0.3, 0.32)
_PLASTER = Material(0.7, 0.68, 0.62)
_PAVEMENT = 3.5
_RANGE = 45.0
"""Metres in plan, past which returns are dropped."""


@dataclass(frozen=True, eq=False)
class Street:
    """A street along X, in metres, with Z up."""

    buildings: Mesh
    """With the ground that they stand on."""
    clutter: Mesh
    walls: tuple[Facade, ...]
    """Every outer wall, whether a station sees it or not."""
    beams: tuple[Beams, ...]
    seed: int

    @property
    def stations(self) -> np.ndarray:
        return np.array([beams.station for beams in self.beams])

    @cached_property
    def scans(self) -> list[Cloud]:
        """What each station measures."""
        return self._scan(Mesh.join([self.buildings, self.clutter]))

    @cached_property
    def truth(self) -> Cloud:
        """What the stations would measure with nothing in the way."""
        return Cloud.join(self._scan(self.buildings))

    def _scan(self, mesh: Mesh) -> list[Cloud]:
        rng = np.random.default_rng(self.seed)
        clouds = [scan_mesh(mesh, beams, rng) for beams in self.beams]
        return [
            cloud.select(np.hypot(*(cloud.xyz[:, :2] - station[:2]).T) < _RANGE)
            for cloud, station in zip(clouds, self.stations, strict=True)
        ]


def simulate_street(seed: int, length: float = 45.0, step: float = 0.004) -> Street:
    """Two rows of houses with trees and traffic; `step` is the angle between beams, in radians."""
    dice = Dice(seed, 7)
    half = dice.between(7, 12)
    ground = MeshBuilder()
    ground.box((-30, length + 30), (-40, 40), (-0.12, -0.12), _ASPHALT)
    for side in (-1, 1):
        pavement = (side * (half - _PAVEMENT), side * 40)
        ground.box((-30, length + 30), pavement, (-0.12, 0), _ASPHALT.shaded(1.6))
    buildings, clutter, walls = [ground.mesh()], [], []
    for origin, heading in (((0, 0, 0), 0.0), ((length, 0, 0), np.pi)):
        houses, outlines = _row(dice, length, half)
        buildings.append(houses.placed(origin, heading))
        clutter.append(_kerbside(dice, length, half).placed(origin, heading))
        for corners, height in outlines:
            placed = corners * np.cos(heading) + origin[:2]
            walls += [
                Facade(as_footprint(placed[[i, (i + 1) % 4]]), 0, height, -1.5, 1.5)
                for i in range(4)
            ]
    count = max(2, round(length / 16))
    beams = tuple(
        Beams(
            ((i + dice.between(0.3, 0.7)) * length / count, dice.between(-1.2, 1.2), 1.6),
            (-np.pi, np.pi),
            (-0.5, 1.3),
            step,
            step,
        )
        for i in range(count)
    )
    return Street(Mesh.join(buildings), Mesh.join(clutter), tuple(walls), beams, seed)


def _row(dice: Dice, length: float, half: float) -> tuple[Mesh, list[tuple[np.ndarray, float]]]:
    """The houses on the side of positive Y, and each one's (4, 2) corners and height."""
    houses, outlines, x = [], [], 0.0
    while x < length - 6:
        width, depth = min(dice.between(8, 22), length - x), dice.between(8, 13)
        height = dice.between(6, 17)
        gap = dice.pick((0, 0, dice.between(3, 9)))
        heading = dice.pick((0, 0, dice.between(-0.25, 0.25) if gap else 0))
        y = half + dice.pick((0, 0, dice.between(0, 1.5), dice.between(2.5, 6)))
        y += max(0, -width * np.sin(heading))
        houses.append(_house(dice, width, depth, height, gap > 0).placed((x, y, 0), heading))
        corners = np.array([(0, 0), (width, 0), (width, depth), (0, depth)])
        outlines.append((corners @ turn_about_z(heading)[:2, :2] + (x, y), height))
        x += width + gap
    return Mesh.join(houses), outlines


def _house(dice: Dice, width: float, depth: float, height: float, is_end: bool) -> Mesh:
    out, brick = MeshBuilder(), masonry(dice)
    out.add(building_front(dice, width, height, sections=1))
    out.box((0, 0), (1.5, depth), (0, height), brick)
    if is_end and dice.chance(0.6):
        out.add(building_front(dice, depth, height, sections=1).placed((width, 0, 0), np.pi / 2))
    else:
        out.box((width, width), (1.5, depth), (0, height), brick)
    out.box((0, width), (depth, depth), (0, height), brick)
    out.box((0, width), (0.4, depth), (height - 0.1, height - 0.1), brick)
    room = dice.between(3.5, 6)
    out.box((0.3, width - 0.8), (room, room), (0, height - 0.2), _PLASTER)
    return out.mesh()


def _kerbside(dice: Dice, length: float, half: float) -> Mesh:
    parts, x = [], dice.between(0, 6)
    while x < length:
        tree = dice.pick((occluders.leafy_tree, occluders.leafy_tree, occluders.bare_tree))
        place = (x, half - dice.between(2.2, _PAVEMENT), 0)
        parts.append(tree(dice, dice.between(5, 10)).placed(place, dice.between(0, 7)))
        x += dice.between(7, 18)
    for _ in range(round(length / 6)):
        thing = dice.pick(occluders.STREET_FURNITURE)
        out = _PAVEMENT + 1.1 if thing is occluders.vehicle else dice.between(0.9, _PAVEMENT - 0.5)
        parts.append(thing(dice).placed((dice.between(0, length), half - out, 0)))
    return Mesh.join(parts)
