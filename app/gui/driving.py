"""Running the real window from a script: for the self-test, the benchmark and the pictures."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QTimer

from scanmend.app.gui.home import Home
from scanmend.app.gui.launch import application
from scanmend.app.gui.window import Window
from scanmend.core.errors import ScanmendError

_POLL_MILLISECONDS = 10


@contextmanager
def driven_window(folder: Path, processes: bool = True) -> Iterator[Window]:
    """A shown window that keeps its settings in `folder`, apart from the user's."""
    qt = application()
    window = Window(Home(folder), processes)
    window.show()
    try:
        yield window
    finally:
        window.shut_down()
        window.deleteLater()
        qt.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def wait_for(
    window: Window, condition: Callable[[], object] | None = None, seconds: float = 600
) -> None:
    """Run the window until the condition holds: by default, until it has nothing left to do."""
    met = condition or (lambda: window.settled)
    loop, timer = QEventLoop(), QTimer(interval=_POLL_MILLISECONDS)
    deadline = time.monotonic() + seconds
    timer.timeout.connect(loop.quit)
    timer.start()
    loop.exec()
    while not (done := met()) and time.monotonic() < deadline:
        loop.exec()
    timer.stop()
    if not done:
        raise ScanmendError(f"the window was still busy after {seconds:g} s")
