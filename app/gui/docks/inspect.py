"""The page for distances, the section, the clipping box and the deviation map."""

from scanmend.app.gui.docks.page import Page
from scanmend.app.gui.model import reviewing
from scanmend.app.gui.widgets import Number, Part, Table, action_box, form, label


class InspectPage(Page):
    def build(self) -> list[Part]:
        session, actions = self.session, self.main.action
        self.distances = Table(["Rests on", "Length", "Level", "Rise"])
        self.distances.setMinimumHeight(72)
        self.distances.currentItemChanged.connect(
            lambda: session.set(measurement=self.distances.current)
        )
        self.band = Number(
            (1, 10_000), 0, " mm", lambda mm: session.restyle(section_width=mm / 1000)
        )
        self.reach = Number((1, 10_000), 0, " mm", lambda mm: session.restyle(deviation=mm / 1000))
        self.reach.setPrefix("± ")
        self.clip, self.deviation = action_box(actions["clip"]), action_box(actions["deviation"])
        return [
            label("Distances, in metres", "heading"),
            self.distances,
            self.buttons("tool-measure", "remove-measurement"),
            label("Section", "heading"),
            form({"Thickness": self.band}),
            self.buttons("tool-section", "remove-section"),
            label("Clipping box", "heading"),
            self.buttons("tool-box", "box-all", ".box-remove"),
            self.clip,
            label("Deviation from the wall’s plane", "heading"),
            form({self.deviation: self.reach}),
        ]

    def refresh(self) -> None:
        session = self.session
        rows = [
            (
                "Added point" if each.rests_on_added else "Measured",
                *(f"{metres:.3f}" for metres in (each.length, each.run, each.rise)),
            )
            for each in session.work.measurements
        ]
        self.distances.display(rows, current=reviewing.chosen_measurement(session))
        self.band.display(1000 * session.look.section_width)
        self.reach.display(1000 * session.look.deviation)
