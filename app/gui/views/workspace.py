"""The middle of the window: the two views under their controls, and a drawer for a chart."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSplitter, QStackedWidget, QWidget

from scanmend.app.gui.actions import VIEW_ACTIONS
from scanmend.app.gui.model import framing, wording
from scanmend.app.gui.model.scene import COLOURINGS, SIDES, Side, colourings_for
from scanmend.app.gui.views.charts import ProfileChart
from scanmend.app.gui.views.linked import LinkedViews
from scanmend.app.gui.views.panel import Panel
from scanmend.app.gui.views.results import Results
from scanmend.app.gui.widgets import STRETCH, Choice, Part, column, menu_button, row, tool_button

if TYPE_CHECKING:
    from scanmend.app.gui.window import Window

_DRAWER_HEIGHT = 180


class Workspace(QSplitter):
    def __init__(self, window: "Window") -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        session = self._session = window.session
        self.linked, self.panel = LinkedViews(session), Panel(session)
        self.profile, self.results = ProfileChart(), Results(window)
        self.colouring_3d = Choice(
            lambda name: session.restyle(in_3d=name), "Colour the 3D view by"
        )
        self.colouring_panel = Choice(
            lambda name: session.restyle(in_panel=name), "Colour the panel by"
        )
        self.sheet = Choice(self._choose_sheet, "What the orthographic panel shows")
        for choice, letters in (
            (self.colouring_3d, 14),
            (self.colouring_panel, 14),
            (self.sheet, 9),
        ):
            choice.setMinimumContentsLength(letters)
            choice.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        sides = menu_button("View")
        window.action.fill(sides.menu(), VIEW_ACTIONS)
        fit, lighting, stack = (
            tool_button(window.action[name], False, False) for name in ("fit", "lighting", "stack")
        )
        before = tool_button(window.action["before"], framed=False)
        self.pair = QSplitter(handleWidth=1)
        self.pair.addWidget(_headed(self.linked, self.colouring_3d, STRETCH, sides, lighting, fit))
        self.pair.addWidget(
            _headed(self.panel, self.sheet, self.colouring_panel, STRETCH, before, stack)
        )
        self._drawer = QStackedWidget()
        self._drawer.addWidget(self.profile)
        self._drawer.addWidget(self.results)
        self._drawer.hide()
        self.addWidget(self.pair)
        self.addWidget(self._drawer)
        self.setStretchFactor(0, 1)
        self.share_evenly()

    @property
    def settled(self) -> bool:
        return self.linked.settled and self.panel.settled

    def share_evenly(self) -> None:
        self.pair.setSizes([10_000, 10_000])

    def refresh(self) -> None:
        session = self._session
        direction = Qt.Orientation.Vertical if session.stacked else Qt.Orientation.Horizontal
        if direction != self.pair.orientation():
            self.pair.setOrientation(direction)
            self.share_evenly()
        self.linked.refresh()
        self.panel.refresh()
        if not session.is_open:
            return
        colourings = {name: COLOURINGS[name] for name in colourings_for(session.work)}
        self.colouring_3d.offer(colourings, session.look.in_3d)
        self.colouring_panel.offer(colourings, session.look.in_panel)
        facades = wording.facade_titles(session.work.facades)
        sides = {"top": "Plan"} if facades else {side: side.capitalize() for side in SIDES}
        sheets = dict([*facades.items(), *sides.items()])
        self.sheet.offer(sheets, session.sheet_name)
        self.profile.display(session.profile)
        if session.comparison and session.page == "Compare":
            self.results.refresh()
            self._open_drawer(self.results)
        elif session.section is not None:
            self._open_drawer(self.profile)
        else:
            self._drawer.hide()

    def _open_drawer(self, content: QWidget) -> None:
        self._drawer.setCurrentWidget(content)
        if self._drawer.isHidden():
            self._drawer.show()
            self.setSizes([self.height() - _DRAWER_HEIGHT, _DRAWER_HEIGHT])

    def _choose_sheet(self, sheet: int | Side) -> None:
        if isinstance(sheet, int):
            framing.choose_facade(self._session, sheet)
        else:
            self._session.set(plan=True, side=sheet)


def _headed(view: QWidget, *controls: Part) -> QWidget:
    header, whole = QFrame(), QWidget()
    header.setProperty("role", "header")
    header.setLayout(row(*controls, margin=4, spacing=4))
    layout = column(header, view, spacing=0)
    layout.setStretch(1, 1)
    whole.setLayout(layout)
    return whole
