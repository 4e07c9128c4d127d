"""Prints the coefficients for core/objects/confidence.py. Run it on new field weights."""

from collections import defaultdict

import numpy as np
from scipy.optimize import minimize
from scipy.spatial import cKDTree
from scipy.special import expit

from scanmend.core.cloud import Cloud
from scanmend.core.context import Context
from scanmend.core.nearness import touching
from scanmend.core.objects import confidence, spcnet
from scanmend.core.objects.options import SpcNetOptions
from scanmend.core.simulate.dice import Dice
from scanmend.core.training.spcnet import partial_scans

OBJECTS = 130
UNSEEN_SEED = 777
EVERY_NTH_IS_COMPLETE = 8
SIGNS = confidence.signs


def observe(number: int, samples: dict[int, list]) -> None:
    """Repair one simulated object, noting each point's signs and whether it was right."""
    dice = Dice(UNSEEN_SEED, number)
    whole, (scan,) = partial_scans(dice, 1)
    scan = scan if number % EVERY_NTH_IS_COMPLETE else whole
    truth, tolerance = cKDTree(whole), 0.02 * np.ptp(whole, axis=0).max()

    def noted(points, guesses, evidence, *chances):
        signs = SIGNS(points, guesses, evidence, *chances)
        xyz = evidence.shell.outward(points)
        # A point beside a measured one is right whatever the method does, and so teaches nothing.
        is_new = ~touching(xyz, scan, tolerance)
        weights = is_new * min(len(points), 3000) ** 0.5 / len(points)
        samples[len(chances)].append((signs, touching(xyz, truth, tolerance), weights))
        return signs

    confidence.signs = noted
    cloud = Cloud(dice.rng.permutation(scan)[:12_000])
    spcnet.fill(cloud, SpcNetOptions(guesses=12), Context("cpu"))


def fitted(parts: list) -> list[float]:
    signs, right, weights = map(np.concatenate, zip(*parts, strict=True))
    weights /= weights.sum()

    def loss(slopes):
        odds = signs @ slopes
        value = weights @ (np.logaddexp(0, odds) - right * odds) + 1e-4 * slopes @ slopes
        return value, signs.T @ (weights * (expit(odds) - right)) + 2e-4 * slopes

    return minimize(loss, np.zeros(signs.shape[1]), jac=True).x.round(2).tolist()


if __name__ == "__main__":
    samples = defaultdict(list)
    for number in range(OBJECTS):
        observe(number, samples)
    print(f"_SURFACE = np.array({fitted(samples[0])})")
    print(f"_CARRIED = np.array({fitted(samples[1])})")
