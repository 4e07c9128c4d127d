"""A method's options as a form, built from their descriptions."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from scanmend.app.gui.widgets import Choice, Number, check_box, form
from scanmend.core.methods import Method
from scanmend.core.options import Option

_ANY_NUMBER = (-1e9, 1e9)


class OptionsForm(QWidget):
    """Writes what the user enters into `values`, which holds only what differs from a default."""

    def __init__(self, method: Method, values: dict[str, Any]) -> None:
        super().__init__()
        self.values = values
        self.fields: dict[str, QWidget] = {}
        layout = form({})
        for option in method.options.described():
            value = values.get(option.name, option.default)
            field = self.fields[option.name] = _field(option, value, partial(self._set, option))
            field.setToolTip(option.help[0].upper() + option.help[1:])
            if isinstance(field, QCheckBox):
                layout.addRow(field)
            else:
                layout.addRow(option.label, field)
        self.setLayout(layout)

    def _set(self, option: Option, value: Any) -> None:
        self.values[option.name] = type(option.default)(value)
        if value == option.default:
            del self.values[option.name]


def _field(option: Option, value: Any, entered: Callable[[Any], None]) -> QWidget:
    if isinstance(option.default, bool):
        box = check_box(option.label, value)
        box.toggled.connect(entered)
        return box
    if option.choices:
        return Choice(entered).offer({each: each.capitalize() for each in option.choices}, value)
    if isinstance(option.default, str):
        line = QLineEdit(value, placeholderText="Built in")
        line.textChanged.connect(entered)
        return line
    decimals = 0 if isinstance(option.default, int) else 3
    number = Number(option.limits or _ANY_NUMBER, decimals, entered=entered).display(value)
    if not option.default and not number.minimum():
        number.setSpecialValueText("Automatic")
    return number
