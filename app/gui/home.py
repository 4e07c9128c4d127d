"""Scanmend's own folder: settings, samples, and each window's working files."""

import shutil
import uuid
from pathlib import Path

from PySide6.QtCore import QLockFile, QSettings

from scanmend.core.project import SUFFIX

_MOST_RECENT = 8


class Desk:
    """One window's folder, locked while the window lives. One left unlocked means a crash."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.arrays = folder / "arrays"
        self.recovery = folder / f"unsaved{SUFFIX}"
        self._lock = QLockFile(str(folder.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # Stale only if its process is gone, however old it is.

    def take(self) -> bool:
        return self._lock.tryLock(0)

    def leave(self) -> None:
        self._lock.unlock()

    def clear_away(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.leave()


class Home:
    def __init__(self, folder: Path) -> None:
        self.samples = folder / "samples"
        self._desks = folder / "windows"
        for each in (self.samples, self._desks):
            each.mkdir(parents=True, exist_ok=True)
        self.settings = QSettings(str(folder / "settings.ini"), QSettings.Format.IniFormat)

    def new_desk(self) -> Desk:
        desk = Desk(self._desks / uuid.uuid4().hex)
        desk.take()
        desk.arrays.mkdir(parents=True)
        return desk

    def abandoned_desk(self) -> Desk | None:
        """The latest one with unsaved work, taken. The working files of all are deleted."""
        found = []
        for folder in filter(Path.is_dir, self._desks.iterdir()):
            desk = Desk(folder)
            if not desk.take():
                continue
            if desk.recovery.exists():
                shutil.rmtree(desk.arrays, ignore_errors=True)
                found.append(desk)
            else:
                desk.clear_away()
        found.sort(key=lambda desk: desk.recovery.stat().st_mtime)
        for older in found[:-1]:
            older.leave()
        return found[-1] if found else None

    @property
    def recent(self) -> list[Path]:
        names = self.settings.value("recent", [], list)
        return [Path(name) for name in names]  # type: ignore[attr-defined]

    def remember(self, path: Path) -> None:
        recent = [path, *(each for each in self.recent if each != path)][:_MOST_RECENT]
        self.settings.setValue("recent", [str(each) for each in recent])
