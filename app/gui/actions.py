"""Every action, and where it stands in the menus."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import methodcaller
from typing import Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from scanmend.app.gui.action import SEPARATOR, Action, Menu
from scanmend.app.gui.commands import deliver, files
from scanmend.app.gui.dialogs.registration import RegistrationDialog
from scanmend.app.gui.model import framing, repairing, reviewing, siting
from scanmend.app.gui.model.camera import STANDARD_VIEWS
from scanmend.app.gui.model.session import CORRECTING, Session
from scanmend.app.gui.model.tools import SHAPES, TOOLS, can_use, choose_tool, put_tool_down
from scanmend.app.gui.theme import THEMES
from scanmend.app.log import log_path
from scanmend.core.simulate.samples import SAMPLES


def _on_session(function: Callable[..., object], *arguments: Any) -> Callable[[Any], object]:
    return lambda window: function(window.session, *arguments)


def _holds(attribute: str, value: str) -> Callable[[Session], bool]:
    return lambda session: getattr(session, attribute) == value


def _choose_shape(session: Session, shape: str) -> None:
    session.set(shape=shape)


def _toggle(name: str, title: str, **rest: Any) -> Action:
    def run(window: Any) -> None:
        window.session.restyle(**{name: not getattr(window.session.look, name)})

    return Action(title, run, checked=lambda session: getattr(session.look, name), **rest)


def _reviewable(session: Session) -> bool:
    return bool(session.entries) and not session.comparing


def _has_selection(session: Session) -> bool:
    return session.selected is not None and not session.comparing


def _can_survey(session: Session) -> bool:
    return not session.jobs.running("survey")


def _can_crop(session: Session) -> bool:
    return session.box is not None and _can_survey(session)


_FILE = {
    "open": Action("&Open…", files.choose_and_open, "open", ("Ctrl+O",), needs_scan=False),
    **{
        f"sample-{name}": Action(
            sample.title, partial(files.open_sample, name=name), needs_scan=False
        )
        for name, sample in SAMPLES.items()
    },
    "add-scans": Action(
        "&Add Scans…", files.add_scans, "add", tip="More stations of this site", short="Add"
    ),
    "save": Action("&Save Project", files.save, "save", ("Ctrl+S",)),
    "save-as": Action("Save Project &As…", files.save_as, shortcuts=("Ctrl+Shift+S",)),
    "export": Action(
        "Export &Points…", deliver.export_points, "export", ("Ctrl+E",), short="Export"
    ),
    "export-added": Action(
        "Export A&dded Points Only…",
        partial(deliver.export_points, added_only=True),
        enabled=lambda s: s.work.active_fills,
    ),
    "export-ortho": Action(
        "Export Ortho&image…",
        deliver.export_orthoimage,
        "image",
        ("Ctrl+I",),
        enabled=lambda s: s.work.facades,
    ),
    "export-report": Action("Export &Report…", deliver.export_report, "report", ("Ctrl+P",)),
    "export-table": Action(
        "Export Comparison &Table…",
        deliver.export_comparison,
        "export",
        short="CSV",
        enabled=lambda s: s.comparison and s.comparison.results,
    ),
    "close": Action("&Close", files.close_scan, shortcuts=("Ctrl+W",)),
    "quit": Action("&Quit", lambda w: w.close(), shortcuts=("Ctrl+Q",), needs_scan=False),
}

_EDIT = {
    "undo": Action(
        "&Undo",
        _on_session(Session.step, False),
        "undo",
        ("Ctrl+Z",),
        enabled=lambda s: s.history and s.history.undoable,
    ),
    "redo": Action(
        "&Redo",
        _on_session(Session.step, True),
        "redo",
        ("Ctrl+Shift+Z", "Ctrl+Y"),
        enabled=lambda s: s.history and s.history.redoable,
    ),
    **{
        f"tool-{name}": Action(
            tool.title,
            _on_session(choose_tool, name),
            tool.icon,
            tool.keys,
            tool.hint,
            tool.short,
            partial(can_use, tool=name),
            _holds("tool", name),
        )
        for name, tool in TOOLS.items()
    },
    **{
        f"shape-{name}": Action(
            name.capitalize(),
            _on_session(_choose_shape, name),
            name,
            (key,),
            enabled=lambda s: s.tool in CORRECTING,
            checked=_holds("shape", name),
        )
        for name, key in SHAPES.items()
    },
    "brush-smaller": Action(
        "Smaller Brush", _on_session(Session.resize_brush, 0.8), shortcuts=("[",)
    ),
    "brush-larger": Action(
        "Larger Brush", _on_session(Session.resize_brush, 1.25), shortcuts=("]",)
    ),
    "remove-measurement": Action(
        "Remove the Distance",
        _on_session(reviewing.remove_measurement),
        "delete",
        short="Remove",
        enabled=lambda s: s.work.measurements,
    ),
    "remove-section": Action(
        "Remove the Section",
        lambda w: w.session.set(section=None),
        "delete",
        short="Remove",
        enabled=lambda s: s.section is not None,
    ),
    "escape": Action("Put the Tool Down", _on_session(put_tool_down), shortcuts=("Esc",)),
}

_SITE = {
    "unit": Action("&Unit and Up Axis…", files.change_unit, "measure", short="Unit"),
    "register": Action(
        "&Register Scans…",
        RegistrationDialog,
        "register",
        tip="Move one scan onto another",
        short="Register",
        enabled=lambda s: len(s.files) > 1,
    ),
    "flip": Action(
        "&Flip Facade",
        _on_session(siting.flip_facade),
        "flip",
        tip="Its other side is the outside",
        short="Flip",
        enabled=lambda s: s.work.facades,
    ),
    "clear-stations": Action(
        "Remove Placed Stations",
        _on_session(siting.clear_stations),
        "delete",
        short="Remove",
        enabled=lambda s: s.work.prepared.working.stations and _can_survey(s),
    ),
    "box-all": Action(
        "Box Around the Site",
        _on_session(siting.enclose_site),
        "fit",
        short="Around All",
        tip="Then drag its handles in the 3D view",
    ),
    "box-remove": Action(
        "Remove the Box", lambda w: w.session.set(box=None), "delete", enabled=lambda s: s.box
    ),
    "clip": _toggle(
        "clipped",
        "Hide What Is Outside the Box",
        short="Hide what is outside it",
        enabled=lambda s: s.box,
    ),
    "crop": Action(
        "&Crop to the Box",
        _on_session(siting.crop, False),
        "crop",
        short="Crop",
        enabled=_can_crop,
        tip="Work on this region alone. Exports still hold every measured point",
    ),
    "lift": Action(
        "&Lift Out as an Object",
        _on_session(siting.crop, True),
        "box",
        short="Lift Object",
        tip="Complete what stands in the box, without the ground",
        enabled=_can_crop,
    ),
    "uncrop": Action(
        "Back to the &Whole Site",
        _on_session(siting.uncrop),
        "again",
        short="Whole Site",
        enabled=lambda s: s.work.prepared.working.box and _can_survey(s),
    ),
}

_REPAIR = {
    "repair": Action(
        "&Repair",
        lambda w: repairing.repair(w.session, w.show_review),
        "repair",
        ("Ctrl+R",),
        "Fill the shadows with the chosen method",
        enabled=lambda s: not s.jobs.running("repair"),
    ),
    "cancel": Action(
        "&Cancel",
        lambda w: w.jobs.cancel_shown(),
        shortcuts=("Ctrl+.",),
        enabled=lambda s: s.jobs.shown,
        needs_scan=False,
    ),
    "next": Action(
        "&Next Hole", _on_session(reviewing.step, 1), "next", ("N",), enabled=_reviewable
    ),
    "previous": Action(
        "&Previous Hole", _on_session(reviewing.step, -1), "previous", ("P",), enabled=_reviewable
    ),
    "accept": Action(
        "&Accept",
        _on_session(reviewing.decide, True),
        "accept",
        ("A",),
        "Keep it as it is shown, whatever the slider does later",
        enabled=_has_selection,
    ),
    "reject": Action(
        "Re&ject",
        _on_session(reviewing.decide, False),
        "reject",
        ("R",),
        "Leave this hole open",
        enabled=_has_selection,
    ),
    "reopen": Action(
        "&Undecide", _on_session(reviewing.decide, None), "", ("U",), enabled=_has_selection
    ),
    "accept-rest": Action(
        "Accept the Re&st",
        _on_session(reviewing.accept_rest),
        enabled=lambda s: any(entry.status == "open" for entry in s.entries),
    ),
}

_VIEW = {
    "before": Action(
        "&Before the Repair",
        lambda w: w.session.restyle(added=not w.session.look.added),
        "before",
        ("B",),
        "Flip between before and after",
        "Before",
        checked=lambda s: not s.look.added,
    ),
    "plan": Action(
        "&Plan View",
        lambda w: w.session.set(plan=not w.session.plan),
        shortcuts=("T",),
        enabled=lambda s: s.work.facades,
        checked=lambda s: s.sheet is None,
    ),
    "fit": Action("&Fit", _on_session(framing.fit), "fit", ("0", "Home"), "Show everything"),
    **{
        f"view-{side}": Action(
            side, _on_session(framing.look_from, side), shortcuts=(f"Ctrl+{number}",)
        )
        for number, side in enumerate(STANDARD_VIEWS, 1)
    },
    "parallel": Action(
        "P&arallel Projection",
        lambda w: w.session.aim(replace(c := framing.camera(w.session), parallel=not c.parallel)),
        checked=lambda s: bool(s.camera and s.camera.parallel),
    ),
    "deviation": Action(
        "&Deviation Map",
        _on_session(reviewing.toggle_deviation),
        shortcuts=("D",),
        short="Show the map",
        enabled=lambda s: s.work.facades,
        checked=lambda s: s.look.in_panel == "deviation",
    ),
    "lighting": _toggle("lighting", "&Eye-Dome Lighting", icon="light", shortcuts=("L",)),
    "points-larger": Action(
        "Larger Points", _on_session(Session.resize_points, 1), shortcuts=("+", "=")
    ),
    "points-smaller": Action(
        "Smaller Points", _on_session(Session.resize_points, -1), shortcuts=("-",)
    ),
    **{
        f"theme-{name}": Action(
            title,
            methodcaller("set_theme", name),
            checked=_holds("theme", name),
            needs_scan=False,
        )
        for name, title in THEMES.items()
    },
    "stack": Action(
        "Stac&k the Views",
        lambda w: w.session.set(stacked=not w.session.stacked, camera=None, viewports={}),
        "stack",
        ("K",),
        "One above the other, for a long facade",
        checked=lambda s: s.stacked,
    ),
    "reset-layout": Action("Reset the &Layout", lambda w: w.reset_layout()),
    "log": Action(
        "Open the &Log",
        lambda w: QDesktopServices.openUrl(QUrl.fromLocalFile(log_path())),
        needs_scan=False,
    ),
    "about": Action("&About Scanmend", lambda w: w.show_about(), "about", needs_scan=False),
}

ACTIONS = _FILE | _EDIT | _SITE | _REPAIR | _VIEW


def _named(prefix: str) -> list[str]:
    return [name for name in ACTIONS if name.startswith(prefix)]


def _grouped(*groups: Sequence[Any]) -> list[Any]:
    return [entry for group in groups for entry in (SEPARATOR, *group)][1:]


RECENT = "Open R&ecent"
SAMPLE_ACTIONS, EXPORT_ACTIONS = _named("sample-"), _named("export")
VIEW_ACTIONS = _grouped(_named("view-"), ["parallel"])
_CORRECTING = ["tool-fill", "tool-open", "tool-erase", "tool-clone"]
MENUS: dict[str, Menu] = {
    "&File": _grouped(
        ["open", {RECENT: [], "Open Sa&mple": SAMPLE_ACTIONS}, "add-scans"],
        ["save", "save-as"],
        EXPORT_ACTIONS,
        ["close", "quit"],
    ),
    "&Edit": _grouped(
        ["undo", "redo"],
        ["tool-navigate", *_CORRECTING],
        [*_named("shape-"), *_named("brush-")],
        ["tool-measure", "remove-measurement", "tool-section", "remove-section"],
    ),
    "&Site": _grouped(
        ["unit", "register"],
        ["tool-wall", "flip"],
        ["tool-station", "clear-stations"],
        ["tool-box", *_named("box-"), "clip"],
        ["crop", "lift", "uncrop"],
    ),
    "&Repair": _grouped(
        ["repair", "cancel"], ["next", "previous"], ["accept", "reject", "reopen", "accept-rest"]
    ),
    "&View": _grouped(
        ["before", "plan", "deviation"],
        ["fit", {"&Standard Views": VIEW_ACTIONS}],
        ["lighting", *_named("points-")],
        [{"&Theme": _named("theme-")}, "stack", "reset-layout"],
    ),
    "&Help": ["log", "about"],
}
TOOLBAR = _grouped(
    ["open", "save"],
    ["undo", "redo"],
    ["tool-navigate", "tool-measure", "tool-section", "tool-box"],
    _CORRECTING,
    _named("shape-"),
)
TOOLBAR_WITH_TEXT = ("open", *_CORRECTING)
