"""The list of what the views draw."""

from PySide6.QtGui import QColor, QIcon, QPixmap

from scanmend.app.gui.model import inks
from scanmend.app.gui.model.session import Session
from scanmend.app.gui.widgets import Table

_LAYERS = {
    "measured": ("Measured points", inks.MEASURED),
    "added": ("Added points", inks.ADDED),
    "outlines": ("Outlines of fills", inks.ADDED),
    "foreground": ("In front of the facade", (110, 150, 80)),
    "marks": ("Kept open", inks.OPENING),
    "facades": ("Facades", inks.FACADE),
    "stations": ("Stations", inks.BOX),
}
_UNCOUNTED = ("outlines", "foreground")


class Layers(Table):
    def __init__(self, session: Session) -> None:
        super().__init__(["Layer", "Count"])
        self._session = session
        self.setHeaderHidden(True)
        self.setProperty("role", "plain")
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.on_tick(lambda row, shown: session.restyle(**{self.names[row]: shown}))
        self.names: list[str] = []

    def refresh(self) -> None:
        """Beyond the points, only the layers that hold something are listed."""
        session = self._session
        work, site = session.work, session.work.prepared.site
        counts = {
            "measured": len(site.cloud),
            "added": session.totals.points + len(site.earlier),
            "outlines": session.totals.holes,
            "foreground": len(work.facades),
            "marks": sum(mark.verdict == "opening" for _, mark in work.marks),
            "facades": len(work.facades),
            "stations": len(site.stations),
        }
        names = [name for name in _LAYERS if counts[name] or name == "added"]
        cells = [
            (_LAYERS[name][0], "" if name in _UNCOUNTED else f"{counts[name]:,}") for name in names
        ]
        self.display(cells, [getattr(session.look, name) for name in names])
        if names != self.names:
            self.names = names
            self.blockSignals(True)
            for row, name in enumerate(names):
                swatch = QPixmap(10, 10)
                swatch.fill(QColor(*_LAYERS[name][1]))
                self.item(row).setIcon(0, QIcon(swatch))
            self.blockSignals(False)
            self.setFixedHeight(self.sizeHintForRow(0) * len(names) + 6)
