"""What the window asks about a file, and how it says that something went wrong."""

import sys

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QComboBox

from scanmend.app.gui import launch
from scanmend.app.gui.model import tasks
from scanmend.core import io
from scanmend.core.scan import Scan


def test_a_dropped_file_opens(user, wall, wall_file):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(wall_file)])
    drag = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(user.window, QDragEnterEvent(QPointF(300, 300), *drag))
    QApplication.sendEvent(user.window, QDropEvent(QPointF(300, 300), *drag))
    user.wait()
    assert np.array_equal(user.session.scan.xyz, wall.scan().xyz)
    assert user.window.windowTitle().startswith("wall.ply")


def test_the_sample_opens_and_about_names_the_device_and_the_renderer(user):
    launch.start(user.window, sample=True)
    user.wait()
    assert user.session.work.facades
    user.window.action["about"].trigger()
    facts = dict(line.split(": ", 1) for line in user.dialog_text.splitlines() if ": " in line)
    assert "PU" in facts["Device"] and facts["OpenGL"] and "torch" in user.dialog_text
    user.push("Close")


def test_ambiguous_columns_are_previewed_and_assigned(user, wall, tmp_path):
    xyz = wall.scan().xyz[::3]
    np.savetxt(
        tmp_path / "wall.txt",
        xyz[:, [2, 0, 1]],
        "%.4f",
        ",",
        header="first,second,third",
        comments="",
    )
    user.open(tmp_path / "wall.txt")
    for choice, role in zip(
        user.dialog.findChildren(QComboBox), ("Z (height)", "X (east)", "Y (north)"), strict=True
    ):
        user.choose(choice, role)
    user.push("Open")
    assert user.session.scan.xyz == pytest.approx(xyz, abs=1e-4)


def test_an_implausible_unit_is_asked_for_with_the_up_axis(user, wall, tmp_path):
    x, y, z = (1000 * (wall.scan().xyz - wall.origin)).T
    io.write(tmp_path / "wall.ply", Scan(np.column_stack([x, z, -y])))
    user.open(tmp_path / "wall.ply")
    assert "Which unit" in user.dialog_text and "--unit" not in user.dialog_text
    units, axes = user.dialog.findChildren(QComboBox)
    user.choose(units, "Millimetre")
    user.choose(axes, "Y (photogrammetry, meshes)")
    user.push("Open")
    (facade,) = user.session.work.facades
    assert (facade.width, facade.top - facade.bottom) == pytest.approx((12, 7), abs=0.6)


def test_a_bad_file_gets_a_plain_message_and_the_open_scan_stays(opened, tmp_path):
    user, work = opened, opened.session.work
    (tmp_path / "cut & short.ply").write_bytes((tmp_path / "wall.ply").read_bytes()[:2000])
    user.open(tmp_path / "cut & short.ply")
    assert "cut & short.ply: it is cut short" in user.dialog_text
    user.push("Close")
    assert user.session.work is work


def test_a_fault_of_our_own_gets_details_to_copy(opened, monkeypatch):
    user = opened
    monkeypatch.setattr(tasks, "repair_site", lambda *given, **named: 1 / 0)
    monkeypatch.setattr(sys, "excepthook", None)
    launch.report_errors_in(user.window)
    user.press("Ctrl+R")
    user.push("Copy Details")
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    user.push("Close")

    monkeypatch.setattr(user.window, "show_about", lambda: [][1])
    user.window.action["about"].trigger()
    user.wait()
    assert "IndexError" in user.dialog_text
    user.push("Close")
