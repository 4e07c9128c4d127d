"""Points indexed for drawing, and the search for those that a view shows."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from scanmend.core.cloud import Cloud
from scanmend.core.progress import Progress
from scanmend.core.raster import ImageGrid

BLOCK = 4096
"""Consecutive points that share a bounding box. Scanners write neighbours close together."""
_BLOCKS_AT_ONCE = 64
_MOST_SAMPLED = 2_000_000
_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))

Project = Callable[[np.ndarray], np.ndarray]
"""Gives (N, 3) points as right, depth and up in a view; NaN for those behind the eye."""


def grid_between(low: np.ndarray, high: np.ndarray, pixel: float) -> ImageGrid:
    """Over the rectangle with these two corners."""
    return ImageGrid.covering(low[0], low[1], high[0], high[1], pixel)


@dataclass(frozen=True, eq=False)
class Blocks:
    cloud: Cloud
    boxes: np.ndarray
    """(B, 2, 3) the lowest and highest corner of each block."""
    sample: np.ndarray
    """Rows in random order, so that any leading part stands for the whole."""

    @classmethod
    def of(cls, cloud: Cloud) -> "Blocks":
        starts = np.arange(0, len(cloud), BLOCK)
        corners = [extreme.reduceat(cloud.xyz, starts) for extreme in (np.fmin, np.fmax)]
        random = np.random.default_rng(0)
        if len(cloud) > _MOST_SAMPLED:
            sample = random.integers(len(cloud), size=_MOST_SAMPLED)
        else:
            sample = random.permutation(len(cloud))
        return cls(cloud, np.stack(corners, axis=1), sample.astype(np.int32))

    def __len__(self) -> int:
        return len(self.cloud)

    def in_view(self, project: Project, grid: ImageGrid) -> np.ndarray:
        """The numbers of the blocks that may reach into the grid."""
        corners = project(self.boxes[:, _CORNERS, [0, 1, 2]].reshape(-1, 3)).reshape(-1, 8, 3)
        x, z = corners[..., 0], corners[..., 2]
        right, bottom = grid.left + grid.columns * grid.pixel, grid.top - grid.rows * grid.pixel
        beyond = (x < grid.left, x > right, z < bottom, z > grid.top, np.isnan(x))
        return np.flatnonzero(~np.any([side.all(1) for side in beyond], axis=0))

    def batches(self, blocks: np.ndarray, stride: int = 1) -> Iterator[np.ndarray]:
        """Every `stride`th row of the numbered blocks, a few milliseconds' work at a time."""
        at_once = _BLOCKS_AT_ONCE * stride
        for start in range(0, len(blocks), at_once):
            firsts = blocks[start : start + at_once] * BLOCK
            rows = (firsts[:, None] + np.arange(0, BLOCK, stride)).ravel()
            yield rows[rows < len(self)]


@dataclass(frozen=True, eq=False)
class Front:
    """For each pixel of a view, its nearest point. `layer` and `row` are -1 where there is none."""

    grid: ImageGrid
    layer: np.ndarray
    row: np.ndarray
    depth: np.ndarray

    @classmethod
    def empty(cls, grid: ImageGrid) -> "Front":
        layer, row = np.full((2, *grid.shape), -1, np.int32)
        return cls(grid, layer, row, np.full(grid.shape, np.inf, np.float32))

    def copy(self) -> "Front":
        return Front(self.grid, self.layer.copy(), self.row.copy(), self.depth.copy())

    def taken_from(self, donors: np.ndarray) -> "Front":
        """With each pixel showing what the one at its flat index in `donors` does; -1: its own."""
        own = np.arange(self.row.size).reshape(self.grid.shape)
        donors = np.where(donors >= 0, donors, own)
        return Front(self.grid, *(each.take(donors) for each in (self.layer, self.row, self.depth)))

    def add(self, layer: int, rows: np.ndarray, seen: np.ndarray) -> None:
        """Let points, as `Project` gives them, cover those behind them."""
        front = self.grid.front_points(seen).ravel()
        pixels = np.flatnonzero(front >= 0)
        depth = seen[front[pixels], 1]
        nearer = depth < self.depth.ravel()[pixels]
        pixels = pixels[nearer]
        self.layer.ravel()[pixels] = layer
        self.row.ravel()[pixels] = rows[front[pixels]]
        self.depth.ravel()[pixels] = depth[nearer]

    def near(self, place: np.ndarray, reach: int) -> tuple[int, int] | None:
        """The layer and row of the point shown closest to a place, within `reach` pixels."""
        grid, (x, z) = self.grid, place
        row, column = int((grid.top - z) // grid.pixel), int((x - grid.left) // grid.pixel)
        top, left = max(0, row - reach), max(0, column - reach)
        window = slice(top, max(0, row + reach + 1)), slice(left, max(0, column + reach + 1))
        rows, columns = np.nonzero(self.layer[window] >= 0)
        if not len(rows):
            return None
        best = np.argmin(np.hypot(rows + top - row, columns + left - column))
        at = rows[best] + top, columns[best] + left
        return int(self.layer[at]), int(self.row[at])


Keep = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Given rows and their points, says which are shown."""


def draw(
    front: Front,
    layers: Sequence[tuple[int, Blocks, Keep]],
    project: Project,
    progress: Progress,
    per_pixel: float = np.inf,
) -> None:
    """Add numbered layers to `front`, thinned where they have over `per_pixel` points a pixel."""
    for number, blocks, keep in layers:
        visible = blocks.in_view(project, front.grid)
        stride = max(1, int(len(visible) * BLOCK / (per_pixel * front.row.size)))
        for rows in blocks.batches(visible, stride):
            progress(0.0, "Drawing")
            xyz = blocks.cloud.xyz.take(rows, axis=0)
            if not (kept := keep(rows, xyz)).all():
                rows, xyz = rows[kept], xyz[kept]
            front.add(number, rows, project(xyz))
