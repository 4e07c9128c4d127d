"""Training the field weights: partial scans of simulated objects, posed as a user's scan is."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from scanmend.core.nets.points import even_sample, squared_gaps
from scanmend.core.nets.spcnet.config import FIELD, FIELD_GIVEN
from scanmend.core.nets.spcnet.loss import matched_loss, stepwise_loss
from scanmend.core.nets.spcnet.network import SpcNet
from scanmend.core.nets.weights import load_network
from scanmend.core.objects.pose import Pose, own_axes
from scanmend.core.simulate import objects
from scanmend.core.simulate.dice import Dice
from scanmend.core.training.examples import Example, Examples
from scanmend.core.training.loop import Batch, Lesson, Run, teach
from scanmend.core.training.spcnet_benchmark import BATCH, SHARES

STEPS = 8000
_STEPS_PER_OBJECT = 2.5
_VIEWS = 4
_SCANNED_SHARE = 0.08
_WHOLE_POINTS = 3072
_SEEN = 0.022
"""A spot this close to a measured point is not missing, in longest sides."""
_RIGHT = 0.04
"""A predicted point this close to the true surface is right, in the partial scan's radii."""


def train(run: Run, steps: int, scanned: Sequence[np.ndarray], start: Path | None) -> SpcNet:
    """`scanned` holds complete scans of real objects, Z up, to mix with the simulated ones."""

    def example(number: int) -> Example:
        dice = Dice(run.seed, number)
        is_real = len(scanned) > 0 and dice.chance(_SCANNED_SHARE)
        whole, scans = partial_scans(dice, _VIEWS, dice.pick(scanned) if is_real else None)
        views = [_view(whole, scan, dice.rng) for scan in scans]
        packed = {key: torch.stack([view[key] for view in views]) for key in views[0]}
        return packed | {"whole": _resampled(whole, _WHOLE_POINTS, dice.rng)}

    count = int(steps / _STEPS_PER_OBJECT) + 1
    lesson = FieldLesson(Examples(run.folder / "spcnet", count, example))
    if start:
        lesson.network.load_state_dict(load_network(SpcNet, start).state_dict())
    teach(lesson, "spcnet", steps, run)
    return lesson.network


