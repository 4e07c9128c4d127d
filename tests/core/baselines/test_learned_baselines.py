import numpy as np
import pytest
import torch
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from scanmend.app.cli import main
from scanmend.core.baselines.point_nets import upsampled
from scanmend.core.cloud import Cloud
from scanmend.core.context import Context, Mark
from scanmend.core.methods import METHODS
from scanmend.core.metrics import Reference, chamfer_distance
from scanmend.core.nets.partial_conv import PartialConv, PartialConvNet
from scanmend.core.nets.point_nets import GIVEN, POINT_NETS, PREDICTED
from scanmend.core.objects.shell import directions
from scanmend.core.simulate import objects
from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.facades import simulate_facade


def fill(name, cloud, context=None, **options):
    method = METHODS[name]
    patch = method.fill(cloud, method.options(**options), context or Context("cpu"))
    return patch.select(patch.confidence >= method.threshold)


@pytest.fixture(scope="module")
def facade():
    return simulate_facade(2021, 0.06, (12, 8))


@pytest.fixture(scope="module")
def vessel():
    dice = Dice(404)
    mesh = objects.make_object(dice, "vessel")
    return objects.scan_object(mesh, dice), objects.whole_surface(mesh, dice)


def test_a_partial_convolution_makes_up_for_masked_pixels():
    layer, valid = PartialConv(1, 1), torch.ones(1, 1, 9, 9)
    torch.nn.init.ones_(layer.conv.weight)
    valid[..., 2:7, 2:7] = 0
    result, mask = layer((2 * valid, valid))
    assert mask.sum() == 81 - 9
    assert torch.allclose(result, 18 * mask)


def test_what_lies_under_the_mask_changes_nothing():
    network, image, valid = PartialConvNet(), torch.rand(1, 4, 50, 70), torch.ones(1, 1, 50, 70)
    valid[..., 10:40, 20:60] = 0
    assert torch.equal(network(image, valid), network(image + (1 - valid), valid))


def test_partial_conv_fills_the_shadows_that_it_detects(facade):
    patch = fill("partial-conv", facade.measured)
    score = Reference(facade.measured.xyz, facade.truth.xyz, 0.06, on_wall=True).score(patch.xyz)
    assert score.f > 40
    assert score.spill < 5


def test_partial_conv_fills_the_users_mask_alone_in_the_walls_colour():
    x, z = np.mgrid[0:8:0.05, 0:5:0.05].reshape(2, -1)
    kept = (np.hypot(x - 2, z - 2) > 0.7) & (np.hypot(x - 6, z - 2) > 0.7)
    xyz = np.column_stack([x, 0 * x + 0.3, z])[kept].astype(np.float32)
    wall = Cloud(xyz, np.full(xyz.shape, (150, 90, 70), np.uint8))
    mask = Mark("shadow", ((1, 1), (3, 1), (3, 3), (1, 3)))
    patch = fill("partial-conv", wall, Context("cpu", marks=(mask,)))
    assert len(patch) * 0.05**2 == pytest.approx(np.pi * 0.7**2, rel=0.2)
    assert patch.xyz[:, 0].max() < 3
    assert patch.xyz[:, 1] == pytest.approx(0.3, abs=1e-3)
    assert patch.colour.mean(0) == pytest.approx((150, 90, 70), abs=20)


@pytest.mark.parametrize("name", POINT_NETS)
def test_a_point_network_brings_an_object_closer_to_its_truth_in_any_pose(name, vessel):
    scan, whole = vessel
    turn = Rotation.random(random_state=1).as_matrix() * 1000
    patch = fill(name, scan.moved_to(scan.xyz @ turn))
    repaired = np.vstack([scan.xyz, patch.xyz @ np.linalg.inv(turn)])
    assert chamfer_distance(repaired, whole, 0.02) < 0.8 * chamfer_distance(scan.xyz, whole, 0.02)
    assert {tuple(each) for each in patch.colour} <= {tuple(each) for each in scan.colour}


@pytest.mark.parametrize("name", POINT_NETS)
def test_a_point_network_covers_a_walls_gaps_and_upsampling_adds_recall(name, facade):
    reference = Reference(facade.measured.xyz, facade.truth.xyz, 0.06, on_wall=True)
    sparse, dense = (fill(name, facade.measured, upsample=each).xyz for each in (False, True))
    assert 100 < len(sparse) < PREDICTED / 1.5
    assert reference.score(dense).recall > 2 * reference.score(sparse).recall > 0


@pytest.mark.parametrize("name", POINT_NETS)
def test_points_on_a_line_get_nothing(name):
    assert len(fill(name, Cloud(np.outer(range(200), (1, 2, 3)).astype(np.float32)))) == 0


def test_upsampling_makes_one_closed_layer():
    dense = upsampled(directions(1000), 0.02)
    assert np.linalg.norm(dense, axis=1) == pytest.approx(1, abs=0.01)
    assert len(dense) * 0.02**2 == pytest.approx(4 * np.pi, rel=0.05)
    assert cKDTree(dense).query(directions(3000))[0].max() < 0.03


@pytest.mark.parametrize("kind", POINT_NETS.values())
def test_point_networks_keep_every_tensor_on_their_device(kind):
    predicted = kind().to("meta")(torch.empty(2, GIVEN, 3, device="meta"))[-1]
    assert (predicted.device.type, predicted.shape) == ("meta", (2, PREDICTED, 3))


@pytest.mark.parametrize("name", ["partial-conv", "topnet"])
def test_trained_weights_are_used_in_place_of_the_shipped(name, facade, tmp_path):
    weights = tmp_path / "own.safetensors"
    words = ["--steps", "2", "--folder", str(tmp_path), "--device", "cpu", "-o", str(weights)]
    assert main(["train", name, *words]) == 0
    own, usual = fill(name, facade.measured, weights=str(weights)), fill(name, facade.measured)
    assert len(own) != len(usual)
