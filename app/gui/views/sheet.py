"""One scene's picture in the orthographic panel, drawn for the visible part only."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPainterPath

from scanmend.app.gui.model import pictures
from scanmend.app.gui.model.camera import Viewport
from scanmend.app.gui.model.jobs import Jobs
from scanmend.app.gui.model.pictures import Picture
from scanmend.app.gui.model.scene import Scene
from scanmend.app.gui.views.pen import as_image
from scanmend.core.raster import ImageGrid
from scanmend.core.review.blocks import grid_between

_BEYOND_VIEW = 1.1
_LARGEST_ZOOM = 12

Order = tuple[Scene, ImageGrid, int, bool]


@dataclass(frozen=True, eq=False)
class _Drawn:
    order: Order
    picture: Picture
    rgba: np.ndarray

    @property
    def span(self) -> float:
        grid = self.picture.front.grid
        return grid.columns * grid.pixel


class SheetPicture:
    def __init__(self, jobs: Jobs, repaint: Callable[[], None]) -> None:
        self._jobs, self._repaint = jobs, repaint
        self._wanted: Order | None = None
        self._latest: _Drawn | None = None
        self._widest: _Drawn | None = None
        """Shown around the latest while the next is drawn, so that panning meets no blank."""

    @property
    def picture(self) -> Picture | None:
        return self._latest.picture if self._latest else None

    @property
    def settled(self) -> bool:
        return self._wanted == (self._latest.order if self._latest else None)

    def clear(self) -> None:
        self._jobs.cancel(self)
        self._wanted = self._latest = self._widest = None

    def want(
        self, scene: Scene, viewport: Viewport, size: QSize, ratio: float, outlines: bool
    ) -> None:
        def sheet(scene: Scene) -> object:
            return scene.wall or (scene.work.prepared, scene.side)

        if self._wanted and sheet(self._wanted[0]) != sheet(scene):
            self.clear()
        screen_pixel = viewport.pixel / ratio
        spacing = (scene.wall or scene.work.prepared).spacing
        in_plan = scene.work.facades and not scene.wall
        pixel = max(screen_pixel, min(spacing, 3 * viewport.pixel) if in_plan else spacing)
        half = np.array(size.toTuple()) * viewport.pixel * _BEYOND_VIEW / 2
        # On whole cells of the sheet, so that the picture does not shimmer as it is panned.
        low = np.floor((viewport.centre - half) / pixel) * pixel
        high = np.ceil((viewport.centre + half) / pixel) * pixel
        zoom = min(round(pixel / screen_pixel), _LARGEST_ZOOM)
        self._wanted = scene, grid_between(low, high, pixel), zoom, outlines
        self._draw()

    def paint(self, painter: QPainter, viewport: Viewport, area: QRectF) -> None:
        def target(drawn: _Drawn) -> QRectF:
            grid = drawn.picture.front.grid
            right, up = viewport.to_screen(np.array([grid.left, grid.top]))
            corner, scale = area.center() + QPointF(right, -up), grid.pixel / viewport.pixel
            return QRectF(corner.x(), corner.y(), grid.columns * scale, grid.rows * scale)

        if self._latest is None:
            return
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        if self._widest and not target(self._latest).contains(area):
            around = QPainterPath()
            around.addRect(area)
            around.addRect(target(self._latest))
            painter.save()
            painter.setClipPath(around, Qt.ClipOperation.IntersectClip)
            painter.drawImage(target(self._widest), as_image(self._widest.rgba))
            painter.restore()
        painter.drawImage(target(self._latest), as_image(self._latest.rgba))

    def _draw(self) -> None:
        order = self._wanted
        if order is None or self.settled or self._jobs.running(self):
            return

        def done(result: tuple[Picture, np.ndarray]) -> None:
            self._latest = drawn = _Drawn(order, *result)
            if self._widest is None or drawn.span >= 0.9 * self._widest.span:
                self._widest = drawn
            self._repaint()
            self._draw()

        self._jobs.start("panel", pictures.orthographic, *order, self.picture, done=done, key=self)
