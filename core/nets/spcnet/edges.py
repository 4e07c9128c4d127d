"""The work that AdaptConv does on each edge of its graph.

For a centre i, its neighbours j and a channel m, with `own` and `other` of shape (B, ·, 1 + H, M)
and the gates of shape (B, ·, H):

    max over j of  Σ_h  gate(i, j, h) · (own[i, h, m] + other[j, h, m])

where the gate is 1 for h = 0 and relu(own_gate[i, h] + other_gate[j, h]) for the rest.
"""

from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor

from scanmend.core.nets.points import take


def strongest_edges(
    own: Tensor, other: Tensor, own_gate: Tensor, other_gate: Tensor, neighbours: Tensor
) -> Tensor:
    """(B, Q, M), for (B, Q, k) rows of `other` and `other_gate`."""
    if own.is_cpu:
        return _Fused.apply(
            *(each.float() for each in (own, other, own_gate, other_gate)), neighbours
        )
    return strongest_edges_in_torch(own, other, own_gate, other_gate, neighbours)


def strongest_edges_in_torch(
    own: Tensor, other: Tensor, own_gate: Tensor, other_gate: Tensor, neighbours: Tensor
) -> Tensor:
    terms = own[:, :, None] + take(other.flatten(2), neighbours).unflatten(3, other.shape[2:])
    edges = terms[..., 0, :]
    if own_gate.shape[2]:
        gates = (own_gate[:, :, None] + take(other_gate, neighbours)).relu()
        edges = edges + (gates[..., None] * terms[..., 1:, :]).sum(3)
    return edges.max(2).values


class _Fused(torch.autograd.Function):
    """Stores nothing for each edge: only the neighbour that won each channel."""

    @staticmethod
    def forward(context: Any, *inputs: Tensor) -> Tensor:
        context.arrays = [each.detach().contiguous().numpy() for each in inputs[:4]]
        arrays = [*context.arrays, inputs[4].contiguous().numpy()]
        strongest, context.winners = _forward(*arrays)
        return torch.from_numpy(strongest)

    @staticmethod
    def backward(context: Any, *slopes: Tensor) -> tuple[Tensor | None, ...]:
        arrays = [*context.arrays, context.winners, slopes[0].contiguous().numpy()]
        return *map(torch.from_numpy, _backward(*arrays)), None


@numba.njit(cache=True, fastmath=True, nogil=True)
def _forward(
    own: np.ndarray,
    other: np.ndarray,
    own_gate: np.ndarray,
    other_gate: np.ndarray,
    neighbours: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    batches, centres, terms, channels = own.shape
    strongest = np.full((batches, centres, channels), -1e30, np.float32)
    winners = np.zeros(strongest.shape, np.uint32)
    edge = np.empty(channels, np.float32)
    for b in range(batches):
        for i in range(centres):
            for rank in range(neighbours.shape[2]):
                j = np.uint32(neighbours[b, i, rank])
                for m in range(channels):
                    edge[m] = own[b, i, 0, m] + other[b, j, 0, m]
                for h in range(1, terms):
                    gate = max(own_gate[b, i, h - 1] + other_gate[b, j, h - 1], np.float32(0))
                    for m in range(channels):
                        edge[m] += gate * (own[b, i, h, m] + other[b, j, h, m])
                for m in range(channels):
                    value, best, winner = edge[m], strongest[b, i, m], winners[b, i, m]
                    winners[b, i, m] = j if value > best else winner
                    strongest[b, i, m] = max(value, best)
    return strongest, winners


@numba.njit(cache=True, fastmath=True, nogil=True)
def _backward(
    own: np.ndarray,
    other: np.ndarray,
    own_gate: np.ndarray,
    other_gate: np.ndarray,
    winners: np.ndarray,
    slopes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    batches, centres, terms, channels = own.shape
    to_own, to_other = np.empty_like(own), np.zeros_like(other)
    to_own_gate, to_other_gate = np.empty_like(own_gate), np.zeros_like(other_gate)
    for b in range(batches):
        for i in range(centres):
            for m in range(channels):
                to_own[b, i, 0, m] = slopes[b, i, m]
                to_other[b, winners[b, i, m], 0, m] += slopes[b, i, m]
            for h in range(terms - 1):
                base, total = own_gate[b, i, h], np.float32(0)
                for m in range(channels):
                    j = winners[b, i, m]
                    gate = base + other_gate[b, j, h]
                    slope = slopes[b, i, m] * np.float32(gate > 0)
                    to_own[b, i, h + 1, m] = slope * gate
                    to_other[b, j, h + 1, m] += slope * gate
                    to_gate = slope * (own[b, i, h + 1, m] + other[b, j, h + 1, m])
                    to_other_gate[b, j, h] += to_gate
                    total += to_gate
                to_own_gate[b, i, h] = total
    return to_own, to_other, to_own_gate, to_other_gate
