"""Choosing among the placements of one scan on another, and doubting the choice."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from scanmend.core.local import LocalFrame
from scanmend.core.progress import Progress
from scanmend.core.scan import Scan
from scanmend.core.site.fit import Fit, Target, seen_through
from scanmend.core.site.motion import distance_between, motion, moved
from scanmend.core.site.placements import likely_placements
from scanmend.core.site.sight import RangeImage, Stations, range_images
from scanmend.core.site.surfaces import VOXEL, Surfaces
from scanmend.core.spacing import typical_spacing

_CANDIDATES = 12
_LEAST_OVERLAP = 0.1
_LEAST_GRIP = 0.002
_MOST_NEAR_MISSES = 0.25
_MOST_SEEN_THROUGH = 0.15
_STRONGEST_RIVAL = 0.5
"""Its grip, as a share of the best match's. One bay off in a row of three grips two thirds."""
_FEWEST_POINTS = 200


class Doubt(Exception):
    """Why a match cannot be trusted, worded to follow "as"."""


@dataclass(frozen=True, eq=False)
class Matcher:
    """Two scans in their local frames, each thinned coarsely and finely."""

    coarse: Target
    fine: Target
    moving_coarse: Surfaces
    moving_fine: Surfaces
    images: list[RangeImage]
    """Of the fixed scan's stations."""

    @classmethod
    def of(cls, fixed: Scan, moving: Scan, *frames: LocalFrame) -> "Matcher":
        measured = [~fixed.synthetic, ~moving.synthetic]
        ours, theirs = (
            frame.to_local(scan.xyz)[rows]
            for scan, frame, rows in zip((fixed, moving), frames, measured, strict=True)
        )
        if min(len(ours), len(theirs)) < _FEWEST_POINTS:
            raise Doubt(f"a scan has fewer than {_FEWEST_POINTS} points")
        size = min(np.ptp(np.percentile(xyz[::7], [1, 99], 0), 0).max() for xyz in (ours, theirs))
        fine = max(min(0.1, size / 100), min(typical_spacing(xyz) for xyz in (ours, theirs)))
        coarse = fine * VOXEL / 0.1
        index = None if fixed.station_index is None else fixed.station_index[measured[0]]
        return cls(
            Target(_solid(ours, coarse), coarse),
            Target(_solid(ours, fine), fine),
            _solid(theirs, coarse),
            _sample(_solid(theirs, fine), 60_000),
            range_images(ours, Stations(frames[0].to_local(fixed.stations), index)),
        )

    def anywhere(self, progress: Progress) -> Fit:
        """The best placement of all, provided that no other comes near it."""
        progress(0.0, "Searching for a match")
        voxel = self.coarse.voxel
        starts = likely_placements(self.coarse.surfaces, self.moving_coarse, voxel, _CANDIDATES)
        fits = []
        for number, (start, error) in enumerate(starts):
            progress(0.3 + 0.5 * number / len(starts), "Weighing the matches")
            fits.append(self.fine.measure(self.moving_fine, self._roughly(start, 2 * error)))
        progress(0.8, "Refining")
        best, *others = sorted(fits, key=lambda fit: -fit.grip)
        exact = self._checked(self._exactly(best.matrix))
        for other in others:
            apart = distance_between(best.matrix, other.matrix, self.moving_fine.xyz)
            is_rival = other.grip > _STRONGEST_RIVAL * best.grip and apart > 2 * voxel
            if is_rival and not self._conflict(self._exactly(other.matrix)):
                raise Doubt(f"it fits about as well in two places {apart:.1f} m apart")
        return exact

    def nearby(self, start: np.ndarray, progress: Progress) -> Fit | None:
        """The match within a metre or so of where the scan lies, if there is a sound one."""
        progress(0.0, "Refining")
        reach = 4 * self.coarse.voxel
        fit = self._exactly(self._roughly(start, reach))
        is_near = distance_between(start, fit.matrix, self.moving_fine.xyz) < reach
        return fit if is_near and not self._fault(fit) else None

    def from_pairs(self, ours: np.ndarray, theirs: np.ndarray, progress: Progress) -> Fit:
        """The match that (K, 3) points picked in the fixed and in the moving scan point to."""
        progress(0.0, "Refining")
        if len(ours) < 3 or not np.isfinite([ours, theirs]).all():
            raise Doubt("it takes three pairs of points")
        centred = [xyz.astype(np.float64) - xyz.mean(0) for xyz in (ours, theirs)]
        for length, breadth, _ in (np.linalg.svd(xyz, compute_uv=False) for xyz in centred):
            if breadth <= 0.02 * length:
                raise Doubt("the picked points lie on one line")
        rotation = Rotation.align_vectors(*centred)[0]
        start = motion(rotation.as_matrix(), ours.mean(0) - rotation.apply(theirs.mean(0)))
        slack = 3 * self.coarse.voxel
        if (error := np.linalg.norm(moved(theirs, start) - ours, axis=1).max()) > slack:
            raise Doubt(f"the pairs disagree by {error:.2f} m")
        fit = self._checked(self._exactly(self._roughly(start, 2 * slack)))
        if (error := np.linalg.norm(moved(theirs, fit.matrix) - ours, axis=1).max()) > slack:
            raise Doubt(f"the surfaces fit {error:.2f} m from where the pairs put them")
        return fit

    def _roughly(self, start: np.ndarray, error: float) -> np.ndarray:
        voxel = self.coarse.voxel
        return self.coarse.refine(_sample(self.moving_coarse, 4000), start, (error, voxel))

    def _exactly(self, start: np.ndarray) -> Fit:
        reaches = (1.5 * self.fine.voxel, 0.6 * self.fine.voxel)
        matrix = self.fine.refine(self.moving_fine, start, reaches)
        return self.fine.measure(self.moving_fine, matrix)

    def _checked(self, fit: Fit) -> Fit:
        if fault := self._fault(fit):
            raise Doubt(fault)
        return fit

    def _fault(self, fit: Fit) -> str:
        if fit.overlap < _LEAST_OVERLAP:
            return f"only {fit.overlap:.0%} of it overlaps"
        if fit.grip < _LEAST_GRIP:
            return "the surfaces that it shares would let it slide"
        return self._conflict(fit)

    def _conflict(self, fit: Fit) -> str:
        if fit.near_misses > _MOST_NEAR_MISSES:
            return f"the best match doubles {fit.near_misses:.0%} of the shared surfaces"
        if seen_through(self.images, self.moving_fine, fit.matrix) > _MOST_SEEN_THROUGH:
            return "the best match puts walls where the other scanner's beams passed"
        return ""


def _solid(xyz: np.ndarray, voxel: float) -> Surfaces:
    surfaces = Surfaces.of(xyz, voxel)
    if np.count_nonzero(surfaces.area) < 20:
        raise Doubt("a scan shows too little surface")
    return surfaces.select(surfaces.area > 0)


def _sample(surfaces: Surfaces, most: int) -> Surfaces:
    return surfaces.select(np.random.default_rng(0).random(len(surfaces)) < most / len(surfaces))
