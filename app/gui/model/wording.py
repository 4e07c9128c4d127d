"""Numbers as the window words them."""

import re
from collections.abc import Sequence

import numpy as np

from scanmend.core.facade.frame import Facade
from scanmend.core.local import LocalFrame
from scanmend.core.methods import METHODS
from scanmend.core.project import ScanFile
from scanmend.core.review.listing import Entry, Totals
from scanmend.core.review.measure import Measurement
from scanmend.core.scan import Scan
from scanmend.core.units import unit_name

_NAMES_FILE = re.compile(r"[^:;]*\.[A-Za-z]\w*[: ]")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def area(square_metres: float) -> str:
    decimals = 0 if square_metres >= 100 else 1 if square_metres >= 10 else 2
    return f"{square_metres:,.{decimals if square_metres >= 0.01 else 4}f} m²"


def distance(measurement: Measurement) -> str:
    return f"{measurement.length:,.3f} m" + " · on added point" * measurement.rests_on_added


def totals(added: Totals) -> str:
    return f"{area(added.area)} added in {counted(added.holes, 'hole')}."


def entry(row: Entry) -> str:
    where = f" on facade {row.facade + 1}" if row.facade >= 0 else ""
    below = "\nBelow the least confidence: it stays open unless you accept it."
    made = f"{counted(row.points, 'point')}{where}, by {method_title(row.method)}."
    return made + below * (row.status == "doubtful")


def sources(files: Sequence[ScanFile], scan: Scan, stations: int) -> str:
    registered = sum(file.transform is not None for file in files)
    scans = counted(len(files), "scan") + f" ({registered} registered)" * bool(registered)
    unit = unit_name(scan.unit) if scan.unit else "not stated, taken as metres"
    return f"{scans}, {counted(stations, 'station')}. Unit: {unit}."


def coordinates(frame: LocalFrame, local: tuple[float, float, float]) -> str:
    """In the file's own system and unit."""
    world = frame.to_world(np.array([local]))[0]
    return "   ".join(f"{axis} {value:.3f}" for axis, value in zip("XYZ", world, strict=True))


def method_title(name: str) -> str:
    return METHODS[name].title if name in METHODS else name.capitalize()


def sentence(message: str) -> str:
    """One of core's messages with a capital, unless it begins with a file's name, and a stop."""
    start = message[0] if _NAMES_FILE.match(message) else message[0].upper()
    return start + message[1:].rstrip(".") + "."


def finding(message: str) -> str:
    """One of core's messages without its cure, which is for the command line."""
    return sentence(message.rpartition("; ")[0] or message)


def facade_titles(facades: Sequence[Facade]) -> dict[int, str]:
    return {index: f"Facade {index + 1}" for index in range(len(facades))}
