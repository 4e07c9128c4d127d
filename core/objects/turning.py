"""Turned forms: the axis of a vase, bollard or tank, and its measured detail carried round it."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.special import expit

from scanmend.core.nearness import nearest_within, touching
from scanmend.core.objects.detail import Detail
from scanmend.core.objects.shell import Shell
from scanmend.core.objects.symmetry import Evidence
from scanmend.core.patch import Patch

_TRIALS = 300
_PROBES = 1500
_SLACK = 0.15
"""How far a normal may lean round the axis, as a sine."""
_TURNS = 16
_LEAST_ARC = 0.27
"""The share of its ring that must have been measured."""
_MOST_CONFLICT = 0.1
_SMALLEST_PIECE = 12
_LEAST_SHARE = 0.15
"""Of the scanned area, counting only what is curved."""


@dataclass(frozen=True, eq=False)
class Axis:
    """In the shell's frame."""

    base: np.ndarray
    way: np.ndarray

    def turn(self, normals: np.ndarray, angle: float) -> np.ndarray:
        return normals @ Rotation.from_rotvec(self.way * angle).as_matrix().T

    def move(self, points: np.ndarray, angle: float) -> np.ndarray:
        return self.turn(points - self.base, angle) + self.base

    def is_curved(self, normals: np.ndarray) -> np.ndarray:
        """(N,) bool: not on a face square to the axis, which any axis would fit."""
        return np.abs(normals @ self.way) < 0.9

    def lean(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """(N,) the part of each normal that points round the axis."""
        around = np.cross(self.way, points - self.base)
        return (around * normals).sum(1) / (np.linalg.norm(around, axis=1) + 1e-9)


_ANGLES = 2 * np.pi * np.array([8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15]) / _TURNS
"""In the order that covers a ring with the fewest seams."""


def turns(detail: Detail, evidence: Evidence) -> Patch:
    """Copies of the measured points, turned to where their rings lack them."""
    found = find_turning(evidence)
    if found is None:
        return Patch.empty()
    (axis, whole), shell = found, evidence.shell
    coarse, fine = detail.coarse_layers(), detail.fine_layers()
    # On simulated objects, an axis that explains a fifth of the scan is right half the time, and
    # one that explains most of it nearly always.
    confidence = float(expit(5 * np.mean(whole & axis.is_curved(shell.normals)) - 1))
    patches = []
    for angle in _ANGLES:
        points, normals = axis.move(shell.points, angle), axis.turn(shell.normals, angle)
        new = coarse.lacks(points, normals)
        new = new[whole[new]]
        if len(new) < _SMALLEST_PIECE:
            continue
        coarse.add(points[new])
        # One ring more, so that the scan's own finer points can close the seam.
        rows = detail.rows_under(touching(points, points[new], 1.5 * shell.step))
        moved = axis.move(detail.points[rows], angle)
        kept = fine.lacks(moved, normals[detail.owner[rows]])
        fine.add(moved[kept])
        patches.append(detail.copied(rows[kept], moved[kept], confidence))
    return Patch.join(patches)


def find_turning(evidence: Evidence) -> tuple[Axis, np.ndarray] | None:
    """The axis, and (N,) bool: which of the shell's points lie on rings that go all round it."""
    shell = evidence.shell
    axis = _likeliest_axis(shell)
    if axis is None:
        return None
    fits = np.abs(axis.lean(shell.points, shell.normals)) < 2 * _SLACK
    curved = axis.is_curved(shell.normals)
    if np.mean(fits & curved) < _LEAST_SHARE:
        return None
    measured, conflict = np.ones(len(fits)), np.zeros(len(fits))
    for angle in _ANGLES:
        landed = axis.move(shell.points, angle)
        distance, met = nearest_within(landed, shell.tree, 2 * shell.step)
        met = met.clip(max=len(fits) - 1)
        across = np.abs(((landed - shell.points[met]) * shell.normals[met]).sum(1))
        hit = (distance < 1.2 * shell.step) & (across < 0.5 * shell.step) & fits[met]
        measured += hit
        conflict += np.where(
            np.isfinite(distance), across > shell.step, evidence.emptiness(landed) > 0.4
        )
    whole = fits & (measured >= _LEAST_ARC * _TURNS) & (conflict <= _MOST_CONFLICT * _TURNS)
    # A vote among neighbours, so that noise leaves neither pinholes nor lone rings.
    whole = whole[shell.tree.query(shell.points, 12)[1]].mean(1) >= 0.5
    return (axis, whole) if np.mean(whole & curved) >= _LEAST_SHARE else None


def _likeliest_axis(shell: Shell) -> Axis | None:
    """Every normal of a turned form meets its axis, which is linear in Plücker coordinates."""
    rng = np.random.default_rng(0)
    rows = rng.permutation(len(shell.points))[:_PROBES]
    points, normals = shell.points[rows], shell.normals[rows]
    lines = np.hstack([np.cross(points, normals), normals])

    def weights(axis: Axis) -> np.ndarray:
        fit = np.exp(-((axis.lean(points, normals) / _SLACK) ** 2))
        return fit * (1.05 - (normals @ axis.way) ** 2)

    trials = [_meeting(lines[each]) for each in rng.integers(len(lines), size=(_TRIALS, 6))]
    near = [axis for axis in trials if np.linalg.norm(axis.base) < 1]
    if not near:
        return None
    axis = max(near, key=lambda each: weights(each).sum())
    for _ in range(8):
        axis = _meeting(lines * np.sqrt(weights(axis))[:, None])
    return axis


def _meeting(lines: np.ndarray) -> Axis:
    """The line that comes nearest to meeting all of (N, 6) moments and directions."""
    products = lines.T @ lines
    to_moment = -np.linalg.solve(products[3:, 3:] + 1e-6 * np.eye(3), products[3:, :3])
    way = np.linalg.eigh(products[:3, :3] + products[:3, 3:] @ to_moment)[1][:, 0]
    return Axis(np.cross(way, to_moment @ way), way)
