"""`scanmend convert`: write a scan in another format."""

import argparse
from pathlib import Path

from scanmend.app.cli.messages import ProgressLine, say
from scanmend.app.cli.reading import add_reading_arguments, read_scan
from scanmend.core.errors import WriteError
from scanmend.core.io import check_writable, write


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="IN")
    parser.add_argument("output", type=Path, metavar="OUT", help="its extension picks the format")
    parser.add_argument(
        "--added-only", action="store_true", help="write only the points that a repair added"
    )
    add_reading_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    check_writable(arguments.output, [arguments.input])
    scan = read_scan(arguments.input, arguments)
    if arguments.added_only and not scan.synthetic.any():
        raise WriteError(f"{scan.name}: it has no added points; repair it, or drop --added-only")
    with ProgressLine() as progress:
        notes = write(arguments.output, scan, added_only=arguments.added_only, progress=progress)
    for note in notes:
        say(note)
    return 0
