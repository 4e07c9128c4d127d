"""The 3D side of the window: one view, or up to four that share a camera in a comparison."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QGridLayout, QWidget

from scanmend.app.gui.model import framing, reviewing, siting
from scanmend.app.gui.model.session import Session
from scanmend.app.gui.views.annotations import annotate_site, annotate_work
from scanmend.app.gui.views.pen import Pen
from scanmend.app.gui.views.view3d import Drag, View3D

_HANDLE_REACH = 10


class LinkedViews(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.views: list[View3D] = []
        self._count = 0
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(1)
        self._arrange(1)
        self.views[0].resized.connect(self._resized)
        session.moved.connect(self.refresh)

    @property
    def settled(self) -> bool:
        return all(view.settled for view in self.views[: self._count])

    def refresh(self) -> None:
        session = self._session
        scenes = session.scenes(in_panel=False) if session.is_open else {}
        self._arrange(max(1, len(scenes)))
        for view, (caption, scene) in zip(self.views, scenes.items(), strict=False):
            view.caption = caption
            view.display(
                scene, framing.camera(session), session.look.point_size, session.look.lighting
            )
        for view in self.views[len(scenes) :]:
            view.clear()

    def release(self) -> None:
        for view in self.views:
            view.release()

    def _arrange(self, count: int) -> None:
        if count == self._count:
            return
        self._count = count
        while len(self.views) < count:
            self.views.append(self._new_view())
        columns = 2 if count > 2 else 1
        for number, view in enumerate(self.views):
            self._grid.removeWidget(view)
            if number < count:
                self._grid.addWidget(view, *divmod(number, columns))
            view.setVisible(number < count)

    def _new_view(self) -> View3D:
        session = self._session
        view = View3D(session.jobs, self._annotate)
        view.moved.connect(session.aim)
        view.hovered.connect(session.point_at)
        view.clicked.connect(partial(reviewing.click, session))
        view.grab_handle = partial(self._grab_handle, view)
        return view

    def _resized(self) -> None:
        self._session.size_3d = (self.views[0].width(), self.views[0].height())
        if self._session.camera is None:
            self.refresh()

    def _annotate(self, pen: Pen) -> None:
        annotate_site(self._session, pen)
        annotate_work(self._session, pen, handles=True)

    def _grab_handle(self, view: View3D, pressed: np.ndarray) -> Drag | None:
        """Dragging a handle of the box moves its face along that face's normal."""
        box = self._session.box
        if box is None:
            return None
        handles = siting.box_handles(box)
        apart = np.nan_to_num(np.linalg.norm(view.place(handles) - pressed, axis=1), nan=np.inf)
        face = int(apart.argmin())
        if apart[face] > _HANDLE_REACH:
            return None
        outwards = handles[face] - box.centre
        step = 0.01 * view.camera.distance
        ahead = handles[face] + step * outwards / np.linalg.norm(outwards)
        start, end = view.place(np.array([handles[face], ahead]))
        direction = end - start

        def drag(place: np.ndarray) -> None:
            # A face seen squarely barely moves on the screen, and would otherwise fly off.
            metres = step * (place - pressed) @ direction / max(direction @ direction, 4.0)
            self._session.set(box=siting.with_face_moved(box, face, float(metres)))

        return drag
