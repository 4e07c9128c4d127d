"""scanmend train structure and scanmend train pix2pix."""

import argparse
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from scanmend.app.cli.reading import add_reading_arguments, read_scan
from scanmend.app.cli.train_options import add_run_arguments, check_run_arguments, save
from scanmend.core.cloud import Cloud

if TYPE_CHECKING:
    from scanmend.core.training.loop import Run

_FINE_TUNING_SHARE = 0.1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    parser.add_argument(
        "--scans",
        type=Path,
        help="fine-tune on this folder of well-measured facade scans: by default "
        "from the shipped weights, for a tenth of the steps",
    )
    add_reading_arguments(parser)


def run(arguments: argparse.Namespace, run: "Run") -> None:
    from scanmend.core.nets.weights import shipped
    from scanmend.core.training.scenes import Scenes

    check_run_arguments(arguments)
    trainer = import_module(f"scanmend.core.training.{arguments.model.replace('-', '_')}")
    walls = _walls_in(arguments.scans, arguments) if arguments.scans else []
    steps = arguments.steps or round(trainer.STEPS * (_FINE_TUNING_SHARE if walls else 1))
    start = arguments.start or (shipped(arguments.model) if walls else None)
    network = trainer.train(run, steps, Scenes(run.seed, walls), start)
    save(network, arguments.output, arguments.model)


def _walls_in(folder: Path, arguments: argparse.Namespace) -> list[Cloud]:
    from scanmend.core.io import scans_in
    from scanmend.core.repair import survey

    walls = []
    for path in scans_in(folder):
        site = survey(read_scan(path, arguments), "facade")
        walls += [site.wall(index) for index in range(len(site.facades))]
    return walls
