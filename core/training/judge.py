"""Teaching the structure method's third network which proposed spots lie on the true surface."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from scanmend.core.facade import images
from scanmend.core.facade.structure.briefing import Briefing
from scanmend.core.facade.structure.columns import Columns
from scanmend.core.facade.structure.continuations import Continuations
from scanmend.core.facade.structure.known import KnownWall
from scanmend.core.facade.structure.probes import Kind, propose_probes
from scanmend.core.facade.structure.shifts import propose_shifts
from scanmend.core.facade.structure.votes import collect_votes
from scanmend.core.nearness import touching
from scanmend.core.nets.structure import Chooser, Judge, ShadowFinder
from scanmend.core.training.examples import Example, Examples, from_bytes, to_bytes
from scanmend.core.training.loop import Batch, Lesson
from scanmend.core.training.scenes import Scene

_PROBES_PER_PIXEL = 0.12


def judge_example(scene: Scene, finder: ShadowFinder, chooser: Chooser) -> Example:
    raster, grid = scene.measured, scene.measured.grid
    wall = KnownWall.of(raster, finder)
    is_open = wall.open_to_repair.clone()
    is_open[0, 0] = True
    pixels = is_open.flatten().nonzero()[:, 0]
    votes = collect_votes(wall, propose_shifts(wall), pixels, chooser)
    briefing = Briefing(wall, votes, Continuations.of(wall, pixels))
    probes = propose_probes(raster, Columns(scene.seen, raster), votes, briefing.onward)
    order = torch.from_numpy(np.random.default_rng(0).permutation(len(probes)))
    probes = probes[order[: int(_PROBES_PER_PIXEL * raster.depth.numel()) + 1].sort().values]

    pixel = pixels[probes.gap]
    spots = grid.centres(pixel.numpy(), probes.depth.numpy() * grid.pixel)
    truth = scene.truth.xyz[images.take(is_open, scene.complete.point_pixel).numpy()]
    is_right = touching(spots, truth, grid.pixel)
    nudge = images.take(scene.complete.depth, pixel) - probes.depth
    is_front = (nudge.abs() < 1.2) & images.take(scene.complete.occupied, pixel)
    is_front &= probes.kind != Kind.LAYER
    targets = torch.stack([torch.from_numpy(is_right), nudge * is_front, is_front], 1)
    return {
        "image": to_bytes(torch.cat([briefing.image(), scene.shadow[None]])).permute(1, 2, 0),
        "places": torch.stack([pixel // grid.columns, pixel % grid.columns], 1).short(),
        "about": to_bytes(briefing.about(probes)),
        "targets": to_bytes(targets),
    }


class JudgeLesson(Lesson):
    learning_rate = 1e-3

    def __init__(self, judge: Judge, examples: Examples) -> None:
        super().__init__()
        self.judge, self.examples = judge, examples

    def batch(self, rng: np.random.Generator) -> Batch:
        crops, lists = self.examples.crops(rng)
        rows, columns = crops.shape[2:]
        pixel = [
            (number * rows + each["places"][:, 0]) * columns + each["places"][:, 1]
            for number, each in enumerate(lists)
        ]
        probes = {
            k: from_bytes(torch.cat([each[k] for each in lists])) for k in ("about", "targets")
        }
        return {"crops": crops, "pixel": torch.cat(pixel), **probes}

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        crops = batch["crops"]
        image, shadow = crops[:, :-1], crops[:, -1]
        logits, overview = self.judge.look(image)
        empty = image[:, 0] - image[:, 2]
        context, own = (
            each.permute(0, 2, 3, 1).flatten(0, 2).index_select(0, batch["pixel"])
            for each in (overview, crops)
        )
        logit, nudge = self.judge.weigh(context, own[:, :-1], batch["about"])
        is_right, true_nudge, is_front = batch["targets"].T
        typical = 0.5 * _PROBES_PER_PIXEL * shadow.numel()
        wrongness = functional.binary_cross_entropy_with_logits(logit, is_right, reduction="sum")
        error = functional.smooth_l1_loss(nudge, true_nudge, reduction="none", beta=0.1) * is_front
        return {
            "shadow": functional.binary_cross_entropy_with_logits(logits, shadow, empty),
            "right": wrongness / typical,
            "depth": 0.5 * error.sum() / typical,
        }
