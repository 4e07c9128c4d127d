"""Reading PCD, the Point Cloud Library's format.

pypcd4 is not exact enough: it rounds text to the declared float32, scrambles compressed fields of
several values, and refuses versions before 0.7.
"""

from typing import BinaryIO

import numpy as np

from scanmend.core.io.fields import unused
from scanmend.core.io.gather import Gathered, gather_records
from scanmend.core.io.lines import Lines
from scanmend.core.io.request import Request
from scanmend.core.io.stations import Stations
from scanmend.core.scan import Scan

_PADDING = "\0"
_PACKED = ("rgb", "rgba")
_MOST_VALUES = 4096
_GREATEST_LZF_RATIO = 100

Field = tuple[list[str], np.dtype]
"""A name for each of a field's values, and their type."""


def read(request: Request) -> Scan:
    with request.path.open("rb") as file:
        lines = Lines(request, file)
        header = _header(lines)
        try:
            fields = _fields(header)
            width, height = (int(header.get(each, ["1"])[0]) for each in ("WIDTH", "HEIGHT"))
            count = int(header["POINTS"][0]) if "POINTS" in header else width * height
            viewpoint = np.array(header.get("VIEWPOINT", ["0"] * 3)[:3], float).reshape(3)
            kind = header["DATA"][0].lower()
            if count < 0 or kind not in ("ascii", "binary", "binary_compressed"):
                raise ValueError
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise request.error("its PCD header is incomplete or damaged") from error
        dtype = np.dtype([(name, each) for names, each in fields for name in names])
        if not {"x", "y", "z"} <= set(dtype.names or ()):
            raise request.error("it has no x, y and z fields", "export it with coordinates")
        if not count:
            raise request.no_points()
        if kind == "ascii":
            gathered = _text(lines, dtype, count)
        elif kind == "binary":
            gathered = gather_records(request, file, dtype, count, "xyz")
        else:
            gathered = _compressed(request, file, fields, count, dtype.itemsize)
    stations = Stations()
    # PCL writes the origin for a viewpoint that nobody set, but a grid always has a sensor.
    known = np.isfinite(viewpoint).all() and (viewpoint.any() or height > 1)
    stations.add(viewpoint if known else None, gathered)
    xyz, values = gathered.finish()
    return stations.given_to(Scan(xyz, _unpacked(values)))


def _header(lines: Lines) -> dict[str, list[str]]:
    header: dict[str, list[str]] = {}
    while "DATA" not in header:
        words = lines.words()
        if not words or not (words[0].isalpha() or words[0].startswith("#")):
            raise lines.request.error("it is not a PCD file, or its header is cut short")
        header[words[0].upper()] = words[1:]
    return header


def _fields(header: dict[str, list[str]]) -> list[Field]:
    counts = [int(each) for each in header.get("COUNT", "1" * len(header["FIELDS"]))]
    if not 0 < min(counts) <= sum(counts) <= _MOST_VALUES:
        raise ValueError
    fields, taken = [], set[str]()
    for name, kind, size, count in zip(
        header["FIELDS"], header["TYPE"], header["SIZE"], counts, strict=True
    ):
        code = {"F": "f", "I": "i", "U": "u"}[kind.upper()]
        name = _PADDING if name == "_" else name
        names = []
        for place in range(count):
            names.append(unused(f"{name}_{place}" if count > 1 else name, taken))
            taken.add(names[-1])
        fields.append((names, np.dtype(f"<{code}{int(size)}")))
    return fields


def _text(lines: Lines, dtype: np.dtype, count: int) -> Gathered:
    from scanmend.core.io.rows import Layout, gather_rows

    names = [name for name in dtype.names or () if not name.startswith(_PADDING)]
    types = {name: dtype[name] for name in names if name not in ("x", "y", "z", *_PACKED)}
    gathered = gather_rows(lines, Layout(names, types), count, "xyz")
    for name in set(_PACKED) & set(gathered.fields):
        # Whatever the header says, the bits are written either as an integer or as a float.
        values = gathered.fields[name]
        whole = (values == np.rint(values)) & (np.abs(values) < 2**32)
        with np.errstate(invalid="ignore", over="ignore"):
            bits = values.astype(np.float32).view(np.uint32)
            gathered.fields[name] = np.where(whole, values.astype(np.int64).astype(np.uint32), bits)
    return gathered


def _compressed(
    request: Request, file: BinaryIO, fields: list[Field], count: int, record: int
) -> Gathered:
    import lzf

    packed, size = (int.from_bytes(file.read(4), "little") for _ in range(2))
    if (
        size != count * record
        or not size / _GREATEST_LZF_RATIO <= packed <= request.size - file.tell()
    ):
        raise request.error(f"it is cut short, or does not hold the {count:,} points declared")
    gathered = Gathered(request, count, 12 + 3 * record)
    columns, offset = dict[str, np.ndarray](), 0
    with request.parsing("PCD"):
        data = lzf.decompress(file.read(packed), size)
        for names, dtype in fields:
            values = np.frombuffer(data, dtype, count * len(names), offset)
            columns.update(zip(names, values.reshape(count, -1).T, strict=True))
            offset += values.nbytes
    gathered.add_named(columns, "xyz")
    return gathered


def _unpacked(fields: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Without padding, and with a packed colour as its channels."""
    unpacked: dict[str, np.ndarray] = {}
    for name, values in fields.items():
        if name in _PACKED and values.dtype.itemsize == 4:
            blue, green, red, alpha = values.view(np.uint8).reshape(-1, 4).T.copy()
            unpacked |= {"red": red, "green": green, "blue": blue}
            if name == "rgba":
                unpacked["alpha"] = alpha
        elif not name.startswith(_PADDING):
            unpacked[name] = values
    return unpacked
