"""Training PCN, TopNet and FoldingNet, each on simulated facades and objects together."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from scanmend.core.baselines.normalise import evenly, pose_for
from scanmend.core.nets.point_nets import GIVEN, POINT_NETS, PREDICTED
from scanmend.core.nets.points import squared_gaps
from scanmend.core.nets.weights import load_network
from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.facades import simulate_facade
from scanmend.core.training.examples import Example, Examples
from scanmend.core.training.loop import Batch, Lesson, Run, teach
from scanmend.core.training.spcnet import partial_scans

STEPS = 8000
_BATCH = 16
_STEPS_PER_EXAMPLE = 5
_WALL_SHARE = 0.3
_VIEWS = 4


def train(run: Run, name: str, steps: int, start: Path | None) -> nn.Module:
    def example(number: int) -> Example:
        dice = Dice(run.seed, 5, number)
        is_wall = dice.chance(_WALL_SHARE)
        whole, scans = _wall(dice) if is_wall else partial_scans(dice, _VIEWS)
        truth, pairs = evenly(whole, PREDICTED, dice.rng), []
        for scan in scans:
            given = evenly(scan, GIVEN, dice.rng)
            pairs.append(pose_for(given, is_wall, dice.rng).inward(np.vstack([given, truth])))
        return {"views": torch.from_numpy(np.stack(pairs)).half(), "is_wall": torch.tensor(is_wall)}

    examples = Examples(run.folder / "points", steps // _STEPS_PER_EXAMPLE + 1, example)
    lesson = CompletionLesson(POINT_NETS[name](), examples)
    if start:
        lesson.network.load_state_dict(load_network(POINT_NETS[name], start).state_dict())
    teach(lesson, name, steps, run)
    return lesson.network


def _wall(dice: Dice) -> tuple[np.ndarray, list[np.ndarray]]:
    width, height = dice.scale(9, 45), dice.scale(6.5, 28)
    spacing = (width * height) ** 0.5 / 70
    seed, share = dice.count(1 << 20, 1 << 40), dice.between(0.05, 0.5)
    facade = simulate_facade(seed, spacing, (width, height), share)
    return facade.truth.xyz, [facade.measured.xyz]


class CompletionLesson(Lesson):
    learning_rate = 3e-3

    def __init__(self, network: nn.Module, examples: Examples) -> None:
        super().__init__()
        self.network, self.examples = network, examples

    def batch(self, rng: np.random.Generator) -> Batch:
        clouds = []
        for _ in range(_BATCH):
            example = self.examples.draw(rng)
            stretch = np.exp(rng.normal(0, 0.08, 3)).astype(np.float32)
            if example["is_wall"]:  # An object's pose has already settled which way it faces.
                stretch[0] *= rng.choice([-1, 1])
            views = example["views"]
            clouds.append(views[rng.integers(len(views))] * torch.from_numpy(stretch))
        given, whole = torch.stack(clouds).split([GIVEN, PREDICTED], 1)
        return {"given": given, "whole": whole}

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """PCN's loss: the plain Chamfer distance of each stage."""
        losses = {}
        for cloud in self.network(batch["given"]):
            whole = batch["whole"][:, : 2 * cloud.shape[1]]
            gaps = (squared_gaps(cloud, batch["whole"]), squared_gaps(whole, cloud))
            there, back = ((each + 1e-6).sqrt().mean() for each in gaps)
            losses[f"chamfer of {cloud.shape[1]}"] = there + back
        return losses
