"""Taking a time, and setting it against a target."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from scanmend.core.errors import ScanmendError

SCANMEND = (sys.executable, "-c", "from scanmend.app.cli import main; raise SystemExit(main())")
_POLL_SECONDS = 0.1


class Timing(NamedTuple):
    work: str
    ours: float
    against: str
    theirs: float | None
    """None if the peer is not installed."""
    most: float
    """The target: `ours` may be at most this many times `theirs`."""
    unit: str = "s"

    def cells(self) -> tuple[str | None, ...]:
        first = self.work, self._amount(self.ours), self.against
        target = "at most " * (self.most >= 1) + self._ratio(self.most, "{:.3g}")
        if self.theirs is None:
            return *first, "not installed", None, target, None
        share = self.ours / self.theirs
        met = "yes" if share <= self.most else "**no**"
        return *first, self._amount(self.theirs), self._ratio(share, "{:.2f}"), target, met

    def _amount(self, value: float) -> str:
        if self.unit == "s" and value < 0.1:
            return f"{1000 * value:.0f} ms"
        return f"{value:.3g} {self.unit}"

    def _ratio(self, share: float, style: str) -> str:
        if self.most < 1:
            return f"{style.format(1 / share)}× faster"
        return f"{style.format(share)}× theirs"


class Finished(NamedTuple):
    output: str
    peak_bytes: int
    """Of the process and its children together; 0 unless it was watched."""


def best(work: Callable[[], object], runs: int = 3) -> float:
    """The seconds that the quickest run took."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run_program(*words: str | Path, watch: bool = False, **environment: str) -> Finished:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        peak = 0
        variables = os.environ | environment
        with subprocess.Popen(words, stdout=output, stderr=errors, env=variables) as job:
            while watch and job.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    parent = psutil.Process(job.pid)
                    family = (parent, *parent.children(recursive=True))
                    peak = max(peak, sum(each.memory_info().rss for each in family))
                with suppress(subprocess.TimeoutExpired):
                    job.wait(_POLL_SECONDS)
        output.seek(0)
        errors.seek(0)
        if job.returncode:
            said = (errors.read() or output.read()).decode(errors="replace").strip().splitlines()
            raise ScanmendError(f"ended with status {job.returncode}: {''.join(said[-1:])}")
        return Finished(output.read().decode(errors="replace"), peak)
