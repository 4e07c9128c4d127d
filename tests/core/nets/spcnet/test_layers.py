import pytest
import torch

from scanmend.core.nets.points import nearest
from scanmend.core.nets.spcnet.edges import strongest_edges, strongest_edges_in_torch
from scanmend.core.nets.spcnet.layers import AdaptConv


def written_out(layer, features, xyz, neighbours):
    """Equations 1 to 3 for one shape, with a kernel for every edge."""
    features = torch.cat([features, xyz], 1)
    bias = layer.of_centre.bias[:, None]
    weights = torch.cat([layer.of_centre.weight, layer.of_difference.weight * layer.gains, bias], 1)
    rows, one = [], torch.ones(1)
    for i, around in enumerate(neighbours):
        edges = []
        for j in around:
            delta_x = torch.cat([xyz[i], (xyz[j] - xyz[i]) / layer.reach, one])
            hidden = torch.cat([one, (delta_x @ layer.hidden).relu()])
            kernel = torch.einsum("h,hmd->md", hidden, weights.unflatten(0, layer.terms))
            edges.append((kernel @ torch.cat([features[i], features[j] - features[i], one])).relu())
        rows.append(torch.stack(edges).amax(0))
    return torch.stack(rows)


@pytest.mark.parametrize("kernel_width", [0, 1, 3])
def test_adaptconv_and_its_gradients_match_a_kernel_for_each_edge(kernel_width):
    torch.manual_seed(0)
    layer = AdaptConv(5, 7, kernel_width, reach=0.3, batch_norm=False)
    features, xyz = torch.randn(1, 20, 5, requires_grad=True), torch.rand(1, 20, 3)
    neighbours = nearest(xyz, xyz, 4)
    quick = layer(features, xyz, neighbours)[0]
    plain = written_out(layer, features[0], xyz[0], neighbours[0])
    torch.testing.assert_close(quick, plain, atol=1e-4, rtol=1e-4)
    inputs = [features, *layer.parameters()]
    slopes = (torch.autograd.grad(each.square().sum(), inputs) for each in (quick, plain))
    torch.testing.assert_close(*slopes, atol=1e-2, rtol=1e-3)


def test_graph_pooling_is_adaptconv_at_the_centres():
    layer = AdaptConv(5, 7, 2, reach=0.3, batch_norm=False)
    features, xyz, centres = torch.randn(1, 20, 5), torch.rand(1, 20, 3), torch.tensor([[3, 11]])
    neighbours = nearest(xyz, xyz, 4)
    pooled = layer(features, xyz, neighbours[:, [3, 11]], centres)
    torch.testing.assert_close(pooled, layer(features, xyz, neighbours)[:, [3, 11]])


@pytest.mark.parametrize("hidden", [0, 2])
def test_the_accelerators_edges_match_the_cpus(hidden):
    torch.manual_seed(0)
    terms = [torch.randn(2, count, 1 + hidden, 6) for count in (9, 15)]
    gates = [torch.randn(2, count, hidden) for count in (9, 15)]
    inputs = *terms, *gates, torch.randint(15, (2, 9, 4))
    torch.testing.assert_close(strongest_edges(*inputs), strongest_edges_in_torch(*inputs))
