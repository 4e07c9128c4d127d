"""Writing PLY: binary, little-endian, with double coordinates."""

import re
from pathlib import Path

import numpy as np

from scanmend.core.io import metadata
from scanmend.core.io.export import Export, renaming_notes
from scanmend.core.io.fields import unused
from scanmend.core.io.ply_header import METADATA, TYPES, PlyHeader

_TYPE_NAMES = {np.dtype(code): name for name, code in TYPES.items()}
_BLOCK = 1 << 14
_COMMENT_LENGTH = 200
"""RPly, which CloudCompare and Open3D read with, refuses a file with a long header line."""


def write(path: Path, export: Export) -> list[str]:
    names: dict[str, str] = {}
    for name in export.dtypes:
        names[name] = unused(re.sub(r"\s", "_", name), {"x", "y", "z", *names.values()})
    notes = renaming_notes(names)
    types = {name: _storable(export, name, notes) for name in names}
    layout = [("x", "<f8", 3), *((names[name], types[name].newbyteorder("<")) for name in names)]

    with path.open("wb") as file:
        file.write(_header(export, {names[name]: types[name] for name in names}))
        buffer = np.empty(_BLOCK, layout)
        for xyz, fields in export.blocks(_BLOCK):
            rows = buffer[: len(xyz)]
            rows["x"] = xyz
            for name, values in fields.items():
                rows[names[name]] = values
            file.write(rows.data)
    return notes


def _storable(export: Export, name: str, notes: list[str]) -> np.dtype:
    dtype = export.dtypes[name]
    if dtype in _TYPE_NAMES:
        return dtype
    choices = {"b": ["u1"], "f": ["f4"], "i": ["i4", "f8"], "u": ["u4", "f8"]}[dtype.kind]
    exact = next((np.dtype(each) for each in choices if export.fits(name, np.dtype(each))), None)
    if exact is None:
        notes.append(f"PLY has no {dtype}, so {name!r} is rounded to 15 digits; LAS keeps it whole")
        return np.dtype("f8")
    notes.append(f"PLY has no {dtype}, so {name!r} is written as {exact}, with the same values")
    return exact


def _header(export: Export, properties: dict[str, np.dtype]) -> bytes:
    source, description = export.scan.header, metadata.describe(export.scan)
    lines = ["ply", "format binary_little_endian 1.0"]
    lines += source.comments if isinstance(source, PlyHeader) else []
    for start in range(0, len(description), _COMMENT_LENGTH):
        lines.append(METADATA + description[start : start + _COMMENT_LENGTH])
    lines += [f"element vertex {len(export)}", *(f"property double {axis}" for axis in "xyz")]
    lines += [f"property {_TYPE_NAMES[dtype]} {name}" for name, dtype in properties.items()]
    return "\n".join([*lines, "end_header\n"]).encode()
