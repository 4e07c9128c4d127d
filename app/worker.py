"""Heavy work in a spawned process: a request goes in; progress and a result come out."""

import multiprocessing
import os
import signal
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from scanmend.app.mapped import Post
from scanmend.core.errors import ScanmendError
from scanmend.core.progress import Progress, silent

_POLL_SECONDS = 0.05
_CANCEL = b"cancel"


@dataclass(eq=False)
class Request:
    """`function(*arguments, progress=...)`, where the function can be imported by name."""

    id: int
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    cancelled: threading.Event = field(default_factory=threading.Event)


@dataclass(frozen=True)
class Failure:
    message: str
    details: str = ""
    """A traceback; empty for a mistake that the message explains in full."""
    error: ScanmendError | None = None

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        if isinstance(error, ScanmendError):
            return cls(str(error), error=error)
        details = "".join(traceback.format_exception(error))
        if isinstance(error, MemoryError):
            return cls(
                "There is not enough memory: crop the scan or close other programs.", details
            )
        return cls(f"Something unexpected went wrong: {error!r}", details)


@dataclass(frozen=True)
class Response:
    """How a request ended. One that was cancelled has neither a value nor a failure."""

    id: int
    value: Any = None
    failure: Failure | None = None


class _Cancelled(BaseException):
    """Not an Exception, so that work which carries on past a failed step does not swallow it."""


def run_here(request: Request, progress: Progress) -> Response:
    """Carry a request out in the calling thread."""

    def report(fraction: float, message: str) -> None:
        progress(fraction, message)
        if request.cancelled.is_set():
            raise _Cancelled

    try:
        return Response(request.id, request.function(*request.arguments, progress=report))
    except _Cancelled:
        return Response(request.id)
    except Exception as error:
        return Response(request.id, failure=Failure.of(error))


class Worker:
    """A process that takes one request at a time, and is started again if it dies.

    A cancelled request has `patience` seconds to stop at its next report before it is killed.
    """

    def __init__(self, folder: Path, post: Post, patience: float) -> None:
        self._folder, self._post, self._patience = folder, post, patience
        self._running: tuple[multiprocessing.process.BaseProcess, Connection] | None = None

    @property
    def pid(self) -> int | None:
        return self._running[0].pid if self._running else None

    def run(self, request: Request, progress: Progress) -> Response:
        """Blocks until the request ends, so the window calls this from a thread."""
        try:
            packed = self._post.pack((request.id, request.function, request.arguments))
        except OSError as error:
            return Response(request.id, failure=Failure.of(error))
        try:
            return self._exchange(packed, request, progress)
        except (EOFError, OSError):
            code = self.stop()
            message = "The worker process stopped, perhaps for lack of memory: try a smaller part."
            return Response(request.id, failure=Failure(message, f"Exit code {code}"))

    def stop(self) -> int | None:
        """End the process, and give its exit code."""
        if self._running is None:
            return None
        (process, pipe), self._running = self._running, None
        process.kill()
        process.join()
        pipe.close()
        return process.exitcode

    def _exchange(self, packed: bytes, request: Request, progress: Progress) -> Response:
        pipe = self._start()
        pipe.send_bytes(packed)
        deadline = None
        while True:
            if request.cancelled.is_set() and deadline is None:
                deadline = time.monotonic() + self._patience
                pipe.send_bytes(_CANCEL)
            if deadline is not None and time.monotonic() >= deadline:
                self.stop()
                return Response(request.id)
            if pipe.poll(_POLL_SECONDS):
                message = self._post.unpack(pipe.recv_bytes())
                if isinstance(message, Response):
                    return message
                progress(*message)

    def _start(self) -> Connection:
        if self._running is None or not self._running[0].is_alive():
            self.stop()
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs, self._folder), name="worker")
            process.start()
            theirs.close()
            self._running = (process, ours)
        return self._running[1]


@contextmanager
def disposable_workers() -> Iterator[Callable[..., Any]]:
    """Gives `run(function, *arguments, progress=...)`, which waits for a process of its own.

    It raises `ScanmendError` if the work fails or the process dies.
    """
    with tempfile.TemporaryDirectory(prefix="scanmend-", ignore_cleanup_errors=True) as folder:
        worker = Worker(Path(folder), Post(Path(folder), owner=True), patience=0.0)

        def run(function: Callable[..., Any], *arguments: Any, progress: Progress = silent) -> Any:
            try:
                response = worker.run(Request(0, function, arguments), progress)
            finally:
                worker.stop()
            if response.failure:
                raise ScanmendError(response.failure.message)
            return response.value

        yield run


def _serve(pipe: Connection, folder: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    while True:
        try:
            packed = pipe.recv_bytes()
        except EOFError:
            return
        if packed != _CANCEL:  # One that came just as its request ended.
            _answer(packed, pipe, Post(folder, owner=False))


def _answer(packed: bytes, pipe: Connection, post: Post) -> None:
    request = Request(*post.unpack(packed))

    def report(fraction: float, message: str) -> None:
        pipe.send_bytes(post.pack((float(fraction), message)))
        if pipe.poll():
            request.cancelled.set()

    response = run_here(request, report)
    try:
        packed = post.pack(response)
    except OSError as error:
        message = f"Working files cannot be written ({error}): free some disk space."
        packed = post.pack(Response(request.id, failure=Failure(message)))
    pipe.send_bytes(packed)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
