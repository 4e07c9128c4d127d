"""`scanmend --self-test`: whether this installation works, tried on scans that it makes itself."""

import logging
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from scanmend.app.display import check_display
from scanmend.app.worker import Failure, disposable_workers
from scanmend.core.errors import ScanmendError
from scanmend.core.io import FORMATS, read, write
from scanmend.core.methods import METHODS, Kind
from scanmend.core.progress import Progress
from scanmend.core.repair import repair
from scanmend.core.scan import Scan

Scans = dict[Kind, Scan]

_log = logging.getLogger(__name__)


def self_test(parts: Sequence[str]) -> int:
    """Print a line for each part, and give the exit status."""
    checks: dict[str, Callable[[Scans, Path], str]] = {
        "formats": _formats,
        "methods": _methods,
        "window": _window,
    }
    scans, status = _scans(), 0
    with tempfile.TemporaryDirectory(prefix="scanmend-", ignore_cleanup_errors=True) as folder:
        for name in parts:
            start = time.perf_counter()
            try:
                outcome = f"ok: {checks[name](scans, Path(folder))}"
            except Exception as error:
                _log.exception("The self-test's %s failed", name)
                outcome, status = f"FAILED: {Failure.of(error).message}", 1
            print(f"{name:8}{time.perf_counter() - start:5.1f} s  {outcome}", flush=True)
    return status


def _require(condition: object, failure: str) -> None:
    if not condition:
        raise ScanmendError(failure)


def _scans() -> Scans:
    from scanmend.core.simulate.dice import Dice
    from scanmend.core.simulate.facades import simulate_facade
    from scanmend.core.simulate.objects import make_object, scan_object

    wall = simulate_facade(14, 0.07, (14, 9), hidden_share=0.25).measured
    assert wall.colour is not None
    channels = ("red", "green", "blue")
    colour = dict(zip(channels, wall.colour.T.copy(), strict=True))
    dice = Dice(0)
    chair = scan_object(make_object(dice, "chair"), dice)
    return {
        "facade": Scan(wall.xyz.astype(np.float64), colour, channels, unit=1.0),
        "object": Scan(chair.xyz.astype(np.float64), unit=1.0),
    }


def _formats(scans: Scans, folder: Path) -> str:
    from pyproj import CRS

    wall = scans["facade"]
    xyz = (wall.xyz + np.array([512_300, 5_403_200, 240])).round(4)
    scan = replace(wall, xyz=xyz, crs=CRS(25832).to_wkt())
    suffixes = [suffix for each in FORMATS if each.writable for suffix in each.extensions]
    for suffix in suffixes:
        write(folder / f"scan{suffix}", scan)
        back = read(folder / f"scan{suffix}")
        same = np.allclose(back.xyz, xyz, 0, 1e-6) and np.array_equal(back.colour, scan.colour)  # type: ignore[arg-type]
        _require(same, f"{suffix} did not come back as it was written")
    for each in FORMATS:
        _require(each.reader.read, f"{each.name} has no reader")
    (folder / "mesh.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    _require(len(read(folder / "mesh.obj")) > 3, "a mesh was not sampled")
    return " ".join([*suffixes, ".obj"])


def _methods(scans: Scans, folder: Path) -> str:
    with disposable_workers() as run:
        # As in the window, torch and Open3D never share a process.
        for library in sorted({method.library for method in METHODS.values()}):
            run(_repair_with_each, library, scans)
    return " ".join(METHODS)


def _repair_with_each(library: str, scans: Scans, progress: Progress) -> None:
    for method in METHODS.values():
        if method.library == library:
            kind = method.kinds[-1]
            patch = repair(scans[kind], method.name, mode=kind, progress=progress).patch
            _require(len(patch) and np.isfinite(patch.xyz).all(), f"{method.name} added nothing")


def _window(scans: Scans, folder: Path) -> str:
    check_display()
    from scanmend.app.gui.commands.files import open_paths
    from scanmend.app.gui.driving import driven_window, wait_for

    said = []
    with driven_window(folder / "home") as window:
        failures: list[Failure] = []
        window.jobs.failed.connect(failures.append)

        def finish() -> None:
            wait_for(window, lambda: failures or window.settled)
            _require(not failures, " ".join(failure.message for failure in failures))

        for kind, scan in scans.items():
            write(folder / f"{kind}.ply", scan)
            window.session.close()
            window.session.settle()
            open_paths(window, [folder / f"{kind}.ply"])
            finish()
            opened = window.session.is_open and window.session.work.site.kind == kind
            _require(opened, f"the {kind} did not open as one")
            window.action["repair"].trigger()
            finish()
            added = sum(len(fill.patch) for fill in window.session.work.fills)
            _require(added, f"the {kind} was not repaired")
            said.append(f"{kind} by {window.session.method}, {added:,} points")
        return "; ".join([*said, window.workspace.linked.views[0].canvas.gl_renderer])
