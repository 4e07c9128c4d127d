"""What a file does not say for itself: its columns, its unit and which way is up."""

from collections import Counter
from collections.abc import Callable
from typing import Literal

from PySide6.QtWidgets import QTableWidget, QTableWidgetItem, QWidget

from scanmend.app.gui.dialogs.basic import Dialog
from scanmend.app.gui.model.wording import finding
from scanmend.app.gui.widgets import Choice, Part, form, label
from scanmend.core.io import COLUMN_ROLES, UNIT_NAMES, UNITS, ColumnsError
from scanmend.core.units import same_unit

_ROLES = {role: role.capitalize() for role in COLUMN_ROLES} | {
    "x": "X (east)",
    "y": "Y (north)",
    "z": "Z (height)",
    "keep": "Other field",
    "skip": "Leave out",
}
_PREVIEWED = 8


def ask_columns(
    parent: QWidget, error: ColumnsError, then: Callable[[tuple[str, ...]], object]
) -> None:
    dialog = Dialog(parent, "Assign the Columns")
    preview, complaint = error.preview[:_PREVIEWED], label(role="note")
    table = QTableWidget(len(preview) + 1, len(error.suggestion))
    table.setEditTriggers(table.EditTrigger.NoEditTriggers)
    table.verticalHeader().hide()
    numbers = [f"Column {number + 1}" for number in range(table.columnCount())]
    table.setHorizontalHeaderLabels(error.headings or numbers)
    table.horizontalHeader().setDefaultSectionSize(112)
    table.setMinimumSize(min(112 * table.columnCount() + 6, 1000), 32 * table.rowCount() + 44)

    def check(changed: object = None) -> None:
        uses = Counter(choice.value for choice in choices)
        colours = {uses[role] for role in ("red", "green", "blue")}
        problem = ""
        if any(uses[axis] != 1 for axis in "xyz"):
            problem = "X, Y and Z each need one column."
        elif colours not in ({0}, {1}) or uses["intensity"] > 1:
            problem = "Red, green and blue go together, and no role may have two columns."
        complaint.setText(problem)
        dialog.confirm.setEnabled(not problem)

    # The reader may have recognised other fields, such as a point number.
    roles = (
        _ROLES | {role: role.replace("_", " ").capitalize() for role in error.suggestion} | _ROLES
    )
    choices = [Choice(check).offer(roles, role) for role in error.suggestion]
    for place, choice in enumerate(choices):
        table.setCellWidget(0, place, choice)
    for number, cells in enumerate(preview, 1):
        for place, cell in enumerate(cells):
            table.setItem(number, place, QTableWidgetItem(cell))
    answers = {"Cancel": None, "Open": lambda: then(tuple(choice.value for choice in choices))}
    dialog.ask(
        [label(f"{finding(str(error))} Say what each column holds."), table], answers, [complaint]
    )
    check()


def ask_unit(
    parent: QWidget,
    text: str,
    unit: float | None,
    up: Literal["y", "z"],
    then: Callable[[float, Literal["y", "z"]], object],
) -> None:
    names = {UNITS[key]: name[0].upper() + name[1:] for key, name in UNIT_NAMES.items()}
    unit = next((size for size in names if same_unit(size, unit or 1.0)), unit)
    units = Choice().offer(names if unit in names else names | {unit: f"{unit:g} m"}, unit)
    axes = Choice().offer({"z": "Z (surveys)", "y": "Y (photogrammetry, meshes)"}, up)
    parts: list[Part] = [label(text), form({"Unit": units, "Up axis": axes})]
    answers = {"Cancel": None, "Open": lambda: then(units.value, axes.value)}
    Dialog(parent, "Unit and Up Axis").ask(parts, answers)
