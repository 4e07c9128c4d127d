"""Writing XYZ and CSV, with every digit that reading them back exactly takes."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from scanmend.core.io.export import Export, renaming_notes
from scanmend.core.io.fields import unused
from scanmend.core.units import unit_name

_BLOCK = 1 << 16


def write(path: Path, export: Export) -> list[str]:
    suffix = export.path.suffix.lower()
    delimiter = {".csv": ",", ".tsv": "\t"}.get(suffix, " ")
    names: dict[str, str] = {}
    for name in export.dtypes:
        # Nothing that would split the heading, or start a formula in a spreadsheet.
        plain = re.sub(r"^[-.:]|[^\w.:-]", "_", name)
        names[name] = unused(plain, {*"xyzXYZ", *names.values()})
    headings = ["X", "Y", "Z", *names.values()]
    options = csv.WriteOptions(include_header=False, delimiter=delimiter, batch_size=8192)
    with path.open("wb") as file:
        file.write(("//" * (delimiter == " ") + delimiter.join(headings) + "\n").encode())
        for xyz, fields in export.blocks(_BLOCK):
            columns = [_printable(values) for values in (*xyz.T, *fields.values())]
            csv.write_csv(pa.table(columns, headings), file, options)
    return renaming_notes(names) + _left_out(export)


def _printable(values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(values, {"b1": "u1", "f2": "f4"}.get(values.dtype.str[1:]))


def _left_out(export: Export) -> list[str]:
    scan = export.scan
    facts = {
        "the CRS": scan.crs,
        f"the unit ({unit_name(scan.unit or 1)})": scan.unit,
        "the up axis (Y)": scan.up == "y",
        "the station positions": len(scan.stations),
        "the record of the registration": scan.moves,
        "the fields' types": scan.fields,
    }
    missing = [name for name, present in facts.items() if present]
    return [f"text has no room for {', '.join(missing)}"] if missing else []
