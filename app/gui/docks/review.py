"""The page on which holes are accepted, rejected and redone."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider

from scanmend.app.gui.docks.holes import HoleTable
from scanmend.app.gui.docks.page import Page
from scanmend.app.gui.model import repairing, reviewing, wording
from scanmend.app.gui.widgets import Part, label, menu_button, row, tool_button
from scanmend.core.methods import methods_for


class ReviewPage(Page):
    def build(self) -> list[Part]:
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, 100)
        self.slider.setToolTip(
            "Added points of less confidence are left out, unless you accepted them"
        )
        self.slider.valueChanged.connect(
            lambda value: reviewing.set_threshold(self.session, value / 100)
        )
        self._least = label(wrap=False)
        self._least.setMinimumWidth(self.fontMetrics().horizontalAdvance("100%"))
        self.table, self._progress = HoleTable(self.session), label(role="note")
        self.redo = menu_button("Redo With", "button")
        self.redo.setToolTip("Fill the selected hole again, with another method")
        self.redo.menu().aboutToShow.connect(self._list_methods)
        rest = tool_button(self.main.action["accept-rest"])
        self.redo.setSizePolicy(rest.sizePolicy())
        return [
            row(label("Least confidence", wrap=False), self.slider, self._least),
            self.table,
            self._progress,
            self.buttons(".previous", ".next", "accept", "reject"),
            row(self.redo, rest, spacing=4),
        ]

    def refresh(self) -> None:
        session = self.session
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(100 * session.work.threshold))
        self.slider.setEnabled(bool(session.work.fills))
        self._least.setText(f"{session.work.threshold:.0%}")
        self.table.refresh()
        self.redo.setEnabled(bool(session.selected and not session.selected.small))
        waiting = sum(entry.status == "open" for entry in session.entries)
        left = f"{waiting:,} to review" if waiting else "all reviewed"
        done = f"{wording.area(session.totals.area)} added; {left}."
        self._progress.setText(
            done if session.entries else "Repair the scan, and its holes appear here."
        )

    def _list_methods(self) -> None:
        menu = self.redo.menu()
        menu.clear()
        for method in methods_for(self.session.work.site.kind):
            menu.addAction(method.title, partial(repairing.redo_hole, self.session, method.name))
