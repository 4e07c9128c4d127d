"""What a reader is given, and how it complains."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from scanmend.core.errors import ReadError
from scanmend.core.limits import check_memory
from scanmend.core.progress import Progress

COLUMN_ROLES = ("x", "y", "z", "red", "green", "blue", "intensity", "keep", "skip")
"""What a text column can be. "keep" is a field under its heading; any other word names a field."""


class ColumnsError(ReadError):
    """A text file does not say which column is which. Ask, and read again with `columns=`."""

    def __init__(
        self,
        message: str,
        preview: Sequence[Sequence[str]] = (),
        headings: Sequence[str] = (),
        suggestion: Sequence[str] = (),
    ) -> None:
        super().__init__(message)
        self.preview = [list(row) for row in preview]
        """The first rows, cell by cell."""
        self.headings = list(headings)
        """The file's own headings; empty where it has none."""
        self.suggestion = list(suggestion)
        """The likeliest of `COLUMN_ROLES` for each column."""


@dataclass(frozen=True)
class Request:
    path: Path
    columns: Sequence[str] | None
    progress: Progress

    @cached_property
    def size(self) -> int:
        return self.path.stat().st_size

    def report(self, fraction: float) -> None:
        self.progress(min(fraction, 1.0), f"Reading {self.path.name}")

    def reserve(self, points: int, bytes_per_point: float) -> None:
        check_memory(self.path.name, points, bytes_per_point)

    def error(self, cause: str, cure: str = "export or copy it again") -> ReadError:
        return ReadError(f"{self.path.name}: {cause}; {cure}")

    def no_points(self) -> ReadError:
        return self.error("it holds no points", "check what was selected when it was exported")

    def cut_short(self, claimed: int, held: int) -> ReadError:
        return self.error(f"it is cut short: {claimed:,} points are declared and {held:,} follow")

    @contextmanager
    def parsing(self, kind: str) -> Iterator[None]:
        """Around a library's parser, which may raise anything at a damaged file."""
        try:
            yield
        except (ReadError, MemoryError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # A panic in Rust code is no `Exception`.
            detail = str(error).strip().partition("\n")[0][:120] or type(error).__name__
            raise self.error(f"it is damaged or is not {kind} ({detail})") from error
