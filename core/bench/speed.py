"""Scanmend's time beside its peers', in one run on one machine."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from scanmend.core.bench import Settings, Table, peers
from scanmend.core.errors import ScanmendError
from scanmend.core.io import read, write
from scanmend.core.progress import Progress
from scanmend.core.repair import repair
from scanmend.core.scan import Scan
from scanmend.core.simulate.facades import simulate_facade

_SCANMEND = (
    sys.executable,
    "-c",
    "import sys; from scanmend.app.cli import main; sys.exit(main())",
)
_CHANNELS = ("red", "green", "blue")
_ORIGIN = (512_300.0, 5_403_200.0, 240.0)

Timing = tuple[str, str, float, float | None, str]
"""The work, the peer, our seconds, the peer's seconds if it is installed, and the target."""


def run(settings: Settings, progress: Progress) -> list[Table]:
    with tempfile.TemporaryDirectory(prefix="scanmend-") as name:
        folder = Path(name)
        progress(0.0, "Making a facade")
        wall = read(settings.data) if settings.data else _facade(settings.small)
        timings = [
            *_repair(wall, folder, settings, progress),
            *_commands(_repeated(wall, 20_000 if settings.small else 10_000_000), folder, progress),
            *_reading(_repeated(wall, 20_000 if settings.small else 2_000_000), folder, progress),
        ]
    rows = [
        (work, peer, ours, theirs, theirs and theirs / ours, target)
        for work, peer, ours, theirs, target in timings
    ]
    note = (
        f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores, "
        f"`--device {settings.device}`. Each time is the best of three runs, Poisson's of one."
    )
    headings = ("Work", "Peer", "Scanmend s", "Peer s", "Times faster", "Target")
    return [Table("Speed", headings, rows, note)]


def warm_repair(source: Path, device: str, progress: Progress) -> float:
    """Seconds for a repair in a process that has done one before."""
    work = partial(repair, read(source), device=device)
    work()
    return _best(work)


def _repair(wall: Scan, folder: Path, settings: Settings, progress: Progress) -> Iterator[Timing]:
    source, target = folder / "wall.ply", folder / "out.ply"
    write(source, wall)
    progress(0.1, "Timing Open3D's Poisson")
    peer = "Open3D normals, Poisson and sampling"
    theirs = _best(_process(sys.executable, "-m", peers.__name__, source, target), runs=1)
    progress(0.3, "Timing the default repair")
    ours = _best(_process(*_SCANMEND, "repair", source, "-o", target, "--device", settings.device))
    work = f"Default repair of {len(wall):,} points"
    yield f"{work}, whole process", peer, ours, theirs, "3"
    yield f"{work}, warm", peer, settings.apart(warm_repair, source, settings.device), theirs, "6"


def _commands(scan: Scan, folder: Path, progress: Progress) -> Iterator[Timing]:
    progress(0.5, "Timing info and convert")
    source, target = folder / "large.ply", folder / "copy.ply"
    write(source, scan)
    program = shutil.which("CloudCompare")
    opening = ("-SILENT", "-AUTO_SAVE", "OFF", "-O", "-GLOBAL_SHIFT", "AUTO", source)
    saving = (
        "-C_EXPORT_FMT",
        "PLY",
        "-PLY_EXPORT_FMT",
        "BINARY_LE",
        "-SAVE_CLOUDS",
        "FILE",
        target.name,
    )
    for words, peer_words, action in (
        (("info", source), opening, "open"),
        (("convert", source, target), opening + saving, "open and save"),
    ):
        yield (
            f"`{words[0]}` on a PLY of {len(scan):,} points, whole process",
            f"CloudCompare, {action}" if program else "CloudCompare is not installed",
            _best(_process(*_SCANMEND, *words)),
            _best(_process(program, *peer_words, folder=folder)) if program else None,
            "2",
        )


def _reading(scan: Scan, folder: Path, progress: Progress) -> Iterator[Timing]:
    for suffix, peer, bare in (
        ("laz", "`laspy.read`", peers.read_laz),
        ("e57", "pye57's `read_scan_raw`", peers.read_e57),
        ("csv", "`pyarrow.csv.read_csv`", peers.read_text),
    ):
        progress(0.8, f"Timing {suffix.upper()}")
        path = folder / f"scan.{suffix}"
        write(path, scan)
        ours, theirs = _best(partial(read, path)), _best(partial(bare, path))
        yield f"Reading {len(scan):,} points of {suffix.upper()}", peer, ours, theirs, "0.77"


def _facade(small: bool) -> Scan:
    wall = (
        simulate_facade(9, 0.05, (6, 4)) if small else simulate_facade(9, 0.03, (36, 26), 0.2)
    ).measured
    assert wall.colour is not None
    fields = dict(zip(_CHANNELS, wall.colour.T.copy(), strict=True))
    return Scan(wall.xyz + np.array(_ORIGIN), fields, _CHANNELS, unit=1.0)


def _repeated(scan: Scan, count: int) -> Scan:
    """`count` points: copies of the scan in a row, to the millimetre."""
    copy, rows = np.divmod(np.arange(count), len(scan))
    xyz = scan.xyz[rows]
    xyz[:, 0] += copy * np.ptp(scan.xyz[:, 0])
    fields = {name: scan.fields[name][rows] for name in scan.colour_fields or ()}
    return Scan(xyz.round(3), fields, scan.colour_fields, scan.colour_full_scale, unit=scan.unit)


def _process(*words: str | Path, folder: Path | None = None) -> Callable[[], None]:
    def start() -> None:
        environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
        done = subprocess.run(words, capture_output=True, cwd=folder, env=environment)
        if done.returncode:
            said = (done.stderr or done.stdout).decode(errors="replace").strip().splitlines()
            raise ScanmendError(
                f"a timed command ended with status {done.returncode}: {''.join(said[-1:])}"
            )

    return start


def _best(work: Callable[[], object], runs: int = 3) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)
