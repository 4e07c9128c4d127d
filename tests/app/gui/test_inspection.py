import numpy as np
import pytest
from PySide6.QtCore import QPoint

from scanmend.app.gui.model.siting import box_handles


def test_distances_in_both_views_say_when_they_rest_on_an_added_point(repaired):
    user = repaired
    table = user.turn_to("Inspect").distances
    user.press("M")
    user.click(user.panel, user.on_panel(5, 0.5))
    user.click(user.panel, user.on_panel(9, 0.5))
    user.click(user.view, user.on_view(9.6, 0.6))
    user.click(user.view, user.on_view(9.6, 3.6))
    rows = [[table.item(row).text(column) for column in range(4)] for row in range(2)]
    assert [row[0] for row in rows] == ["Measured", "Added point"]
    assert np.array([row[1:] for row in rows], float) == pytest.approx(
        np.array([[4, 4, 0], [3, 0, 3]]), abs=0.22
    )
    user.click_row(table, 0)
    user.push("Remove")
    assert [each.rests_on_added for each in user.session.work.measurements] == [True]


def test_a_section_shows_measured_and_added_points(repaired, wall):
    user, chart = repaired, repaired.window.workspace.profile
    user.press("S")
    user.paint((0.2, 2.2), (7, 2.2))
    profile = chart.profile
    assert chart.isVisible() and profile.length == pytest.approx(6.8, abs=0.1)
    assert np.ptp(profile.measured[:, 1]) == pytest.approx(wall.recess, abs=0.03)
    assert np.abs(profile.added[:, 0] + 0.2 - 3.8).max() == pytest.approx(1.25, abs=0.15)
    assert (user.pixels(chart)[30:] == (255, 150, 30)).all(2).sum() > 50


def test_the_box_clips_both_views_and_its_handles_move_it(opened):
    user = opened
    user.press("X")
    user.paint((5.5, 0.5), (8, 6.5))
    for x, shown in ((1, False), (7, True), (10.5, False)):
        assert user.shows_wall(user.panel, user.on_panel(x, 0.9)) == shown
        assert user.shows_wall(user.view, user.on_view(x, 0.9)) == shown
    handle = user.in_view(user.view, box_handles(user.session.box)[3])
    user.drag(user.view, [handle, handle + QPoint(140, 0)])
    assert user.shows_wall(user.panel, user.on_panel(10.5, 0.9))
    user.turn_to("Inspect")
    user.push("Hide what is outside it")
    assert user.shows_wall(user.panel, user.on_panel(1, 0.9))


def test_the_deviation_map_is_pale_on_the_plane_and_blue_behind_it(opened):
    user = opened
    user.press("D")
    image = user.pixels(user.panel)
    plane, recess = (image[at.y(), at.x()] for at in (user.on_panel(7, 3.5), user.on_panel(6, 5.4)))
    assert plane.min() > 190 and recess == pytest.approx((24, 72, 170), abs=12)
    user.enter(user.turn_to("Inspect").reach, "400")
    at = user.on_panel(6, 5.4)
    assert user.pixels(user.panel)[at.y(), at.x()] == pytest.approx((120, 175, 235), abs=8)
