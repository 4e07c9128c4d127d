"""The page on which methods are ticked, run one after another, and judged."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox

from scanmend.app.gui.commands import files
from scanmend.app.gui.dialogs.basic import choose_to_open
from scanmend.app.gui.docks.page import Page
from scanmend.app.gui.model import repairing
from scanmend.app.gui.model.comparison import Judge
from scanmend.app.gui.widgets import Choice, Part, Table, button, form, label, row, tool_button
from scanmend.core.methods import Method, methods_for
from scanmend.core.project import ScanFile

_JUDGES: dict[Judge, tuple[str, str]] = {
    "check": (
        "Check on my scan",
        "Hides measured regions shaped like this scan’s holes, repairs them, and gives the error.",
    ),
    "truth": ("A truth file", "A complete scan of the same place, in the same coordinates."),
    "eye": ("Eye", "Shows each method’s repair of the real holes, with no score."),
}
_TICKED_AT_FIRST = 2


class ComparePage(Page):
    def build(self) -> list[Part]:
        self._ticks: dict[str, bool] = {}
        self.methods = Table(["Method", ""])
        self.methods.setHeaderHidden(True)
        self.methods.on_tick(self._tick)
        titles = {name: title for name, (title, _) in _JUDGES.items()}
        self.judge = Choice(lambda name: self.refresh()).offer(titles, "check")
        self._note, self._verdict = label(role="note"), label(role="note")
        self.run = button("Compare", self._run, "primary")
        self.heat_map = QCheckBox("Colour by error")
        self.heat_map.clicked.connect(self._show_errors)
        return [
            self.methods,
            form({"Judge by": self.judge}),
            self._note,
            self.run,
            self._verdict,
            row(self.heat_map, tool_button(self.main.action["export-table"])),
        ]

    def refresh(self) -> None:
        comparison, running = self.session.comparison, self.session.jobs.running("compare")
        states = {}
        if comparison:
            states = {
                name: "failed" if r.row.error else "done" for name, r in comparison.results.items()
            }
            for place, name in enumerate(comparison.waiting if running else ()):
                states[name] = "waiting" if place else "running"
        rows = [(method.title, states.get(method.name, "")) for method in self._usable]
        self.methods.display(rows, [method.name in self._chosen for method in self._usable])
        self._note.setText(_JUDGES[self.judge.value][1])
        self.run.setText(
            "Choose the Truth and Compare…" if self.judge.value == "truth" else "Compare"
        )
        self.run.setEnabled(bool(self._chosen) and not running)
        self._verdict.setText(comparison.trial.description if comparison else "")
        self._verdict.setVisible(bool(comparison))
        self.heat_map.setEnabled(bool(comparison and comparison.trial.parts))
        self.heat_map.setChecked(bool(comparison and comparison.heat_map))

    @property
    def _usable(self) -> list[Method]:
        return methods_for(self.session.work.site.kind)

    @property
    def _chosen(self) -> list[str]:
        names = [method.name for method in self._usable]
        return [name for name in names if self._ticks.get(name, name in names[:_TICKED_AT_FIRST])]

    def _tick(self, number: int, ticked: bool) -> None:
        self._ticks[self._usable[number].name] = ticked
        self.refresh()

    def _run(self) -> None:
        def against(paths: list[Path]) -> None:
            like = self.session.files[0]
            truth = ScanFile(paths[0], unit=like.unit, up=like.up)
            repairing.compare(self.session, self._chosen, "truth", truth)

        if self.judge.value == "truth":
            choose_to_open(self, "Choose the Truth", files.SCANS, files.folder(self.main), against)
        else:
            repairing.compare(self.session, self._chosen, self.judge.value, None)

    def _show_errors(self, shown: bool) -> None:
        assert self.session.comparison is not None
        self.session.comparison.heat_map = shown
        self.session.settle()
