"""An action as data, and the Qt actions and menus that are built from a list of them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from scanmend.app.gui.model.session import Session
from scanmend.app.gui.theme import icon

if TYPE_CHECKING:
    from scanmend.app.gui.window import Window

SEPARATOR = "-"
Menu = Sequence["str | Mapping[str, Menu]"]
"""Names of actions, separators and submenus by title."""


def always(session: Session) -> bool:
    return True


@dataclass(frozen=True)
class Action:
    title: str
    run: Callable[["Window"], object]
    icon: str = ""
    shortcuts: tuple[str, ...] = ()
    tip: str = ""
    short: str = ""
    """Its text on a button, where the title is too long."""
    enabled: Callable[[Session], object] = always
    checked: Callable[[Session], bool] | None = None
    needs_scan: bool = True


class Actions(dict[str, QAction]):
    def __init__(self, window: "Window", actions: Mapping[str, Action]) -> None:
        super().__init__()
        self._session, self._actions = window.session, actions
        for name, action in actions.items():
            made = self[name] = QAction(action.title, window, checkable=action.checked is not None)
            made.setShortcuts([QKeySequence(keys) for keys in action.shortcuts])
            made.setIconText(action.short or made.iconText().rstrip("…"))
            keys = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            heading = action.title.replace("&", "").rstrip("…") + (f"  ({keys})" if keys else "")
            made.setToolTip(f"{heading}\n{action.tip}".strip())
            made.triggered.connect(lambda checked=False, run=action.run: self._run(run, window))
            window.addAction(made)

    def refresh(self) -> None:
        session = self._session
        for name, action in self._actions.items():
            usable = session.is_open or not action.needs_scan
            self[name].setEnabled(usable and bool(action.enabled(session)))
            if action.checked:
                self[name].setChecked(usable and action.checked(session))

    def recolour(self) -> None:
        for name, action in self._actions.items():
            if action.icon:
                self[name].setIcon(icon(action.icon))

    def fill(self, menu: QMenu, entries: Iterable["str | Mapping[str, Menu]"]) -> QMenu:
        for entry in entries:
            if entry == SEPARATOR:
                menu.addSeparator()
            elif isinstance(entry, str):
                menu.addAction(self[entry])
            else:
                for title, inner in entry.items():
                    self.fill(menu.addMenu(title), inner)
        return menu

    def _run(self, run: Callable[["Window"], object], window: "Window") -> None:
        run(window)
        self.refresh()
