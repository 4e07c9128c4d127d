"""The steps, from coarse to fine, by which SPCNet completes an object."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from scanmend.app.gui.model.scene import Scene
from scanmend.core.cloud import Cloud
from scanmend.core.context import Context
from scanmend.core.objects.options import SpcNetOptions
from scanmend.core.patch import Patch
from scanmend.core.progress import Progress
from scanmend.core.repair import Site
from scanmend.core.review.fills import OBJECT, Fill
from scanmend.core.review.work import Work

STAGED_METHOD = "spcnet"
STAGE_COUNT = 4
_BALL_RADIUS = 0.3
"""Of the distance between a stage's points."""
_MOST_BALL_POINTS = 400_000


@dataclass(frozen=True, eq=False)
class Stages:
    began_on: Work
    works: dict[str, Work]
    """By caption."""
    shown: int | None = None

    @classmethod
    def of(cls, work: Work, fills: Mapping[str, Fill]) -> "Stages":
        return cls(work, {caption: work.repaired((fill,), 0.0) for caption, fill in fills.items()})

    def scenes(self, style: Scene) -> dict[str, Scene]:
        assert self.shown is not None
        caption, work = list(self.works.items())[self.shown]
        return {caption: replace(style, work=work, colouring="origin", selected=())}


def run_stages(
    site: Site, options: Mapping[str, Any], device: str, *, progress: Progress
) -> dict[str, Fill]:
    """Each of a stage's few points as a ball of many, which shows among the scan's."""
    from scanmend.core.objects.spcnet import stages

    progress(0.0, "Running the network")
    fills = {}
    found = stages(site.cloud, SpcNetOptions(**options), Context(device, progress))
    for number, xyz in enumerate(found, 1):
        ball = np.random.default_rng(0).normal(size=(_MOST_BALL_POINTS // len(xyz), 3))
        ball *= _BALL_RADIUS * Cloud(xyz).spacing / np.linalg.norm(ball, axis=1, keepdims=True)
        patch = Patch.of(site.frame.to_world((xyz[:, None] + ball).reshape(-1, 3)), 1.0)
        caption = f"Stage {number}: {len(xyz):,} points"
        fills[caption] = Fill.of(site, patch, OBJECT, STAGED_METHOD, options)
    return fills
