"""HTML in which text stays text: whatever is not `Markup` is escaped."""

from collections.abc import Iterable, Sequence
from html import escape


class Markup(str):
    """HTML that is safe as it stands."""


def tag(name: str, /, *children: object, **attributes: str) -> Markup:
    """An element. Write `class_` for the attribute `class`."""
    opening = "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items())
    if name in ("img", "meta"):
        return Markup(f"<{name}{opening}>")
    inner = "".join(c if isinstance(c, Markup) else escape(str(c)) for c in children)
    return Markup(f"<{name}{opening}>{inner}</{name}>")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Markup:
    head = tag("thead", tag("tr", *(tag("th", heading) for heading in headings)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("div", tag("table", head, body), class_="table")


def facts(pairs: Iterable[tuple[str, object]]) -> Markup:
    return tag("dl", *(part for term, fact in pairs for part in (tag("dt", term), tag("dd", fact))))
