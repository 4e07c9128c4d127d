"""scanmend train: train a network from scratch, or fine-tune a shipped one."""

import argparse
import json
from importlib import import_module
from pathlib import Path

from scanmend.app.cli.messages import say
from scanmend.core.errors import ScanmendError, WriteError

# Each module has `add_arguments(parser)` and `run(arguments, run)`.
MODELS = {
    "structure": "train_facade",
    "pix2pix": "train_facade",
    "partial-conv": "train_facade",
    "spcnet": "train_spcnet",
    "spcnet-benchmark": "train_shapenet",
    **dict.fromkeys(("pcn", "topnet", "foldingnet"), "train_point_net"),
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

    _claim_folder(arguments)
    torch.manual_seed(arguments.seed)
    command = import_module(f"scanmend.app.cli.{MODELS[arguments.model]}")
    command.run(arguments, Run(arguments.folder, arguments.seed, arguments.device, report))
    return 0


def _claim_folder(arguments: argparse.Namespace) -> None:
    """Going on from another run's checkpoints would silently ignore the new data or settings."""

    def described(path: Path) -> list[tuple[str, int]]:
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        return [(file.name, file.stat().st_size) for file in files if file.is_file()]

    may_change = ("folder", "output", "device", "steps")
    settings = {key: value for key, value in vars(arguments).items() if key not in may_change}
    text = json.dumps(settings, default=described, indent=1)
    folder, record = arguments.folder, arguments.folder / "settings.json"
    if record.exists() and any(folder.rglob("*.checkpoint")) and record.read_text() != text:
        cure = "give another --folder, or delete this one"
        raise ScanmendError(f"{folder}: it holds a run with other data or settings; {cure}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        record.write_text(text)
    except OSError as error:
        raise WriteError(f"{folder}: {error.strerror}; give another --folder") from error
