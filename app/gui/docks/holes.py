"""The table of holes."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QTreeView

from scanmend.app.gui.model import framing, reviewing, wording
from scanmend.app.gui.model.session import Session
from scanmend.app.gui.theme import colour, icon
from scanmend.app.gui.widgets import RIGHT, tidy_table
from scanmend.core.review.listing import Entry

Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_HEADINGS = ("Hole", "Area", "Conf.", "Source")
_FIGURES = (1, 2)
_MARKS = {
    "accepted": ("accept", "good"),
    "rejected": ("reject", "bad"),
    "open": ("undecided", "faint"),
    "doubtful": ("undecided", "disabled"),
}


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QTreeView) -> None:
        super().__init__(parent)
        self.entries: list[Entry] = []

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.entries)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == _Role.TextAlignmentRole and section in _FIGURES:
            return RIGHT
        return _HEADINGS[section] if role == _Role.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        entry, column = self.entries[index.row()], index.column()
        if role == _Role.DisplayRole:
            name = f"{len(entry.holes):,} small" if entry.small else str(entry.holes[0])
            source = entry.source.name.capitalize()
            return (name, wording.area(entry.area), f"{entry.confidence:.0%}", source)[column]
        if role == _Role.TextAlignmentRole and column in _FIGURES:
            return RIGHT
        if role == _Role.DecorationRole and not column:
            return icon(*_MARKS[entry.status])
        if role == _Role.ForegroundRole and entry.status in ("rejected", "doubtful"):
            return colour("disabled")
        return wording.entry(entry) if role == _Role.ToolTipRole else None


class HoleTable(QTreeView):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._rows = session, _Rows(self)
        self._refreshing = False
        self.setModel(self._rows)
        tidy_table(self, 0)
        header = self.header()
        # Sizing columns to their contents would ask Python for every cell at each change.
        for column, widest in enumerate(("8,888 m²", "Conf.  ", "Continued"), 1):
            header.setSectionResizeMode(column, header.ResizeMode.Fixed)
            header.resizeSection(column, self.fontMetrics().horizontalAdvance(widest) + 14)
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.setSortIndicator(1, Qt.SortOrder.DescendingOrder)
        header.sortIndicatorChanged.connect(self._sort)
        self.selectionModel().selectionChanged.connect(self._choose)

    @property
    def entries(self) -> list[Entry]:
        return self._rows.entries

    def refresh(self) -> None:
        entries, selected = reviewing.listed(self._session), self._session.selected
        self._refreshing = True
        if entries != self.entries:
            scrolled = self.verticalScrollBar().value()
            self._rows.beginResetModel()
            self._rows.entries = entries
            self._rows.endResetModel()
            self.verticalScrollBar().setValue(scrolled)
        index = self._rows.index(entries.index(selected), 0) if selected else QModelIndex()
        if index.row() != self._selected_row:
            self.setCurrentIndex(index)
        self._refreshing = False

    @property
    def _selected_row(self) -> int:
        return next((index.row() for index in self.selectedIndexes()), -1)

    def _choose(self) -> None:
        if not self._refreshing and self._selected_row >= 0:
            framing.choose_hole(self._session, self.entries[self._selected_row])

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        self._session.set(
            order=(reviewing.SORT_KEYS[column], order == Qt.SortOrder.DescendingOrder)
        )
