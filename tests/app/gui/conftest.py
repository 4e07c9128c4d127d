"""The real window, a small wall to open in it, and a user who has only a mouse and a keyboard."""

import threading
from contextlib import contextmanager

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QLabel,
    QLineEdit,
    QStyle,
    QStyleOptionButton,
)

from scanmend.app.gui.commands import files
from scanmend.app.gui.driving import driven_window, wait_for
from scanmend.core import io
from scanmend.core.scan import Scan

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


class Wall:
    """12 m by 7 m at UTM coordinates, with two rows of five recessed windows and two shadows.

    Places on it are metres from its bottom left corner, as seen from outside.
    """

    origin = np.array([512_000.0, 5_403_000.0, 200.0])
    axes = np.array([[0.8, 0.6, 0], [-0.6, 0.8, 0], [0, 0, 1]])
    shadows = (((3.8, 2.2), 1.25), ((9.6, 3.6), 0.9))
    recess = 0.2

    def scan(self, complete=False):
        random = np.random.default_rng(0)
        x, z = (each.ravel() for each in np.mgrid[0.025:12:0.05, 0.025:7:0.05])
        window = self.is_window(x, z)
        xyz = np.column_stack([x, self.recess * window, z]) + random.normal(0, 0.002, (len(x), 3))
        colour = np.where(window[:, None], [60, 90, 150], [205, 180, 150]).astype(np.uint8)
        seen = np.ones(len(x), bool)
        for centre, radius in () if complete else self.shadows:
            seen &= np.hypot(x - centre[0], z - centre[1]) > radius
        channels = ("red", "green", "blue")
        fields = dict(zip(channels, colour[seen].T.copy(), strict=True))
        return Scan(xyz[seen] @ self.axes + self.origin, fields, channels)

    def is_window(self, x, z):
        return (np.abs(x % 2.4 - 1.2) < 0.5) & (np.abs(z % 3.5 - 1.9) < 0.7)

    def world(self, x, z, depth=0.0):
        return np.array([x, depth, z]) @ self.axes + self.origin

    def places(self, world):
        """(N, 3): across, depth and up."""
        return (world - self.origin) @ self.axes.T


