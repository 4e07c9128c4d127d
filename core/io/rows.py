"""Rows of numbers, parsed by Arrow's CSV engine: the body of every text format."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from pyarrow import csv

from scanmend.core.io.dialect import Dialect, is_comment
from scanmend.core.io.fields import holds
from scanmend.core.io.gather import Gathered
from scanmend.core.io.lines import Lines

_MISSING = [
    "NA",
    "N/A",
    "n/a",
    "#N/A",
    "null",
    "NULL",
    "1.#QNAN",
    "-1.#QNAN",
    "-1.#IND",
    "-nan(ind)",
]
_DOUBLE = pa.float64()
_WHOLE = (np.uint8, np.uint16, np.int16, np.int32, np.int64)


class NotNumbers(Exception):
    """One of a layout's optional columns turned out to hold text."""

    def __init__(self, column: int) -> None:
        self.column = column


@dataclass(frozen=True)
class Layout:
    names: Sequence[str | None]
    """A name for each column; None for one that is not read."""
    types: Mapping[str, np.dtype]
    """The type to keep a column in, widened if a value needs it. The default is float64."""
    dialect: Dialect = Dialect()  # noqa: RUF009
    optional: frozenset[int] = frozenset()
    heading: bytes = b""
    """A line to skip where it comes again, as in files that were joined."""
    short_misses: bool = False
    """Whether a row that starts 0 0 0 may stop early."""


def read_rows(
    lines: Lines, layout: Layout, count: int | None = None
) -> Iterator[dict[str, np.ndarray]]:
    """Columns by name, a block at a time, of `count` rows or of all that are left."""
    done = 0
    while count is None or done < count:
        block = lines.take(None if count is None else count - done)
        if not block:
            if count is not None:
                raise lines.request.cut_short(count, done)
            return
        lines.request.report(lines.start / lines.request.size)
        _check_last_line(block, lines, layout.dialect)
        table = _parse(block, lines, layout)
        if table is None:
            lines.peek()
            continue
        columns = {name: table[name].to_numpy() for name in table.column_names}
        if all(column.null_count for column in table.columns):
            filled = ~np.all([np.isnan(values) for values in columns.values()], axis=0)
            columns = {name: values[filled] for name, values in columns.items()}
        done += len(table)
        yield {name: _narrowed(values, layout.types.get(name)) for name, values in columns.items()}


def gather_rows(lines: Lines, layout: Layout, count: int | None, axes: Sequence[str]) -> Gathered:
    gathered = room_for_rows(lines, layout, count)
    with ThreadPoolExecutor(1) as beside:  # Each block is stored while the next is parsed.
        storing = beside.submit(lambda: None)
        for columns in read_rows(lines, layout, count):
            storing.result()
            storing = beside.submit(gathered.add_named, columns, axes)
        storing.result()
    return gathered


def room_for_rows(lines: Lines, layout: Layout, most: int | None = None) -> Gathered:
    """Room for the rest of the file, judged by its next lines rather than by what it claims."""
    sample = lines.sample(1000)
    length = max(sum(map(len, sample)) / max(len(sample), 1), 2 * len(layout.names))
    expected = int((lines.request.size - lines.start) / length * 1.05) + 1
    size = sum(layout.types.get(name, np.dtype("f8")).itemsize for name in layout.names if name)
    return Gathered(lines.request, expected if most is None else min(most, expected), size)


def _narrowed(values: np.ndarray, dtype: np.dtype | None) -> np.ndarray:
    if dtype is None:
        return values
    if dtype.kind == "f":
        return values.astype(dtype, copy=False)
    exact = next((each for each in (dtype, *_WHOLE) if holds(each, values)), values.dtype)
    return values.astype(exact, copy=False)


def _parse(block: bytes, lines: Lines, layout: Layout) -> pa.Table | None:
    """The block as it stands if it is tidy, which is fastest; else after more and more care."""
    table = _arrow(block, layout, whole=pa.int32()) if _suits_integers(block, layout) else None
    if table is None:
        table = _arrow(block, layout)
    if table is None and layout.dialect.delimiter == " ":
        table = _arrow(_single_spaced(block), layout)
    if table is None:
        rows = [_tidied(line, layout) for line in block.splitlines()]
        if not any(rows):
            return None
        table = _arrow(b"\n".join(rows), layout)
        if table is None:
            raise _blame(rows, lines, layout)
    return table if len(table) else None


def _suits_integers(block: bytes, layout: Layout) -> bool:
    """Not with an x in the block: Arrow would take "0x10" for the integer 16."""
    types = (dtype for name, dtype in layout.types.items() if name in layout.names)
    has_whole = any(dtype.kind in "iu" for dtype in types)
    return has_whole and b"x" not in block and b"X" not in block


