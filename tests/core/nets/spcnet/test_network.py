from dataclasses import replace

import pytest
import torch

from scanmend.core.errors import RepairError
from scanmend.core.nets.points import chamfer, farthest, take
from scanmend.core.nets.spcnet.config import FORMS, PAPER
from scanmend.core.nets.spcnet.described import DescribedSpcNet
from scanmend.core.nets.spcnet.loss import STAGE_WEIGHTS, matched_loss, stepwise_loss
from scanmend.core.nets.spcnet.network import SpcNet
from scanmend.core.nets.weights import save_network, shipped


@pytest.mark.parametrize("form", FORMS)
def test_every_form_has_four_stages_and_no_idle_weights(form):
    torch.manual_seed(0)
    network = SpcNet(replace(FORMS[form], missing=256))
    stages = network(torch.rand(2, 256, 3)).stages
    assert [stage.shape for stage in stages] == [(2, count, 3) for count in (16, 64, 256, 256)]
    stepwise_loss(stages, torch.rand(2, 256, 3), dense=False).backward()
    for name, weights in network.named_parameters():
        assert weights.grad is not None and weights.grad.isfinite().all(), name


def test_the_loss_is_equation_5():
    torch.manual_seed(0)
    truth, stages = torch.rand(2, 64, 3), [torch.rand(2, count, 3) for count in (4, 16, 64, 64)]
    samples = [take(truth, farthest(truth, stage.shape[1])) for stage in stages]
    terms = zip(STAGE_WEIGHTS, stages, samples, strict=True)
    expected = sum(weight * chamfer(stage, sample).mean() for weight, stage, sample in terms)
    torch.testing.assert_close(stepwise_loss(stages, truth, dense=False), expected)


def test_the_matched_loss_ignores_order_and_punishes_crowding():
    targets = torch.tensor([[[0.0, 0, 0], [0, 0, 0], [1, 0, 0]]])
    crowded = torch.tensor([[[0.0, 0, 0], [1, 0, 0], [1, 0, 0]]])
    assert matched_loss(targets.flip(1), targets) < 0.01
    assert chamfer(crowded, targets) == 0
    assert matched_loss(crowded, targets) == pytest.approx(1 / 3, abs=0.01)


def test_benchmark_weights_bring_their_config(tmp_path):
    network = DescribedSpcNet(replace(PAPER, missing=512, aggregate=False)).eval()
    save_network(network, tmp_path / "w.safetensors")
    loaded, given = DescribedSpcNet.load(tmp_path / "w.safetensors"), torch.rand(1, 256, 3)
    assert loaded.config == network.config
    torch.testing.assert_close(loaded(given).stages[0], network(given).stages[0], atol=0.01, rtol=0)


def test_other_weights_are_refused(tmp_path):
    with pytest.raises(RepairError, match="not benchmark weights"):
        DescribedSpcNet.load(shipped("spcnet"))
    with pytest.raises(RepairError, match="no such weights file"):
        DescribedSpcNet.load(tmp_path / "none.safetensors")
