"""`scanmend repair`: fill the holes of one scan, or of a batch."""

import argparse
import logging
import math
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from scanmend.app.cli.messages import ProgressLine, say
from scanmend.app.cli.reading import add_reading_arguments, read_scan
from scanmend.core.atomic import check_destination
from scanmend.core.errors import RepairError, ScanmendError, WriteError
from scanmend.core.io import FORMATS, check_writable, write
from scanmend.core.limits import check_repairable
from scanmend.core.methods import METHODS, choose_method
from scanmend.core.options import Option
from scanmend.core.progress import portion
from scanmend.core.repair import Mode, mode_for, repair_site, survey
from scanmend.core.scan import Scan
from scanmend.core.site.merging import merge
from scanmend.core.site.working import WorkingCopy

_EXTENSIONS = [ending for each in FORMATS if each.writable for ending in each.extensions]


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
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=[ending[1:] for ending in _EXTENSIONS],
        help="of the files written to a folder (default: ply)",
    )
    parser.add_argument(
        "--report",
        type=Path,
        metavar="FILE",
        help="also write an HTML report; with a folder as OUT, a folder for the reports",
    )
    parser.add_argument(
        "--together",
        action="store_true",
        help="take the scans as stations of one site, already registered, and write one file",
    )
    parser.add_argument(
        "--station",
        action="append",
        nargs=3,
        type=_coordinate,
        metavar=("X", "Y", "Z"),
        help="where the scanner stood, if the file does not say; once for each station",
    )
    add_reading_arguments(parser)
    _add_method_options(parser)


def run(arguments: argparse.Namespace) -> int:
    inputs, output = arguments.inputs, Path(arguments.output)
    sites = [inputs] if arguments.together else [[source] for source in inputs]
    if arguments.method:
        METHODS[arguments.method].options(**_options_for(arguments.method, arguments))
    if len(sites) > 1 and arguments.station:
        raise RepairError("--station belongs to one site: give one scan, or add --together")
    if len(sites) == 1 and not _names_folder(arguments.output):
        if arguments.format and output.suffix.lower() != f".{arguments.format}":
            raise WriteError(f"{output}: a file's extension picks its format; leave --format out")
        print(_repair_files(sites[0], output, arguments.report, arguments))
        return 0
    if not _names_folder(arguments.output) and output.suffix.lower() in _EXTENSIONS:
        raise WriteError(
            f"{output}: several scans need a folder; add --together if they are one site"
        )
    targets = _batch_targets([site[0] for site in sites], output, arguments.format or "ply")
    if arguments.report:
        _make_folder(arguments.report)
    failures = 0
    for number, (sources, target) in enumerate(zip(sites, targets, strict=True), 1):
        say(f"[{number}/{len(targets)}] {sources[0]}")
        report = arguments.report and arguments.report / f"{target.stem}.html"
        try:
            print(_repair_files(sources, target, report, arguments), flush=True)
        except Exception as error:  # Even a fault of ours in one file must not cost the others.
            if not isinstance(error, ScanmendError):
                logging.getLogger(__name__).exception("Repairing %s", sources[0])
            failures += 1
            print(f"{sources[0]}: failed: {str(error) or type(error).__name__}", flush=True)
    print(f"{len(targets) - failures} repaired, {failures} failed")
    return 1 if failures else 0


def _repair_files(
    sources: list[Path], target: Path, report: Path | None, arguments: argparse.Namespace
) -> str:
    """Returns the line that sums the repair up."""
    check_writable(target, arguments.inputs)
    if report:
        if report.resolve() == target.resolve():
            raise WriteError(f"{report}: the repaired scan goes there; choose another name")
        check_destination(report, arguments.inputs)
    scan, mode = _read_site(sources, arguments), mode_for(arguments.method, arguments.mode)
    check_repairable(scan, mode)
    with ProgressLine() as whole:
        progress = portion(whole, 0, 0.6 if report else 1)
        progress(0.0, "Finding walls")
        working = WorkingCopy(stations=tuple(map(tuple, arguments.station or ())))
        site = survey(scan, mode, working=working)
        method = choose_method(arguments.method, site.kind)
        result = repair_site(
            site,
            method.name,
            _options_for(method.name, arguments),
            device=arguments.device,
            progress=portion(progress, 0.1, 0.9),
        )
        if arguments.threshold is not None:
            result = replace(result, threshold=arguments.threshold)
        added = result.added
        notes = write(
            target,
            scan,
            added,
            added_only=arguments.added_only,
            inputs=arguments.inputs,
            progress=portion(progress, 0.9, 1),
        )
        if report:
            from scanmend.core.project import sha256_of
            from scanmend.core.report import report_repair

            hashes = {source: sha256_of(source) for source in sources}
            report_repair(
                report, scan, site, result, hashes=hashes, progress=portion(whole, 0.6, 1)
            )
    for note in (*result.notes, *notes):
        say(note)
    count = len(site.facades)
    subject = f"{count} facade{'s' * (count != 1)}" if site.kind == "facade" else "an object"
    return (
        f"{', '.join(map(str, sources))}: {subject}, {len(added):,} points added "
        f"by {method.name} on {result.device} -> {target}"
    )


def _read_site(sources: list[Path], arguments: argparse.Namespace) -> Scan:
    # The notes have been said; what is left afterwards is the merger's.
    scans = [replace(read_scan(source, arguments), notes=()) for source in sources]
    if len(scans) == 1:
        return scans[0]
    site = merge(scans)
    for note in site.notes:
        say(note)
    return site


def _names_folder(output: str) -> bool:
    return output.endswith(("/", "\\")) or Path(output).is_dir()


def _batch_targets(sources: list[Path], folder: Path, extension: str) -> list[Path]:
    targets = [folder / f"{source.stem}.repaired.{extension}" for source in sources]
    name, uses = Counter(target.name.casefold() for target in targets).most_common(1)[0]
    if uses > 1:
        raise WriteError(f"{folder / name}: {uses} inputs would be written to it; rename them")
    _make_folder(folder)
    return targets


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WriteError(f"{folder}: {error.strerror}; give a folder for the results") from error


def _confidence(text: str) -> float:
    value = float(text)
    if not 0 <= value <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not from 0 to 1")
    return value


def _coordinate(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise argparse.ArgumentTypeError(f"{text} is not a coordinate")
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
