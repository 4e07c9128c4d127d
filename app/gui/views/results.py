"""A comparison's table, with the histogram of the chosen row beside it."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QWidget

from scanmend.app.gui.model import repairing, wording
from scanmend.app.gui.views.charts import Histogram
from scanmend.app.gui.widgets import Table, button, row

if TYPE_CHECKING:
    from scanmend.app.gui.window import Window

_ADOPT = 1
_FIRST_FIGURE = 2


class Results(QWidget):
    def __init__(self, window: "Window") -> None:
        super().__init__()
        self._window, self._session = window, window.session
        self.names: list[str] = []
        """The methods in the table's order."""
        self._shown: tuple[object, ...] = ()
        self.table, self.histogram = Table(["Method"]), Histogram()
        self.table.on_tick(self._show)
        self.table.currentItemChanged.connect(self._chart)
        self.histogram.setFixedWidth(260)
        header = self.table.header()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionsClickable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.sortIndicatorChanged.connect(self.refresh)
        self.setLayout(row(self.table, self.histogram, margin=6))

    def refresh(self) -> None:
        # Loaded by the time that there is a comparison, and slow to load before.
        from scanmend.core.compare import columns

        comparison, header = self._session.comparison, self.table.header()
        assert comparison is not None
        by, order = header.sortIndicatorSection(), header.sortIndicatorOrder()
        state = comparison, len(comparison.results), tuple(comparison.shown), by, order
        if state == self._shown:
            return
        self._shown = state
        rows = [result.row for result in comparison.results.values()]
        figures, backwards = columns(rows), order == Qt.SortOrder.DescendingOrder
        if by == 0:
            rows.sort(key=lambda each: each.title, reverse=backwards)
        elif 0 <= by - _FIRST_FIGURE < len(figures):
            value = figures[by - _FIRST_FIGURE].value
            rows.sort(key=lambda each: value(each) or 0, reverse=backwards)
            rows.sort(key=lambda each: value(each) is None)
        chosen = self._chosen or next(iter(comparison.shown), None)
        self.names = [each.method for each in rows]
        self.table.head(["Method", "", *(figure.title for figure in figures)])
        for place, figure in enumerate(figures, _FIRST_FIGURE):
            self.table.headerItem().setToolTip(place, figure.help)
        cells = [
            [f"{each.title} failed. {wording.sentence(each.error)}", *[""] * (len(figures) + 1)]
            if each.error
            else [each.title, "", *(figure.text(each) or "–" for figure in figures)]
            for each in rows
        ]
        ticks = [None if each.error else each.method in comparison.shown for each in rows]
        self.table.display(cells, ticks, self.names.index(chosen) if chosen in self.names else None)
        for number, each in enumerate(rows):
            item = self.table.item(number)
            item.setFirstColumnSpanned(bool(each.error))
            self.table.removeItemWidget(item, _ADOPT)
            if each.repair:
                adopt = partial(
                    repairing.adopt, self._session, each.method, self._window.show_review
                )
                self.table.setItemWidget(item, _ADOPT, button("Adopt", adopt, "small"))
        self._fit_columns()
        self.histogram.setVisible(bool(comparison.trial.parts))
        self._chart()

    def _fit_columns(self) -> None:
        """Qt would leave room in every heading for the sort arrow, and none for a button."""
        table = self.table
        items = [table.headerItem(), *map(table.item, range(len(self.names)))]
        measure = self.fontMetrics().horizontalAdvance
        for place in range(table.columnCount()):
            texts = [item.text(place) for item in items if not item.isFirstColumnSpanned()]
            widest = measure("Adopt") + 8 if place == _ADOPT else max(map(measure, texts))
            table.setColumnWidth(place, widest + (18 if place else 40))

    @property
    def _chosen(self) -> str | None:
        return self.names[self.table.current] if self.table.current >= 0 else None

    def _show(self, number: int, shown: bool) -> None:
        assert self._session.comparison is not None
        self._session.comparison.show(self.names[number], shown)
        self._session.settle()

    def _chart(self) -> None:
        assert self._session.comparison is not None
        result = self._session.comparison.results.get(self._chosen or "")
        self.histogram.display(
            result.row.title if result else "", result.errors if result else None
        )
