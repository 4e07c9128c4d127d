"""The Muon optimiser (Jordan et al. 2024), in a precision of the caller's choice.

torch's own always multiplies in bfloat16, which takes most of a step on a processor that lacks it.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

_MOMENTUM = 0.95
_WEIGHT_DECAY = 0.03
_ROUNDS = 5
_QUINTIC = 3.4445, -4.775, 2.0315
_ADAM_STEP_SIZE = 0.2
"""The root mean square of an AdamW update, so that both can share a learning rate."""


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Sequence[Tensor], precision: torch.dtype) -> None:
        super().__init__([{"params": matrices}], {"lr": 0.0})
        self.precision = precision

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        rate = self.param_groups[0]["lr"]
        for matrix in self.param_groups[0]["params"]:
            if matrix.grad is None:
                continue
            state = self.state[matrix]
            if not state:
                state["momentum"] = torch.zeros_like(matrix)
            ahead = matrix.grad.lerp(state["momentum"].lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM)
            update = _orthogonalised(ahead.to(self.precision))
            matrix.mul_(1 - rate * _WEIGHT_DECAY)
            matrix.sub_(update, alpha=rate * _ADAM_STEP_SIZE * max(matrix.shape) ** 0.5)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """The same directions with singular values near 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    linear, cubic, quintic = _QUINTIC
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(_ROUNDS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(
            gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear
        )
    return matrix
