"""The rows that a writer writes: the measured points, then the added ones."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from scanmend.core.errors import WriteError
from scanmend.core.io.added import added_fields
from scanmend.core.io.fields import STATION, holds
from scanmend.core.patch import Patch
from scanmend.core.progress import Progress
from scanmend.core.scan import CONFIDENCE, HOLE_ID, SYNTHETIC, Scan

Block = tuple[np.ndarray, dict[str, np.ndarray]]
"""(N, 3) coordinates, and (N,) values by field name."""


class Export:
    """A scan and its patch as one table, without a copy of the scan."""

    def __init__(
        self, path: Path, scan: Scan, patch: Patch | None, added_only: bool, progress: Progress
    ) -> None:
        self.path, self.scan, self._progress = path, scan, progress
        fields = dict(scan.fields)
        if scan.station_index is not None:
            fields[STATION] = scan.station_index
        if patch is not None or added_only:
            # A measured point is certain, and is in no hole.
            for name, value in (
                (SYNTHETIC, np.uint8(0)),
                (CONFIDENCE, np.float32(1)),
                (HOLE_ID, np.int32(0)),
            ):
                fields.setdefault(name, np.broadcast_to(value, len(scan)))
            for name, dtype in ((CONFIDENCE, np.float32), (HOLE_ID, np.int32)):
                fields[name] = fields[name].astype(
                    np.promote_types(fields[name].dtype, dtype), copy=False
                )
        self.dtypes = {name: values.dtype for name, values in fields.items()}
        rows = scan.synthetic if added_only else slice(None)
        self.parts: list[Block] = [
            (scan.xyz[rows], {name: values[rows] for name, values in fields.items()})
        ]
        if patch is not None and len(patch):
            self.parts.append((patch.xyz, added_fields(scan, patch, fields)))

    def __len__(self) -> int:
        return sum(len(xyz) for xyz, _ in self.parts)

    def blocks(self, size: int, start: int = 0, stop: int | None = None) -> Iterator[Block]:
        """Rows `start` to `stop`, at most `size` at a time, reporting progress."""
        total, first = len(self), 0
        for xyz, fields in self.parts:
            end = min(len(xyz), (total if stop is None else stop) - first)
            for low in range(max(start - first, 0), end, size):
                self._progress((first + low) / total, f"Writing {self.path.name}")
                rows = slice(low, min(low + size, end))
                yield xyz[rows], {name: values[rows] for name, values in fields.items()}
            first += len(xyz)

    def bounds(self) -> np.ndarray:
        """(2, 3); zeros where there are no rows."""
        corners = [
            (self.scan if len(xyz) == len(self.scan) and not index else Scan(xyz)).bounds
            for index, (xyz, _) in enumerate(self.parts)
            if len(xyz)
        ]
        return Scan(np.vstack(corners)).bounds if corners else np.zeros((2, 3))

    def limits(self, name: str) -> tuple[float, float]:
        """The least and the greatest value of a field, NaNs aside."""
        columns = [fields[name] for xyz, fields in self.parts if len(xyz)]
        low = min((np.fmin.reduce(values).item() for values in columns), default=0)
        return low, max((np.fmax.reduce(values).item() for values in columns), default=0)

    def fits(self, name: str, dtype: np.dtype | type) -> bool:
        """Whether the type keeps every value of a field exactly."""
        return all(holds(dtype, fields[name]) for _, fields in self.parts)

    def error(self, cause: str, cure: str) -> WriteError:
        return WriteError(f"{self.path.name}: {cause}; {cure}")

    def failure(self, error: Exception) -> WriteError:
        """For a library that hides the operating system's error behind its own."""
        detail = str(error).partition("\n")[0][:120]
        return self.error(f"cannot be written ({detail})", "check that the disk is not full")


def renaming_notes(names: dict[str, str]) -> list[str]:
    """A note on the fields whose own names, the keys, the format could not take."""
    changed = [f"{old!r} is written as {new!r}" for old, new in names.items() if old != new]
    return [f"the field {', '.join(changed)}"] if changed else []
