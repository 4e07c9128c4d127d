"""Rigid motions and changes of frame, as 4×4 matrices that act on columns."""

import numpy as np

from scanmend.core.local import LocalFrame
from scanmend.core.turns import turn_about_z


def motion(linear: np.ndarray, shift: np.ndarray | tuple[float, ...]) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, shift
    return matrix


def moved(xyz: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """(N, 3) points after the motion, as float64."""
    return xyz @ matrix[:3, :3].T + matrix[:3, 3]


def turning(angle: float) -> np.ndarray:
    return motion(turn_about_z(angle).T, (0, 0, 0))


def to_world(frame: LocalFrame) -> np.ndarray:
    at_zero = LocalFrame((0, 0, 0), frame.unit, frame.up, frame.height_unit)
    return motion(at_zero.to_world(np.eye(3)).T, frame.origin)


def distance_between(first: np.ndarray, second: np.ndarray, xyz: np.ndarray) -> float:
    """How far apart two motions put the same points: the root mean square."""
    return float(np.sqrt(3 * np.mean(moved(xyz, first - second) ** 2)))
