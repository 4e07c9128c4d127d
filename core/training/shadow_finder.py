"""Teaching the structure method's first network to tell a shadow from an opening."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from scanmend.core.nets.structure import GEOMETRY, ShadowFinder
from scanmend.core.training.examples import Example, Examples, to_bytes
from scanmend.core.training.loop import Batch, Lesson
from scanmend.core.training.scenes import Scene


def shadow_example(scene: Scene) -> Example:
    targets = torch.stack([scene.shadow, scene.complete.surface])
    return {"image": to_bytes(torch.cat([scene.measured.features(), targets])).permute(1, 2, 0)}


class ShadowLesson(Lesson):
    def __init__(self, finder: ShadowFinder, examples: Examples) -> None:
        super().__init__()
        self.finder, self.examples = finder, examples

    def batch(self, rng: np.random.Generator) -> Batch:
        return {"crops": self.examples.crops(rng)[0]}

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        image, targets = batch["crops"][:, :GEOMETRY], batch["crops"][:, GEOMETRY:]
        empty = image[:, :1] - image[:, 2:3]
        losses = functional.binary_cross_entropy_with_logits(
            self.finder(image).float(), targets, empty, reduction="none"
        )
        return {"shadow": losses[:, 0].mean(), "surface": 0.5 * losses[:, 1].mean()}
