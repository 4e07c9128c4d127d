"""Writing E57, in double precision: pye57's own writer rounds to float32 and drops fields."""

import json
import re
import uuid
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from pye57 import libe57

from scanmend.core.io import metadata
from scanmend.core.io.e57 import (
    BLOCK,
    CARTESIAN,
    COLOUR,
    DESCRIPTION,
    FIELD_NAMES,
    NORMAL,
    PREFIX,
    buffer_type,
    buffers_for,
)
from scanmend.core.io.export import Export
from scanmend.core.io.fields import STATION, find, unused
from scanmend.core.scan import SYNTHETIC
from scanmend.core.units import unit_name

_STANDARD_INTEGERS = (
    *("rowIndex", "columnIndex", "returnIndex", "returnCount"),
    *("isIntensityInvalid", "isColorInvalid", "isTimeStampInvalid"),
)
_NO_STATION, _ADDED = -1, -2


def write(path: Path, export: Export) -> list[str]:
    scan, notes = export.scan, []
    runs = _runs(export)
    elements = _elements(export)
    split = runs is not None and scan.station_index is not None
    if split:
        del elements[STATION]
    elif runs is None:
        notes.append("the stations' points are mixed, so they are written as one scan, in order")
    types = {name: export.dtypes[name] for name in elements}
    for name, dtype in types.items():
        if dtype == np.uint64:
            types[name] = np.dtype("i8" if export.fits(name, np.int64) else "f8")
            notes.append(f"E57 has no uint64, so {name!r} is written as {types[name]}")
    if scan.degrees or scan.unit not in (None, 1.0):
        unit = "degree" if scan.degrees else unit_name(scan.unit or 1)
        notes.append(f"the unit stays the {unit}, though other programs take E57 to be in metres")
    try:
        image = libe57.ImageFile(str(path), "w")
        try:
            scans = _start(image, export, elements, split)
            for start, stop, station in runs or [(0, len(export), _NO_STATION)]:
                _write_scan(image, scans, export, range(start, stop), station, elements, types)
            image.close()
        finally:
            if image.isOpen():
                image.cancel()
    except libe57.E57Exception as error:
        raise export.failure(error) from error
    return notes


def _runs(export: Export) -> list[tuple[int, int, int]] | None:
    """The start, stop and station of each scan; None if there would be too many."""
    runs: list[tuple[int, int, int]] = []
    first = 0
    for xyz, fields in export.parts:
        known = export.scan.station_index is not None
        keys = fields[STATION] if known else np.broadcast_to(np.int8(_NO_STATION), len(xyz))
        if SYNTHETIC in fields:
            keys = np.where(fields[SYNTHETIC] != 0, np.int8(_ADDED), keys)
        edges = [0, *(np.flatnonzero(keys[1:] != keys[:-1]) + 1), len(xyz)]
        if len(edges) > 2 * len(export.scan.stations) + 8:
            return None
        runs += [(first + a, first + b, int(keys[a])) for a, b in pairwise(edges) if b > a]
        first += len(xyz)
    return runs


def _elements(export: Export) -> dict[str, str]:
    """Each field's element: the standard's where it has one, so that other programs see it."""
    scan, dtypes = export.scan, export.dtypes
    standard = {
        name: name for name in _STANDARD_INTEGERS if name in dtypes and dtypes[name].kind in "iu"
    }
    if "timeStamp" in dtypes:
        standard["timeStamp"] = "timeStamp"
    normals = find(dtypes, ("nx", "ny", "nz"), ("normalx", "normaly", "normalz"))
    standard.update(zip(normals or (), NORMAL, strict=False))
    standard.update(zip(scan.colour_fields or (), COLOUR, strict=False))
    if scan.intensity_field:
        standard[scan.intensity_field] = "intensity"
    elements: dict[str, str] = {}
    for name in dtypes:
        plain = re.sub(r"^(?=[\d-])|[^\w-]", "_", name, flags=re.ASCII)
        elements[name] = standard.get(name) or unused(f"{PREFIX}:{plain}", elements.values())
    return elements


def _node(image: Any, value: Any) -> Any:
    if isinstance(value, Mapping):
        return _filled(image, libe57.StructureNode(image), value)
    kinds = {str: libe57.StringNode, int: libe57.IntegerNode, float: libe57.FloatNode}
    return kinds[type(value)](image, value) if type(value) in kinds else value


