"""Gathering a file's points block by block, into the arrays that the scan will keep."""

from collections.abc import Mapping, Sequence
from typing import BinaryIO

import numpy as np

from scanmend.core.io.request import Request

_BLOCK_BYTES = 1 << 19
"""Small enough to stay in the processor's cache while its columns are picked out."""


class Gathered:
    """Room for `expected` points, which grows if more come."""

    def __init__(self, request: Request, expected: int, bytes_per_point: float) -> None:
        request.reserve(expected, bytes_per_point)
        self._request, self._bytes_per_point = request, bytes_per_point
        self.xyz = np.empty((expected, 3))
        self.fields: dict[str, np.ndarray] = {}
        self.count = 0

    def add(self, xyz: np.ndarray | Sequence[np.ndarray], fields: Mapping[str, np.ndarray]) -> None:
        """Append (3, N) coordinates. A field is zero in the blocks that lack it."""
        rows = slice(self.count, self.count + len(xyz[0]))
        if rows.stop > len(self.xyz):
            room = rows.stop + rows.stop // 8
            self._request.reserve(room - len(self.xyz), self._bytes_per_point)
            self._resize(room)
        if isinstance(xyz, np.ndarray) and xyz.T.flags.c_contiguous:
            self.xyz[rows] = xyz.T
        else:
            for axis in range(3):
                self.xyz[rows, axis] = xyz[axis]
        for name, values in fields.items():
            dtype = values.dtype.newbyteorder("=")
            if name not in self.fields:
                self.fields[name] = np.zeros(len(self.xyz), dtype)
            elif not np.can_cast(dtype, self.fields[name].dtype):
                kept = self.fields[name]
                self.fields[name] = kept.astype(np.promote_types(dtype, kept.dtype))
            self.fields[name][rows] = values
        self.count = rows.stop

    def add_named(self, columns: Mapping[str, np.ndarray], axes: Sequence[str]) -> None:
        others = {name: values for name, values in columns.items() if name not in axes}
        self.add([columns[axis] for axis in axes], others)

    def finish(self) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        self._resize(self.count)
        return self.xyz, self.fields

    def _resize(self, count: int) -> None:
        # In place: no view of these arrays outlives a call to `add`.
        self.xyz.resize((count, 3), refcheck=False)
        for values in self.fields.values():
            values.resize(count, refcheck=False)


def gather_records(
    request: Request, file: BinaryIO, dtype: np.dtype, count: int, axes: Sequence[str]
) -> Gathered:
    """Read `count` binary records of a structured type."""
    held = (request.size - file.tell()) // dtype.itemsize
    if held < count:
        raise request.cut_short(count, held)
    gathered = Gathered(request, count, 24 + dtype.itemsize - sum(dtype[a].itemsize for a in axes))
    size = max(1, _BLOCK_BYTES // dtype.itemsize)
    for start in range(0, count, size):
        request.report(start / count)
        rows = np.frombuffer(file.read(min(size, count - start) * dtype.itemsize), dtype)
        gathered.add_named({name: rows[name] for name in dtype.names or ()}, axes)
    return gathered
