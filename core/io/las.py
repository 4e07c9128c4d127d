"""Reading LAS, LAZ and COPC."""

from collections.abc import Iterator
from typing import Any

import laspy
import numpy as np

from scanmend.core.io import metadata
from scanmend.core.io.fields import unused
from scanmend.core.io.request import Request
from scanmend.core.scan import Scan

OWN_RECORD = "Scanmend"
"""The user ID of the records that hold a scan's description."""

BLOCK = 400_000
"""A whole number of LAZ's usual chunks, several for each core."""


def read(request: Request) -> Scan:
    with request.path.open("rb") as file:
        with request.parsing("LAS"):
            reader = laspy.open(file, closefd=False)
            header, count = reader.header, reader.header.point_count
            sample = laspy.ScaleAwarePointRecord.zeros(1, header=header)
            dtypes = {name: values.dtype for name, values in _columns(sample)}
        if not header.are_points_compressed:
            room = request.path.stat().st_size - header.offset_to_point_data
            if room < count * header.point_format.size:
                raise request.cut_short(count, max(room, 0) // header.point_format.size)
        request.reserve(count, 24 + sum(dtype.itemsize for dtype in dtypes.values()))
        xyz = np.empty((count, 3))
        fields = {name: np.zeros(count, dtype) for name, dtype in dtypes.items()}
        for start in range(0, count, BLOCK):
            request.report(start / count)
            with request.parsing("LAS"):
                _unpack(reader.read_points(BLOCK), xyz, fields, slice(start, start + BLOCK))
    crs = header.parse_crs() if len(header.vlrs) > 1 else None
    scan = Scan(xyz, fields, crs=crs and crs.to_wkt(), header=header)
    own = header.vlrs.get_by_id(OWN_RECORD)
    return metadata.restore(scan, b"".join(record.record_data for record in own))


def field_names(point_format: laspy.PointFormat) -> Iterator[tuple[str, str, int | None]]:
    """Each field's name, its dimension, and its place in the dimension if that is an array."""
    taken = {"X", "Y", "Z"}
    for dimension in list(point_format.dimensions)[3:]:
        width = dimension.num_elements
        for place in range(width):
            name = unused(f"{dimension.name}_{place}" if width > 1 else dimension.name, taken)
            taken.add(name)
            yield name, dimension.name, place if width > 1 else None


def _columns(points: Any) -> Iterator[tuple[str, np.ndarray]]:
    for name, dimension, place in field_names(points.point_format):
        values = np.asarray(points[dimension])
        yield name, values if place is None else values[:, place]


def _unpack(points: Any, xyz: np.ndarray, fields: dict[str, np.ndarray], rows: slice) -> None:
    for axis, name in enumerate("XYZ"):
        xyz[rows, axis] = points.array[name] * points.scales[axis] + points.offsets[axis]
    for name, values in _columns(points):
        # Most fields of most files are all zero, and pages never written to take no memory.
        if values.any():
            fields[name][rows] = values
