"""`scanmend ortho`: write a facade's orthoimages."""

import argparse
from pathlib import Path

from scanmend.app.cli.messages import ProgressLine, say
from scanmend.app.cli.reading import add_reading_arguments, read_scan
from scanmend.app.cli.values import metres, names
from scanmend.core.deliver.ortho import LAYERS, check_request, write_orthoimages
from scanmend.core.errors import RepairError
from scanmend.core.limits import check_repairable
from scanmend.core.repair import survey


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="IN", help="a scan, repaired or not")
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="IMAGE",
        help="a .png or .tif file; the other layers and the corners' coordinates go beside it",
    )
    parser.add_argument(
        "--pixel", type=metres, metavar="METRES", help="default: the wall's point spacing"
    )
    parser.add_argument(
        "--layers",
        type=lambda text: names(text.lower().replace("color", "colour")),
        default=[],
        metavar="LIST",
        help=f"any of {','.join(LAYERS)}; IMAGE gets the first (default: all that the scan has)",
    )
    parser.add_argument(
        "--facade",
        type=_facade,
        metavar="N|all",
        help="the facade's number, from 1 (default: the largest)",
    )
    add_reading_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    path: Path = arguments.output
    scan = read_scan(arguments.input, arguments)
    check_request(path, scan, arguments.layers)
    check_repairable(scan, "facade")
    site = survey(scan, "facade")
    count = len(site.facades)
    if arguments.facade == "all":
        targets = {i: path.with_stem(f"{path.stem}-{i + 1}") for i in range(count)}
    elif arguments.facade is None:
        largest = max(range(count), key=lambda index: site.facades[index].area)
        targets = {largest: path}
        if count > 1:
            say(f"Facade {largest + 1} is the largest of {count}; choose others with --facade:")
            for number, wall in enumerate(site.facades, 1):
                say(f"  {number}: {wall.width:.1f} m wide, {wall.top - wall.bottom:.1f} m high")
    elif arguments.facade <= count:
        targets = {arguments.facade - 1: path}
    else:
        raise RepairError(f"{scan.name}: it has no facade {arguments.facade}; the last is {count}")

    for index, target in targets.items():
        with ProgressLine() as progress:
            written = write_orthoimages(
                target,
                scan,
                site,
                index,
                None,
                arguments.pixel,
                arguments.layers,
                progress=progress,
            )
        print(*written, sep="\n")
    return 0


def _facade(text: str) -> int | str:
    if text == "all":
        return text
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text} is neither a number from 1 nor all")
    return int(text)
