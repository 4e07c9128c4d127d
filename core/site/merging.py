"""Several scans as the stations of one site."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scanmend.core.errors import ReadError
from scanmend.core.io.fields import cast, find
from scanmend.core.local import LocalFrame
from scanmend.core.scan import CONFIDENCE, Scan
from scanmend.core.site.motion import moved, to_world
from scanmend.core.units import same_unit

_NORMALS = (("nx", "ny", "nz"), ("normalx", "normaly", "normalz"))
_CHUNK = 1 << 18


def merge(scans: Sequence[Scan], transforms: Sequence[np.ndarray | None] | None = None) -> Scan:
    """Every scan's points, in order, in the first one's coordinate system.

    A transform is a 4×4 matrix from a scan's coordinates to the site's, as `register` gives. The
    points of a scan without one keep their place.

        site = merge([east, west], [None, register(east, west).transform])
    """
    first, notes = scans[0], [note for scan in scans for note in scan.notes]
    transforms = transforms or [None] * len(scans)
    staying = [scan for scan, matrix in zip(scans, transforms, strict=True) if matrix is None]
    crs = _common_crs(staying)
    moves = [move for scan in scans for move in scan.moves]
    xyz, start = np.empty((sum(map(len, scans)), 3)), 0
    parts = []
    for scan, matrix in zip(scans, transforms, strict=True):
        if matrix is not None:
            moves.append((scan.name, tuple(map(tuple, matrix.tolist()))))
        elif (matrix := _conversion(scan, first)) is not None:
            notes.append(f"{scan.name}: converted to the unit and up axis of {first.name}")
        parts.append(_placed(scan, matrix, xyz[start : start + len(scan)]))
        start += len(scan)
    parts = _with_one_appearance(parts)
    same_fields = all(_types(part) == _types(first) for part in parts)
    return Scan(
        xyz,
        _joined_fields(parts, notes),
        colour_fields=next((part.colour_fields for part in parts if part.colour_fields), None),
        colour_full_scale=max((p.colour_full_scale for p in parts if p.colour_fields), default=255),
        intensity_field=next((p.intensity_field for p in parts if p.intensity_field), None),
        crs=crs,
        unit=first.unit or next((scan.unit for scan in staying if scan.unit), None),
        height_unit=first.height_unit,
        degrees=any(scan.degrees for scan in staying),
        up=first.up,
        stations=np.vstack([part.stations for part in parts]),
        station_index=_joined_station_index(parts),
        source=first.source,
        header=first.header if same_fields and crs == first.crs else None,
        notes=tuple(notes),
        moves=tuple(moves),
    )


def _common_crs(scans: Sequence[Scan]) -> str | None:
    stated = [scan for scan in scans if scan.crs]
    for scan in stated[1:]:
        if scan.crs != stated[0].crs:
            from scanmend.core.io.crs import parse

            ours, theirs = parse(stated[0].crs), parse(scan.crs)
            if ours is None or not ours.equals(theirs, ignore_axis_order=True):
                cause = f"its CRS is not that of {stated[0].name}"
                raise ReadError(f"{scan.name}: {cause}; reproject one to the other's")
    return stated[0].crs if stated else None


def _conversion(scan: Scan, site: Scan) -> np.ndarray | None:
    """To the site's unit and up axis; None if they are the same, or a unit is not stated."""
    units = (scan.unit, site.unit) if scan.unit and site.unit else (1.0, 1.0)
    if same_unit(*units) and scan.up == site.up:
        return None
    ours, theirs = (
        to_world(LocalFrame((0, 0, 0), unit, each.up, each.height_unit))
        for each, unit in zip((scan, site), units, strict=True)
    )
    return theirs @ np.linalg.inv(ours)


def _placed(scan: Scan, matrix: np.ndarray | None, out: np.ndarray) -> Scan:
    if matrix is None:
        out[:] = scan.xyz
        return scan
    for start in range(0, len(scan), _CHUNK):
        out[start : start + _CHUNK] = moved(scan.xyz[start : start + _CHUNK], matrix)
    fields = dict(scan.fields)
    if names := find(fields, *_NORMALS):
        rotation = matrix[:3, :3] / np.cbrt(np.linalg.det(matrix[:3, :3]))
        turned = rotation @ np.array([fields[name] for name in names])
        fields |= {n: cast(v, fields[n].dtype) for n, v in zip(names, turned, strict=True)}
    return replace(scan, xyz=out, fields=fields, stations=moved(scan.stations, matrix))


def _with_one_appearance(scans: list[Scan]) -> list[Scan]:
    """Colour under one set of names at the deepest scale, and intensity under one name."""
    coloured = [scan for scan in scans if scan.colour_fields]
    deepest = max(coloured, key=lambda scan: scan.colour_full_scale, default=scans[0])
    intensity = next((scan.intensity_field for scan in scans if scan.intensity_field), None)
    alike = []
    for scan in scans:
        fields, names = dict(scan.fields), {scan.intensity_field: intensity}
        if scan.colour_fields and deepest.colour_fields:
            gain = deepest.colour_full_scale / scan.colour_full_scale
            for own, common in zip(scan.colour_fields, deepest.colour_fields, strict=True):
                names[own] = common
                if gain != 1:
                    fields[own] = cast(fields[own] * gain, deepest.fields[common].dtype)
        alike.append(
            replace(
                scan,
                fields={names.get(name) or name: values for name, values in fields.items()},
                colour_fields=scan.colour_fields and deepest.colour_fields,
                intensity_field=scan.intensity_field and intensity,
            )
        )
    return alike


def _types(scan: Scan) -> dict[str, np.dtype]:
    return {name: values.dtype for name, values in scan.fields.items()}


def _joined_fields(scans: list[Scan], notes: list[str]) -> dict[str, np.ndarray]:
    types = {name: dtype for scan in scans for name, dtype in _types(scan).items()}
    for scan in scans:
        if lacking := [name for name in types if name not in scan.fields and name != CONFIDENCE]:
            notes.append(f"{scan.name}: it has no {', '.join(lacking)}, so its points get 0 there")
    # A measured point is certain.
    blank = {name: np.array(name == CONFIDENCE, dtype) for name, dtype in types.items()}
    return {
        name: np.concatenate([s.fields.get(name, np.broadcast_to(value, len(s))) for s in scans])
        for name, value in blank.items()
    }


def _joined_station_index(scans: list[Scan]) -> np.ndarray | None:
    if not any(len(scan.stations) for scan in scans):
        return None
    parts, before = [], 0
    for scan in scans:
        own = scan.station_index
        if own is None:
            own = np.full(len(scan), 0 if len(scan.stations) == 1 else -1)
        parts.append(np.where(own < 0, -1, own.astype(np.int32) + before))
        before += len(scan.stations)
    return np.concatenate(parts)
