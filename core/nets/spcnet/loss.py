"""The four-level Chamfer loss (the paper's equation 5), and one that spreads points evenly."""

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from scanmend.core.nets.points import farthest, squared_gaps, take

STAGE_WEIGHTS = (0.3, 1.0, 1.0, 0.5)


def stepwise_loss(stages: list[Tensor], truth: Tensor, dense: bool, squared: bool = True) -> Tensor:
    """Each stage against a farthest point sample, of its own size, of the (B, M, 3) missing part.

    With `dense`, the distance from a predicted point is taken to the whole of `truth`. A stage may
    hold only the first shapes of the batch.
    """
    size = truth.shape[1]
    order = farthest(truth, max(stage.shape[1] for stage in stages if stage.shape[1] < size))
    terms = []
    for weight, stage in zip(STAGE_WEIGHTS, stages, strict=True):
        shapes, count = stage.shape[:2]
        whole = truth[:shapes]
        sample = whole if count >= size else take(whole, order[:shapes, :count])
        for gaps in squared_gaps(stage, whole if dense else sample), squared_gaps(sample, stage):
            terms.append(weight * (gaps if squared else (gaps + 1e-5).sqrt()).mean())
    return torch.stack(terms).sum()


def matched_loss(points: Tensor, targets: Tensor) -> Tensor:
    """The mean distance between two (B, N, 3) sets, paired one to one.

    Under the Chamfer loss alone, points crowd where the shape is certain and spray over the rest.
    """
    with torch.no_grad(), torch.autocast(points.device.type, enabled=False):
        costs = torch.cdist(points, targets).square().nan_to_num().cpu().numpy()
    partners = torch.from_numpy(np.array([linear_sum_assignment(each)[1] for each in costs]))
    gaps = points - take(targets, partners.to(points.device))
    return (gaps.square().sum(2) + 1e-5).sqrt().mean()
