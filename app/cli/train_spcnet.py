"""scanmend train spcnet: the weights that complete users' scans."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from scanmend.app.cli.train_options import add_run_arguments, check_run_arguments, save

if TYPE_CHECKING:
    from scanmend.core.training.loop import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    parser.add_argument("--ycb", type=Path, help="mix in the scanned objects of this .npz file")


def run(arguments: argparse.Namespace, run: "Run") -> None:
    from scanmend.core.bench.shapenet import read_archive
    from scanmend.core.training import spcnet

    check_run_arguments(arguments)
    y_up = list(read_archive(arguments.ycb)[0]) if arguments.ycb else []
    scanned = [points[:, [2, 0, 1]] for points in y_up]
    network = spcnet.train(run, arguments.steps or spcnet.STEPS, scanned, arguments.start)
    save(network, arguments.output, "spcnet")
