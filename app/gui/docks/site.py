"""The page for the site's facades, its scans and stations, and the part that is worked on."""

from dataclasses import replace
from functools import partial
from math import isnan
from typing import Any

from PySide6.QtWidgets import QCheckBox

from scanmend.app.gui.docks.page import Page
from scanmend.app.gui.model import framing, siting, wording
from scanmend.app.gui.widgets import Choice, Number, Part, Table, form, label, row
from scanmend.core.repair import Mode
from scanmend.core.site.working import WorkingCopy

_MODES: dict[Mode, str] = {"auto": "Decide for me", "facade": "Facades", "object": "One object"}


class SitePage(Page):
    def build(self) -> list[Part]:
        session = self.session
        self.facades = Table(["Repair", "Area", "Missing"])
        self.facades.setMinimumHeight(96)
        self.facades.on_tick(lambda index, ticked: siting.leave_out(session, index, not ticked))
        self.facades.currentItemChanged.connect(self._choose)
        self.front = Number((0.05, 50), 2, " m", lambda metres: self._slab(front=-metres))
        self.back = Number((0.05, 50), 2, " m", lambda metres: self._slab(back=metres))
        for field, where in ((self.front, "in front of"), (self.back, "behind")):
            field.setToolTip(f"Points up to this far {where} the wall’s plane belong to the facade")
        self._scans = label(role="note")
        self.mode = Choice(
            lambda mode: siting.resurvey(session, "Kind of Scan", mode, self._working)
        )
        self.voxel = Number((0, 1000), 0, " mm", lambda mm: self._rework("Thin", voxel=mm / 1000))
        self.voxel.setSpecialValueText("Every point")
        self.outliers = QCheckBox("Ignore stray points")
        self.outliers.clicked.connect(lambda on: self._rework("Stray Points", remove_outliers=on))
        named = partial(label, wrap=False)
        return [
            self.facades,
            row(named("Front"), self.front, named("Back"), self.back),
            self.buttons("tool-wall", "flip"),
            label("Scans and stations", "heading"),
            self._scans,
            self.buttons("add-scans", "register", "unit"),
            self.buttons("tool-station", "clear-stations"),
            label("Region", "heading"),
            self.buttons("tool-box", "box-all", ".box-remove"),
            self.buttons("crop", "lift", ".uncrop"),
            label("Working copy", "heading"),
            form({"Treat as": self.mode, "Voxel size": self.voxel}),
            self.outliers,
            label("Exports still hold every measured point.", "note"),
        ]

    def refresh(self) -> None:
        session, work = self.session, self.session.work
        rows = []
        for title, facade in zip(
            wording.facade_titles(work.facades).values(), work.facades, strict=True
        ):
            share = session.missing.get(replace(facade, left_out=False))
            missing = "…" if share is None else "–" if isnan(share) else f"{share:.0%}"
            rows.append((title, wording.area(facade.area), missing))
        self.facades.display(rows, [not facade.left_out for facade in work.facades], session.facade)
        if work.facades:
            self.front.display(-work.facades[session.facade].front)
            self.back.display(work.facades[session.facade].back)
        self.front.setEnabled(bool(work.facades))
        self.back.setEnabled(bool(work.facades))
        assert session.scan is not None
        self._scans.setText(wording.sources(session.files, session.scan, len(work.site.stations)))
        if not session.jobs.running("survey"):
            self.mode.offer(_MODES, work.prepared.mode)
            self.voxel.display(1000 * self._working.voxel)
            self.outliers.setChecked(self._working.remove_outliers)

    @property
    def _working(self) -> WorkingCopy:
        return self.session.work.prepared.working

    def _choose(self) -> None:
        if self.facades.current >= 0:
            framing.choose_facade(self.session, self.facades.current)

    def _slab(self, **depth: Any) -> None:
        facade = self.session.work.facades[self.session.facade]
        siting.change_facade(self.session, "Facade Depth", replace(facade, **depth))

    def _rework(self, title: str, **change: Any) -> None:
        siting.rework(self.session, title, replace(self._working, **change))
