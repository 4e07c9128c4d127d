"""PCN, TopNet and FoldingNet: each turns a partial cloud into one code, and that into a whole one.

They follow their papers' designs, narrowed to train in minutes on one core. Each maps
(B, GIVEN, 3) points within the unit ball to a list of (B, M, 3) clouds, the last of PREDICTED.
"""

import torch
from torch import Tensor, nn

from scanmend.core.nets.perceptron import perceptron

GIVEN = 512
PREDICTED = 1024
_CODE = 256


def _square(side: int) -> Tensor:
    """(side², 2) evenly spaced from -1 to 1."""
    ticks = torch.linspace(-1, 1, side)
    return torch.cartesian_prod(ticks, ticks)


class _Conditioned(nn.Module):
    """A perceptron on each point's values joined to its cloud's code.

    The code's share of the first layer is the same for every point, so it is worked out once.
    """

    def __init__(self, own: int, code: int, *widths: int) -> None:
        super().__init__()
        self.own, self.code = nn.Linear(own, widths[0]), nn.Linear(code, widths[0], bias=False)
        self.rest = perceptron(*widths)

    def forward(self, values: Tensor, code: Tensor) -> Tensor:
        return self.rest((self.own(values) + self.code(code)[:, None]).relu_())


class _Encoder(nn.Module):
    """Two stacked PointNets, as in PCN and TopNet."""

    def __init__(self) -> None:
        super().__init__()
        self.first, self.second = perceptron(3, 32, 64), _Conditioned(64, 64, 64, _CODE)

    def forward(self, points: Tensor) -> Tensor:
        features = self.first(3 * points)
        return _pooled(self.second(features, _pooled(features)))


def _pooled(features: Tensor) -> Tensor:
    # A gather of the winners has a far cheaper gradient than `amax`.
    return features.max(1).values


class Pcn(nn.Module):
    """Yuan et al. 2018: a coarse cloud from a perceptron, then a patch folded round each point."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = _Encoder()
        self.coarse = perceptron(_CODE, 256, 256, 3 * PREDICTED // 4)
        self.fold = _Conditioned(5, _CODE, 64, 64, 3)
        self.register_buffer("patches", _square(2).repeat(PREDICTED // 4, 1), persistent=False)

    def forward(self, points: Tensor) -> list[Tensor]:
        code = self.encoder(points)
        coarse = self.coarse(code).float().view(len(code), -1, 3)
        centres = coarse.repeat_interleave(4, 1)
        patches = self.get_buffer("patches").expand(len(code), -1, -1)
        return [coarse, centres + 0.1 * self.fold(torch.cat([patches, centres], 2), code).float()]


class TopNet(nn.Module):
    """Tchapmi et al. 2019: a tree, each node of which is split by its level's perceptron."""

    _FEATURES = 8
    _ROOTS = 16
    _CHILDREN = 4

    def __init__(self) -> None:
        super().__init__()
        self.encoder = _Encoder()
        self.root = perceptron(_CODE, 256, self._ROOTS * self._FEATURES)
        self.levels = nn.ModuleList(
            _Conditioned(self._FEATURES, _CODE, 128, 128, self._CHILDREN * outputs)
            for outputs in (self._FEATURES, self._FEATURES, 3)
        )

    def forward(self, points: Tensor) -> list[Tensor]:
        code = self.encoder(points)
        nodes = self.root(code).view(len(code), self._ROOTS, -1)
        for level in self.levels:
            children = level(3 * nodes.tanh(), code)
            nodes = children.view(len(code), self._CHILDREN * nodes.shape[1], -1)
        return [nodes.float()]


class FoldingNet(nn.Module):
    """Yang et al. 2018: a square of points, folded twice. The encoder is PCN's."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = _Encoder()
        self.folds = nn.ModuleList(_Conditioned(own, _CODE, 96, 96, 3) for own in (2, 3))
        self.register_buffer("square", _square(round(PREDICTED**0.5)), persistent=False)

    def forward(self, points: Tensor) -> list[Tensor]:
        code, folded = self.encoder(points), self.get_buffer("square")[None]
        for fold in self.folds:
            folded = fold(3 * folded, code)
        return [folded.float()]


POINT_NETS: dict[str, type[nn.Module]] = {"pcn": Pcn, "topnet": TopNet, "foldingnet": FoldingNet}
