"""A 3D view: a thinned scan while the camera moves, and all that can be seen once it rests."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from scanmend.app.gui.model import pictures
from scanmend.app.gui.model.camera import Camera
from scanmend.app.gui.model.jobs import Jobs
from scanmend.app.gui.model.pictures import Dots, Lens, Picture
from scanmend.app.gui.model.scene import Scene
from scanmend.app.gui.theme import colour
from scanmend.app.gui.views.canvas import Canvas
from scanmend.app.gui.views.pen import Pen, as_image, from_centre
from scanmend.core.review.measure import Spot

_REST_MILLISECONDS = 120
_DEGREES_PER_PIXEL = 0.35
_LARGEST_DOT = 9
_MOST_PIXELS = 1_400_000
_MOST_NEARBY = 200_000
CLICK_SLACK = 4
PICK_REACH = 6
"""Pixels."""

Drag = Callable[[np.ndarray], None]
"""Given the pointer's place each time that it moves."""


class View3D(QWidget):
    moved = Signal(object)
    """The `Camera` that the user asks for, which the owner shows."""
    resized = Signal()
    hovered = Signal(object)
    clicked = Signal(object, object)
    """The `Spot` under the pointer, and its hole; either may be None."""

    def __init__(self, jobs: Jobs, annotate: Callable[[Pen], None]) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.camera = Camera()
        self.picture: Picture | None = None
        self.caption = ""
        self.grab_handle: Callable[[np.ndarray], Drag | None] = lambda place: None
        self._jobs, self._annotate = jobs, annotate
        self._point_size, self._lighting, self._share = 2, True, 1.0
        self._overview_of: Scene | None = None
        self._pictured_with: Lens | None = None
        self._rgba = np.zeros((1, 1, 4), np.uint8)
        self._pressed = self._last = np.zeros(2)
        self._drag: Drag | None = None
        self._dragged = False
        self.canvas = Canvas(self)
        self.overlay = _Overlay(self)
        self._rest = QTimer(self, singleShot=True, interval=_REST_MILLISECONDS)
        self._rest.timeout.connect(self._draw_detail)
        self.setMouseTracking(True)
        self.setMinimumSize(160, 120)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    @property
    def settled(self) -> bool:
        """Whether the full detail of the present scene is on the screen."""
        return self._in_place and self.picture is not None and self.picture.scene == self.scene

    def display(self, scene: Scene, camera: Camera, point_size: int, lighting: bool) -> None:
        if self.scene is None or scene.work.prepared is not self.scene.work.prepared:
            self.clear()
        look = camera, point_size, lighting
        moved = self.scene is None or look != (self.camera, self._point_size, self._lighting)
        self.scene, (self.camera, self._point_size, self._lighting) = scene, look
        if moved:
            self._move()
        self._draw_overview()
        if not self._rest.isActive():
            self._draw_detail()
        self.overlay.update()

    def clear(self) -> None:
        self._rest.stop()
        for name in ("overview", "nearby", "detail"):
            self._jobs.cancel((self, name))
            self.canvas.set_dots(name, None)
        self.scene = self.picture = self._overview_of = self._pictured_with = None

    def release(self) -> None:
        """Free the OpenGL resources, while their context still exists."""
        self.clear()
        self.canvas.close()

    def place(self, xyz: np.ndarray) -> np.ndarray:
        return self.camera.project(xyz, self.height())[:, ::2]

    def pick(self, place: np.ndarray) -> tuple[Spot | None, int | None]:
        if self.picture and self._in_place:
            ratio = self._lens.size[1] / self.height()
            if found := self.picture.front.near(place * ratio, int(PICK_REACH * ratio)):
                return self.picture.scene.spot(*found), self.picture.scene.hole(*found)
        return None, None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._last = from_centre(self, event.position())
        self._dragged = False
        left = event.button() == Qt.MouseButton.LeftButton
        orbits = left and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        self._drag = (self.grab_handle(self._pressed) or self._orbit) if orbits else self._pan

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = from_centre(self, event.position())
        if self._drag is None:
            self.hovered.emit(self.pick(place)[0])
        elif self._dragged or np.abs(place - self._pressed).max() > CLICK_SLACK:
            self._dragged = True
            self._drag(place)
            self._last = place

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._drag = self._drag, None
        if pressed and not self._dragged and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(*self.pick(self._pressed))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if spot := self.pick(from_centre(self, event.position()))[0]:
            self.moved.emit(self.camera.aimed_at(np.array(spot.xyz)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        place = from_centre(self, event.position())
        camera, spot = self.camera, self.pick(place)[0]
        if spot and not camera.parallel:
            # Turning about the depth of what was zoomed to, not about a target far behind it.
            camera = camera.focused(float((spot.xyz - camera.eye) @ camera.axes[1]))
        towards = camera.unproject(np.array([[place[0], camera.distance, place[1]]]), self.height())
        self.moved.emit(camera.zoomed(wheel_factor(event), towards[0]))

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.canvas.resize(self.size())
        self.overlay.resize(self.size())
        self.resized.emit()
        if self.scene:
            self._move()

    def paint_overlay(self, painter: QPainter) -> None:
        if self.scene is None or self._in_place:
            painter.fillRect(self.rect(), colour("canvas"))
        if self._in_place:
            painter.drawImage(self.rect(), as_image(self._rgba))
        if self.scene:
            pen = Pen(painter, self, self.place)
            self._annotate(pen)
            if self.caption:
                pen.caption(self.caption)
            if ramp := self.scene.ramp:
                pen.legend(ramp)
            self._draw_axes(painter)

    def _draw_axes(self, painter: QPainter) -> None:
        """The file's own X, Y and Z."""
        assert self.scene
        origin = QPointF(40, self.height() - 40)
        backing = colour("canvas")
        backing.setAlpha(200)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(backing)
        painter.drawEllipse(origin, 34, 34)
        directions = self.scene.work.prepared.site.frame.axes.T @ self.camera.axes.T
        for name, ink, (right, _, up) in zip(
            "XYZ", ("bad", "good", "accent"), directions, strict=True
        ):
            step = QPointF(right, -up)
            painter.setPen(colour(ink))
            painter.drawLine(origin, origin + step * 18)
            painter.drawText(origin + step * 26 + QPointF(-4, 4), name)

    def _orbit(self, place: np.ndarray) -> None:
        turn, tilt = (self._last - place) * _DEGREES_PER_PIXEL
        self.moved.emit(self.camera.orbited(float(turn), float(tilt)))

    def _pan(self, place: np.ndarray) -> None:
        right, up = place - self._last
        self.moved.emit(self.camera.panned(right, up, self.height()))

    @property
    def _lens(self) -> Lens:
        """In the screen's own pixels, unless they are too many to draw promptly."""
        pixels = self.width() * self.height()
        size = self.size() * min(self.devicePixelRatioF(), (_MOST_PIXELS / pixels) ** 0.5)
        return Lens(self.camera, (size.width(), size.height()), self._point_size, self._lighting)

    @property
    def _in_place(self) -> bool:
        return self._pictured_with == self._lens

    def _show_overview(self) -> None:
        """Only until the picture covers it: OpenGL in software is slow."""
        if self.scene is None or self._in_place:
            return
        lens, canvas = self._lens, self.canvas
        dot = float(lens.dot(self.scene, np.array(self.camera.distance), self._share))
        dot = min(max(dot * self.height() / lens.size[1], self._point_size), _LARGEST_DOT)
        canvas.set_style(
            self._lighting, round(dot * self.devicePixelRatioF()), colour("canvas").name()
        )
        canvas.look(self.camera, self.scene.work.prepared.spread)
        canvas.update()

    def _move(self) -> None:
        self._show_overview()
        self._jobs.cancel((self, "detail"))
        self._rest.start()

    def _draw_overview(self) -> None:
        scene = self.scene
        if scene is None or scene == self._overview_of or self._jobs.running((self, "overview")):
            return

        def done(result: tuple[Dots, float]) -> None:
            self._overview_of, self._share = scene, result[1]
            self.canvas.set_dots("overview", result[0])
            self._show_overview()
            self._draw_overview()

        given = scene, self.canvas.budget
        self._jobs.start("scene", pictures.overview, *given, done=done, key=(self, "overview"))

    def _draw_detail(self) -> None:
        # One picture at a time, each run to its end, so that a slider's drag shows as it goes.
        if self.scene is None or self.settled or self._jobs.running((self, "detail")):
            return
        lens = self._lens

        def done(result: tuple[Picture, np.ndarray, Dots]) -> None:
            self.picture, self._rgba, nearby = result
            self._pictured_with = lens
            # What the overview is too thin to show of a close-up, for when the camera moves again.
            self.canvas.set_dots("nearby", nearby if self._share < 1 else None)
            self.overlay.update()
            self._draw_detail()

        given = self.scene, lens, min(self.canvas.budget // 3, _MOST_NEARBY), self.picture
        self._jobs.start("scene", pictures.perspective, *given, done=done, key=(self, "detail"))


class _Overlay(QWidget):
    """Over the canvas, so that moving the cursor does not draw the points again."""

    def __init__(self, view: View3D) -> None:
        super().__init__(view)
        self._view = view
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._view.paint_overlay(painter)


def wheel_factor(event: QWheelEvent) -> float:
    return 1.25 ** (event.angleDelta().y() / 120)
