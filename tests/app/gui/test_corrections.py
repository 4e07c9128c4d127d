import numpy as np
import pytest
from PySide6.QtCore import Qt

LASSO = [(3.3, 1.7), (4.3, 1.7), (4.3, 2.7), (3.8, 2.9), (3.3, 2.7)]
SHAPES = {"1": [(3.3, 2.2), (3.8, 2.2), (4.3, 2.2)], "2": [(3.3, 1.7), (4.3, 2.7)], "3": LASSO}


def same(first, second):
    first, second = first.columns(), second.columns()
    return first.keys() == second.keys() and all(np.array_equal(first[n], second[n]) for n in first)


def test_each_shape_erases_only_added_points_and_is_undone_exactly(repaired):
    user, whole = repaired, repaired.session.work.added()
    for key, path in SHAPES.items():
        user.press("E", key)
        user.paint(*path)
        erased = user.session.work.added()
        assert not user.added_near(3.8, 2.2) and user.added_near(3.8, 1.2, 0.15)
        assert not user.shows_wall(user.panel, user.on_panel(3.8, 2.2))
        user.press("Ctrl+Z")
        assert same(user.session.work.added(), whole)
        user.press("Ctrl+Y")
        assert same(user.session.work.added(), erased)
        user.press("Ctrl+Z")
    user.paint((6.5, 3), (7.5, 3), (7.5, 4), (6.5, 4))
    assert user.shows_wall(user.panel, user.on_panel(7, 3.5))


def test_fill_here_adds_points_under_the_mark_alone(opened):
    user = opened
    user.press("F", "2")
    user.paint((9.2, 3.2), (10, 4))
    added = user.added()
    assert len(added) > 0.7 * 0.64 / 0.05**2
    assert (np.abs(added[:, ::2] - (9.6, 3.6)) < 0.45).all()
    assert not user.session.pending and len(user.session.entries) == 1
    user.press("Ctrl+Z")
    assert not len(user.added()) and not user.session.work.marks


def test_what_is_kept_open_stays_open_in_the_next_repair(repaired):
    user = repaired
    user.press("O", "2")
    user.paint((3.1, 1.2), (4.1, 2.6))
    for method in ("", "Structure", "Hole filling"):
        if method:
            user.repair(method)
        assert not user.added_near(3.6, 1.9, 0.4) and user.added_near(4.6, 2.2), method


def test_the_stamp_snaps_to_the_window_that_it_copies(opened, wall):
    user = opened
    user.press("C", "2")
    user.click(user.panel, user.on_panel(1, 1))
    user.click(
        user.panel, user.on_panel(3.8 + 0.2, 5.7 - 0.15), Qt.KeyboardModifier.ControlModifier
    )
    user.paint((2.2, 0.6), (5.4, 3.8))
    x, depth, z = user.added().T
    assert len(x) > 0.9 * np.pi * 1.25**2 / 0.05**2
    assert (np.abs(depth - wall.recess * wall.is_window(x, z)) < 0.02).mean() > 0.97
    assert user.session.entries[0].source.name == "CLONED"


def test_a_hole_is_redone_with_another_method(repaired):
    user, page = repaired, repaired.window.side.pages["Review"]
    whole, other = user.session.work.added(), user.added_near(9.6, 3.6, 1)
    user.press("N")
    hole = user.session.selected.holes

    user.click(page.redo, wait=False)
    menu = page.redo.menu()
    user.wait(menu.isVisible)
    action = next(each for each in menu.actions() if each.text() == "Hole filling")
    user.click(menu, menu.actionGeometry(action).center())
    redone = user.session.selected
    assert (redone.holes, redone.method) == (hole, "hole-fill")
    assert redone.area == pytest.approx(np.pi * 1.25**2, rel=0.25)
    assert user.added_near(9.6, 3.6, 1) == other
    user.press("Ctrl+Z")
    assert same(user.session.work.added(), whole)
