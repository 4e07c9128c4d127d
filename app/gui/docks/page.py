"""What the pages of the side panel have in common."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QScrollArea, QWidget

from scanmend.app.gui.widgets import Part, column, row, tool_button

if TYPE_CHECKING:
    from scanmend.app.gui.window import Window


class Page(QScrollArea):
    """Built when it is first opened, and refreshed only while it is open."""

    def __init__(self, window: "Window") -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.main, self.session = window, window.session

    def build(self) -> list[Part]:
        raise NotImplementedError

    def refresh(self) -> None:
        raise NotImplementedError

    def bring_up_to_date(self) -> None:
        if self.widget() is None:
            content = QWidget()
            content.setLayout(column(*self.build(), margin=10))
            self.setWidget(content)
        self.refresh()

    def buttons(self, *names: str) -> QBoxLayout:
        """A row of actions. One whose name begins with a dot shows only its icon."""
        actions = self.main.action
        return row(
            *(tool_button(actions[name.lstrip(".")], name[0] != ".") for name in names), spacing=4
        )
