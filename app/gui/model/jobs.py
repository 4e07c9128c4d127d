"""Background requests, each with an id, in lanes that never wait for one another."""

import itertools
import logging
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from scanmend.app.gui.model.events import Event
from scanmend.app.mapped import Post
from scanmend.app.worker import Failure, Request, Response, Worker, run_here

Lane = Literal["warm", "disposable", "files", "scene", "panel", "thinking", "saving"]
"""Three processes: for torch, for Open3D and comparisons, and for files. Then threads."""

_PATIENCE: dict[Lane, float] = {"warm": 1.5, "disposable": 0.0, "files": 5.0}
_REPORT_SECONDS = 0.2
_log = logging.getLogger(__name__)


@dataclass(eq=False)
class Job:
    request: Request
    title: str
    """Shown with a progress bar and Cancel; empty for work that the user need not see."""
    key: Hashable
    done: Callable[[Any], None]
    failed: Callable[[Failure], None]
    ended: Callable[[], None]
    """Called first, however it ends: done, failed or cancelled."""
    lasting: bool
    """Whether it goes on when the scan is closed, as an export does."""
    fraction: float = 0.0
    message: str = ""


class Jobs:
    """`hand_over` runs a function on the window's thread, where every callback is made.

    With `processes` off, the three worker lanes are threads too, which tests start much sooner.
    """

    def __init__(
        self, folder: Path, hand_over: Callable[[Callable[[], None]], None], processes: bool = True
    ) -> None:
        self.changed = Event()
        self.failed = Event()
        self._hand_over = hand_over
        self._ids = itertools.count(1)
        self._open: dict[int, Job] = {}
        self._threads: dict[Lane, ThreadPoolExecutor] = {}
        post = Post(folder, owner=True)
        self.workers = {
            lane: Worker(folder, post, patience)
            for lane, patience in _PATIENCE.items()
            if processes
        }

    @property
    def idle(self) -> bool:
        return not self._open

    @property
    def shown(self) -> list[Job]:
        return [job for job in self._open.values() if job.title]

    def running(self, key: Hashable) -> bool:
        return any(job.key == key for job in self._open.values())

    def start(
        self,
        lane: Lane,
        function: Callable[..., Any],
        *arguments: Any,
        done: Callable[[Any], None] = lambda value: None,
        failed: Callable[[Failure], None] | None = None,
        ended: Callable[[], None] = lambda: None,
        title: str = "",
        key: Hashable = None,
        replaces: bool = False,
        lasting: bool = False,
    ) -> None:
        """Queue `function(*arguments, progress=...)`; if `replaces`, cancel those with `key`."""
        if replaces:
            self.cancel(key)
        request = Request(next(self._ids), function, arguments)
        failed = failed or self.failed.emit
        self._open[request.id] = Job(request, title, key, done, failed, ended, lasting)
        if lane not in self._threads:
            self._threads[lane] = ThreadPoolExecutor(1, thread_name_prefix=f"lane-{lane}")
        self._threads[lane].submit(self._carry_out, lane, request, bool(title))
        if title:
            self.changed.emit()

    def cancel(self, key: Hashable) -> None:
        self._drop([job for job in self._open.values() if job.key == key])

    def cancel_shown(self) -> None:
        self._drop(self.shown)

    def cancel_about_scan(self) -> None:
        self._drop([job for job in self._open.values() if not job.lasting])

    def close(self) -> None:
        self._drop(list(self._open.values()))
        for lane, thread in self._threads.items():
            thread.shutdown(cancel_futures=True)
            if lane in self.workers:
                self.workers[lane].stop()

    def _drop(self, jobs: list[Job]) -> None:
        for job in jobs:
            job.request.cancelled.set()
            del self._open[job.request.id]
            job.ended()
        if any(job.title for job in jobs):
            self.changed.emit()

    def _carry_out(self, lane: Lane, request: Request, shown: bool) -> None:
        if request.cancelled.is_set():
            return

        said, due = "", 0.0

        def progress(fraction: float, message: str) -> None:
            nonlocal said, due
            # A writer reports thousands of times, and each report repaints the window.
            if shown and (message != said or time.monotonic() > due):
                said, due = message, time.monotonic() + _REPORT_SECONDS
                self._hand_over(partial(self._advance, request.id, fraction, message))

        worker = self.workers.get(lane)
        try:
            response = (worker.run if worker else run_here)(request, progress)
        except Exception as error:
            response = Response(request.id, failure=Failure.of(error))
        self._hand_over(partial(self._finish, response))
        if worker and lane == "disposable":
            worker.stop()

    def _advance(self, id: int, fraction: float, message: str) -> None:
        if job := self._open.get(id):
            job.fraction, job.message = fraction, message
            self.changed.emit()

    def _finish(self, response: Response) -> None:
        job = self._open.pop(response.id, None)
        if job is None:  # Cancelled or replaced: the response is stale.
            return
        job.ended()
        if response.failure:
            _log.warning("%s\n%s", response.failure.message, response.failure.details)
            job.failed(response.failure)
        else:
            job.done(response.value)
        if job.title:
            self.changed.emit()
