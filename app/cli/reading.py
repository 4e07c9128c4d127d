"""The options of every command that reads a scan."""

import argparse
from pathlib import Path

from scanmend.app.cli.messages import ProgressLine, say
from scanmend.app.cli.values import names
from scanmend.core.io import UNITS, read
from scanmend.core.scan import Scan


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--unit",
        type=str.lower,
        choices=UNITS,
        help="the unit of a file whose CRS gives none (default: m)",
    )
    group.add_argument(
        "--up", type=str.lower, choices=("y", "z"), help="the axis that points up (default: z)"
    )
    group.add_argument(
        "--columns",
        type=names,
        metavar="LIST",
        help="what each column of a text file holds, such as keep,y,x,z,intensity,skip",
    )


def read_scan(path: Path, arguments: argparse.Namespace) -> Scan:
    """Read a scan as the options say, and tell the user what the reader noticed."""
    with ProgressLine() as progress:
        scan = read(
            path,
            unit=arguments.unit,
            up=arguments.up,
            columns=arguments.columns,
            progress=progress,
        )
    for note in scan.notes:
        say(note)
    return scan
