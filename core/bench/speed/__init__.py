"""Scanmend's time beside its peers', in one run on one machine."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from scanmend.core.bench import Settings, Table, hardware
from scanmend.core.bench.cache import Job, run_jobs
from scanmend.core.bench.speed import rows
from scanmend.core.bench.speed.inputs import Inputs
from scanmend.core.bench.speed.timing import Timing
from scanmend.core.errors import ScanmendError
from scanmend.core.progress import Progress

_REPAIR = ("app.cli.repair", "core.facade.structure")
_WINDOW = ("app.timing", *_REPAIR)

# The quickest first. Each row has the modules that its time depends on.
_ROWS: dict[str, tuple[Callable[[Inputs], Iterator[Timing]], tuple[str, ...]]] = {
    "repair": (rows.default_repair, _REPAIR),
    "commands": (rows.commands, ("app.cli.info", "app.cli.convert")),
    "reading": (rows.reading, ("core.io",)),
    "object": (rows.object_repair, ("core.repair", "core.objects.spcnet")),
    "start": (rows.start, _WINDOW),
    "panel": (rows.panel, _WINDOW),
    "window": (rows.window, _WINDOW),
    "window-100": (rows.large_window, _WINDOW),
    "site": (rows.site, _REPAIR),
}


def run(settings: Settings, progress: Progress) -> list[Table]:
    if getattr(sys, "frozen", False):
        raise ScanmendError("the speed suite runs its peers in Python: install Scanmend with pip")
    with tempfile.TemporaryDirectory(prefix="scanmend-") as folder:
        inputs = Inputs(Path(folder), settings)

        def measure(name: str) -> list[Timing]:
            progress(list(_ROWS).index(name) / len(_ROWS), f"Timing {name}")
            return list(_ROWS[name][0](inputs))

        given = hardware(settings), settings.data
        jobs = (
            Job(name, partial(measure, name), modules, ("structure", "spcnet"), given)
            for name, (_, modules) in _ROWS.items()
        )
        results = run_jobs(jobs, settings, carry_on=True)
    lines: list[tuple[str | None, ...]] = []
    for name, result in zip(_ROWS, results, strict=True):
        if isinstance(result, list):
            lines += [(f"`{name}`", *Timing(*each).cells()) for each in result]
        else:
            reason = f"Failed: {result}" if isinstance(result, ScanmendError) else "Not measured"
            lines.append((f"`{name}`", reason, *[None] * 6))
    headings = ("Row", "Work", "Scanmend", "Against", "Theirs", "Result", "Target", "Met")
    return [Table("Times", headings, lines, hardware(settings))]
