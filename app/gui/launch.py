"""Starting the window."""

import logging
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QStandardPaths, QTimer
from PySide6.QtWidgets import QApplication

from scanmend.app.gui.commands import files
from scanmend.app.gui.home import Home
from scanmend.app.gui.model import repairing
from scanmend.app.gui.window import Window
from scanmend.app.worker import Failure
from scanmend.core.simulate.samples import SAMPLES

_log = logging.getLogger(__name__)


def launch(paths: Sequence[Path], sample: bool) -> int:
    qt = application()
    # Qt's loop would hold Ctrl+C back. Unsaved work is offered again at the next start.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    window = Window(Home(Path(folder)))
    report_errors_in(window)
    window.show()
    QTimer.singleShot(0, window, lambda: start(window, paths, sample))
    return qt.exec()


def application() -> QApplication:
    qt = QApplication.instance() or QApplication(["scanmend"])
    assert isinstance(qt, QApplication)
    qt.setApplicationName("Scanmend")
    qt.setDesktopFileName("scanmend")
    return qt


def start(window: Window, paths: Sequence[Path] = (), sample: bool = False) -> None:
    """What a window does once it is on the screen."""

    def open_given() -> None:
        if paths:
            files.open_paths(window, paths)
        elif sample:
            files.open_sample(window, next(iter(SAMPLES)))

    files.offer_recovery(window, open_given)
    repairing.warm_up(window.session)


def report_errors_in(window: Window) -> None:
    """Each distinct error once: one in drawing would come again behind its own dialog."""
    seen = set()

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        failure = Failure.of(error)
        if failure.details not in seen:
            seen.add(failure.details)
            _log.error("%s\n%s", failure.message, failure.details)
            QTimer.singleShot(0, window, lambda: window.report(failure))

    sys.excepthook = hook
