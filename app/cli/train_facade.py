"""scanmend train structure and scanmend train pix2pix."""

import argparse
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from scanmend.app.cli.messages import say
from scanmend.app.cli.reading import add_reading_arguments, read_scan
from scanmend.core.atomic import check_destination, replacing
from scanmend.core.cloud import Cloud
from scanmend.core.errors import ReadError, ScanmendError

if TYPE_CHECKING:
    from scanmend.core.training.loop import Run

_FINE_TUNING_SHARE = 0.1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, help="a .safetensors file")
    parser.add_argument("--steps", type=int, help="default: as shipped, or a tenth with --scans")
    parser.add_argument(
        "--scans", type=Path, help="fine-tune on this folder of well-measured facade scans"
    )
    parser.add_argument(
        "--start",
        type=Path,
        help="weights to start from; default: none, or with --scans the shipped",
    )
    add_reading_arguments(parser)


def run(arguments: argparse.Namespace, run: "Run") -> None:
    from scanmend.core.nets.weights import save_network, shipped
    from scanmend.core.training.scenes import Scenes

    if arguments.steps is not None and arguments.steps < 1:
        raise ScanmendError(f"--steps is {arguments.steps}: give 1 or more")
    check_destination(arguments.output, [])
    trainer = import_module(f"scanmend.core.training.{arguments.model.replace('-', '_')}")
    walls = _walls_in(arguments.scans, arguments) if arguments.scans else []
    steps = arguments.steps or round(trainer.STEPS * (_FINE_TUNING_SHARE if walls else 1))
    start = arguments.start or (shipped(arguments.model) if walls else None)
    network = trainer.train(run, steps, Scenes(run.seed, walls), start)
    with replacing(arguments.output) as temporary:
        save_network(network, temporary)
    say(f"Use it with: scanmend repair --method {arguments.model} --weights {arguments.output}")


def _walls_in(folder: Path, arguments: argparse.Namespace) -> list[Cloud]:
    from scanmend.core.io import FORMATS
    from scanmend.core.repair import survey

    extensions = {extension for each in FORMATS for extension in each.extensions}
    paths = sorted(path for path in folder.glob("*") if path.suffix.lower() in extensions)
    if not paths:
        raise ReadError(f"{folder}: there are no scans in it; name a folder of facade scans")
    walls = []
    for path in paths:
        site = survey(read_scan(path, arguments), "facade")
        walls += [site.wall(index) for index in range(len(site.facades))]
    return walls
