"""The section's profile, and the histogram of a comparison's errors."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from scanmend.app.gui.model import inks
from scanmend.app.gui.model.scene import Errors
from scanmend.app.gui.theme import colour
from scanmend.core.review.measure import Profile
from scanmend.core.units import round_step

_Align = Qt.AlignmentFlag
_BINS = 20
_SHALLOWEST_PROFILE = 0.05


class _Chart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(200, 110)

    @property
    def plot(self) -> QRectF:
        line = self.fontMetrics().height()
        return QRectF(self.rect()).adjusted(3.2 * line, line + 10, -20, -line - 8)

    def _begin(self, painter: QPainter, title: str) -> None:
        painter.fillRect(self.rect(), colour("base"))
        painter.setPen(colour("faint"))
        painter.drawText(self.rect().adjusted(8, 4, 0, 0), _Align.AlignTop, title)

    def _rule(
        self, painter: QPainter, low: np.ndarray, high: np.ndarray
    ) -> Callable[[np.ndarray], np.ndarray]:
        """Draw the axes, and give the function from (N, 2) values to places in the widget."""
        plot = self.plot
        scale = np.array([plot.width(), -plot.height()]) / (high - low)

        def place(values: np.ndarray) -> np.ndarray:
            return (values - low) * scale + plot.bottomLeft().toTuple()

        for axis, room in enumerate((130, 50)):
            step = round_step(room / abs(scale[axis]))
            for tick in np.arange(np.ceil(low[axis] / step), high[axis] / step + 1e-6) * step + 0.0:
                x, y = place(np.where(np.arange(2) == axis, tick, low))
                end = QPointF(plot.right(), y) if axis else QPointF(x, plot.top())
                painter.setPen(colour("line"))
                painter.drawLine(QPointF(x, y), end)
                painter.setPen(colour("faint"))
                box = QRectF(0, y - 10, x - 5, 20) if axis else QRectF(x - 40, y + 1, 80, 20)
                side = _Align.AlignRight if axis else _Align.AlignHCenter
                painter.drawText(box, side | _Align.AlignVCenter, f"{tick:g}")
        return place


class ProfileChart(_Chart):
    profile: Profile | None = None

    def display(self, profile: Profile | None) -> None:
        if profile is not self.profile:
            self.profile = profile
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        profile = self.profile
        with QPainter(self) as painter:
            if profile is None or not len(profile.measured) + len(profile.added):
                return self._begin(painter, "No points along this line" if profile else "Cutting…")
            self._begin(painter, "Section from A to B, in metres; up is towards you")
            offsets = np.concatenate([profile.measured[:, 1], profile.added[:, 1]])
            margin = max(0.08 * np.ptp(offsets), _SHALLOWEST_PROFILE)
            low, high = [0, offsets.min() - margin], [profile.length, offsets.max() + margin]
            place = self._rule(painter, np.array(low), np.array(high))
            series = {"measured": colour("text"), "added": QColor(*inks.ADDED)}
            self._scatter(
                painter, [(place(getattr(profile, name)), ink) for name, ink in series.items()]
            )
            key = self.rect().adjusted(0, 4, -20, 0)
            for name, ink in reversed(series.items()):
                text = f"■ {len(getattr(profile, name)):,} {name}"
                painter.setPen(ink)
                painter.drawText(key, _Align.AlignRight | _Align.AlignTop, text)
                key.adjust(0, 0, -painter.fontMetrics().horizontalAdvance(text) - 16, 0)

    def _scatter(self, painter: QPainter, series: list[tuple[np.ndarray, QColor]]) -> None:
        """As an image of two-pixel dots: Qt would take seconds over a dense scan's points."""
        rows, columns = self.height() // 2 + 1, self.width() // 2 + 1
        dots = np.zeros((rows, columns), np.uint32)
        for places, ink in series:
            column, row = (places // 2).astype(int).T
            dots[row, column] = ink.rgba()
        image = QImage(dots.data, columns, rows, QImage.Format.Format_ARGB32)
        painter.drawImage(QRectF(0, 0, 2 * columns, 2 * rows), image)


class Histogram(_Chart):
    def __init__(self) -> None:
        super().__init__()
        self._title = ""
        self._errors: Errors | None = None
        self.shares = np.zeros(_BINS)
        """Percent of the judged points in each bin. The last takes all that is worse."""

    def display(self, title: str, errors: Errors | None) -> None:
        if errors is not self._errors and errors:
            values = np.concatenate([[], *errors.millimetres.values()])
            bins = np.minimum(values[np.isfinite(values)] / errors.ramp.high * _BINS, _BINS - 1)
            self.shares = 100 * np.bincount(bins.astype(int), minlength=_BINS) / max(len(bins), 1)
        self._title, self._errors = title, errors
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._errors is None or not self.shares.any():
                return self._begin(painter, "Choose a row to see its errors")
            self._begin(painter, f"{self._title}: % of points by error (mm)")
            ramp = self._errors.ramp
            place = self._rule(
                painter, np.zeros(2), np.array([ramp.high, 1.05 * self.shares.max()])
            )
            edges = np.linspace(0, ramp.high, _BINS + 1)
            tops = place(np.column_stack([edges[:-1], self.shares]))
            for (x, y), ink in zip(tops, ramp.colours(edges[1:]).tolist(), strict=True):
                bar = QRectF(x, y, self.plot.width() / _BINS - 1, self.plot.bottom() - y)
                painter.fillRect(bar, QColor(*ink))
