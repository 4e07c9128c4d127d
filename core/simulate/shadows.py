"""Shadows cut from a scanned wall, simulated or real, by occluders set up in front of it."""

from dataclasses import dataclass

import cv2
import numpy as np

from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.mesh import Mesh
from scanmend.core.simulate.occluders import STREET_FURNITURE, Furniture, bare_tree, leafy_tree
from scanmend.core.simulate.scanner import Beams

_SHADOW_GRAIN = 0.03
_MOST_OCCLUDERS = 14


@dataclass(frozen=True, eq=False)
class Shade:
    """What each station's beams meet before they reach the wall."""

    beams: tuple[Beams, ...]
    ranges: tuple[np.ndarray, ...]

    def hides(self, xyz: np.ndarray, station_index: np.ndarray | None = None) -> np.ndarray:
        """(N,) bool: hidden from each point's own station or, with none given, from them all."""
        hidden = np.ones(len(xyz), bool)
        for index, (beams, ranges) in enumerate(zip(self.beams, self.ranges, strict=True)):
            rows = slice(None) if station_index is None else station_index == index
            hidden[rows] &= beams.blocked(ranges, xyz[rows])
        return hidden


def cast_shade(
    dice: Dice,
    wall: np.ndarray,
    stations: np.ndarray,
    share: float,
    furniture: Furniture = STREET_FURNITURE,
) -> Shade:
    """Add occluders until about `share` of the (N, 3) wall is hidden from the (S, 3) stations."""
    probes = wall[:: max(1, len(wall) // 3000)]
    low, high = wall.min(0), wall.max(0)
    outline = np.array(
        [(x, low[1], z) for x in np.linspace(low[0], high[0], 30) for z in (low[2], high[2])]
    )
    grain = max(_SHADOW_GRAIN, float(np.sqrt((high - low)[[0, 2]].prod())) / 700)
    beams = tuple(
        Beams.towards(station, outline, grain / np.linalg.norm(probes.mean(0) - station))
        for station in stations
    )
    shade = Shade(beams, tuple(each.cast(Mesh.join([]))[0] for each in beams))
    hidden = 0.0
    for _ in range(_MOST_OCCLUDERS):
        if hidden >= share:
            break
        occluder, sway = _occluder(dice, low, high, stations.mean(0), furniture)
        met = (_ruffled(dice, each.cast(occluder)[0], sway / grain) for each in beams)
        trial = Shade(beams, tuple(map(np.minimum, shade.ranges, met)))
        if (now := float(trial.hides(probes).mean())) < share + 0.1:
            shade, hidden = trial, now
    return shade


def _occluder(
    dice: Dice, low: np.ndarray, high: np.ndarray, station: np.ndarray, furniture: Furniture
) -> tuple[Mesh, float]:
    """An occluder on the way from the station to a random place along the wall, and how many
    metres the wind moves its shadow."""
    way = dice.between(0.45, 0.9)
    target = np.array([dice.between(low[0], high[0]), low[1], low[2]])
    place = station + way * (target - station)
    place[2] = low[2] - dice.pick((0, 0, dice.between(0, 0.1) * (high[2] - low[2])))
    if dice.chance(0.4):
        thing = dice.pick(furniture)(dice).placed(place, dice.between(-0.3, 0.3))
        return thing, dice.pick((0, 0, 0, 0.02))
    tree = leafy_tree if dice.chance(0.72) else bare_tree
    sway = dice.scale(0.02, 0.25) if tree is leafy_tree else dice.pick((0, 0.02))
    height = max(3.0, way * (high[2] - low[2]) * dice.between(0.4, 1.25))
    return tree(dice, height).placed(place), sway


def _ruffled(dice: Dice, ranges: np.ndarray, beams: float) -> np.ndarray:
    """Shift each beam's result by smooth noise of about `beams` beams, which frays outlines."""
    if not beams:
        return ranges
    height, width = ranges.shape
    shift = np.zeros((height, width, 2), np.float32)
    for wavelength in (dice.scale(2, 6), dice.scale(6, 25)):
        knots = (int(height / wavelength) + 2, int(width / wavelength) + 2, 2)
        noise = dice.rng.standard_normal(knots, np.float32) * min(beams, wavelength)
        shift += cv2.resize(noise, (width, height))
    mode = cv2.INTER_NEAREST | cv2.WARP_RELATIVE_MAP
    return cv2.remap(ranges, shift, None, mode, borderMode=cv2.BORDER_REPLICATE)
