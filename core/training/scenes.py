"""Walls with and without their shadows, from the simulator or from the user's own scans."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from scanmend.core.cloud import Cloud
from scanmend.core.facade.grid import Grid, pixel_for, within
from scanmend.core.facade.raster import Raster
from scanmend.core.simulate.buildings import building_front
from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.facades import ScannedWall, scan_wall
from scanmend.core.simulate.jumbles import jumbled_front
from scanmend.core.simulate.occluders import STREET_FURNITURE, lorry, pole
from scanmend.core.simulate.shadows import cast_shade

_JUMBLED_SHARE = 0.5
_FURNITURE = (*STREET_FURNITURE, *[lorry] * 5, *[pole] * 3)
"""Shadows with straight edges are the hardest to tell from openings, so there are more of them."""
_OWN_SHARE = 0.6
_OWN_CROP = (30.0, 22.0)
_FEWEST_POINTS = 2000


@dataclass(frozen=True, eq=False)
class Scene:
    seen: Cloud
    truth: Cloud
    measured: Raster
    complete: Raster
    """The truth, on the same grid."""
    shadow: Tensor
    """The empty pixels at which an occluder stopped the beams, whatever lies behind it."""


@dataclass(frozen=True)
class Scenes:
    seed: int
    own_walls: Sequence[Cloud] = ()
    """The user's well-measured walls, each in its frame. Simulated ones are mixed in."""

    def make(self, stream: int, number: int, recombine: bool = False) -> Scene:
        """With `recombine`, the measured points may come from only some of the stations."""
        dice = Dice(self.seed, stream, number)
        while True:
            use_own = bool(self.own_walls) and dice.chance(_OWN_SHARE)
            wall = _own_wall(dice, dice.pick(self.own_walls)) if use_own else _simulated_wall(dice)
            if len(wall.cloud) > _FEWEST_POINTS:
                return _shaded(dice, wall, recombine)


def _simulated_wall(dice: Dice) -> ScannedWall:
    spacing = dice.pick((dice.scale(0.018, 0.05), dice.scale(0.035, 0.07), dice.scale(0.04, 0.13)))
    room = max(1.0, spacing / 0.06) * (0.6 if spacing < 0.025 else 1)
    size = dice.scale(9, 36) * room, max(5.0, dice.scale(6.5, 24) * room)
    front = jumbled_front if dice.chance(_JUMBLED_SHARE) else building_front
    return _trimmed(dice, scan_wall(dice, front(dice, *size), spacing, size))


def _trimmed(dice: Dice, wall: ScannedWall) -> ScannedWall:
    """Cut close to the plane, as for an elevation, and without what was too dark to return."""
    x, y, z = wall.cloud.xyz.T
    kept = np.ones(len(x), bool)
    if len(x) and dice.chance(0.35):
        kept = np.abs(y - np.median(y) - dice.between(0, 0.2)) < dice.between(0.3, 0.9)
    for _ in range(dice.pick((0, 0, 0, 1, 3)) if len(x) else 0):
        middle = wall.cloud.xyz[dice.count(0, len(x) - 1)]
        wide, high = dice.scale(0.15, 1.5), dice.scale(0.1, 0.6)
        kept &= (np.abs(x - middle[0]) > wide) | (np.abs(z - middle[2]) > high)
    return wall.select(kept)


def _own_wall(dice: Dice, wall: Cloud) -> ScannedWall:
    x, _, z = wall.xyz[dice.count(0, len(wall) - 1)].tolist()
    wide, high = _OWN_CROP
    part = wall.select(within(wall.xyz, (x - wide / 2, z - high / 2, x + wide / 2, z + high / 2)))
    station = [x + dice.between(-5, 5), -dice.between(10, 25), part.xyz[:, 2].min() + 1.6]
    return ScannedWall(part, np.array([station]), np.zeros(len(part), np.uint8))


def _shaded(dice: Dice, wall: ScannedWall, recombine: bool) -> Scene:
    truth, stations, station_index = wall.cloud, wall.stations, wall.station_index
    used = np.ones(len(stations), bool)
    if recombine and dice.chance(0.35):
        used = dice.rng.random(len(stations)) < 0.4
        used[station_index[dice.count(0, len(truth) - 1)]] = True
    seen = used[station_index]
    if dice.chance(0.65):  # as with an occluder so near the wall that no station sees past it
        stations, station_index = stations.mean(0, keepdims=True), station_index * 0
    share = 0.0 if dice.chance(0.07) else dice.between(0.08, dice.pick((0.4, 0.4, 0.45, 0.7)))
    shade = cast_shade(dice, truth.xyz, stations, share, _FURNITURE)
    if (left := seen & ~shade.hides(truth.xyz, station_index)).sum() > _FEWEST_POINTS / 4:
        seen = left

    # Now and then the outer side is taken wrongly, and half of all scans have no colour.
    side = -1 if dice.chance(0.05) else 1
    truth = truth.moved_to(truth.xyz * np.array((1, side, 1), np.float32))
    if dice.chance(0.5):
        truth = replace(truth, colour=None, intensity=truth.intensity if dice.chance(0.3) else None)
    cloud = truth.select(seen)
    grid = Grid.around(cloud.xyz, pixel_for(cloud))
    truth = truth.select(within(truth.xyz, grid.box))
    measured, complete = Raster.of(cloud, grid), Raster.of(truth, grid)
    depth = complete.depth.numpy().ravel() * (side * grid.pixel)
    blocked = torch.from_numpy(shade.hides(grid.centres(np.arange(len(depth)), depth)))
    # Where another station still saw the wall, it is only sparser, and needs no repair.
    shadow = (blocked.view(grid.shape) | complete.occupied & ~measured.surface) & ~measured.occupied
    return Scene(cloud, truth, measured, complete, shadow)
