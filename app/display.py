"""Whether this computer can show the window, and what to tell the user if it cannot."""

import logging
import os
import sys

from scanmend.core.errors import ScanmendError

_COMMANDS_WORK = "the commands in scanmend --help work without it"
_OPENGL = (3, 2)
"""The oldest that VTK draws with."""

_log = logging.getLogger(__name__)


def check_display(dialog: bool = False) -> None:
    """Start Qt, or raise `ScanmendError`. `dialog` is for a user who may have no terminal."""
    try:
        from PySide6.QtCore import qInstallMessageHandler
        from PySide6.QtWidgets import QMessageBox

        from scanmend.app.gui.launch import application
    except ImportError as error:
        cure = f"install that library ({_COMMANDS_WORK})"
        raise ScanmendError(f"the window cannot start: {error}; {cure}") from error
    qInstallMessageHandler(_hear_qt)
    platform = application().platformName()
    found = _opengl_version()
    if found and found >= _OPENGL:
        return
    has = "only {}.{}".format(*found) if found else "none"
    message = (
        f"the window needs OpenGL {_OPENGL[0]}.{_OPENGL[1]}, and this display has {has}; "
        f"update the graphics driver, or install Mesa ({_COMMANDS_WORK})"
    )
    _log.error(message)
    if dialog and platform not in ("offscreen", "minimal"):
        QMessageBox.critical(None, "Scanmend", f"Scanmend cannot start: {message}.")
    raise ScanmendError(message)


def _opengl_version() -> tuple[int, int] | None:
    from PySide6.QtGui import QOpenGLContext, QSurfaceFormat

    wanted, context = QSurfaceFormat(), QOpenGLContext()
    wanted.setVersion(*_OPENGL)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    context.setFormat(wanted)
    if not context.create():
        return None
    return context.format().majorVersion(), context.format().minorVersion()


def _hear_qt(kind: object, context: object, message: str) -> None:
    """Qt aborts after a fatal message, such as that it has no display: nothing can be raised."""
    from PySide6.QtCore import QtMsgType

    _log.warning("Qt: %s", message)
    if kind == QtMsgType.QtFatalMsg and "platform plugin" in message:
        cure = "start it on a desktop; on Linux, check DISPLAY and install libxcb-cursor0"
        said = f"scanmend: there is no display for the window; {cure} ({_COMMANDS_WORK})"
        print(said, file=sys.stderr, flush=True)
        os._exit(1)
