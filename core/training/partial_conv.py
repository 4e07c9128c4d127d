"""Training the partial-convolution U-Net: whole walls, under the shadows of other walls."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from scanmend.core.baselines.partial_conv import network_input
from scanmend.core.nets.partial_conv import CHANNELS, PartialConvNet
from scanmend.core.nets.weights import load_network
from scanmend.core.training.examples import Example, Examples, to_bytes
from scanmend.core.training.loop import Batch, Lesson, Run, teach
from scanmend.core.training.scenes import Scenes

STEPS = 1500
_STEPS_PER_SCENE = 5
_COLOUR_WEIGHT = 8
"""With less, occupancy takes all of so short a training, and everything is painted grey."""


def train(run: Run, steps: int, scenes: Scenes, start: Path | None) -> PartialConvNet:
    def example(number: int) -> Example:
        scene = scenes.make(4, number)
        mask = scene.shadow & ~scene.measured.surface
        image = torch.cat([network_input(scene.complete), mask[None]])
        return {"image": to_bytes(image).permute(1, 2, 0)}

    count = steps // _STEPS_PER_SCENE + 1
    lesson = PartialConvLesson(Examples(run.folder / "partial-conv", count, example))
    if start:
        lesson.network.load_state_dict(load_network(PartialConvNet, start).state_dict())
    teach(lesson, "partial-conv", steps, run)
    return lesson.network


class PartialConvLesson(Lesson):
    learning_rate = 1e-3

    def __init__(self, examples: Examples) -> None:
        super().__init__()
        self.examples, self.network = examples, PartialConvNet()

    def batch(self, rng: np.random.Generator) -> Batch:
        crops = self.examples.crops(rng)[0]
        # Any shadow can lie on any wall, which makes many examples of few scenes.
        mask = crops[:, CHANNELS:].roll(1, 0).flip(3)
        return {"image": crops[:, :CHANNELS], "mask": mask}

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        image = batch["image"]
        inside = image[:, :1].abs()
        hidden, target = inside * batch["mask"], (image + 1) / 2
        logits = self.network(image, inside - hidden).float()
        occupancy = functional.binary_cross_entropy_with_logits(
            logits[:, :1], target[:, :1], hidden
        )
        colour = (logits[:, 1:].sigmoid() - target[:, 1:]).abs() * (hidden * target[:, :1])
        return {"occupancy": occupancy, "colour": _COLOUR_WEIGHT * colour.mean()}
