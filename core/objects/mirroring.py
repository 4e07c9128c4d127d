"""An object's own reflections, in the planes of symmetry that its scan supports."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from scanmend.core.context import Context
from scanmend.core.nearness import piece_sizes, touching
from scanmend.core.objects.detail import Detail, Layers
from scanmend.core.objects.symmetry import Evidence, Plane, find_planes
from scanmend.core.patch import Patch

_DOUBT_PER_RADIUS = 3.5
_LEAST_CONFIDENCE = 0.25
_MOST_EMPTINESS = 0.25
_SMALLEST_PIECE = 12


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


def reflections(detail: Detail, evidence: Evidence, most_planes: int, context: Context) -> Patch:
    shell = evidence.shell
    context.progress(0.3, "Searching for symmetry")
    planes = find_planes(evidence, most_planes)
    copies = [_Copy((plane,)) for plane in planes]
    copies += [_Copy((a, b)) for a in planes for b in planes if a is not b]
    copies = [copy for copy in copies if copy.confidence(0.1) >= _LEAST_CONFIDENCE]
    copies.sort(key=lambda copy: -float(copy.confidence(0.1)))

    coarse, fine = detail.coarse_layers(), detail.fine_layers()
    patches = []
    for number, copy in enumerate(copies):
        context.progress(0.7 + 0.3 * number / len(copies), "Mirroring")
        confidence = copy.confidence(shell.tree.query(copy.move(shell.points), eps=0.05)[0])
        likely = confidence >= _LEAST_CONFIDENCE
        rows = detail.rows_under(_new_pieces(copy, likely, evidence, coarse))
        points, owner = copy.move(detail.points[rows]), detail.owner[rows]
        kept = fine.lacks(points, copy.turn(shell.normals)[owner])
        kept = kept[evidence.emptiness(points[kept]) < _MOST_EMPTINESS]
        kept = kept[context.allows(shell.outward(points[kept]))]
        if len(kept):
            fine.add(points[kept])
            patches.append(detail.copied(rows[kept], points[kept], confidence[owner[kept]]))
    return Patch.join(patches)


def _new_pieces(copy: _Copy, likely: np.ndarray, evidence: Evidence, surface: Layers) -> np.ndarray:
    """Which of the shell's points the copy contributes; they join `surface`."""
    shell = evidence.shell
    points = copy.move(shell.points)
    rows = surface.lacks(points, copy.turn(shell.normals))
    rows = rows[likely[rows] & (evidence.emptiness(points[rows]) < _MOST_EMPTINESS)]
    rows = rows[piece_sizes(points[rows], 2 * shell.step) >= _SMALLEST_PIECE]
    if not len(rows):
        return np.zeros(len(points), bool)
    surface.add(points[rows])
    # One ring more, so that the scan's own finer points can close the seam.
    return touching(points, points[rows], 1.5 * shell.step)
