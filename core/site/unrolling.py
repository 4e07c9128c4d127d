"""Fitting a curved facade exactly to its wall, so that the wall unrolls flat."""

from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from scanmend.core.facade.frame import CURVE_STEP, Facade, as_footprint, lengths_along
from scanmend.core.site.planes import largest_layer
from scanmend.core.site.surfaces import Lookup

_KNOT_SPACING = 3.0
_ROUNDS = ((0.5, 0.1), (0.5, 0.05), (0.5, 0.02), (1, 0.02), (1, 0.012), (2, 0.012), (3, 0.012))
"""The length of the chords in each, and how far their ends may differ in depth, in metres."""
_STIFFNESS = 300.0
_SEAM_PLAY = 1.5


def fit_curve(rough: Facade, lookup: Lookup) -> Facade:
    """The smooth footprint that runs parallel to the wall's layers, on the largest of them.

    It is fitted to the directions of chords within a layer. A fit to positions would wind from one
    layer to the next wherever the wall steps.
    """
    facade = rough.between(-0.5, rough.width + 0.5)
    near = lookup.around(facade, 1.5)
    points = facade.to_local(near.xyz[near.upright & (np.abs(near.normal[:, 1]) > 0.85)])
    if len(points) < 20:
        return rough
    for chord, tolerance in _ROUNDS:
        facade = _aligned(facade, points, chord, tolerance)
    depth = largest_layer(facade.to_wall(points)[:, 1], np.ones(len(points)))
    x = np.linspace(0, facade.width, len(facade.footprint))
    line = facade.to_local(np.column_stack([x, np.full_like(x, depth), 0 * x]))[:, :2]
    return _once_round(replace(facade, footprint=as_footprint(line)))


def _aligned(facade: Facade, points: np.ndarray, chord: float, tolerance: float) -> Facade:
    from scipy.interpolate import BSpline

    wall = facade.to_wall(points)
    places = wall[:, [0, 2]]
    distance, partner = cKDTree(places).query(places + np.array([chord, 0]))
    start = np.flatnonzero((distance < 0.2) & (wall[:, 0] > 0) & (wall[partner, 0] < facade.width))
    end = partner[start]

    line = np.array(facade.footprint)
    lengths, steps = lengths_along(line), np.diff(line, axis=0)
    middles, headings = (lengths[1:] + lengths[:-1]) / 2, np.unwrap(np.angle(steps @ [1, 1j]))
    spans = int(np.ceil(max(facade.width / _KNOT_SPACING, 2)))
    knots = np.arange(-3, spans + 4) / spans

    def basis(x: np.ndarray) -> np.ndarray:
        return BSpline.design_matrix(np.clip(x / facade.width, 0, 1), knots, 3).toarray()

    first, last = wall[start, 0], wall[end, 0]
    expected = np.interp((first + last) / 2, middles, headings)
    chords = (points[end, :2] - points[start, :2]) @ [1, 1j]
    observed = expected + np.angle(chords * np.exp(-1j * expected))
    # A chord points along the mean of the headings between its ends: Simpson's rule.
    design = (basis(first) + 4 * basis((first + last) / 2) + basis(last)) / 6
    # The line so far counts a little; across a shadow, the curvature carries on evenly.
    own, roughness = basis(middles), np.diff(np.eye(spans + 3), 3, axis=0)
    prior = 0.003 * own.T @ own + _STIFFNESS * tolerance * roughness.T @ roughness
    error = wall[end, 1] - wall[start, 1]
    for _ in range(3):
        weighted = design.T * (chord**2 * np.exp(-0.5 * (error / tolerance) ** 2))
        wanted = weighted @ observed + 0.003 * own.T @ headings
        coefficients = np.linalg.solve(weighted @ design + prior, wanted)
        error = (observed - design @ coefficients) * np.abs(chords)
    fitted = np.r_[0, (np.diff(lengths) * np.exp(1j * own @ coefficients)).cumsum()]
    fitted = np.column_stack([fitted.real, fitted.imag])
    return replace(facade, footprint=as_footprint(fitted + (line - fitted).mean(0)))


def _once_round(facade: Facade) -> Facade:
    """Round a tower, the end is where the start is."""
    lengths = lengths_along(np.array(facade.footprint))[1:]
    turned = np.abs(facade.turns)
    if turned[-1] < 2 * np.pi * (1 - _SEAM_PLAY / facade.width):
        return facade
    full = int(np.searchsorted(np.maximum.accumulate(turned), 2 * np.pi))
    start = np.array([[*facade.footprint[0], 0.0]])
    tail = facade.between(facade.width / 2, lengths[min(full, len(lengths) - 1)] + CURVE_STEP)
    return facade.between(0, facade.width / 2 + tail.to_wall(start)[0, 0])
