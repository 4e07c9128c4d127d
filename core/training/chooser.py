"""Teaching the structure method's second network which shifts to believe."""

import numpy as np
import torch
from torch import Tensor

from scanmend.core.facade import images
from scanmend.core.facade.raster import bell
from scanmend.core.facade.structure.evidence import gather_evidence, sample_positions
from scanmend.core.facade.structure.known import KnownWall
from scanmend.core.facade.structure.shifts import propose_shifts
from scanmend.core.facade.structure.votes import cells_of
from scanmend.core.nets.structure import Chooser, ShadowFinder
from scanmend.core.training.examples import Example, Examples, from_bytes, to_bytes
from scanmend.core.training.loop import Batch, Lesson
from scanmend.core.training.scenes import Scene

_CELLS_PER_SCENE = 700
_SCENES_PER_BATCH, _CELLS_PER_BATCH = 24, 32
_WORTH_OF_REFUSING = 0.25
_WORTH_OF_A_MISS = 0.03


def chooser_example(scene: Scene, finder: ShadowFinder) -> Example:
    """For some hidden cells: each shift's evidence, and how right it is at the sample pixels."""
    raster, truth, shape = scene.measured, scene.complete, scene.measured.grid.shape
    wall = KnownWall.of(raster, finder)
    shifts = propose_shifts(wall)
    # Plain sky teaches nothing, and plain wall little.
    hidden = scene.shadow & (truth.distance < 25)
    hidden[0, 0] = True
    cells = cells_of(hidden.flatten().nonzero()[:, 0], shape[1])[0]
    cells = cells[torch.linspace(0, len(cells) - 1, min(len(cells), _CELLS_PER_SCENE)).long()]
    parts = list(gather_evidence(wall, shifts, cells))
    offset = torch.cat([part.offsets[:, :, 0] for part in parts])[:, None]

    row, column = sample_positions(shape, cells.device)
    pixel = images.take(row * shape[1] + column, cells)
    source, inside = shifts[:, None, None].sources(pixel // shape[1], pixel % shape[1], shape)
    miss = (
        images.take(truth.depth - raster.base, pixel) - images.take(raster.relief, source) - offset
    )
    shade = images.take(truth.brightness, pixel) - images.take(raster.brightness, source)
    solid, is_solid = images.take(raster.surface, source), images.take(truth.surface, pixel)
    right = (solid & is_solid) * bell(miss, 0.8) * (0.7 + 0.3 * bell(shade, 1)) + (
        ~solid & ~is_solid
    )
    return {
        "evidence": to_bytes(
            torch.cat([part.for_every_pair(part.features, 0) for part in parts])
        ).transpose(0, 1),
        "trust": to_bytes(images.take(wall.trust, source) * inside).permute(2, 1, 0),
        "right": to_bytes(right).permute(2, 1, 0),
    }


class ChooserLesson(Lesson):
    learning_rate = 4e-3

    def __init__(self, chooser: Chooser, examples: Examples) -> None:
        super().__init__()
        self.chooser, self.examples = chooser, examples

    def batch(self, rng: np.random.Generator) -> Batch:
        parts = []
        for _ in range(_SCENES_PER_BATCH):
            example = self.examples.draw(rng)
            cells = torch.from_numpy(rng.permutation(len(example["right"]))[:_CELLS_PER_BATCH])
            parts.append({name: values[cells] for name, values in example.items()})
        return {name: from_bytes(torch.cat([part[name] for part in parts])) for name in parts[0]}

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """The likelihood of the truth under the weighted mixture of shifts."""
        odds = self.chooser(batch["evidence"]).float().clamp(max=30).exp()[:, None] * batch["trust"]
        worth = (odds * (batch["right"] + _WORTH_OF_A_MISS)).sum(2) + _WORTH_OF_REFUSING
        return {"choice": -(worth / (odds.sum(2) + 1)).log().mean()}
