"""Questions, errors and file choices. None blocks: each calls back when it is answered."""

import platform
from collections.abc import Callable, Mapping, Sequence
from importlib import metadata
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QDialog, QFileDialog, QLabel, QPlainTextEdit, QWidget

from scanmend.app.gui.model.wording import sentence
from scanmend.app.gui.theme import icon
from scanmend.app.gui.widgets import STRETCH, Part, button, column, label, row
from scanmend.app.log import log_path
from scanmend.app.worker import Failure

Answers = Mapping[str, Callable[[], object] | None]
"""By button, what it does. The last is the default; Escape does nothing."""


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(460)

    def ask(self, parts: Sequence[Part], answers: Answers, aside: Sequence[Part] = ()) -> None:
        def answer(then: Callable[[], object] | None) -> None:
            self.accept()
            if then:
                then()

        buttons = [button(text, lambda then=then: answer(then)) for text, then in answers.items()]  # type: ignore[misc]
        self.confirm = buttons[-1]
        self.body = column(*parts, row(*aside, STRETCH, *buttons), margin=18, spacing=12)
        self.setLayout(self.body)
        self.confirm.setDefault(True)
        self.confirm.setFocus()
        self.open()


def ask(parent: QWidget, title: str, text: str, answers: Answers) -> Dialog:
    dialog = Dialog(parent, title)
    dialog.ask([label(text)], answers)
    return dialog


def show_failure(parent: QWidget, failure: Failure) -> None:
    dialog = Dialog(parent, "Scanmend could not finish")
    parts: list[Part] = [label(sentence(failure.message))]
    report = f"{failure.message}\n\n{failure.details}\n{versions()}"
    if failure.details:
        details = QPlainTextEdit(report, readOnly=True)
        details.setMinimumWidth(560)
        details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        parts += [label(f"Your work is still here. The log is {log_path()}", "note"), details]
    copy = button("Copy Details", lambda: QGuiApplication.clipboard().setText(report))
    dialog.ask(parts, {"Close": None}, [copy])


def versions() -> str:
    names = ("scanmend", "torch", "open3d", "PySide6-Essentials", "pyvista", "numpy")
    found = ", ".join(f"{name} {metadata.version(name)}" for name in names)
    return f"{found}\nPython {platform.python_version()} on {platform.platform()}"


def show_about(parent: QWidget, device: str, renderer: str) -> None:
    logo = QLabel(pixmap=icon("scanmend").pixmap(64, 64))
    name = label(f"Scanmend {metadata.version('scanmend')}", "title", wrap=False)
    facts = label(f"{versions()}\nDevice: {device}\nOpenGL: {renderer}\nLog: {log_path()}", "note")
    facts.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    summary = label(
        "Fills what trees, cars and blind sides hid in a laser scan. Measured points stay as they "
        "are, and every added point is marked. Built with Qt for Python, under the LGPL."
    )
    parts: list[Part] = [row(logo, name, STRETCH, spacing=14), summary, facts]
    copy = button("Copy", lambda: QGuiApplication.clipboard().setText(facts.text()))
    Dialog(parent, "About Scanmend").ask(parts, {"Close": None}, [copy])


def choose_to_open(
    parent: QWidget,
    title: str,
    kinds: Mapping[str, Sequence[str]],
    folder: Path,
    then: Callable[[list[Path]], object],
    many: bool = False,
) -> None:
    """`kinds` gives the suffixes of each kind of file."""
    either_case = {name: [*suffixes, *map(str.upper, suffixes)] for name, suffixes in kinds.items()}
    dialog = _file_dialog(parent, title, either_case | {"All files": [""]}, folder)
    dialog.setFileMode(dialog.FileMode.ExistingFiles if many else dialog.FileMode.ExistingFile)
    dialog.setOption(dialog.Option.HideNameFilterDetails)
    dialog.accepted.connect(lambda: then([Path(name) for name in dialog.selectedFiles()]))
    dialog.open()


def choose_to_save(
    parent: QWidget,
    title: str,
    kinds: Mapping[str, Sequence[str]],
    suggestion: Path,
    then: Callable[[Path], object],
) -> None:
    dialog = _file_dialog(parent, title, kinds, suggestion.parent)
    dialog.setAcceptMode(dialog.AcceptMode.AcceptSave)
    first = {
        name: suffixes[0]
        for name, suffixes in zip(dialog.nameFilters(), kinds.values(), strict=True)
    }
    dialog.setDefaultSuffix(suggestion.suffix)
    dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(first[name]))
    dialog.selectFile(suggestion.name)
    dialog.accepted.connect(lambda: then(Path(dialog.selectedFiles()[0])))
    dialog.open()


def _file_dialog(
    parent: QWidget, title: str, kinds: Mapping[str, Sequence[str]], folder: Path
) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(folder))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    patterns = (" ".join(f"*{suffix}" for suffix in suffixes) for suffixes in kinds.values())
    dialog.setNameFilters([f"{name} ({each})" for name, each in zip(kinds, patterns, strict=True)])
    return dialog
