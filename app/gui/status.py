"""What the window tells the user in passing: the status bar, and a notice over the views."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QProgressBar, QSizePolicy, QStatusBar, QWidget

from scanmend.app.gui.model import repairing, wording
from scanmend.app.gui.model.session import Session
from scanmend.app.gui.model.tools import TOOLS
from scanmend.app.gui.widgets import button, label, row

_NEWS_MILLISECONDS = 8000
_MILLISECONDS_PER_LETTER = 60
_NOTICE_WIDTH = 620


class StatusBar(QStatusBar):
    def __init__(self, session: Session, cancel: QAction) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self._news, self._tool = "", session.tool
        self._fading = QTimer(self, singleShot=True, interval=_NEWS_MILLISECONDS)
        self._fading.timeout.connect(lambda: self.tell(""))
        self.message, self.place, self.device = (label(wrap=False) for _ in range(3))
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.progress = QProgressBar(maximum=1000, textVisible=False)
        self.progress.setFixedWidth(160)
        self.cancel = button("Cancel", cancel.trigger, "small")
        self.addWidget(self.message, 1)
        for widget in (self.progress, self.cancel, self.place, self.device):
            self.addPermanentWidget(widget)
        # The same height with Cancel as without, so that the views are not drawn again for it.
        self.setFixedHeight(self.fontMetrics().height() + 14)
        session.moved.connect(self._show_place)

    def tell(self, news: str) -> None:
        self._news = news
        if news:
            self._fading.start()
        self.refresh()

    def refresh(self) -> None:
        session = self._session
        if session.tool != self._tool:
            self._news, self._tool = "", session.tool
        text = self._news or (TOOLS[session.tool].hint if session.is_open else "")
        if jobs := session.jobs.shown:
            step = f": {jobs[0].message}" if jobs[0].message else "…"
            text = jobs[0].title + step + f" ({len(jobs) - 1} more waiting)" * (len(jobs) > 1)
            self.progress.setValue(round(1000 * jobs[0].fraction))
        self.progress.setVisible(bool(jobs))
        self.cancel.setVisible(bool(jobs))
        self.message.setText(text)
        self.device.setText(f"Device: {repairing.device_title(session)}")
        self._show_place()

    def _show_place(self) -> None:
        session, text = self._session, ""
        if session.cursor and session.is_open:
            kind = (
                "added"
                if session.cursor.added
                else "measured"
                if session.cursor_on_point
                else "gap"
            )
            frame = session.work.prepared.site.frame
            text = f"{wording.coordinates(frame, session.cursor.xyz)}   {kind}"
        self.place.setText(text)


class Notice(QFrame):
    """Floats at the top of its parent for as long as it takes to read."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setProperty("role", "notice")
        self.text = label()
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = row(self.text, button("Dismiss", self.hide, "small"), margin=10, spacing=12)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self._fading = QTimer(self, singleShot=True)
        self._fading.timeout.connect(self.hide)
        self.hide()

    def tell(self, text: str) -> None:
        parent = self.parentWidget()
        assert parent is not None
        self.text.setText(text)
        wanted = self.fontMetrics().size(0, text).width() + 130
        width = min(wanted, _NOTICE_WIDTH, parent.width() - 20)
        self.setGeometry((parent.width() - width) // 2, 48, width, self.heightForWidth(width))
        self.show()
        self.raise_()
        self._fading.start(_NEWS_MILLISECONDS + _MILLISECONDS_PER_LETTER * len(text))
