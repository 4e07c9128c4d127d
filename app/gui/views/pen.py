"""Lines, labels, scales and legends over a view."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QLinearGradient, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from scanmend.app.gui.model.inks import Ink, Ramp
from scanmend.app.gui.theme import colour
from scanmend.core.units import round_step

_HALO = QColor(0, 0, 0, 130)
_MARGIN = 10
_FAR_OFF_SCREEN = 1e5
_Align = Qt.AlignmentFlag


def from_centre(widget: QWidget, position: QPointF) -> np.ndarray:
    """A position in a widget as pixels right of and above its centre."""
    return np.array([position.x() - widget.width() / 2, widget.height() / 2 - position.y()])


def as_image(rgba: np.ndarray) -> QImage:
    """It shares the array's memory."""
    rows, columns, _ = rgba.shape
    return QImage(rgba.data, columns, rows, QImage.Format.Format_RGBA8888_Premultiplied)


def polygon(pixels: np.ndarray) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in pixels.tolist()])


class Pen:
    """`place` takes (N, 3) points to (N, 2) pixels from the view's centre, or to NaN."""

    def __init__(
        self, painter: QPainter, widget: QWidget, place: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.painter, self._area, self._place = painter, QRectF(widget.rect()), place

    def pixels(self, points: object) -> np.ndarray:
        placed = self._place(np.atleast_2d(np.asarray(points, np.float64)))
        pixels = placed * [1, -1] + self._area.center().toTuple()
        return np.where(np.abs(pixels) < _FAR_OFF_SCREEN, pixels, np.nan)

    def line(self, points: object, ink: Ink, width: float = 1.5, dashed: bool = False) -> None:
        pixels = self.pixels(points)
        if np.isnan(pixels).any():  # Part of it is behind the eye: draw what is not.
            steps = [np.linspace(a, b, 24) for a, b in pairwise(np.asarray(points))]
            pixels = self.pixels(np.concatenate(steps))
        hidden = np.isnan(pixels).any(1)
        runs = np.split(pixels, np.flatnonzero(np.diff(hidden)) + 1)[int(hidden[0]) :: 2]
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        for pen in (QPen(_HALO, width + 1), QPen(QColor(*ink), width, style)):
            self.painter.setPen(pen)
            for run in runs:
                self.painter.drawPolyline(polygon(run))

    def stroke(self, points: np.ndarray, ink: Ink, width: float) -> None:
        pen = QPen(QColor(*ink, 110), width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
        self.painter.setPen(pen)
        pixels = self.pixels(points)
        self.painter.drawPolyline(polygon(np.vstack([pixels, pixels[-1] + 0.01])))

    def area(self, points: object, ink: Ink, hatched: bool = False) -> None:
        if not np.isnan(pixels := self.pixels(points)).any():
            self.painter.setPen(Qt.PenStyle.NoPen)
            self.painter.setBrush(QColor(*ink, 45 if hatched else 110))
            self.painter.drawPolygon(polygon(pixels))
            if hatched:
                brush = self.painter.brush()
                brush.setColor(QColor(*ink))
                brush.setStyle(Qt.BrushStyle.BDiagPattern)
                self.painter.setBrush(brush)
                self.painter.drawPolygon(polygon(pixels))

    def dot(self, point: object, ink: Ink, radius: float = 4, hollow: bool = False) -> None:
        if centre := self._position(point):
            self.painter.setBrush(Qt.BrushStyle.NoBrush if hollow else QColor(*ink))
            for pen in (QPen(_HALO, 3), QPen(QColor(*ink), 1.5)):
                self.painter.setPen(pen)
                self.painter.drawEllipse(centre, radius, radius)

    def label(self, point: object, text: str, ink: Ink) -> None:
        if (at := self._position(point)) and self._area.contains(at):
            box = self._text_box(text)
            box.moveCenter(at - QPointF(0, box.height() / 2 + 6))
            box.moveLeft(max(2, min(box.left(), self._area.right() - box.width() - 2)))
            box.moveTop(max(2, box.top()))
            self._plate(box, QColor(20, 22, 26, 215))
            self.painter.setPen(QColor(*ink))
            self.painter.drawText(box, _Align.AlignCenter, text)

    def caption(self, text: str, right: bool = False) -> None:
        box = self._text_box(text).translated(_MARGIN, _MARGIN)
        if right:
            box.moveRight(self._area.right() - _MARGIN)
        self._plate(box)
        self.painter.drawText(box, _Align.AlignCenter, text)

    def scale(self, metres_per_pixel: float) -> None:
        metres = round_step(110 * metres_per_pixel)
        text = f"{metres:g} m" if metres >= 1 else f"{metres * 1000:g} mm"
        length, height = metres / metres_per_pixel, self._text_box(text).height()
        width = max(length + 16, self._text_box(text).width())
        box = QRectF(_MARGIN, self._area.bottom() - _MARGIN - height - 8, width, height + 8)
        self._plate(box)
        self.painter.drawText(box.adjusted(0, 2, 0, 0), _Align.AlignHCenter, text)
        left, low = box.center().x() - length / 2, box.bottom() - 5
        bar = [(left, low - 5), (left, low), (left + length, low), (left + length, low - 5)]
        self.painter.drawPolyline(polygon(np.array(bar)))

    def legend(self, ramp: Ramp) -> None:
        title = self._text_box(ramp.title)
        box = QRectF(0, 0, max(150, title.width() + 4), 2 * title.height() + 8)
        box.moveBottomRight(self._area.bottomRight() - QPointF(_MARGIN, _MARGIN))
        self._plate(box)
        inner = box.adjusted(8, 3, -8, -3)
        ends = [
            f"{each:.0f}" if abs(each) >= 10 else f"{each:.2g}" for each in (ramp.low, ramp.high)
        ]
        self.painter.drawText(inner, _Align.AlignTop | _Align.AlignHCenter, ramp.title)
        self.painter.drawText(inner, _Align.AlignBottom | _Align.AlignLeft, ends[0])
        self.painter.drawText(inner, _Align.AlignBottom | _Align.AlignRight, ends[1])
        gradient = QLinearGradient(inner.topLeft(), inner.topRight())
        for place, stop in zip(np.linspace(0, 1, len(ramp.stops)), ramp.stops, strict=True):
            gradient.setColorAt(place, QColor(*stop))
        bar = QRectF(inner.left(), inner.center().y() - 4, inner.width(), 8)
        self.painter.fillRect(bar, gradient)

    def _position(self, point: object) -> QPointF | None:
        pixel = self.pixels(point)[0]
        return None if np.isnan(pixel).any() else QPointF(*pixel)

    def _text_box(self, text: str) -> QRectF:
        metrics = self.painter.fontMetrics()
        return QRectF(0, 0, metrics.horizontalAdvance(text) + 14, metrics.height() + 6)

    def _plate(self, box: QRectF, fill: QColor | None = None) -> None:
        if fill is None:
            fill = colour("window")
            fill.setAlpha(225)
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(fill)
        self.painter.drawRoundedRect(box, 4, 4)
        self.painter.setPen(colour("text"))
