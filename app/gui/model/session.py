"""The state of one window. Widgets read it when it says that it changed, and set it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from scanmend.app.gui.model import pictures, tasks
from scanmend.app.gui.model.camera import Camera, Viewport
from scanmend.app.gui.model.comparison import Comparison
from scanmend.app.gui.model.events import Event
from scanmend.app.gui.model.jobs import Jobs, Lane
from scanmend.app.gui.model.scene import Colouring, Scene, Side, colourings_for
from scanmend.app.gui.model.stages import STAGED_METHOD, Stages
from scanmend.core.facade.frame import Facade
from scanmend.core.methods import METHODS, methods_for
from scanmend.core.project import ScanFile
from scanmend.core.review.history import History
from scanmend.core.review.listing import Entry, Totals, list_entries
from scanmend.core.review.measure import Profile, Spot
from scanmend.core.review.prepared import Wall, prepare_wall
from scanmend.core.review.work import Work
from scanmend.core.scan import Scan
from scanmend.core.site.working import Box
from scanmend.core.units import round_step

Tool = Literal[
    "navigate", "fill", "open", "erase", "clone", "measure", "section", "box", "wall", "station"
]
Shape = Literal["brush", "rectangle", "lasso"]
Tone = Literal["news", "caution"]
CORRECTING: tuple[Tool, ...] = ("fill", "open", "erase", "clone")
IN_PLAN: tuple[Tool, ...] = ("wall", "station")
BRUSH_SIZES = (4, 160)
LARGEST_POINTS = 6


@dataclass(frozen=True)
class Look:
    in_3d: Colouring = "colour"
    in_panel: Colouring = "colour"
    point_size: int = 2
    lighting: bool = True
    measured: bool = True
    added: bool = True
    foreground: bool = True
    outlines: bool = True
    facades: bool = True
    marks: bool = True
    stations: bool = True
    clipped: bool = False
    deviation: float = 0.05
    section_width: float = 0.1


class Session:
    def __init__(self, jobs: Jobs) -> None:
        self.jobs = jobs
        self.changed = Event()
        self.moved = Event()
        """Only a camera or the cursor changed, which happens many times a second."""
        self.said = Event()
        self.theme = "system"
        self.stacked = False
        """Whether the views lie one above the other, which suits a long facade."""
        self.look = Look()
        self.shape: Shape = "brush"
        self.brush = 24
        """Its width in pixels of the screen."""
        self.order = ("area", True)
        """What the holes are sorted by, and whether the greatest comes first."""
        self.method = ""
        self.options: dict[str, dict[str, Any]] = {name: {} for name in METHODS}
        self.device = "auto"
        self.best_device = ""
        """What "auto" means on this computer; empty until the worker has found out."""
        self.size_3d = self.size_panel = (500.0, 500.0)
        self.page = "Repair"
        """The side panel's. A comparison and a method's stages show only while theirs is open."""
        self._forget()

    def _forget(self) -> None:
        self.files: tuple[ScanFile, ...] = ()
        self.scan: Scan | None = None
        self.history: History[Work] | None = None
        self.project_path: Path | None = None
        self.saved: Work | None = None
        self.camera: Camera | None = None
        """None, like a sheet with no viewport, keeps everything in view."""
        self.viewports: dict[int | Side, Viewport] = {}
        self.facade = 0
        self.plan = False
        """Whether the panel shows the site from above, in place of the chosen facade."""
        self.side: Side = "front"
        """Where the panel looks at an object from."""
        self.wall: Wall | None = None
        self.missing: dict[Facade, float] = {}
        self.entries: list[Entry] = []
        self.totals = Totals()
        self.measurement = -1
        """The row chosen in the list of distances."""
        self.selection: tuple[bool, int] | None = None
        self.tool: Tool = "navigate"
        self.cursor: Spot | None = None
        self.cursor_on_point = False
        self.anchor: Spot | None = None
        """The first end of a measurement."""
        self.stamp: np.ndarray | None = None
        """The place on the wall that the clone tool copies from."""
        self.pending: list[tuple[int, np.ndarray]] = []
        """The facade and outline of each correction that is being worked out."""
        self.box: Box | None = None
        self.section: np.ndarray | None = None
        self.profile: Profile | None = None
        self.comparison: Comparison | None = None
        self.stages: Stages | None = None
        self._derived: dict[str, object] = {}

    @property
    def is_open(self) -> bool:
        return self.history is not None

    @property
    def work(self) -> Work:
        assert self.history is not None
        return self.history.now

    @property
    def title(self) -> str:
        if self.project_path:
            return self.project_path.name
        others = len(self.files) - 1
        return self.files[0].path.name + (f" and {others} more" if others else "")

    @property
    def unsaved(self) -> bool:
        return self.is_open and self.work is not self.saved

    @property
    def comparing(self) -> Comparison | None:
        """The comparison, while the views show it in place of the work."""
        comparison = self.comparison
        return comparison if self.page == "Compare" and comparison and comparison.shown else None

    @property
    def sheet(self) -> int | None:
        """The facade in the panel; None while it shows the whole site from a side."""
        return None if self.plan or not self.work.facades else self.facade

    @property
    def panel_side(self) -> Side:
        return "top" if self.work.facades or self.tool in IN_PLAN else self.side

    @property
    def sheet_name(self) -> int | Side:
        return self.panel_side if self.sheet is None else self.sheet

    @property
    def selected(self) -> Entry | None:
        return next((entry for entry in self.entries if entry.key == self.selection), None)

    def begin(self, opened: tasks.Opened) -> None:
        self.close()
        self.files, self.scan, self.saved = opened.files, opened.scan, opened.work
        self.history = History(opened.work)
        best = colourings_for(opened.work)[0]
        relief = round_step(min(max(*map(abs, opened.work.prepared.depths), 0.02), 0.5))
        self.look = Look(best, best, self.look.point_size, self.look.lighting, deviation=relief)

    def close(self) -> None:
        self.jobs.cancel_about_scan()
        self._forget()

    def set(self, **values: Any) -> None:
        """Change attributes, and tell the widgets."""
        if any(values.get(name, now) != now for name, now in self._sheet_choice.items()):
            self.section = self.profile = self.stamp = None
        for name, value in values.items():
            assert hasattr(self, name), name
            setattr(self, name, value)
        self.settle()

    def restyle(self, **values: Any) -> None:
        self.set(look=replace(self.look, **values))

    def resize_brush(self, factor: float) -> None:
        self.set(brush=min(max(round(self.brush * factor), BRUSH_SIZES[0]), BRUSH_SIZES[1]))

    def resize_points(self, by: int) -> None:
        self.restyle(point_size=min(max(self.look.point_size + by, 1), LARGEST_POINTS))

    def aim(self, camera: Camera) -> None:
        self.camera = camera
        self.moved.emit()

    def scroll(self, viewport: Viewport) -> None:
        self.viewports[self.sheet_name] = viewport
        self.moved.emit()

    def point_at(self, spot: Spot | None, on_point: bool = True) -> None:
        if spot != self.cursor:
            self.cursor, self.cursor_on_point = spot, on_point
            self.moved.emit()

    def say(self, message: str, tone: Tone = "news") -> None:
        self.said.emit(message, tone)

    def record(self, label: str, work: Work, continues: bool = False) -> None:
        assert self.history is not None
        self.history.record(label, work, continues)
        self.settle()

    def edit(
        self, label: str, change: Callable[[Work], Work], then: Callable[[], None] = lambda: None
    ) -> None:
        """Record a change that takes a while, making it again if the work changes meanwhile."""
        before = self.work

        def done(after: Work) -> None:
            if self.work is before:
                then()
                self.record(label, after)
            else:
                self.edit(label, change, then)

        self.jobs.start("thinking", lambda progress: change(before), done=done)

    def step(self, forward: bool) -> None:
        assert self.history is not None
        self.say(
            f"Redone: {self.history.redoable}." if forward else f"Undone: {self.history.undoable}."
        )
        (self.history.redo if forward else self.history.undo)()
        self.settle()

    def scenes(self, in_panel: bool) -> dict[str, Scene]:
        """By caption: one, or those being compared. None while the panel's wall is fetched."""
        on_wall = in_panel and self.sheet is not None
        if on_wall and self.wall is None:
            return {}
        look, selected = self.look, self.selected
        # The trees that cast a shadow would hide it again just when it is to be judged.
        bare = not in_panel and (not look.foreground or (selected and not self.comparing))
        scene = Scene(
            self.work,
            self.wall if on_wall else None,
            look.in_panel if in_panel else look.in_3d,
            look.measured,
            look.added,
            selected.holes if selected else (),
            self.box if look.clipped else None,
            look.deviation,
            self.panel_side if in_panel else "top",
            self.work.facades[self.facade] if bare and self.work.facades else None,
        )
        if self.comparing:
            return self.comparing.scenes(scene)
        if self.stages and self.stages.shown is not None and self.page == "Repair":
            return self.stages.scenes(scene)
        return {"Before" if self.work.fills and not look.added else "": scene}

    def settle(self) -> None:
        """Bring what follows from the work into line with it, and tell the widgets."""
        if self.is_open:
            self._keep_choices_valid()
            self._fetch_wall()
            self._list_holes()
            self._cut_section()
            self._measure_facades()
        self.changed.emit()

    @property
    def _sheet_choice(self) -> dict[str, object]:
        return {"facade": self.facade, "plan": self.plan, "side": self.side}

    def _keep_choices_valid(self) -> None:
        work = self.work
        self.facade = max(0, min(self.facade, len(work.facades) - 1))
        usable = [method.name for method in methods_for(work.site.kind)]
        if self.method not in usable:
            self.method = usable[0]
        offered = colourings_for(work)
        for view in ("in_3d", "in_panel"):
            if getattr(self.look, view) not in offered:
                self.look = replace(self.look, **{view: offered[0]})  # type: ignore[arg-type]
        if self.comparison and not self.comparison.fits(work):
            self.jobs.cancel("compare")
            self.comparison = None
        staged = self.stages.began_on if self.stages else work
        if self.method != STAGED_METHOD or staged.prepared is not work.prepared:
            self.stages = None
        locked = self.sheet is None or self.comparing or work.facades[self.sheet].left_out
        if (self.tool in CORRECTING and locked) or (
            self.tool in IN_PLAN and self.sheet is not None
        ):
            self.tool = "navigate"

    def _is_new(self, name: str, basis: object) -> bool:
        stale = self._derived.get(name) != basis
        self._derived[name] = basis
        return stale

    def _derive(self, lane: Lane, name: str, function: Callable[..., Any], *given: Any) -> None:
        def done(value: object) -> None:
            self.set(**{name: value})

        self.jobs.start(lane, function, *given, done=done, key=name, replaces=True)

    def _fetch_wall(self) -> None:
        work = self.comparing.blank if self.comparing else self.work
        facade = replace(work.facades[self.facade], left_out=False) if work.facades else None
        if self._is_new("wall", (work.prepared, self.facade, facade)):
            self.wall = None
            self.jobs.cancel("wall")
            # The panel's wall goes first in its lane; the list's figures can wait.
            self.jobs.cancel("missing")
            if facade:
                self._derive("files", "wall", prepare_wall, work.site, self.facade)

    def _list_holes(self) -> None:
        work = self.work
        if self._is_new("entries", work):
            self.jobs.start(
                "thinking",
                lambda progress: {"entries": list_entries(work), "totals": Totals.of(work)},
                done=lambda listing: self.set(**listing),
                key="entries",
                replaces=True,
            )

    def _cut_section(self) -> None:
        scene = next(iter(self.scenes(in_panel=True).values()), None)
        line, width = self.section, self.look.section_width
        if line is None or scene is None:
            self.profile = self._derived["profile"] = None
            self.jobs.cancel("profile")
        elif self._is_new("profile", (scene, line.tolist(), width)):
            self._derive("thinking", "profile", pictures.section, scene, line, width)

    def _measure_facades(self) -> None:
        work = self.work
        if self._is_new("missing", work.prepared):
            self.missing = {}
        facades = [replace(facade, left_out=False) for facade in work.facades]
        index = next((n for n, facade in enumerate(facades) if facade not in self.missing), None)
        if index is not None and not self.jobs.running("missing"):

            def done(share: float) -> None:
                self.set(missing=self.missing | {facades[index]: share})

            self.jobs.start(
                "files",
                tasks.measure_missing,
                work.site,
                index,
                done=done,
                key="missing",
                failed=lambda failure: done(np.nan),
            )
