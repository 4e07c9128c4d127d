import numpy as np
import pytest
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from scanmend.core.cloud import Cloud
from scanmend.core.context import Context, Sight
from scanmend.core.errors import RepairError
from scanmend.core.methods import METHODS, choose_method
from scanmend.core.objects.options import SpcNetOptions
from scanmend.core.objects.spcnet import fill, stages
from scanmend.core.patch import Source
from scanmend.core.spacing import typical_spacing

PLAIN = SpcNetOptions(guesses=8, symmetry=False)
CPU = Context("cpu")


def added(cloud, options=PLAIN, context=CPU):
    patch = fill(cloud, options, context)
    return patch.select(patch.confidence >= METHODS["spcnet"].threshold)


def gaps(points, surface):
    return cKDTree(surface).query(points)[0]


def chamfer(points, whole):
    return gaps(points, whole).mean() + gaps(whole, points).mean()


@pytest.fixture(scope="module")
def bin_case(scanned):
    cloud, whole = scanned("bin")
    colour = np.tile(np.uint8([30, 120, 60]), (len(cloud), 1))
    cloud = Cloud(cloud.xyz, colour, np.full(len(cloud), 700, np.float32))
    return cloud, whole, added(cloud)


def test_it_is_the_default_for_objects():
    assert choose_method(None, "object").name == "spcnet"


def test_the_network_alone_closes_a_bin_at_its_density_and_colour(bin_case):
    cloud, whole, patch = bin_case
    assert chamfer(np.vstack([cloud.xyz, patch.xyz]), whole) < 0.5 * chamfer(cloud.xyz, whole)
    assert typical_spacing(patch.xyz) == pytest.approx(cloud.spacing, rel=0.2)
    assert (patch.colour == (30, 120, 60)).all()
    np.testing.assert_allclose(patch.intensity, 700, rtol=1e-5)
    assert (patch.source == Source.GENERATED).all()


def test_symmetry_adds_measured_detail_that_is_right(bin_case):
    cloud, whole, _ = bin_case
    patch = added(cloud, SpcNetOptions(guesses=8))
    carried = patch.xyz[patch.source == Source.MIRRORED]
    assert len(carried) > len(cloud) / 5
    assert np.mean(gaps(carried, whole) < 0.02) > 0.8


def test_pose_and_unit_change_nothing(bin_case):
    cloud, _, patch = bin_case
    turn = Rotation.random(rng=np.random.default_rng(0)).as_matrix()
    moved = added(cloud.moved_to(cloud.xyz @ turn * 1000 + 500))
    assert chamfer((moved.xyz - 500) / 1000 @ turn.T, patch.xyz) < 0.02


def test_a_floor_and_strays_change_little(bin_case):
    cloud, _, patch = bin_case
    rng = np.random.default_rng(0)
    floor = rng.uniform((-1.5, -1.5, -0.001), (1.5, 1.5, 0.001), (30_000, 3))
    strays = rng.uniform((-30, -30, 0), 30, (10, 3))
    cluttered = added(Cloud(np.vstack([cloud.xyz, floor, strays]).astype(np.float32)))
    assert chamfer(cluttered.xyz, patch.xyz) < 0.04


@pytest.mark.parametrize("family", ["bin", "sofa", "chair"])
def test_a_complete_object_gets_little(scanned, family):
    whole = scanned(family)[1]
    assert len(added(Cloud(whole), SpcNetOptions(guesses=8))) < 0.05 * len(whole)


def test_nothing_goes_where_a_beam_passed(bin_case):
    cloud, _, patch = bin_case

    def sight(spots):
        return np.where(spots[:, 2] > 0.3, Sight.SEEN_THROUGH, Sight.HIDDEN)

    assert patch.xyz[:, 2].max() > 0.4
    assert added(cloud, context=Context("cpu", sight=sight)).xyz[:, 2].max() <= 0.3


def test_the_stages_come_ever_nearer_to_the_missing_part(bin_case):
    cloud, whole, _ = bin_case
    steps = stages(cloud, PLAIN, CPU)
    assert [len(step) for step in steps] == [64, 256, 1024, 1024]
    missing = whole[gaps(whole, cloud.xyz) > 0.03]
    coarse, first, second, _ = (gaps(missing, step).mean() for step in steps)
    assert coarse > first > second


@pytest.mark.parametrize("shape", [(1, 1, 0), (1, 1, 1)])
def test_a_sheet_or_a_fog_of_few_points_gives_finite_points(shape):
    xyz = np.random.default_rng(0).random((120, 3)) * shape
    patch = fill(Cloud(xyz.astype(np.float32)), SpcNetOptions(guesses=4), CPU)
    assert np.isfinite(patch.xyz).all()
    assert ((patch.confidence >= 0) & (patch.confidence <= 1)).all()


def test_a_few_spots_measured_many_times_are_refused():
    xyz = np.tile(np.random.default_rng(0).random((6, 3), np.float32), (50, 1))
    with pytest.raises(RepairError, match="too few distinct points"):
        fill(Cloud(xyz), PLAIN, CPU)
