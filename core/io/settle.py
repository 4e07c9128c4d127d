"""What every file goes through after its format's reader."""

from dataclasses import replace
from typing import Literal

import numpy as np

from scanmend.core.io.fields import MARKS, find, find_colour, find_intensity, full_scale, key
from scanmend.core.io.request import Request
from scanmend.core.scan import Scan
from scanmend.core.units import same_unit, unit_name

FARTHEST = 1e15
"""Writers mark a missing point with NaN, an infinity, or a huge number such as FLT_MAX."""


def settle(scan: Scan, request: Request, unit: float | None, up: Literal["y", "z"] | None) -> Scan:
    """Drop what is no point, find the colour and intensity, and decide the unit."""
    if len(scan) and not (np.abs(scan.bounds) < FARTHEST).all():
        valid = (np.abs(scan.xyz) < FARTHEST).all(1)
        note = f"{len(scan) - valid.sum():,} records without valid coordinates were skipped"
        scan = _noting(select(scan, valid), note)
    if not len(scan):
        raise request.no_points()
    bounds = scan.bounds
    scan = _with_unit(_with_roles(scan), unit, bounds)
    notes = tuple(f"{request.path.name}: {note}" for note in scan.notes)
    scan = replace(scan, source=request.path.absolute(), up=up or scan.up, notes=notes)
    vars(scan)["bounds"] = bounds  # Spares the cached property a second pass.
    return scan


def select(scan: Scan, rows: np.ndarray) -> Scan:
    return replace(
        scan,
        xyz=scan.xyz[rows],
        fields={name: values[rows] for name, values in scan.fields.items()},
        station_index=None if scan.station_index is None else scan.station_index[rows],
    )


def _noting(scan: Scan, note: str) -> Scan:
    return replace(scan, notes=(*scan.notes, note))


def _with_roles(scan: Scan) -> Scan:
    fields = scan.fields
    # CloudCompare drops or doubles the prefix of our marks when it saves a repaired file again.
    marks = find(reversed(fields), tuple(key(name) for name in MARKS))
    if marks and not any(name in fields for name in MARKS):
        renamed = dict(zip(marks, MARKS, strict=True))
        fields = {renamed.get(name, name): values for name, values in fields.items()}
    if scan.colour_fields is None and (colour := find_colour(fields)):
        scale = full_scale([fields[name] for name in colour])
        scan = replace(scan, colour_fields=colour, colour_full_scale=scale)
    intensity = scan.intensity_field or find_intensity(fields)
    return replace(scan, fields=fields, intensity_field=intensity)


def _with_unit(scan: Scan, given: float | None, bounds: np.ndarray) -> Scan:
    stated = None
    if scan.crs:
        from scanmend.core.io.crs import units_of

        stated, height_unit, degrees = units_of(scan.crs)
        height_unit, degrees = scan.height_unit or height_unit, scan.degrees or degrees
        scan = replace(scan, height_unit=height_unit, degrees=degrees)
    if scan.degrees and np.abs(bounds[:, :2]).max() > 360:
        scan = _noting(
            replace(scan, degrees=False), "it claims to be in degrees, but its X and Y cannot be"
        )
    if stated and given and not same_unit(stated, given):
        scan = _noting(scan, f"its CRS sets the unit to the {unit_name(stated)}, which is kept")
    unit = None if scan.degrees else stated or given or scan.unit
    if scan.height_unit and (unit is None or same_unit(unit, scan.height_unit)):
        scan = replace(scan, height_unit=None)
    return replace(scan, unit=unit)
