"""The window's part of `scanmend bench speed`.

`python -m scanmend.app.timing WHAT [SCAN]` prints seconds as JSON. Each measurement imports only
what it needs, since starting is one of the things that are timed.
"""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from scanmend.core.errors import ScanmendError

if TYPE_CHECKING:
    from scanmend.app.gui.window import Window

Times = dict[str, float]

_FRAMES = 40
_PANEL_PIXEL = 0.005
_PEER_SIZE = (600, 780)
"""About that of the window's 3D view."""


def start() -> Times:
    with _window() as window:
        return _ready(window)


def peer_start() -> Times:
    return _ready(_plain_view())


def orbit(path: Path) -> Times:
    with _window(path) as window:
        return {"frame": _orbit(window)}


def peer_orbit(path: Path) -> Times:
    from scanmend.core.io import read

    scan, view = read(path), _plain_view()
    QTest.qWaitForWindowExposed(view)
    view.add_points((scan.xyz - scan.xyz[0]).astype("float32"), scalars=scan.colour, rgb=True)

    def turn(number: int) -> None:
        view.camera.azimuth += 2
        view.update()

    _frame(turn, 1, view)  # The first one also uploads the points.
    return {"frame": _frame(turn, 1, view)}


def job(path: Path) -> Times:
    """An orbit's frame, and the event loop's longest stall in each step of a whole job."""
    from scanmend.app.gui.commands.files import open_paths
    from scanmend.app.gui.model import tasks

    with _window() as window, tempfile.TemporaryDirectory(dir=path.parent) as folder:
        session = window.session

        def export() -> None:
            given = Path(folder) / "out.ply", session.scan, session.work, False, [path]
            window.jobs.start("files", tasks.export, *given, title="Exporting")

        return {
            "first load": _longest_stall(window, lambda: open_paths(window, [path])),
            "second load": _longest_stall(window, lambda: open_paths(window, [path])),
            "frame": _orbit(window),
            "repair": _longest_stall(window, window.action["repair"].trigger),
            "export": _longest_stall(window, export),
        }


def panel(path: Path) -> Times:
    import numpy as np

    with _window(path) as window:
        view = window.workspace.panel

        def zoom(factor: float) -> None:
            window.session.scroll(view.viewport.zoomed(factor, np.zeros(2)))

        _longest_stall(window, lambda: zoom(view.viewport.pixel / _PANEL_PIXEL))
        panning = _drag(view)
        zooming = _frame(lambda number: zoom(1.1 if number % 10 < 5 else 1 / 1.1), _FRAMES)
        return {"panning": panning, "zooming": zooming}


@contextmanager
def _window(path: Path | None = None) -> Iterator["Window"]:
    from scanmend.app.gui import launch
    from scanmend.app.gui.driving import driven_window

    with tempfile.TemporaryDirectory() as folder, driven_window(Path(folder)) as window:
        launch.start(window, [path] if path else [])
        if path:
            _longest_stall(window, lambda: None)
        yield window


def _plain_view() -> Any:
    from pyvistaqt import QtInteractor

    QApplication.instance() or QApplication([])
    view = QtInteractor(auto_update=False)
    view.resize(*_PEER_SIZE)
    view.show()
    return view


def _ready(window: QWidget) -> Times:
    QTest.qWaitForWindowExposed(window)
    QApplication.processEvents()
    return {"ready": time.time()}


def _longest_stall(window: "Window", begin: Callable[[], None]) -> float:
    """Begin some work, and run the window until it is done."""
    from scanmend.app.gui.driving import wait_for

    failures: list[Any] = []
    window.jobs.failed.connect(failures.append)
    ticks, timer = [time.perf_counter()], QTimer(interval=5)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    begin()
    wait_for(window, seconds=3600)
    timer.stop()
    if failures or not window.session.is_open:
        raise ScanmendError(failures[0].message if failures else "the scan did not open")
    return max(later - earlier for earlier, later in pairwise(ticks))


def _orbit(window: "Window") -> float:
    view = window.workspace.linked.views[0]
    return _drag(view, view.canvas)


def _drag(widget: QWidget, canvas: Any = None) -> float:
    middle, left = widget.rect().center(), Qt.MouseButton.LeftButton
    QTest.mousePress(widget, left, pos=middle)
    seconds = _frame(
        lambda number: QTest.mouseMove(widget, middle + QPoint(10 + 5 * number, 0)), _FRAMES, canvas
    )
    QTest.mouseRelease(widget, left, pos=middle)
    return seconds


def _frame(change: Callable[[int], None], count: int, canvas: Any = None) -> float:
    """The median time from a change until it is painted, or an OpenGL `canvas` has shown it."""
    shown, times = [], []
    if canvas is not None:
        canvas.frameSwapped.connect(lambda: shown.append(True))
    for number in range(count):
        began = time.perf_counter()
        shown.clear()
        change(number)
        QApplication.processEvents()
        while canvas is not None and not shown:
            if time.perf_counter() - began > 120:
                raise ScanmendError("the 3D view drew no frame")
            QApplication.processEvents()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


if __name__ == "__main__":
    measurements: list[Callable[..., Times]] = [start, peer_start, orbit, peer_orbit, job, panel]
    by_name = {each.__name__.replace("_", "-"): each for each in measurements}
    print(json.dumps(by_name[sys.argv[1]](*map(Path, sys.argv[2:]))))
