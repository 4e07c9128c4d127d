"""The layers that SPCNet's modules share. Features are (B, N, C)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from scanmend.core.nets.points import take
from scanmend.core.nets.spcnet.edges import strongest_edges

_HEADS = 4


class Activation(nn.Module):
    """ReLU, after batch normalisation if that is wanted."""

    def __init__(self, width: int, batch_norm: bool) -> None:
        super().__init__()
        self.norm = nn.BatchNorm1d(width) if batch_norm else None

    def forward(self, features: Tensor) -> Tensor:
        if self.norm:
            features = self.norm(features.flatten(0, -2)).view_as(features)
        return features.relu()


def dense(inputs: int, outputs: int, batch_norm: bool) -> nn.Sequential:
    linear = nn.Linear(inputs, outputs)
    nn.init.kaiming_normal_(linear.weight)
    return nn.Sequential(linear, Activation(outputs, batch_norm))


def quiet(inputs: int, outputs: int) -> nn.Linear:
    """A layer that starts by giving nearly nothing, for corrections."""
    linear = nn.Linear(inputs, outputs)
    nn.init.normal_(linear.weight, std=0.1 / inputs**0.5)
    nn.init.zeros_(linear.bias)
    return linear


class AdaptConv(nn.Module):
    """Equations 1 to 3. With `kernel_width` 0 the kernel is fixed: a plain graph convolution.

    The kernel is linear in its MLP's hidden units, and the features [f_i, f_j − f_i] are linear in
    f_i and f_j. So the weights are applied once a point, and no edge's kernel is written out.
    A point's features end with its coordinates.
    """

    def __init__(
        self, inputs: int, outputs: int, kernel_width: int, reach: float, batch_norm: bool
    ) -> None:
        """`reach`, the usual length of an edge, brings the offsets to the size of the features."""
        super().__init__()
        self.terms = (1 + kernel_width, outputs)
        self.of_centre = nn.Linear(inputs + 3, (1 + kernel_width) * outputs)
        self.of_difference = nn.Linear(inputs + 3, (1 + kernel_width) * outputs, bias=False)
        self.hidden = nn.Parameter(0.3 * torch.randn(7, kernel_width))
        """The kernel MLP's first layer: rows for x_i, for x_j − x_i, and the bias."""
        self.gains: Tensor
        self.register_buffer("gains", torch.tensor([1.0] * inputs + [2 / reach] * 3), False)
        self.reach = reach
        self.activation = Activation(outputs, batch_norm)

    def forward(
        self, features: Tensor, xyz: Tensor, neighbours: Tensor, centres: Tensor | None = None
    ) -> Tensor:
        """With (B, Q) `centres`, the result is for those rows only: graph pooling."""
        features = torch.cat([features, xyz.to(features.dtype)], 2)
        across = self.of_difference.weight * self.gains
        other, other_gate = functional.linear(features, across), xyz @ self.hidden[3:6] / self.reach
        if centres is not None:
            features, xyz = take(features, centres), take(xyz, centres)
        own = functional.linear(features, self.of_centre.weight - across, self.of_centre.bias)
        own_gate = xyz @ (self.hidden[:3] - self.hidden[3:6] / self.reach) + self.hidden[6]
        own, other = own.unflatten(2, self.terms), other.unflatten(2, self.terms)
        # The activation never decreases, so it can follow the maximum.
        strongest = strongest_edges(own, other, own_gate, other_gate, neighbours)
        return self.activation(strongest.to(own.dtype))


class Attention(nn.Module):
    """Transformer blocks over the coarsest points. Not in the paper."""

    def __init__(self, width: int, blocks: int) -> None:
        super().__init__()
        self.octaves: Tensor
        self.register_buffer("octaves", torch.tensor([1.5, 3, 6, 12]), False)
        self.place = nn.Linear(27, width)
        self.blocks = nn.Sequential(*(_Block(width) for _ in range(blocks)))
        self.norm = nn.LayerNorm(width)

    def forward(self, features: Tensor, xyz: Tensor) -> Tensor:
        angles = (xyz[..., None] * self.octaves).flatten(2)
        features = features + self.place(torch.cat([2 * xyz, angles.sin(), angles.cos()], 2))
        return self.norm(self.blocks(features.float()))


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.ask = nn.LayerNorm(width), nn.Linear(width, 3 * width, bias=False)
        self.answer = nn.Linear(width, width, bias=False)
        self.think = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 3 * width, bias=False),
            nn.ReLU(inplace=True),
            nn.Linear(3 * width, width, bias=False),
        )

    def forward(self, features: Tensor) -> Tensor:
        parts = self.ask(self.norm(features)).unflatten(2, (3, _HEADS, -1))
        query, key, value = parts.permute(2, 0, 3, 1, 4).contiguous().unbind()
        # Written out, since torch's fused attention trains five times slower on a CPU at this size.
        heard = (query * query.shape[3] ** -0.5 @ key.mT).softmax(3) @ value
        features = features + self.answer(heard.transpose(1, 2).flatten(2))
        return features + self.think(features)
