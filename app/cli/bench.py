"""`scanmend bench`: run a benchmark, and print its tables or put them in a docs page."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from scanmend.app.cli.messages import ProgressLine
from scanmend.app.cli.values import names
from scanmend.app.worker import disposable_workers
from scanmend.core.atomic import replacing
from scanmend.core.bench import SUITES, Settings, Table, run_suite
from scanmend.core.errors import ReadError, WriteError

_SETTINGS = ("small", "device", "data", "weights", "rows", "cache")
_END = "<!-- end -->"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    listing = "; ".join(f"{name}: {summary}" for name, summary in SUITES.items())
    parser.add_argument("suite", choices=SUITES, metavar="SUITE", help=listing)
    parser.add_argument(
        "data", nargs="?", type=Path, metavar="DATA", help="the data, for a suite that takes any"
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of Markdown")
    parser.add_argument("--small", action="store_true", help="a tiny run, to see that it works")
    parser.add_argument("--device", choices=("auto", "cpu", "cuda", "mps"), default="auto")
    parser.add_argument("--weights", type=Path, metavar="FILE", help="for the shapenet suite")
    parser.add_argument(
        "--cache",
        type=Path,
        metavar="DIR",
        help="keep finished rows here, and reuse those whose code, data and weights are unchanged",
    )
    parser.add_argument(
        "--rows",
        type=names,
        default=[],
        metavar="LIST",
        help="measure only these rows; the others come from --cache or are left out",
    )
    parser.add_argument(
        "--page",
        type=Path,
        metavar="FILE",
        help=f"also put the tables in this page, between <!-- bench SUITE --> and {_END}",
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.page and arguments.small:
        raise WriteError(f"{arguments.page}: a small run's figures mean nothing; leave out --page")
    if arguments.page:
        _around_tables(arguments.page, arguments.suite)  # to fail before the long run
    with ProgressLine() as progress, disposable_workers() as apart:
        given = {key: vars(arguments)[key] for key in _SETTINGS}
        settings = Settings(**given, apart=apart)
        tables = run_suite(arguments.suite, settings, progress)
    markdown = "\n\n".join(table.markdown() for table in tables)
    print(_as_json(tables) if arguments.json else markdown)
    if arguments.page:
        before, after = _around_tables(arguments.page, arguments.suite)
        with replacing(arguments.page) as temporary:
            temporary.write_text(f"{before}\n\n{markdown}\n\n{after}", "utf-8")
    return 0


def _as_json(tables: list[Table]) -> str:
    records = [asdict(table) for table in tables]
    figures = {key: value for record in records for key, value in record.pop("figures").items()}
    return json.dumps(figures | {"tables": records}, indent=2, default=float)


def _around_tables(page: Path, suite: str) -> tuple[str, str]:
    try:
        text = page.read_text("utf-8")
    except (OSError, UnicodeError) as error:
        raise ReadError(f"{page}: cannot be read ({error}); give a Markdown page") from error
    marker = f"<!-- bench {suite} -->"
    before, start, rest = text.partition(marker)
    _, end, after = rest.partition(_END)
    if not end:
        raise WriteError(
            f"{page}: it has no place for the tables; add the lines {marker} and {_END}"
        )
    return before + start, end + after
