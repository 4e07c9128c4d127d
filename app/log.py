"""The log file, in the platform's usual place."""

import faulthandler
import logging
import platform
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_log_path

_LARGEST = 1 << 20


def log_path() -> Path:
    return user_log_path("Scanmend", appauthor=False) / "scanmend.log"


def start_log() -> bool:
    """Record messages, warnings and native crashes from now on. False if it cannot be written."""
    path, log = log_path(), logging.getLogger("scanmend")
    if log.level:
        return True
    # Only now, and never while running: Windows cannot rename a file that another window has open.
    with suppress(OSError):
        if path.stat().st_size > _LARGEST:
            path.replace(path.with_suffix(".old.log"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        handler = logging.FileHandler(path, encoding="utf-8", errors="backslashreplace")
    except OSError:
        return False
    logging.basicConfig(
        format="%(asctime)s [%(process)d] %(levelname)s %(name)s: %(message)s", handlers=[handler]
    )
    logging.captureWarnings(True)
    assert handler.stream is not None
    faulthandler.enable(handler.stream)
    log.setLevel(logging.INFO)
    system = f"{platform.system()} {platform.release()} {platform.machine()}"
    log.info("Scanmend %s on %s, started with %s", version("scanmend"), system, sys.argv[1:])
    return True
