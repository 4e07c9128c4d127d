"""`scanmend compare`: run several methods on one scan and tabulate how they did."""

import argparse
import json
from functools import partial
from pathlib import Path
from typing import get_args

from scanmend.app.cli.messages import ProgressLine, say
from scanmend.app.cli.reading import add_reading_arguments, read_scan
from scanmend.app.cli.values import metres, names
from scanmend.app.worker import disposable_workers
from scanmend.core import compare
from scanmend.core.atomic import check_destination
from scanmend.core.compare import NO_REPAIR, Row, Trial
from scanmend.core.errors import ScanmendError
from scanmend.core.limits import check_repairable
from scanmend.core.methods import choose_method, methods_for
from scanmend.core.progress import Progress, portion
from scanmend.core.repair import Mode, survey


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="IN", help="the scan to repair")
    judge = parser.add_mutually_exclusive_group()
    judge.add_argument(
        "--truth",
        type=Path,
        metavar="FILE",
        help="the complete surface, in the same coordinates; "
        "without it, measured regions of the scan are hidden, repaired and judged",
    )
    judge.add_argument(
        "--no-check", action="store_true", help="repair the scan as it is, and judge nothing"
    )
    parser.add_argument(
        "--methods",
        type=names,
        metavar="LIST",
        help="such as structure,poisson (default: every method for the scan)",
    )
    parser.add_argument("--mode", choices=get_args(Mode), default="auto", help="the kind of scan")
    parser.add_argument("--device", choices=("auto", "cpu", "cuda", "mps"), default="auto")
    parser.add_argument(
        "--tolerance",
        type=metres,
        metavar="METRES",
        help="how close is right (default: 0.05 on a wall, 2%% of an object, or the point spacing)",
    )
    parser.add_argument(
        "--voxel", type=metres, metavar="METRES", help="the voxel of the whole-cloud scores"
    )
    parser.add_argument("--csv", type=Path, metavar="FILE", help="also write the table as CSV")
    parser.add_argument("--json", action="store_true", help="print the table as JSON")
    add_reading_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    inputs = (arguments.input, arguments.truth)
    if arguments.csv:
        check_destination(arguments.csv, inputs)
    trial = _trial(arguments)
    usable = [method.name for method in methods_for(trial.site.kind)]
    chosen = [choose_method(name, trial.site.kind).name for name in arguments.methods or usable]
    with ProgressLine() as progress:
        rows = _run_each(trial, [NO_REPAIR, *dict.fromkeys(chosen)], arguments, progress)
    if arguments.json:
        shown = compare.columns(rows)
        records = [
            {"method": row.method, **{c.key: c.value(row) for c in shown}, "failure": row.error}
            for row in rows
        ]
        print(json.dumps({"description": trial.description, "rows": records}, indent=2))
    else:
        say(trial.description)
        print(compare.as_text(rows))
    if arguments.csv:
        compare.write_csv(arguments.csv, rows, arguments.input.name, inputs)
    return 1 if all(row.error for row in rows[1:]) else 0


def _trial(arguments: argparse.Namespace) -> Trial:
    scan = read_scan(arguments.input, arguments)
    check_repairable(scan, arguments.mode)
    truth = read_scan(arguments.truth, arguments) if arguments.truth else None
    site = survey(scan, arguments.mode)
    if truth is not None:
        return compare.truth_trial(site, truth, arguments.tolerance)
    if arguments.no_check:
        return compare.plain_trial(site)
    return compare.hidden_trial(site, tolerance=arguments.tolerance)


def _run_each(
    trial: Trial, methods: list[str], arguments: argparse.Namespace, progress: Progress
) -> list[Row]:
    step = partial(compare.run_method, device=arguments.device, voxel=arguments.voxel)
    rows = []
    with disposable_workers() as run_apart:
        for number, name in enumerate(methods):
            share = portion(progress, number / len(methods), (number + 1) / len(methods))
            try:
                rows.append(run_apart(step, trial, name, progress=partial(_named, share, name)))
            except ScanmendError as error:
                rows.append(Row.failed(name, str(error)))
    return rows


def _named(progress: Progress, name: str, fraction: float, message: str) -> None:
    progress(fraction, f"{name}: {message}")
