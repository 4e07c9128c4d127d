"""VMLP, which gives each point a feature of the whole shape (the paper's section 3.3)."""

import torch
from torch import Tensor, nn

from scanmend.core.nets.spcnet.config import Config
from scanmend.core.nets.spcnet.layers import Activation, AdaptConv

_LAYERS = 5
_POOLED_LAYERS = 4


class Vmlp(nn.Module):
    def __init__(self, config: Config, level: int, reach: float) -> None:
        super().__init__()
        count = 3 if config.summary == "vmlp" else 1
        width, norm = config.summary_width * 3 // count, config.batch_norm
        self.points = config.summary_points
        self.pooled = 1 if config.summary == "pointnet-mlp" else _POOLED_LAYERS
        self.count = count
        self.input_transform = _Transform(count, 3, width, norm)
        self.feature_transform = _Transform(count, width, width, norm)
        self.layers = nn.ModuleList(
            _Parallel(count, width if layer else 3, width, norm) for layer in range(_LAYERS)
        )
        local = config.local_widths[level]
        self.adjust = _Parallel(count, self.pooled * width, local // 4 * 3 // count, None)
        kernel = config.kernel_width * config.adaptive
        self.spread = AdaptConv(local // 4 * 3, local, kernel, reach, norm)

    def forward(self, xyz: Tensor, neighbours: Tensor) -> Tensor:
        sample = xyz[:, :: max(1, xyz.shape[1] // self.points)]
        features = self.layers[0](self.input_transform(sample.expand(self.count, -1, -1, -1)))
        features, pooled = self.feature_transform(features), []
        for layer in self.layers[1:]:
            features = layer(features)
            pooled.append(features)
        summary = self.adjust(torch.cat(pooled[-self.pooled :], 3).max(2, keepdim=True).values)
        # AdaptConv joins the three summaries to x, y and z; their order is nothing to it.
        summary = summary.permute(1, 2, 0, 3).flatten(2).expand(-1, xyz.shape[1], -1)
        return self.spread(summary, xyz, neighbours)


class _Parallel(nn.Module):
    """One layer of every sub-net at once, on (sub-nets, B, N, C). `batch_norm` None: linear."""

    def __init__(self, count: int, inputs: int, outputs: int, batch_norm: bool | None) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(count, inputs, outputs) * (2 / inputs) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(count, 1, outputs))
        self.activation = None if batch_norm is None else Activation(count * outputs, batch_norm)

    def forward(self, features: Tensor) -> Tensor:
        result = torch.baddbmm(self.bias, features.flatten(1, 2), self.weight)
        if self.activation and self.activation.norm:
            side_by_side = self.activation(result.transpose(0, 1).flatten(1))
            result = side_by_side.unflatten(1, (len(result), -1)).transpose(0, 1)
        elif self.activation:
            result = self.activation(result)
        return result.unflatten(1, features.shape[1:3])


class _Transform(nn.Module):
    """PointNet's T-Net: multiplies the features by a matrix that it predicts from them."""

    def __init__(self, count: int, size: int, width: int, batch_norm: bool) -> None:
        super().__init__()
        self.read = _Parallel(count, size, width, batch_norm)
        self.matrix = _Parallel(count, width, size * size, None)
        nn.init.zeros_(self.matrix.weight)

    def forward(self, features: Tensor) -> Tensor:
        size = features.shape[3]
        change = self.matrix(self.read(features).max(2, keepdim=True).values) / size
        return features + features @ change.view(*features.shape[:2], size, size)
