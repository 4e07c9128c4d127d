"""Small flat pieces of surface, and points at any density that cover them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

_NEIGHBOURS = 9
_RIM = 0.95
"""How far a piece with no neighbour on that side reaches, in steps."""
_SMALLEST_SHEET = 15
_POINTS_AT_ONCE = 200_000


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
        pairs = cKDTree(self.points).query_pairs(1.6 * self.step, output_type="ndarray")
        links = coo_array((np.ones(len(pairs)), tuple(pairs.T)), (len(self) + 1,) * 2)
        sheet = connected_components(links, directed=False)[1][:-1]
        return self.select(np.bincount(sheet)[sheet] >= _SMALLEST_SHEET)

    def cover(self, spacing: float, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(M, 3) points `spacing` apart, and the pieces' (N, C) values blended at each.

        Each piece lays a lattice over the part of its plane that is nearer to it than to any other.
        """
        ranks = range(1, min(_NEIGHBOURS, len(self)) + 1)
        neighbours = cKDTree(self.points).query(self.points, ranks)[1]
        half = int(np.ceil(_RIM * self.step / spacing))
        lattice = (np.indices((2 * half + 1,) * 2).reshape(2, -1).T - half) * spacing
        lattice = lattice[np.linalg.norm(lattice, axis=1) < _RIM * self.step + spacing]
        rng, parts = np.random.default_rng(0), []
        at_once = max(1, _POINTS_AT_ONCE // len(lattice))
        for start in range(0, len(self), at_once):
            rows = np.arange(start, min(start + at_once, len(self)))
            flat = lattice + rng.uniform(-0.5, 0.5, (len(rows), 1, 2)) * spacing
            offsets = flat @ _tangents(self.normals[rows])
            others = self.points[neighbours[rows]] - self.points[rows, None]
            lead = (others**2).sum(2)[:, None] - 2 * offsets @ others.mT
            inside = (flat**2).sum(2) < (_RIM * self.step) ** 2
            piece, spot = np.nonzero(inside & (lead.min(2) >= 0))
            weights = np.exp(-lead[piece, spot] / self.step**2)
            weights /= weights.sum(1, keepdims=True)
            owner, offsets = rows[piece], offsets[piece, spot]
            near, normals = neighbours[owner], self.normals[owner]
            # Rising to the neighbours' mean plane leaves no step between one piece and the next.
            there = self.normals[near]
            heights = np.einsum("nkc,nkc->nk", others[piece] - offsets[:, None], there)
            rise = (weights * heights * np.einsum("nkc,nc->nk", there, normals)).sum(1)
            points = self.points[owner] + offsets + normals * rise[:, None]
            blended = np.einsum("nk,nkc->nc", weights, values[near]).astype(np.float32)
            parts.append((points.astype(np.float32), blended))
        points, blends = map(np.concatenate, zip(*parts, strict=True))
        return points, blends


def _tangents(normals: np.ndarray) -> np.ndarray:
    """(N, 2, 3) unit vectors square to each normal and to each other."""
    first = np.cross(normals, np.eye(3)[np.abs(normals).argmin(1)])
    first /= np.linalg.norm(first, axis=1, keepdims=True)
    return np.stack([first, np.cross(normals, first)], 1)
