"""`scanmend register`: lay several scans on the first, and write them as one site."""

import argparse
from pathlib import Path

import numpy as np

from scanmend.app.cli.messages import ProgressLine, say
from scanmend.app.cli.reading import add_reading_arguments, read_scan
from scanmend.core.io import check_writable, write
from scanmend.core.site.merging import merge
from scanmend.core.site.registration import RegistrationError, register


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("fixed", type=Path, metavar="FIXED", help="the scan that stays")
    parser.add_argument(
        "moving",
        nargs="+",
        type=Path,
        metavar="MOVING",
        help="scans to move, each of which overlaps one before it",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help="accept the result and write all the scans here (default: only show it)",
    )
    parser.add_argument(
        "--pair",
        action="append",
        nargs=6,
        type=float,
        metavar=("X", "Y", "Z", "X2", "Y2", "Z2"),
        help="one spot in FIXED, then in MOVING; give three or more to replace the search",
    )
    add_reading_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    inputs = [arguments.fixed, *arguments.moving]
    if arguments.pair and len(arguments.moving) > 1:
        raise RegistrationError("--pair belongs to one moving scan: register them one at a time")
    if arguments.output:
        check_writable(arguments.output, inputs)
    pairs = np.reshape(arguments.pair, (-1, 2, 3)) if arguments.pair else None
    site = read_scan(arguments.fixed, arguments)
    said = set(site.notes)
    for path in arguments.moving:
        scan = read_scan(path, arguments)
        said |= set(scan.notes)
        with ProgressLine() as progress:
            found = register(site, scan, pairs, progress=progress)
        print(f"{path}: {found.summary}")
        for row in found.transform:
            print("".join(f"{value:24.12f}" for value in row), flush=True)
        site = merge([site, scan], [None, found.transform])
    if not arguments.output:
        say("Nothing was written: add -o OUT to accept this.")
        return 0
    with ProgressLine() as progress:
        notes = write(arguments.output, site, inputs=inputs, progress=progress)
    for note in [*(note for note in site.notes if note not in said), *notes]:
        say(note)
    return 0
