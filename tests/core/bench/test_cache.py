from dataclasses import replace
from itertools import count

import pytest

from scanmend.core.bench import Settings, cache
from scanmend.core.bench.cache import Job, run_jobs
from scanmend.core.errors import ScanmendError


@pytest.fixture
def package(tmp_path, monkeypatch):
    (tmp_path / "resources/weights").mkdir(parents=True)
    (tmp_path / "core").mkdir()
    (tmp_path / "core/a.py").write_text("def f():\n    from scanmend.core import b\n")
    for name in ("core/b.py", "core/other.py", "resources/weights/w.safetensors"):
        (tmp_path / name).write_text("")
    monkeypatch.setattr(cache, "FOLDER", tmp_path / "resources")
    return tmp_path


def test_a_row_is_measured_again_only_when_what_it_depends_on_changes(package):
    job = Job("a", count().__next__, ("core.a",), ("w",), inputs=1)
    settings = Settings(cache=package / "cache")
    assert run_jobs([job], settings) == [0]
    for changed, result in (
        ("core/other.py", 0),
        ("core/b.py", 1),
        ("resources/weights/w.safetensors", 2),
    ):
        (package / changed).write_text("pass")
        assert run_jobs([job], settings) == [result]
    assert run_jobs([replace(job, inputs=2)], settings) == [3]
    assert run_jobs([job], replace(settings, small=True)) == [4]


def test_chosen_rows_are_measured_afresh_and_the_others_are_kept_or_left_out(package):
    jobs = [Job(name, count().__next__) for name in "abc"]
    settings = Settings(cache=package / "cache")
    assert run_jobs(jobs, replace(settings, rows=["a", "b"])) == [0, 0, None]
    assert run_jobs(jobs, replace(settings, rows=["a"])) == [1, 0, None]
    with pytest.raises(ScanmendError, match="no row d: choose from a, b, c"):
        run_jobs(jobs, replace(settings, rows=["d"]))


def test_a_failure_costs_no_other_row_and_is_not_kept(package):
    def fail():
        raise ScanmendError("no display")

    settings = Settings(cache=package / "cache")
    failure, result = run_jobs([Job("a", fail), Job("b", lambda: 7)], settings, carry_on=True)
    assert (str(failure), result) == ("no display", 7)
    assert run_jobs([Job("a", lambda: 1)], settings) == [1]
