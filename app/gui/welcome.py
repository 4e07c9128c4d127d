"""What the window shows until a scan is open."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from scanmend.app.gui.actions import SAMPLE_ACTIONS
from scanmend.app.gui.commands import files
from scanmend.app.gui.theme import icon
from scanmend.app.gui.widgets import STRETCH, button, column, label, literal, row
from scanmend.core.io import FORMATS

if TYPE_CHECKING:
    from scanmend.app.gui.window import Window

_MOST_RECENT = 5
_WIDTH = 560


class Welcome(QFrame):
    def __init__(self, window: "Window") -> None:
        super().__init__()
        self._window = window
        self.setProperty("role", "canvas")
        logo = QLabel(pixmap=icon("scanmend").pixmap(56, 56))
        purpose = label(
            "Fills what trees, cars and blind sides hid in a laser scan.", "note", False
        )
        title = column(label("Scanmend", "title"), purpose, spacing=0)
        kinds = ", ".join(each.extensions[0][1:].upper() for each in FORMATS)
        texts = label("Drop a scan or a project here"), label(f"{kinds} and others", "note")
        for text in texts:
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        choose = button("Open a Scan…", window.action["open"].trigger, "primary")
        drop = QFrame()
        drop.setProperty("role", "drop")
        drop.setLayout(
            column(texts[0], row(STRETCH, choose, STRETCH), texts[1], margin=30, spacing=12)
        )
        samples = (window.action[name] for name in SAMPLE_ACTIONS)
        links = [button(action.text(), action.trigger, "link") for action in samples]
        self._recent = [
            button("", partial(self._open, number), "link") for number in range(_MOST_RECENT)
        ]
        self._recent_heading = label("Recent", "heading")
        lists = row(
            column(label("Try a sample", "heading"), *links, STRETCH, spacing=2),
            column(self._recent_heading, *self._recent, STRETCH, spacing=2),
        )
        for side in range(2):
            lists.setStretch(side, 1)
        card = QWidget()
        card.setFixedWidth(_WIDTH)
        card.setLayout(column(row(logo, title, STRETCH, spacing=16), drop, lists, spacing=20))
        self.setLayout(column(STRETCH, row(STRETCH, card, STRETCH), STRETCH))

    def refresh(self) -> None:
        paths = self._window.home.recent
        self._recent_heading.setVisible(bool(paths))
        for number, link in enumerate(self._recent):
            link.setVisible(number < len(paths))
            if number < len(paths):
                name = link.fontMetrics().elidedText(
                    paths[number].name, Qt.TextElideMode.ElideMiddle, _WIDTH // 2 - 30
                )
                link.setText(literal(name))

    def _open(self, number: int) -> None:
        files.open_paths(self._window, [self._window.home.recent[number]])
