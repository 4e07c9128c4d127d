"""Small parts that the panels and dialogs share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QTreeView,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
STRETCH = None
_TICKS = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked, None: None}
Part = QWidget | QLayout | None


def label(text: str = "", role: str = "", wrap: bool = True) -> QLabel:
    """Plain text, so that a file's name is never taken for markup."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


def literal(text: str) -> str:
    """For a menu or a button, where an ampersand would mark a shortcut."""
    return text.replace("&", "&&")


def row(*parts: Part, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, margin, spacing)


def _fill(layout: QBoxLayout, parts: Iterable[Part], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def form(rows: Mapping[Any, QWidget]) -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for title, widget in rows.items():
        layout.addRow(title, widget)
    return layout


def button(text: str, clicked: Callable[[], object], role: str = "") -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setProperty("role", role)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: clicked())
    return made


def tool_button(action: QAction, text: bool = True, framed: bool = True) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    if text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    if framed:
        made.setProperty("role", "button")
    if text and framed:
        made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return made


def menu_button(text: str, role: str = "") -> QToolButton:
    """With an empty menu, which a click drops down."""
    made = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setText(f"{text} ▾")
    made.setProperty("role", role)
    made.setMenu(QMenu(made))
    return made


def check_box(text: str, checked: bool) -> QCheckBox:
    made = QCheckBox(text)
    made.setChecked(checked)
    return made


def action_box(action: QAction) -> QCheckBox:
    """A check box that stands for a checkable action."""
    made = check_box(action.iconText(), action.isChecked())
    made.setEnabled(action.isEnabled())
    made.clicked.connect(action.trigger)
    action.toggled.connect(made.setChecked)
    action.enabledChanged.connect(made.setEnabled)
    return made


class Choice(QComboBox):
    """A combo box of values with titles, which calls `chosen` only for the user's own choice."""

    def __init__(self, chosen: Callable[[Any], object] = lambda value: None, tip: str = "") -> None:
        super().__init__()
        self.setToolTip(tip)
        self._titles: Mapping[Any, str] = {}
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.activated.connect(lambda: chosen(self.value))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # The wheel scrolls the page; it must not change what passes under it.

    @property
    def value(self) -> Any:
        return list(self._titles)[self.currentIndex()]

    def offer(self, titles: Mapping[Any, str], current: Any) -> "Choice":
        if titles != self._titles:
            self._titles = dict(titles)
            self.clear()
            self.addItems(list(titles.values()))
        self.setCurrentIndex(list(titles).index(current))
        return self


class Number(QDoubleSpinBox):
    """A spin box that calls `entered` only for the user's own, finished, entry."""

    def __init__(
        self,
        limits: tuple[float, float],
        decimals: int,
        suffix: str = "",
        entered: Callable[[float], object] = lambda value: None,
    ) -> None:
        super().__init__(decimals=decimals, suffix=suffix)
        self.setKeyboardTracking(False)
        self.setRange(*limits)
        self.setStepType(self.StepType.AdaptiveDecimalStepType)
        self.setMinimumWidth(70)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.valueChanged.connect(entered)
        self.editingFinished.connect(self.clearFocus)  # Or it would swallow the tools' keys.

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def display(self, value: float) -> "Number":
        if round(value, self.decimals()) != self.value():
            with QSignalBlocker(self):
                self.setValue(value)
        return self


def tidy_table(table: QTreeView, stretching: int) -> None:
    table.setRootIsDecorated(False)
    table.setUniformRowHeights(True)
    table.setAllColumnsShowFocus(True)
    table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
    header = table.header()
    header.setStretchLastSection(False)
    header.setSectionsMovable(False)
    header.setMinimumSectionSize(20)
    header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    header.setSectionResizeMode(stretching, QHeaderView.ResizeMode.Stretch)


class Table(QTreeWidget):
    """A short table whose first column is text, and whose others are figures."""

    def __init__(self, headings: Sequence[str]) -> None:
        super().__init__()
        self.head(headings)
        tidy_table(self, 0)

    def sizeHint(self) -> QSize:
        """Small, so that it takes the room that a page has left and never makes it scroll."""
        return self.minimumSizeHint()

    def head(self, headings: Sequence[str]) -> None:
        self.setColumnCount(len(headings))
        self.setHeaderLabels(list(headings))
        for figure in range(1, len(headings)):
            self.headerItem().setTextAlignment(figure, RIGHT)

    def item(self, number: int) -> QTreeWidgetItem:
        return self.topLevelItem(number) or QTreeWidgetItem(self)

    def display(
        self,
        rows: Sequence[Sequence[str]],
        ticks: Sequence[bool | None] = (),
        current: int | None = None,
    ) -> None:
        """Without signals, and keeping the items, one of which may be handling a click."""
        with QSignalBlocker(self):
            while self.topLevelItemCount() > len(rows):
                self.takeTopLevelItem(len(rows))
            for number, cells in enumerate(rows):
                item = self.item(number)
                for place, text in enumerate(cells):
                    item.setText(place, text)
                    if place:
                        item.setTextAlignment(place, RIGHT)
                if ticks:
                    item.setData(0, Qt.ItemDataRole.CheckStateRole, _TICKS[ticks[number]])
                if number == current:
                    self.setCurrentItem(item)

    def on_tick(self, ticked: Callable[[int, bool], object]) -> None:
        def changed(item: QTreeWidgetItem) -> None:
            ticked(self.indexOfTopLevelItem(item), item.checkState(0) == Qt.CheckState.Checked)

        self.itemChanged.connect(changed)

    @property
    def current(self) -> int:
        return self.currentIndex().row()
