"""The header of a PLY file."""

from dataclasses import dataclass, field

import numpy as np

from scanmend.core.io.fields import unused
from scanmend.core.io.lines import Lines

TYPES = {
    "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2",
    "int": "i4", "uint": "u4", "float": "f4", "double": "f8",
}  # fmt: skip
METADATA = "comment scanmend "
"""Starts each line of the scan's description."""

_ALIASES = {
    "int8": "i1", "uint8": "u1", "int16": "i2", "uint16": "u2", "int32": "i4", "uint32": "u4",
    "int64": "i8", "uint64": "u8", "float16": "f2", "float32": "f4", "float64": "f8",
}  # fmt: skip
_BYTE_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}


@dataclass
class Element:
    name: str
    count: int
    types: dict[str, str] = field(default_factory=dict)
    """Each property's NumPy type; a list's is that of its items."""
    lists: dict[str, str] = field(default_factory=dict)
    """The type of each list property's length."""

    def dtype(self, byte_order: str) -> np.dtype:
        """A record without its lists."""
        scalars = (name for name in self.types if name not in self.lists)
        return np.dtype([(name, byte_order + self.types[name]) for name in scalars])


@dataclass
class PlyHeader:
    byte_order: str = ""
    """NumPy's sign for it; empty for ASCII."""
    elements: list[Element] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    description: str = ""


def read_header(lines: Lines) -> PlyHeader:
    """Leave the file at its first byte of data."""
    request = lines.request
    if lines.words() != ["ply"]:
        raise request.error("it is not a PLY file", "give it the extension of its real format")
    header = PlyHeader()
    types = TYPES | _ALIASES
    while raw := lines.take(1):
        line = raw.decode(errors="replace").strip()
        match line.split():
            case ["end_header"]:
                return header
            case ["comment" | "obj_info", *_] if line.startswith(METADATA):
                header.description += line.removeprefix(METADATA)
            case ["comment" | "obj_info", *_]:
                header.comments.append(line)
            case ["format", kind, _] if kind in _BYTE_ORDERS:
                header.byte_order = _BYTE_ORDERS[kind]
            case ["element", name, count] if count.isdecimal() and len(count) < 20:
                header.elements.append(Element(name, int(count)))
            case ["property", "list", length, kind, name] if (
                header.elements and kind in types and types.get(length, "f")[0] != "f"
            ):
                element = header.elements[-1]
                name = unused(name, element.types)
                element.types[name], element.lists[name] = types[kind], types[length]
            case ["property", kind, *words] if header.elements and words and kind in types:
                element = header.elements[-1]
                element.types[unused("_".join(words), element.types)] = types[kind]
            case [_, *_]:
                raise lines.error(f"is not part of a PLY header: {line[:60]!r}")
    raise request.error("it is cut short inside its header")
