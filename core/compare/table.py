"""A comparison's rows as a table, for the window, the terminal and a spreadsheet."""

import csv
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

from scanmend.core.atomic import replacing
from scanmend.core.compare.rows import Row


@dataclass(frozen=True)
class Column:
    key: str
    title: str
    help: str
    digits: int
    value: Callable[[Row], float | None]
    """For sorting; None where the row has none."""
    higher_is_better: bool | None = None

    def text(self, row: Row) -> str:
        value = self.value(row)
        return "" if value is None else f"{value:,.{self.digits}f}"


def _score(path: str, scale: float = 1) -> Callable[[Row], float | None]:
    def value(row: Row) -> float | None:
        holder = attrgetter(path.split(".")[0])(row.scores) if row.scores else None
        found = None if holder is None else attrgetter(path)(row.scores)
        return None if found is None else scale * found

    return value


def _precision(row: Row) -> float | None:
    return row.scores.surface.precision if row.scores and row.scores.surface.judged else None


def _spill(row: Row) -> float | None:
    return row.scores.surface.spill if row.scores and row.scores.voxels else None


def _added(row: Row) -> int | None:
    if row.repair is None:
        return None if row.error else 0
    return int((row.repair.patch.confidence >= row.repair.threshold).sum())


def _area(row: Row) -> float | None:
    if row.repair is None:
        return _added(row)
    patch = row.repair.patch
    return float(patch.area[patch.confidence >= row.repair.threshold].sum())


_COLUMNS = (
    Column(
        "precision", "Precision %", "Surface added in the holes that is right", 1, _precision, True
    ),
    Column(
        "recall", "Recall %", "Missing surface that was restored", 1, _score("surface.recall"), True
    ),
    Column("f", "F", "The harmonic mean of precision and recall", 1, _score("surface.f"), True),
    Column(
        "median_mm",
        "Median mm",
        "Half of the added surface is this close to the truth",
        1,
        _score("median_mm"),
        False,
    ),
    Column(
        "p95_mm",
        "95% mm",
        "95% of the added surface is this close to the truth",
        1,
        _score("p95_mm"),
        False,
    ),
    Column(
        "spill",
        "Spill %",
        "Surface added where none belongs, as a share of the true surface",
        1,
        _spill,
        False,
    ),
    Column(
        "voxel_precision",
        "Voxel P %",
        "Voxel precision of the whole cloud",
        1,
        _score("voxels.precision"),
        True,
    ),
    Column(
        "voxel_recall",
        "Voxel R %",
        "Voxel recall of the whole cloud",
        1,
        _score("voxels.recall"),
        True,
    ),
    Column("voxel_f1", "Voxel F1", "Voxel F1 of the whole cloud", 1, _score("voxels.f1"), True),
    Column(
        "position_rmse_mm",
        "RMSE mm",
        "Position RMSE over common voxels",
        1,
        _score("voxels.position_rmse", 1000),
        False,
    ),
    Column(
        "colour_rmse",
        "Colour RMSE",
        "Colour RMSE over common voxels, 0 to 1",
        3,
        _score("voxels.colour_rmse"),
        False,
    ),
    Column(
        "chamfer_mm",
        "Chamfer mm",
        "Mean distance between the whole cloud and the truth",
        1,
        _score("chamfer_mm"),
        False,
    ),
    Column("points", "Points", "Points added", 0, _added),
    Column("area_m2", "Area m²", "Surface added", 2, _area),
    Column(
        "seconds",
        "Seconds",
        "Time to repair, with the loading of the method",
        1,
        lambda row: row.repair.seconds if row.repair else None,
        False,
    ),
)


def columns(rows: Sequence[Row]) -> list[Column]:
    """The columns in which some row has a value, the added surface's first."""
    return [each for each in _COLUMNS if any(each.value(row) is not None for row in rows)]


def as_text(rows: Sequence[Row]) -> str:
    shown = columns(rows)
    lines = [["Method", *(column.title for column in shown)]]
    lines += [[row.method, *(column.text(row) or "-" for column in shown)] for row in rows]
    first, *widths = (max(map(len, cells)) for cells in zip(*lines, strict=True))
    reasons = [None, *(row.error for row in rows)]
    return "\n".join(
        "  ".join(
            [
                name.ljust(first),
                *([f"failed: {reason}"] if reason else map(str.rjust, cells, widths)),
            ]
        )
        for (name, *cells), reason in zip(lines, reasons, strict=True)
    )


def write_csv(
    path: Path, rows: Sequence[Row], scan_name: str = "", inputs: Iterable[Path | None] = ()
) -> None:
    shown = columns(rows)
    # The byte order mark makes Excel read the file as UTF-8.
    with (
        replacing(path, inputs) as temporary,
        temporary.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        table = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        table.writerow(["scan", "method", *(column.key for column in shown), "failure"])
        for row in rows:
            values = ((column.value(row), column.digits) for column in shown)
            numbers = [
                "" if value is None else round(value, digits + 2) for value, digits in values
            ]
            table.writerow([_inert(scan_name), row.method, *numbers, _inert(row.error or "")])


def _inert(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
