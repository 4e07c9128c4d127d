"""The main window: it holds the session, and brings every widget into line with it."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QDockWidget, QMainWindow, QMenu, QStackedWidget, QWidget

from scanmend.app.gui.action import Actions
from scanmend.app.gui.actions import ACTIONS, MENUS, RECENT
from scanmend.app.gui.commands import files
from scanmend.app.gui.dialogs.basic import ask, show_about, show_failure
from scanmend.app.gui.docks.layers import Layers
from scanmend.app.gui.docks.side import SidePanel
from scanmend.app.gui.home import Home
from scanmend.app.gui.model import repairing
from scanmend.app.gui.model.jobs import Jobs
from scanmend.app.gui.model.keeping import Autosave
from scanmend.app.gui.model.session import Session, Tone
from scanmend.app.gui.status import Notice, StatusBar
from scanmend.app.gui.theme import apply_theme, icon
from scanmend.app.gui.toolbar import ToolBar
from scanmend.app.gui.views.workspace import Workspace
from scanmend.app.gui.welcome import Welcome
from scanmend.app.gui.widgets import literal
from scanmend.app.worker import Failure

_AUTOSAVE_MILLISECONDS = 1000
_FIRST_SIZE = QSize(1500, 900)


class Window(QMainWindow):
    home: Home
    jobs: Jobs
    session: Session
    _handed_over = Signal(object)

    def __init__(self, home: Home, processes: bool = True) -> None:
        super().__init__()
        self.home, self._desk = home, home.new_desk()
        self._handed_over.connect(self._call, Qt.ConnectionType.QueuedConnection)
        self.jobs = Jobs(self._desk.arrays, self._handed_over.emit, processes)
        self.session = Session(self.jobs)
        # Drawing threads hand the interpreter back to the window sooner than the usual 5 ms.
        sys.setswitchinterval(0.0005)
        self.session.theme = str(home.settings.value("theme", "system"))
        apply_theme(self.session.theme)
        self.autosave = Autosave(self.session, self._desk.recovery)
        self._autosaving = QTimer(self, singleShot=True, interval=_AUTOSAVE_MILLISECONDS)
        self._autosaving.timeout.connect(self.autosave.write)
        self._may_close = False
        self.action = Actions(self, ACTIONS)
        self._build()
        self._restore_layout()
        self.session.changed.connect(self._refresh)
        self.session.said.connect(self._say)
        self.jobs.changed.connect(self._refresh_controls)
        self.jobs.failed.connect(self.report)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._recolour)
        self.setAcceptDrops(True)
        self._recolour()

    @property
    def settled(self) -> bool:
        """Whether all work is done, and the views show the whole of its result."""
        return self.jobs.idle and (not self.session.is_open or self.workspace.settled)

    def begin(self) -> None:
        """Show the scan that the session has just opened."""
        self.notice.hide()
        self.workspace.panel.setFocus()
        self.session.set(page="Review" if self.session.work.fills else "Repair")

    def show_review(self) -> None:
        self.session.set(page="Review")

    def report(self, failure: Failure) -> None:
        show_failure(self, failure)

    def show_about(self) -> None:
        renderer = self.workspace.linked.views[0].canvas.gl_renderer
        show_about(self, repairing.device_title(self.session), renderer)

    def set_theme(self, name: str) -> None:
        self.session.theme = name
        self.home.settings.setValue("theme", name)
        self._recolour()

    def reset_layout(self) -> None:
        self.restoreState(self._first_layout)
        self.workspace.share_evenly()
        self.session.set(stacked=False)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _local_files(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        files.open_paths(self, _local_files(event.mimeData()))

    def closeEvent(self, event: QCloseEvent) -> None:
        def close() -> None:
            self._may_close = True
            self.close()

        writing = [job for job in self.jobs.shown if job.lasting]
        if not self._may_close and (writing or self.session.unsaved):
            event.ignore()
            if not writing:
                return files.leave(self, close)
            text = "A file is still being written. It is not kept if you quit now."
            ask(self, "Quit", text, {"Quit": lambda: files.leave(self, close), "Wait": None})
        else:
            self._remember_layout()
            self.shut_down()

    def shut_down(self) -> None:
        """End the workers and drop the work, with no question."""
        self._may_close = True
        self.hide()
        self.session.close()
        self._autosaving.stop()
        self.jobs.close()
        self.workspace.linked.release()
        self._desk.clear_away()

    def _build(self) -> None:
        for title, entries in MENUS.items():
            self.action.fill(self.menuBar().addMenu(title), entries)
        self.recent = next(menu for menu in self.findChildren(QMenu) if menu.title() == RECENT)
        self.recent.aboutToShow.connect(self._list_recent)
        self._toolbar = ToolBar(self.action)
        self.addToolBar(self._toolbar)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.welcome, self.workspace = Welcome(self), Workspace(self)
        self._middle = QStackedWidget()
        self._middle.addWidget(self.welcome)
        self._middle.addWidget(self.workspace)
        self.setCentralWidget(self._middle)
        self.notice = Notice(self._middle)
        self.side, self.layers = SidePanel(self), Layers(self.session)
        self._docks = [self._dock("Job", self.side), self._dock("Layers", self.layers)]
        self.status = StatusBar(self.session, self.action["cancel"])
        self.setStatusBar(self.status)

    def _dock(self, title: str, content: QWidget) -> QDockWidget:
        dock = QDockWidget(title, self)
        dock.setObjectName(title)
        dock.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetMovable)
        dock.setAllowedAreas(
            Qt.DockWidgetArea.LeftDockWidgetArea | Qt.DockWidgetArea.RightDockWidgetArea
        )
        dock.setWidget(content)
        self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
        return dock

    def _restore_layout(self) -> None:
        self._first_layout = self.saveState()
        self.resize(_FIRST_SIZE.boundedTo(QGuiApplication.primaryScreen().availableSize()))
        restorers = self.restoreGeometry, self.restoreState, self.workspace.pair.restoreState
        for name, restore in zip(self._layout(), restorers, strict=True):
            if isinstance(saved := self.home.settings.value(name), QByteArray):
                restore(saved)
        self.session.stacked = self.workspace.pair.orientation() == Qt.Orientation.Vertical

    def _remember_layout(self) -> None:
        for name, state in self._layout().items():
            self.home.settings.setValue(name, state)
        self.home.settings.sync()

    def _layout(self) -> dict[str, QByteArray]:
        views = self.workspace.pair.saveState()
        return {"geometry": self.saveGeometry(), "docks": self.saveState(), "views": views}

    def _recolour(self) -> None:
        apply_theme(self.session.theme)
        self.setWindowIcon(icon("scanmend"))
        self.action.recolour()
        self._toolbar.recolour()
        self._refresh()

    def _refresh(self) -> None:
        session = self.session
        self._middle.setCurrentWidget(self.workspace if session.is_open else self.welcome)
        for dock in self._docks:
            dock.setVisible(session.is_open)
        self._refresh_controls()
        self.workspace.refresh()
        if session.is_open:
            self._docks[0].setWindowTitle(literal(session.title.replace("[*]", "[*][*]")))
            self.layers.refresh()
        else:
            self.welcome.refresh()
        # Qt takes [*] for the place of its mark, and two in a row for the text itself.
        name = session.title.replace("[*]", "[*][*]") + "[*] – " if session.is_open else "[*]"
        self.setWindowTitle(f"{name}Scanmend")
        self.setWindowModified(session.unsaved)
        if self.autosave.due and not self._autosaving.isActive():
            self._autosaving.start()

    def _refresh_controls(self) -> None:
        self.action.refresh()
        self.status.refresh()
        if self.session.is_open:
            self.side.refresh()

    def _say(self, message: str, tone: Tone) -> None:
        (self.notice if tone == "caution" else self.status).tell(message)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self.home.recent:
            self.recent.addAction(literal(str(path)), partial(files.open_paths, self, [path]))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def _call(self, function: Callable[[], None]) -> None:
        function()


def _local_files(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
