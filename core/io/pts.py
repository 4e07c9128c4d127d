"""Reading Leica PTS: blocks of rows, each after a line with its count.

No library reads it exactly: VTK's reader rounds to float32 and drops points.
"""

from scanmend.core.io import text
from scanmend.core.io.lines import Lines
from scanmend.core.io.request import Request
from scanmend.core.io.rows import Layout, read_rows, room_for_rows
from scanmend.core.scan import Scan

_STANDARD = {
    4: ["x", "y", "z", "intensity"],
    7: ["x", "y", "z", "intensity", "red", "green", "blue"],
}


def read(request: Request) -> Scan:
    with request.path.open("rb") as file:
        lines = Lines(request, file)
        if _count(lines.peek()) is None:
            return text.read(request)
        gathered, layouts = None, dict[int, Layout]()
        while words := lines.words():
            count = _count(words)
            if count is None:
                raise lines.error("should start a block with its count", "correct the count above")
            if not count:
                continue
            width = len(lines.peek())
            if not width:
                raise request.cut_short(count, 0)
            if width not in layouts:
                layouts[width] = _layout(lines, count)
            gathered = gathered or room_for_rows(lines, layouts[width])
            for columns in read_rows(lines, layouts[width], count):
                gathered.add_named(columns, "xyz")
    if gathered is None:
        raise request.no_points()
    return Scan(*gathered.finish())


def _count(words: list[str]) -> int | None:
    return (
        int(words[0]) if len(words) == 1 and words[0].isdecimal() and len(words[0]) < 20 else None
    )


def _layout(lines: Lines, count: int) -> Layout:
    start = lines.file.tell()
    seen = text.look_at(lines, count)
    lines.file.seek(start)
    standard = None if lines.request.columns else _STANDARD.get(len(seen.numeric))
    layout = text.layout_for(seen, standard or text.choose_roles(lines.request, seen))
    return Layout(layout.names, layout.types, layout.dialect)
