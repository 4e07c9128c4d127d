import numpy as np
import pytest
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from scanmend.core.cloud import Cloud
from scanmend.core.context import Context
from scanmend.core.methods import METHODS
from scanmend.core.metrics import Reference
from scanmend.core.objects.shell import Shell, directions
from scanmend.core.objects.viewpoint import likely_views
from scanmend.core.patch import Source

EYE = np.array([2.6, -2.2, 1.7])
HALF_SIDES = np.array([0.8, 0.5, 0.3])


def fill(name, xyz, colour=None, **options):
    method = METHODS[name]
    patch = method.fill(Cloud(xyz.astype(np.float32), colour), method.options(**options), Context())
    return patch.select(patch.confidence >= method.threshold)


@pytest.fixture(scope="module")
def box():
    """Its points, and which of them face the scanner."""
    random = np.random.default_rng(0)
    axis = random.choice(3, 16_000, p=(1 / HALF_SIDES) / (1 / HALF_SIDES).sum())
    normals = np.eye(3)[axis] * random.choice([-1, 1], (len(axis), 1))
    xyz = np.where(normals != 0, normals, random.uniform(-1, 1, normals.shape)) * HALF_SIDES
    return xyz + random.normal(0, 0.002, xyz.shape), ((EYE - xyz) * normals).sum(1) > 0


def test_the_scanners_side_is_found_from_the_points(box):
    xyz, seen = box
    shell = Shell.of(xyz[seen])
    assert (np.sign(shell.outward(likely_views(shell)[0].eye)) == np.sign(EYE)).all()
    assert likely_views(Shell.of(xyz)) == []


@pytest.mark.parametrize("scale", [1, 1000, 0.002])
def test_mirror_completes_a_box_in_any_unit_and_pose(box, scale):
    xyz, seen = box
    pose = Rotation.random(random_state=int(scale)).as_matrix() * scale
    patch = fill("mirror", xyz[seen] @ pose + 3 * scale)
    score = Reference(xyz[seen], xyz, 0.035).score((patch.xyz - 3 * scale) @ np.linalg.inv(pose))
    assert score.precision > 80
    assert score.recall > 60
    assert (patch.source == Source.MIRRORED).all()


def test_mirror_adds_nothing_to_a_complete_object(box):
    assert len(fill("mirror", box[0])) < 0.005 * len(box[0])


def test_mirrored_points_take_their_twins_colour():
    xyz = directions(12_000) * HALF_SIDES
    xyz[:, 0] *= 1 + xyz[:, 2]
    xyz = xyz[np.linalg.norm(xyz - (0.7, 0.1, 0.1), axis=1) > 0.3]
    colour = np.where(xyz[:, 2:] > 0, 200, 20).repeat(3, 1).astype(np.uint8)
    patch = fill("mirror", xyz, colour)
    clear = np.abs(patch.xyz[:, 2]) > 0.03
    assert clear.sum() > 200
    assert np.mean((patch.colour[clear, 0] == 200) == (patch.xyz[clear, 2] > 0)) > 0.95


def test_mirror_refuses_a_shape_with_no_symmetry():
    random = np.random.default_rng(3)
    lumps = [
        directions(2500) * random.uniform(0.1, 0.4, 3) @ Rotation.random(random_state=n).as_matrix()
        + random.uniform(-0.5, 0.5, 3)
        for n in range(6)
    ]
    assert len(fill("mirror", np.vstack(lumps))) == 0


def test_mirror_does_not_copy_a_handle_into_space_that_was_seen_empty(box):
    xyz, seen = box
    handle = directions(500) * 0.12 + (0.5, -0.6, 0)
    handle = handle[(handle - handle.mean(0)) @ EYE > 0]
    added = fill("mirror", np.vstack([xyz[seen], handle])).xyz
    assert len(added) > 1000
    assert cKDTree(added).query((-0.5, -0.7, 0))[0] > 0.1


@pytest.mark.parametrize("xyz", [np.zeros((500, 3)), np.eye(3), np.outer(range(500), (1, 2, 3))])
def test_mirror_adds_nothing_to_what_is_no_surface(xyz):
    assert len(fill("mirror", xyz)) == 0


def test_poisson_closes_a_hole_in_a_ball():
    ball = directions(6000)
    measured = ball[ball.sum(1) < 0.9 * 3**0.5]
    assert Reference(measured, ball, 0.05).score(fill("poisson", measured, depth=5).xyz).f > 80
