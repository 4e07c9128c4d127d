import numpy as np
import pytest
import torch

from scanmend.core.nets import points as ops


def cloud(count, seed=0):
    return torch.rand(2, count, 3, generator=torch.Generator().manual_seed(seed))


def squared_distances(one, other):
    return ((one.numpy()[:, :, None] - other.numpy()[:, None]) ** 2).sum(3)


@pytest.mark.parametrize("search", [ops.nearest, ops.nearest_in_torch])
@pytest.mark.parametrize(("size", "count"), [(300, 1), (300, 8), (65, 24), (1, 1), (2, 2)])
def test_nearest_matches_sorting_every_distance(search, size, count):
    queries, points = cloud(50), cloud(size, 1)
    distances = squared_distances(queries, points)
    found = np.take_along_axis(distances, search(queries, points, count).numpy(), 2)
    np.testing.assert_allclose(found, np.sort(distances, 2)[..., :count], rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("sample", [ops.farthest, ops.farthest_in_torch])
def test_farthest_matches_a_plain_loop(sample):
    points = cloud(200)
    for distances, found in zip(squared_distances(points, points), sample(points, 30), strict=True):
        rows = [0]
        while len(rows) < 30:
            rows.append(int(distances[rows].min(0).argmax()))
        assert found.tolist() == rows


def test_even_sample_repeats_too_few_points():
    points = cloud(5)[0]
    sample = ops.even_sample(points, 12)
    assert sample.shape == (12, 3)
    assert len(sample.unique(dim=0)) == 5


def test_chamfer_and_its_gradient_match_the_full_matrix():
    one, other = cloud(70).requires_grad_(), cloud(90, 1)
    matrix = (one[:, :, None] - other[:, None]).square().sum(3)
    plain, quick = matrix.amin(2).mean(1) + matrix.amin(1).mean(1), ops.chamfer(one, other)
    torch.testing.assert_close(quick, plain)
    torch.testing.assert_close(*(torch.autograd.grad(each.sum(), one) for each in (quick, plain)))


def test_interpolation_returns_a_points_own_value_there():
    points, values = cloud(20), cloud(20, 1)
    torch.testing.assert_close(ops.interpolate(values, points, points), values, atol=1e-2, rtol=0)
