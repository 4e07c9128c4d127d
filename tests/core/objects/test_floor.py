import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from scanmend.core.cloud import Cloud
from scanmend.core.objects.floor import without_floor


def on_a_floor(xyz, half_width, count):
    rng = np.random.default_rng(0)
    floor = np.column_stack(
        [rng.uniform(-half_width, half_width, (count, 2)), rng.normal(0, 0.002, count)]
    )
    return np.vstack([xyz, floor]).astype(np.float32)


@pytest.mark.parametrize("family", ["chair", "sofa", "post", "table"])
@pytest.mark.parametrize(("half_width", "tilt"), [(0.9, 0), (4, 5), (2.5, 80)])
def test_a_floor_is_set_aside(scanned, family, half_width, tilt):
    xyz = scanned(family)[0].xyz
    turn = Rotation.from_euler("x", tilt, degrees=True).as_matrix().astype(np.float32)
    kept = without_floor(Cloud(on_a_floor(xyz, half_width, 30_000) @ turn.T)).cloud.xyz @ turn
    assert np.sum(kept[:, 2] < 0.005) < 10
    assert np.sum(kept[:, 2] > 0.04) == np.sum(xyz[:, 2] > 0.04)


@pytest.mark.parametrize("family", ["table", "cabinet", "sofa", "bin"])
@pytest.mark.parametrize("seed", [1, 2])
def test_an_objects_own_faces_are_no_floor(scanned, family, seed):
    cloud = scanned(family, seed)[0]
    assert len(without_floor(cloud).cloud) == len(cloud)


def test_a_bare_sheet_is_kept():
    cloud = Cloud(on_a_floor(np.empty((0, 3)), 1, 3000))
    assert len(without_floor(cloud).cloud) == len(cloud)
