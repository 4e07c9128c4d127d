"""Polygons on a wall or a plan, in metres."""

import numpy as np

_STROKE_PIXELS = 1000
_PIXELS_IN_RADIUS = 12


def within(places: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """The rows of the (N, 2) places inside a (K, 2) polygon, by the even-odd rule."""
    (left, bottom), (right, top) = outline.min(0), outline.max(0)
    x, z = places.T
    rows = np.flatnonzero((x >= left) & (x <= right) & (z >= bottom) & (z <= top))
    # Sorted by height, the places that an edge can cross are one run.
    rows = rows[np.argsort(z[rows])]
    x, z = x[rows].astype(np.float64), z[rows].astype(np.float64)
    inside = np.zeros(len(rows), bool)
    for (x0, z0), (x1, z1) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
        if z0 != z1:
            run = slice(*np.searchsorted(z, sorted((z0, z1))))
            inside[run] ^= x[run] < x0 + (z[run] - z0) * (x1 - x0) / (z1 - z0)
    return np.sort(rows[inside])


def rectangle(corner: np.ndarray, opposite: np.ndarray) -> np.ndarray:
    (x0, z0), (x1, z1) = corner, opposite
    return np.array([[x0, z0], [x1, z0], [x1, z1], [x0, z1]], np.float64)


def stroke(path: np.ndarray, radius: float) -> np.ndarray:
    """The polygon that a round brush covers along a (K, 2) path. What it circles stays outside."""
    import cv2

    low = path.min(0) - 1.5 * radius
    size = path.max(0) + 1.5 * radius - low
    pixel = max(radius / _PIXELS_IN_RADIUS, size.max() / _STROKE_PIXELS)
    image = np.zeros((size[::-1] / pixel).astype(int) + 2, np.uint8)
    steps = ((np.vstack([path, path[-1:]]) - low) / pixel).round().astype(np.int32)
    cv2.polylines(image, [steps], False, (1,), max(2, round(2 * radius / pixel)))
    found = cv2.findContours(image, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    rings = [cv2.approxPolyDP(ring, 0.7, True)[:, 0] for ring in found]
    # Each ring is reached from one corner and left by the same edge, which encloses nothing.
    joined = np.vstack([part for ring in rings for part in (ring, ring[:1], rings[0][:1])])
    return joined * pixel + low
