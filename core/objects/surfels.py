"""Small flat pieces of surface, and points at any density that cover them."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from scanmend.core.nearness import piece_sizes

_NEIGHBOURS = 9
_RIM = 0.95
"""How far a piece with no neighbour on that side reaches, in steps."""
_THREADS = 4
_SMALLEST_SHEET = 15
_POINTS_AT_ONCE = 40_000


@dataclass(frozen=True, eq=False)
class Surfels:
    points: np.ndarray
    normals: np.ndarray
    """Of either sign."""
    step: float
    """About the distance between neighbours."""

    def __len__(self) -> int:
        return len(self.points)

    def select(self, rows: np.ndarray) -> "Surfels":
        return Surfels(self.points[rows], self.normals[rows], self.step)

    def without_crumbs(self) -> "Surfels":
        return self.select(piece_sizes(self.points, 1.6 * self.step) >= _SMALLEST_SHEET)

    def cover(self, spacing: float, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(M, 3) points `spacing` apart, and the pieces' (N, C) values blended at each.

        Each piece lays a lattice over the part of its plane that is nearer to it than to any other.
        """
        ranks = range(1, min(_NEIGHBOURS, len(self)) + 1)
        neighbours = cKDTree(self.points).query(self.points, ranks)[1]
        half = int(np.ceil(_RIM * self.step / spacing))
        lattice = (np.indices((2 * half + 1,) * 2).reshape(2, -1) - half) * spacing
        lattice = lattice[:, np.hypot(*lattice) < _RIM * self.step + spacing].astype(np.float32)
        jitter = np.random.default_rng(0).uniform(-0.5, 0.5, (len(self), 2, 1)) * spacing
        at_once = max(1, _POINTS_AT_ONCE // lattice.shape[1])

        def part(start: int) -> tuple[np.ndarray, np.ndarray]:
            rows = slice(start, start + at_once)
            flat = lattice + jitter[rows].astype(np.float32)
            return self._covered(rows, neighbours[rows], flat, values)

        with ThreadPoolExecutor(_THREADS) as threads:
            parts = list(threads.map(part, range(0, len(self), at_once)))
        points, blends = map(np.concatenate, zip(*parts, strict=True))
        return points, blends

    def _covered(
        self, rows: slice, near: np.ndarray, flat: np.ndarray, values: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """For some pieces, with their (S, K) neighbours and (S, 2, L) spots in their own planes."""
        normals = self.normals[rows]
        axes = np.concatenate([_tangents(normals), normals[:, None]], 1)
        others = (self.points[near] - self.points[rows, None]) @ axes.mT
        there = self.normals[near] @ axes.mT
        # How much nearer each spot is to its own piece than to each neighbour, in squared steps.
        lead = (others[..., :2] * (-2 / self.step**2)).astype(np.float32) @ flat
        lead += ((others**2).sum(2, keepdims=True) / self.step**2).astype(np.float32)
        inside = (flat * flat).sum(1) < (_RIM * self.step) ** 2
        piece, spot = np.nonzero(inside & (lead.min(1) >= 0))
        # Rising to the neighbours' mean plane leaves no step between one piece and the next.
        planes = np.dstack([(others * there).sum(2), -there[..., :2]]) * there[..., 2:]
        blended = np.dstack([np.ones(near.shape), planes, values[near]]).astype(np.float32)
        sums = (np.exp(-lead.clip(min=0)).mT @ blended)[piece, spot]
        means, (u, v) = sums[:, 1:] / sums[:, :1], flat[piece, :, spot].T
        offsets = np.column_stack([u, v, means[:, 0] + means[:, 1] * u + means[:, 2] * v])
        moved = np.einsum("nk,nkc->nc", offsets, axes.astype(np.float32)[piece])
        return self.points[rows].astype(np.float32)[piece] + moved, means[:, 3:]


def _tangents(normals: np.ndarray) -> np.ndarray:
    """(N, 2, 3) unit vectors square to each normal and to each other."""
    first = np.cross(normals, np.eye(3)[np.abs(normals).argmin(1)])
    first /= np.linalg.norm(first, axis=1, keepdims=True)
    return np.stack([first, np.cross(normals, first)], 1)
