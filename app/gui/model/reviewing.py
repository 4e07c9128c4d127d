"""Deciding on holes, and measuring."""

from dataclasses import replace

from scanmend.app.gui.model import framing
from scanmend.app.gui.model.scene import colourings_for
from scanmend.app.gui.model.session import Session
from scanmend.core.review.listing import Entry
from scanmend.core.review.measure import Measurement, Spot
from scanmend.core.review.work import REJECTED

_ORDERS = {
    "hole": lambda entry: entry.holes[0],
    "area": lambda entry: entry.area,
    "confidence": lambda entry: entry.confidence,
    "source": lambda entry: entry.source,
}
SORT_KEYS = tuple(_ORDERS)


def listed(session: Session) -> list[Entry]:
    """The rows of the table in its order. Small gaps and doubtful holes stay at the end."""
    key, descending = session.order
    rows = sorted(session.entries, key=_ORDERS[key], reverse=descending)
    return sorted(rows, key=lambda entry: (entry.doubtful, entry.small))


def step(session: Session, by: int) -> None:
    rows = listed(session)
    at = rows.index(session.selected) + by if session.selected else min(by, 0)
    framing.choose_hole(session, rows[at % len(rows)])


def decide(session: Session, accept: bool | None) -> None:
    """Accept or reject the selected hole and go on to the next open one; None takes it back."""
    entry, rows = session.selected, listed(session)
    assert entry is not None
    label = {True: "Accept", False: "Reject", None: "Reopen"}[accept]
    threshold = {True: entry.threshold, False: REJECTED, None: None}[accept]
    session.record(label, session.work.decided(entry.holes, threshold))
    at = rows.index(entry)
    # The listing catches up a moment later, and keys can be quicker than that.
    decided = session.work.decisions
    later = [e for e in rows[at + 1 :] + rows[:at] if not e.doubtful and e.holes[0] not in decided]
    if later and accept is not None:
        framing.choose_hole(session, later[0])


def accept_rest(session: Session) -> None:
    work = session.work
    for entry in session.entries:
        if entry.status == "open":
            work = work.decided(entry.holes, entry.threshold)
    session.record("Accept the Rest", work)


def set_threshold(session: Session, threshold: float) -> None:
    session.record("Threshold", replace(session.work, threshold=threshold), continues=True)


def click(session: Session, spot: Spot | None, hole: int | None) -> None:
    """A click on a view: one end of a measurement, or else the choice of a hole."""
    if session.tool != "measure":
        chosen = next((entry for entry in session.entries if hole in entry.holes), None)
        session.set(selection=chosen.key if chosen and not session.comparing else None)
    elif spot is None:
        session.say("There is no point there to measure from.", "caution")
    elif session.anchor is None or session.anchor == spot:
        session.set(anchor=spot)
    else:
        made = (*session.work.measurements, Measurement(session.anchor, spot))
        session.anchor, session.measurement = None, -1
        session.record("Measure", replace(session.work, measurements=made))


def toggle_deviation(session: Session) -> None:
    shown = session.look.in_panel == "deviation"
    colouring = colourings_for(session.work)[0] if shown else "deviation"
    session.restyle(in_3d=colouring, in_panel=colouring)


def chosen_measurement(session: Session) -> int:
    """The one that the user chose in the list, or else the latest."""
    count = len(session.work.measurements)
    return session.measurement if 0 <= session.measurement < count else count - 1


def remove_measurement(session: Session) -> None:
    made, index = session.work.measurements, chosen_measurement(session)
    kept = made[:index] + made[index + 1 :]
    session.record("Remove Measurement", replace(session.work, measurements=kept))
