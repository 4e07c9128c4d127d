import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt


def test_choosing_a_hole_frames_it_in_both_views(repaired, wall):
    user, table = repaired, repaired.window.side.pages["Review"].table
    for number, (centre, radius) in enumerate(wall.shadows):
        assert table.entries[number].area == pytest.approx(np.pi * radius**2, rel=0.25)
        user.click_row(table, number)
        for widget, at in (
            (user.panel, user.on_panel(*centre)),
            (user.view, user.on_view(*centre)),
        ):
            assert (at - widget.rect().center()).manhattanLength() < 40
        assert user.panel.viewport.pixel * user.panel.width() < 7
    user.sort_by(table, 1)
    areas = [entry.area for entry in table.entries if not entry.small and not entry.doubtful]
    assert areas == sorted(areas)


def test_keys_step_through_accept_and_reject(repaired, wall):
    user, (large, _), (small, _) = repaired, *wall.shadows
    first, second = user.session.entries[:2]
    user.press("N", "N")
    assert user.session.selected == second
    user.press("P", "R")
    assert not user.added_near(*large) and user.added_near(*small)
    assert user.session.selected == second
    user.press("A", "0")
    assert [entry.status for entry in user.session.entries[:2]] == ["rejected", "accepted"]
    assert not user.shows_wall(user.panel, user.on_panel(*large))

    user.click(user.view, user.on_view(*small))
    assert user.session.selected.holes == second.holes
    user.click_row(user.window.side.pages["Review"].table, 0)
    user.press("U")
    assert user.session.entries[0] == first and user.added_near(*large)


def test_the_slider_thins_both_views_but_not_what_was_accepted(repaired, wall):
    user, slider = repaired, repaired.window.side.pages["Review"].slider
    (large, _), (small, _) = wall.shadows
    user.press("N", "A", "Esc", "0")
    accepted, before = user.added_near(*large, 1.3), user.session.work
    middle = slider.rect().center()
    user.drag(slider, [middle, middle + QPoint(20, 0), middle + QPoint(300, 0)])
    assert user.session.work.threshold == 1
    assert user.added_near(*large, 1.3) == accepted
    assert (
        user.added_near(*small, 1) < 0.5 * user.session.entries[1].points
        or user.session.entries[1].doubtful
    )
    assert not user.shows_wall(user.panel, user.on_panel(*small))
    assert not user.shows_wall(user.view, user.on_view(*small))
    user.press("Ctrl+Z")
    assert user.session.work is before


def test_one_key_flips_between_before_and_after(repaired):
    user = repaired
    for after in (False, True):
        user.press("B")
        assert user.shows_wall(user.panel, user.on_panel(3.8, 2.2)) == after
        assert user.shows_wall(user.view, user.on_view(3.8, 2.2)) == after


def test_the_cursor_is_linked_and_gives_world_coordinates(repaired, wall):
    user = repaired
    for widget, at, other, there, place, kind in (
        (user.panel, user.on_panel(7, 3.5), user.view, user.on_view(7, 3.5), (7, 3.5), "measured"),
        (
            user.view,
            user.on_view(9.6, 3.6),
            user.panel,
            user.on_panel(9.6, 3.6),
            (9.6, 3.6),
            "added",
        ),
    ):
        before = user.pixels(other)
        user.hover(widget, at)
        words = user.window.status.place.text().split()
        assert np.array(words[1:6:2], float) == pytest.approx(wall.world(*place), abs=0.25)
        assert words[-1] == kind
        changed = (user.pixels(other) != before).any(2)
        assert changed[there.y() - 12 : there.y() + 12, there.x() - 12 : there.x() + 12].any()


def test_both_views_pan_and_zoom_and_the_3d_one_turns(opened):
    user = opened
    for widget, pixel_of in ((user.panel, user.on_panel), (user.view, user.on_view)):
        at, span = pixel_of(7, 3.5), pixel_of(8, 3.5).x() - pixel_of(7, 3.5).x()
        user.scroll(widget, at, 3)
        assert (pixel_of(7, 3.5) - at).manhattanLength() <= 4
        assert pixel_of(8, 3.5).x() - at.x() == pytest.approx(span * 1.25**3, rel=0.15)
        user.drag(widget, [at, at + QPoint(40, 30)], Qt.MouseButton.RightButton)
        assert (pixel_of(7, 3.5) - at - QPoint(40, 30)).manhattanLength() <= 6

    azimuth, middle = user.view.camera.azimuth, user.view.rect().center()
    user.drag(user.view, [middle, middle + QPoint(-60, 0)], wait=False)
    assert (user.view.camera.azimuth - azimuth) % 360 == pytest.approx(21)
    assert not user.view.settled and 0 < user.view.canvas.drawn < 2 * user.view.canvas.budget
    assert user.shows_wall(user.view, user.on_view(7, 3.5))
    user.press("Ctrl+1")
    assert user.on_view(1, 3.5).y() == pytest.approx(user.on_view(11, 3.5).y(), abs=1)


def test_colourings_layers_and_themes(repaired):
    user, workspace = repaired, repaired.window.workspace
    user.choose(workspace.colouring_3d, "Measured / added")
    measured, added = (
        user.pixels(user.view)[at.y(), at.x()]
        for at in (user.on_view(7, 3.5), user.on_view(9.6, 3.6))
    )
    assert np.ptp(measured) < 30 and added[0] > 3 * added[2]

    user.choose(workspace.colouring_panel, "Depth")
    wall, window = (
        user.pixels(user.panel)[at.y(), at.x()]
        for at in (user.on_panel(7, 3.5), user.on_panel(6, 5.4))
    )
    assert wall.sum() > window.sum() + 200

    user.click_row(user.window.layers, 0, tick=True)
    assert not user.shows_wall(user.view, user.on_view(7, 3.5))
    user.window.action["theme-light"].trigger()
    for background in user.pixels(user.view)[5, 200], user.pixels(user.panel)[5, 5]:
        assert background.tolist() == [159, 172, 191]
