"""Reading LAS, LAZ and COPC."""

import struct
from collections.abc import Iterator
from typing import Any, BinaryIO

import laspy
import numpy as np

from scanmend.core.io import metadata
from scanmend.core.io.fields import unused
from scanmend.core.io.las_crs import with_crs
from scanmend.core.io.request import Request
from scanmend.core.scan import Scan

OWN_RECORD = "Scanmend"
"""The user ID of the records that hold a scan's description."""

BLOCK = 400_000
"""A whole number of LAZ's usual chunks, several for each core."""
_CACHED = 40_000


def read(request: Request) -> Scan:
    with request.path.open("rb") as file:
        _check_record_counts(request, file)
        with request.parsing("LAS"):
            reader = laspy.open(file, closefd=False)
            header, count = reader.header, reader.header.point_count
            sample = laspy.ScaleAwarePointRecord.zeros(2, header=header)
            dtypes = {name: values.dtype for name, values in _columns(sample)}
        if not (np.isfinite([header.scales, header.offsets]).all() and header.scales.all()):
            raise request.error("the scale in its header is damaged")
        if not count:
            raise request.no_points()
        notes = _check_length(request, file, header)
        request.reserve(count, 24 + sum(dtype.itemsize for dtype in dtypes.values()))
        xyz = np.empty((count, 3))
        fields = {name: np.zeros(count, dtype) for name, dtype in dtypes.items()}
        for start in range(0, count, BLOCK):
            request.report(start / count)
            with request.parsing("LAS"):
                points = reader.read_points(BLOCK)
                for at in range(0, min(BLOCK, count - start), _CACHED):
                    rows = slice(start + at, min(start + at + _CACHED, start + BLOCK))
                    _unpack(points[at : at + _CACHED], xyz, fields, rows)
    with request.parsing("LAS"):
        scan = with_crs(Scan(xyz, fields, header=_without_copc(header), notes=notes), header)
    own = header.vlrs.get_by_id(OWN_RECORD)
    return metadata.restore(scan, b"".join(record.record_data for record in own))


def _check_record_counts(request: Request, file: BinaryIO) -> None:
    """laspy would loop for hours over the billions of records that a damaged header declares."""
    start = file.read(247).ljust(247, b"\0")
    file.seek(0)
    if not start.startswith(b"LASF"):
        raise request.error("it is not a LAS file", "give it the extension of its real format")
    offset, records = struct.unpack_from("<II", start, 96)
    extended_at, extended = struct.unpack_from("<QI", start, 235) if start[25] >= 4 else (0, 0)
    if not records * 54 <= offset <= request.size or (
        extended and extended_at + extended * 60 > request.size
    ):
        raise request.error("it is cut short, or its header is damaged")


def _check_length(request: Request, file: BinaryIO, header: laspy.LasHeader) -> tuple[str, ...]:
    count, start = header.point_count, header.offset_to_point_data
    if not header.are_points_compressed:
        end = header.start_of_first_evlr if header.evlrs else request.size
        held = max(end - start, 0) // header.point_format.size
        if held < count:
            raise request.cut_short(count, held)
        spare = held > count and not header.point_format.has_waveform_packet
        return (f"data after the {count:,} points that it declares was ignored",) * spare
    # lazrs aborts the process when it cannot allocate what a damaged table of chunks declares.
    resume = file.tell()
    file.seek(start)
    table = int.from_bytes(file.read(8), "little", signed=True)
    if table > start:
        file.seek(min(table + 4, request.size))
        chunks = file.read(4)
        if len(chunks) < 4 or int.from_bytes(chunks, "little") > request.size:
            raise request.error("it is cut short, or its table of chunks is damaged")
    file.seek(resume)
    return ()


def _without_copc(header: laspy.LasHeader) -> laspy.LasHeader:
    """COPC's index describes an order of points that an export does not keep up."""
    for records in (header.vlrs, header.evlrs or []):
        records[:] = [record for record in records if record.user_id != "copc"]
    return header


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
        info = points.point_format.dimension_by_name(dimension)
        plain = info.dtype is not None and not info.is_scaled
        values = points.array[dimension] if plain else np.asarray(points[dimension])
        yield name, values if place is None else values[:, place]


def _unpack(points: Any, xyz: np.ndarray, fields: dict[str, np.ndarray], rows: slice) -> None:
    for axis, name in enumerate("XYZ"):
        xyz[rows, axis] = points.array[name] * points.scales[axis] + points.offsets[axis]
    for name, values in _columns(points):
        # Most fields of most files are all zero, and pages never written to take no memory.
        if values.any():
            fields[name][rows] = values
