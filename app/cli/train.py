"""scanmend train: train a network from scratch, or fine-tune a shipped one."""

import argparse
from importlib import import_module
from pathlib import Path

from scanmend.app.cli.messages import say

# Each module has `add_arguments(parser)` and `run(arguments, run)`.
MODELS = {
    "structure": "train_facade",
    "pix2pix": "train_facade",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    models = parser.add_subparsers(dest="model", required=True)
    for name, module in MODELS.items():
        model = models.add_parser(name, help=f"the {name} method's weights")
        model.add_argument(
            "--folder",
            type=Path,
            default=Path("runs") / name,
            help="for checkpoints and examples; a run that is there goes on (default %(default)s)",
        )
        model.add_argument("--seed", type=int, default=0)
        model.add_argument("--device", choices=("auto", "cpu", "cuda", "mps"), default="auto")
        import_module(f"scanmend.app.cli.{module}").add_arguments(model)


def run(arguments: argparse.Namespace) -> int:
    import torch

    from scanmend.core.training.loop import Run

    def report(fraction: float, message: str) -> None:
        say(f"{fraction:4.0%} {message}")

    torch.manual_seed(arguments.seed)
    command = import_module(f"scanmend.app.cli.{MODELS[arguments.model]}")
    command.run(arguments, Run(arguments.folder, arguments.seed, arguments.device, report))
    return 0
