"""Opening, repairing and exporting, with real worker processes."""

import numpy as np
import psutil
from plyfile import PlyData
from PySide6.QtWidgets import QApplication


def test_open_repair_and_export(start, wall, wall_file, tmp_path):
    with start(processes=True) as user:
        user.push("Open a Scan…", user.window.welcome)
        user.name_file(wall_file)
        shadow = wall.shadows[0][0]
        assert not user.shows_wall(user.panel, user.on_panel(*shadow))
        assert user.shows_wall(user.view, user.on_view(7, 3.5))

        user.push("Repair")
        assert user.session.page == "Review"
        assert (
            "on the CPU" in user.window.status.message.text() or user.session.best_device != "cpu"
        )
        assert user.shows_wall(user.panel, user.on_panel(*shadow))
        assert user.shows_wall(user.view, user.on_view(*shadow))

        user.press("Ctrl+E")
        user.name_file(tmp_path / "out.ply")
        assert user.dialog is None

    points, measured = PlyData.read(tmp_path / "out.ply")["vertex"], wall.scan()
    xyz = np.column_stack([points[axis] for axis in "xyz"])
    count = len(measured)
    assert np.array_equal(xyz[:count], measured.xyz)
    assert np.array_equal(points["red"][:count], measured.fields["red"])
    assert np.array_equal(points["scalar_synthetic"], np.arange(len(xyz)) >= count)
    added = wall.places(xyz[count:])
    inside = sum(np.hypot(*(added[:, ::2] - at).T) < radius + 0.1 for at, radius in wall.shadows)
    assert inside.mean() > 0.9
    assert inside.sum() > 0.7 * (len(wall.scan(complete=True)) - count)
    assert (np.abs(added[:, 1] - wall.recess / 2) < wall.recess).all()


def test_a_killed_worker_costs_no_work_and_cancel_stops_a_repair(start, wall_file):
    with start(processes=True) as user:
        user.open(wall_file)
        user.repair("Hole filling")
        user.press("N", "A")
        before, worker = user.session.work, user.window.jobs.workers["warm"]

        user.choose(user.turn_to("Repair").method, "Pix2Pix")
        user.push("Repair Again", wait=False)
        user.wait(lambda: user.window.jobs.shown[0].message)
        psutil.Process(worker.pid).kill()
        user.wait()
        assert "worker process stopped" in user.dialog_text
        user.push("Copy Details")
        assert "Exit code" in QApplication.clipboard().text()
        user.push("Close")
        assert user.session.work is before

        user.push("Repair Again", wait=False)
        user.wait(user.window.status.cancel.isVisible)
        user.click(user.window.status.cancel)
        assert user.session.work is before

        user.repair("Plane fitting")
        assert user.session.work.fills[0].method == "plane-fit"
        assert user.added_near(3.8, 2.2)
