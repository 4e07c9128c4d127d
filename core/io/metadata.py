"""What a scan knows besides its points, for formats that have room only for free text."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from scanmend.core.io.fields import STATION
from scanmend.core.scan import Scan


def describe(scan: Scan, *, without: tuple[str, ...] = (), copies: Sequence[str] = ()) -> str:
    """One line of ASCII JSON; empty where there is nothing to say.

    `copies` are fields written only for other programs, which `restore` drops.
    """
    facts = {
        "crs": scan.crs,
        "unit": scan.unit,
        "height_unit": scan.height_unit,
        "degrees": scan.degrees,
        "copies": list(copies),
        "up": "y" if scan.up == "y" else None,
        "stations": scan.stations.tolist(),
        "moves": scan.moves,
    }
    stated = {name: value for name, value in facts.items() if value and name not in without}
    # Spaces are escaped because readers of comments trim them.
    return json.dumps(stated, separators=(",", ":")).replace(" ", "\\u0020") if stated else ""


def restore(scan: Scan, description: str | bytes) -> Scan:
    """Give a scan what `describe` said of it."""
    if not description:
        return scan
    try:
        return _restored(scan, json.loads(description))
    except (ValueError, TypeError, AttributeError, OverflowError):
        note = "its record of the CRS, unit and stations is damaged and was ignored"
        return replace(scan, notes=(*scan.notes, note))


def _restored(scan: Scan, facts: dict[str, Any]) -> Scan:
    units = {name: float(facts[name]) for name in ("unit", "height_unit") if name in facts}
    if not all(0 < metres < np.inf for metres in units.values()):
        raise ValueError
    scan = replace(
        scan,
        fields={a: b for a, b in scan.fields.items() if a not in facts.get("copies", ())},
        degrees=scan.degrees or bool(facts.get("degrees")),
        crs=scan.crs or str(facts.get("crs", "")) or None,
        unit=units.get("unit", scan.unit),
        height_unit=units.get("height_unit", scan.height_unit),
        up="y" if facts.get("up") == "y" else "z",
        moves=tuple(
            (str(name), tuple(map(tuple, np.array(matrix, np.float64).reshape(4, 4).tolist())))
            for name, matrix in facts.get("moves", ())
        ),
    )
    if "stations" not in facts:
        return scan
    stations = np.array(facts["stations"], np.float64).reshape(-1, 3)
    fields = dict(scan.fields)
    index = fields.pop(STATION, None)
    if index is not None and not ((index >= -1) & (index < len(stations))).all():
        raise ValueError
    index = None if index is None else index.astype(np.int32)
    return replace(scan, fields=fields, stations=stations, station_index=index)
