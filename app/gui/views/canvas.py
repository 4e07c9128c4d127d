"""What a 3D view shows while it moves, drawn by VTK: a few sets of lit dots."""

import re

import numpy as np
import pyvista
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget
from pyvistaqt import QtInteractor

from scanmend.app.gui.model.camera import FIELD_OF_VIEW, Camera
from scanmend.app.gui.model.pictures import Dots

_SOFTWARE = re.compile("llvmpipe|softpipe|swiftshader|software|basic render", re.IGNORECASE)
_SOFTWARE_BUDGET = 40_000
_HARDWARE_BUDGET = 1_500_000
_GL_RENDERER = 0x1F01


class Canvas(QtInteractor):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, multi_samples=0, lighting="none")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.budget = _SOFTWARE_BUDGET
        """How many points it can draw while the camera moves."""
        self.gl_renderer = ""
        self._dots: dict[str, pyvista.Actor] = {}
        self._lit = False

    def initializeGL(self) -> None:
        super().initializeGL()
        self.gl_renderer = str(self.context().functions().glGetString(_GL_RENDERER))
        self.budget = _SOFTWARE_BUDGET if _SOFTWARE.search(self.gl_renderer) else _HARDWARE_BUDGET

    def set_dots(self, name: str, dots: Dots | None) -> None:
        if name in self._dots:
            self.renderer.remove_actor(self._dots.pop(name), reset_camera=False, render=False)
        if dots is None or not len(dots.xyz):
            return
        points = pyvista.PolyData(dots.xyz)
        points.point_data["colour"] = dots.colours
        mapper = pyvista.DataSetMapper(points)
        mapper.color_mode = "direct"
        self._dots[name] = pyvista.Actor(mapper)
        self._dots[name].prop.lighting = False
        self.renderer.add_actor(self._dots[name], reset_camera=False, render=False)

    def set_style(self, lit: bool, size: float, background: str) -> None:
        """`size` is that of a dot, in the screen's own pixels."""
        for actor in self._dots.values():
            actor.prop.point_size = size
        self.renderer.set_background(background)
        if lit != self._lit:
            self._lit = lit
            # The pass frees its textures as it goes, which needs this view's own context.
            self.makeCurrent()
            (self.enable_eye_dome_lighting if lit else self.disable_eye_dome_lighting)()

    @property
    def drawn(self) -> int:
        return sum(each.mapper.dataset.n_points for each in self._dots.values())

    def look(self, camera: Camera, spread: np.ndarray) -> None:
        """`spread` is points all over the site, which set how far the camera sees."""
        lens = self.renderer.camera
        lens.position, lens.focal_point, lens.up = camera.eye, camera.target, camera.axes[2]
        lens.view_angle, lens.parallel_scale = FIELD_OF_VIEW, camera.half_height
        lens.parallel_projection = camera.parallel
        farthest = float(np.linalg.norm(spread - camera.eye, axis=1).max())
        lens.clipping_range = camera.nearest, 3 * max(farthest, camera.distance)
