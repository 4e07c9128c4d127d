"""Facade methods scored on walls whose truth is known, each given in its own frame."""

import hashlib
import time
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from scanmend.core.bench import Settings, Table
from scanmend.core.bench.cache import Job, run_jobs
from scanmend.core.cloud import Cloud
from scanmend.core.compare import NO_REPAIR
from scanmend.core.compare.trials import wall_tolerance
from scanmend.core.context import Context
from scanmend.core.methods import METHODS
from scanmend.core.metrics import Reference, VoxelScore, voxel_score
from scanmend.core.progress import Progress, portion
from scanmend.core.simulate.facades import SimulatedFacade

Variant = tuple[str, Mapping[str, Any]]
"""A method's name, or `NO_REPAIR`, and the options that are not its defaults."""
Figures = Sequence[float | None]

VOXEL_HEADINGS = ("Voxel precision %", "Voxel recall %", "F1", "Position RMSE m", "Colour RMSE")
_WEIGHTS = {"partial-conv": ("partial-conv", "structure")}


@dataclass(frozen=True)
class Result:
    """Means over the walls. The defaults are those of a row that was not measured."""

    added: Figures = (None,) * 4
    """Precision, recall, F and spill."""
    errors: Figures = (None,) * 2
    """The median and the 95th percentile, in millimetres, over all the walls' added surface."""
    voxels: Sequence[Figures] = ()
    """The fields of a `VoxelScore` for each size of voxel."""
    seconds: float | None = None
    """Of processor time."""

    def at_voxel(self, number: int = 0) -> Figures:
        return self.voxels[number] if self.voxels else (None,) * len(VOXEL_HEADINGS)


def score_variants(
    walls: Sequence[SimulatedFacade],
    variants: Mapping[str, Variant],
    voxels: Sequence[float],
    settings: Settings,
    progress: Progress,
) -> dict[str, Result]:
    digest = hashlib.sha256(Path(__file__).read_bytes())
    for wall in walls:
        for values in (wall.truth.xyz, wall.truth.colour, wall.hidden):
            digest.update(b"" if values is None else values.tobytes())
    jobs = []
    for number, (name, options) in enumerate(variants.values()):
        step = portion(progress, number / len(variants), (number + 1) / len(variants))
        work = partial(
            settings.apart, measure, walls, name, options, voxels, settings.device, progress=step
        )
        modules = ["core.metrics"]
        inputs: list[object] = [digest.hexdigest(), voxels, name]
        if method := METHODS.get(name):
            modules.append(f"core.{method.module}")
            inputs += [method.options(**options), method.threshold]
        row = name.replace(" ", "-")
        jobs.append(Job(row, work, tuple(modules), _WEIGHTS.get(name, (name,)), inputs))
    found = run_jobs(jobs, settings)
    return {label: Result(*(each or ())) for label, each in zip(variants, found, strict=True)}


def added_surface_table(title: str, results: Mapping[str, Result], note: str) -> Table:
    headings = ("Precision %", "Recall %", "F", "Spill %", "Median mm", "95% mm", "Voxel F1")
    rows = [(name, *r.added, *r.errors, r.at_voxel()[2]) for name, r in results.items()]
    return Table(title, ("Method", *headings), rows, note)


def measure(
    walls: Sequence[SimulatedFacade],
    name: str,
    options: Mapping[str, Any],
    voxels: Sequence[float],
    device: str,
    progress: Progress,
) -> tuple[Any, ...]:
    """The fields of a `Result`."""
    surfaces, errors, seconds, wholes = [], [], [], []
    # So that no wall's time includes loading the method.
    _added(walls[0].measured.select(slice(2000)), name, options, device)
    for number, wall in enumerate(walls):
        progress(number / len(walls), f"Running {name}")
        start = time.process_time()
        added = _added(wall.measured, name, options, device)
        seconds.append(time.process_time() - start if name != NO_REPAIR else 0.0)
        tolerance = wall_tolerance(wall.truth)
        reference = Reference(wall.measured.xyz, wall.truth.xyz, tolerance, on_wall=True)
        surface = reference.score(added.xyz)
        surfaces.append((surface.precision, surface.recall, surface.f, surface.spill))
        fresh = added.xyz[reference.new_surface(added.xyz)]
        errors.append(1000 * reference.errors(fresh[reference.in_holes(fresh)]))
        repaired = Cloud.join([wall.measured, added]) if len(added) else wall.measured
        wholes.append([voxel_score(repaired, wall.truth, size) for size in voxels])
    pooled = np.concatenate(errors)
    return (
        np.mean(surfaces, axis=0).tolist() if name != NO_REPAIR else (None, 0.0, 0.0, 0.0),
        np.percentile(pooled, [50, 95]).tolist() if len(pooled) else (None, None),
        [astuple(VoxelScore.mean(scores)) for scores in zip(*wholes, strict=True)],
        float(np.mean(seconds)),
    )


def _added(wall: Cloud, name: str, options: Mapping[str, Any], device: str) -> Cloud:
    if name == NO_REPAIR:
        return wall.select(slice(0))
    method = METHODS[name]
    patch = method.fill(wall, method.options(**options), Context(device))
    patch = patch.select(patch.confidence >= method.threshold)
    return Cloud(patch.xyz.astype(np.float32), patch.colour, patch.intensity)
