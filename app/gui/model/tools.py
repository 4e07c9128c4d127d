"""The pointer's tools: what each is called, what it tells the user, and when it can be used."""

from dataclasses import dataclass

from scanmend.app.gui.model.session import CORRECTING, IN_PLAN, Session, Shape, Tool


@dataclass(frozen=True)
class Description:
    title: str
    icon: str
    keys: tuple[str, ...]
    hint: str
    short: str = ""


TOOLS: dict[Tool, Description] = {
    "navigate": Description(
        "Navigate",
        "navigate",
        ("V",),
        "Drag to turn or pan, right-drag to pan, scroll to zoom. Click a fill to select its hole.",
    ),
    "fill": Description(
        "Fill Here",
        "fill",
        ("F",),
        "Paint a gap on the facade, and the chosen method fills it.",
        "Fill",
    ),
    "open": Description(
        "Keep Open", "keep-open", ("O",), "Paint a window or a door, and no repair fills it."
    ),
    "erase": Description(
        "Erase Added Points",
        "erase",
        ("E",),
        "Paint added points away. Measured ones stay.",
        "Erase",
    ),
    "clone": Description(
        "Clone",
        "clone",
        ("C",),
        "Click where to copy from, then paint the gap. Ctrl+click for a new source.",
    ),
    "measure": Description("Measure", "measure", ("M",), "Click two points, in either view."),
    "section": Description("Section", "section", ("S",), "Drag a line in the orthographic panel."),
    "box": Description(
        "Draw a Box",
        "box",
        ("X",),
        "Drag a rectangle in the orthographic panel, then its handles in 3D.",
        "Draw",
    ),
    "wall": Description(
        "Draw a Facade", "facade", (), "Drag a line along the wall in the plan.", "Draw in Plan"
    ),
    "station": Description(
        "Place a Station",
        "station",
        (),
        "Click in the plan where the scanner stood.",
        "Place in Plan",
    ),
}
SHAPES: dict[Shape, str] = {"brush": "1", "rectangle": "2", "lasso": "3"}
"""With their keys."""


def can_use(session: Session, tool: Tool) -> bool:
    if tool not in CORRECTING:
        return True
    facades = session.work.facades
    return bool(facades) and not facades[session.facade].left_out and not session.comparing


def choose_tool(session: Session, tool: Tool) -> None:
    plan = tool in IN_PLAN or (session.plan and tool not in CORRECTING)
    session.set(tool=tool, plan=plan, anchor=None, stamp=None)


def put_tool_down(session: Session) -> None:
    if session.anchor:
        session.set(anchor=None)
    elif session.tool != "navigate":
        choose_tool(session, "navigate")
    else:
        session.set(selection=None)
