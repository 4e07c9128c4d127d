"""Where each field of an export goes in a LAS record, and the steps of its coordinates."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial

import laspy
import numpy as np
from laspy.vlrs.known import WktCoordinateSystemVlr

from scanmend.core.io.export import Export, renaming_notes
from scanmend.core.io.fields import CHANNELS, cast, find, key, unused
from scanmend.core.io.las import BLOCK, OWN_RECORD, field_names

_LARGEST = 2**31 - 2
_NAME_LENGTH = 32
_MOST_EXTRAS = 341
_SAME_BY_ANY_SPELLING = (
    *("classification", "gps_time", "point_source_id", "user_data"),
    *("return_number", "number_of_returns"),
)


@dataclass
class LasLayout:
    header: laspy.LasHeader
    places: dict[str, tuple[str, int | None]] = field(default_factory=dict)
    """Each field's dimension, and its place there if the dimension is an array."""
    derived: dict[str, tuple[str, Callable[[np.ndarray], np.ndarray]]] = field(default_factory=dict)
    """The field and the conversion for each standard dimension that no field fills as it is."""
    notes: list[str] = field(default_factory=list)


def lay_out(export: Export) -> LasLayout:
    """As in the source if that is LAS; else version 1.4, with extra bytes for the unusual."""
    from_las = isinstance(export.scan.header, laspy.LasHeader)
    layout = _like_source(export) if from_las else _new(export)
    _add_extra_bytes(export, layout)
    _fit_coordinates(export, layout)
    return layout


def _like_source(export: Export) -> LasLayout:
    header = deepcopy(export.scan.header)
    header.vlrs[:] = [record for record in header.vlrs if record.user_id != OWN_RECORD]
    if header.version.minor < 2:
        header.version = laspy.header.Version(1, 2)
    named = field_names(header.point_format)
    return LasLayout(header, {name: (to, at) for name, to, at in named if name in export.dtypes})


def _new(export: Export) -> LasLayout:
    scan = export.scan
    header = laspy.LasHeader(version="1.4", point_format=7 if scan.colour_fields else 6)
    header.generating_software = "Scanmend"
    header.global_encoding.wkt = True
    header.scales, header.offsets = _grid(export)
    if scan.crs:
        from scanmend.core.io.crs import as_wkt1

        header.vlrs.append(WktCoordinateSystemVlr(as_wkt1(scan.crs)))
    layout = LasLayout(header)
    retyped = []
    for dimension in list(header.point_format.dimensions)[3:]:
        name = _field_for(export, dimension.name)
        if name is None:
            continue
        low, high = export.limits(name)
        dtype = dimension.dtype or np.dtype("u1")
        fits = not (low < dimension.min or high > dimension.max) and export.fits(name, dtype)
        if fits and name == dimension.name:
            layout.places[name] = name, None
            retyped += [f"{name!r} as {dtype}"] * (dtype != export.dtypes[name])
        elif fits:
            layout.derived[dimension.name] = name, partial(np.asarray, dtype=dtype)
        elif name == scan.intensity_field:
            low, high = (0, 1) if low >= 0 and high <= 1 else (low, high)
            layout.derived["intensity"] = name, partial(_to_16_bits, low=low, high=high)
    if retyped:
        layout.notes.append(f"LAS stores {', '.join(retyped)}, with the same values")
    _place_colour(export, layout)
    return layout


def _field_for(export: Export, dimension: str) -> str | None:
    if dimension == "intensity" and export.scan.intensity_field:
        return export.scan.intensity_field
    if dimension in export.dtypes and dimension not in CHANNELS:
        return dimension
    found = find(export.dtypes, (key(dimension),)) if dimension in _SAME_BY_ANY_SPELLING else None
    return found[0] if found else None


