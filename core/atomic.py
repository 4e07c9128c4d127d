"""Writing a file whole or not at all."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from scanmend.core.errors import WriteError

_CAUSES = {
    errno.ENOSPC: "the disk is full; free some space or choose another disk",
    errno.EDQUOT: "your disk quota is used up; free some space or choose another disk",
    errno.EFBIG: "the file is too large for this disk; choose another disk",
    errno.EROFS: "the disk is read-only; choose another folder",
    errno.EACCES: "it is read-only or open in another program; choose another name or folder",
    errno.ENOENT: "its folder does not exist; create the folder or choose another",
}


def check_destination(path: Path, inputs: Iterable[Path | None] = ()) -> None:
    """Raise `WriteError` now, before long work, if `path` is one of `inputs` or is unwritable."""
    with _explained(path):
        if path.exists():
            if any(each and each.exists() and path.samefile(each) for each in inputs):
                raise WriteError(f"{path}: this is an input file; choose another name")
            if not path.is_file():
                raise WriteError(f"{path}: this is a folder or a device; give a file name")
            if not os.access(path, os.W_OK):
                raise WriteError(f"{path}: the file is read-only; choose another name")
        trial = _beside(path.resolve())
        trial.touch(exist_ok=False)
        trial.unlink()


@contextmanager
def replacing(path: Path, inputs: Iterable[Path | None] = ()) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which becomes `path` if the block succeeds.

    A failure or a cancellation leaves `path` as it was. `OSError` becomes `WriteError`.

        with replacing(report, inputs=[scan.source]) as temporary:
            temporary.write_text(html, "utf-8")
    """
    check_destination(path, inputs)
    target = path.resolve()
    temporary = _beside(target).with_suffix(path.suffix or ".tmp")
    try:
        with _explained(path):
            yield temporary
            if target.exists():
                # The old file must outlive a power cut until the new one is on the disk.
                with temporary.open("rb+") as file:
                    os.fsync(file.fileno())
                shutil.copymode(target, temporary)
            temporary.replace(target)
    finally:
        with suppress(OSError):
            temporary.unlink()


def _beside(path: Path) -> Path:
    return path.with_name(f".scanmend-{os.urandom(6).hex()}.tmp")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = _CAUSES.get(error.errno or 0, error.strerror or str(error))
        raise WriteError(f"{path}: cannot be written: {cause}") from error
