"""The chance that an added point lies within 2% of the object's longest side of the truth."""

import numpy as np
from scipy.special import expit, logit

from scanmend.core.objects.guesses import Guesses
from scanmend.core.objects.symmetry import Evidence

# Logistic regressions on the signs, from docs/fit_object_confidence.py.
_SURFACE = np.array([-0.62, 0.66, 0.43, 0.61, -0.23, 0.72, -0.28, -0.6])
_CARRIED = np.array([0.56, 0.94, -0.29, -0.06, 2.98, 0.66, -1.49, -1.51, 0.92])
_NEIGHBOURS = 12
_APART = 0.08
"""From the scan, in the shell's radii."""


def surface_confidence(points: np.ndarray, guesses: Guesses, evidence: Evidence) -> np.ndarray:
    """(N,) for points of the network's surface, in the shell's frame."""
    return expit(signs(points, guesses, evidence) @ _SURFACE)


def carried_confidence(
    points: np.ndarray, guesses: Guesses, evidence: Evidence, symmetry: np.ndarray
) -> np.ndarray:
    """(N,) for mirrored or turned points, to which the symmetry alone gives these chances."""
    return expit(signs(points, guesses, evidence, symmetry) @ _CARRIED)


def signs(
    points: np.ndarray, guesses: Guesses, evidence: Evidence, *chances: np.ndarray
) -> np.ndarray:
    """(N, 8 + chances) what speaks for or against each point."""
    shell, ones = evidence.shell, np.ones(len(points))
    votes, sureness = guesses.support(points)
    distance, near = shell.tree.query(points, _NEIGHBOURS, eps=0.05)
    # The network puts its spare points on the scan, so few elsewhere means that little is missing.
    lacking = np.mean(shell.tree.query(guesses.stages[1].reshape(-1, 3), eps=0.05)[0] > _APART)
    # Over a measured face, not past a rim: if the scan was made all round, that only doubles it.
    heights = ((shell.points[near] - points[:, None]) * shell.normals[near]).sum(2)
    over = (np.abs(heights) / np.maximum(distance, 1e-9)).mean(1)
    of_guesses = _odds(votes), _odds(sureness)
    of_place = evidence.emptiness(points), distance[:, 0], np.log(lacking + 0.02) * ones
    of_scan = over, over * (not evidence.oriented)
    return np.column_stack([ones, *of_guesses, *of_place, *of_scan, *map(_odds, chances)])


def _odds(chances: np.ndarray) -> np.ndarray:
    return logit(chances.clip(0.02, 0.98))
