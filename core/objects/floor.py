"""The floor under a scanned object, which is no part of it."""

import numpy as np

from scanmend.core.cloud import Cloud
from scanmend.core.limits import FEWEST_POINTS
from scanmend.core.nearness import touching
from scanmend.core.objects.detail import Detail
from scanmend.core.objects.shell import Shell

_TRIALS = 200
_LEVEL = np.cos(np.radians(25))
_LEAST_SHARE = 0.2
"""Of the scanned area."""
_MOST_BELOW = 0.02
_LEAST_OUTSIDE = 0.45
"""The share of a floor that lies clear of the object in plan. Less makes it the object's foot."""
_TILTED_BREADTH = 2.5
"""How many times as broad as the object a plane must be to pass for a floor when not level."""


def without_floor(cloud: Cloud) -> Detail:
    """The points above the floor; all of them if there is none.

    A floor is a broad plane with everything on one side, which spreads beyond what stands on it.
    A table top has everything on one side too, but underneath.
    """
    shell = Shell.of(cloud.xyz)
    whole, up = Detail(cloud, shell), shell.to_shell[2] / np.linalg.norm(shell.to_shell[2])
    if len(shell.points) < FEWEST_POINTS or not (plane := _broadest_outer_plane(shell, up)):
        return whole
    normal, offset = plane
    heights = whole.points @ normal - offset
    roughness = 1.48 * np.median(np.abs(heights[np.abs(heights) < shell.step]))
    standing = cloud.select(heights > max(4 * roughness, shell.step / 8))
    return Detail(standing, Shell.of(standing.xyz)) if len(standing) >= FEWEST_POINTS else whole


def _broadest_outer_plane(shell: Shell, up: np.ndarray) -> tuple[np.ndarray, float] | None:
    rows = np.random.default_rng(0).integers(len(shell.points), size=_TRIALS)
    normals = shell.normals[rows]
    offsets = (normals * shell.points[rows]).sum(1)
    shares = (np.abs(shell.points @ normals.T - offsets) < shell.step).mean(0)
    for trial in np.argsort(-shares - (np.abs(normals @ up) > _LEVEL))[: _TRIALS // 10]:
        if shares[trial] < _LEAST_SHARE:
            continue
        normal, offset = _fitted(shell, normals[trial], offsets[trial])
        if _is_floor(shell, normal, offset, normal @ up):
            return normal, offset
    return None


def _fitted(shell: Shell, normal: np.ndarray, offset: float) -> tuple[np.ndarray, float]:
    """The plane through the points near this one, facing the rest."""
    for slack in (1, 0.7, 0.4):
        gaps = np.abs(shell.points @ normal - offset)
        on = shell.points[gaps <= max(slack * shell.step, np.quantile(gaps, _LEAST_SHARE / 2))]
        normal = np.linalg.eigh(np.cov(on.T))[1][:, 0]
        offset = on.mean(0) @ normal
    side = 1 if np.mean(shell.points @ normal) >= offset else -1
    return side * normal, side * offset


def _is_floor(shell: Shell, normal: np.ndarray, offset: float, upness: float) -> bool:
    heights = shell.points @ normal - offset
    plan = shell.points - np.outer(heights, normal)
    is_on, is_above = np.abs(heights) < shell.step, heights > 1.5 * shell.step
    if is_above.sum() < FEWEST_POINTS / 2 or np.mean(heights < -shell.step) > _MOST_BELOW:
        return False
    floor, body = plan[is_on], plan[is_above]
    middle = np.median(body, axis=0)
    reach, breadth = (np.quantile(np.linalg.norm(p - middle, axis=1), 0.95) for p in (body, floor))
    if upness < _LEVEL:
        size = max(reach, np.quantile(heights[is_above], 0.95) / 2)
        return bool(upness > -_LEVEL and breadth > _TILTED_BREADTH * size)
    clear = ~touching(floor, body, 2 * shell.step)
    return bool(clear.mean() > _LEAST_OUTSIDE and breadth > 1.25 * reach)
