"""The network's guesses at what a scan lacks, one for each likely pose, and how far they agree."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from scanmend.core.nets.device import choose_device
from scanmend.core.nets.points import even_sample, nearest, take
from scanmend.core.nets.spcnet.config import FIELD_GIVEN
from scanmend.core.nets.spcnet.network import SpcNet
from scanmend.core.nets.weights import load_network, shipped
from scanmend.core.objects.options import SpcNetOptions
from scanmend.core.objects.pose import Pose, own_axes
from scanmend.core.objects.shell import Shell
from scanmend.core.voxels import one_per_voxel

_BATCH = 8
_THREADS = 4
_COMPANY = 4
_AGREEMENT = 0.085
"""The distance, in the shell's radii, over which a guess stops vouching for a spot."""
_LEADERS = 12
_PITCH = 0.02
_PULL = 0.15
_SETTLING_ROUNDS = 4


@dataclass(frozen=True, eq=False)
class Guesses:
    stages: list[np.ndarray]
    """Each (G, ·, 3) float32 in the shell's frame, from coarse to fine."""
    chances: np.ndarray
    """(G, M) the network's own estimate that each finest point is right."""

    @classmethod
    @torch.inference_mode()
    def of(cls, shell: Shell, options: SpcNetOptions, device: str) -> "Guesses":
        path = Path(options.weights) if options.weights else shipped("spcnet")
        where = choose_device(device)
        network = load_network(SpcNet, path, where)
        rng, points = np.random.default_rng(0), _without_specks(shell)
        poses, posed = [], []
        for _ in range(options.guesses):
            given = even_sample(torch.from_numpy(rng.permutation(points)), FIELD_GIVEN).numpy()
            poses.append(Pose.of(given, own_axes(given, rng), rng))
            posed.append(torch.from_numpy(poses[-1].inward(given)))
        results = [network(batch.to(where)) for batch in torch.stack(posed).split(_BATCH)]
        stages = []
        for parts in zip(*(result.stages for result in results), strict=True):
            guessed = zip(poses, torch.cat(parts).cpu().numpy(), strict=True)
            stages.append(np.array([pose.outward(each) for pose, each in guessed], np.float32))
        return cls(stages, torch.cat([result.odds for result in results]).sigmoid().cpu().numpy())

    def ranking(self) -> np.ndarray:
        """The guesses' numbers, from the one that the others bear out best."""
        coarse = self.stages[1]
        gaps = (
            self._offsets(coarse.reshape(-1, 3))[0].norm(dim=2).view(len(coarse), len(coarse), -1)
        )
        apart = gaps.mean(2)
        return (apart + apart.T).sum(0).argsort().numpy()

    def middle(self) -> np.ndarray:
        """(N, 3) points on the surface that runs through the middle of the guesses."""
        points = self.stages[-1][self.ranking()[:_LEADERS]].reshape(-1, 3)
        points = points[one_per_voxel(points, _PITCH)]
        for _ in range(_SETTLING_ROUNDS):
            offsets, _ = self._offsets(points)
            weights = (1 + offsets.square().sum(2, keepdim=True) / _PULL**2) ** -2
            points = points + ((weights * offsets).sum(0) / weights.sum(0)).numpy()
        return points

    def support(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Two (N,) shares: of the guesses that pass by each point, and how sure those are."""
        offsets, rows = self._offsets(points)
        votes = (-offsets.square().sum(2) / _AGREEMENT**2).exp() + 1e-6
        sure = (votes * torch.from_numpy(self.chances).gather(1, rows)).sum(0) / votes.sum(0)
        return votes.mean(0).numpy(), sure.numpy()

    def _offsets(self, points: np.ndarray) -> tuple[Tensor, Tensor]:
        """(G, N, 3) from each point to the nearest of each guess, and (G, N) which that is."""
        finest = torch.from_numpy(self.stages[-1])
        queries = torch.from_numpy(points).float().expand(len(finest), -1, -1)
        with ThreadPoolExecutor(_THREADS) as threads:
            parts = threads.map(nearest, queries.chunk(_THREADS), finest.chunk(_THREADS))
            rows = torch.cat(list(parts))[..., 0]
        return take(finest, rows) - queries, rows


def _without_specks(shell: Shell) -> np.ndarray:
    """Farthest point sampling would pick every stray return first."""
    company = shell.tree.query_ball_point(shell.points, 3 * shell.step, return_length=True)
    kept = company >= min(_COMPANY, np.median(company))
    return shell.points[kept]
