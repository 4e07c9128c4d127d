"""The orthographic panel: a facade's elevation or the site's plan, true to scale."""

import numpy as np
from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from scanmend.app.gui.model import framing, inks, reviewing, siting
from scanmend.app.gui.model.camera import Viewport
from scanmend.app.gui.model.scene import SIDES
from scanmend.app.gui.model.session import CORRECTING, Session
from scanmend.app.gui.theme import colour
from scanmend.app.gui.views.annotations import annotate_site, annotate_work
from scanmend.app.gui.views.gestures import TOOL_INKS, Gesture
from scanmend.app.gui.views.pen import Pen, from_centre
from scanmend.app.gui.views.sheet import SheetPicture
from scanmend.app.gui.views.view3d import CLICK_SLACK, PICK_REACH, wheel_factor
from scanmend.core.review.measure import Spot

_DIVIDER_REACH = 12
_PICKS_SOURCE = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
_WHITE = (255, 255, 255)


class Panel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.sheets = [SheetPicture(session.jobs, self.update) for _ in range(2)]
        """Left and right of the swipe divider; the first alone outside a comparison."""
        self.captions: list[str] = []
        self.viewport = Viewport()
        self.divider = 0.5
        self._pointer: np.ndarray | None = None
        self._pressed = np.zeros(2)
        self._dragging = ""
        self._dragged = False
        self._gesture: Gesture | None = None
        self.setMouseTracking(True)
        self.setMinimumSize(160, 120)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        session.moved.connect(self.refresh)

    @property
    def settled(self) -> bool:
        return bool(self.captions) and all(sheet.settled for sheet in self.sheets)

    def refresh(self) -> None:
        session = self._session
        scenes = dict(list(session.scenes(in_panel=True).items())[:2]) if session.is_open else {}
        self.captions = list(scenes)
        if session.is_open:
            self.viewport = framing.viewport(session)
        outlines = session.look.outlines
        for sheet, scene in zip(self.sheets, scenes.values(), strict=False):
            sheet.want(scene, self.viewport, self.size(), self.devicePixelRatioF(), outlines)
        for sheet in self.sheets[len(scenes) :]:
            sheet.clear()
        if self._gesture and self._gesture.tool != session.tool:
            self._gesture, self._dragging = None, ""
        self._choose_cursor()
        self.update()

    def pick(self, screen: np.ndarray) -> tuple[Spot | None, int | None]:
        picture = self.sheets[len(self.captions) == 2 and screen[0] > self._divider_x].picture
        if picture:
            reach = int(PICK_REACH * self.viewport.pixel / picture.front.grid.pixel) + 1
            if found := picture.front.near(self.viewport.to_sheet(screen), reach):
                return picture.scene.spot(*found), picture.scene.hole(*found)
        return None, None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.captions or self._dragging:
            return
        session = self._session
        self._pressed = self._pointer = from_centre(self, event.position())
        place = self.viewport.to_sheet(self._pressed)
        self._dragging, self._dragged = "view", False
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if self._on_divider:
            self._dragging = "divider"
        elif session.tool == "clone" and (
            session.stamp is None or event.modifiers() & _PICKS_SOURCE
        ):
            self._dragging = ""
            session.set(stamp=place)
        elif session.tool in TOOL_INKS:
            self._dragging = "tool"
            self._gesture = Gesture.begin(session, place, self.viewport.pixel)
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        last, self._pointer = self._pointer, from_centre(self, event.position())
        if self._dragging and np.abs(self._pointer - self._pressed).max() > CLICK_SLACK:
            last = last if self._dragged else self._pressed
            self._dragged = True
        if self._gesture:
            self._gesture.path.append(self.viewport.to_sheet(self._pointer))
        elif self._dragging == "divider":
            self.divider = min(max(event.position().x() / self.width(), 0.02), 0.98)
        elif self._dragging == "view" and self._dragged and last is not None:
            self._session.scroll(self.viewport.panned(*(self._pointer - last)))
        elif self.captions:
            self._point(self._pointer)
        self._choose_cursor()
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        session, gesture, dragging = self._session, self._gesture, self._dragging
        self._gesture, self._dragging = None, ""
        if gesture:
            gesture.finish(session, self._dragged)
        elif (
            dragging == "view" and not self._dragged and event.button() == Qt.MouseButton.LeftButton
        ):
            if session.tool == "station":
                siting.add_station(session, self.viewport.to_sheet(self._pressed))
            else:
                reviewing.click(session, *self.pick(self._pressed))
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.captions:
            towards = from_centre(self, event.position())
            self._session.scroll(self.viewport.zoomed(wheel_factor(event), towards))

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self._session.point_at(None)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._session.size_panel = (self.width(), self.height())
        self.refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.rect())
        with QPainter(self) as painter:
            painter.fillRect(area, colour("canvas"))
            picture = self.sheets[0].picture
            if picture is None or not self._session.is_open:
                painter.setPen(colour("faint"))
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, "Drawing…")
                return
            edge = self.divider * area.width() if len(self.captions) == 2 else area.width()
            sides = area.adjusted(0, 0, edge - area.width(), 0), area.adjusted(edge, 0, 0, 0)
            for sheet, side in zip(self.sheets, sides, strict=True):
                painter.setClipRect(side)
                sheet.paint(painter, self.viewport, area)
            painter.setClipping(False)
            pen = Pen(painter, self, self.viewport.to_screen)
            self._annotate(painter, pen)
            pen.scale(self.viewport.pixel)
            if ramp := picture.scene.ramp:
                pen.legend(ramp)

    def _annotate(self, painter: QPainter, pen: Pen) -> None:
        """`pen` takes places on the sheet."""
        session, sheet = self._session, self._session.sheet
        local = Pen(painter, self, self._place)
        if session.sheet_name == "top":
            annotate_site(session, local, in_plan=True)
        for mark in (
            session.work.marks_on(sheet) if sheet is not None and session.look.marks else ()
        ):
            if mark.verdict == "opening":
                pen.area(mark.outline, inks.OPENING, hatched=True)
        for facade, corners in session.pending:
            if facade == sheet:
                pen.area(corners, _WHITE)
        annotate_work(session, local, handles=False)
        if session.section is not None:
            pen.line(session.section, inks.MEASURING)
            for end, name in zip(session.section, "AB", strict=True):
                pen.label(end, name, inks.MEASURING)
        if session.tool == "clone" and session.stamp is not None:
            pen.dot(session.stamp, inks.SELECTED, 7, hollow=True)
            pen.label(session.stamp, "Copy from here", inks.SELECTED)
        if self._gesture:
            self._gesture.paint(pen, self.viewport.pixel)
        if self._pointer is not None and session.tool in CORRECTING and session.shape == "brush":
            place = self.viewport.to_sheet(self._pointer)
            pen.dot(place, TOOL_INKS[session.tool], session.brush / 2, hollow=True)
        if len(self.captions) == 2:
            tall = np.array([[self._divider_x, -self.height()], [self._divider_x, self.height()]])
            pen.line(self.viewport.to_sheet(tall), _WHITE, 2)
            pen.dot(self.viewport.to_sheet(tall.mean(0)), _WHITE, 7)
        for side, caption in enumerate(self.captions):
            if caption:
                pen.caption(caption, right=bool(side))

    def _place(self, local: np.ndarray) -> np.ndarray:
        sheet = self._session.sheet
        if sheet is None:
            return self.viewport.to_screen(local @ SIDES[self._session.panel_side][::2].T)
        facade = self._session.work.facades[sheet]
        wall = facade.to_wall(local)
        # What lies on another wall would mislead here. A box reaches through the site on purpose.
        elsewhere = (wall[:, 1] < facade.front - 1) | (wall[:, 1] > facade.back + 1)
        if self._session.box is None:
            wall[elsewhere] = np.nan
        return self.viewport.to_screen(wall[:, ::2])

    def _point(self, screen: np.ndarray) -> None:
        """In a gap of a wall there is no point, but there is still a place on its plane."""
        session, spot = self._session, self.pick(screen)[0]
        if spot is None and session.sheet is not None:
            across, up = self.viewport.to_sheet(screen)
            facade, wall = session.work.facades[session.sheet], np.array([[across, 0, up]])
            if facade.holds(wall)[0]:
                x, y, z = facade.to_local(wall)[0].tolist()
                session.point_at(Spot((x, y, z), False), on_point=False)
                return
        session.point_at(spot)

    @property
    def _divider_x(self) -> float:
        return (self.divider - 0.5) * self.width()

    @property
    def _on_divider(self) -> bool:
        if len(self.captions) < 2 or self._pointer is None:
            return False
        return bool(abs(self._pointer[0] - self._divider_x) < _DIVIDER_REACH)

    def _choose_cursor(self) -> None:
        shape = Qt.CursorShape
        idle = shape.ArrowCursor if self._session.tool == "navigate" else shape.CrossCursor
        self.setCursor(shape.SplitHCursor if self._on_divider else idle)
