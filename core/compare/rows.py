"""One method's run in a comparison."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from scanmend.core.cloud import Cloud
from scanmend.core.compare.trials import WALL_TOLERANCE, Trial, in_frame_of
from scanmend.core.errors import ScanmendError
from scanmend.core.methods import METHODS
from scanmend.core.metrics import SurfaceScore, VoxelScore, chamfer_distance, voxel_score
from scanmend.core.patch import Patch
from scanmend.core.progress import Progress, portion, silent
from scanmend.core.repair import Repair, repair_site

NO_REPAIR = "no repair"


@dataclass(frozen=True)
class Scores:
    surface: SurfaceScore
    median_mm: float | None
    p95_mm: float | None
    """Both of the surface added in the holes; None if there is none."""
    voxels: VoxelScore | None
    chamfer_mm: float | None
    """Both of the whole cloud; None in a check, which knows the truth only where it hid it."""


@dataclass(frozen=True, eq=False)
class Row:
    method: str
    repair: Repair | None = None
    """None for a failure and for `NO_REPAIR`."""
    scores: Scores | None = None
    errors: np.ndarray | None = None
    """Millimetres from the truth for each point of `repair.added`; NaN where it is not known."""
    error: str | None = None
    """Why the method failed."""

    @classmethod
    def failed(cls, method: str, reason: str) -> "Row":
        return cls(method, error=reason)

    @property
    def title(self) -> str:
        return METHODS[self.method].title if self.method in METHODS else self.method.capitalize()


def run_method(
    trial: Trial,
    name: str,
    options: Mapping[str, Any] | None = None,
    *,
    device: str = "auto",
    threshold: float | None = None,
    voxel: float | None = None,
    progress: Progress = silent,
) -> Row:
    """Repair and score. A method that raises gives a failed row.

    One that crashes takes its process with it, so interfaces give each call a process of its own.
    `voxel`, in metres, is for the whole-cloud scores.
    """
    try:
        result = None
        if name != NO_REPAIR:
            step = portion(progress, 0, 0.8 if trial.parts else 1)
            result = repair_site(trial.site, name, options, device=device, progress=step)
            if threshold is not None:
                result = replace(result, threshold=threshold)
        if not trial.parts:
            return Row(name, result)
        progress(0.8, "Scoring")
        return Row(name, result, *score(trial, result.added if result else Patch.empty(), voxel))
    except ScanmendError as error:
        return Row.failed(name, str(error))
    except MemoryError:
        return Row.failed(name, "it ran out of memory; crop the scan or close other programs")
    except Exception as error:
        return Row.failed(name, f"{type(error).__name__}: {error}")


def score(trial: Trial, added: Patch, voxel: float | None = None) -> tuple[Scores, np.ndarray]:
    """The scores of points added to the trial's site, and each point's error in millimetres."""
    errors = np.full(len(added), np.nan, np.float32)
    surface, counted, voxels, chamfers = SurfaceScore(), [], [], []
    for part in trial.parts:
        rows, points = in_frame_of(trial.site, part.facade, added)
        reference = part.reference()
        surface += reference.score(points.xyz)
        in_holes = reference.in_holes(points.xyz)
        known = in_holes if trial.hidden else slice(None)
        errors[rows[known]] = 1000 * reference.errors(points.xyz[known])
        counted.append(rows[in_holes][reference.new_surface(points.xyz[in_holes])])
        if not trial.hidden:
            repaired = Cloud.join([part.measured, points]) if len(points) else part.measured
            size = voxel or (WALL_TOLERANCE if part.facade >= 0 else part.tolerance)
            voxels.append(voxel_score(repaired, part.truth, size))
            chamfers.append(1000 * chamfer_distance(repaired.xyz, part.truth.xyz, part.tolerance))

    judged = errors[np.concatenate(counted)]
    median, p95 = np.percentile(judged, [50, 95]).tolist() if len(judged) else (None, None)
    if trial.hidden:
        # The scan's real holes are being filled too, and those points are no spill.
        return Scores(replace(surface, spilled=0), median, p95, None, None), errors
    weights = [len(part.truth) for part in trial.parts]
    chamfer = float(np.average(chamfers, weights=weights))
    return Scores(surface, median, p95, VoxelScore.mean(voxels, weights), chamfer), errors
