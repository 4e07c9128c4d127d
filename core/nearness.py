"""What lies near what, among (N, 3) points."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

_WORTH_THREADS = 2000


def tree_of(points: np.ndarray) -> cKDTree:
    """Built in half the time of SciPy's default, and as quick to ask about what is close by."""
    return cKDTree(points, balanced_tree=False, compact_nodes=False)


def nearest_within(
    points: np.ndarray, others: np.ndarray | cKDTree, reach: float
) -> tuple[np.ndarray, np.ndarray]:
    """The distance to the nearest of the others, and its row; past `reach`, infinity and N."""
    tree = others if isinstance(others, cKDTree) else tree_of(others)
    workers = -1 if len(points) > _WORTH_THREADS else 1
    return tree.query(points, distance_upper_bound=reach, workers=workers)


def touching(points: np.ndarray, others: np.ndarray | cKDTree, reach: float) -> np.ndarray:
    """(N,) bool: which points have one of the others within `reach`."""
    if not len(points) or not (others.n if isinstance(others, cKDTree) else len(others)):
        return np.zeros(len(points), bool)
    return np.isfinite(nearest_within(points, others, reach)[0])


def piece_sizes(points: np.ndarray, reach: float) -> np.ndarray:
    """(N,) how many points each is joined to, itself included, by steps of at most `reach`."""
    pairs = cKDTree(points).query_pairs(reach, output_type="ndarray")
    links = coo_array((np.ones(len(pairs)), tuple(pairs.T)), (len(points) + 1,) * 2)
    piece = connected_components(links, directed=False)[1][:-1]
    return np.bincount(piece)[piece]


def surface_normals(tree: cKDTree, points: np.ndarray, neighbours: int) -> np.ndarray:
    """(N, 3) unit normals, of either sign, of the tree's surface at each of `points`."""
    around = tree.data[tree.query(points, range(1, min(neighbours, tree.n) + 1), workers=-1)[1]]
    around -= around.mean(1, keepdims=True)
    return np.linalg.eigh(around.transpose(0, 2, 1) @ around)[1][:, :, 0]
