"""scanmend train pcn, topnet and foldingnet."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from scanmend.app.cli.messages import say
from scanmend.core.atomic import check_destination, replacing
from scanmend.core.errors import ScanmendError

if TYPE_CHECKING:
    from scanmend.core.training.loop import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, help="a .safetensors file")
    parser.add_argument("--steps", type=int, help="default: as shipped")
    parser.add_argument("--start", type=Path, help="weights to go on from; default: none")


def run(arguments: argparse.Namespace, run: "Run") -> None:
    from scanmend.core.nets.weights import save_network
    from scanmend.core.training import point_nets

    if arguments.steps is not None and arguments.steps < 1:
        raise ScanmendError(f"--steps is {arguments.steps}: give 1 or more")
    check_destination(arguments.output, [])
    steps = arguments.steps or point_nets.STEPS
    network = point_nets.train(run, arguments.model, steps, arguments.start)
    with replacing(arguments.output) as temporary:
        save_network(network, temporary)
    say(f"Use it with: scanmend repair --method {arguments.model} --weights {arguments.output}")
