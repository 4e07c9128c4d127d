"""Rows of unrelated, much altered buildings: the awkward fronts that training needs most."""

from itertools import pairwise

import numpy as np

from scanmend.core.simulate import annexes
from scanmend.core.simulate.buildings import building_front
from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.freeform import FreeformSection
from scanmend.core.simulate.mesh import Mesh, MeshBuilder

_TALLEST_FREEFORM = 15


def jumbled_front(dice: Dice, width: float, height: float) -> Mesh:
    """A front from X = 0 to `width`, no higher than about `height`."""
    count = min(dice.pick((1, 1, 2, 2, 3)), max(1, int(width / 6)))
    shares = np.cumsum([0, *dice.rng.uniform(1, 2.5, count)])
    tallest, parts = dice.count(0, count - 1), []
    for index, (left, right) in enumerate(pairwise((shares / shares[-1] * width).tolist())):
        is_low = index != tallest and dice.chance(0.6)
        tall = max(4.2, height * dice.between(0.35, 0.8)) if is_low else height
        depth = dice.pick((0, dice.between(-0.3, 0.3)))
        parts.append(_altered_house(dice, right - left, tall).placed((left, depth, 0)))
    return Mesh.join(parts)


def _altered_house(dice: Dice, width: float, height: float) -> Mesh:
    out, across = MeshBuilder(), (0.0, width)
    has_roof_houses = height > 6.5 and dice.chance(0.3)
    eaves = max(4.2, height - dice.between(2, 4)) if has_roof_houses else height
    if not has_roof_houses and height < _TALLEST_FREEFORM and dice.chance(0.3):
        out.add(FreeformSection(dice, width, eaves).build())
    else:
        out.add(building_front(dice, width, eaves, sections=1))
    if has_roof_houses:
        annexes.roof_houses(out, dice, across, eaves)
    if dice.chance(0.45):
        annexes.canopies(out, dice, across, dice.between(2.3, min(4, eaves - 1)))
    if eaves > 7 and dice.chance(0.3):
        inset = dice.pick((0, dice.between(0, 0.3))) * width
        storey = dice.pick((eaves, eaves, dice.between(2.8, 4)))
        for floor in np.arange(dice.between(3, 5), eaves - 2.5, storey).tolist():
            annexes.gallery(out, dice, (inset, width - inset), floor)
    if eaves > 8 and dice.chance(0.15):
        annexes.oriels(out, dice, across, (dice.between(3, eaves / 2), eaves))
    return out.mesh()
