"""Writing LAS and LAZ."""

from copy import deepcopy
from pathlib import Path

import laspy
import numpy as np
from laspy.vlrs.known import WktCoordinateSystemVlr
from laspy.vlrs.vlrlist import VLRList

from scanmend.core.io import metadata
from scanmend.core.io.export import Export, renaming_notes
from scanmend.core.io.fields import cast, key, unused
from scanmend.core.io.las import BLOCK, OWN_RECORD, field_names
from scanmend.core.scan import SYNTHETIC

Places = dict[str, tuple[str, int | None]]
"""Each field's dimension, and its place there if the dimension is an array."""

_LARGEST = 2**31 - 2
_RECORD_LENGTH = 65_000
_NAME_LENGTH = 32
_MOST_EXTRAS = 341
_COARSEST = 0.001


def write(path: Path, export: Export) -> list[str]:
    scan, notes = export.scan, list[str]()
    if isinstance(scan.header, laspy.LasHeader):
        header, places = _like_source(export)
    else:
        header, places = _new_header(export)
    _add_extra_bytes(export, header, places, notes)
    _fit_coordinates(export, header, notes)
    _describe(export, header)
    viewed = _for_viewers(export, header, places)

    compress = export.path.suffix.lower() == ".laz"
    with path.open("wb+") as file:
        writer = laspy.LasWriter(
            file, header, do_compress=compress, closefd=False, encoding_errors="replace"
        )
        for xyz, fields in export.blocks(BLOCK):
            points = laspy.ScaleAwarePointRecord.zeros(len(xyz), header=header)
            for axis, name in enumerate("XYZ"):
                steps = (xyz[:, axis] - header.offsets[axis]) / header.scales[axis]
                points.array[name] = np.rint(steps)
            for name, (dimension, place) in places.items():
                if fields[name].any() or header.point_format.dimension_by_name(dimension).is_scaled:
                    _store(points, dimension, place, fields[name])
            for dimension, (name, low, gain) in viewed.items():
                points[dimension] = cast((fields[name].astype(np.float64) - low) * gain, np.uint16)
            for dimension in ("return_number", "number_of_returns"):
                if (dimension, None) not in places.values():
                    points[dimension] = np.ones(len(xyz), np.uint8)
            if SYNTHETIC in fields:
                points["synthetic"] = np.asarray(points["synthetic"]) | (fields[SYNTHETIC] != 0)
            writer.write_points(points)
        if header.evlrs:
            writer.write_evlrs(header.evlrs)
        writer.close()
    return notes


def _store(
    points: laspy.ScaleAwarePointRecord, name: str, place: int | None, values: np.ndarray
) -> None:
    dimension = points.point_format.dimension_by_name(name)
    if dimension.dtype is None:
        points[name] = values.astype(np.uint8, copy=False)
        return
    if dimension.is_scaled:
        offset = 0 if dimension.offsets is None else dimension.offsets[place or 0]
        scale = 1 if dimension.scales is None else dimension.scales[place or 0]
        values = cast((values - offset) / scale, dimension.dtype.base)
    stored = points.array[name]
    (stored if place is None else stored[:, place])[:] = values


def _like_source(export: Export) -> tuple[laspy.LasHeader, Places]:
    source = export.scan.header
    # COPC's index describes an order of points that added points would break.
    dropped = ("copc", OWN_RECORD)
    kept = {
        id(records): VLRList(deepcopy(each) for each in records if each.user_id not in dropped)
        for records in (source.vlrs, source.evlrs)
        if records
    }
    header = deepcopy(source, kept)
    if header.version.minor < 2:
        header.version = laspy.header.Version(1, 2)
    named = field_names(header.point_format)
    return header, {name: (where, at) for name, where, at in named if name in export.dtypes}


def _new_header(export: Export) -> tuple[laspy.LasHeader, Places]:
    scan = export.scan
    header = laspy.LasHeader(version="1.4", point_format=7 if scan.colour_fields else 6)
    header.generating_software = "Scanmend"
    header.global_encoding.wkt = True
    header.scales, header.offsets = _grid(export)
    if scan.crs:
        from scanmend.core.io.crs import as_wkt1

        header.vlrs.append(WktCoordinateSystemVlr(as_wkt1(scan.crs)))

    standard = {key(each.name): each for each in list(header.point_format.dimensions)[3:]}
    del standard["synthetic"]
    roles = dict(zip(scan.colour_fields or (), ("red", "green", "blue"), strict=False))
    roles[scan.intensity_field or ""] = "intensity"
    places: Places = {}
    for name in sorted(export.dtypes, key=lambda name: name not in roles):
        dimension = standard.pop(roles.get(name, key(name)), None)
        if dimension is None or (
            name in (scan.colour_fields or ()) and scan.colour_full_scale != 65535
        ):
            continue
        low, high = export.limits(name)
        in_range = not (low < dimension.min or high > dimension.max)
        if in_range and export.fits(name, dimension.dtype or np.uint8):
            places[name] = dimension.name, None
    return header, places


