import numpy as np
import pytest
from scipy.spatial import cKDTree

from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.objects import (
    FAMILIES,
    make_object,
    scan_object,
    visible_points,
    whole_surface,
)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_scan_is_part_of_the_whole_surface(family):
    dice = Dice(3)
    mesh = make_object(dice, family)
    corners = mesh.triangles.reshape(-1, 3)
    assert np.ptp(corners, axis=0).max() == pytest.approx(1, abs=1e-4)
    assert corners[:, 2].min() == pytest.approx(0, abs=1e-4)
    whole, scan = whole_surface(mesh, dice), scan_object(mesh, dice).xyz
    assert np.quantile(cKDTree(whole).query(scan)[0], 0.95) < 0.025
    assert np.mean(cKDTree(scan).query(whole)[0] > 0.02) > 0.05


def test_a_station_sees_the_near_side_of_a_ball():
    ball = np.random.default_rng(0).normal(size=(20_000, 3))
    ball /= 2 * np.linalg.norm(ball, axis=1, keepdims=True)
    seen = ball[visible_points(ball, np.array([4.0, 0, 0]), 0.035)]
    assert 0.3 < len(seen) / len(ball) < 0.5
    assert np.quantile(seen[:, 0], 0.01) > -0.05
