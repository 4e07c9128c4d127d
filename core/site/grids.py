"""Grids that thin points, group them and find those near a line, in about linear time."""

import numpy as np

from scanmend.core.facade.frame import lengths_along
from scanmend.core.turns import turn_about_z

_CHUNK = 1 << 18
_TILE = 4.0


def own_axes(xyz: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An origin and (3, 3) upright axes that turn and move with the points.

    A grid laid out on them cuts a scan in the same places whatever its coordinate system.
    """
    sample = xyz[:: max(1, len(xyz) // 5000)].astype(np.float64)
    origin = sample.mean(0)
    x, y, _ = (sample - origin).T
    farthest = np.hypot(x, y).argmax()
    # Askew, because a wall that ran along the grid could lie just between two rows of cells.
    angle = np.arctan2(y[farthest], x[farthest]) + 0.5
    return origin, turn_about_z(angle)


def first_per_voxel(xyz: np.ndarray, size: float) -> np.ndarray:
    """The rows, in order, of the first point in each occupied voxel."""
    if not len(xyz):
        return np.empty(0, np.int64)
    origin, axes = own_axes(xyz)
    matrix, shift = (axes / size).astype(np.float32), (axes @ origin / size).astype(np.float32)
    found_keys, found_rows = [], []
    for start in range(0, len(xyz), _CHUNK):
        cells = matrix @ xyz[start : start + _CHUNK].T - (shift[:, None] - np.float32(0.37))
        x, y, z = np.floor(cells).astype(np.int64)
        keys = (x << 42) + (y << 21) + z
        # Scanners write neighbours one after another, so most repeats go without sorting.
        rows = np.flatnonzero(np.diff(keys, prepend=keys[0] - 1))
        keys, rows = _first_of_each(keys[rows], rows)
        found_keys.append(keys)
        found_rows.append(rows + start)
    return np.sort(_first_of_each(np.concatenate(found_keys), np.concatenate(found_rows))[1])


def _first_of_each(keys: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(keys)
    keys = keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=keys[0] - 1))
    return keys[starts], np.minimum.reduceat(rows[order], starts)


def cells_of(places: np.ndarray, size: float) -> tuple[tuple[np.ndarray, ...], tuple[int, ...]]:
    """The index of each of (N, D) places in a grid that just holds them, and that grid's shape."""
    cells = tuple(((column - column.min()) / size).astype(np.intp) for column in places.T)
    return cells, tuple(int(column.max()) + 1 for column in cells)


def clusters(places: np.ndarray, size: float) -> np.ndarray:
    """(N,) labels from 0, shared by places whose cells of `size` touch."""
    from scipy import ndimage

    if not len(places):
        return np.empty(0, np.int32)
    cells, shape = cells_of(places, size)
    occupied = np.zeros(shape, bool)
    occupied[cells] = True
    return ndimage.label(occupied, np.ones((3,) * len(shape)))[0][cells] - 1


def extremes(labels: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest value under each label."""
    low, high = (np.full(labels.max(initial=-1) + 1, v, values.dtype) for v in (np.inf, -np.inf))
    np.minimum.at(low, labels, values)
    np.maximum.at(high, labels, values)
    return low, high


def grouped(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows in the order of their uint16 keys, and where each key's rows start among them.

    A counting sort by chunks, which takes a third of the memory of `argsort`.
    """
    chunks = [keys[start : start + _CHUNK] for start in range(0, len(keys), _CHUNK)]
    starts = np.zeros(1 + (1 << 16), np.int64)
    for chunk in chunks:
        starts[1:] += np.bincount(chunk, minlength=1 << 16)
    starts = starts.cumsum()
    order, free = np.empty(len(keys), np.uint32), starts[:-1].copy()
    for number, chunk in enumerate(chunks):
        counts = np.bincount(chunk, minlength=1 << 16)
        places = np.repeat(free - (counts.cumsum() - counts), counts) + np.arange(len(chunk))
        order[places] = np.argsort(chunk, kind="stable") + number * _CHUNK
        free += counts
    return order, starts


class PlanIndex:
    """Points sorted into square tiles of the plan, so that a wall need not visit the whole site."""

    def __init__(self, points: np.ndarray) -> None:
        keys = np.empty(len(points), np.uint16)
        for start in range(0, len(points), _CHUNK):
            keys[start : start + _CHUNK] = _tiles(points[start : start + _CHUNK])
        self._order, self._starts = grouped(keys)

    def near(self, line: np.ndarray | tuple, margin: float) -> np.ndarray:
        """The rows, in order, of every point within `margin` of a polyline, and of some others."""
        line = np.array(line)
        lengths = lengths_along(line)
        along = np.linspace(0, lengths[-1], int(lengths[-1] / 2) + 2)
        centres = np.column_stack([np.interp(along, lengths, column) for column in line.T])
        steps = np.linspace(-margin - 1, margin + 1, int(2 * (margin + 1) / _TILE) + 2)
        around = np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2)
        tiles = np.unique(_tiles((centres[:, None] + around).reshape(-1, 2))).astype(np.intp)
        starts, ends = self._starts[tiles], self._starts[tiles + 1]
        if (ends - starts).sum() == len(self._order):
            return np.arange(len(self._order))
        parts = [self._order[start:end] for start, end in zip(starts, ends, strict=True)]
        return np.sort(np.concatenate(parts)).astype(np.intp)


def _tiles(points: np.ndarray) -> np.ndarray:
    """Tiles repeat every kilometre: 16-bit keys sort in linear time."""
    x, y = (np.floor(points[:, axis] / _TILE).astype(np.int32) & 255 for axis in (0, 1))
    return (x << 8 | y).astype(np.uint16)
