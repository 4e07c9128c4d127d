"""The search for an object's planes of symmetry, in its shell's frame.

A plane gains where it reflects the scan onto itself. It loses where it reflects the scan into
space that the scanner saw through, or just past a surface that was measured whole.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from scanmend.core.objects.shell import Shell, directions
from scanmend.core.objects.viewpoint import View, facing_normals

_HALF_WIDTH = 2.0
_CELLS = 96
_CELL = 2 * _HALF_WIDTH / _CELLS
_CANDIDATES = 24
_RIVALRY = 0.6
_SLIDING_ROUND = 5
_OFF_CENTRE = 0.05
_ALIKE = 0.27
"""Radians between two planes that count as parallel."""


@dataclass(frozen=True)
class Plane:
    normal: np.ndarray
    offset: float
    odds: float
    """The log-odds that a point which it adds close to the scan is right."""

    def reflect(self, points: np.ndarray) -> np.ndarray:
        return points - 2 * np.outer(points @ self.normal - self.offset, self.normal)


class Evidence:
    """What the scan says of each spot around it, as grids for quick look-up."""

    def __init__(self, shell: Shell, views: list[View]) -> None:
        self.shell, self.oriented = shell, bool(views)
        self.points = shell.points.astype(np.float32)
        normals = facing_normals(shell, views[0]) if views else shell.normals
        self.normals = normals.astype(np.float32)
        owner = np.full(_CELLS**3, -1)
        owner[self._cells(self.points)] = np.arange(len(self.points))
        vacant = owner.reshape((_CELLS,) * 3) < 0
        nearest = ndimage.distance_transform_edt(
            vacant, return_distances=False, return_indices=True
        )
        self.nearest = owner.reshape(vacant.shape)[tuple(nearest)].ravel()
        self.empty = np.zeros(_CELLS**3, np.float32)
        centres = (
            np.indices(vacant.shape, np.float32).reshape(3, -1).T + 0.5
        ) * _CELL - _HALF_WIDTH
        for view in views:
            self.empty += view.emptiness(centres) / len(views)

    def _verdicts(
        self, normals: np.ndarray, offsets: np.ndarray, rows: np.ndarray, slack: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Three (P, N) degrees to which each of P planes reflects each point in `rows` onto the
        scan, into empty space, and narrowly past a surface."""
        normals, offsets = normals.astype(np.float32), offsets.astype(np.float32)
        points, own = self.points[rows], self.normals[rows]
        height = normals @ points.T - offsets[:, None]
        landed = points - 2 * height[..., None] * normals[:, None]
        turned = own - 2 * (normals @ own.T)[..., None] * normals[:, None]
        cells = self._cells(landed)
        met = self.nearest[cells]
        gap, there = landed - self.points.take(met, 0), self.normals.take(met, 0)
        distance = np.sqrt(np.einsum("pnk,pnk->pn", gap, gap))
        across = np.einsum("pnk,pnk->pn", gap, there)
        agreement = np.einsum("pnk,pnk->pn", turned, there)
        if not self.oriented:
            # With no front or back, any flat face would pass for its own reflection.
            agreement = np.abs(agreement) * (np.abs(height) > slack)
        beside = distance < self.shell.step + _CELL / 2 + slack
        fit = np.exp(-((across / slack) ** 2)) * ((agreement - 0.5) / 0.4).clip(0, 1) * beside
        empty = self.empty[cells] * (1 - fit)
        # The far face of a thin part rightly lies just behind the near one.
        missed = (distance < 4 * self.shell.step) & ~self.shell.on_edge[met] & (agreement > -0.5)
        clash = missed * (1 - beside * np.exp(-((across / slack / 1.5) ** 2))) * (1 - empty)
        return fit, empty, clash

    def merit(
        self, normals: np.ndarray, offsets: np.ndarray, rows: np.ndarray, slack: float
    ) -> np.ndarray:
        """(P,) what the search climbs."""
        fit, empty, clash = self._verdicts(normals, offsets, rows, slack)
        return (fit - 3 * empty - clash).mean(1)

    def odds(
        self, normals: np.ndarray, offsets: np.ndarray, rows: np.ndarray, slack: float
    ) -> np.ndarray:
        """(P,) `Plane.odds`, by weights set on simulated furniture and on the YCB objects."""
        fit, empty, clash = self._verdicts(normals, offsets, rows, slack)
        emptied, clashing = np.log(empty.mean(1) + 0.01), np.log(clash.mean(1) + 0.01)
        edge = self.shell.on_edge[rows]
        if self.oriented and edge.any():
            # A flat face fits itself in any plane square to it; its outline does not.
            return 4.5 * fit[:, edge].mean(1) - 0.4 * emptied - 0.2 * clashing - 2.6
        return 3.4 * fit.mean(1) - 1.3 * clashing - 4.3

    def overlap(self, plane: Plane, rows: np.ndarray) -> float:
        """The share of the points that a plane reflects onto the scan, and not just past a rim."""
        step = self.shell.step
        distance, met = self.shell.tree.query(
            plane.reflect(self.points[rows]), distance_upper_bound=2 * step
        )
        turned = replace(plane, offset=0.0).reflect(self.normals[rows])
        is_alike = np.abs((turned * self.normals.take(met, 0, mode="clip")).sum(1)) > 0.7
        return float(np.mean(is_alike * np.exp(-((distance / step) ** 2))))

    def emptiness(self, points: np.ndarray) -> np.ndarray:
        """(N,) from 0, where the scanner cannot have looked, to 1, where it saw through."""
        return self.empty[self._cells(points)]

    @staticmethod
    def _cells(points: np.ndarray) -> np.ndarray:
        cell = ((points + _HALF_WIDTH) / _CELL).astype(np.int32).clip(0, _CELLS - 1)
        return (cell[..., 0] * _CELLS + cell[..., 1]) * _CELLS + cell[..., 2]


