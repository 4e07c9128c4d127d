"""The whole network: a coarse guess at the missing part, then three Stepwise Completion Modules."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from scanmend.core.nets.points import farthest, nearest, take
from scanmend.core.nets.spcnet.acm import Acm
from scanmend.core.nets.spcnet.config import FIELD, Config
from scanmend.core.nets.spcnet.layers import AdaptConv, Attention, dense, quiet
from scanmend.core.nets.spcnet.vmlp import Vmlp

_COARSEST_REACH = 0.25
_PATCH_POINTS = 24


class Completion(NamedTuple):
    stages: list[Tensor]
    """The missing part, (B, ·, 3): the coarse guess, then each module's result."""
    odds: Tensor
    """(B, M) log-odds that each final point is right. Only the field weights learn them."""
    centre: Tensor
    """(B, 1, 3): where the mirrors meet."""


class _Level(NamedTuple):
    xyz: Tensor
    features: Tensor


class SpcNet(nn.Module):
    """Predicts the missing part of (B, N, 3) given points of about radius 1."""

    def __init__(self, config: Config = FIELD) -> None:
        super().__init__()
        self.config = config
        self.coarse = _Coarse(config)
        self.steps = nn.ModuleList(_Scm(config, level) for level in range(len(config.up_rates)))

    def forward(self, given: Tensor, shares: tuple[float, ...] = (1, 1, 1)) -> Completion:
        """Each module works on the leading share of the batch that `shares` gives it.

        Training uses this to spend less on the fine modules, which cost most and learn soonest.
        """
        samples = self._samples(given)
        guess, centre, tokens = self.coarse(samples[0], given)
        stages, level = [guess], None
        for step, sample, share in zip(self.steps, samples, shares, strict=True):
            rows = slice(math.ceil(share * len(given)))
            guess, level = stages[-1][rows], level and _Level(*(each[rows] for each in level))
            hints = _mirror_hints(guess.detach(), given[rows], centre[rows].detach(), self.config)
            finer, odds, level = step(sample[rows], guess, level, hints, tokens)
            stages.append(finer)
        return Completion(stages, odds, centre)

    def _samples(self, given: Tensor) -> list[Tensor]:
        counts = [given.shape[1] // rate for rate in self.config.input_rates]
        if self.config.farthest_sampling:
            order = farthest(given, max((n for n in counts if n < given.shape[1]), default=1))
        else:
            order = torch.rand(given.shape[:2], device=given.device).argsort(1)
        return [given if n == given.shape[1] else take(given, order[:, :n]) for n in counts]


class _Coarse(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        width, norm = config.widths[0], config.batch_norm
        self.encode = nn.Sequential(dense(3, width // 2, norm), dense(width // 2, width, norm))
        self.attention = Attention(width, config.attention[0]) if config.attention[0] else None
        if self.attention:
            self.patches = AdaptConv(0, width, 0, _COARSEST_REACH / 2, norm)
        self.widen = dense(width, 2 * width, norm)
        self.decode = dense(2 * width, 2 * width, False)
        self.guess = quiet(2 * width, config.missing // math.prod(config.up_rates) * 3)
        nn.init.normal_(self.guess.bias, std=0.2)
        self.centre = quiet(2 * width, 3) if config.finds_centre else None
        self.query = nn.Linear(2 * width, width) if self.attention else None

    def forward(self, sample: Tensor, given: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        """The coarse points, the centre and, with attention, features for sample and guess."""
        features = self.encode(sample)
        if self.attention:
            patches = nearest(sample, given, _PATCH_POINTS)
            features = features + self.patches(given[..., :0], given, patches, patches[..., 0])
            features = self.attention(features, sample)
        shape = self.decode(self.widen(features).max(1, keepdim=True).values / 4)
        guess = self.guess(shape).float().view(len(sample), -1, 3)
        centre = self.centre(shape).float() if self.centre else torch.zeros_like(sample[:, :1])
        if self.query is None:
            return guess, centre, None
        queries = self.query(shape).expand(-1, guess.shape[1], -1)
        return guess, centre, torch.cat([features, queries], 1)


class _Scm(nn.Module):
    def __init__(self, config: Config, level: int) -> None:
        super().__init__()
        width, reach = config.widths[level], _COARSEST_REACH / 2**level
        self.neighbours = config.neighbours[level]
        self.vmlp, self.acm = Vmlp(config, level, reach), Acm(config, level, reach)
        self.of_own = nn.Linear(config.local_widths[level], width)
        aggregates, attends = config.aggregate and level, config.attention[1] and not level
        self.of_last = nn.Linear(config.widths[level - 1], width, False) if aggregates else None
        self.of_hints = nn.Linear(4 * len(config.mirrors), width) if config.mirrors else None
        self.attention = Attention(width, config.attention[1]) if attends else None

    def forward(
        self,
        given: Tensor,
        guess: Tensor,
        last: _Level | None,
        hints: Tensor | None,
        tokens: Tensor | None,
    ) -> tuple[Tensor, Tensor, _Level]:
        # Gradients reach the guess through the displaced points alone, which trains more steadily.
        xyz = torch.cat([given, guess.detach()], 1)
        neighbours = nearest(xyz, xyz, self.neighbours)
        features = self.of_own(self.vmlp(xyz, neighbours))
        if self.of_last and last:
            closest = nearest(xyz, last.xyz)[..., 0]
            features = features + take(self.of_last(last.features), closest)
        if self.of_hints:
            features = features + functional.pad(self.of_hints(hints), (0, 0, given.shape[1], 0))
        if self.attention:
            features = self.attention(features if tokens is None else features + tokens, xyz)
        displacements, odds = self.acm(features, xyz, neighbours, guess.shape[1])
        return (guess[:, :, None] + displacements).flatten(1, 2), odds, _Level(xyz, features)


def _mirror_hints(guess: Tensor, given: Tensor, centre: Tensor, config: Config) -> Tensor | None:
    """(B, M, 4 a mirror): the way from each point to the nearest reflected one, and how near."""
    if not config.mirrors:
        return None
    flips = 1 - 2 * torch.eye(3, device=guess.device)[list(config.mirrors)]
    reflected = ((guess - centre)[:, :, None] * flips + centre[:, None]).flatten(1, 2)
    offsets = take(given, nearest(reflected, given)[..., 0]) - reflected
    offsets = offsets.unflatten(1, (-1, len(flips))) * flips
    nearness = 1 / (1 + 12 * offsets.norm(dim=3, keepdim=True))
    return torch.cat([36 * offsets * nearness, 2 * nearness], 3).flatten(2)
