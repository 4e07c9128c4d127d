"""Turning about the vertical."""

import numpy as np


def turn_about_z(heading: float) -> np.ndarray:
    """The matrix that turns rows of points anticlockwise by `heading` radians."""
    cos, sin = np.cos(heading), np.sin(heading)
    return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
