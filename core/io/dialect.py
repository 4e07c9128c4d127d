"""How a text file separates its cells and spells its numbers."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

COMMENTS = ("#", "//", "%", "!")
GROUPING = "['’ \u00a0\u202f{}]"
"""What may stand between thousands, given the mark that is not the decimal one."""


@dataclass(frozen=True)
class Dialect:
    delimiter: str = " "
    """A space stands for any run of spaces and tabs."""
    decimal: str = "."
    grouped: bool = False
    """Whether thousands are set apart, as in 691,234.5."""

    @property
    def grouping(self) -> str:
        return GROUPING.format("," if self.decimal == "." else ".")

    @cached_property
    def _number(self) -> re.Pattern[str]:
        whole = rf"[1-9]\d{{0,2}}(?:{self.grouping}\d{{3}})+|\d+" if self.grouped else r"\d+"
        fraction = r"\.\d*" if self.decimal == "." else r",\d+"
        finite = rf"(?:(?:{whole})(?:{fraction})?|[{self.decimal}]\d+)(?:e[-+]?\d+)?"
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
        return float(re.sub(self.grouping, "", cell).replace(",", ".").replace("−", "-"))


def sniff(lines: Sequence[str]) -> Dialect | None:
    """The plainest dialect that finds the most numbers in rows of three or more."""
    lines = [line for line in lines if line.strip() and not line.lstrip().startswith(COMMENTS)]
    lines = lines[:: max(1, len(lines) // 100)]
    scores = {}
    for delimiter in ";,|\t ":
        rows = [Dialect(delimiter).split(line) for line in lines]
        for grouped, decimal in product((False, True), ".,"):
            dialect = Dialect(delimiter, decimal, grouped)
            counts = [sum(map(dialect.is_number, row)) for row in rows if len(row) > 2]
            scores[dialect] = sum(count >= 3 for count in counts), sum(counts)
    most_rows = max(rows_found for rows_found, _ in scores.values())
    if not most_rows:
        return None
    # The wrong delimiter finds numbers too, as a space does in "691 234,5", so the first that
    # serves most rows is taken, and only the spelling goes by the count of numbers.
    delimiter = next(each.delimiter for each in scores if scores[each][0] > most_rows / 2)
    return max((each for each in scores if each.delimiter == delimiter), key=scores.__getitem__)
