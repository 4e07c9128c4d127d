"""Tables 1, 2, 4, 5, 7 and 8 of Chen et al. 2020, on simulated facades."""

import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from scanmend.core.bench import Settings, Table
from scanmend.core.cloud import Cloud
from scanmend.core.compare import NO_REPAIR
from scanmend.core.context import Context
from scanmend.core.methods import METHODS, methods_for
from scanmend.core.metrics import Reference, SurfaceScore, VoxelScore, voxel_score
from scanmend.core.progress import Progress, portion
from scanmend.core.simulate.facades import SimulatedFacade, simulate_facade

_FACADES = 11
_FIRST_SEED = 2020
_SIZE = (14.0, 9.0)
_TOLERANCE = 0.05
_VOXELS = (0.01, 0.05, 0.2)
_VOXEL_HEADINGS = ("Voxel precision %", "Voxel recall %", "F1", "Position RMSE m", "Colour RMSE")

_VARIANTS: dict[str, Mapping[str, Any]] = {
    "Original": {"nearest_features": False, "colour_smoothing": False},
    "+ feature augmentation": {"colour_smoothing": False},
    "+ feature augmentation + colour smoothing": {},
}
_NEIGHBOURS: dict[str, Mapping[str, Any]] = {
    "1 nearest": {},
    "2 nearest": {"neighbours": 2},
    "10 nearest": {"neighbours": 10},
}


@dataclass(frozen=True)
class Result:
    """Means over the facades."""

    added: tuple[float, ...]
    """Precision, recall, F and spill."""
    errors: tuple[float | None, ...]
    """The median and the 95th percentile, in millimetres, over all the facades' added surface."""
    voxels: dict[float, VoxelScore]
    seconds: float

    def papers(self, voxel: float = _TOLERANCE) -> tuple[float | None, ...]:
        return astuple(self.voxels[voxel])


def run(settings: Settings, progress: Progress) -> list[Table]:
    progress(0.0, "Simulating facades")
    count, size = (1, (6.0, 4.0)) if settings.small else (_FACADES, _SIZE)
    facades = [simulate_facade(_FIRST_SEED + n, _TOLERANCE, size) for n in range(count)]
    names = [NO_REPAIR, *(method.name for method in methods_for("facade"))]
    ablations = {label: o for label, o in (_VARIANTS | _NEIGHBOURS).items() if o}
    jobs: dict[str, tuple[str, Mapping[str, Any]]] = {name: (name, {}) for name in names} | {
        k: ("pix2pix", o) for k, o in ablations.items()
    }
    results: dict[str, Result] = {}
    for number, (label, (name, options)) in enumerate(jobs.items()):
        step = portion(progress, number / len(jobs), (number + 1) / len(jobs))
        results[label] = settings.apart(
            measure, facades, name, options, settings.device, progress=step
        )

    def papers_table(title: str, labels: Sequence[str], note: str = "") -> Table:
        chosen = ((label, results.get(label, results["pix2pix"])) for label in labels)
        rows = [(label, *result.papers(), result.added[2]) for label, result in chosen]
        return Table(title, ("Method", *_VOXEL_HEADINGS, "F, added surface"), rows, note)

    points = int(np.mean([len(facade.measured) for facade in facades]))
    return [
        Table(
            "The added surface",
            (
                "Method",
                "Precision %",
                "Recall %",
                "F",
                "Spill %",
                "Median error mm",
                "95th percentile mm",
            ),
            [(name, *results[name].added, *results[name].errors) for name in names],
            f"{count} facades of {size[0]:g} × {size[1]:g} m, "
            f"with {points:,} measured points on average.",
        ),
        papers_table("Table 1: accuracy at 5 cm voxels", names),
        papers_table("Table 2: variations of pix2pix", [NO_REPAIR, *_VARIANTS]),
        papers_table("Table 4: neighbours for pix2pix's depth", [NO_REPAIR, *_NEIGHBOURS]),
        Table(
            "Table 5: voxel sizes",
            ("Voxel", "Method", *_VOXEL_HEADINGS),
            [
                (f"{100 * v:g} cm", name, *results[name].papers(v))
                for v in _VOXELS
                for name in names
            ],
        ),
        Table(
            "Table 7: time for one facade",
            ("Method", "Seconds"),
            [(name, results[name].seconds) for name in names],
            f"The median, with the method loaded, on {os.cpu_count()} cores, "
            f"`--device {settings.device}`.",
        ),
        papers_table(
            "Table 8: point-based networks",
            [NO_REPAIR, "pix2pix"],
            "Scanmend has no PCN, TopNet or FoldingNet, so their rows are missing.",
        ),
    ]


def measure(
    facades: Sequence[SimulatedFacade],
    name: str,
    options: Mapping[str, Any],
    device: str,
    progress: Progress,
) -> Result:
    """One method's scores, each facade given to it in its true frame."""
    surfaces: list[SurfaceScore] = []
    voxels: dict[float, list[VoxelScore]] = {size: [] for size in _VOXELS}
    errors, seconds = [], []
    for number, facade in enumerate(facades):
        progress(number / len(facades), f"Running {name}")
        start = time.perf_counter()
        added = _added(facade.measured, name, options, device)
        seconds.append(time.perf_counter() - start if name != NO_REPAIR else 0.0)
        reference = Reference(facade.measured.xyz, facade.truth.xyz, _TOLERANCE, on_wall=True)
        surfaces.append(reference.score(added.xyz))
        fresh = added.xyz[reference.new_surface(added.xyz)]
        errors.append(1000 * reference.errors(fresh[reference.in_holes(fresh)]))
        repaired = Cloud.join([facade.measured, added]) if len(added) else facade.measured
        for size, scores in voxels.items():
            scores.append(voxel_score(repaired, facade.truth, size))
    pooled = np.concatenate(errors)
    return Result(
        tuple(np.mean([(s.precision, s.recall, s.f, s.spill) for s in surfaces], axis=0).tolist()),
        tuple(np.percentile(pooled, [50, 95]).tolist()) if len(pooled) else (None, None),
        {size: VoxelScore.mean(scores) for size, scores in voxels.items()},
        float(np.median(seconds)),
    )


def _added(wall: Cloud, name: str, options: Mapping[str, Any], device: str) -> Cloud:
    if name == NO_REPAIR:
        return wall.select(slice(0))
    method = METHODS[name]
    patch = method.fill(wall, method.options(**options), Context(device))
    patch = patch.select(patch.confidence >= method.threshold)
    return Cloud(patch.xyz.astype(np.float32), patch.colour, patch.intensity)
