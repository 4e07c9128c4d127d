"""The colours of masonry, paint and glass."""

import numpy as np

from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.mesh import Material

_MASONRY = (
    (0.62, 0.33, 0.25),
    (0.45, 0.27, 0.22),
    (0.78, 0.68, 0.52),
    (0.85, 0.82, 0.75),
    (0.58, 0.58, 0.57),
    (0.83, 0.70, 0.42),
    (0.66, 0.55, 0.45),
    (0.14, 0.14, 0.16),
)
IRON = Material(0.13, 0.13, 0.14)


def masonry(dice: Dice) -> Material:
    return Material(*(np.array(dice.pick(_MASONRY)) * dice.rng.uniform(0.94, 1.06, 3)).tolist())


def paint(dice: Dice) -> Material:
    if dice.chance(0.55):
        return Material(0.95, 0.94, 0.9).shaded(dice.between(0.75, 1))
    return Material(*dice.rng.uniform(0.05, 0.55, 3).tolist())


def glass(opacity: float) -> Material:
    return Material(0.2, 0.25, 0.3, opacity)
