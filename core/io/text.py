"""Reading XYZ, CSV and other tables of text, as people and spreadsheets save them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from scanmend.core.io import columns
from scanmend.core.io.dialect import Dialect, is_comment, sniff, uncommented
from scanmend.core.io.fields import unused
from scanmend.core.io.lines import Lines
from scanmend.core.io.request import ColumnsError, Request
from scanmend.core.io.rows import Layout, NotNumbers, gather_rows
from scanmend.core.progress import silent
from scanmend.core.scan import Scan

_SAMPLE_LINES = 400
_PREVIEW_ROWS = 20


@dataclass(frozen=True)
class Preview:
    """The start of a text file, for choosing what each column holds."""

    dialect: Dialect
    headings: list[str]
    """Empty where the file has none."""
    rows: list[list[str]]
    values: np.ndarray
    """(rows, columns); NaN where a cell is not a number."""
    numeric: np.ndarray
    """(columns,) whether each holds numbers."""
    heading_line: bytes = b""
    doubt: str | None = None

    def roles(self) -> list[str]:
        """Raises `columns.Ambiguous`."""
        if self.doubt:
            raise columns.Ambiguous(self.doubt, columns.likeliest(self.values, self.numeric))
        if self.headings:
            return columns.by_headings(self.headings, self.values, self.numeric)
        return columns.by_values(self.values, self.numeric)

    @property
    def suggestion(self) -> list[str]:
        try:
            return self.roles()
        except columns.Ambiguous as doubt:
            return doubt.roles


def preview(path: Path) -> Preview:
    with path.open("rb") as file:
        return look_at(Lines(Request(path, None, silent), file))


def read(request: Request) -> Scan:
    with request.path.open("rb") as file:
        lines = Lines(request, file)
        seen = look_at(lines)
        roles = choose_roles(request, seen)
        layout, start = layout_for(seen, roles), file.tell()
        while True:
            try:
                xyz, fields = gather_rows(lines, layout, None, "xyz").finish()
                break
            except NotNumbers as found:
                names = [None if at == found.column else n for at, n in enumerate(layout.names)]
                layout = replace(layout, names=names)
                file.seek(start)

    left_out = [
        repr(seen.headings[at]) if seen.headings else str(at + 1)
        for at, name in enumerate(layout.names)
        if name is None and not (request.columns and roles[at] == "skip")
        if any(row[at] for row in seen.rows)
    ]
    notes = [f"column {each} holds text and was left out" for each in left_out]
    x, _, z = (seen.headings[roles.index(axis)] if seen.headings else "" for axis in "xyz")
    return Scan(
        xyz,
        fields,
        unit=columns.unit_of(x),
        height_unit=columns.unit_of(z),
        degrees=columns.is_angle(x),
        notes=tuple(notes),
    )


def look_at(lines: Lines, most: int = _SAMPLE_LINES) -> Preview:
    """Study the next lines, and leave the file at its first row of numbers."""
    request = lines.request
    raw = lines.sample(_SAMPLE_LINES * 8)[: min(most, _SAMPLE_LINES)]
    if any(b"\0" in line for line in raw):
        cure = "save it as UTF-8 text or CSV, or give it the extension of its real format"
        raise request.error("it is not plain text: it may be binary, or UTF-16", cure)
    text = [line.decode(errors="replace") for line in raw]
    dialect = sniff(text)
    if dialect is None:
        raise request.error("no rows of three numbers were found", "save X, Y and Z as columns")
    cells = [[] if is_comment(each) else dialect.split(each) for each in text]
    counts = [sum(map(dialect.is_number, row)) for row in cells]
    rows = [row for row, count in zip(cells, counts, strict=True) if count >= 3]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    named = sum(not dialect.is_number(row[0]) for row in rows) > len(rows) / 2
    if named and rows[0][0] in ("v", "vertex", "facet"):
        raise request.error("it is a mesh", "give it the extension .obj or .stl")
    # A damaged first row must count as a row, or it would be dropped as a title.
    first = next(
        at
        for at, (row, count) in enumerate(zip(cells, counts, strict=True))
        if (count >= 2 and (dialect.is_number(row[0]) or count == len(row) - 1 == width - 1))
        or (count >= 3 and (named or len(row) == width))
    )
    rows = [row for row in cells[first:] if any(row)]
    if any(not dialect.is_number(cell) for row in rows for cell in row[width:]):
        width += not any(row[width : width + 1] and dialect.is_number(row[width]) for row in rows)
    lines.file.seek(lines.start + sum(map(len, raw[:first])))

    headings, heading_at, doubt = _headings(text[:first], dialect, width)
    width = max(width, len(headings))
    rows = [(row + [""] * width)[:width] for row in rows]
    values = np.array([[dialect.number(cell) for cell in row] for row in rows])
    numbers = np.sum([[dialect.is_number(cell) for cell in row] for row in rows], axis=0)
    numeric = numbers > np.sum([[bool(cell) for cell in row] for row in rows], axis=0) / 2
    _check_spelling(request, dialect, rows, numeric, bool(headings))
    heading_line = raw[heading_at].strip() if headings else b""
    return Preview(dialect, headings, rows, values, numeric, heading_line, doubt)


def _headings(above: list[str], dialect: Dialect, width: int) -> tuple[list[str], int, str | None]:
    """The headings among the lines above the rows, their line, and any doubt about them."""
    unknown, doubt = None, None
    for at in reversed(range(len(above))):
        line = uncommented(above[at])
        cells = dialect.split(line)
        loose = re.findall(r"[^\s,;|(\[]+(?: ?[(\[][^)\]]*[)\]])?", line)
        for split in (loose, cells) if dialect.delimiter == " " else (cells, loose):
            axes = [found[0] for found in map(columns.axis_of, split) if found]
            delimited = split is cells and dialect.delimiter != " "
            if len(axes) >= 2 and (len(split) == width or (delimited and len(split) >= 3)):
                return split + [""] * (width - len(split)), at, None
            if len(axes) >= 3 and axes[:3] != ["x", "y", "z"]:
                doubt = "its headings do not line up with its columns"
        if dialect.delimiter != " " and len(cells) == width and sum(map(bool, cells)) >= 3:
            unknown = unknown or (cells, at, None)
    return unknown or ([], 0, doubt)


def _check_spelling(
    request: Request, dialect: Dialect, rows: list[list[str]], numeric: np.ndarray, headed: bool
) -> None:
    """Refuse numbers that would be misread: 1,234 among whole numbers, or a mix of spellings."""
    cure = "save the numbers with one decimal mark and no thousands separators"
    cells = [cell for row in rows for cell, read in zip(row, numeric, strict=True) if read]
    marked = [cell for cell in cells if dialect.decimal in cell]
    could_group = dialect.decimal == "," or dialect.delimiter == ";"
    if could_group and marked and all(re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", c) for c in marked):
        for column in zip(*rows, strict=True):
            plain = [cell for cell in column if re.fullmatch(r"-?\d{1,3}", cell)]
            if plain and any(dialect.decimal in cell for cell in column):
                raise request.error(f"{marked[0]} could be a decimal or thousands", cure)
    for column, read in zip(zip(*rows, strict=True), numeric, strict=True):
        if not read and not headed and all(re.fullmatch(r"-?\d*[.,]\d+", c) for c in column):
            raise request.error(f"{column[0]} is not spelled like the other numbers", cure)


def choose_roles(request: Request, seen: Preview) -> list[str]:
    width = len(seen.numeric)
    if request.columns is None:
        try:
            return seen.roles()
        except columns.Ambiguous as doubt:
            cause = doubt.cause
    else:
        roles = [each.lower() if each.lower() in "xyz" else each for each in request.columns]
        if len(roles) <= width and all(roles.count(axis) == 1 for axis in "xyz"):
            return roles + ["keep" if each else "skip" for each in seen.numeric[len(roles) :]]
        cause = f"it has {width} columns, and x, y and z must each be one of them"
    raise ColumnsError(
        f"{request.path.name}: {cause}; say what each column holds, "
        f"as in --columns {','.join(seen.suggestion)}",
        seen.rows[:_PREVIEW_ROWS],
        seen.headings,
        seen.suggestion,
    )


def layout_for(seen: Preview, roles: Sequence[str]) -> Layout:
    names: list[str | None] = []
    types = {}
    for at, role in enumerate(roles):
        if role in ("x", "y", "z", "skip"):
            names.append(None if role == "skip" else role)
            continue
        own = seen.headings[at] if seen.headings else ""
        name = (own or f"column_{at + 1}") if role == "keep" else role
        names.append(name := unused(name, {"x", "y", "z", *filter(None, names)}))
        cells = [row[at] for row in seen.rows]
        if all(re.fullmatch(r"[-+]?\d{1,20}", cell) for cell in cells):
            wide = max(map(len, cells)) > 15
            signed = any(cell.startswith("-") for cell in cells)
            types[name] = np.dtype(("i8" if signed else "u8") if wide else "u1")
    needed = ("x", "y", "z", "red", "green", "blue", "intensity")
    optional = frozenset(at for at, role in enumerate(roles) if role not in needed)
    return Layout(names, types, seen.dialect, optional, seen.heading_line)
