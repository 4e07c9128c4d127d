"""Opening scans and projects, saving, and recovering unsaved work."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QStandardPaths

from scanmend.app.gui.dialogs.basic import ask, choose_to_open, choose_to_save
from scanmend.app.gui.dialogs.reading import ask_columns, ask_unit
from scanmend.app.gui.model import keeping, tasks, wording
from scanmend.app.gui.model.tasks import FileTrouble, Opened, SourceError
from scanmend.app.worker import Failure
from scanmend.core.io import FORMATS, ColumnsError, UnitError
from scanmend.core.project import SUFFIX, Project, ScanFile, load_project, save_project

if TYPE_CHECKING:
    from scanmend.app.gui.window import Window

SCANS = {"Scans": [suffix for each in FORMATS for suffix in each.extensions]}
_PROJECTS = {"Scanmend projects": [SUFFIX]}


def folder(window: "Window") -> Path:
    """Where the user last worked."""
    session = window.session
    known = [session.project_path, *(file.path for file in session.files), *window.home.recent]
    folders = (path.parent for path in known if path and path.parent != window.home.samples)
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    return next(filter(Path.is_dir, (*folders, Path(documents))), Path.home())


def beside(window: "Window", ending: str) -> Path:
    """A name for a new file, after the scan's."""
    return folder(window) / f"{window.session.files[0].path.stem}{ending}"


def choose_and_open(window: "Window") -> None:
    kinds = {"Scans and projects": [*SCANS["Scans"], SUFFIX]} | SCANS | _PROJECTS
    choose_to_open(
        window, "Open", kinds, folder(window), lambda p: open_paths(window, p), many=True
    )


def open_paths(window: "Window", paths: Sequence[Path]) -> None:
    """A project, or one or more scans as the stations of one site."""
    paths = [path.absolute() for path in paths]
    projects = [path for path in paths if path.suffix.lower() == SUFFIX]

    def remember() -> None:
        if len(paths) == 1:
            window.home.remember(paths[0])

    if projects and len(paths) > 1:
        window.report(Failure("Open a project by itself: it names its own scans."))
    elif projects:
        leave(window, lambda: _open_project(window, projects[0], projects[0], remember))
    else:
        leave(window, lambda: open_files(window, [ScanFile(path) for path in paths], then=remember))


def open_sample(window: "Window", name: str) -> None:
    path = window.home.samples / f"{name}.ply"

    def read(written: object = None) -> None:
        open_files(window, [ScanFile(path, unit=1.0)])

    def write() -> None:
        title = "Making the sample"
        window.jobs.start(
            "files",
            tasks.write_sample,
            name,
            path,
            done=read,
            title=title,
            key="open",
            replaces=True,
        )

    leave(window, read if path.exists() else write)


def add_scans(window: "Window") -> None:
    def add(paths: list[Path]) -> None:
        files = window.session.files
        new = [ScanFile(path) for path in paths if path not in (file.path for file in files)]
        leave(window, lambda: open_files(window, [*files, *new]))

    choose_to_open(window, "Add Scans to the Site", SCANS, folder(window), add, many=True)


def change_unit(window: "Window") -> None:
    session = window.session
    assert session.scan is not None

    def chosen(unit: float, up: str) -> None:
        files = [replace(file, unit=unit, up=up) for file in session.files]  # type: ignore[arg-type]
        leave(window, lambda: open_files(window, files))

    text = "The scan is opened afresh with these. Exports keep its own coordinates either way."
    ask_unit(window, text, session.scan.unit, session.scan.up, chosen)


