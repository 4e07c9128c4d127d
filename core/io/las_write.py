"""Writing LAS and LAZ."""

from pathlib import Path

import laspy
import numpy as np
from lazrs import LazrsError

from scanmend.core.io import metadata
from scanmend.core.io.export import Export
from scanmend.core.io.fields import cast
from scanmend.core.io.las import BLOCK, OWN_RECORD
from scanmend.core.io.las_layout import LasLayout, lay_out
from scanmend.core.scan import SYNTHETIC

_RECORD_LENGTH = 65_000


def write(path: Path, export: Export) -> list[str]:
    layout = lay_out(export)
    header = layout.header
    description = metadata.describe(export.scan, without=("crs",)).encode()
    for start in range(0, len(description), _RECORD_LENGTH):
        part = description[start : start + _RECORD_LENGTH]
        header.vlrs.append(laspy.VLR(OWN_RECORD, 1, "Unit, up axis and stations", part))

    compress = export.path.suffix.lower() == ".laz"
    if compress:
        _check_waveforms(export, header)
    try:
        with path.open("wb+") as file:
            writer = laspy.LasWriter(
                file, header, compress, closefd=False, encoding_errors="replace"
            )
            for xyz, fields in export.blocks(BLOCK):
                writer.write_points(_records(layout, xyz, fields))
            if header.evlrs:
                writer.write_evlrs(header.evlrs)
            writer.close()
    except LazrsError as error:
        raise export.failure(error) from error
    return layout.notes


def _check_waveforms(export: Export, header: laspy.LasHeader) -> None:
    """lazrs 0.8 garbles the waveform fields wherever the scanner channel changes."""
    if header.point_format.id in (9, 10):
        low, high = export.limits("scanner_channel")
        if low != high and export.limits("wavepacket_size")[1]:
            raise export.error("LAZ would damage the waveforms of its channels", "write .las")


def _records(
    layout: LasLayout, xyz: np.ndarray, fields: dict[str, np.ndarray]
) -> laspy.ScaleAwarePointRecord:
    header = layout.header
    points = laspy.ScaleAwarePointRecord.zeros(len(xyz), header=header)
    for axis, name in enumerate("XYZ"):
        points.array[name] = np.rint((xyz[:, axis] - header.offsets[axis]) / header.scales[axis])
    for name, (dimension, place) in layout.places.items():
        if dimension not in layout.derived:
            _store(points, dimension, place, fields[name])
    for dimension, (name, convert) in layout.derived.items():
        _store(points, dimension, None, convert(fields[name]))
    filled = {*layout.derived, *(dimension for dimension, _ in layout.places.values())}
    # Many programs drop a point that is return 0 of 0.
    for dimension in {"return_number", "number_of_returns"} - filled:
        _store(points, dimension, None, np.ones(len(xyz), np.uint8))
    if SYNTHETIC in fields:
        flags = np.asarray(points["synthetic"]) | (fields[SYNTHETIC] != 0)
        _store(points, "synthetic", None, flags)
    return points


def _store(
    points: laspy.ScaleAwarePointRecord, name: str, place: int | None, values: np.ndarray
) -> None:
    dimension = points.point_format.dimension_by_name(name)
    if dimension.is_scaled:
        offset = 0 if dimension.offsets is None else dimension.offsets[place or 0]
        scale = 1 if dimension.scales is None else dimension.scales[place or 0]
        values = cast((values - offset) / scale, dimension.dtype.base)
    if not values.any():
        return
    if dimension.dtype is None:
        points[name] = values.astype(np.uint8, copy=False)
    else:
        stored = points.array[name]
        (stored if place is None else stored[:, place])[:] = values
