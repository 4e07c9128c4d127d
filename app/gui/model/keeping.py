"""What a project keeps of the window, and the copy that outlives a crash."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from scanmend.app.gui.model.camera import Camera, Viewport
from scanmend.app.gui.model.session import Session
from scanmend.app.worker import Failure
from scanmend.core.project import box_from, save_project
from scanmend.core.review.work import Work


def view_of(session: Session) -> dict[str, Any]:
    return {
        "camera": session.camera and asdict(session.camera),
        "viewports": [(sheet, asdict(each)) for sheet, each in session.viewports.items()],
        "facade": session.facade,
        "plan": session.plan,
        "side": session.side,
        "look": asdict(session.look),
        "box": session.box and asdict(session.box),
        "method": session.method,
        "options": {name: dict(values) for name, values in session.options.items() if values},
    }


def restore_view(session: Session, view: Mapping[str, Any]) -> None:
    """A project saved from Python may have no view at all."""
    if not view:
        return
    session.camera = Camera(**view["camera"]) if view["camera"] else None
    session.viewports = {sheet: Viewport(**each) for sheet, each in view["viewports"]}
    session.facade, session.plan, session.method = view["facade"], view["plan"], view["method"]
    session.side = view["side"]
    session.look, session.box = replace(session.look, **view["look"]), box_from(view["box"])
    session.options = {name: dict(view["options"].get(name, {})) for name in session.options}


class Autosave:
    """Keeps a project file at `path` for as long as there is unsaved work."""

    def __init__(self, session: Session, path: Path) -> None:
        self._session, self.path = session, path
        self._written: Work | None = None

    @property
    def due(self) -> bool:
        return self._written is not (self._session.work if self._session.unsaved else None)

    def write(self, then: Callable[[], None] = lambda: None) -> None:
        session, path = self._session, self.path
        if not session.unsaved:
            self._written = None
            session.jobs.start(
                "saving", lambda progress: path.unlink(missing_ok=True), lasting=True
            )
            return

        def failed(failure: Failure) -> None:
            session.say(f"No copy could be kept against a crash: {failure.message}", "caution")

        self._written = session.work
        view = view_of(session) | {"project": session.project_path and str(session.project_path)}
        given = path, session.files, session.work, view
        session.jobs.start(
            "saving",
            save_project,
            *given,
            done=lambda saved: then(),
            failed=failed,
            key=self,
            lasting=True,
        )