def _arrow(block: bytes, layout: Layout, whole: pa.DataType = _DOUBLE) -> pa.Table | None:
    """Whole numbers parse fastest as such, but are often written "255.0"."""
    dialect = layout.dialect
    names = [name or f"\0{place}" for place, name in enumerate(layout.names)]
    wanted = {name: _arrow_type(layout.types.get(name), whole) for name in layout.names if name}
    try:
        table = csv.read_csv(
            _owned_by_arrow(block),
            csv.ReadOptions(column_names=names),
            csv.ParseOptions(delimiter=dialect.delimiter),
            csv.ConvertOptions(
                column_types=dict.fromkeys(wanted, pa.string()) if dialect.thousands else wanted,
                include_columns=list(wanted),
                decimal_point=dialect.decimal,
                null_values=_MISSING + [""] * (dialect.delimiter != " "),
                strings_can_be_null=True,
            ),
        )
        # An unmatched quote would swallow the rows after it.
        if b'"' in block and len(table) != len([row for row in block.splitlines() if row]):
            return None
        if dialect.thousands:
            return pa.table(
                {name: _ungrouped(table[name], dialect).cast(wanted[name]) for name in wanted}
            )
        return table
    except pa.ArrowInvalid:
        return None


def _owned_by_arrow(block: bytes) -> pa.Buffer:
    """Arrow's threads abort the process if they release Python's memory as Python exits."""
    buffer = pa.allocate_buffer(len(block))
    memoryview(buffer).cast("B")[:] = block
    return buffer


def _arrow_type(dtype: np.dtype | None, whole: pa.DataType) -> pa.DataType:
    if dtype is None or dtype.kind not in "iu":
        return _DOUBLE
    return pa.from_numpy_dtype(dtype) if dtype.itemsize == 8 else whole


def _ungrouped(column: pa.ChunkedArray, dialect: Dialect) -> pa.ChunkedArray:
    from pyarrow import compute

    column = compute.replace_substring_regex(column, rf"[{dialect.thousands}](\d{{3}})\b", r"\1")
    return compute.replace_substring(compute.utf8_trim_whitespace(column), dialect.decimal, ".")


def _single_spaced(block: bytes) -> bytes:
    """Without the spaces and tabs that align columns or trail a line."""
    text = np.frombuffer(b"\n" + block.replace(b"\t", b" ") + b"\n", np.uint8)
    text = text[:-1][(text[:-1] != 32) | (text[1:] > 32)]
    return text[1:][(text[1:] != 32) | (text[:-1] > 32)].tobytes()


def _tidied(raw: bytes, layout: Layout) -> bytes:
    """A row with as many cells as the layout, where only unread ones were missing or spare."""
    dialect, width = layout.dialect, len(layout.names)
    line = raw.decode("utf-8-sig", "replace").replace("−", "-")
    cells = dialect.split(line)
    if not any(cells) or is_comment(line) or raw.strip() == layout.heading:
        return b""
    if layout.short_misses and len(cells) >= 3 and not "".join(cells[:3]).strip("-0."):
        cells += ["0"] * (width - len(cells))
    last_read = max(place for place, name in enumerate(layout.names) if name)
    if last_read < width - 1 or not any(cells[width:]):
        cells = cells[:width]
    needed = (at for at, name in enumerate(layout.names) if name and at not in layout.optional)
    # Between spaces, a missing number cannot be told from the next one.
    if len(cells) > (last_read if dialect.delimiter == " " else max(needed)):
        cells += [""] * (width - len(cells))
    quoted = ('"' + cell.replace('"', "'") + '"' for cell in cells)
    return dialect.delimiter.join(quoted).encode()


def _blame(rows: list[bytes], lines: Lines, layout: Layout) -> Exception:
    """Find the first row that cannot be read, by halving, and say what is wrong with it."""
    low, high = 0, len(rows)
    while high - low > 1:
        middle = (low + high) // 2
        fine = not any(rows[low:middle]) or _arrow(b"\n".join(rows[low:middle]), layout) is not None
        low, high = (middle, high) if fine else (low, middle)
    cells, width = layout.dialect.split(rows[low].decode()), len(layout.names)
    if len(cells) != width:
        last = low == len(rows) - 1 and lines.at_end
        cut = last and len(cells) < width and any(map(layout.dialect.is_number, cells[:2]))
        cause = f"has {len(cells)} value{'s' * (len(cells) != 1)} where {width} are expected"
        if cut:
            return lines.error(f"{cause}: the file is cut short", "export or copy it again", low)
        return lines.error(cause, row=low)
    for place, (name, cell) in enumerate(zip(layout.names, cells, strict=True)):
        alone = Layout([name], layout.types, layout.dialect)
        if name and _arrow(f'"{cell}"'.encode(), alone) is None:
            if place in layout.optional:
                return NotNumbers(place)
            return lines.error(f"has {cell[:40]!r} where {name} should be a number", row=low)
    return lines.error("is not a row of numbers", row=low)


def _check_last_line(block: bytes, lines: Lines, dialect: Dialect) -> None:
    """Refuse a file that stops inside its last number, which would move that point."""
    if block[-1:] not in b"0123456789.":
        return
    rows = [dialect.split(row.decode(errors="replace")) for row in block[-8192:].splitlines()[1:]]
    decimals = [len(row[-1].partition(dialect.decimal)[2]) for row in rows if row]
    if len(decimals) > 30 and len(set(decimals[:-1])) == 1 and decimals[-1] < decimals[0]:
        cause = "stops in the middle of a number: the file is cut short"
        raise lines.error(cause, "export or copy it again", block.count(lines.ending))
