import numpy as np
import pytest

from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.objects import make_object, scan_object, whole_surface


@pytest.fixture(scope="session")
def scanned():
    """A simulated object's partial scan and whole surface, from seeds that no training used."""

    def scan(family, seed=1):
        dice = Dice(900, seed)
        mesh = make_object(dice, family)
        return scan_object(mesh, dice, 1), whole_surface(mesh, dice, 0.011)

    return scan


@pytest.fixture(scope="session")
def vase():
    """The near 140 degrees of a turned form about Z, and its radius at each height."""

    def radius(z):
        return 0.25 + 0.08 * np.sin(6 * z)

    angle, z = np.random.default_rng(0).uniform((-1.22, 0), (1.22, 1), (8000, 2)).T
    return np.column_stack([radius(z) * np.cos(angle), radius(z) * np.sin(angle), z]), radius
