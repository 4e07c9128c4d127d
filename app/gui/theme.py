"""Light and dark: the palette, the style sheet and the icons in their colours."""

import json
from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from scanmend.resources import FOLDER

THEMES = {"system": "Follow the System", "light": "Light", "dark": "Dark"}

_Role = QPalette.ColorRole
_PALETTE = {
    "window": (_Role.Window, _Role.AlternateBase),
    "base": (_Role.Base,),
    "raised": (_Role.Button, _Role.ToolTipBase),
    "text": (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText),
    "faint": (_Role.PlaceholderText,),
    "accent": (_Role.Highlight, _Role.Accent, _Role.Link),
}
_ICON_PIXELS = 80
_colours: dict[str, str] = {}


def apply_theme(name: str) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if name not in ("light", "dark"):
        light = application.styleHints().colorScheme() == Qt.ColorScheme.Light
        name = "light" if light else "dark"
    colours = json.loads((FOLDER / "themes" / f"{name}.json").read_text())
    if colours == _colours:
        return
    if not _colours:
        application.setStyle("Fusion")
    _colours.update(colours)
    palette = QPalette(colour("raised"), colour("window"))
    for token, roles in _PALETTE.items():
        for role in roles:
            palette.setColor(role, colour(token))
    for role in _PALETTE["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, role, colour("disabled"))
    palette.setColor(_Role.HighlightedText, QColor("white"))
    application.setPalette(palette)
    style = Template((FOLDER / "themes" / "style.qss").read_text())
    application.setStyleSheet(style.substitute(colours, icons=(FOLDER / "icons").as_posix()))


def colour(token: str) -> QColor:
    """One of the theme's colours by name, or any colour that Qt knows."""
    return QColor(_colours.get(token, token))


def icon(name: str, token: str = "text") -> QIcon:
    return _icon(name, colour(token).name(), _colours["disabled"])


@cache
def _icon(name: str, normal: str, disabled: str) -> QIcon:
    drawing = (FOLDER / "icons" / f"{name}.svg").read_text()
    result = QIcon()
    for mode, ink in ((QIcon.Mode.Normal, normal), (QIcon.Mode.Disabled, disabled)):
        pixmap = QPixmap(_ICON_PIXELS, _ICON_PIXELS)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            QSvgRenderer(drawing.replace("currentColor", ink).encode()).render(painter)
        result.addPixmap(pixmap, mode)
    return result
