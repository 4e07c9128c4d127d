import json
import multiprocessing

import numpy as np
import pytest
from PIL import Image

from scanmend.app.cli import main
from scanmend.app.cli.messages import ProgressLine
from scanmend.core.io import write
from scanmend.core.scan import Scan


@pytest.fixture
def files(tmp_path):
    x, z = np.mgrid[0:8:0.05, 0:5:0.05].reshape(2, -1)
    xyz = np.column_stack([x, 0 * x, z])
    write(tmp_path / "truth.ply", Scan(xyz))
    write(tmp_path / "wall.ply", Scan(xyz[np.hypot(x - 5, z - 2) > 1]))
    return str(tmp_path / "wall.ply"), str(tmp_path / "truth.ply")


def test_a_method_whose_process_dies_is_a_failed_row(files, tmp_path, capsys, monkeypatch):
    def kill_plane_fit(self, fraction, message):
        if message.startswith("plane-fit"):
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()

    others = set(multiprocessing.active_children())
    monkeypatch.setattr(ProgressLine, "__call__", kill_plane_fit)
    table = tmp_path / "table.csv"
    words = ["--truth", files[1], "--methods", "plane-fit,hole-fill", "--json", "--csv", str(table)]
    assert main(["compare", files[0], *words]) == 0
    nothing, dead, filled = json.loads(capsys.readouterr().out)["rows"]
    assert (nothing["method"], nothing["f"]) == ("no repair", 0)
    assert "stopped" in dead["failure"]
    assert filled["f"] > 95
    assert len(table.read_text("utf-8").splitlines()) == 4


def test_without_a_truth_the_scan_is_checked_against_itself(files, capsys):
    assert main(["compare", files[0], "--methods", "plane-fit"]) == 0
    said = capsys.readouterr()
    assert "were hidden" in said.err
    assert "Median mm" in said.out


def test_compare_refuses_mistakes_before_it_runs_anything(files, capsys):
    assert main(["compare", files[0], "--methods", "mirror"]) == 1
    assert "no facade method called mirror" in capsys.readouterr().err
    assert main(["compare", files[0], "--truth", files[1], "--csv", files[1]]) == 1
    assert "is an input file" in capsys.readouterr().err


def test_ortho_of_a_scan_without_colour_is_its_depth(files, tmp_path, capsys):
    assert main(["ortho", files[0], "-o", str(tmp_path / "a.tif"), "--pixel", "0.1"]) == 0
    assert capsys.readouterr().out.split() == [
        str(tmp_path / n) for n in ("a.tif", "a.mask.tif", "a.tif.json")
    ]
    covered = np.array(Image.open(tmp_path / "a.tif")) > 0
    assert covered.sum() * 0.1**2 == pytest.approx(40 - np.pi, rel=0.05)


def test_ortho_names_the_last_facade(files, tmp_path, capsys):
    assert main(["ortho", files[0], "-o", str(tmp_path / "a.png"), "--facade", "2"]) == 1
    assert "no facade 2; the last is 1" in capsys.readouterr().err
