"""Moving one of a site's scans onto the others: what the worker does for the dialog."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from scanmend.app.gui.model.tasks import read_file, site_scan
from scanmend.core.patch import Patch
from scanmend.core.progress import Progress, portion
from scanmend.core.project import ScanFile
from scanmend.core.review.fills import OBJECT, Fill
from scanmend.core.review.prepared import prepare
from scanmend.core.review.work import Work
from scanmend.core.scan import Scan
from scanmend.core.site.working import WorkingCopy

if TYPE_CHECKING:
    from scanmend.core.site.registration import Registration

_MOST_PREVIEWED = 2_000_000


@dataclass(frozen=True, eq=False)
class Half:
    """The scans that stay, or the one that moves."""

    scan: Scan
    work: Work


def split(files: Sequence[ScanFile], moving: int, *, progress: Progress) -> tuple[Half, Half]:
    """The scans that stay, as they are placed now, and the moving one as its file holds it."""
    scans = [
        read_file(file, progress=portion(progress, n / len(files), (n + 1) / len(files)))[1]
        for n, file in enumerate(files)
    ]
    alone = scans.pop(moving)
    fixed = site_scan([*files[:moving], *files[moving + 1 :]], scans)
    first, second = (
        Half(scan, Work.of(prepare(scan, "object", WorkingCopy()))) for scan in (fixed, alone)
    )
    return first, second


def align(
    fixed: Half, moving: Half, pairs: np.ndarray | None, *, progress: Progress
) -> tuple["Registration", Fill]:
    """The registration, and the moved scan as points to draw over the fixed one."""
    from scanmend.core.site.registration import register

    found = register(fixed.scan, moving.scan, pairs, progress=progress)
    moved = found.apply(moving.scan.xyz[:: 1 + len(moving.scan) // _MOST_PREVIEWED])
    return found, Fill.of(fixed.work.site, Patch.of(moved, 1.0), OBJECT, "", {})


def with_scan_moved(files: Sequence[ScanFile], index: int, by: np.ndarray) -> list[ScanFile]:
    transform = tuple(map(tuple, by.tolist()))
    return [
        replace(file, transform=transform) if n == index else file for n, file in enumerate(files)
    ]
