"""A text file as blocks of whole lines."""

import codecs
import io
import re
from typing import BinaryIO

import numpy as np

from scanmend.core.errors import ReadError
from scanmend.core.io.request import Request

_BLOCK = 1 << 23
_LONGEST_LINE = 1 << 16


class Lines:
    """Reads on from the file's position, and keeps no buffer of its own."""

    def __init__(self, request: Request, file: BinaryIO) -> None:
        self.request, self.file = request, file
        self.start = file.tell()
        """Where the latest block began."""
        self._size = file.seek(0, io.SEEK_END)
        file.seek(self.start)
        sample = file.read(_LONGEST_LINE)
        # By the first line alone, since binary data may follow a header.
        first = re.search(rb"\r*\n|\r", sample)
        self.ending = first[0][-1:] if first else b"\n"
        file.seek(self.start + 3 * sample.startswith(codecs.BOM_UTF8))

    @property
    def at_end(self) -> bool:
        return self.file.tell() >= self._size

    def take(self, most: int | None = None) -> bytes:
        """Up to `most` lines, fewer if they are many; empty at the end of the file."""
        self.start = self.file.tell()
        size = _BLOCK if most is None else min(_BLOCK, most * 128)
        if most is None and self.start + size < self._size:
            # Reading just up to a line's end saves copying the block to cut it there.
            tail = min(size, _LONGEST_LINE)
            self.file.seek(self.start + size - tail)
            size -= tail - 1 - self.file.read(tail).rfind(self.ending)
            self.file.seek(self.start)
        block = self.file.read(size)
        if not self.at_end and self.ending not in block:
            block += self.file.read(_LONGEST_LINE)
            if not self.at_end and self.ending not in block:
                raise self.error("is too long to be text", "check the file's format")
        end = len(block) if self.at_end else block.rfind(self.ending) + 1
        if most is not None:
            ends = np.frombuffer(block, np.uint8) == self.ending[0]
            if np.count_nonzero(ends) >= most:
                end = int(np.flatnonzero(ends)[most - 1]) + 1
        self.file.seek(self.start + end)
        return block[:end]

    def words(self) -> list[str]:
        """The next line that has any; empty at the end of the file."""
        while line := self.take(1):
            if words := line.decode(errors="replace").replace("\x1a", " ").split():
                return words
        return []

    def peek(self) -> list[str]:
        """What `words` would give."""
        words = self.words()
        self.file.seek(self.start)
        return words

    def sample(self, most: int) -> list[bytes]:
        """The next lines, with their endings, left unread."""
        block = self.take(most)
        self.file.seek(self.start)
        return block.splitlines(keepends=True)

    def error(
        self, cause: str, cure: str = "correct or remove that line", row: int = 0
    ) -> ReadError:
        """An error about line `row` of the latest block."""
        self.file.seek(0)
        for start in range(0, self.start, _BLOCK):
            row += self.file.read(min(_BLOCK, self.start - start)).count(self.ending)
        return self.request.error(f"line {row + 1:,} {cause}", cure)
