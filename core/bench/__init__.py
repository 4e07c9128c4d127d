"""Benchmarks. A suite is a module with `run(settings, progress) -> list[Table]`."""

import os
import platform
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from scanmend.core.progress import Progress, silent

SUITES = {
    "facades": "the facade paper's tables, on simulated facades",
    "scans": "every facade method on a folder of your own well-measured scans",
    "shapenet": "the SPCNet paper's tables, on the ShapeNet-Part files in DATA",
    "sites": "finding facades, lines of sight and curved walls, on simulated sites",
    "speed": "repair, files and the window beside their peers",
    "structure": "the structure method's parts, confidence and restraint",
}


def _run_here(function: Callable[..., Any], *arguments: Any, progress: Progress = silent) -> Any:
    return function(*arguments, progress=progress)


@dataclass(frozen=True)
class Settings:
    small: bool = False
    """A tiny run, which shows that the suite works and measures nothing worth keeping."""
    device: str = "auto"
    data: Path | None = None
    weights: Path | None = None
    """In place of those that the suite would load."""
    rows: Sequence[str] = ()
    """The only rows to measure, in a suite that keeps its rows. If empty: all that are not kept."""
    cache: Path | None = None
    """The folder in which such a suite keeps them."""
    apart: Callable[..., Any] = _run_here
    """Calls `function(*arguments, progress=...)`; the command does so in a fresh process."""


@dataclass(frozen=True)
class Table:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str | float | None]]
    note: str = ""
    figures: Mapping[str, Any] = field(default_factory=dict)
    """Headline results, which `--json` prints at its top level."""

    def markdown(self) -> str:
        rule = ["---:" if _is_numeric(column) else "---" for column in zip(*self.rows, strict=True)]
        lines = [self.headings, rule, *([_cell(value) for value in row] for row in self.rows)]
        table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return "\n\n".join(filter(None, [f"### {self.title}", table, self.note]))


def run_suite(name: str, settings: Settings, progress: Progress = silent) -> list[Table]:
    return import_module(f"{__name__}.{name}").run(settings, progress)


def hardware(settings: Settings) -> str:
    """A sentence for a table of times."""
    import psutil

    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores, "
        f"{memory:.0f} GB, `--device {settings.device}`."
    )


def _is_numeric(column: Sequence[str | float | None]) -> bool:
    return not any(isinstance(value, str) for value in column)


def _cell(value: str | float | None) -> str:
    if value is None or value != value:
        return "–"
    if isinstance(value, str):
        return value.replace("|", "\\|")
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:,.1f}" if abs(value) >= 10 or not value else f"{value:#.3g}"
