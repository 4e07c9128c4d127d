"""Reading PLY.

Vertices are parsed here because no library is both exact and fast: VTK and Open3D drop fields and
round coordinates, plyfile is GPL, and trimesh takes longer to import than a large file to read.
"""

from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from typing import BinaryIO

import numpy as np

from scanmend.core.io import metadata
from scanmend.core.io.fields import find
from scanmend.core.io.gather import Gathered, gather_records
from scanmend.core.io.lines import Lines
from scanmend.core.io.ply_header import Element, PlyHeader, read_header
from scanmend.core.io.request import Request
from scanmend.core.scan import Scan

_BLOCK = 1 << 14


def read(request: Request) -> Scan:
    with request.path.open("rb") as file:
        lines = Lines(request, file)
        header = read_header(lines)
        vertex, axes = _vertex_element(header, request)
        before = header.elements[: header.elements.index(vertex)]
        last = not any(each.count for each in header.elements[len(before) + 1 :])
        if header.byte_order:
            gathered = _binary(request, file, header.byte_order, before, vertex, axes)
            spare = request.size - file.tell() >= max(vertex.dtype("<").itemsize, 4)
        else:
            gathered = _text(lines, before, vertex, axes)
            spare = len(lines.peek()) >= 3
    notes = [f"the list {name!r} on each point was left out" for name in vertex.lists]
    if last and spare:
        notes.append(f"data after the {vertex.count:,} points that it declares was ignored")
    scan = Scan(*gathered.finish(), header=header, notes=tuple(notes))
    scan = metadata.restore(scan, header.description)
    if any(each.name == "face" and each.count for each in header.elements):
        return _with_faces(request, scan)
    return scan


def _vertex_element(header: PlyHeader, request: Request) -> tuple[Element, tuple[str, ...]]:
    for element in sorted(header.elements, key=lambda each: each.name != "vertex"):
        names = list(element.dtype("<").names or ())
        exact = [axis for axis in "xyz" if axis in names]
        if axes := find(exact + names, ("x", "y", "z")):
            return element, axes
    raise request.error("it has no vertices with x, y and z", "export it with coordinates")


def _binary(
    request: Request,
    file: BinaryIO,
    order: str,
    before: list[Element],
    vertex: Element,
    axes: tuple[str, ...],
) -> Gathered:
    for element in before:
        if element.lists:
            for _ in _without_lists(request, file, order, element):
                pass
        else:
            file.seek(
                min(file.tell() + element.count * element.dtype(order).itemsize, request.size)
            )
    dtype = vertex.dtype(order)
    if not vertex.lists:
        return gather_records(request, file, dtype, vertex.count, axes)
    gathered = Gathered(
        request, min(vertex.count, request.size // dtype.itemsize), 12 + dtype.itemsize
    )
    for block in _without_lists(request, file, order, vertex):
        rows = np.frombuffer(block, dtype)
        gathered.add_named({name: rows[name] for name in dtype.names or ()}, axes)
    return gathered


def _without_lists(
    request: Request, file: BinaryIO, order: str, element: Element
) -> Iterator[bytearray]:
    """Blocks of an element's binary records, less their lists. Each record has its own length."""
    steps = [
        (
            np.dtype(kind).itemsize,
            np.dtype(element.lists[name]).itemsize if name in element.lists else 0,
        )
        for name, kind in element.types.items()
    ]
    for start in range(0, element.count, _BLOCK):
        request.report(start / element.count)
        block = bytearray()
        for row in range(start, min(start + _BLOCK, element.count)):
            for size, length_size in steps:
                data = file.read(length_size or size)
                if length_size:
                    length = int.from_bytes(data, "little" if order == "<" else "big")
                    file.seek(min(length * size, request.size), 1)
                else:
                    block += data
                if len(data) < (length_size or size):
                    raise request.cut_short(element.count, row)
            if element.lists and file.tell() > request.size:
                raise request.cut_short(element.count, row)
        yield block


def _text(lines: Lines, before: list[Element], vertex: Element, axes: tuple[str, ...]) -> Gathered:
    from scanmend.core.io.rows import Layout, gather_rows

    for _ in range(sum(element.count for element in before)):
        if not lines.words():
            raise lines.request.cut_short(vertex.count, 0)
    dtype = vertex.dtype("=")
    names = list(dtype.names or ())
    # Coordinates keep every digit of the text, even where the header calls them float.
    layout = Layout(names, {name: dtype[name] for name in names if name not in axes})
    if vertex.lists:
        lines = Lines(lines.request, _text_without_lists(lines, vertex))
    return gather_rows(lines, layout, vertex.count, axes)


def _text_without_lists(lines: Lines, vertex: Element) -> BytesIO:
    text = BytesIO()
    for row in range(vertex.count):
        words, at, kept = lines.words(), 0, []
        if not words:
            raise lines.request.cut_short(vertex.count, row)
        try:
            for name in vertex.types:
                if name in vertex.lists:
                    at += int(words[at])
                else:
                    kept.append(repr(float(words[at])) if not words[at].isdecimal() else words[at])
                at += 1
        except (IndexError, ValueError) as error:
            raise lines.error("does not hold the values that the header lists") from error
        text.write(" ".join(kept).encode() + b"\n")
    text.seek(0)
    return text


def _with_faces(request: Request, scan: Scan) -> Scan:
    from trimesh.exchange.ply import load_ply
    from trimesh.geometry import triangulate_quads

    from scanmend.core.io.surface import with_surface

    try:
        with request.path.open("rb") as file:
            faces = load_ply(file, fix_texture=False, skip_materials=True)["faces"]
        triangles = np.asarray(triangulate_quads(faces), np.int64).reshape(-1, 3)
        if triangles.min() < 0 or triangles.max() >= len(scan):
            raise IndexError
    except Exception:
        note = "its faces could not be read, so only its vertices are used"
        return replace(scan, notes=(*scan.notes, note))
    return with_surface(scan, triangles)
