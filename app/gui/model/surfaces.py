"""Making an image of separate points look like a lit surface."""

import numpy as np

from scanmend.core.raster import close_gaps
from scanmend.core.review.blocks import Front

DOT_SIZES = np.array([1, 2, 3, 4, 6, 8, 12, 18])
_DEPTH_LEVELS = 1 << 26
_DARKEST = 0.35
_RIM = 2.0
"""How deep a step the edge of a gap is shaded as, in pixels."""


def closed(front: Front) -> Front:
    """With the pinholes between neighbouring points given to the nearest of them."""
    pixels = np.arange(front.row.size, dtype=np.int32).reshape(front.grid.shape)
    return front.taken_from(close_gaps(np.where(front.layer >= 0, pixels, np.int32(-1)), 1))


def as_dots(front: Front, sizes: np.ndarray) -> Front:
    """With each point grown to a square of about its size in pixels; near ones cover far ones."""
    import cv2

    pixels = np.flatnonzero(front.layer >= 0)
    if not len(pixels):
        return front
    depth, count = front.depth.ravel()[pixels].astype(np.float64), front.row.size
    # Depth above position in one number, so that one minimum filter finds both.
    keys = np.floor(depth / depth.max() * _DEPTH_LEVELS) * count + pixels
    classes = np.searchsorted((DOT_SIZES[1:] + DOT_SIZES[:-1]) / 2, sizes.ravel()[pixels])
    nearest = np.full(front.grid.shape, np.inf)
    for each in np.flatnonzero(np.bincount(classes)):
        image = np.full(front.grid.shape, np.inf)
        image.ravel()[pixels[classes == each]] = keys[classes == each]
        square = np.ones((DOT_SIZES[each],) * 2, np.uint8)
        np.minimum(nearest, cv2.erode(image, square), out=nearest)
    covered = nearest <= keys.max()
    return front.taken_from(
        np.where(covered, np.where(covered, nearest, 0).astype(np.int64) % count, -1)
    )


def light(depth: np.ndarray, reach: int) -> np.ndarray:
    """Eye-dome lighting: each pixel is darker the more that those `reach` away stand before it.

    `depth` is in pixels' widths, and NaN where there is no point.
    """
    import cv2

    rows, columns = depth.shape
    around = np.pad(depth, reach, mode="edge")
    hidden = np.zeros(depth.shape, np.float32)
    # More from above and from the left, as the light falls in an architect's elevation.
    for down, across, weight in ((0, 1, 0.3), (1, 0, 0.2), (2, 1, 0.1), (1, 2, 0.1)):
        step = depth - around[down * reach :, across * reach :][:rows, :columns]
        hidden += weight * np.where(np.isnan(step), np.float32(_RIM), step / reach).clip(0, 8)
    hidden[np.isnan(depth)] = 0
    return _DARKEST + (1 - _DARKEST) * np.exp(-0.9 * cv2.blur(hidden, (reach, reach)))
