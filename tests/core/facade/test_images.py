import numpy as np
import torch
from scipy import ndimage

from scanmend.core.cloud import Cloud
from scanmend.core.facade import images
from scanmend.core.facade.grid import Grid
from scanmend.core.facade.raster import Raster


def test_dilation_is_scipys():
    image = np.random.default_rng(0).random((9, 13), np.float32)
    assert np.array_equal(images.dilate(torch.from_numpy(image)), ndimage.maximum_filter(image, 3))


def test_spreading_ignores_the_values_in_gaps():
    weights = torch.ones(40, 60)
    weights[5:35, 10:50] = 0
    values = torch.where(weights > 0, 7.0, -100.0)[None]
    assert torch.allclose(images.spread(values, weights, 2), torch.tensor(7.0), atol=1e-3)


def test_a_pixel_shows_its_front_surface_and_an_empty_one_its_neighbour():
    xyz = np.float32([[0.05, 0.2, 0.05], [0.05, 0.9, 0.05], [0.35, 0.0, 0.05]])
    colour = np.uint8([[255, 0, 0], [0, 255, 0], [0, 0, 255]])
    raster = Raster.of(Cloud(xyz, colour), Grid(0, 0, 0.1, 1, 4))
    assert raster.count.tolist() == [[2, 0, 0, 1]]
    np.testing.assert_allclose(raster.depth, [[2, 2, 0, 0]], atol=1e-5)
    np.testing.assert_allclose(raster.back, [[9, 9, 0, 0]], atol=1e-5)
    assert raster.looks[:, 0, 0].tolist() == [1, 0, 0]


def test_relief_is_measured_from_a_leaning_wall(plain_wall):
    truth = plain_wall.truth
    leaning = truth.moved_to(truth.xyz + 0.004 * truth.xyz[:, 2:] * (0, 1, 0))
    raster = Raster.of(leaning, Grid.around(leaning.xyz, 0.05))
    relief = images.take(raster.relief, raster.point_pixel).numpy() * 0.05
    assert abs(relief[plain_wall.in_panel(truth.xyz, 0.06)] - 0.2).max() < 0.025
    assert abs(relief[~plain_wall.in_panel(truth.xyz, -0.06)]).max() < 0.025


def test_only_what_touches_the_anchor_is_joined_to_it():
    anchor = torch.tensor([[1, 0, 0, 0, 0], [0, 0, 0, 0, 0]]).bool()
    mask = torch.tensor([[0, 0, 1, 0, 1], [0, 1, 0, 0, 1]]).bool()
    assert images.joined_to(anchor, mask).int().tolist() == [[0, 0, 1, 0, 0], [0, 1, 0, 0, 0]]
