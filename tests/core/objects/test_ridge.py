import numpy as np
import pytest
from scipy.spatial import cKDTree

from scanmend.core.objects.ridge import find_ridge
from scanmend.core.spacing import typical_spacing


@pytest.mark.parametrize("spacing", [0.01, 0.03])
def test_a_fuzzy_ball_becomes_one_closed_layer_at_the_wanted_density(spacing):
    rng = np.random.default_rng(0)
    ways = rng.normal(size=(12_000, 3))
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    surfels = find_ridge(ways * rng.normal(0.6, 0.02, (len(ways), 1)))
    points, heights = surfels.cover(spacing, surfels.points[:, 2:])
    assert np.abs(np.linalg.norm(points, axis=1) - 0.6).mean() < 0.006
    assert cKDTree(points).query(0.6 * ways)[0].max() < 0.015 + spacing
    assert typical_spacing(points) == pytest.approx(spacing, rel=0.1)
    np.testing.assert_allclose(heights[:, 0], points[:, 2], atol=0.03)
