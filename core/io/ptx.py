"""Reading Leica PTX: for each station, a pose and a grid of returns in the scanner's frame.

Of the libraries, only PDAL reads it, and that has no wheels.
"""

import numpy as np

from scanmend.core.io.gather import Gathered
from scanmend.core.io.lines import Lines
from scanmend.core.io.request import Request
from scanmend.core.io.rows import Layout, read_rows, room_for_rows
from scanmend.core.io.stations import Stations, posed
from scanmend.core.scan import Scan

_COLOUR, _NORMAL = ["red", "green", "blue"], ["nx", "ny", "nz"]
_FIELDS = {
    3: [],
    4: ["intensity"],
    6: _COLOUR,
    7: ["intensity", *_COLOUR],
    10: ["intensity", *_COLOUR, *_NORMAL],
}
_TYPES = dict.fromkeys(_COLOUR, np.dtype("u1")) | dict.fromkeys(_NORMAL, np.dtype("f4"))


def read(request: Request) -> Scan:
    gathered: Gathered | None = None
    stations = Stations()
    with request.path.open("rb") as file:
        lines = Lines(request, file)
        while lines.peek():
            count, pose = _header(lines)
            if not count:
                continue
            layout = _layout(lines, count)
            gathered = gathered or room_for_rows(lines, layout)
            for columns in read_rows(lines, layout, count):
                local = np.array([columns.pop(axis) for axis in "xyz"])
                returned = local.any(0)
                fields = {name: values[returned] for name, values in columns.items()}
                if "nx" in fields:
                    turned = pose[:3, :3].T @ np.array([fields[name] for name in _NORMAL])
                    fields.update(zip(_NORMAL, turned.astype(np.float32), strict=True))
                gathered.add(posed(local[:, returned], pose[:3, :3].T, pose[3, :3]), fields)
            stations.add(pose[3, :3], gathered)
    if gathered is None:
        raise request.no_points()
    return stations.given_to(Scan(*gathered.finish()))


def _header(lines: Lines) -> tuple[int, np.ndarray]:
    """The size of the grid, and the 4 × 4 matrix that a point, as a row, is multiplied by."""
    rows = []
    for width in (1, 1, 3, 3, 3, 3, 4, 4, 4, 4):
        words = lines.words()
        if not words:
            raise lines.request.error("it is cut short inside a scan's header")
        try:
            row = [float(word) for word in words]
        except ValueError:
            row = []
        whole = width > 1 or (words[0].isdecimal() and len(words[0]) < 10)
        if len(row) != width or not whole or not np.isfinite(row).all():
            raise lines.error("is not part of a PTX header", "check the file's format")
        rows.append(row)
    return int(rows[0][0]) * int(rows[1][0]), np.array(rows[6:])


def _layout(lines: Lines, count: int) -> Layout:
    """Some writers leave the colour off a missing return, so the widest row decides."""
    start, width = lines.file.tell(), 0
    while count and (rows := lines.take(min(count, 1000)).splitlines()):
        count -= len(rows)
        words = [row.split() for row in rows]
        width = max(width, *map(len, words))
        if any(word.strip(b"-0.") for row in words for word in row[:3]):
            break
    lines.file.seek(start)
    if width not in _FIELDS:
        lines.peek()
        raise lines.error(
            f"starts rows of {width} values, which PTX does not have", "export it again"
        )
    return Layout(["x", "y", "z", *_FIELDS[width]], _TYPES, short_misses=True)
