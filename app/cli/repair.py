"""`scanmend repair`: fill the holes of one scan, or of a batch."""

import argparse
from collections import Counter
from pathlib import Path
from typing import Any, get_args

from scanmend.app.cli.messages import ProgressLine, say
from scanmend.app.cli.reading import add_reading_arguments, read_scan
from scanmend.core.errors import RepairError, ScanmendError, WriteError
from scanmend.core.io import check_writable, write
from scanmend.core.limits import check_repairable
from scanmend.core.methods import METHODS, choose_method
from scanmend.core.options import Option
from scanmend.core.progress import portion
from scanmend.core.repair import Mode, repair, survey


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="IN", help="scans to repair")
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="OUT",
        help="the file to write, or a folder for several scans",
    )
    parser.add_argument("--mode", choices=get_args(Mode), default="auto", help="the kind of scan")
    parser.add_argument("--method", choices=list(METHODS), help="default: the best for the scan")
    parser.add_argument("--device", choices=("auto", "cpu", "cuda", "mps"), default="auto")
    parser.add_argument(
        "--threshold",
        type=_confidence,
        help="keep the added points of at least this confidence, 0 to 1 (default: the method's)",
    )
    parser.add_argument("--added-only", action="store_true", help="leave out the measured points")
    add_reading_arguments(parser)
    _add_method_options(parser)


def run(arguments: argparse.Namespace) -> int:
    if len(arguments.inputs) == 1 and not _names_folder(arguments.output):
        print(_repair_file(arguments.inputs[0], Path(arguments.output), arguments))
        return 0
    targets = _batch_targets(arguments.inputs, Path(arguments.output))
    failures = 0
    for number, (source, target) in enumerate(zip(arguments.inputs, targets, strict=True), 1):
        say(f"[{number}/{len(targets)}] {source}")
        try:
            print(_repair_file(source, target, arguments), flush=True)
        except ScanmendError as error:
            failures += 1
            print(f"{source}: failed: {error}", flush=True)
    print(f"{len(targets) - failures} repaired, {failures} failed")
    return 1 if failures else 0


def _repair_file(source: Path, target: Path, arguments: argparse.Namespace) -> str:
    """Returns the line that sums the repair up."""
    check_writable(target, arguments.inputs)
    scan = read_scan(source, arguments)
    check_repairable(scan, arguments.mode)
    with ProgressLine() as progress:
        progress(0.0, "Finding walls")
        site = survey(scan, arguments.mode)
        method = choose_method(arguments.method, site.kind)
        result = repair(
            scan,
            method.name,
            _options_for(method.name, arguments),
            device=arguments.device,
            site=site,
            progress=portion(progress, 0, 0.9),
        )
        threshold = result.threshold if arguments.threshold is None else arguments.threshold
        added = result.patch.select(result.patch.confidence >= threshold)
        saving = portion(progress, 0.9, 1)
        notes = write(
            target,
            scan,
            added,
            added_only=arguments.added_only,
            inputs=arguments.inputs,
            progress=saving,
        )
    for note in notes:
        say(note)
    count = len(site.facades)
    subject = f"{count} facade{'s' * (count != 1)}" if site.kind == "facade" else "an object"
    return (
        f"{source}: {subject}, {len(added):,} points added "
        f"by {method.name} on {result.device} -> {target}"
    )


def _names_folder(output: str) -> bool:
    return output.endswith(("/", "\\")) or Path(output).is_dir()


def _batch_targets(sources: list[Path], folder: Path) -> list[Path]:
    targets = [folder / f"{source.stem}.repaired.ply" for source in sources]
    name, uses = Counter(target.name.casefold() for target in targets).most_common(1)[0]
    if uses > 1:
        raise WriteError(f"{folder / name}: {uses} inputs would be written to it; rename them")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WriteError(f"{folder}: {error.strerror}; give a folder for the results") from error
    return targets


def _confidence(text: str) -> float:
    value = float(text)
    if not 0 <= value <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not from 0 to 1")
    return value


def _method_options() -> dict[str, dict[str, Option]]:
    """Each option's description by the methods that take it."""
    users: dict[str, dict[str, Option]] = {}
    for method in METHODS.values():
        for option in method.options.described():
            users.setdefault(option.name, {})[method.name] = option
    return users


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _add_method_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("method options")
    for name, users in _method_options().items():
        option = next(iter(users.values()))
        how: dict[str, Any] = (
            {"action": argparse.BooleanOptionalAction}
            if isinstance(option.default, bool)
            else {"type": type(option.default), "metavar": "|".join(option.choices) or name.upper()}
        )
        text = f"{option.help} ({', '.join(users)})".replace("%", "%%")
        group.add_argument(_flag(name), dest=f"option_{name}", help=text, **how)


def _options_for(method: str, arguments: argparse.Namespace) -> dict[str, Any]:
    given = {}
    for name, users in _method_options().items():
        if (value := getattr(arguments, f"option_{name}")) is None:
            continue
        if method not in users:
            cure = f"leave it out or use --method {' or '.join(users)}"
            raise RepairError(f"{method} does not take {_flag(name)}: {cure}")
        given[name] = value
    return given
