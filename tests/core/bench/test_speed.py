import sys

import pytest

from scanmend.core.bench import Settings, speed
from scanmend.core.bench.speed.timing import Timing, run_program
from scanmend.core.errors import ScanmendError
from scanmend.core.progress import silent


@pytest.mark.parametrize(
    ("ours", "theirs", "most", "cells"),
    [
        (2, 16, 1 / 3, ("16 s", "8.00× faster", "3× faster", "yes")),
        (0.07, 0.05, 1.3, ("50 ms", "1.40× theirs", "at most 1.3× theirs", "**no**")),
        (1, None, 1 / 2, ("not installed", None, "2× faster", None)),
    ],
)
def test_a_time_is_set_against_its_target(ours, theirs, most, cells):
    assert Timing("work", ours, "peer", theirs, most).cells()[3:] == cells


def test_peak_memory_includes_a_programs_children():
    child = "import time; held = b'x' * 200_000_000; time.sleep(0.5)"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    assert run_program(sys.executable, "-c", parent, watch=True).peak_bytes > 200e6


def test_a_program_that_fails_gives_no_time():
    with pytest.raises(ScanmendError, match="status 1: broken"):
        run_program(sys.executable, "-c", "raise SystemExit('broken')")


def test_only_the_chosen_rows_are_timed():
    (table,) = speed.run(Settings(small=True, rows=["reading"]), silent)
    timed = [row for row in table.rows if row[1] != "Not measured"]
    assert [row[0] for row in timed] == ["`reading`"] * 3
    assert all(None not in row and len(row) == len(table.headings) for row in timed)
