"""What every model's training command takes, and how it saves its result."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from scanmend.app.cli.messages import say
from scanmend.core.atomic import check_destination, replacing
from scanmend.core.errors import ScanmendError

if TYPE_CHECKING:
    from torch import nn


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, help="a .safetensors file")
    parser.add_argument("--steps", type=int, help="default: those of a full run")
    parser.add_argument("--start", type=Path, help="weights to go on from; default: none")


def check_run_arguments(arguments: argparse.Namespace) -> None:
    if arguments.steps is not None and arguments.steps < 1:
        raise ScanmendError(f"--steps is {arguments.steps}: give 1 or more")
    check_destination(arguments.output, [])


def save(network: "nn.Module", path: Path, method: str | None = None) -> None:
    """With `method`, also say how to use the weights."""
    from scanmend.core.nets.weights import save_network

    with replacing(path) as temporary:
        save_network(network, temporary)
    if method:
        say(f"Use it with: scanmend repair --method {method} --weights {path}")
