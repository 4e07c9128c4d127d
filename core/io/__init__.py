"""Scan files: `read` and `write` serve every format in `FORMATS`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from scanmend.core.atomic import check_destination, replacing
from scanmend.core.errors import ReadError
from scanmend.core.io.export import Export
from scanmend.core.io.formats import FORMATS, Format, format_to_read, format_to_write
from scanmend.core.io.request import COLUMN_ROLES, ColumnsError, Request
from scanmend.core.io.settle import settle
from scanmend.core.limits import UnitError
from scanmend.core.patch import Patch
from scanmend.core.progress import Progress, silent
from scanmend.core.scan import Scan
from scanmend.core.units import UNIT_NAMES, UNITS

__all__ = [
    "COLUMN_ROLES",
    "FORMATS",
    "UNITS",
    "UNIT_NAMES",
    "ColumnsError",
    "Format",
    "UnitError",
    "check_writable",
    "read",
    "scans_in",
    "write",
]


def read(
    path: Path | str,
    *,
    unit: str | float | None = None,
    up: Literal["y", "z"] | None = None,
    columns: Sequence[str] | None = None,
    progress: Progress = silent,
) -> Scan:
    """Every valid point of a file, in the file's own coordinates, unit and order.

    `unit` is a key of `UNITS` or metres per unit, for a file whose CRS gives none. `columns` has
    one of `COLUMN_ROLES`, or a field name, for each column of a text file.

        scan = read("wall.csv", unit="mm", columns=["keep", "y", "x", "z"])
        scan.xyz  # (N, 3) float64
    """
    request = Request(Path(path), columns, progress)
    metres = UNITS.get(unit, 0.0) if isinstance(unit, str) else unit
    if metres is not None and not metres > 0:
        raise request.error(f"{unit!r} is not a unit", f"choose {', '.join(UNITS)}")
    try:
        chosen = format_to_read(request.path)
        request.report(0.0)
        # Damaged numbers overflow quietly, and `settle` drops the points that they spoil.
        with np.errstate(all="ignore"):
            return settle(chosen.reader.read(request), request, metres, up)
    except OSError as error:
        cause = "it is a folder" if request.path.is_dir() else error.strerror or str(error)
        raise ReadError(f"{path}: cannot be opened: {cause}; check the path") from error
    except MemoryError as error:
        raise request.error("it does not fit in memory", "split the file") from error


def write(
    path: Path | str,
    scan: Scan,
    patch: Patch | None = None,
    *,
    added_only: bool = False,
    inputs: Iterable[Path] = (),
    progress: Progress = silent,
) -> list[str]:
    """Write the scan's points, then the patch's, and return notes on what the format left out.

    The extension picks the format. The file appears whole or not at all, and never in place of
    the scan's source or of one of `inputs`.

        notes = write("repaired.laz", scan, repair(scan).added)
    """
    path = Path(path)
    chosen = format_to_write(path)
    with replacing(path, [scan.source, *inputs]) as temporary:
        export = Export(path, scan, patch, added_only, progress)
        notes: list[str] = chosen.writer.write(temporary, export)
    return [f"{path.name}: {note}" for note in notes]


def check_writable(path: Path | str, inputs: Iterable[Path] = ()) -> None:
    """Raise now, before long work, the `WriteError` that `write` would raise for this path."""
    format_to_write(Path(path))
    check_destination(Path(path), inputs)


def scans_in(folder: Path) -> list[Path]:
    """The files of a folder that have a scan's extension, in order; at least one."""
    extensions = {extension for each in FORMATS for extension in each.extensions}
    paths = sorted(path for path in folder.glob("*") if path.suffix.lower() in extensions)
    if not paths:
        raise ReadError(f"{folder}: there are no scans in it; name a folder of scans")
    return paths
