"""Brute-force point searches for the CPU, on (B, 3, N) float32, written so that they vectorise.

A non-negative float orders as its bits do. Each search puts a point's row into the lowest bits of
its squared distance, so that a plain minimum or maximum finds both. With 2,048 points, squared
distances that differ by less than one part in 4,000 may count as equal.
"""

import numba
import numpy as np

_NONE = np.int32(np.iinfo(np.int32).max)


@numba.njit(cache=True, fastmath=True, inline="always")
def _key(dx: float, dy: float, dz: float, row: int, mask: np.int32) -> np.int32:
    bits = np.float32(dx * dx + dy * dy + dz * dz).view(np.int32)
    return np.int32(bits & ~mask | row)


@numba.njit(cache=True, inline="always")
def _row_mask(count: int) -> np.int32:
    return np.int32((1 << int(np.ceil(np.log2(count)))) - 1)


@numba.njit(cache=True, fastmath=True, nogil=True)
def nearest(queries: np.ndarray, points: np.ndarray, count: int) -> np.ndarray:
    """(B, ranks, Q) rows, with at least `count` ranks.

    Each point in turn sinks through every query's sorted list, three ranks to a pass.
    """
    size, mask = queries.shape[2], _row_mask(points.shape[2])
    ranks = 1 if count == 1 else -(-count // 3) * 3
    best, keys = np.full((len(queries), ranks, size), _NONE), np.empty(size, np.int32)
    for batch in range(len(queries)):
        xs, ys, zs, least = queries[batch, 0], queries[batch, 1], queries[batch, 2], best[batch, 0]
        for row in range(points.shape[2]):
            x, y, z = points[batch, 0, row], points[batch, 1, row], points[batch, 2, row]
            if count == 1:
                for q in range(size):
                    least[q] = min(least[q], _key(xs[q] - x, ys[q] - y, zs[q] - z, row, mask))
                continue
            for q in range(size):
                keys[q] = _key(xs[q] - x, ys[q] - y, zs[q] - z, row, mask)
            for rank in range(0, ranks, 3):
                one, two, three = best[batch, rank], best[batch, rank + 1], best[batch, rank + 2]
                for q in range(size):
                    key, a, b, c = keys[q], one[q], two[q], three[q]
                    one[q], two[q] = min(a, key), min(b, max(a, key))
                    three[q], keys[q] = min(c, max(b, key)), max(c, key)
    return best & mask


@numba.njit(cache=True, fastmath=True, nogil=True)
def farthest(points: np.ndarray, count: int) -> np.ndarray:
    found = np.zeros((len(points), count), np.int64)
    mask = _row_mask(points.shape[2])
    for batch in range(len(points)):
        xs, ys, zs = points[batch, 0], points[batch, 1], points[batch, 2]
        gaps = np.full(len(xs), _NONE)
        for rank in range(1, count):
            last = found[batch, rank - 1]
            x, y, z, widest = xs[last], ys[last], zs[last], np.int32(0)
            for row in range(len(xs)):
                gap = min(gaps[row], _key(xs[row] - x, ys[row] - y, zs[row] - z, row, mask))
                gaps[row], widest = gap, max(widest, gap)
            found[batch, rank] = widest & mask
    return found