class User:
    def __init__(self, window, wall):
        self.window, self.session, self.wall = window, window.session, wall
        self.panel, self.view = window.workspace.panel, window.workspace.linked.views[0]

    def wait(self, condition=None):
        wait_for(self.window, condition, seconds=120)

    def open(self, *paths):
        files.open_paths(self.window, paths)
        self.wait()

    def activate(self, window):
        if QApplication.activeWindow() is not window:  # Xvfb has no window manager to do it.
            window.activateWindow()
            self.wait(lambda: QApplication.activeWindow() is window)

    def press(self, *keys, wait=True):
        for key in keys:
            self.activate(self.window)
            QTest.keySequence(self.window, QKeySequence(key))
            if wait:
                self.wait()

    def click(self, widget, position=None, modifier=PLAIN, wait=True):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, LEFT, modifier, position or widget.rect().center())
        if wait:
            self.wait()

    def drag(self, widget, positions, button=LEFT, wait=True):
        QTest.mousePress(widget, button, PLAIN, positions[0])
        for position in positions[1:]:
            QTest.mouseMove(widget, position)
        QTest.mouseRelease(widget, button, PLAIN, positions[-1])
        if wait:
            self.wait()

    def hover(self, widget, position):
        QTest.mouseMove(self.window.windowHandle(), widget.mapTo(self.window, position))
        self.wait()

    def scroll(self, widget, position, notches):
        places = QPointF(position), QPointF(widget.mapToGlobal(position))
        turn = QPoint(), QPoint(0, 120 * notches)
        state = Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
        QApplication.sendEvent(widget, QWheelEvent(*places, *turn, *state))
        self.wait()

    def push(self, text, within=None, wait=True):
        """The button or check box with this text: in the dialog if one is open."""
        within = within or self.dialog or self.window.side
        buttons = within.findChildren(QAbstractButton)
        (found,) = (b for b in buttons if b.text() == text and b.isVisible() and b.isEnabled())
        option = QStyleOptionButton()
        option.initFrom(found)
        box = found.style().subElementRect(QStyle.SubElement.SE_CheckBoxIndicator, option, found)
        self.click(found, box.center(), wait=wait)

    def choose(self, choice, text):
        self.click(choice, wait=False)
        self.wait(choice.view().isVisible)
        index = choice.model().index(choice.findText(text), 0)
        assert index.isValid(), text
        choice.view().setCurrentIndex(index)
        QTest.keyClick(choice.view(), Qt.Key.Key_Return)
        self.wait()

    def enter(self, field, text):
        self.activate(self.dialog or self.window)
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Tab)
        self.wait()

    def turn_to(self, title):
        bar = self.window.side.tabBar()
        self.click(bar, bar.tabRect(list(self.window.side.pages).index(title)).center())
        return self.window.side.pages[title]

    def click_row(self, table, number, tick=False):
        area = table.visualRect(table.model().index(number, 0))
        across = area.left() + 10 if tick else area.right() - 4
        self.click(table.viewport(), QPoint(across, area.center().y()))

    def sort_by(self, table, column):
        header = table.header()
        across = header.sectionViewportPosition(column) + header.sectionSize(column) // 2
        self.click(header.viewport(), QPoint(across, header.height() // 2))

    @property
    def dialog(self):
        shown = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        return shown[-1] if shown else None

    @property
    def dialog_text(self):
        return "\n".join(each.text() for each in self.dialog.findChildren(QLabel))

    def name_file(self, path, wait=True):
        line = self.dialog.findChild(QLineEdit, "fileNameEdit")
        line.setText(str(path))
        QTest.keyClick(line, Qt.Key.Key_Return)
        if wait:
            self.wait()

    def repair(self, method="Pix2Pix"):
        self.choose(self.turn_to("Repair").method, method)
        self.press("Ctrl+R")

    def local(self, world):
        return self.session.work.site.frame.to_local(world[None]).astype(float)

    def on_panel(self, x, z):
        """The pixel that shows a place on the wall."""
        facade = self.session.work.facades[self.session.facade]
        place = facade.to_wall(self.local(self.wall.world(x, z)))[0, ::2]
        return self._pixel(self.panel, self.panel.viewport.to_screen(place))

    def on_plan(self, world):
        return self._pixel(self.panel, self.panel.viewport.to_screen(self.local(world)[0, :2]))

    def on_view(self, x, z, depth=0.0):
        return self.in_view(self.view, self.local(self.wall.world(x, z, depth))[0])

    def in_view(self, view, local):
        return self._pixel(view, view.place(local[None])[0])

    def paint(self, *places):
        self.drag(self.panel, [self.on_panel(*place) for place in places])

    def added(self):
        """(M, 3) the added points that are kept, as places on the wall."""
        return self.wall.places(self.session.work.added().xyz)

    def added_near(self, x, z, reach=0.2):
        return int((np.abs(self.added()[:, ::2] - (x, z)).max(1) < reach).sum())

    def pixels(self, widget):
        image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
        return np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3].astype(int)

    def shows_wall(self, widget, position):
        """Whether there are points there, and not the dark theme's background."""
        around = self.pixels(widget)[position.y() - 2 :, position.x() - 2 :][:5, :5]
        return np.median(around.max(2)) > 45

    def _pixel(self, widget, place):
        return QPointF(widget.width() / 2 + place[0], widget.height() / 2 - place[1]).toPoint()


@pytest.fixture(scope="session")
def wall():
    return Wall()


@pytest.fixture
def wall_file(wall, tmp_path):
    io.write(tmp_path / "wall.ply", wall.scan())
    return tmp_path / "wall.ply"


@pytest.fixture
def start(qtbot, wall, tmp_path):
    """Starts a window. One that leaves a thread or a working file behind fails the test."""
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)

    @contextmanager
    def start(processes=False):
        with driven_window(tmp_path / "home", processes) as window:
            window.set_theme("dark")
            window.setGeometry(0, 0, 1200, 720)
            qtbot.waitUntil(lambda: window.windowHandle().isExposed())
            yield User(window, wall)
            desk = window.autosave.path.parent
        assert not [each for each in threading.enumerate() if each.name.startswith("lane-")]
        assert not desk.exists()

    return start


@pytest.fixture
def user(start):
    """At an empty window whose workers are threads, which start sooner than processes."""
    with start() as user:
        yield user
        assert user.dialog is None, user.dialog_text


@pytest.fixture
def opened(user, wall_file):
    user.open(wall_file)
    return user


@pytest.fixture
def repaired(opened):
    opened.repair()
    return opened
