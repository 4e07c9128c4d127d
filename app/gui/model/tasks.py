"""What the window has its worker processes do: thin calls into `core`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from scanmend.core import io
from scanmend.core.atomic import check_destination
from scanmend.core.errors import ReadError, ScanmendError
from scanmend.core.facade.frame import Facade
from scanmend.core.limits import check_repairable
from scanmend.core.methods import METHODS
from scanmend.core.progress import Progress, portion
from scanmend.core.project import Project, ScanFile, sha256_of
from scanmend.core.repair import Mode, Site, repair_site
from scanmend.core.review.fills import Fill, fills_of
from scanmend.core.review.prepared import prepare
from scanmend.core.review.work import Work
from scanmend.core.scan import Scan
from scanmend.core.site.working import WorkingCopy


class FileTrouble(ScanmendError):
    """Which of several files an error is about, so that the window can ask about that one."""

    def __init__(self, position: int, cause: ScanmendError) -> None:
        super().__init__(position, cause)
        self.position, self.cause = position, cause

    def __str__(self) -> str:
        return str(self.cause)


class SourceError(ReadError):
    """A project's source file has moved or changed."""


@dataclass(frozen=True, eq=False)
class Opened:
    files: tuple[ScanFile, ...]
    scan: Scan
    work: Work


@dataclass(frozen=True, eq=False)
class Repaired:
    fills: tuple[Fill, ...]
    threshold: float
    method: str
    device: str
    seconds: float
    notes: tuple[str, ...]


def warm_up(*, progress: Progress) -> str:
    """Load the networks' library before it is needed, and say which device it would choose."""
    from scanmend.core.nets.device import choose_device

    return choose_device().type


def write_sample(name: str, path: Path, *, progress: Progress) -> None:
    from scanmend.core.simulate.samples import make_sample

    progress(0.0, "Simulating the scan")
    io.write(path, make_sample(name))


def read_file(file: ScanFile, *, progress: Progress) -> tuple[ScanFile, Scan]:
    """The scan, and its file with the hash. One that already has a hash must still match it."""
    if file.sha256 and not file.path.is_file():
        raise SourceError(f"{file.path} has been moved, renamed or deleted.")
    if file.sha256 and sha256_of(file.path) != file.sha256:
        raise SourceError(
            f"{file.path} has changed, or is not the scan that this work was done on."
        )
    scan = io.read(file.path, unit=file.unit, up=file.up, columns=file.columns, progress=progress)
    return replace(file, sha256=file.sha256 or sha256_of(file.path)), scan


def open_files(
    files: Sequence[ScanFile], mode: Mode, project: Project | None, *, progress: Progress
) -> Opened:
    read = []
    for position, file in enumerate(files):
        share = portion(progress, 0.5 * position / len(files), 0.5 * (position + 1) / len(files))
        try:
            read.append(read_file(file, progress=share))
            check_repairable(read[-1][1], mode)
        except ScanmendError as error:
            raise FileTrouble(position, error) from error
    files, scans = zip(*read, strict=True)
    scan = site_scan(files, scans)
    rest = portion(progress, 0.5, 1)
    if project:
        return Opened(files, scan, project.restore(scan, rest))
    return Opened(files, scan, Work.of(prepare(scan, mode, WorkingCopy(), progress=rest)))


def site_scan(files: Sequence[ScanFile], scans: Sequence[Scan]) -> Scan:
    transforms = [np.array(file.transform) if file.transform else None for file in files]
    if len(scans) == 1 and transforms[0] is None:
        return scans[0]
    from scanmend.core.site.merging import merge

    return merge(scans, transforms)


def measure_missing(site: Site, index: int, *, progress: Progress) -> float:
    from scanmend.core.site.editing import missing_share

    return missing_share(site, index)


def find_wall(site: Site, line: np.ndarray, *, progress: Progress) -> Facade:
    from scanmend.core.site.editing import facade_from_line

    return facade_from_line(site, *line.tolist())


def run_repair(
    work: Work,
    method: str,
    options: Mapping[str, Any],
    device: str,
    *,
    progress: Progress,
) -> Repaired:
    site = work.site
    marks = {index: work.marks_on(index) for index in range(len(work.facades))}
    result = repair_site(site, method, options, device=device, marks=marks, progress=progress)
    fills = fills_of(result, site)
    return Repaired(
        fills, result.threshold, result.method, result.device, result.seconds, result.notes
    )


def export(
    path: Path,
    scan: Scan,
    work: Work,
    added_only: bool,
    inputs: Sequence[Path],
    *,
    progress: Progress,
) -> tuple[int, list[str]]:
    """The number of added points, and what the format left out."""
    added = work.added()
    notes = io.write(path, scan, added, added_only=added_only, inputs=inputs, progress=progress)
    return len(added), notes


def export_orthoimages(
    path: Path,
    scan: Scan,
    work: Work,
    facade: int,
    pixel: float,
    layers: Sequence[str],
    *,
    progress: Progress,
) -> list[Path]:
    from scanmend.core.deliver.ortho import write_orthoimages

    added = work.added()
    return write_orthoimages(path, scan, work.site, facade, added, pixel, layers, progress=progress)


def export_report(
    path: Path,
    scan: Scan,
    files: Sequence[ScanFile],
    work: Work,
    check: bool,
    device: str,
    *,
    progress: Progress,
) -> None:
    from scanmend.core.report import check_accuracy, write_report

    hashes = {file.path: file.sha256 for file in files}
    check_destination(path, hashes)
    site, added = work.site, work.added()
    used = [fill for fill in work.active_fills if fill.method in METHODS and work.kept(fill).any()]
    methods = {fill.method: METHODS[fill.method].options(**fill.options) for fill in used}
    accuracy, rest = None, progress
    if check and methods:
        step, rest = portion(progress, 0, 0.7), portion(progress, 0.7, 1)
        accuracy = check_accuracy(site, added, methods, work.threshold, device, progress=step)
    settings = methods, work.threshold, accuracy, hashes, work.corrections
    write_report(path, scan, site, added, *settings, progress=rest)
