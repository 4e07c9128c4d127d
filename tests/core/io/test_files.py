"""What holds for every format."""

import json
import signal
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from scanmend.core import limits
from scanmend.core.errors import ReadError, WriteError
from scanmend.core.io import read, write
from scanmend.core.patch import Patch

SUFFIXES = [".ply", ".las", ".laz", ".e57", ".csv"]


@pytest.mark.parametrize("suffix", SUFFIXES[:-1])
def test_content_outranks_a_wrong_extension(tmp_path, wall, suffix):
    write(tmp_path / f"Église nord{suffix.upper()}", wall)
    assert len(read(next(tmp_path.iterdir()).rename(tmp_path / "wall.xyz"))) == 500


def test_what_is_no_scan_is_refused(tmp_path, saved, refusal):
    assert "use .ply, .las" in refusal("a.rcp", "something")
    assert "no points" in refusal("a.xyz", "nan nan nan\n")
    with pytest.raises(ReadError, match="No such file"):
        read(tmp_path / "missing.ply")
    with pytest.raises(ReadError, match="folder"):
        read(tmp_path)
    with pytest.raises(ReadError, match="not a unit"):
        read(saved("a.xyz", "1 2 3\n"), unit="yd")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_what_cannot_fit_is_refused_before_reading(tmp_path, wall, monkeypatch, suffix):
    write(tmp_path / f"a{suffix}", wall)
    monkeypatch.setattr(limits, "_ALWAYS_FITS", 0)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=10_000))
    with pytest.raises(ReadError, match="GB of memory"):
        read(tmp_path / f"a{suffix}")


def test_an_input_is_never_replaced(tmp_path, wall):
    write(tmp_path / "a.ply", wall)
    (tmp_path / "link.ply").hardlink_to(tmp_path / "a.ply")
    for name in ("a.ply", "link.ply"):
        with pytest.raises(WriteError, match="input"):
            write(tmp_path / name, read(tmp_path / "a.ply"))
    with pytest.raises(WriteError, match="input"):
        write(tmp_path / "a.ply", wall, inputs=[tmp_path / "a.ply"])
    with pytest.raises(WriteError, match=r"use \.ply"):
        write(tmp_path / "a.obj", wall)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_cancelling_keeps_the_old_file_and_is_no_error(tmp_path, saved, wall, suffix):
    def cancel(fraction, message):
        raise InterruptedByUser

    class InterruptedByUser(Exception):
        pass

    path = saved(f"a{suffix}", "old")
    with pytest.raises(InterruptedByUser):
        write(path, wall, progress=cancel)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


@pytest.mark.skipif(not hasattr(signal, "SIGXFSZ"), reason="file size limits are POSIX's")
def test_a_disk_that_fills_leaves_nothing_behind(tmp_path, wall):
    write(tmp_path / "in.ply", wall)
    script = f"""
import resource
from scanmend.app.cli import main
resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))
for suffix in {SUFFIXES}:
    assert main(["convert", "in.ply", "out" + suffix]) == 1
"""
    done = subprocess.run(
        [sys.executable, "-B", "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("cannot be written") == len(SUFFIXES)
    assert [path.name for path in tmp_path.iterdir()] == ["in.ply"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_export_of_no_added_points_is_a_valid_empty_file(tmp_path, wall, suffix):
    write(tmp_path / f"a{suffix}", wall, Patch.empty(), added_only=True)
    with pytest.raises(ReadError, match=r"no points|no rows"):
        read(tmp_path / f"a{suffix}")


def test_added_points_get_sensible_values(tmp_path, wall):
    fields = {name: wall.fields[name] * np.uint16(257) for name in wall.colour_fields}
    fields |= {
        "intensity": wall.fields["intensity"],
        "classification": np.arange(500, dtype=np.uint16),
        "return_number": np.full(500, 3, np.uint8),
        "deviation": np.full(500, 0.5),
    }
    scan = replace(wall, fields=fields, colour_full_scale=65535)
    patch = Patch.of(wall.xyz[7:8] + 1e-4, 0.5, colour=np.array([[255, 1, 0]], np.uint8))
    write(tmp_path / "a.ply", scan, patch)
    added = {name: values[-1] for name, values in read(tmp_path / "a.ply").fields.items()}
    assert added == {
        **{"red": 65535, "green": 257, "blue": 0, "intensity": wall.fields["intensity"][7]},
        **{"classification": 7, "return_number": 1, "deviation": 0},
        **{"scalar_synthetic": 1, "scalar_confidence": 0.5, "scalar_hole_id": 0},
    }


def test_public_files_read_as_their_reference_libraries_read_them(shared):
    for name, expected in json.loads((shared / "formats/expected.json").read_text()).items():
        if expected["points"]:
            scan = read(shared / "formats" / name)
            assert np.abs(scan.bounds - expected["bounds"]).max() <= 1e-4, name
            assert expected["mesh"] or len(scan) == expected["points"], name
