"""The structure method's parts, its confidence and its restraint, on simulated walls."""

from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from scanmend.core.bench import Settings, Table
from scanmend.core.context import Context
from scanmend.core.facade.grid import FINEST_PIXEL
from scanmend.core.methods import METHODS
from scanmend.core.metrics import Reference, SurfaceScore
from scanmend.core.patch import Patch
from scanmend.core.progress import Progress, portion
from scanmend.core.simulate.facades import SimulatedFacade, simulate_facade
from scanmend.core.voxels import one_per_voxel

_FIRST_SEED = 9000
_SPACINGS = (0.03, 0.04, 0.05, 0.08)
_VARIANTS = {
    "`structure`": ("structure", {}),
    "without symmetry": ("structure", {"mirrors": False}),
    "without repetition": ("structure", {"repeats": False}),
    "without either": ("structure", {"mirrors": False, "repeats": False}),
    "`pix2pix`": ("pix2pix", {}),
}
_THRESHOLDS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_INTACT_SIZES = {0.002: (5.0, 3.5), 0.01: (12.0, 8.0), 0.05: (24.0, 14.0)}
_SCORES = ("Precision", "Recall", "F", "Spill")


def run(settings: Settings, progress: Progress) -> list[Table]:
    context = Context(settings.device)
    return [
        *_on_shadowed_walls(settings.small, context, portion(progress, 0, 0.7)),
        _on_intact_walls(settings.small, context, portion(progress, 0.7, 1)),
    ]


def calibration_error(confidence: np.ndarray, is_right: np.ndarray) -> float:
    """The mean gap between confidence and the share that is right, over ten bins."""
    bins = np.minimum(confidence * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, confidence - is_right)).sum() / len(bins))


def _on_shadowed_walls(small: bool, context: Context, progress: Progress) -> list[Table]:
    count = 1 if small else 24
    parts: dict[str, list[SurfaceScore]] = {label: [] for label in _VARIANTS}
    cuts: dict[float, list[SurfaceScore]] = {threshold: [] for threshold in _THRESHOLDS}
    confidence, is_right = [], []
    for number in range(count):
        progress(number / count, f"Shadowed wall {number + 1} of {count}")
        spacing, size = _SPACINGS[-1 - number % len(_SPACINGS)], (10, 7) if small else None
        wall = simulate_facade(_FIRST_SEED + number, spacing, size)
        tolerance = max(FINEST_PIXEL, wall.truth.spacing)
        reference = Reference(wall.measured.xyz, wall.truth.xyz, tolerance, on_wall=True)
        for label, (name, options) in _VARIANTS.items():
            patch = _fill(wall, name, options, context)
            parts[label].append(reference.score(_kept(patch, METHODS[name].threshold)))
            if name == "structure" and not options:
                for threshold, scores in cuts.items():
                    scores.append(reference.score(_kept(patch, threshold)))
                sample = patch.select(reference.new_surface(patch.xyz))
                confidence.append(sample.confidence)
                is_right.append(cKDTree(wall.truth.xyz).query(sample.xyz)[0] < tolerance)
    error = calibration_error(np.concatenate(confidence), np.concatenate(is_right))
    return [
        Table(
            "What each part is worth",
            ("Method", *_SCORES),
            [(label, *_means(scores)) for label, scores in parts.items()],
            f"Means over {count} simulated walls, about 30% hidden, at 3 to 8 cm spacing.",
        ),
        Table(
            "The confidence threshold",
            ("Threshold", *_SCORES),
            [(f"{threshold}", *_means(scores)) for threshold, scores in cuts.items()],
            f"On the same walls. The expected calibration error is {error:.3f}.",
        ),
    ]


def _on_intact_walls(small: bool, context: Context, progress: Progress) -> Table:
    sizes, count = ({0.05: (10.0, 7.0)}, 1) if small else (_INTACT_SIZES, 8)
    rows = []
    for index, (spacing, size) in enumerate(sizes.items()):
        gains = []
        for number in range(count):
            progress((index + number / count) / len(sizes), f"Intact walls at {spacing} m")
            wall = simulate_facade(_FIRST_SEED + 100 + number, spacing, size, hidden_share=0)
            patch = _fill(wall, "structure", {}, context)
            added = _kept(patch, METHODS["structure"].threshold)
            gains.append(100 * _area(added) / _area(wall.measured.xyz))
        rows.append((f"{spacing * 1000:.0f} mm", float(np.mean(gains)), max(gains)))
    headings = ("Spacing", "Mean area gained (%)", "Most (%)")
    return Table("Walls with nothing hidden", headings, rows, f"{count} walls at each spacing.")


def _fill(wall: SimulatedFacade, name: str, options: dict[str, bool], context: Context) -> Patch:
    method = METHODS[name]
    return method.fill(wall.measured, replace(method.options(), **options), context)


def _kept(patch: Patch, threshold: float) -> np.ndarray:
    return patch.xyz[patch.confidence >= threshold]


def _area(xyz: np.ndarray) -> int:
    """In pixels of the elevation."""
    return len(one_per_voxel(xyz * (1, 0, 1), FINEST_PIXEL))


def _means(scores: list[SurfaceScore]) -> list[float]:
    return np.mean([(s.precision, s.recall, s.f, s.spill) for s in scores], 0).tolist()
