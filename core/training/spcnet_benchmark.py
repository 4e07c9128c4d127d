"""Training SPCNet as its paper does, on complete shapes cut in two.

The protocol is PF-Net's: of 2,048 points, those nearest to one of five viewpoints are missing.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, cast

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from scanmend.core.errors import RepairError
from scanmend.core.nets.points import take
from scanmend.core.nets.spcnet.config import FORMS, Config
from scanmend.core.nets.spcnet.described import DescribedSpcNet
from scanmend.core.nets.spcnet.loss import stepwise_loss
from scanmend.core.training.loop import Batch, Lesson, Run, teach

STEPS = 4500
POINTS = 2048
VIEWPOINTS = torch.tensor([(1.0, 0, 0), (0, 0, 1), (1, 0, 1), (-1, 0, 0), (-1, 1, 0)])
BATCH = 24
SHARES = (1, 1 / 2, 1 / 6)
"""Of a batch, for each module."""

_CYCLE_WEIGHT = 0.2
_STRETCH = 0.08

Cycle = Literal["1L", "2L", "4L"]


@dataclass(frozen=True)
class Shapes:
    points: Tensor
    """(S, 2048, 3), each centred on its mean, with radius 1."""
    categories: np.ndarray
    """(S,) positions in `names`."""
    names: tuple[str, ...]


def cut(points: Tensor, viewpoints: Tensor, missing: int) -> tuple[Tensor, Tensor]:
    """The given and the missing points of (B, N, 3) shapes, each part in its earlier order."""
    order = (points - viewpoints[:, None]).square().sum(2).argsort(1)
    given, gone = (part.sort(1).values for part in (order[:, missing:], order[:, :missing]))
    return take(points, given), take(points, gone)


def benchmark_config(form: str, percent: int) -> Config:
    return replace(FORMS[form], missing=POINTS * percent // 100)


def train(
    run: Run, steps: int, shapes: Shapes, config: Config, cycle: Cycle, start: Path | None = None
) -> list[DescribedSpcNet]:
    """The network, and that for the way back if the cycle needs one."""
    lesson = BenchmarkLesson(shapes, config, cycle)
    if start:
        for network in lesson.networks:
            _start_from(start, network)
    teach(lesson, "spcnet-benchmark", steps, run)
    return [cast(DescribedSpcNet, network) for network in lesson.networks]


class BenchmarkLesson(Lesson):
    """Equation 6. 1L is the direct loss; 2L adds the way back; 4L adds both from the other part."""

    learning_rate = 3e-3

    def __init__(self, shapes: Shapes, config: Config, cycle: Cycle) -> None:
        super().__init__()
        self.shapes, self.config, self.cycle = shapes, config, cycle
        # The way back needs a network of its own unless the two parts are of one size.
        sizes = dict.fromkeys([config.missing, *([POINTS - config.missing] * (cycle != "1L"))])
        self.networks = nn.ModuleList(
            DescribedSpcNet(replace(config, missing=size)) for size in sizes
        )
        # The score is a mean over categories, which differ a hundredfold in their size.
        chances = np.bincount(shapes.categories)[shapes.categories] ** -0.5
        self.chances = chances / chances.sum()

    def batch(self, rng: np.random.Generator) -> Batch:
        points = self.shapes.points[rng.choice(len(self.chances), BATCH, p=self.chances)]
        stretch = np.exp(rng.normal(0, _STRETCH, (BATCH, 1, 3)))
        stretch[..., 2] *= rng.choice([-1, 1], (BATCH, 1))
        points = points[:, rng.permutation(POINTS)] * torch.from_numpy(stretch).float()
        points /= points.norm(dim=2, keepdim=True).amax(1, keepdim=True)
        viewpoints = VIEWPOINTS[rng.integers(len(VIEWPOINTS), size=BATCH)]
        given, missing = cut(points, viewpoints, self.config.missing)
        return {"given": given, "missing": missing}

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        there, back, dense = self.networks[0], self.networks[-1], self.config.dense_targets
        rounds = [("missing", "given", there, back), ("given", "missing", back, there)]
        losses = {}
        for wanted, known, network, reverse in rounds[: 2 if self.cycle == "4L" else 1]:
            stages = network(batch[known], SHARES).stages
            losses[wanted] = 100 * stepwise_loss(stages, batch[wanted], dense)
            if self.cycle != "1L":
                returned = stepwise_loss(reverse(stages[-1]).stages, batch[known], dense)
                losses[f"{known} again"] = 100 * _CYCLE_WEIGHT * returned
        return losses


def _start_from(path: Path, network: nn.Module) -> None:
    """Takes every layer that fits, so the field weights or another missing rate's will do."""
    cure = "give --start weights of the same form, or for the extended form the shipped ones"
    try:
        saved = load_file(path)
    except (OSError, SafetensorError) as error:
        raise RepairError(f"{path}: cannot be read as weights; {cure}") from error
    own = network.state_dict()
    if not own.keys() - {"description"} <= saved.keys():
        raise RepairError(f"{path}: these weights are of another form; {cure}")
    fitting = (
        name for name in own if name != "description" and own[name].shape == saved[name].shape
    )
    network.load_state_dict(own | {name: saved[name] for name in fitting})
