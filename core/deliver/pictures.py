"""The report's pictures: before, after, and what was added."""

import base64
import io
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from scanmend.core.deliver.elevation import Elevation
from scanmend.core.raster import ImageGrid, paint

_WALL_PIXELS = 1400
_OBJECT_PIXELS = 520
_PINHOLE = 0.05
"""Metres. Sparse parts of a wall would otherwise look as if they were missing."""
_PAPER = (244, 245, 247)
_STONE = (196, 192, 184)
_ADDED = np.array([240, 125, 20])


@dataclass(frozen=True, eq=False)
class Pictures:
    """Three (rows, columns, 3) uint8 images on one grid."""

    grid: ImageGrid
    before: np.ndarray
    after: np.ndarray
    marked: np.ndarray
    measured_pixels: int


def draw_wall(elevation: Elevation) -> Pictures:
    width, _, height = np.ptp(elevation.points.xyz, axis=0)
    pixel = max(float(max(width, height)) / _WALL_PIXELS, elevation.spacing / 2)
    grid = ImageGrid.around(elevation.points.xyz, pixel)
    before, after = (each.owners(grid, _PINHOLE) for each in (elevation.before(), elevation))
    return _pictures(elevation, grid, before, after)


def draw_object(elevation: Elevation) -> Pictures:
    """A square view along Y, at one scale whichever way the object is turned."""
    xyz = elevation.points.xyz
    low, high = np.percentile(xyz, [0.02, 99.98], axis=0)
    side, (x, _, z) = 1.06 * float((high - low).max()), (low + high) / 2
    grid = ImageGrid(
        x - side / 2, z + side / 2, side / _OBJECT_PIXELS, _OBJECT_PIXELS, _OBJECT_PIXELS
    )
    radius = int(np.clip(round(elevation.spacing / grid.pixel), 1, 12))
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)

    def discs(points: np.ndarray) -> np.ndarray:
        """Each point as a disc, so that the far side does not show between them."""
        front = grid.front_points(points)
        shown = front[front >= 0]
        order = np.argsort(points[shown, 1])
        rank = np.full(grid.shape, len(shown), np.float32)
        rank[front >= 0] = np.argsort(order)
        return np.append(shown[order], -1)[cv2.erode(rank, disc).astype(int)]

    return _pictures(elevation, grid, discs(xyz[: elevation.measured]), discs(xyz))


def _pictures(
    elevation: Elevation, grid: ImageGrid, before: np.ndarray, after: np.ndarray
) -> Pictures:
    colours, depth = _colours(elevation), elevation.points.xyz[:, 1]
    relief = 0.55 if elevation.points.colour is None else 0.25

    def shaded(owners: np.ndarray) -> np.ndarray:
        light = 1 - relief * _shadow(paint(owners, depth, 0), owners >= 0, grid.pixel)
        return (paint(owners, colours, _PAPER) * light[..., None]).astype(np.uint8)

    repaired = shaded(after)
    grey = repaired.mean(2, keepdims=True) / 255
    is_added = (after >= elevation.measured)[..., None]
    tint = np.where(is_added, _ADDED * (0.75 + 0.35 * grey), 110 + 130 * grey)
    marked = np.where((after >= 0)[..., None], tint.clip(0, 255), _PAPER).astype(np.uint8)
    # Not those of `before`, which closes pinholes that the repair's area counts too.
    measured = int(((after >= 0) & (after < elevation.measured)).sum())
    return Pictures(grid, shaded(before), repaired, marked, measured)


def data_url(image: np.ndarray) -> str:
    file = io.BytesIO()
    Image.fromarray(image).save(file, "JPEG", quality=88, subsampling=0)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"


def _colours(elevation: Elevation) -> np.ndarray:
    points = elevation.points
    if points.colour is not None:
        return points.colour
    brightness = np.ones(len(points), np.float32)
    if points.intensity is not None:
        intensity = np.nan_to_num(points.intensity)
        low, high = np.percentile(intensity[: elevation.measured], [2, 98])
        if high > low:
            brightness = np.interp(intensity, (low, high), (0.4, 1.15))
    return (brightness[:, None] * _STONE).astype(np.uint8)


def _shadow(depth: np.ndarray, seen: np.ndarray, pixel: float) -> np.ndarray:
    """0 to 1: how far each pixel lies behind those around it, which makes relief visible."""
    weight = seen.astype(np.float32)
    shadow = np.zeros(depth.shape, np.float32)
    for reach in (3, 14):
        around, cover = (cv2.GaussianBlur(each, (0, 0), reach) for each in (depth * weight, weight))
        shadow += (
            np.tanh((depth - around / np.maximum(cover, 1e-6)).clip(0) / (reach * pixel)) / 1.6
        )
    return shadow.clip(0, 1) * weight
