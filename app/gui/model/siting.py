"""Editing the site: its facades, its stations, the box and the working copy."""

import itertools
from dataclasses import replace
from functools import partial

import numpy as np

from scanmend.app.gui.model import framing, tasks
from scanmend.app.gui.model.scene import SIDES
from scanmend.app.gui.model.session import Session
from scanmend.core.facade.frame import Facade
from scanmend.core.repair import Mode
from scanmend.core.review.prepared import Prepared, prepare
from scanmend.core.review.work import Work
from scanmend.core.site.working import Box, WorkingCopy
from scanmend.core.turns import turn_about_z

SCANNER_HEIGHT = 1.6
"""Metres above the ground at which a station that the user places stands."""
_THINNEST_BOX = 0.01
_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_FACES = np.vstack([-np.eye(3), np.eye(3)]) / 2


def change_facade(session: Session, label: str, facade: Facade) -> None:
    if facade.footprint != session.work.facades[session.facade].footprint:
        session.viewports.pop(session.facade, None)
    session.edit(label, partial(Work.with_facade, index=session.facade, facade=facade))


def flip_facade(session: Session) -> None:
    change_facade(session, "Flip Facade", session.work.facades[session.facade].flipped())


def leave_out(session: Session, index: int, left_out: bool) -> None:
    label = "Leave Facade Out" if left_out else "Include Facade"
    session.record(label, session.work.leaving_out(index, left_out))


def add_facade(session: Session, line: np.ndarray) -> None:
    def done(facade: Facade) -> None:
        work = session.work if session.work.facades else session.work.repaired((), 0.0)
        session.record("Add Facade", work.with_facade(len(work.facades), facade))
        framing.choose_facade(session, len(work.facades))

    given = session.work.site, line
    session.jobs.start("files", tasks.find_wall, *given, done=done, title="Fitting the wall")


def add_station(session: Session, place: np.ndarray) -> None:
    """At a place in the plan, on a tripod over the lowest points near it."""
    prepared = session.work.prepared
    nearest = np.argsort(np.linalg.norm(prepared.spread[:, :2] - place, axis=1))[:200]
    height = prepared.spread[nearest, 2].min() + SCANNER_HEIGHT
    x, y, z = prepared.site.frame.to_world(np.array([[*place, height]]))[0].tolist()
    stations = (*prepared.working.stations, (x, y, z))
    rework(session, "Place Station", replace(prepared.working, stations=stations))


def clear_stations(session: Session) -> None:
    rework(session, "Remove Stations", replace(session.work.prepared.working, stations=()))


def crop(session: Session, lift: bool) -> None:
    working = replace(session.work.prepared.working, box=session.box, lift=lift)
    resurvey(session, "Lift Object" if lift else "Crop", "object" if lift else "auto", working)


def uncrop(session: Session) -> None:
    working = replace(session.work.prepared.working, box=None, lift=False)
    resurvey(session, "Whole Site", "auto", working)


def rework(session: Session, label: str, working: WorkingCopy) -> None:
    """Change the working copy, keeping the facades and the repair."""

    def done(prepared: Prepared) -> None:
        session.record(label, replace(session.work, prepared=prepared))

    work = session.work
    given = session.scan, work.prepared.mode, working, work.facades
    session.jobs.start("files", prepare, *given, done=done, title="Updating", key="survey")


def resurvey(session: Session, label: str, mode: Mode, working: WorkingCopy) -> None:
    """Look for facades afresh, which starts the repair afresh too."""

    def done(prepared: Prepared) -> None:
        session.viewports, session.camera, session.box, session.tool = {}, None, None, "navigate"
        session.facade, session.plan, session.section = 0, False, None
        session.record(label, replace(Work.of(prepared), measurements=session.work.measurements))

    given = session.scan, mode, working
    session.jobs.start("files", prepare, *given, done=done, title="Surveying", key="survey")


def enclose_site(session: Session) -> None:
    """With a box that is square to the chosen facade."""
    prepared, heading = session.work.prepared, float(np.radians(framing.heading(session)))
    margin = 0.02 * np.ptp(prepared.spread, axis=0).max()
    session.box = _box_around(
        np.vstack([prepared.spread - margin, prepared.spread + margin]), heading
    )
    session.restyle(clipped=True)


def box_from_rectangle(session: Session, corners: np.ndarray) -> Box:
    """Through the whole site, from a rectangle drawn on the panel's sheet."""
    spread = session.work.prepared.spread
    margin = 0.05 * np.ptp(spread, axis=0).max()

    def through(depth: np.ndarray) -> np.ndarray:
        depths = depth.min() - margin, depth.max() + margin
        return np.array([[x, y, z] for x, z in corners for y in depths])

    if session.sheet is None:
        axes = SIDES[session.panel_side]
        return _box_around(through(spread @ axes[1]) @ axes, 0.0)
    facade = session.work.facades[session.sheet]
    wall = through(facade.to_wall(spread)[:, 1])
    heading = np.radians(framing.heading(session, corners[:, 0].mean()))
    return _box_around(facade.to_local(wall), float(heading))


def box_edges(box: Box) -> list[np.ndarray]:
    corners = _CORNERS * box.size @ box.axes + box.centre
    pairs = itertools.combinations(range(8), 2)
    return [corners[[a, b]] for a, b in pairs if (a ^ b).bit_count() == 1]


def box_handles(box: Box) -> np.ndarray:
    """(6, 3) the centres of its faces: the three low ones, then the three high ones."""
    return _FACES * box.size @ box.axes + box.centre


def with_face_moved(box: Box, face: int, outwards: float) -> Box:
    size = np.array(box.size)
    outwards = max(outwards, _THINNEST_BOX - size[face % 3])
    size[face % 3] += outwards
    centre = box.centre + outwards * _FACES[face] @ box.axes
    return Box(tuple(centre.tolist()), tuple(size.tolist()), box.heading)


def _box_around(xyz: np.ndarray, heading: float) -> Box:
    axes = turn_about_z(heading)
    turned = xyz @ axes.T
    centre = (turned.min(0) + turned.max(0)) / 2 @ axes
    return Box(tuple(centre.tolist()), tuple(np.ptp(turned, axis=0).tolist()), heading)
