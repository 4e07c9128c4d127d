"""The `scanmend` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import TracebackType

from scanmend.core.errors import ScanmendError

COMMANDS = {
    "info": "describe a scan",
    "convert": "write a scan in another format",
    "repair": "fill the holes of one or more scans",
    "register": "lay overlapping scans on each other",
    "compare": "run several methods side by side",
    "ortho": "write a facade's orthoimage",
    "train": "train or fine-tune a network",
    "bench": "run a benchmark",
}
_SELF_TESTS = ("formats", "methods", "window")


def main(words: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if words is None else words)
    sys.excepthook = _report_bug
    # Importing torch makes a million lasting objects, which the collector would search many times
    # over, and again at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        if words and words[0] in COMMANDS:
            return _run_command(words[0], words[1:])
        return _open_window(words)
    except ScanmendError as error:
        print(f"scanmend: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _report_bug(
    kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    import logging

    from scanmend.app.log import log_path, start_log

    if not start_log():
        return sys.__excepthook__(kind, error, trace)
    logging.getLogger(__name__).critical("Stopped by an error", exc_info=error)
    sys.__excepthook__(kind, error, trace)
    print(f"scanmend: this is a fault of Scanmend's; it is logged in {log_path()}", file=sys.stderr)


def _run_command(name: str, words: list[str]) -> int:
    # Only the chosen command is imported, so that a quick one starts quickly.
    command = import_module(f"{__name__}.{name}")
    parser = argparse.ArgumentParser(prog=f"scanmend {name}", description=COMMANDS[name])
    command.add_arguments(parser)
    return command.run(parser.parse_args(words))


def _open_window(words: list[str]) -> int:
    from importlib.metadata import version

    from scanmend.app.display import check_display
    from scanmend.app.log import start_log

    listing = "\n".join(f"  {name:10}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="scanmend",
        description="Repairs 3D scans. With no command, opens the window.",
        epilog=f"commands (each has --help):\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="scans or a project")
    parser.add_argument("--sample", action="store_true", help="open a built-in sample scan")
    parser.add_argument(
        "--self-test",
        nargs="*",
        choices=_SELF_TESTS,
        metavar="PART",
        help=f"check this installation: {', '.join(_SELF_TESTS)} (default: all)",
    )
    parser.add_argument("--version", action="version", version=f"Scanmend {version('scanmend')}")
    arguments = parser.parse_args(words)
    start_log()
    if arguments.self_test is not None:
        from scanmend.app.self_test import self_test

        return self_test(arguments.self_test or _SELF_TESTS)
    check_display(dialog=True)
    from scanmend.app.gui.launch import launch

    return launch(arguments.files, arguments.sample)
