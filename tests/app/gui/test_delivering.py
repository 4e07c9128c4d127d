import hashlib
import json

import numpy as np
import pytest
from PIL import Image

from scanmend.app.gui.widgets import Number
from scanmend.core import io


def test_the_export_holds_what_the_review_kept_and_never_replaces_the_scan(
    repaired, wall_file, tmp_path
):
    user, original = repaired, wall_file.read_bytes()
    user.press("N", "R")
    user.window.action["export-added"].trigger()
    user.name_file(tmp_path / "added.ply")
    written = io.read(tmp_path / "added.ply")
    assert np.array_equal(written.xyz, user.session.work.added().xyz) and written.synthetic.all()

    user.press("Ctrl+E")
    user.dialog.setOption(user.dialog.Option.DontConfirmOverwrite)
    user.name_file(wall_file)
    assert "this is an input file" in user.dialog_text
    user.push("Close")
    assert wall_file.read_bytes() == original


def test_an_orthoimage_maps_back_to_the_world(repaired, wall, tmp_path):
    user = repaired
    user.press("Ctrl+I")
    user.enter(user.dialog.findChild(Number), "20")
    user.push("Export…")
    user.name_file(tmp_path / "wall.png")
    placement = json.loads((tmp_path / "wall.png.json").read_text())
    left, _, top = wall.places(np.array(placement["corners"]["top_left"]))

    def at(image, x, z):
        return np.array(Image.open(tmp_path / image))[int((top - z) / 0.02), int((x - left) / 0.02)]

    assert placement["pixel_size_m"] == pytest.approx(0.02)
    assert tuple(at("wall.png", 6, 5.4)) == (60, 90, 150, 255)
    assert tuple(at("wall.png", 7, 3.5)) == (205, 180, 150, 255)
    assert at("wall.mask.png", 3.8, 2.2) == 255 and at("wall.mask.png", 12 - 3.8, 2.2) == 0


def test_the_report_has_the_check_the_corrections_and_the_hash(opened, wall_file, tmp_path):
    user = opened
    user.repair("Hole filling")
    user.press("E", "2")
    user.paint((3.3, 1.7), (4.3, 2.7))
    user.press("Ctrl+P")
    user.push("Export…")
    user.name_file(tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text()
    assert hashlib.sha256(wall_file.read_bytes()).hexdigest() in report
    assert "median error" in report and "Hole filling" in report