def find_planes(evidence: Evidence, most: int) -> list[Plane]:
    """The planes that fit better than any near them, the most trusted first."""
    random = np.random.default_rng(0)
    every = random.permutation(len(evidence.points))
    # Edges pin a plane down, so they get more than their share of the search.
    rows = np.argsort(random.random(len(every)) / np.where(evidence.shell.on_edge, 3, 1))
    grid = directions(800)[:400]
    steps = np.linspace(-0.7, 0.7, 29)
    merit = np.stack(
        [evidence.merit(grid, np.full(len(grid), step), rows[:160], 0.07) for step in steps]
    )
    step, direction = np.unravel_index(np.argsort(-merit, axis=None)[:3000], merit.shape)
    starts = _distinct(grid[direction], steps[step], 0.15)[:_CANDIDATES]
    normals, offsets = grid[direction[starts]], steps[step[starts]]

    slack = 0.6 * evidence.shell.step
    each = np.arange(len(normals))
    for number, spread in enumerate(np.geomspace(0.09, 0.006, 9)):
        jitter = random.normal(0, spread, (len(normals), 14, 4)) * (np.arange(14) > 0)[:, None]
        tried, moved = normals[:, None] + jitter[..., :3], offsets[:, None] + jitter[..., 3] / 2
        tried /= np.linalg.norm(tried, axis=2, keepdims=True)
        merit = evidence.merit(
            tried.reshape(-1, 3), moved.ravel(), rows[:500], max(slack, spread * 0.7)
        )
        winner = merit.reshape(moved.shape).argmax(1)
        normals, offsets = tried[each, winner], moved[each, winner]
        if number == _SLIDING_ROUND:
            # Faces square to a plane fit it anywhere, so small steps find no slope to climb.
            moved = offsets[:, None] + np.linspace(-0.15, 0.15, 21)
            merit = evidence.merit(normals.repeat(21, 0), moved.ravel(), rows[:500], slack)
            offsets = moved[each, merit.reshape(moved.shape).argmax(1)]

    odds = evidence.odds(normals, offsets, every[:4000], slack)
    # What a weaker plane adds beyond the best one is right less often than its own fit suggests.
    odds -= _RIVALRY * (odds.max() - odds)
    order = np.argsort(-odds)
    kept: list[int] = []
    for row in order[_distinct(normals[order], offsets[order], np.inf)]:
        if len(kept) < most and _share_a_point(normals[[*kept, row]], offsets[[*kept, row]]):
            kept.append(row)
    planes = [Plane(normals[row], float(offsets[row]), float(odds[row])) for row in kept]
    return [_settled(plane, evidence, rows[:2000]) for plane in planes]


def _share_a_point(normals: np.ndarray, offsets: np.ndarray) -> bool:
    """All of an object's planes of symmetry pass through its centre of mass."""
    centre = np.linalg.lstsq(normals, offsets, rcond=0.1)[0]
    return bool(np.abs(normals @ centre - offsets).max() < _OFF_CENTRE)


def _settled(plane: Plane, evidence: Evidence, rows: np.ndarray) -> Plane:
    """The plane moved to where the scan's rims meet, which the grids are too coarse to show."""
    shifts = evidence.shell.step * np.array([0, -1, 1, -2, 2, -3, 3]) / 3
    tried = (replace(plane, offset=plane.offset + shift) for shift in shifts)
    return max(tried, key=lambda each: evidence.overlap(each, rows))


def _distinct(normals: np.ndarray, offsets: np.ndarray, shift: float) -> np.ndarray:
    """The rows of the planes that are unlike every earlier one kept."""
    left, kept = np.arange(len(normals)), []
    while len(left):
        first = left[0]
        kept.append(first)
        cosine = normals[left] @ normals[first]
        apart = np.abs(offsets[left] * np.sign(cosine) - offsets[first])
        left = left[(np.abs(cosine) < np.cos(_ALIKE)) | (apart > shift)]
    return np.array(kept)
