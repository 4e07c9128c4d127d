"""scanmend train spcnet: the weights that complete users' scans."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from scanmend.app.cli.messages import say
from scanmend.core.atomic import check_destination, replacing
from scanmend.core.errors import ScanmendError

if TYPE_CHECKING:
    from scanmend.core.training.loop import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    parser.add_argument("--ycb", type=Path, help="mix in the scanned objects of this .npz file")


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, help="a .safetensors file")
    parser.add_argument("--steps", type=int, help="default: as for the repository's weights")
    parser.add_argument("--start", type=Path, help="weights to go on from; default: none")


def check_run_arguments(arguments: argparse.Namespace) -> None:
    if arguments.steps is not None and arguments.steps < 1:
        raise ScanmendError(f"--steps is {arguments.steps}: give 1 or more")
    check_destination(arguments.output, [])


def run(arguments: argparse.Namespace, run: "Run") -> None:
    from scanmend.core.bench.shapenet import read_archive
    from scanmend.core.nets.weights import save_network
    from scanmend.core.training import spcnet

    check_run_arguments(arguments)
    y_up = list(read_archive(arguments.ycb)[0]) if arguments.ycb else []
    scanned = [points[:, [2, 0, 1]] for points in y_up]
    network = spcnet.train(run, arguments.steps or spcnet.STEPS, scanned, arguments.start)
    with replacing(arguments.output) as temporary:
        save_network(network, temporary)
    say(f"Use it with: scanmend repair --method spcnet --weights {arguments.output}")
