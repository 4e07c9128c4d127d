"""Coarse alignment: every place where one levelled scan might lie on another."""

import numpy as np
from scipy import fft, ndimage

from scanmend.core.site.motion import motion, moved, turning
from scanmend.core.site.surfaces import Surfaces

_MOST_CELLS = 1_500_000
_HEADINGS = 3
_BINS = 720
_PEAKS = 8


def likely_placements(
    fixed: Surfaces, moving: Surfaces, voxel: float, count: int
) -> list[tuple[np.ndarray, float]]:
    """Motions of `moving`, the likeliest first, each with how far off it may be in metres.

    The search over shifts is exhaustive, so that the rivals of a match are found with it.
    """
    square = turning(-_peak_angles(_heading_histogram(fixed), 1)[0])
    spectra = (fft.rfft(_heading_histogram(each)) for each in (fixed, moving))
    agreement = fft.irfft(next(spectra) * next(spectra).conj())
    found = []
    for angle in _peak_angles(agreement, _HEADINGS):
        for turn in (turning(angle), turning(angle + np.pi)):
            shifts, scores, cell = _best_shifts(
                _channels(fixed, square), _channels(moving, square @ turn), voxel
            )
            for shift, score in zip(shifts, scores, strict=True):
                found.append((score, square.T @ motion(np.eye(3), shift) @ square @ turn, cell))
    found.sort(key=lambda each: -each[0])
    return [(matrix, cell) for _, matrix, cell in found[:count]]


def _heading_histogram(surfaces: Surfaces) -> np.ndarray:
    """Of the upright surfaces' normals, over half a turn."""
    x, y, _ = surfaces.normal[surfaces.upright].T
    bins = (np.arctan2(y, x) / np.pi * _BINS).astype(np.intp) % _BINS
    counts = np.bincount(bins, minlength=_BINS).astype(np.float64)
    return np.sqrt(ndimage.gaussian_filter1d(counts, 3, mode="wrap"))


def _peak_angles(circular: np.ndarray, count: int) -> np.ndarray:
    peaks = np.flatnonzero(circular == ndimage.maximum_filter1d(circular, 25, mode="wrap"))
    return peaks[np.argsort(-circular[peaks])[:count]] * np.pi / _BINS


def _channels(surfaces: Surfaces, turn: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Turned points, and each one's kind: facing X, Y or Z, or on no plane."""
    xyz = moved(surfaces.xyz, turn)
    kind = np.where(surfaces.flat, np.abs(moved(surfaces.normal, turn)).argmax(1), 3)
    # The far fringes of a scan would make the cells coarse, and hold few of its points.
    low, high = np.percentile(xyz, [1, 99], axis=0)
    margin = 0.05 * (high - low)
    core = ((xyz >= low - margin) & (xyz <= high + margin)).all(1)
    return xyz[core], kind[core]


def _best_shifts(
    fixed: tuple[np.ndarray, np.ndarray], moving: tuple[np.ndarray, np.ndarray], voxel: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """The peaks of the two scans' correlation, their heights, and the size of its cells."""
    sizes = [np.ptp(xyz, axis=0) for xyz, _ in (fixed, moving)]
    cell = voxel
    while np.prod((sizes[0] + sizes[1]) / cell + 4) > _MOST_CELLS:
        cell *= 1.05
    shape = [fft.next_fast_len(int(n), real=True) for n in (sizes[0] + sizes[1]) / cell + 4]

    def spectrum(xyz: np.ndarray, kinds: np.ndarray, kind: int) -> np.ndarray:
        grid = np.zeros(shape, np.float32)
        grid[tuple(((xyz[kinds == kind] - xyz.min(0)) / cell).astype(np.intp).T)] = 1
        # Each kind counts for about the same, or the ground would outvote the side walls.
        return fft.rfftn(grid, workers=-1) / np.float32(grid.sum() + 50) ** 0.25

    product = sum(spectrum(*fixed, kind) * spectrum(*moving, kind).conj() for kind in range(4))
    score = ndimage.uniform_filter(fft.irfftn(product, shape, workers=-1), 2, mode="wrap")
    # A true match is a sharp peak; a plane sliding on a plane is a broad ridge.
    ridges = [ndimage.uniform_filter1d(score, 9, axis, mode="wrap") for axis in range(3)]
    score -= 0.8 * np.max(ridges, axis=0)
    peaks = np.flatnonzero(score == ndimage.maximum_filter(score, 5, mode="wrap"))
    peaks = peaks[np.argsort(-score.ravel()[peaks])[:_PEAKS]]
    steps = np.column_stack(np.unravel_index(peaks, shape))
    steps = np.where(steps > sizes[0] / cell + 2, steps - shape, steps)
    shifts = (steps - 0.5) * cell + fixed[0].min(0) - moving[0].min(0)
    return shifts, score.ravel()[peaks] * cell, cell
