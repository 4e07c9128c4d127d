"""What is timed, and against what."""

import json
import shutil
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from scanmend.core.bench.speed import peers
from scanmend.core.bench.speed.inputs import Inputs
from scanmend.core.bench.speed.timing import SCANMEND, Timing, best, run_program
from scanmend.core.io import read
from scanmend.core.progress import Progress
from scanmend.core.repair import Mode, repair

_LONGEST_STALL = 0.1
_SMOOTH_FRAME = 1 / 30
_FRAME_NOISE = 1.2
"""Two frames that take the same time may differ by this much between runs."""


def default_repair(inputs: Inputs) -> Iterator[Timing]:
    source, target = inputs.saved("wall.ply", inputs.facade), inputs.folder / "out.ply"
    peer = "Open3D normals, Poisson and sampling"
    theirs = best(partial(run_program, sys.executable, "-m", peers.__name__, source, target), 1)
    work = f"Default repair of {_points(len(inputs.facade))}"
    whole = best(partial(run_program, *_repair_command(inputs, source)))
    yield Timing(f"{work}, whole process", whole, peer, theirs, 1 / 3)
    warm = inputs.settings.apart(warm_repair, source, "auto", inputs.settings.device)
    yield Timing(f"{work}, warm", warm, peer, theirs, 1 / 6)


def commands(inputs: Inputs) -> Iterator[Timing]:
    count = inputs.count(10)
    source, target = inputs.saved("large.ply", inputs.facades(count)), inputs.folder / "copy.ply"
    program = shutil.which("CloudCompare")
    opening = ("-SILENT", "-AUTO_SAVE", "OFF", "-O", "-GLOBAL_SHIFT", "AUTO", source)
    saving = ("-C_EXPORT_FMT", "PLY", "-PLY_EXPORT_FMT", "BINARY_LE", "-SAVE_CLOUDS", "FILE")
    for words, peer_words, action in (
        (("info", source), opening, "open"),
        (("convert", source, target), (*opening, *saving, f'"{target}"'), "open and save"),
    ):
        ours, theirs = best(partial(run_program, *SCANMEND, *words)), None
        if program:
            theirs = best(partial(run_program, program, *peer_words, QT_QPA_PLATFORM="offscreen"))
        work = f"`{words[0]}` on a PLY of {_points(count)}, whole process"
        yield Timing(work, ours, f"CloudCompare's {action}", theirs, 1 / 2)


def reading(inputs: Inputs) -> Iterator[Timing]:
    scan = inputs.facades(inputs.count(2))
    for suffix, peer, bare in (
        ("laz", "`laspy.read`", peers.read_laz),
        ("e57", "pye57's `read_scan_raw`", peers.read_e57),
        ("csv", "`pyarrow.csv.read_csv`", peers.read_text),
    ):
        path = inputs.saved(f"scan.{suffix}", scan)
        ours, theirs = best(partial(read, path)), best(partial(bare, path))
        yield Timing(f"Reading {_points(len(scan))} of {suffix.upper()}", ours, peer, theirs, 1.3)


def object_repair(inputs: Inputs) -> Iterator[Timing]:
    scan, apart = inputs.object(), inputs.settings.apart
    source = inputs.saved("object.ply", scan)
    ours = apart(warm_repair, source, "object", inputs.settings.device)
    work, peer = f"`spcnet` on {_points(len(scan))}, warm", "Open3D normals and Poisson"
    yield Timing(work, ours, peer, apart(warm_poisson, source), 1 / 5)


def start(inputs: Inputs) -> Iterator[Timing]:
    def seconds(what: str) -> float:
        began = time.time()
        return _in_window(what)["ready"] - began

    ours, theirs = (min(seconds(what) for _ in range(3)) for what in ("start", "peer-start"))
    yield Timing("Start to a usable window", ours, "An empty pyvistaqt window", theirs, 1.3)


def panel(inputs: Inputs) -> Iterator[Timing]:
    scan = inputs.long_wall()
    times = _in_window("panel", inputs.saved("long.ply", scan))
    for action in ("panning", "zooming"):
        work = f"A frame while {action} a 100 m wall of {_points(len(scan))} at 5 mm a pixel"
        yield Timing(work, times[action], "30 frames a second", _SMOOTH_FRAME, 1)


def window(inputs: Inputs) -> Iterator[Timing]:
    source, size = inputs.site(2), _points(inputs.count(20))
    times, theirs = _in_window("job", source), _in_window("peer-orbit", source)["frame"]
    peer = "pyvista's `add_points`"
    yield Timing(f"A frame while orbiting {size}", times["frame"], peer, theirs, 1 / 100)
    for step in ("first load", "second load", "repair", "export"):
        work = f"Longest stall during the {step} of {size}"
        yield Timing(work, times[step], "The limit", _LONGEST_STALL, 1)


def large_window(inputs: Inputs) -> Iterator[Timing]:
    small, large = (_in_window("orbit", inputs.site(streets))["frame"] for streets in (2, 10))
    work = f"A frame while orbiting {_points(inputs.count(100))}"
    yield Timing(work, large, f"Itself on {_points(inputs.count(20))}", small, _FRAME_NOISE)


def site(inputs: Inputs) -> Iterator[Timing]:
    seconds = []
    for streets in (1, 10):
        source, size = inputs.site(streets), _points(inputs.count(10 * streets))
        began = time.perf_counter()
        peak = run_program(*_repair_command(inputs, source), watch=True).peak_bytes / 1e9
        seconds.append(time.perf_counter() - began)
        allowed = 2 * source.stat().st_size / 1e9 + 1.5
        work = f"Peak memory in repairing a site of {size}"
        yield Timing(work, peak, "Twice the point data plus 1.5 GB", allowed, 1, "GB")
    against = f"Itself on {_points(inputs.count(10))}"
    yield Timing(f"Repair of a site of {size}", seconds[1], against, seconds[0], 12)


def warm_repair(source: Path, mode: Mode, device: str, progress: Progress) -> float:
    """Seconds for a repair in a process that has done one before."""
    work = partial(repair, read(source), mode=mode, device=device)
    work()
    return best(work)


def warm_poisson(source: Path, progress: Progress) -> float:
    xyz = read(source).xyz
    import open3d  # noqa: F401  Loading it is no part of the time.

    return best(partial(peers.poisson_mesh, xyz), 1)


def _repair_command(inputs: Inputs, source: Path) -> tuple[str | Path, ...]:
    target = inputs.folder / "out.ply"
    return (*SCANMEND, "repair", source, "-o", target, "--device", inputs.settings.device)


def _in_window(what: str, *paths: Path) -> dict[str, float]:
    """The window is timed by a program of its own, since `core` knows nothing of Qt."""
    return json.loads(run_program(sys.executable, "-m", "scanmend.app.timing", what, *paths).output)


def _points(count: int) -> str:
    return f"{count / 1e6:.3g} M points"
