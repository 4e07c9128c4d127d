"""Mirroring: complete an object with its own reflections in the planes that its scan supports."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree
from scipy.special import expit

from scanmend.core.baselines.options import MirrorOptions
from scanmend.core.baselines.patching import allowed
from scanmend.core.baselines.shell import Shell
from scanmend.core.baselines.symmetry import Evidence, Plane, find_planes
from scanmend.core.baselines.viewpoint import likely_views
from scanmend.core.cloud import Cloud
from scanmend.core.context import Context
from scanmend.core.objects.floor import without_floor
from scanmend.core.patch import Patch, Source
from scanmend.core.spacing import typical_spacing

_FEWEST_POINTS = 100
_DOUBT_PER_RADIUS = 3.5
_LEAST_CONFIDENCE = 0.25
_MOST_EMPTINESS = 0.25
_SMALLEST_PIECE = 12
_SAME_SURFACE = 2.0
"""In steps of the shell: a reflection this close above or below a surface only doubles it."""


@dataclass(frozen=True)
class _Copy:
    """The scan reflected in one plane, or in two in turn."""

    planes: tuple[Plane, ...]

    def confidence(self, distance: np.ndarray | float) -> np.ndarray:
        """Of its points, by their distance from the scan."""
        doubt = _DOUBT_PER_RADIUS * distance / len(self.planes)
        return np.prod([expit(plane.odds - doubt) for plane in self.planes], axis=0)

    def move(self, points: np.ndarray) -> np.ndarray:
        for plane in self.planes:
            points = plane.reflect(points)
        return points

    def turn(self, normals: np.ndarray) -> np.ndarray:
        return self.move(normals) - self.move(np.zeros((1, 3)))


class Surface:
    """The scan and the copies laid so far, at one sampling."""

    def __init__(self, points: np.ndarray, pitch: float, depth: float) -> None:
        self._trees, self._pitch, self._depth = [cKDTree(points, balanced_tree=False)], pitch, depth

    def add(self, points: np.ndarray) -> None:
        self._trees.append(cKDTree(points, balanced_tree=False))

    def lacks(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """The rows of the points that have no surface at them, nor just above or below."""
        rows = np.arange(len(points))
        for tree in self._trees:
            distance, met = tree.query(points[rows], distance_upper_bound=self._depth, workers=-1)
            near = np.isfinite(distance)
            across = ((tree.data[met[near]] - points[rows[near]]) * normals[rows[near]]).sum(1)
            near[near] = distance[near] ** 2 - across**2 < self._pitch**2
            rows = rows[~near]
        return rows


def fill(cloud: Cloud, options: MirrorOptions, context: Context) -> Patch:
    if len(cloud) < _FEWEST_POINTS:
        return Patch.empty()
    context.progress(0.0, "Finding the scanner's side")
    cloud = without_floor(cloud)
    shell = Shell.of(cloud.xyz)
    if len(shell.points) < _FEWEST_POINTS / 2:
        return Patch.empty()
    return reflections(cloud, Evidence(shell, likely_views(shell)), options, context)


def reflections(
    cloud: Cloud, evidence: Evidence, options: MirrorOptions, context: Context
) -> Patch:
    shell = evidence.shell
    context.progress(0.3, "Searching for symmetry")
    planes = find_planes(evidence, options.most_planes)
    copies = [_Copy((plane,)) for plane in planes]
    copies += [_Copy((a, b)) for a in planes for b in planes if a is not b]
    copies = [copy for copy in copies if copy.confidence(0.1) >= _LEAST_CONFIDENCE]
    copies.sort(key=lambda copy: -float(copy.confidence(0.1)))

    dense = shell.inward(cloud.xyz)
    # Strays far from the shell get the last, never chosen, owner.
    owner = shell.tree.query(dense, distance_upper_bound=2 * shell.step, workers=-1)[1]
    depth = _SAME_SURFACE * shell.step
    coarse = Surface(shell.points, shell.step, depth)
    fine = Surface(dense, min(typical_spacing(dense), shell.step), depth)
    patches = []
    for number, copy in enumerate(copies):
        context.progress(0.7 + 0.3 * number / len(copies), "Mirroring")
        confidence = copy.confidence(shell.tree.query(copy.move(shell.points), eps=0.05)[0])
        likely = confidence >= _LEAST_CONFIDENCE
        chosen = np.append(_new_pieces(copy, likely, evidence, coarse), False)
        rows = np.flatnonzero(chosen[owner])
        points = copy.move(dense[rows])
        kept = fine.lacks(points, copy.turn(shell.normals)[owner[rows]])
        kept = kept[evidence.emptiness(points[kept]) < _MOST_EMPTINESS]
        kept = kept[allowed(shell.outward(points[kept]), context)]
        if len(kept):
            fine.add(points[kept])
            twins, xyz = cloud.select(rows[kept]), shell.outward(points[kept])
            patches.append(
                Patch.of(
                    xyz,
                    confidence[owner[rows[kept]]],
                    Source.MIRRORED,
                    twins.colour,
                    twins.intensity,
                )
            )
    return Patch.join(patches)


def _new_pieces(
    copy: _Copy, likely: np.ndarray, evidence: Evidence, surface: Surface
) -> np.ndarray:
    """Which of the shell's points the copy contributes; they join `surface`."""
    shell = evidence.shell
    points = copy.move(shell.points)
    rows = surface.lacks(points, copy.turn(shell.normals))
    rows = rows[likely[rows] & (evidence.emptiness(points[rows]) < _MOST_EMPTINESS)]
    pairs = cKDTree(points[rows]).query_pairs(2 * shell.step, output_type="ndarray")
    links = coo_array((np.ones(len(pairs)), tuple(pairs.T)), (len(rows) + 1,) * 2)
    piece = connected_components(links, directed=False)[1][:-1]
    rows = rows[np.bincount(piece)[piece] >= _SMALLEST_PIECE]
    if not len(rows):
        return np.zeros(len(points), bool)
    surface.add(points[rows])
    # One ring more, so that the scan's own finer points can close the seam.
    return np.isfinite(
        cKDTree(points[rows]).query(points, distance_upper_bound=1.5 * shell.step)[0]
    )
