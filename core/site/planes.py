"""Fitting a rough facade exactly to its wall: heading, plane and extent."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from scanmend.core.facade.frame import Facade, as_footprint
from scanmend.core.site.ground import on_ground
from scanmend.core.site.surfaces import VOXEL, Lookup

_MOST_POINTS = 20_000
_STRIP = 3.0
_CROP_SHARE = 0.9


def fit_plane(rough: Facade, lookup: Lookup, play: float) -> Facade:
    """Turn the facade by up to `play` radians, and put Y = 0 on its largest layer.

    The heading is the one at which the layers are thinnest. Unlike a least-squares plane, that is
    not tilted by a wing that stands forward.
    """
    near = lookup.around(rough, max(-rough.front, rough.back))
    rows = np.flatnonzero(rough.holds(near.xyz))
    if not len(rows):
        return rough
    rows = rows[:: 1 + len(rows) // _MOST_POINTS]
    x, y = near.xyz[rows, 0] - rough.width / 2, near.xyz[rows, 1].astype(np.float64)
    weights = np.where(near.facing[rows], 1, 0.3)
    # Seen whole, a flight of steps passes for a slanted plane; short strips alone are inexact.
    strip, across = np.divmod(x + rough.width / 2, _STRIP)
    apart = y + strip * (rough.back - rough.front + _STRIP * play)
    coarse, slopes = _steps(play, 0.008), _steps(play, max(0.04 / rough.width, play / 60))
    in_strips = np.interp(slopes, coarse, _sharpness(across, apart, weights, coarse, 0.02))
    some = slice(None, None, 1 + len(x) // 5000)
    whole = _sharpness(x[some], y[some], weights[some], slopes, 0.025)
    slopes = _peak(slopes, whole * in_strips**3) + _steps(
        slopes[1] - slopes[0], 0.015 / rough.width
    )
    slope = _peak(slopes, _sharpness(x, y, weights, slopes, 0.012))
    offset = largest_layer(y - slope * x, weights)
    ends = [(end, offset + slope * (end - rough.width / 2), 0) for end in (0, rough.width)]
    return replace(rough, footprint=as_footprint(rough.to_local(np.array(ends))[:, :2]))


def largest_layer(y: np.ndarray, weights: np.ndarray) -> float:
    """The depth at which the most of the weight lies."""
    return _peak(*_density(y, weights, 0.015))


def _steps(reach: float, step: float) -> np.ndarray:
    count = np.ceil(reach / step)
    return step * np.arange(-count, count + 1)


def _sharpness(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, slopes: np.ndarray, blur: float
) -> np.ndarray:
    """How much the points pile up when seen along each slope."""
    layers = (_density(y - slope * x, weights, blur)[1] for slope in slopes)
    return np.array([layer @ layer for layer in layers])


def _density(y: np.ndarray, weights: np.ndarray, blur: float) -> tuple[np.ndarray, np.ndarray]:
    step, start = blur / 3, y.min() - 4 * blur
    bins = ((y - start) / step).astype(np.intp)
    counts = np.bincount(bins, weights, bins.max() + 12)
    return start + step * (np.arange(len(counts)) + 0.5), ndimage.gaussian_filter1d(counts, 3)


def _peak(places: np.ndarray, values: np.ndarray) -> float:
    """The top of the parabola through the greatest of evenly spaced values and its neighbours."""
    best = int(values.argmax())
    if best in (0, len(values) - 1):
        return float(places[best])
    before, at, after = values[best - 1 : best + 2]
    shift = (before - after) / (2 * (before - 2 * at + after))
    return float(places[best] + shift * (places[1] - places[0]))


def fit_extent(facade: Facade, lookup: Lookup) -> Facade:
    """Take in the cornices and gables that reach past a wall's flat parts.

    A scan that was cropped to one wall is all wall, however little of it is flat.
    """
    near = lookup.around(facade, 6.0)
    x, y, z = near.xyz.T
    solid = (near.area > 0) & (y > facade.front) & (y < facade.back) & ~on_ground(near)
    if solid.sum() > _CROP_SHARE * lookup.solid_count and not facade.curved:
        facade = facade.between(x[solid].min() - VOXEL, x[solid].max() + VOXEL)
    else:
        solid &= (x > 0) & (x < facade.width) & (z > facade.bottom - 1) & (z < facade.top + 1)
    if not solid.any():
        return facade
    return replace(facade, bottom=float(z[solid].min() - VOXEL), top=float(z[solid].max() + VOXEL))
