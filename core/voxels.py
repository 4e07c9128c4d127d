"""Points counted by the cube that they lie in, so that density earns nothing."""

import numpy as np

_BITS = 21
# Simulated and resampled points sit on round coordinates, where rounding would pick their voxel.
_OFFSET = 0.29


def voxel_keys(xyz: np.ndarray, size: float) -> np.ndarray:
    """(N,) int64, equal for the points of one voxel. Repeats every 2 million voxels on an axis."""
    keys = np.zeros(len(xyz), np.int64)
    for axis in range(xyz.shape[1]):
        cell = np.floor(xyz[:, axis] / np.float64(size) + _OFFSET).astype(np.int64)
        keys = keys << _BITS | cell & (1 << _BITS) - 1
    return keys


def one_per_voxel(xyz: np.ndarray, size: float) -> np.ndarray:
    """The rows of one point in each occupied voxel, chosen at random but repeatably."""
    keys = voxel_keys(xyz, size)
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    counts = np.diff(starts, append=len(keys))
    return order[starts + np.random.default_rng(0).integers(counts)]