def open_files(
    window: "Window",
    files: Sequence[ScanFile],
    project: Project | None = None,
    then: Callable[[], None] = lambda: None,
) -> None:
    """Asks about whatever a file leaves open, and tries again with the answer."""
    session = window.session

    def done(opened: Opened) -> None:
        session.begin(opened)
        if project:
            keeping.restore_view(session, project.view)
        if any(file.transform for file in files) and not project:
            session.saved = None
        then()
        window.begin()
        if opened.scan.notes:
            session.say("\n".join(opened.scan.notes), "caution")

    def failed(failure: Failure) -> None:
        if not isinstance(failure.error, FileTrouble):
            return window.report(failure)
        position, cause = failure.error.position, failure.error.cause

        def again(**changes: object) -> None:
            amended = list(files)
            amended[position] = replace(files[position], **changes)  # type: ignore[arg-type]
            open_files(window, amended, project, then)

        def locate() -> None:
            title = f"Find {files[position].path.name}"
            choose_to_open(window, title, SCANS, folder(window), lambda paths: again(path=paths[0]))

        if isinstance(cause, SourceError):
            text = f"{cause}\n\nFind the original scan, under any name, to go on."
            ask(window, "A Scan Is Missing", text, {"Cancel": None, "Find It…": locate})
        elif isinstance(cause, ColumnsError) and cause.preview:
            ask_columns(window, cause, lambda columns: again(columns=columns))
        elif isinstance(cause, UnitError):
            text = f"{wording.finding(str(cause))} Which unit is it in?"
            ask_unit(window, text, 0.001, "z", lambda unit, up: again(unit=unit, up=up))
        else:
            window.report(failure)

    given = files, project.mode if project else "auto", project
    window.jobs.start(
        "files",
        tasks.open_files,
        *given,
        done=done,
        failed=failed,
        title="Opening",
        key="open",
        replaces=True,
    )


def _open_project(
    window: "Window", path: Path, saved_as: Path | None, then: Callable[[], None]
) -> None:
    session = window.session

    def loaded(project: Project) -> None:
        def opened() -> None:
            earlier = project.view.get("project")
            session.project_path = saved_as or (Path(earlier) if earlier else None)
            if saved_as is None or session.files != project.files:
                session.saved = None
            then()

        open_files(window, project.files, project, opened)

    window.jobs.start(
        "files", load_project, path, done=loaded, title="Opening", key="open", replaces=True
    )


def save(window: "Window", then: Callable[[], None] = lambda: None) -> None:
    if window.session.project_path:
        _save_to(window, window.session.project_path, then)
    else:
        save_as(window, then)


def save_as(window: "Window", then: Callable[[], None] = lambda: None) -> None:
    def chosen(path: Path) -> None:
        named = path if path.suffix.lower() == SUFFIX else path.with_name(path.name + SUFFIX)
        _save_to(window, named, then)

    suggestion = window.session.project_path or beside(window, SUFFIX)
    choose_to_save(window, "Save Project", _PROJECTS, suggestion, chosen)


def _save_to(window: "Window", path: Path, then: Callable[[], None]) -> None:
    session = window.session
    work, history = session.work, session.history

    def done(saved: None) -> None:
        window.home.remember(path)
        if session.history is history:
            session.set(saved=work, project_path=path)
        session.say(f"Saved {path.name}.")
        then()

    given = path, session.files, work, keeping.view_of(session)
    window.jobs.start("saving", save_project, *given, done=done, title="Saving", lasting=True)


def leave(window: "Window", then: Callable[[], None]) -> None:
    """Go on, once any unsaved work has been saved or given up."""
    if not window.session.unsaved:
        return then()
    text = f"Save your work on {window.session.title} first? It is lost otherwise."
    answers = {"Don’t Save": then, "Cancel": None, "Save": lambda: save(window, then)}
    ask(window, "Unsaved Work", text, answers)


def close_scan(window: "Window") -> None:
    def close() -> None:
        window.session.close()
        window.session.settle()

    leave(window, close)


def offer_recovery(window: "Window", otherwise: Callable[[], None]) -> None:
    """After a crash or a kill. Work that is neither restored nor discarded is offered again."""
    desk = window.home.abandoned_desk()
    if desk is None:
        return otherwise()

    def restore() -> None:
        # The old copy goes only once this window has written its own.
        _open_project(window, desk.recovery, None, lambda: window.autosave.write(desk.clear_away))

    def discard() -> None:
        desk.clear_away()
        otherwise()

    when = datetime.fromtimestamp(desk.recovery.stat().st_mtime)
    text = f"Scanmend was stopped with unsaved work, last changed on {when:%d %B at %H:%M}."
    dialog = ask(
        window,
        "Recover Unsaved Work",
        text,
        {"Discard": discard, "Later": otherwise, "Restore": restore},
    )
    dialog.rejected.connect(otherwise)
