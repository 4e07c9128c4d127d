"""The page on which a method is chosen and run."""

from PySide6.QtWidgets import QTabBar, QWidget

from scanmend.app.gui.docks.options import OptionsForm
from scanmend.app.gui.docks.page import Page
from scanmend.app.gui.model import repairing, wording
from scanmend.app.gui.model.stages import STAGE_COUNT, STAGED_METHOD
from scanmend.app.gui.widgets import STRETCH, Choice, Part, button, column, form, label
from scanmend.core.methods import METHODS, methods_for


class RepairPage(Page):
    def build(self) -> list[Part]:
        session = self.session
        self.method = Choice(lambda name: session.set(method=name))
        self.device = Choice(lambda name: session.set(device=name))
        self._summary, self._outcome = label(role="note"), label(role="note")
        self.options: OptionsForm | None = None
        self._form = column()
        self.run = button("Repair", self.main.action["repair"].trigger, "primary")
        self.stages = QTabBar(drawBase=False, expanding=True, usesScrollButtons=False)
        for title in (*map(str, range(1, STAGE_COUNT + 1)), "Result"):
            self.stages.addTab(title)
        self.stages.tabBarClicked.connect(self._choose_stage)
        self._staging = QWidget()
        self._staging.setLayout(
            column(label("Stages, from coarse to fine", "heading"), self.stages)
        )
        return [
            label("Method", "heading"),
            self.method,
            self._summary,
            self.run,
            self._outcome,
            self._staging,
            label("Options", "heading"),
            self._form,
            form({"Run on": self.device}),
            STRETCH,
        ]

    def refresh(self) -> None:
        session, method = self.session, METHODS[self.session.method]
        usable = methods_for(session.work.site.kind)
        self.method.offer({each.name: each.title for each in usable}, method.name)
        self._summary.setText(method.summary)
        if self.options is None or self.options.values is not session.options[method.name]:
            if self.options:
                self.options.hide()
                self.options.deleteLater()
            self.options = OptionsForm(method, session.options[method.name])
            self._form.addWidget(self.options)
        devices = {name: repairing.DEVICES[name] for name in ("cpu", session.best_device) if name}
        self.device.offer({"auto": "The fastest device"} | devices, session.device)
        self.run.setEnabled(self.main.action["repair"].isEnabled())
        self.run.setText("Repair Again" if session.work.fills else "Repair")
        self._outcome.setText(wording.totals(session.totals))
        self._outcome.setVisible(bool(session.work.fills))
        self._staging.setVisible(method.name == STAGED_METHOD)
        shown = session.stages.shown if session.stages else None
        self.stages.setCurrentIndex(STAGE_COUNT if shown is None else shown)

    def _choose_stage(self, tab: int) -> None:
        repairing.show_stage(self.session, tab if 0 <= tab < STAGE_COUNT else None)
