"""scanmend train spcnet-benchmark: weights for the SPCNet paper's tables, and for nothing else."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from scanmend.app.cli.messages import say
from scanmend.app.cli.train_options import add_run_arguments, check_run_arguments, save
from scanmend.core.nets.spcnet.config import FORMS

if TYPE_CHECKING:
    from scanmend.core.training.loop import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder with ShapeNet-Part's .npz files")
    add_run_arguments(parser)
    parser.add_argument(
        "--form", choices=FORMS, default="extended", help="the network (default %(default)s)"
    )
    parser.add_argument(
        "--missing", type=int, choices=(25, 50, 75), default=50, help="in per cent (default 50)"
    )
    parser.add_argument(
        "--cycle", choices=("1L", "2L", "4L"), default="1L", help="the loss (default 1L)"
    )


def run(arguments: argparse.Namespace, run: "Run") -> None:
    from scanmend.core.bench.shapenet import read_shapes, score
    from scanmend.core.training import spcnet_benchmark as trainer

    check_run_arguments(arguments)
    shapes, held_out = (read_shapes(arguments.data, split) for split in ("train", "val"))
    config = trainer.benchmark_config(arguments.form, arguments.missing)
    steps = arguments.steps or trainer.STEPS
    networks = trainer.train(run, steps, shapes, config, arguments.cycle, arguments.start)
    reverse = arguments.output.with_stem(f"{arguments.output.stem}-reverse")
    for network, path in zip(networks, (arguments.output, reverse), strict=False):
        save(network, path)
        say(f"{path}: mean CD {score(network, held_out)['Mean'][0]:.3f} on the val split")
    say("ShapeNet's terms allow these weights in non-commercial research and education only.")
