"""Writing PLY: binary, little-endian, with double coordinates."""

import re
from pathlib import Path

import numpy as np

from scanmend.core.io import metadata
from scanmend.core.io.export import Export, renaming_notes
from scanmend.core.io.fields import CHANNELS, unused
from scanmend.core.io.ply_header import METADATA, TYPES, PlyHeader
from scanmend.core.scan import to_bytes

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
    # CloudCompare takes the first name with "red" in it for the colour, so the colour goes first.
    colour, copies = export.scan.colour_fields or (), _colour_copies(export, names)
    properties = dict.fromkeys(copies, np.dtype("u1"))
    properties |= {names[name]: types[name] for name in (*colour, *names)}
    layout = [("x", "V24"), *((a, b.newbyteorder("<")) for a, b in properties.items())]

    with path.open("wb") as file:
        file.write(_header(export, properties, list(copies)))
        buffer = np.empty(_BLOCK, layout)
        for xyz, fields in export.blocks(_BLOCK):
            rows = buffer[: len(xyz)]
            # As one item of 24 bytes, which NumPy copies much faster than three doubles.
            rows["x"] = np.ascontiguousarray(xyz, "<f8").view("V24")[:, 0]
            for name, values in fields.items():
                rows[names[name]] = values
            for copy, name in copies.items():
                rows[copy] = to_bytes(fields[name], export.scan.colour_full_scale)
            file.write(rows.data)
    return notes


def _colour_copies(export: Export, names: dict[str, str]) -> dict[str, str]:
    """8-bit copies, by name, of colour fields that viewers would miss or cut to their low byte."""
    colour, scale = export.scan.colour_fields, export.scan.colour_full_scale
    if colour is None:
        return {}
    shown_right = scale == (1 if export.dtypes[colour[0]].kind == "f" else 255)
    if shown_right and colour in (CHANNELS, ("r", "g", "b"), ("R", "G", "B")):
        return {}
    prefix = "diffuse_" if set(CHANNELS) & set(names.values()) else ""
    copies = (unused(prefix + channel, names.values()) for channel in CHANNELS)
    return dict(zip(copies, colour, strict=True))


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


def _header(export: Export, properties: dict[str, np.dtype], copies: list[str]) -> bytes:
    source, description = export.scan.header, metadata.describe(export.scan, copies=copies)
    lines = ["ply", "format binary_little_endian 1.0"]
    if isinstance(source, PlyHeader):
        # A texture belongs to faces, which are not written.
        lines += [line[:1000] for line in source.comments if "texturefile" not in line.lower()]
    for start in range(0, len(description), _COMMENT_LENGTH):
        lines.append(METADATA + description[start : start + _COMMENT_LENGTH])
    lines += [f"element vertex {len(export)}", *(f"property double {axis}" for axis in "xyz")]
    lines += [f"property {_TYPE_NAMES[dtype]} {name}" for name, dtype in properties.items()]
    return "\n".join([*lines, "end_header\n"]).encode()
