"""Training Pix2Pix: reconstruction plus adversarial loss."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.func import functional_call
from torch.nn import functional

from scanmend.core.facade.pix2pix import generator_input, picture
from scanmend.core.nets.pix2pix import INPUTS, NEAREST_CHANNELS, Generator, PatchDiscriminator
from scanmend.core.nets.weights import load_network
from scanmend.core.training.examples import Example, Examples, to_bytes
from scanmend.core.training.loop import Batch, Lesson, Run, teach
from scanmend.core.training.scenes import Scenes

STEPS = 5000
_STEPS_PER_SCENE = 4
_ADVERSARIAL_WEIGHT = 0.01
_WITHOUT_NEAREST = 0.25


def train(run: Run, steps: int, scenes: Scenes, start: Path | None) -> Generator:
    def example(number: int) -> Example:
        scene = scenes.make(0, number, recombine=True)
        target = [scene.complete.surface[None], picture(scene.complete)]
        image = torch.cat([generator_input(scene.measured), *target])
        return {"image": to_bytes(image).permute(1, 2, 0)}

    lesson = Pix2PixLesson(Examples(run.folder / "pix2pix", steps // _STEPS_PER_SCENE + 1, example))
    if start:
        lesson.generator.load_state_dict(load_network(Generator, start).state_dict())
    teach(lesson, "pix2pix", steps, run)
    return lesson.generator


class Pix2PixLesson(Lesson):
    def __init__(self, examples: Examples) -> None:
        super().__init__()
        self.examples = examples
        self.generator, self.discriminator = Generator(), PatchDiscriminator()

    def batch(self, rng: np.random.Generator) -> Batch:
        crops = self.examples.crops(rng)[0]
        # One set of weights then serves with and without the nearest-neighbour channels.
        crops[torch.from_numpy(rng.random(len(crops)) < _WITHOUT_NEAREST), NEAREST_CHANNELS] = 0
        return {"input": crops[:, :INPUTS], "target": crops[:, INPUTS:]}

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        inside, measured = batch["input"][:, :1], batch["input"][:, 3:4]
        surface, colour = batch["target"][:, :1], batch["target"][:, 1:]
        gaps = inside - measured
        logits = self.generator(batch["input"]).float()
        painted = logits.sigmoid()
        occupancy = functional.binary_cross_entropy_with_logits(logits[:, :1], surface, gaps)
        l1 = ((painted[:, 1:] - colour).abs() * (gaps * surface)).mean()

        def shown(filled: Tensor, filled_colour: Tensor) -> Tensor:
            shape = measured + gaps * filled
            return torch.cat([measured, shape, shape * torch.lerp(colour, filled_colour, gaps)], 1)

        real, fake = shown(surface, colour), shown(painted[:, :1], painted[:, 1:])
        # Frozen for the generator's term, so that one backward pass serves both players.
        frozen = {name: value.detach() for name, value in self.discriminator.named_parameters()}
        fooled = functional.softplus(-functional_call(self.discriminator, frozen, fake)).mean()
        on_real, on_fake = self.discriminator(torch.cat([real, fake.detach()])).float().chunk(2)
        caught = (functional.softplus(-on_real) + functional.softplus(on_fake)).mean()
        return {
            "occupancy": occupancy,
            "l1": l1,
            "adversarial": _ADVERSARIAL_WEIGHT * fooled * gaps.mean(),
            "discriminator": _ADVERSARIAL_WEIGHT * caught,
        }
