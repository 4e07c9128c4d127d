"""A scan as the point networks are shown it, in training and in use."""

import numpy as np
import torch

from scanmend.core.nets.points import even_sample
from scanmend.core.objects.pose import Pose, own_axes

_CANDIDATES_PER_POINT = 6


def evenly(xyz: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """(count, 3) points spread evenly over the (N, 3) given."""
    rows = rng.choice(len(xyz), min(len(xyz), _CANDIDATES_PER_POINT * count), replace=False)
    return even_sample(torch.from_numpy(xyz[rows]), count).numpy()


def pose_for(points: np.ndarray, is_wall: bool, rng: np.random.Generator) -> Pose:
    """Centred, and of radius 1. A wall keeps its axes, with its main plane at Y = 0."""
    points = points.astype(np.float64)
    if not is_wall:
        return Pose.of(points, own_axes(points, rng), rng)
    centre = (points.min(0) + points.max(0)) / 2
    centre[1] = np.median(points[:, 1])
    return Pose(centre, np.eye(3), float(np.linalg.norm(points - centre, axis=1).max()))
