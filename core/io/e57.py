"""Reading E57, through libE57Format's buffers: pye57's own calls drop fields and often raise."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pye57 import libe57
from pye57.utils import get_fields, get_node
from pyquaternion import Quaternion

from scanmend.core.io import metadata
from scanmend.core.io.fields import cast, unused
from scanmend.core.io.gather import Gathered
from scanmend.core.io.request import Request
from scanmend.core.io.stations import Stations, posed
from scanmend.core.scan import Scan

PREFIX = "scanmend"
"""The namespace of the fields and facts that E57 has no element for."""
DESCRIPTION, FIELD_NAMES = f"{PREFIX}:description", f"{PREFIX}:fieldNames"
CARTESIAN = ("cartesianX", "cartesianY", "cartesianZ")
COLOUR = {"colorRed": "red", "colorGreen": "green", "colorBlue": "blue"}
NORMAL = {"nor:normalX": "nx", "nor:normalY": "ny", "nor:normalZ": "nz"}
BLOCK = 1 << 16

_SPHERICAL = ("sphericalRange", "sphericalAzimuth", "sphericalElevation")
_STATES = {CARTESIAN: "cartesianInvalidState", _SPHERICAL: "sphericalInvalidState"}
_INTEGERS = [np.iinfo(code) for code in ("u1", "i1", "u2", "i2", "u4", "i4", "i8")]


@dataclass(frozen=True)
class _Part:
    """One of a file's scans."""

    points: Any
    axes: tuple[str, ...]
    state: str | None
    """The element that flags invalid points."""
    types: dict[str, np.dtype]
    """Every other element that holds numbers."""
    unread: list[str]
    rotation: np.ndarray
    translation: np.ndarray
    has_station: bool
    gridded: bool
    colour_limit: float


def read(request: Request) -> Scan:
    with request.parsing("E57"):
        image = libe57.ImageFile(str(request.path), "r")
    try:
        return _read(request, image)
    finally:
        image.close()


def buffers_for(image: Any, arrays: dict[str, np.ndarray]) -> Any:
    buffers = libe57.VectorSourceDestBuffer()
    for name, array in arrays.items():
        buffers.append(libe57.SourceDestBuffer(image, name, array, len(array), True, True))
    return buffers


def buffer_type(dtype: np.dtype) -> str:
    """pye57 refuses 32-bit integers, and takes NumPy's usual 64-bit one for 32 bits."""
    return dtype.char if dtype.char in "BHhfd" else "f" if dtype.kind == "f" else "q"


def _read(request: Request, image: Any) -> Scan:
    with request.parsing("E57"):
        root = image.root()
        scans = get_node(root, "data3D")
        ours = image.extensionsLookupPrefix(PREFIX, "")
        parts = [_part(get_node(scans, index), ours) for index in range(scans.childCount())]
        description = _value(root, DESCRIPTION, "") if ours else ""
        names = COLOUR | NORMAL | (json.loads(_value(root, FIELD_NAMES, "{}")) if ours else {})
        crs = _value(root, "coordinateMetadata", "").strip()
        images = get_node(root, "images2D").childCount() if root.isDefined("images2D") else 0
    types = {element: dtype for part in parts for element, dtype in part.types.items()}
    for element in types.keys() - names.keys():
        names[element] = unused(element, names.values())
    total = sum(part.points.childCount() for part in parts)
    gathered = Gathered(request, total, 26 + sum(dtype.itemsize for dtype in types.values()))
    colour_limit = max((part.colour_limit for part in parts), default=0)
    stations, done = Stations(), 0
    for part in parts:
        misses = _Misses(part.gridded)
        for local, columns in _blocks(request, image, part):
            done += local.shape[1]
            request.report(done / total)
            valid = columns.pop(part.state) == 0 if part.state else np.ones(local.shape[1], bool)
            if not ours:
                misses.drop(local, valid, gathered)
            if not valid.all():
                rows = np.flatnonzero(valid)
                local = local.take(rows, axis=1)
                columns = {element: values[rows] for element, values in columns.items()}
            _into_common_frame(columns, part, colour_limit)
            fields = {names[element]: values for element, values in columns.items()}
            gathered.add(posed(local, part.rotation, part.translation), fields)
        stations.add(part.translation if part.has_station else None, gathered)

    unread = sorted({name for part in parts for name in part.unread})
    notes = [f"the field {name!r} holds no numbers and was left out" for name in unread]
    if images:
        notes.append("its photographs are not read, and no export will hold them")
    # The standard fixes the metre as E57's unit.
    scan = Scan(
        *gathered.finish(), crs=_as_wkt(crs), unit=None if ours else 1.0, notes=tuple(notes)
    )
    colour = tuple(names[element] for element in COLOUR if element in types)
    if len(colour) == 3 and 1 < colour_limit < 65535 and colour_limit != 255:
        scan = replace(
            scan, colour_fields=(colour[0], colour[1], colour[2]), colour_full_scale=colour_limit
        )
    return metadata.restore(stations.given_to(scan), description)


