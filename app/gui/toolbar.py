"""The tools on the left, and the two ends of a job, Repair and Export, on the right."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from scanmend.app.gui.action import SEPARATOR, Actions
from scanmend.app.gui.actions import EXPORT_ACTIONS, TOOLBAR, TOOLBAR_WITH_TEXT
from scanmend.app.gui.theme import icon
from scanmend.app.gui.widgets import menu_button

_BESIDE = Qt.ToolButtonStyle.ToolButtonTextBesideIcon


class ToolBar(QToolBar):
    def __init__(self, actions: Actions) -> None:
        super().__init__(movable=False, iconSize=QSize(20, 20))
        self.setObjectName("Tools")
        for name in TOOLBAR:
            if name == SEPARATOR:
                self.addSeparator()
            else:
                self.addAction(actions[name])
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)
        self.addAction(actions["repair"])
        for name in (*TOOLBAR_WITH_TEXT, "repair"):
            self.button(actions[name]).setToolButtonStyle(_BESIDE)
        self._export = menu_button("Export")
        self._export.setToolButtonStyle(_BESIDE)
        self._export.setIconSize(self.iconSize())
        actions.fill(self._export.menu(), EXPORT_ACTIONS)
        actions["export"].enabledChanged.connect(self._export.setEnabled)
        self.addWidget(self._export)

    def button(self, action: QAction) -> QToolButton:
        found = self.widgetForAction(action)
        assert isinstance(found, QToolButton)
        return found

    def recolour(self) -> None:
        self._export.setIcon(icon("export"))
