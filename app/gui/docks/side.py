"""The side panel's pages, in the order of a job."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QTabWidget

from scanmend.app.gui.docks.compare import ComparePage
from scanmend.app.gui.docks.inspect import InspectPage
from scanmend.app.gui.docks.page import Page
from scanmend.app.gui.docks.repair import RepairPage
from scanmend.app.gui.docks.review import ReviewPage
from scanmend.app.gui.docks.site import SitePage

if TYPE_CHECKING:
    from scanmend.app.gui.window import Window

_PAGES = {
    "Site": SitePage,
    "Repair": RepairPage,
    "Review": ReviewPage,
    "Inspect": InspectPage,
    "Compare": ComparePage,
}


class SidePanel(QTabWidget):
    def __init__(self, window: "Window") -> None:
        super().__init__(usesScrollButtons=False, documentMode=True)
        self._session = window.session
        self.pages: dict[str, Page] = {title: page(window) for title, page in _PAGES.items()}
        for title, page in self.pages.items():
            self.addTab(page, title)
        self.tabBar().setExpanding(True)
        self.tabBar().setDrawBase(False)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("x" * 44))
        self.currentChanged.connect(self._turn)

    def refresh(self) -> None:
        page = self.pages[self._session.page]
        page.bring_up_to_date()
        self.setCurrentWidget(page)

    def _turn(self, index: int) -> None:
        if self.tabText(index) != self._session.page:
            self._session.set(page=self.tabText(index))