def _filled(image: Any, structure: Any, values: Mapping[str, Any]) -> Any:
    for name, value in values.items():
        structure.set(name, _node(image, value))
    return structure


def _start(image: Any, export: Export, elements: dict[str, str], split: bool) -> Any:
    """Write the file's own facts, and return its list of scans."""
    image.extensionsAdd("", libe57.E57_V1_0_URI)
    image.extensionsAdd(PREFIX, "urn:scanmend:e57:1")
    image.extensionsAdd("nor", "http://www.libe57.org/E57_NOR_surface_normals.txt")
    scans = libe57.VectorNode(image, True)
    without = ("crs", "stations") if split else ("crs",)
    facts = {
        "formatName": "ASTM E57 3D Imaging Data File",
        "guid": f"{{{uuid.uuid4()}}}",
        "versionMajor": 1,
        "versionMinor": 0,
        "e57LibraryVersion": libe57.E57_LIBRARY_ID,
        "coordinateMetadata": export.scan.crs or "",
        DESCRIPTION: metadata.describe(export.scan, without=without),
        FIELD_NAMES: json.dumps({element: name for name, element in elements.items()}),
        "data3D": scans,
        "images2D": libe57.VectorNode(image, True),
    }
    _filled(image, image.root(), facts)
    return scans


def _prototype_node(image: Any, dtype: np.dtype) -> Any:
    if dtype.kind != "f":
        limits = np.iinfo("u1" if dtype.kind == "b" else dtype)
        return libe57.IntegerNode(image, 0, limits.min, limits.max)
    if dtype.itemsize == 8:
        return libe57.FloatNode(image)
    return libe57.FloatNode(
        image, 0.0, libe57.E57_SINGLE, libe57.E57_FLOAT_MIN, libe57.E57_FLOAT_MAX
    )


def _scan_facts(export: Export, station: int) -> dict[str, Any]:
    scan = export.scan
    names = {_ADDED: "Added by Scanmend", _NO_STATION: "Scan"}
    facts: dict[str, Any] = {
        "guid": f"{{{uuid.uuid4()}}}",
        "name": names.get(station, f"Station {station + 1}"),
    }
    if station >= 0:
        facts["pose"] = {
            "rotation": {"w": 1.0, "x": 0.0, "y": 0.0, "z": 0.0},
            "translation": dict(zip("xyz", map(float, scan.stations[station]), strict=True)),
        }
    if scan.colour_fields:
        kind = float if export.dtypes[scan.colour_fields[0]].kind == "f" else int
        limits = {"Minimum": kind(0), "Maximum": kind(scan.colour_full_scale)}
        facts["colorLimits"] = {a + b: limit for a in COLOUR for b, limit in limits.items()}
    if scan.intensity_field:
        low, high = np.nan_to_num(export.limits(scan.intensity_field)).astype(float).tolist()
        facts["intensityLimits"] = {"intensityMinimum": low, "intensityMaximum": high}
    return facts


def _write_scan(
    image: Any,
    scans: Any,
    export: Export,
    rows: range,
    station: int,
    elements: dict[str, str],
    types: dict[str, np.dtype],
) -> None:
    dtypes = dict.fromkeys(CARTESIAN, np.dtype("f8")) | {elements[a]: b for a, b in types.items()}
    prototype = _node(image, {name: _prototype_node(image, each) for name, each in dtypes.items()})
    points = libe57.CompressedVectorNode(image, prototype, libe57.VectorNode(image, True))
    scans.append(_node(image, _scan_facts(export, station) | {"points": points}))
    arrays = {name: np.empty(BLOCK, buffer_type(dtype)) for name, dtype in dtypes.items()}
    origin = export.scan.stations[station] if station >= 0 else np.zeros(3)
    buffers = buffers_for(image, arrays)
    writer = points.writer(buffers)
    try:
        for xyz, fields in export.blocks(BLOCK, rows.start, rows.stop):
            for axis, element in enumerate(CARTESIAN):
                arrays[element][: len(xyz)] = xyz[:, axis] - origin[axis]
            for name, element in elements.items():
                arrays[element][: len(xyz)] = fields[name]
            writer.write(len(xyz))
    finally:
        writer.close()
