"""Project files: a ZIP of one JSON document and the added points' arrays, with no pickle."""

import hashlib
import json
import os
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from scanmend.core.atomic import replacing
from scanmend.core.context import Mark
from scanmend.core.errors import ReadError
from scanmend.core.facade.frame import Facade
from scanmend.core.patch import Patch
from scanmend.core.progress import Progress, silent
from scanmend.core.repair import Mode
from scanmend.core.review.fills import Fill
from scanmend.core.review.measure import Measurement, Spot
from scanmend.core.review.prepared import prepare
from scanmend.core.review.work import Work
from scanmend.core.scan import Scan
from scanmend.core.site.working import Box, WorkingCopy

SUFFIX = ".scanmend"
VERSION = 1
_DOCUMENT = "project.json"


@dataclass(frozen=True)
class ScanFile:
    """A source file, and how it is to be read and placed."""

    path: Path
    sha256: str = ""
    """Empty until it has been read."""
    unit: float | None = None
    up: Literal["y", "z"] | None = None
    columns: tuple[str, ...] | None = None
    transform: tuple[tuple[float, ...], ...] | None = None
    """The 4×4 matrix of a registration that the user accepted."""


@dataclass(frozen=True, eq=False)
class SavedFill:
    patch: Patch
    erased: np.ndarray
    facade: int
    method: str
    options: Mapping[str, Any]
    threshold: float | None


@dataclass(frozen=True, eq=False)
class Project:
    files: tuple[ScanFile, ...]
    mode: Mode
    working: WorkingCopy
    facades: tuple[Facade, ...]
    fills: tuple[SavedFill, ...]
    threshold: float
    decisions: Mapping[int, float]
    marks: tuple[tuple[int, Mark], ...]
    measurements: tuple[Measurement, ...]
    corrections: int
    view: Mapping[str, Any]
    """The cameras and whatever else the window wants back, as JSON values."""

    def restore(self, scan: Scan, progress: Progress = silent) -> Work:
        """The work as it was saved, given the scan that its files hold."""
        prepared = prepare(scan, self.mode, self.working, self.facades, progress=progress)
        fills = tuple(
            replace(
                Fill.of(prepared.site, f.patch, f.facade, f.method, f.options, f.threshold),
                erased=f.erased,
            )
            for f in self.fills
        )
        rest = self.threshold, self.decisions, self.marks, self.measurements, self.corrections
        return Work(prepared, self.facades, fills, *rest)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def save_project(
    path: Path,
    files: Sequence[ScanFile],
    work: Work,
    view: Mapping[str, Any],
    *,
    progress: Progress = silent,
) -> None:
    """The file appears whole or not at all."""
    document = {
        "version": VERSION,
        "files": [
            asdict(file) | {"path": str(file.path), "relative": _relative(file.path, path.parent)}
            for file in files
        ],
        "mode": work.prepared.mode,
        "working": asdict(work.prepared.working),
        "facades": [asdict(facade) for facade in work.facades],
        "fills": [
            {"facade": f.facade, "method": f.method, "options": f.options, "threshold": f.threshold}
            for f in work.fills
        ],
        "threshold": work.threshold,
        "decisions": list(work.decisions.items()),
        "marks": [(facade, asdict(mark)) for facade, mark in work.marks],
        "measurements": [(asdict(each.start), asdict(each.end)) for each in work.measurements],
        "corrections": work.corrections,
        "view": view,
    }
    inputs = [file.path for file in files]
    with replacing(path, inputs) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr(_DOCUMENT, json.dumps(document, indent=1, default=np.generic.item))
        for number, fill in enumerate(work.fills):
            for name, values in (fill.patch.columns() | {"erased": fill.erased}).items():
                progress(number / len(work.fills), f"Saving {path.name}")
                with archive.open(f"fills/{number}/{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, values, allow_pickle=False)


def load_project(path: Path, *, progress: Progress = silent) -> Project:
    progress(0.0, f"Reading {path.name}")
    try:
        with zipfile.ZipFile(path) as archive:
            document = _frozen(json.loads(archive.read(_DOCUMENT)))
            if document["version"] > VERSION:
                raise ReadError(f"{path.name}: a newer Scanmend saved it; update Scanmend")
            fills = [_fill(archive, *each) for each in enumerate(document["fills"])]
        return _project(document, tuple(fills), path.parent)
    except OSError as error:
        raise ReadError(f"{path}: cannot be opened: {error.strerror}; check the path") from error
    except (zipfile.BadZipFile, EOFError, LookupError, TypeError, ValueError) as error:
        message = f"{path.name}: it is damaged or is not a Scanmend project; use another copy"
        raise ReadError(message) from error


def box_from(saved: Mapping[str, Any] | None) -> Box | None:
    return Box(**saved) if saved else None


def _project(document: dict[str, Any], fills: tuple[SavedFill, ...], folder: Path) -> Project:
    working = document["working"]
    return Project(
        tuple(_file(each, folder) for each in document["files"]),
        document["mode"],
        WorkingCopy(**working | {"box": box_from(working["box"])}),
        tuple(Facade(**each) for each in document["facades"]),
        fills,
        float(document["threshold"]),
        dict(document["decisions"]),
        tuple((facade, Mark(**mark)) for facade, mark in document["marks"]),
        tuple(Measurement(Spot(**a), Spot(**b)) for a, b in document["measurements"]),
        document["corrections"],
        document["view"],
    )


def _file(saved: dict[str, Any], folder: Path) -> ScanFile:
    """Beside the project first, so that a job's folder can be moved or copied whole."""
    beside = (folder / saved.pop("relative")).resolve()
    recorded = Path(saved.pop("path"))
    return ScanFile(beside if beside.is_file() else recorded, **saved)


def _fill(archive: zipfile.ZipFile, number: int, saved: dict[str, Any]) -> SavedFill:
    columns = {}
    for name in archive.namelist():
        if name.startswith(f"fills/{number}/"):
            with archive.open(name) as member:
                columns[Path(name).stem] = np.load(member, allow_pickle=False)
    if len({len(values) for values in columns.values()}) != 1:
        raise ValueError("a fill's arrays differ in length")
    erased = columns.pop("erased")
    return SavedFill(Patch(**columns), erased, **saved)


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # On another Windows drive.
        return path.name


def _frozen(value: Any) -> Any:
    """JSON's lists as the tuples that they were."""
    if isinstance(value, dict):
        return {key: _frozen(each) for key, each in value.items()}
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
