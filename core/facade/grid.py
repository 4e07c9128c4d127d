"""The pixel grid of a wall, and its division into tiles."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, product

import numpy as np

from scanmend.core.cloud import Cloud
from scanmend.core.context import Context
from scanmend.core.patch import Patch
from scanmend.core.progress import portion

FINEST_PIXEL = 0.05
COARSEST_PIXEL = 0.5
_TILE_MARGIN = 192

Box = tuple[float, float, float, float]


def pixel_for(wall: Cloud) -> float:
    """The networks' pixel in metres: about one point's share of the wall, but no finer than they
    were trained on. Finer scans keep their detail, since pixels only decide where points go."""
    return min(max(FINEST_PIXEL, wall.spacing), COARSEST_PIXEL)


@dataclass(frozen=True)
class Grid:
    """Square pixels on the wall's (X, Z). Row 0 is the lowest."""

    left: float
    bottom: float
    pixel: float
    rows: int
    columns: int

    @classmethod
    def around(cls, xyz: np.ndarray, pixel: float) -> "Grid":
        x, z = xyz[:, 0], xyz[:, 2]
        rows, columns = (int(np.ptp(values) / pixel) + 1 for values in (z, x))
        return cls(float(x.min()), float(z.min()), pixel, rows, columns)

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def box(self) -> Box:
        right, top = self.left + self.columns * self.pixel, self.bottom + self.rows * self.pixel
        return self.left, self.bottom, right, top

    def index_of(self, xyz: np.ndarray) -> np.ndarray:
        """(N,) flat pixel numbers; points outside get the nearest edge pixel."""
        row = ((xyz[:, 2] - self.bottom) / self.pixel).astype(np.int32).clip(0, self.rows - 1)
        column = ((xyz[:, 0] - self.left) / self.pixel).astype(np.int32).clip(0, self.columns - 1)
        return row.astype(np.int64) * self.columns + column

    def centres(self, index: np.ndarray, depth: np.ndarray) -> np.ndarray:
        """(N, 3) float32 points in the middle of the numbered pixels."""
        row, column = np.divmod(index, self.columns)
        x, z = self.left + (column + 0.5) * self.pixel, self.bottom + (row + 0.5) * self.pixel
        return np.column_stack([x, depth, z]).astype(np.float32)

    def mask_of(self, box: Box, margin: int = 0) -> np.ndarray:
        """(rows, columns) bool: the pixels that a box touches, and `margin` more all round."""
        x = self.left + np.arange(self.columns) * self.pixel
        z = self.bottom + np.arange(self.rows)[:, None] * self.pixel
        left, bottom, right, top = box + np.array([-margin - 1] * 2 + [margin] * 2) * self.pixel
        return (x > left) & (x < right) & ((z > bottom) & (z < top))

    def part(self, rows: tuple[int, int], columns: tuple[int, int], margin: int = 0) -> "Grid":
        low, high = max(rows[0] - margin, 0), min(rows[1] + margin, self.rows)
        first, last = max(columns[0] - margin, 0), min(columns[1] + margin, self.columns)
        left, bottom = self.left + first * self.pixel, self.bottom + low * self.pixel
        return Grid(left, bottom, self.pixel, high - low, last - first)


def within(xyz: np.ndarray, box: Box) -> np.ndarray:
    x, z = xyz[:, 0], xyz[:, 2]
    return (x >= box[0]) & (z >= box[1]) & (x < box[2]) & (z < box[3])


def fill_by_tiles(
    wall: Cloud, pixel: float, context: Context, fill: Callable[[Cloud, Grid, Context], Patch]
) -> Patch:
    """Run `fill` on overlapping tiles, so that memory stays level however large the wall.

    Each tile's context has the part that is kept of it as its region.
    """
    whole = Grid.around(wall.xyz, pixel)
    tiles = list(_tiles(whole, context.tile, context.region))
    patches = []
    for number, (grid, kept) in enumerate(tiles):
        points = wall if grid == whole else wall.select(within(wall.xyz, grid.box))
        if len(points):
            progress = portion(context.progress, number / len(tiles), (number + 1) / len(tiles))
            patch = fill(points, grid, replace(context, progress=progress, region=kept))
            patches.append(patch.select(within(patch.xyz, kept)))
    return Patch.join(patches)


def _tiles(whole: Grid, size: int, region: Box | None) -> Iterator[tuple[Grid, Box]]:
    edges = (np.linspace(0, n, -(-n // size) + 1).astype(int).tolist() for n in whole.shape)
    for rows, columns in product(*map(pairwise, edges)):
        box = whole.part(rows, columns).box
        left, bottom = np.maximum(box, region or box)[:2].tolist()
        right, top = np.minimum(box, region or box)[2:].tolist()
        if left < right and bottom < top:
            # A correction needs only its surroundings, which keeps a brush stroke quick.
            low, high = (round((z - whole.bottom) / whole.pixel) for z in (bottom, top))
            first, last = (round((x - whole.left) / whole.pixel) for x in (left, right))
            yield whole.part((low, high), (first, last), _TILE_MARGIN), (left, bottom, right, top)
