"""An object's own axes, centre and size, found from its partial scan alone.

Most made things have faces and rods along three axes. SPCNet sees every scan turned onto them, so
that it has no need to learn each shape in every pose, and the scan's own pose changes nothing.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

_PROBES = 400
_NEIGHBOURS = 12
_STARTS = 60
_SKEW_JITTER = 0.12
_SPREAD_JITTER = 0.12


@dataclass(frozen=True, eq=False)
class Pose:
    centre: np.ndarray
    axes: np.ndarray
    """(3, 3) unit columns, of either handedness."""
    radius: float

    @classmethod
    def of(cls, xyz: np.ndarray, axes: np.ndarray, rng: np.random.Generator) -> "Pose":
        """Order the axes by spread and point each at the scan's fuller side.

        `rng` settles the close calls, so that several poses of one scan cover them.
        """
        along = axes.T @ (xyz - xyz.mean(0)).T
        spread = along.std(1) + 1e-9
        skew = (along * along * along).mean(1) / spread**3 + rng.normal(0, _SKEW_JITTER, 3)
        order = np.argsort(-spread * np.exp(rng.normal(0, _SPREAD_JITTER, 3)))
        middle = (along.min(1) + along.max(1)) / 2
        radius = np.sqrt(((along - middle[:, None]) ** 2).sum(0).max())
        signed = axes * np.where(skew > 0, -1, 1)
        return cls(xyz.mean(0) + axes @ middle, signed[:, order], float(radius) + 1e-9)

    def inward(self, xyz: np.ndarray) -> np.ndarray:
        return ((xyz - self.centre) @ (self.axes / self.radius)).astype(np.float32)

    def outward(self, points: np.ndarray) -> np.ndarray:
        return points @ (self.axes.T * self.radius) + self.centre


def own_axes(xyz: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(3, 3) unit columns, for about a thousand evenly spread points in random or FPS order.

    They are the axes to which most faces' normals and rods' directions are perpendicular.
    """
    around = xyz[cKDTree(xyz).query(xyz[:_PROBES], min(_NEIGHBOURS, len(xyz)))[1]]
    around = around - around.mean(1, keepdims=True)
    sizes, ways = np.linalg.eigh(around.transpose(0, 2, 1) @ around)
    is_rod = sizes[:, 1] < 0.2 * sizes[:, 2]
    lines = np.where(is_rod[:, None], ways[..., 2], ways[..., 0])
    weights = np.where(is_rod, 0.7, 1 / (1 + 12 * sizes[:, 0] / (sizes[:, 1] + 1e-12)))
    # The principal axes decide for rounded things, which have no faces.
    principal = np.linalg.eigh(np.cov(xyz.T))[1]
    lines, weights = np.vstack([lines, principal.T]), np.append(weights, [0.02 * weights.sum()] * 3)

    first, second = lines[rng.choice(len(lines), (2, _STARTS), p=weights / weights.sum())]
    third = np.cross(first, second + rng.normal(0, 1e-3, second.shape))
    third /= np.linalg.norm(third, axis=1, keepdims=True)
    frames = np.concatenate([np.stack([first, np.cross(third, first), third], 2), principal[None]])

    def fits(frames: np.ndarray, slack: float) -> np.ndarray:
        return weights[:, None] * np.exp(-((lines @ frames / slack) ** 2).clip(0, 30))

    frames = frames[np.argsort(-fits(frames, 0.2).sum((1, 2)))[:4]]
    for slack in (0.25, 0.2, 0.15, 0.12, 0.1):
        # A Gauss-Newton step on the cosines that are already small.
        cosines, trust = lines @ frames, fits(frames, slack)
        slopes = np.cross(frames.transpose(0, 2, 1)[:, None], lines[:, None]).reshape(4, -1, 3)
        weighted = (slopes * trust.reshape(4, -1, 1)).transpose(0, 2, 1)
        turn = np.linalg.solve(weighted @ slopes + np.eye(3), -weighted @ cosines.reshape(4, -1, 1))
        frames = Rotation.from_rotvec(turn[..., 0]).as_matrix() @ frames
    return frames[fits(frames, 0.12).sum((1, 2)).argmax()]
