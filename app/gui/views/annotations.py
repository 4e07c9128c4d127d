"""What both views draw over the points: facades, stations, the box, measurements, the cursor."""

import numpy as np

from scanmend.app.gui.model import inks, siting, wording
from scanmend.app.gui.model.session import Session
from scanmend.app.gui.views.pen import Pen

_WHITE = (255, 255, 255)
_LEFT_OUT = (150, 150, 150)
_MOST_NUMBERED = 30


def annotate_site(session: Session, pen: Pen, in_plan: bool = False) -> None:
    """For a view of the whole site."""
    facades = session.work.facades
    for index, facade in enumerate(facades if session.look.facades else ()):
        chosen = index == session.facade
        ink = _LEFT_OUT if facade.left_out else inks.FACADE
        pen.line(facade.outline(), ink, 2.5 if chosen and in_plan else 1.5 if chosen else 0.7)
        middle = np.array([[facade.width / 2, 0, facade.top]])
        if in_plan:
            # A tick on the outer side.
            foot, outside = pen.pixels(facade.to_local(np.vstack([middle, middle - [0, 1, 0]])))
            tip = middle - [0, 14 / np.linalg.norm(outside - foot), 0]
            pen.line(facade.to_local(np.vstack([middle, tip])), ink)
        if len(facades) > 1 and (chosen or (in_plan and len(facades) <= _MOST_NUMBERED)):
            pen.label(facade.to_local(middle), str(index + 1), _WHITE)
    for number, station in enumerate(session.work.site.stations if session.look.stations else ()):
        pen.dot(station, inks.BOX, 5)
        pen.label(station, f"Station {number + 1}", _WHITE)


def annotate_work(session: Session, pen: Pen, handles: bool) -> None:
    """For any view."""
    if session.box:
        for edge in siting.box_edges(session.box):
            pen.line(edge, inks.BOX, 1)
        for handle in siting.box_handles(session.box) if handles else ():
            pen.dot(handle, inks.BOX, 5)
    for measurement in () if session.comparing else session.work.measurements:
        ends = np.array([measurement.start.xyz, measurement.end.xyz])
        ink = inks.ADDED if measurement.rests_on_added else inks.MEASURING
        pen.line(ends, ink, dashed=measurement.rests_on_added)
        for spot in (measurement.start, measurement.end):
            pen.dot(spot.xyz, inks.ADDED if spot.added else inks.MEASURING, 3)
        pen.label(ends.mean(0), wording.distance(measurement), ink)
    if session.anchor:
        pen.dot(session.anchor.xyz, inks.MEASURING, 3)
        if session.cursor:
            pen.line([session.anchor.xyz, session.cursor.xyz], inks.MEASURING, 1)
    if session.cursor:
        pen.dot(session.cursor.xyz, _WHITE, 6, hollow=True)
