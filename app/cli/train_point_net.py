"""scanmend train pcn, topnet and foldingnet."""

import argparse
from typing import TYPE_CHECKING

from scanmend.app.cli.train_options import add_run_arguments, check_run_arguments, save

if TYPE_CHECKING:
    from scanmend.core.training.loop import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)


def run(arguments: argparse.Namespace, run: "Run") -> None:
    from scanmend.core.training import point_nets

    check_run_arguments(arguments)
    steps = arguments.steps or point_nets.STEPS
    network = point_nets.train(run, arguments.model, steps, arguments.start)
    save(network, arguments.output, arguments.model)
