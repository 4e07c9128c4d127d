"""Several methods' results on one trial, as they come in."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from scanmend.app.gui.model import inks
from scanmend.app.gui.model.inks import Ramp
from scanmend.app.gui.model.scene import Errors, Scene
from scanmend.app.gui.model.tasks import read_file
from scanmend.core.progress import Progress
from scanmend.core.project import ScanFile
from scanmend.core.review.blocks import Blocks
from scanmend.core.review.fills import Fill, fills_of
from scanmend.core.review.work import Work
from scanmend.core.scan import Scan
from scanmend.core.units import round_step

if TYPE_CHECKING:
    from scanmend.core.compare import Row, Trial

Judge = Literal["eye", "check", "truth"]
MOST_SHOWN = 4


@dataclass(frozen=True, eq=False)
class Result:
    row: "Row"
    fills: tuple[Fill, ...] = ()
    errors: Errors | None = None


@dataclass(eq=False)
class Comparison:
    began_on: Work
    trial: "Trial"
    blank: Work
    """What the methods were given, with nothing added."""
    waiting: list[str]
    results: dict[str, Result] = field(default_factory=dict)
    shown: list[str] = field(default_factory=list)
    heat_map: bool = False
    _works: dict[str, Work] = field(default_factory=dict)

    def fits(self, work: Work) -> bool:
        return (work.prepared, work.facades) == (self.began_on.prepared, self.began_on.facades)

    def add(self, result: Result) -> None:
        name, repair = result.row.method, result.row.repair
        self.results[name] = result
        if not result.row.error:
            self._works[name] = self.blank.repaired(result.fills, repair.threshold if repair else 0)
        if repair and len(self.shown) < 2:
            self.shown.append(name)

    def show(self, name: str, shown: bool) -> None:
        """One too many takes the place of the one shown longest."""
        others = [each for each in self.shown if each != name]
        self.shown = [*others, name][-MOST_SHOWN:] if shown else others

    def scenes(self, style: Scene) -> dict[str, Scene]:
        style = replace(style, selected=(), colouring="error" if self.heat_map else style.colouring)
        results = {name: self.results[name] for name in self.shown}
        return {
            result.row.title: replace(style, work=self._works[name], errors=result.errors)
            for name, result in results.items()
        }


def make_trial(
    work: Work, scan: Scan, judge: Judge, truth: ScanFile | None, *, progress: Progress
) -> tuple["Trial", Work]:
    from scanmend.core import compare

    prepared = work.prepared
    if truth:
        complete = read_file(truth, progress=progress)[1]
        complete = replace(complete, unit=complete.unit or scan.unit)
        trial = compare.truth_trial(work.site, complete, progress=progress)
    elif judge == "check":
        added = work.added()
        trial = compare.hidden_trial(work.site, added if len(added) else None, progress=progress)
        prepared = replace(prepared, site=trial.site, measured=Blocks.of(trial.site.cloud))
    else:
        trial = compare.plain_trial(work.site)
    return trial, Work(prepared, work.facades)


def run_on_trial(
    trial: "Trial", name: str, options: Mapping[str, Any], device: str, *, progress: Progress
) -> Result:
    from scanmend.core.compare import run_method

    row = run_method(trial, name, options, device=device, progress=progress)
    if row.repair is None:
        return Result(row)
    patch, fills = row.repair.patch, fills_of(row.repair, trial.site)
    if row.errors is None:
        return Result(row, fills)
    millimetres = np.full(len(patch), np.nan, np.float32)
    millimetres[patch.confidence >= row.repair.threshold] = row.errors
    # One scale for every method, with the tolerance near its middle.
    worst = round_step(2500 * max(part.tolerance for part in trial.parts))
    by_facade = {fill.facade: millimetres[patch.facade == fill.facade] for fill in fills}
    return Result(row, fills, Errors(by_facade, Ramp("Error (mm)", 0, worst, inks.GOOD_TO_BAD)))
