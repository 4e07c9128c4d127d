import csv

import numpy as np
from PySide6.QtCore import QPoint, Qt

from scanmend.core import io


def tick(user, *titles):
    page = user.turn_to("Compare")
    for number in range(page.methods.topLevelItemCount()):
        item = page.methods.item(number)
        if (item.checkState(0) == Qt.CheckState.Checked) != (item.text(0) in titles):
            user.click_row(page.methods, number, tick=True)
    return page


def column(table, title):
    place = next(n for n in range(table.columnCount()) if table.headerItem().text(n) == title)
    return place, [table.item(row).text(place) for row in range(table.topLevelItemCount())]


def test_methods_are_compared_with_a_truth_and_one_is_adopted(opened, wall, tmp_path):
    user, workspace = opened, opened.window.workspace
    io.write(tmp_path / "truth.ply", wall.scan(complete=True))
    user.session.options["pix2pix"]["weights"] = str(tmp_path / "none.safetensors")
    user.session.options["hole-fill"]["smallest_hole"] = 4.0
    page = tick(user, "Pix2Pix", "Hole filling", "Plane fitting")
    user.choose(page.judge, "A truth file")
    user.click(page.run)
    user.name_file(tmp_path / "truth.ply")

    results, table = workspace.results, workspace.results.table
    assert results.names == ["no repair", "pix2pix", "hole-fill", "plane-fit"]
    assert table.item(1).text(0).startswith("Pix2Pix failed")
    assert results.histogram.shares.sum() > 99
    user.sort_by(table, column(table, "Recall %")[0])
    assert results.names == ["no repair", "hole-fill", "plane-fit", "pix2pix"]

    first, second = workspace.linked.views
    user.drag(second, [QPoint(100, 100), QPoint(130, 100)])
    assert first.camera == second.camera
    assert [user.shows_wall(view, user.on_view(9.6, 3.6)) for view in (first, second)] == [
        False,
        True,
    ]
    assert user.shows_wall(user.panel, user.on_panel(9.6, 3.6))
    middle = user.panel.rect().center()
    user.drag(user.panel, [middle, QPoint(user.panel.width() - 5, middle.y())])
    assert not user.shows_wall(user.panel, user.on_panel(9.6, 3.6))

    user.push("Colour by error")
    at = user.on_view(9.4, 3.4)
    red, _, blue = user.pixels(second)[at.y(), at.x()]
    assert blue > red + 20 and second.scene.ramp.title == "Error (mm)"
    user.click_row(table, 0, tick=True)
    assert [view.caption for view in workspace.linked.views] == [
        "Hole filling",
        "Plane fitting",
        "No repair",
    ]

    user.push("CSV")
    user.name_file(tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(encoding="utf-8-sig") as file:
        assert [bool(row["failure"]) for row in csv.DictReader(file)] == [False, True, False, False]

    expected = user.session.comparison.results["plane-fit"].row.repair.added.xyz
    user.click(table.itemWidget(table.item(2), 1))
    assert np.array_equal(user.session.work.added().xyz, expected)
    assert user.session.page == "Review" and not second.isVisible()


def test_the_check_gives_millimetres_and_adopting_repairs_the_whole_scan(opened):
    user, table = opened, opened.window.workspace.results.table
    tick(user, "Hole filling")
    user.push("Compare")
    assert float(column(table, "Median mm")[1][1]) < 100
    user.click(table.itemWidget(table.item(1), 1))
    x, _, z = user.added().T
    assert (np.minimum(np.hypot(x - 3.8, z - 2.2), np.hypot(x - 9.6, z - 3.6)) < 1.4).all()
    assert user.added_near(3.8, 2.2)
