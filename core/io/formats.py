"""The table of formats. A format's module is imported only when a file needs it."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType

from scanmend.core.errors import ReadError, WriteError


@dataclass(frozen=True)
class Format:
    name: str
    extensions: tuple[str, ...]
    module_name: str
    writer_name: str | None = None
    signatures: tuple[bytes, ...] = ()
    """How every file of the format begins, where that is fixed."""

    @property
    def writable(self) -> bool:
        return self.writer_name is not None

    @property
    def reader(self) -> ModuleType:
        """The module with `read(request) -> Scan`."""
        return import_module(f"{__package__}.{self.module_name}")

    @property
    def writer(self) -> ModuleType:
        """The module with `write(path, export) -> notes`."""
        return import_module(f"{__package__}.{self.writer_name}")


FORMATS = (
    Format("PLY", (".ply",), "ply", "ply_write", (b"ply\n", b"ply\r")),
    Format("LAS", (".las", ".laz"), "las", "las_write", (b"LASF",)),
    Format("E57", (".e57",), "e57", "e57_write", (b"ASTM-E57",)),
    Format("Text", (".xyz", ".csv", ".txt", ".tsv", ".asc"), "text", "text_write"),
    Format("PTS", (".pts",), "pts"),
    Format("PTX", (".ptx",), "ptx"),
    Format("PCD", (".pcd",), "pcd", signatures=(b"# .PCD",)),
    Format("Mesh", (".obj", ".stl", ".off"), "mesh"),
)
"""Every format is readable."""


def format_to_read(path: Path) -> Format:
    """By the file's first bytes where they tell, so that a wrong extension does no harm."""
    with path.open("rb") as file:
        start = file.read(16)
    if not start:
        raise ReadError(f"{path.name}: the file is empty; export or copy it again")
    signed = (each for each in FORMATS if start.startswith(each.signatures))
    found = next(signed, None) or _named(path)
    if found is None:
        known = ", ".join(extension for each in FORMATS for extension in each.extensions)
        raise ReadError(f"{path.name}: not a kind of file that Scanmend reads; use {known}")
    return found


def format_to_write(path: Path) -> Format:
    found = _named(path)
    if found is None or not found.writable:
        known = ", ".join(ending for each in FORMATS if each.writable for ending in each.extensions)
        raise WriteError(f"{path.name}: not a kind of file that Scanmend writes; use {known}")
    return found


def _named(path: Path) -> Format | None:
    return next((each for each in FORMATS if path.suffix.lower() in each.extensions), None)
