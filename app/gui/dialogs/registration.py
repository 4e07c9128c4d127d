"""Registering a scan: automatically or by picked pairs, with the result shown before it counts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from scanmend.app.gui.commands import files
from scanmend.app.gui.dialogs.basic import Dialog
from scanmend.app.gui.model import inks, registering, wording
from scanmend.app.gui.model.camera import STANDARD_VIEWS, Camera
from scanmend.app.gui.model.registering import Half
from scanmend.app.gui.model.scene import Scene, colourings_for
from scanmend.app.gui.views.pen import Pen
from scanmend.app.gui.views.view3d import View3D
from scanmend.app.gui.widgets import STRETCH, Choice, button, label, row
from scanmend.app.worker import Failure
from scanmend.core.review.fills import Fill
from scanmend.core.review.measure import Spot

if TYPE_CHECKING:
    from scanmend.app.gui.window import Window
    from scanmend.core.site.registration import Registration

_FEWEST_PAIRS = 3
_HOW = (
    "Align automatically, or first click three or more matching points, in the same order on both."
)


class RegistrationDialog(Dialog):
    def __init__(self, window: "Window") -> None:
        super().__init__(window, "Register Scans")
        self._window, self._jobs, self._files = window, window.jobs, window.session.files
        self._halves: tuple[Half, ...] = ()
        self._picks: tuple[list[Spot], list[Spot]] = [], []
        self._found: Registration | None = None
        self.views = [View3D(self._jobs, partial(self._annotate, side)) for side in range(2)]
        for side, view in enumerate(self.views):
            view.moved.connect(partial(self._aim, view))
            view.clicked.connect(partial(self._pick, side))
        names = {number: file.path.name for number, file in enumerate(self._files) if number}
        self._moving = Choice(self._load).offer(names, len(names))
        self._moving.setMinimumContentsLength(24)
        self.finding = label()
        self.align = button("", self._align)
        self._again = button("Start Again", self._reset)
        choice = row(
            label("Move", wrap=False), self._moving, label("onto the others", wrap=False), STRETCH
        )
        views = row(*self.views)
        self.finished.connect(self._put_away)
        self.resize(window.size() * 0.8)
        answers = {"Cancel": None, "Accept": self._accept}
        self.ask([choice, views, self.finding], answers, [self.align, self._again])
        self.body.setStretchFactor(views, 1)
        self._load(self._moving.value)

    def _load(self, moving: int) -> None:
        def done(halves: tuple[Half, Half]) -> None:
            self._halves = halves
            self._reset()

        self._halves, self._found = (), None
        self._start("files", registering.split, self._files, moving, done=done)
        self._refresh("Reading the scans…")

    def _reset(self) -> None:
        self._picks, self._found = ([], []), None
        turn, tilt = STANDARD_VIEWS["Oblique"]
        for view, half, caption in zip(self.views, self._halves, ("Stays", "Moves"), strict=True):
            aspect = view.width() / view.height()
            camera = Camera(azimuth=turn, elevation=tilt).framing(half.work.prepared.spread, aspect)
            view.caption = caption
            self._show(view, Scene(half.work, None, colourings_for(half.work)[0]), camera)
        self._refresh(_HOW)

    def _pick(self, side: int, spot: Spot | None, hole: object) -> None:
        if spot and self._halves and self._found is None:
            self._picks[side].append(spot)
            self.views[side].overlay.update()
            self._refresh(_HOW)

    def _align(self) -> None:
        def done(result: tuple["Registration", Fill]) -> None:
            self._found, moved = result
            both = Scene(self._halves[0].work.repaired((moved,), 0.0), None, "origin")
            self.views[0].caption = "The moved scan is orange"
            self._show(self.views[0], both, self.views[0].camera)
            self._refresh(wording.sentence(self._found.summary))

        pairs = None
        if self._picks[0]:
            places = (
                half.work.site.frame.to_world(np.array([spot.xyz for spot in picks]))
                for half, picks in zip(self._halves, self._picks, strict=True)
            )
            pairs = np.stack(list(places), axis=1)
        self._start("disposable", registering.align, *self._halves, pairs, done=done)
        self._refresh("Aligning…")

    def _accept(self) -> None:
        assert self._found is not None
        window = self._window
        moved = registering.with_scan_moved(self._files, self._moving.value, self._found.transform)
        files.leave(window, lambda: files.open_files(window, moved))

    def _start(self, *call: Any, done: Callable[[Any], None]) -> None:
        def failed(failure: Failure) -> None:
            self._refresh(wording.sentence(failure.message))
            if failure.details:
                self._window.report(failure)

        self._jobs.start(
            *call, done=done, failed=failed, title="Registering", key=self, replaces=True
        )

    def _refresh(self, finding: str) -> None:
        fixed, moving = map(len, self._picks)
        ready = bool(self._halves) and not self._jobs.running(self)
        paired = fixed == moving and (not fixed or fixed >= _FEWEST_PAIRS)
        self.finding.setText(finding)
        self.align.setText("Align by the Pairs" if fixed or moving else "Align Automatically")
        self.align.setEnabled(ready and paired and self._found is None)
        self._again.setEnabled(ready and bool(fixed or moving or self._found))
        self.confirm.setEnabled(self._found is not None)
        self.views[1].setVisible(self._found is None)

    def _aim(self, view: View3D, camera: Camera) -> None:
        if view.scene:
            self._show(view, view.scene, camera)

    def _show(self, view: View3D, scene: Scene, camera: Camera) -> None:
        look = self._window.session.look
        view.display(scene, camera, look.point_size, look.lighting)

    def _annotate(self, side: int, pen: Pen) -> None:
        for number, spot in enumerate(self._picks[side], 1):
            pen.dot(spot.xyz, inks.MEASURING)
            pen.label(spot.xyz, str(number), inks.MEASURING)

    def _put_away(self) -> None:
        self._jobs.cancel(self)
        for view in self.views:
            view.release()
