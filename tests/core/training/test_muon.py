import pytest
import torch

from scanmend.core.training.muon import Muon


@pytest.mark.parametrize("shape", [(16, 40), (40, 16)])
def test_it_moves_as_torchs_own_does(shape):
    torch.manual_seed(0)
    start = torch.randn(shape)
    ours, theirs = start.clone().requires_grad_(), start.clone().requires_grad_()
    optimisers = (
        Muon([ours], torch.float32),
        torch.optim.Muon([theirs], weight_decay=0.03, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(5):
        ours.grad = torch.randn(shape)
        theirs.grad = ours.grad.clone()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = 0.05
            optimiser.step()
    assert (ours - theirs).norm() < 0.03 * (theirs - start).norm()
