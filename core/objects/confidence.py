"""The chance that an added point lies within 2% of the object's longest side of the truth."""

import numpy as np
from scipy.special import expit, logit

from scanmend.core.baselines.symmetry import Evidence
from scanmend.core.objects.guesses import Guesses

# Logistic regressions on the signs, fitted to simulated objects that no training saw.
_SURFACE = np.array([0.0, 1.0, 0.7, -1.0, 0.0])
_CARRIED = np.array([0.5, 0.5, 0.0, -1.0, 0.0, 1.0])


def surface_confidence(points: np.ndarray, guesses: Guesses, evidence: Evidence) -> np.ndarray:
    """(N,) for points of the network's surface, in the shell's frame."""
    return expit(_signs(points, guesses, evidence) @ _SURFACE)


def carried_confidence(
    points: np.ndarray, symmetry: np.ndarray, guesses: Guesses, evidence: Evidence
) -> np.ndarray:
    """(N,) for mirrored or turned points, to which the symmetry alone gives these chances."""
    return expit(np.column_stack([_signs(points, guesses, evidence), _odds(symmetry)]) @ _CARRIED)


def _signs(points: np.ndarray, guesses: Guesses, evidence: Evidence) -> np.ndarray:
    votes, sureness = guesses.support(points)
    distance = evidence.shell.tree.query(points, eps=0.05)[0]
    signs = np.ones(len(points)), _odds(votes), _odds(sureness), evidence.emptiness(points)
    return np.column_stack([*signs, distance])


def _odds(chances: np.ndarray) -> np.ndarray:
    return logit(chances.clip(0.02, 0.98))
