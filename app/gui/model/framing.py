"""Pointing the views: at everything, at a facade, from a side, or at a hole."""

from dataclasses import replace

import numpy as np

from scanmend.app.gui.model.camera import STANDARD_VIEWS, Camera, Viewport
from scanmend.app.gui.model.scene import SIDES
from scanmend.app.gui.model.session import Session
from scanmend.core.review.listing import Entry, points_of

_AROUND_HOLE = 1.5
"""Metres of wall shown around a hole."""
_STEEPEST_VIEW = 55.0


def heading(session: Session, x: float | None = None) -> float:
    """The azimuth that looks squarely at the chosen facade: at its middle, or at an X on it."""
    if not session.work.facades:
        return 0.0
    facade = session.work.facades[session.facade]
    east, north = facade.inward(np.array([facade.width / 2 if x is None else x]))[0]
    return float(np.degrees(np.arctan2(-east, north)))


def camera(session: Session) -> Camera:
    return session.camera or _from_side(session, Camera(), "Oblique")


def viewport(session: Session) -> Viewport:
    if session.sheet_name in session.viewports:
        return session.viewports[session.sheet_name]
    if session.sheet is None:
        return _from_panel_side(session, session.work.prepared.spread, 1.15)
    facade = session.work.facades[session.sheet]
    corners = np.array([[0, facade.bottom], [facade.width, facade.top]])
    return Viewport.framing(corners, session.size_panel, 1.04)


def fit(session: Session) -> None:
    session.viewports.pop(session.sheet_name, None)
    session.aim(camera(session).framing(session.work.prepared.spread, _aspect(session)))


def look_from(session: Session, side: str) -> None:
    session.aim(_from_side(session, camera(session), side))


def choose_facade(session: Session, index: int) -> None:
    session.set(facade=index, plan=False)
    turn, tilt = STANDARD_VIEWS["Oblique"]
    turned = replace(camera(session), azimuth=heading(session) + turn, elevation=tilt)
    session.aim(turned.framing(session.work.facades[index].outline(), _aspect(session), 1.2))


def choose_hole(session: Session, entry: Entry) -> None:
    """Select a hole, and frame it in both views."""
    work = session.work
    on_facade = {"facade": entry.facade, "plan": False} if work.facades else {}
    session.set(selection=entry.key, **on_facade)
    xyz = points_of(work, entry.holes, kept_only=entry.status in ("open", "accepted"))
    if not len(xyz):
        return
    xyz, looking = xyz[:: 1 + len(xyz) // 5000], camera(session)
    if work.facades:
        wall = work.facades[entry.facade].to_wall(xyz)
        around = np.array([_AROUND_HOLE, 0, _AROUND_HOLE])
        wall = np.vstack([wall - around, wall + around])
        session.viewports[entry.facade] = Viewport.framing(wall[:, ::2], session.size_panel)
        xyz, facing = work.facades[entry.facade].to_local(wall), heading(session, wall[:, 0].mean())
        askew = abs((looking.azimuth - facing + 180) % 360 - 180)
        if max(askew, abs(looking.elevation)) > _STEEPEST_VIEW:
            turn, tilt = STANDARD_VIEWS["Oblique"]
            looking = replace(looking, azimuth=facing + turn, elevation=tilt)
    else:
        session.viewports[session.panel_side] = _from_panel_side(session, xyz, 1.5)
    session.aim(looking.framing(xyz, _aspect(session), 1.08 if work.facades else 1.5))


def _from_side(session: Session, start: Camera, side: str) -> Camera:
    turn, tilt = STANDARD_VIEWS[side]
    turned = replace(start, azimuth=heading(session) + turn, elevation=tilt)
    return turned.framing(session.work.prepared.spread, _aspect(session))


def _from_panel_side(session: Session, xyz: np.ndarray, margin: float) -> Viewport:
    return Viewport.framing(xyz @ SIDES[session.panel_side][::2].T, session.size_panel, margin)


def _aspect(session: Session) -> float:
    return session.size_3d[0] / session.size_3d[1]
