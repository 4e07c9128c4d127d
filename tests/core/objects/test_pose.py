import numpy as np
from scipy.spatial.transform import Rotation

from scanmend.core.objects.pose import Pose, own_axes


def test_three_faces_of_a_box_give_its_axes():
    rng = np.random.default_rng(0)
    corner = rng.random((1200, 3)) * (1 - np.eye(3)[rng.integers(3, size=1200)]) * (1, 0.8, 0.6)
    turn = Rotation.random(rng=rng).as_matrix()
    axes = own_axes(corner @ turn.T, rng)
    assert np.abs(turn.T @ axes).max(0).min() > np.cos(np.radians(2))


def test_a_pose_has_radius_one_and_can_be_undone():
    rng = np.random.default_rng(0)
    xyz = rng.random((500, 3)) * (30, 20, 5) + 100
    pose = Pose.of(xyz, Rotation.random(rng=rng).as_matrix(), rng)
    np.testing.assert_allclose(np.linalg.norm(pose.inward(xyz), axis=1).max(), 1, rtol=1e-5)
    np.testing.assert_allclose(pose.outward(pose.inward(xyz)), xyz, atol=1e-4)
