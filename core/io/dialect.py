"""How a text file separates its cells and spells its numbers."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

_COMMENT = re.compile(r"\s*(?:#(?![A-Z/0]+[!?]|N/A)|//|%|!)+")
"""A spreadsheet's #DIV/0! is a bad cell, not a comment."""
_THOUSANDS = ".,'’ \u00a0\u202f"


@dataclass(frozen=True)
class Dialect:
    delimiter: str = " "
    """A space stands for any run of spaces and tabs."""
    decimal: str = "."
    thousands: str = ""

    @cached_property
    def _number(self) -> re.Pattern[str]:
        grouped = rf"[1-9]\d{{0,2}}(?:[{self.thousands}]\d{{3}})+|" if self.thousands else ""
        fraction = r"\.\d*" if self.decimal == "." else r",\d+"
        finite = rf"(?:(?:{grouped}\d+)(?:{fraction})?|[{self.decimal}]\d+)(?:e[-+]?\d+)?"
        return re.compile(rf"[-+−]?(?:{finite}|nan|inf|infinity)", re.IGNORECASE | re.ASCII)

    def split(self, line: str) -> list[str]:
        line = line.rstrip("\r\n\x1a")
        if self.delimiter == " ":
            line = " ".join(line.split())
        try:
            cells = next(csv.reader([line], delimiter=self.delimiter, skipinitialspace=True), [])
        except csv.Error:
            cells = [line]
        return [cell.strip() for cell in cells]

    def is_number(self, cell: str) -> bool:
        return self._number.fullmatch(cell) is not None

    def number(self, cell: str) -> float:
        """NaN for what is not one."""
        if not self.is_number(cell):
            return float("nan")
        return float(cell.replace(self.thousands, "").replace(",", ".").replace("−", "-"))


def is_comment(line: str) -> bool:
    return _COMMENT.match(line) is not None


def uncommented(line: str) -> str:
    mark = _COMMENT.match(line)
    return line[mark.end() :].lstrip() if mark else line


def sniff(lines: Sequence[str]) -> Dialect | None:
    """The plainest dialect that finds the most numbers in rows of three or more."""
    lines = [line for line in lines if line.strip() and not is_comment(line)]
    lines = lines[:: max(1, len(lines) // 100)]
    scores = {}
    for delimiter in ";,|\t ":
        rows = [row for row in map(Dialect(delimiter).split, lines) if len(row) > 2]
        for dialect in _spellings(delimiter, [cell for row in rows for cell in row]):
            counts = [sum(map(dialect.is_number, row)) for row in rows]
            scores[dialect] = sum(count >= 3 for count in counts), sum(counts)
    most_rows = max(rows_found for rows_found, _ in scores.values())
    if not most_rows:
        return None
    # The wrong delimiter finds numbers too, as a space does in "691 234,5", so the first that
    # serves most rows is taken, and only the spelling goes by the count of numbers.
    delimiter = next(each.delimiter for each in scores if scores[each][0] > most_rows / 2)
    return max((each for each in scores if each.delimiter == delimiter), key=scores.__getitem__)


def _spellings(delimiter: str, cells: list[str]) -> list[Dialect]:
    """Thousands separators are tried only where some cell is a number in no other way."""
    plain = [Dialect(delimiter, decimal) for decimal in ".,"]
    odd = [cell for cell in cells if not any(each.is_number(cell) for each in plain)]
    grouped = [Dialect(delimiter, a, b) for a in ".," for b in _THOUSANDS if a != b and odd]
    return plain + [each for each in grouped if any(map(each.is_number, odd))]