def _grid(export: Export) -> tuple[np.ndarray, np.ndarray]:
    """A decimal scale as fine as 32 bits allow, but no finer than the coordinates' own digits."""
    bounds = export.bounds()
    offsets = np.round(bounds.mean(0))
    reach = np.maximum(np.abs(bounds - offsets).max(0), 1e-9)
    finest = np.maximum(np.ceil(np.log10(reach / _LARGEST)), -9)
    exponents = np.zeros(3)
    measured = export.scan.xyz
    for axis in range(3):
        exponent = np.floor(np.log10(_coarsest(export, axis)) + 1e-9)
        slack = 4 * np.spacing(np.abs(bounds[:, axis]).max())
        for start in range(0, len(measured), BLOCK):
            values = measured[start : start + BLOCK, axis] - offsets[axis]
            while exponent > finest[axis]:
                if np.abs(values - np.round(values, int(-exponent))).max() <= slack:
                    break
                exponent -= 1
        exponents[axis] = exponent
    return np.array([float(f"1e{each:.0f}") for each in exponents]), offsets


def _coarsest(export: Export, axis: int) -> float:
    """A millimetre or less, in the scan's unit."""
    if export.scan.degrees and axis < 2:
        return 1e-8
    return _COARSEST / max(export.scan.unit or 1.0, 1.0)


def _fit_coordinates(export: Export, header: laspy.LasHeader, notes: list[str]) -> None:
    bounds = export.bounds()
    middle = (
        header.offsets + np.round((bounds.mean(0) - header.offsets) / header.scales) * header.scales
    )
    overflows = np.abs((bounds - header.offsets) / header.scales).max(0) > _LARGEST
    header.offsets = np.where(overflows, middle, header.offsets)
    if np.abs((bounds - header.offsets) / header.scales).max() > _LARGEST:
        raise export.error(
            f"the points span {np.ptp(bounds, axis=0).max():,.0f} units, more than LAS can hold "
            f"in steps of {header.scales.min():g}",
            "write PLY or E57, or remove the stray points",
        )
    sample = export.scan.xyz[:: max(1, len(export.scan) // 100_000)] - header.offsets
    moved = np.abs(sample - np.rint(sample / header.scales) * header.scales).max(0, initial=0)
    rounded = moved > 8 * np.spacing(np.abs([*bounds, header.offsets]).max(0))
    if rounded.any():
        step = header.scales[rounded].max()
        notes.append(f"LAS stores whole steps, so coordinates are rounded to {step:g}")


def _add_extra_bytes(
    export: Export, header: laspy.LasHeader, places: Places, notes: list[str]
) -> None:
    taken = {"x", "y", "z", *header.point_format.dimension_names}
    taken |= set(header.point_format.dtype().names or ())
    extras, names = [], {}
    for name, dtype in export.dtypes.items():
        if name in places:
            continue
        names[name] = unused(name, taken, _NAME_LENGTH)
        taken.add(names[name])
        places[name] = names[name], None
        storable = {"b1": "u1", "f2": "f4"}.get(dtype.str[1:], dtype.str[1:])
        extras.append(laspy.ExtraBytesParams(names[name], storable))
    if len(extras) + len(list(header.point_format.extra_dimensions)) > _MOST_EXTRAS:
        raise export.error(f"LAS holds at most {_MOST_EXTRAS} extra fields", "write PLY or E57")
    if extras:
        header.add_extra_dims(extras)
    notes += renaming_notes(names)


def _for_viewers(
    export: Export, header: laspy.LasHeader, places: Places
) -> dict[str, tuple[str, float, float]]:
    """The field, offset and gain for each 16-bit dimension that cannot hold its field as it is."""
    scan, filled = export.scan, {dimension for dimension, _ in places.values()}
    viewed = {}
    for name, dimension in zip(scan.colour_fields or (), ("red", "green", "blue"), strict=False):
        if dimension not in filled and dimension in header.point_format.dimension_names:
            viewed[dimension] = name, 0.0, 65535 / scan.colour_full_scale
    if scan.intensity_field and "intensity" not in filled:
        low, high = export.limits(scan.intensity_field)
        low, high = (0, 1) if low >= 0 and high <= 1 else (low, high)
        viewed["intensity"] = scan.intensity_field, low, 65535 / ((high - low) or 1)
    return viewed


def _describe(export: Export, header: laspy.LasHeader) -> None:
    description = metadata.describe(export.scan, without=("crs",)).encode()
    for start in range(0, len(description), _RECORD_LENGTH):
        part = description[start : start + _RECORD_LENGTH]
        header.vlrs.append(laspy.VLR(OWN_RECORD, 1, "Unit, up axis and stations", part))
