"""How far apart a scan's points are."""

import numpy as np
from scipy.spatial import cKDTree

_NEIGHBOURS = 12
_PROBES = 600
_POINTS_PER_BLOCK = 300
_FINEST = 1e-4


def typical_spacing(xyz: np.ndarray) -> float:
    """The median of 1 / sqrt(points per unit area), for (N, 3) points on surfaces.

    Nearest-neighbour distances would mislead: they shrink where scan lines are dense along their
    length, and where several stations overlap.
    """
    if len(xyz) <= _NEIGHBOURS:
        return max(float(np.ptp(xyz, axis=0).max()), _FINEST)
    probes = xyz[np.random.default_rng(0).integers(len(xyz), size=_PROBES)]
    if len(xyz) > _PROBES * _POINTS_PER_BLOCK:
        xyz = xyz.compress(_around(probes, xyz), 0)
    reach = _reach(xyz, probes)
    return max(float(np.median(reach)) * float(np.sqrt(np.pi / _NEIGHBOURS)), _FINEST)


def _reach(xyz: np.ndarray, probes: np.ndarray) -> np.ndarray:
    """From each probe to its farthest neighbour. So few queries do not repay a fine tree."""
    tree = cKDTree(xyz, leafsize=256, balanced_tree=False, compact_nodes=False)
    return tree.query(probes, [_NEIGHBOURS + 1])[0]


def _around(probes: np.ndarray, xyz: np.ndarray) -> np.ndarray:
    """Which points share a block with a probe: a tree of these answers as the whole would."""
    step = len(xyz) // 20_000
    thinned = _reach(xyz[::step], probes)
    block = max(float(np.median(thinned)) * np.sqrt(_POINTS_PER_BLOCK / step / 4), _FINEST)

    def slots(points: np.ndarray) -> np.ndarray:
        x, y, z = (np.floor(points[:, axis] / block).astype(np.int32) for axis in range(3))
        return (x * np.int32(73856093) ^ y * np.int32(19349663) ^ z * np.int32(83492791)) & 0x3FFFFF

    wanted = np.zeros(0x400000, bool)
    wanted[slots(probes)] = True
    return wanted[slots(xyz)]