def partial_scans(
    dice: Dice, count: int, scanned: np.ndarray | None = None
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The whole surface of a simulated or a scanned object, and `count` partial scans of it."""
    if scanned is None:
        mesh = objects.make_object(dice)
        whole = objects.whole_surface(mesh, dice)
    else:
        whole = scanned - np.append(scanned.mean(0)[:2], scanned[:, 2].min())
        whole = (whole / np.ptp(whole, axis=0).max()).astype(np.float32)

    def scan() -> np.ndarray:
        stations = dice.pick((1,) * 15 + (2, 2, 2, 3, 0))
        if not stations:
            return whole
        if scanned is None:
            return objects.scan_object(mesh, dice, stations).xyz
        places = objects.choose_stations(dice, whole[:, 2].max(), stations)
        return whole[
            np.unique(np.hstack([objects.visible_points(whole, p, 0.035) for p in places]))
        ]

    scans: list[np.ndarray] = []
    while len(scans) < count:
        if len(xyz := _damaged(scan(), dice)) > 100:
            scans.append(xyz)
    return whole, scans


class FieldLesson(Lesson):
    learning_rate = 3e-3

    def __init__(self, examples: Examples) -> None:
        super().__init__()
        self.examples, self.network = examples, SpcNet(FIELD)

    def batch(self, rng: np.random.Generator) -> Batch:
        posed = [self._posed(self.examples.draw(rng), rng) for _ in range(BATCH)]
        return {key: torch.stack([each[key] for each in posed]) for key in posed[0]}

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        stages, odds, centre = self.network(batch["given"], SHARES)
        with torch.no_grad():
            right = squared_gaps(stages[-1], batch["whole"][: len(odds)]) < _RIGHT**2
        # The missing points are in farthest point order, so each prefix is an even sample.
        coarse, finer, missing = stages[0], stages[1][: BATCH // 4], batch["missing"]
        spread = sum(matched_loss(s, missing[: len(s), : s.shape[1]]) for s in (coarse, finer))
        return {
            "spread": 8 * spread,
            # Plain distances: squared ones would hedge between the possible shapes with a blur.
            "shape": 10 * stepwise_loss(stages, batch["missing"], dense=True, squared=False),
            "centre": 3 * (centre - batch["centre"]).abs().mean(),
            "odds": 0.3 * functional.binary_cross_entropy_with_logits(odds, right.float()),
        }

    @staticmethod
    def _posed(example: Example, rng: np.random.Generator) -> Example:
        view = rng.integers(_VIEWS)
        stretch = np.exp(rng.normal(0, 0.1) * np.array([1, 1, -1]) + rng.normal(0, 0.04, 3))
        axes = example["axes"][view].numpy()
        # The stretch is along the scan's own axes, so that they stay its axes.
        turn = (axes * stretch[np.argsort(np.abs(axes[2]))]).astype(np.float32)
        parts = example["given"][view], example["missing"][view], example["whole"]
        given, missing, whole = (part.float().numpy() @ turn for part in parts)
        given = np.roll(given, -rng.integers(len(given)), axis=0)
        pose = Pose.of(given, np.eye(3), rng)
        posed = {"given": given, "missing": missing, "whole": whole}
        tensors = {key: torch.from_numpy(pose.inward(xyz)) for key, xyz in posed.items()}
        low, high = tensors["whole"].T.contiguous().aminmax(dim=1)
        return tensors | {"centre": (low + high)[None] / 2}


def _damaged(xyz: np.ndarray, dice: Dice) -> np.ndarray:
    """Real scans also lose dark patches, what stood behind something else, and a floor's depth."""
    if len(xyz) and dice.chance(0.3):
        for _ in range(dice.count(1, 5)):
            spot = xyz[dice.count(0, len(xyz) - 1)]
            kept = np.linalg.norm(xyz - spot, axis=1) > dice.scale(0.04, 0.18)
            xyz = xyz[kept] if kept.mean() > 0.6 else xyz
    if len(xyz) and dice.chance(0.12):
        along = xyz @ dice.rng.normal(size=3)
        xyz = xyz[along < np.quantile(along, dice.between(0.75, 1))]
    if dice.chance(0.3):
        xyz = xyz[xyz[:, 2] > dice.between(0, 0.035)]
    if dice.chance(0.5):  # the slow ripple of a depth camera or of a hand-made thing
        waves = np.sin(xyz @ dice.rng.normal(0, 9, (3, 3)) + dice.rng.uniform(0, 7, 3))
        xyz = xyz + waves * dice.between(0, 0.005)
    return xyz.astype(np.float32)


def _view(whole: np.ndarray, scan: np.ndarray, rng: np.random.Generator) -> Example:
    measured = torch.from_numpy(scan[rng.permutation(len(scan))[:4096]])
    given = even_sample(measured, FIELD_GIVEN)
    gaps = squared_gaps(torch.from_numpy(whole)[None], measured[None])[0].numpy()
    missing = whole[gaps > _SEEN**2]
    # With little missing, the spare points are taught to lie on the scan, where they add nothing.
    if (spare := len(whole) // 12 - len(missing)) > 0:
        missing = np.vstack([missing, rng.permutation(whole)[: 3 * spare]])
    axes = torch.from_numpy(own_axes(given.double().numpy(), rng))
    return {"given": given.half(), "missing": _resampled(missing, FIELD.missing, rng), "axes": axes}


def _resampled(xyz: np.ndarray, count: int, rng: np.random.Generator) -> Tensor:
    points = torch.from_numpy(xyz[np.resize(rng.permutation(len(xyz)), 3 * count)])
    return (even_sample(points, count) if count <= FIELD.missing else points[:count]).half()
