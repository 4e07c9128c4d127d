"""Which column of a text file is which: by its heading, or else by its values."""

import re
from collections.abc import Sequence

import numpy as np

from scanmend.core.units import UNITS

_AXIS_WORDS = (
    {"x": "x", "y": "y", "z": "z"},
    {
        "x": "east(ings?)?|rechts(wert)?|ost(wert)?|este?",
        "y": "north(ings?)?|hoch(wert)?|nord(wert)?|norte",
        "z": "height|elev(ation)?|alt(itude)?|level|rl|h.{1,2}he|cota|hauteur",
    },
    {"x": "e", "y": "n", "z": "h"},
    {"x": "lon(g(itude)?)?|lng", "y": "lat(itude)?"},
)
"""Patterns by axis, the most telling first."""
_ANGLES = 3
_UNIT_WORDS = {
    "m": "m|met(er|re)s?",
    "cm": "cm",
    "mm": "mm",
    "ft": "ft|feet|foot",
    "us-ft": "usft|ftus|sft",
    "in": "in|inch(es)?",
}
_FILLER = "coord(inate)?s?|pos(ition)?|points?|cartesian|local|grid|utm|deg(rees)?|value"


class Ambiguous(Exception):
    """Why the columns cannot be told, and the likeliest roles."""

    def __init__(self, cause: str, roles: list[str]) -> None:
        self.cause, self.roles = cause, roles


def axis_of(heading: str) -> tuple[str, float] | None:
    """The axis that a heading names, and its rank: the lowest is the most telling."""
    words = [
        word for word in _words(heading) if not re.fullmatch(_FILLER, word) and not _unit(word)
    ]
    matches = [
        (axis, rank)
        for word in words
        for rank, patterns in enumerate(_AXIS_WORDS)
        for axis, pattern in patterns.items()
        if re.fullmatch(pattern, word)
    ]
    if not words or len(matches) < len(words):
        return None
    # In "X (Northing)" the word decides: surveyors' X points north in much of the world.
    axis, rank = max(matches, key=lambda match: match[1] in (1, _ANGLES))
    return axis, rank + 0.5 * (len(_words(heading)) > 1)


def is_angle(heading: str) -> bool:
    found = axis_of(heading)
    return found is not None and found[1] >= _ANGLES


def unit_of(heading: str) -> float | None:
    """Metres per unit, from a heading such as "Easting (ft)"."""
    return next(filter(None, map(_unit, _words(heading))), None)


def _words(heading: str) -> list[str]:
    heading = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower()
    heading = re.sub(r"us[ -]?(survey )?f(ee|oo)?t|ft[ -]?us", "usft", heading)
    return re.findall(r"(?:[^\W_]|\ufffd)+", heading)


def _unit(word: str) -> float | None:
    units = (UNITS[name] for name, pattern in _UNIT_WORDS.items() if re.fullmatch(pattern, word))
    return next(units, None)


def by_headings(headings: Sequence[str], values: np.ndarray, numeric: np.ndarray) -> list[str]:
    """A role for each column. Colour and intensity are kept, and found later by their names."""
    roles = ["keep" if each else "skip" for each in numeric]
    found = [axis_of(heading) for heading in headings]
    for axis in "xyz":
        ranks = {at: each[1] for at, each in enumerate(found) if each and each[0] == axis}
        best = [at for at, rank in ranks.items() if rank == min(ranks.values())]
        if len(best) != 1:
            cause = f"{'several headings' if best else 'no heading'} could mean {axis.upper()}"
            raise Ambiguous(cause, likeliest(values, numeric))
        roles[best[0]] = axis
    return roles


def likeliest(values: np.ndarray, numeric: np.ndarray) -> list[str]:
    try:
        return by_values(values, numeric)
    except Ambiguous as doubt:
        return doubt.roles


def by_values(values: np.ndarray, numeric: np.ndarray) -> list[str]:
    """A role for each column of a sample of rows, (rows, columns), NaN where not a number."""
    roles = ["keep" if each else "skip" for each in numeric]
    places = np.flatnonzero(numeric).tolist()
    values = values[~np.isnan(values[:, places[1:3]]).any(1)]
    whole = ((values == np.rint(values)) | np.isnan(values)).all(0)
    doubt = None
    if len(places) > 3 and whole[places[0]] and len(values):
        steps = np.diff(values[~np.isnan(values[:, places[0]]), places[0]])
        decimals_follow = not whole[places[1:3]].all() and not whole[places[3]]
        counts_up = len(steps) > 1 and (steps > 0).all() and np.median(steps) == 1
        distinct = len(np.unique(values[:, places[0]])) == len(values)
        if counts_up or (decimals_follow and distinct):
            roles[places.pop(0)] = "point_number"
        elif decimals_follow or (distinct and len(steps) > 1 and (steps > 0).all()):
            doubt = f"column {places[0] + 1} could be X or a point number"
    if len(places) < 3:
        raise Ambiguous("fewer than three columns hold numbers", roles)
    if places[2] - places[0] > 2:
        doubt = "text stands between the columns of numbers"
    for axis in "xyz":
        roles[places.pop(0)] = axis

    normals = [run for run in _runs(places) if _are_normals(values[:, run])]
    for at, name in zip(normals[0] if normals else (), ("nx", "ny", "nz"), strict=False):
        roles[at] = name
        places.remove(at)
    colours = _colour_runs(values, whole, places)
    if len(colours) > 1:
        starts = " or ".join(str(run[0] + 1) for run in colours)
        doubt = doubt or f"red, green and blue could start at column {starts}"
    for at, name in zip(colours[-1] if colours else (), ("red", "green", "blue"), strict=False):
        roles[at] = name
        places.remove(at)
    if len(places) == 1:
        roles[places[0]] = (
            "alpha" if colours and (values[:, places[0]] == 255).all() else "intensity"
        )
    if doubt:
        raise Ambiguous(doubt, roles)
    return roles


def _runs(places: list[int]) -> list[list[int]]:
    return [[at, at + 1, at + 2] for at in places if at + 1 in places and at + 2 in places]


def _are_normals(values: np.ndarray) -> bool:
    with np.errstate(over="ignore"):
        lengths = np.linalg.norm(values, axis=1)
    lengths = lengths[lengths > 0]
    return len(lengths) > 0 and bool((np.abs(lengths - 1) < 0.02).all())


def _colour_runs(values: np.ndarray, whole: np.ndarray, places: list[int]) -> list[list[int]]:
    """The runs of three columns that could be a colour, at the likeliest depth."""
    low = np.fmin.reduce(values, initial=0)
    high = np.fmax.reduce(values, initial=0)
    for fits in (whole & (high <= 255), whole & (high <= 65535), ~whole & (high <= 1)):
        runs = [run for run in _runs(places) if (fits & (low >= 0))[run].all()]
        if len(runs) == 2 and (values[:, runs[1][2]] == 255).all():
            return runs[:1]
        if runs:
            return runs
    return []
