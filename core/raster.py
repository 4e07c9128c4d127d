"""Wall points as the pixels of an image. The networks have their own, in `facade.raster`."""

from dataclasses import dataclass

import numpy as np

_CHUNK = 1 << 20
_NOTHING = np.iinfo(np.int64).max


@dataclass(frozen=True)
class ImageGrid:
    """Square pixels over a wall, as seen from outside: row 0 at the top, column 0 at the left."""

    left: float
    top: float
    pixel: float
    """Metres."""
    rows: int
    columns: int

    @classmethod
    def covering(
        cls, left: float, bottom: float, right: float, top: float, pixel: float
    ) -> "ImageGrid":
        """The grid whose top left corner is that of the rectangle."""
        rows, columns = int((top - bottom) / pixel) + 1, int((right - left) / pixel) + 1
        return cls(float(left), float(top), float(pixel), rows, columns)

    @classmethod
    def around(cls, xyz: np.ndarray, pixel: float) -> "ImageGrid":
        """The grid that holds all (N, 3) wall points, the outermost at pixels' centres."""
        x, z, half = xyz[:, 0], xyz[:, 2], pixel / 2
        left, top = float(x.min()) - half, float(z.max()) + half
        return cls.covering(left, float(z.min()), float(x.max()), top, pixel)

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    def cells(self, xyz: np.ndarray) -> np.ndarray:
        """(N,) each wall point's position in the flattened image; -1 outside it."""
        column = np.floor((xyz[:, 0] - np.float64(self.left)) / self.pixel)
        row = np.floor((np.float64(self.top) - xyz[:, 2]) / self.pixel)
        inside = (column >= 0) & (column < self.columns) & (row >= 0) & (row < self.rows)
        return np.where(inside, row * self.columns + column, -1).astype(np.int64)

    def centres(self, row: np.ndarray, column: np.ndarray) -> np.ndarray:
        """(N, 3) the pixels' centres on the wall's plane, Y = 0."""
        x, z = self.left + (column + 0.5) * self.pixel, self.top - (row + 0.5) * self.pixel
        return np.column_stack([x, np.zeros_like(x), z])

    def front_points(self, xyz: np.ndarray) -> np.ndarray:
        """(rows, columns) int32: the row in `xyz` of each pixel's frontmost point; -1 for none."""
        # Depth above index in one integer, so that one minimum finds both. The last slot takes
        # the points outside.
        keys = np.full(self.rows * self.columns + 1, _NOTHING)
        for start in range(0, len(xyz), _CHUNK):
            part = xyz[start : start + _CHUNK]
            depth = np.clip(np.nan_to_num(part[:, 1]) * 1e4, -2e9, 2e9).astype(np.int64)
            np.minimum.at(keys, self.cells(part), depth << 32 | np.arange(len(part)) + start)
        return keys[:-1].astype(np.int32).reshape(self.shape)


def close_gaps(front: np.ndarray, reach: float) -> np.ndarray:
    """Give the empty pixels between points to the nearest point, in an image of `front_points`.

    Gaps up to about twice `reach` pixels wide close. Holes and outlines keep their size.
    """
    import cv2

    empty = (front < 0).astype(np.uint8)
    radius = int(np.ceil(reach))
    if radius < 1 or empty.all():
        return front
    square = np.ones((2 * radius + 1,) * 2, np.uint8)
    between = cv2.morphologyEx(empty, cv2.MORPH_OPEN, square) == 0
    nearest = cv2.distanceTransformWithLabels(
        empty, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )[1].astype(np.int32, copy=False)
    owner = np.full(nearest.max() + 1, -1, np.int32)
    owner[nearest[front >= 0]] = front[front >= 0]
    return np.where(between, owner[nearest], np.int32(-1))


def paint(front: np.ndarray, values: np.ndarray, empty: float | tuple[int, ...]) -> np.ndarray:
    """The image of per-point `values`, (N,) or (N, C), with `empty` where there is no point."""
    image = np.full(front.shape + values.shape[1:], empty, values.dtype)
    image[front >= 0] = values[front[front >= 0]]
    return image
