"""Projects, unsaved work, and what the window remembers."""

import subprocess
import sys
import time

import numpy as np
import psutil
from PySide6.QtCore import QPoint

from scanmend.app.gui.launch import start as start_up
from scanmend.core.project import load_project

DOOMED = """
import sys
from pathlib import Path
from scanmend.app.gui.commands.files import open_paths
from scanmend.app.gui.driving import driven_window, wait_for

if __name__ == "__main__":
    with driven_window(Path(sys.argv[1])) as window:
        open_paths(window, [Path(sys.argv[2])])
        wait_for(window)
        window.session.set(method="hole-fill")
        for name in ("repair", "next", "reject"):
            window.action[name].trigger()
            wait_for(window)
        wait_for(window, lambda: window.settled and not window.autosave.due)
        print(len(window.session.work.added()), flush=True)
        wait_for(window, lambda: False)
"""


def test_a_project_brings_back_the_work_and_the_views(repaired, tmp_path):
    user, session = repaired, repaired.session
    user.press("O", "2")
    user.paint((3.1, 1.2), (4.1, 2.6))
    user.press("M")
    user.click(user.panel, user.on_panel(5, 0.5))
    user.click(user.panel, user.on_panel(9, 0.5))
    user.press("V", "N", "A", "R", "Esc")
    user.drag(user.view, [QPoint(100, 100), QPoint(140, 110)])
    work, camera, viewport = session.work, user.view.camera, user.panel.viewport
    assert user.window.isWindowModified()
    user.press("Ctrl+S")
    user.name_file(tmp_path / "job")
    assert not user.window.isWindowModified()
    user.press("Ctrl+W")
    user.push("job.scanmend", user.window.welcome)

    for name, values in work.added().columns().items():
        assert np.array_equal(session.work.added().columns()[name], values)
    for name in ("facades", "marks", "decisions", "measurements", "threshold"):
        assert getattr(session.work, name) == getattr(work, name)
    assert np.array_equal(user.view.camera.eye, camera.eye) and user.panel.viewport == viewport
    assert not session.unsaved


def test_a_moved_or_changed_source_is_reported_and_found_again(opened, wall_file, tmp_path):
    user = opened
    user.repair("Hole filling")
    count = len(user.added())
    user.press("Ctrl+S")
    user.name_file(tmp_path / "job.scanmend")
    user.press("Ctrl+W")
    moved = wall_file.rename(tmp_path / "moved.ply")
    (tmp_path / "other.ply").write_bytes(moved.read_bytes()[:-1] + b"\0")

    user.open(tmp_path / "job.scanmend")
    assert "moved, renamed or deleted" in user.dialog_text
    user.push("Find It…")
    user.name_file(tmp_path / "other.ply")
    assert "has changed" in user.dialog_text
    user.push("Find It…")
    user.name_file(moved)
    assert len(user.added()) == count
    user.press("Ctrl+S")
    assert load_project(tmp_path / "job.scanmend").files[0].path == moved


def test_closing_asks_first_and_the_layout_is_remembered(start, wall_file, tmp_path):
    with start() as user:
        user.open(wall_file)
        user.repair("Hole filling")
        user.press("K", "Ctrl+Q")
        user.push("Cancel")
        assert user.window.isVisible() and user.session.unsaved
        user.press("Ctrl+Q")
        user.push("Save")
        user.name_file(tmp_path / "job.scanmend")
        assert not user.window.isVisible()
    assert load_project(tmp_path / "job.scanmend").fills
    with start() as user:
        assert user.session.stacked
        assert user.window.home.recent == [tmp_path / "job.scanmend", wall_file]


def test_work_is_offered_again_after_the_app_is_killed(start, wall_file, tmp_path):
    script = tmp_path / "doomed.py"
    script.write_text(DOOMED)
    command = [sys.executable, script, tmp_path / "home", wall_file]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as app:
        try:
            count = int(app.stdout.readline())
            workers = psutil.Process(app.pid).children()
        finally:
            app.kill()

    with start() as user:
        start_up(user.window)
        user.push("Restore")
        assert len(user.added()) == count > 0 and user.session.unsaved
        assert user.session.entries[0].status == "rejected"
    assert not list((tmp_path / "home" / "windows").iterdir())
    deadline = time.monotonic() + 10
    while any(map(is_working, workers)):
        assert time.monotonic() < deadline, "a worker outlived the app"
        time.sleep(0.1)


def is_working(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
