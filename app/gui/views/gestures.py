"""What a drag or a click in the orthographic panel does with each tool."""

from dataclasses import dataclass

import numpy as np

from scanmend.app.gui.model import inks, repairing, siting
from scanmend.app.gui.model.inks import Ink
from scanmend.app.gui.model.session import CORRECTING, Session, Tool
from scanmend.app.gui.views.pen import Pen
from scanmend.core import outline

TOOL_INKS: dict[Tool, Ink] = {
    "fill": inks.ADDED,
    "open": inks.OPENING,
    "erase": (255, 90, 90),
    "clone": inks.SELECTED,
    "section": inks.MEASURING,
    "box": inks.BOX,
    "wall": inks.FACADE,
}
"""The tools that draw."""


@dataclass
class Gesture:
    """A drag in progress, in the sheet's metres."""

    tool: Tool
    shape: str
    radius: float
    path: list[np.ndarray]

    @classmethod
    def begin(cls, session: Session, place: np.ndarray, pixel: float) -> "Gesture":
        tool = session.tool
        shape = session.shape if tool in CORRECTING else "rectangle" if tool == "box" else "line"
        return cls(tool, shape, session.brush * pixel / 2, [place])

    @property
    def ends(self) -> np.ndarray:
        return np.array([self.path[0], self.path[-1]])

    def polygon(self) -> np.ndarray:
        if self.shape == "brush":
            return outline.stroke(np.array(self.path), self.radius)
        return outline.rectangle(*self.ends) if self.shape == "rectangle" else np.array(self.path)

    def paint(self, pen: Pen, pixel: float) -> None:
        ink = TOOL_INKS[self.tool]
        if self.shape == "brush":
            pen.stroke(np.array(self.path), ink, 2 * self.radius / pixel)
        elif self.shape == "line":
            pen.line(self.ends, ink)
        else:
            corners = self.polygon()
            if self.tool != "box":
                pen.area(corners, ink)
            pen.line(np.vstack([corners, corners[:1]]), ink, 1, dashed=True)

    def finish(self, session: Session, dragged: bool) -> None:
        if not dragged and self.shape != "brush":
            return
        if self.tool == "section":
            session.set(section=self.ends)
        elif self.tool == "wall":
            siting.add_facade(session, self.ends)
        elif self.tool == "box":
            session.box = siting.box_from_rectangle(session, self.polygon())
            session.restyle(clipped=True)
        else:
            corners = self.polygon()
            start = self.path[0] if self.shape == "brush" else (corners.min(0) + corners.max(0)) / 2
            repairing.correct_region(session, self.tool, corners, start)
