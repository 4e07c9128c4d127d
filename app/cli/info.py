"""`scanmend info`: describe a scan."""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np

from scanmend.app.cli.reading import add_reading_arguments, read_scan
from scanmend.core.scan import Scan
from scanmend.core.units import unit_name


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_reading_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    facts = _facts(read_scan(arguments.file, arguments))
    print(json.dumps(facts, indent=2) if arguments.json else _table(facts))
    return 0


def _facts(scan: Scan) -> dict[str, Any]:
    crs_name = None
    if scan.crs:
        from scanmend.core.io.crs import name_of

        crs_name = name_of(scan.crs)
    return {
        "points": len(scan),
        "added_points": int(np.count_nonzero(scan.synthetic)),
        "bounds": scan.bounds.tolist(),
        "has_colour": scan.colour_fields is not None,
        "fields": {name: values.dtype.name for name, values in scan.fields.items()},
        "crs": crs_name,
        "crs_wkt": scan.crs,
        "unit": "degree" if scan.degrees else scan.unit and unit_name(scan.unit),
        "metres_per_unit": scan.unit,
        "height_unit": scan.height_unit and unit_name(scan.height_unit),
        "up": scan.up,
        "stations": scan.stations.tolist(),
        "moves": [{"file": name, "matrix": matrix} for name, matrix in scan.moves],
    }


def _table(facts: dict[str, Any]) -> str:
    digits = 8 if facts["unit"] == "degree" else 4
    added, heights = facts["added_points"], facts["height_unit"]
    rows = [("Points", f"{facts['points']:,}" + (f" ({added:,} added)" if added else ""))]
    for axis, low, high in zip("XYZ", *facts["bounds"], strict=True):
        rows.append((axis, f"{low:.{digits}f} to {high:.{digits}f} ({high - low:.{digits}f})"))
    rows += [
        ("Unit", facts["unit"] or "not stated; metres are assumed"),
        *([("Heights", heights)] if heights else []),
        ("Up", facts["up"].upper()),
        ("CRS", facts["crs"] or "none"),
        ("Colour", "yes" if facts["has_colour"] else "no"),
        ("Fields", ", ".join(f"{a} ({b})" for a, b in facts["fields"].items()) or "none"),
        ("Stations", str(len(facts["stations"]) or "none")),
    ]
    rows += [("", " ".join(f"{each:.{digits}f}" for each in at)) for at in facts["stations"]]
    for move in facts["moves"]:
        rows.append(("Moved", move["file"]))
        rows += [("", " ".join(f"{each:.9f}" for each in row)) for row in move["matrix"]]
    return "\n".join(f"{label:10}{value}" for label, value in rows)