def _value(node: Any, path: str, default: Any) -> Any:
    if not node.isDefined(path):
        return default
    leaf = get_node(node, path)
    return leaf.scaledValue() if isinstance(leaf, libe57.ScaledIntegerNode) else leaf.value()


def _part(node: Any, ours: bool) -> _Part:
    points = get_node(node, "points")
    prototype = libe57.StructureNode(points.prototype())
    types = {name: _dtype(get_node(prototype, name)) for name in get_fields(prototype)}
    axes = next((each for each in _STATES if all(name in types for name in each)), None)
    if axes is None:
        raise ValueError("a scan has no coordinates")
    rotation = [_value(node, f"pose/rotation/{each}", float(each == "w")) for each in "wxyz"]
    translation = [_value(node, f"pose/translation/{axis}", 0.0) for axis in "xyz"]
    geometry = {*CARTESIAN, *_SPHERICAL, *_STATES.values()}
    gridded = "rowIndex" in types or axes == _SPHERICAL
    limit = _value(node, "colorLimits/colorRedMaximum", 0) if "colorRed" in types else 0
    return _Part(
        points,
        axes,
        _STATES[axes] if _STATES[axes] in types else None,
        {
            name: dtype
            for name, dtype in types.items()
            if dtype is not None and name not in geometry
        },
        [name for name, dtype in types.items() if dtype is None],
        Quaternion(rotation).rotation_matrix if any(rotation[1:]) else np.eye(3),
        np.array(translation, np.float64),
        (gridded and not ours) or node.isDefined("pose"),
        gridded,
        float(limit),
    )


def _dtype(node: Any) -> np.dtype | None:
    if isinstance(node, libe57.IntegerNode):
        low, high = node.minimum(), node.maximum()
        return next(each.dtype for each in _INTEGERS if each.min <= low and high <= each.max)
    if isinstance(node, libe57.FloatNode):
        return np.dtype("f4" if node.precision() == libe57.E57_SINGLE else "f8")
    if isinstance(node, libe57.ScaledIntegerNode):
        return np.dtype("f8")
    return None


def _blocks(
    request: Request, image: Any, part: _Part
) -> Iterator[tuple[np.ndarray, dict[str, np.ndarray]]]:
    """(3, N) Cartesian coordinates in the scanner's frame, and the other elements."""
    claimed, held = part.points.childCount(), 0
    if not claimed:
        return
    types = part.types | ({part.state: np.dtype("u1")} if part.state else {})
    local = np.empty((3, min(BLOCK, claimed)))
    arrays = {name: np.empty(local.shape[1], buffer_type(dtype)) for name, dtype in types.items()}
    with request.parsing("E57"):
        buffers = buffers_for(image, dict(zip(part.axes, local, strict=True)) | arrays)
        reader = part.points.reader(buffers)
    try:
        while held < claimed:
            with request.parsing("E57"):
                count = reader.read()
            if not count:
                raise request.cut_short(claimed, held)
            held += count
            block = local[:, :count]
            if part.axes == _SPHERICAL:
                distance, azimuth, elevation = block
                level = distance * np.cos(elevation)
                block = np.array(
                    [level * np.cos(azimuth), level * np.sin(azimuth), distance * np.sin(elevation)]
                )
            yield (
                block,
                {name: arrays[name][:count].astype(types[name], copy=False) for name in types},
            )
    finally:
        reader.close()


class _Misses:
    """Drops the returns that many scanners write as 0, 0, 0 without flagging them.

    Outside a scanner's grid, a single point at the origin is a real one.
    """

    def __init__(self, certain: bool) -> None:
        self._certain = certain
        self._spared: int | None = None

    def drop(self, local: np.ndarray, valid: np.ndarray, gathered: Gathered) -> None:
        rows = np.flatnonzero(local[0] == 0)
        rows = rows[valid[rows] & (local[1, rows] == 0) & (local[2, rows] == 0)]
        if len(rows) == 1 and not self._certain and self._spared is None:
            self._spared = gathered.count + int(np.count_nonzero(valid[: rows[0]]))
        elif len(rows):
            valid[rows], self._certain = False, True
            if self._spared is not None:
                gathered.xyz[self._spared] = np.nan


def _into_common_frame(columns: dict[str, np.ndarray], part: _Part, colour_limit: float) -> None:
    if all(element in columns for element in NORMAL) and not np.array_equal(
        part.rotation, np.eye(3)
    ):
        turned = part.rotation @ np.array([columns[element] for element in NORMAL])
        for element, values in zip(NORMAL, turned, strict=True):
            columns[element] = cast(values, columns[element].dtype)
    if 0 < part.colour_limit < colour_limit:
        for element in COLOUR.keys() & columns.keys():
            scaled = columns[element] * (colour_limit / part.colour_limit)
            columns[element] = cast(scaled, np.min_scalar_type(round(colour_limit)))


def _as_wkt(text: str) -> str | None:
    """Writers put WKT, "EPSG:25832", a PROJ string or free text there."""
    if not text or "[" in text:
        return text or None
    from scanmend.core.io.crs import parse

    crs = parse(text) if ":" in text or "+" in text else None
    return crs.to_wkt() if crs else text