def _place_colour(export: Export, layout: LasLayout) -> None:
    colour, scale = export.scan.colour_fields, export.scan.colour_full_scale
    if colour is None:
        return
    exact = scale in (255, 65535) and all(export.fits(name, np.uint16) for name in colour)
    for name, channel in zip(colour, CHANNELS, strict=True):
        if exact:
            layout.places[name] = channel, None
        if not exact or scale == 255:
            layout.derived[channel] = name, partial(_to_16_bits, low=0, high=scale)
    if exact:
        layout.notes += renaming_notes(dict(zip(colour, CHANNELS, strict=True)))
    if exact and scale == 255:
        layout.notes.append("LAS colour has 16 bits, so each 8-bit value is multiplied by 257")


def _to_16_bits(values: np.ndarray, low: float, high: float) -> np.ndarray:
    if values.dtype.itemsize == 1 and (low, high) == (0, 255):
        return values.view(np.uint8) * np.uint16(257)
    with np.errstate(all="ignore"):
        return cast((values.astype(np.float64) - low) * (65535 / ((high - low) or 1)), np.uint16)


def _add_extra_bytes(export: Export, layout: LasLayout) -> None:
    point_format = layout.header.point_format
    taken = {"x", "y", "z", *point_format.dimension_names, *(point_format.dtype().names or ())}
    extras, names = [], {}
    for name, dtype in export.dtypes.items():
        if name in layout.places:
            continue
        names[name] = unused(f"{name}_original" if name in taken else name, taken, _NAME_LENGTH)
        taken.add(names[name])
        layout.places[name] = names[name], None
        storable = {"b1": "u1", "f2": "f4"}.get(dtype.str[1:], dtype.str[1:])
        extras.append(laspy.ExtraBytesParams(names[name], storable))
    if len(extras) + len(list(point_format.extra_dimensions)) > _MOST_EXTRAS:
        raise export.error(f"LAS holds at most {_MOST_EXTRAS} extra fields", "write PLY or E57")
    if extras:
        layout.header.add_extra_dims(extras)
    layout.notes += renaming_notes(names)


def _grid(export: Export) -> tuple[np.ndarray, np.ndarray]:
    """Decimal steps of 1 mm or less, as fine as the coordinates need and 32 bits allow."""
    scan, bounds = export.scan, export.bounds()
    offsets = np.round(bounds.mean(0))
    reach = np.maximum(np.abs(bounds - offsets).max(0), 1e-9)
    finest = np.maximum(np.ceil(np.log10(reach / _LARGEST)), -9)
    scales = []
    for axis in range(3):
        millimetre = 1e-9 if scan.degrees and axis < 2 else 0.001 / (scan.unit or 1.0)
        exponent = min(np.floor(np.log10(millimetre) + 1e-9), max(finest[axis], -3))
        slack = 4 * np.spacing(np.abs(bounds[:, axis]).max())
        for start in range(0, len(scan), BLOCK):
            values = scan.xyz[start : start + BLOCK, axis] - offsets[axis]
            while exponent > finest[axis]:
                if np.abs(values - np.round(values, int(-exponent))).max() <= slack:
                    break
                exponent -= 1
        scales.append(float(f"1e{exponent:.0f}"))
    return np.array(scales), offsets


def _fit_coordinates(export: Export, layout: LasLayout) -> None:
    header, bounds = layout.header, export.bounds()

    def overflows() -> np.ndarray:
        return np.abs((bounds - header.offsets) / header.scales).max(0) > _LARGEST

    # By whole steps, so that the points stay on their grid.
    shift = np.round((bounds.mean(0) - header.offsets) / header.scales) * header.scales
    header.offsets = header.offsets + shift * overflows()
    if overflows().any():
        raise export.error(
            f"the points span {np.ptp(bounds, axis=0).max():,.0f} units, more than LAS can hold "
            f"in steps of {header.scales[overflows()].max():g}",
            "write PLY or E57, or remove the stray points",
        )
    sample = export.scan.xyz[:: max(1, len(export.scan) // 100_000)] - header.offsets
    moved = np.abs(sample - np.rint(sample / header.scales) * header.scales).max(0, initial=0)
    rounded = moved > 8 * np.spacing(np.abs([*bounds, header.offsets]).max(0))
    if rounded.any():
        step = header.scales[rounded].max()
        layout.notes.append(f"LAS stores whole steps, so coordinates are rounded to {step:g}")
