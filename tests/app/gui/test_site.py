"""Facades, stations, the box, registration and objects."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from scanmend.core import io
from scanmend.core.scan import Scan


@pytest.fixture
def corner(wall):
    """The wall, and a plain one 6 m long that runs back from its right end."""
    depth, z = (each.ravel() for each in np.mgrid[0.05:6:0.05, 0.025:7:0.05])
    side = np.column_stack([np.full(len(z), 12), depth, z])
    side = side + np.random.default_rng(1).normal(0, 0.002, side.shape)
    return np.vstack([wall.scan().xyz, side @ wall.axes + wall.origin])


def test_facades_are_listed_chosen_changed_and_left_out(user, corner, tmp_path):
    io.write(tmp_path / "corner.ply", Scan(corner))
    user.open(tmp_path / "corner.ply")
    user.repair("Hole filling")
    page = user.turn_to("Site")
    table = page.facades
    assert [float(table.item(n).text(1).split()[0]) for n in (0, 1)] == pytest.approx(
        [84, 42], rel=0.15
    )
    assert [int(table.item(n).text(2)[:-1]) for n in (0, 1)] == pytest.approx([9, 0], abs=4)

    user.click_row(table, 0, tick=True)
    assert not len(user.added())
    user.click_row(table, 0, tick=True)
    assert user.added_near(3.8, 2.2)

    user.click_row(table, 1)
    facade = user.session.work.facades[1]
    assert user.panel.sheets[0].picture.scene.wall.facade == facade
    user.push("Flip")
    user.enter(page.back, "0.5")
    assert user.session.work.facades[1] == replace(facade.flipped(), back=0.5)


def test_a_facade_is_drawn_and_a_station_placed_in_the_plan(opened, wall):
    user = opened
    page = user.turn_to("Site")
    user.choose(page.mode, "One object")
    assert not user.session.work.facades
    user.push("Draw in Plan")
    user.drag(user.panel, [user.on_plan(wall.world(x, 0, 0.4)) for x in (0, 12)])
    (facade,) = user.session.work.facades
    ends = wall.places(user.session.work.site.frame.to_world(facade.outline()))
    assert np.abs(ends[:, 1]).max() < 0.05 and facade.width == pytest.approx(12, abs=0.5)

    user.push("Place in Plan")
    user.click(user.panel, user.on_plan(wall.world(6, 0, -4)))
    (station,) = user.session.work.prepared.working.stations
    assert wall.places(np.array(station)) == pytest.approx((6, -4, 1.6), abs=0.3)
    assert user.session.work.facades == (facade,) and len(user.session.work.site.stations) == 1


def test_cropping_and_thinning_leave_the_export_whole(opened, wall, tmp_path):
    user, page = opened, opened.turn_to("Site")
    user.press("X")
    user.paint((0.1, 0.1), (7, 6.9))
    user.push("Crop")
    user.enter(page.voxel, "100")
    assert len(user.session.work.site.cloud) < 0.3 * len(wall.scan())
    user.repair("Hole filling")
    assert user.added_near(3.8, 2.2) and not user.added_near(9.6, 3.6)
    user.press("Ctrl+E")
    user.name_file(tmp_path / "out.ply")
    written = io.read(tmp_path / "out.ply")
    assert np.array_equal(written.xyz[~written.synthetic], wall.scan().xyz)


def test_a_scan_is_registered_by_three_pairs_and_moves_only_when_accepted(
    start, corner, wall, tmp_path
):
    turn = np.array([[np.cos(0.2), np.sin(0.2), 0], [-np.sin(0.2), np.cos(0.2), 0], [0, 0, 1]])

    def astray(world):
        return (world - wall.origin) @ turn + wall.origin + (1.0, -2.0, 0.3)

    io.write(tmp_path / "a.ply", Scan(corner))
    io.write(tmp_path / "b.ply", Scan(astray(corner)))
    with start(processes=True) as user:
        user.open(tmp_path / "a.ply", tmp_path / "b.ply")
        user.turn_to("Site")
        user.push("Register")
        dialog = user.dialog
        user.wait(lambda: all(view.settled for view in dialog.views))
        for place in ((0.4, 0.4), (11.5, 0.4), (7, 6.6)):
            for view, world in zip(
                dialog.views, (wall.world(*place), astray(wall.world(*place))), strict=True
            ):
                local = view.scene.work.site.frame.to_local(world[None])[0]
                user.click(view, user.in_view(view, local))
        assert not dialog.confirm.isEnabled()
        user.push("Align by the Pairs")
        assert "overlap" in dialog.finding.text().lower(), dialog.finding.text()
        assert np.array_equal(user.session.scan.xyz[len(corner) :], astray(corner))
        user.push("Accept")
        assert np.abs(user.session.scan.xyz - np.vstack([corner, corner])).max() < 0.06
        assert user.session.files[1].transform and user.session.unsaved


def test_an_object_has_three_sides_and_four_stages(user, tmp_path):
    turn, height = (each.ravel() for each in np.mgrid[np.pi : 2 * np.pi : 90j, 0:0.9:80j])
    half_bin = np.column_stack([0.3 * np.cos(turn), 0.3 * np.sin(turn), height])
    io.write(tmp_path / "bin.ply", Scan(half_bin))
    user.open(tmp_path / "bin.ply")
    for side, size in (("Front", (0.6, 0.9)), ("Side", (0.3, 0.9)), ("Top", (0.6, 0.3))):
        user.choose(user.window.workspace.sheet, side)
        front = user.panel.sheets[0].picture.front
        extent = np.ptp(np.argwhere(front.layer >= 0), axis=0)[::-1] * front.grid.pixel
        assert extent == pytest.approx(size, abs=0.03)

    stages, counts = user.turn_to("Repair").stages, []
    for tab in range(4):
        user.click(stages, stages.tabRect(tab).center())
        counts.append(int(user.view.caption.split()[-2].replace(",", "")))
        assert (user.view.picture.front.layer == 1).any()
    assert counts == sorted(counts) and counts[0] < counts[-1]
    user.click(stages, stages.tabRect(4).center() + QPoint(1, 0))
    assert not user.view.caption and not user.session.unsaved
