"""SPCNet's sizes and switches."""

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Config:
    """The defaults are the paper's form. Tuples of three hold a value for each module."""

    missing: int = 1024
    """How many points to predict."""
    input_rates: tuple[int, ...] = (16, 4, 1)
    """Each module reads one in so many of the given points."""
    up_rates: tuple[int, ...] = (4, 4, 1)
    widths: tuple[int, ...] = (128, 48, 16)
    """Of the point-wise global feature."""
    local_widths: tuple[int, ...] = (32, 32, 16)
    """Of the graph convolutions."""
    neighbours: tuple[int, ...] = (8, 8, 6)
    kernel_width: int = 1
    """Hidden units of the MLP that makes AdaptConv's kernels."""
    summary_width: int = 16
    summary_points: int = 64
    """VMLP's sub-nets pool over an even sample of about so many points."""
    batch_norm: bool = True

    # The ablations of the paper's section 4.3.
    summary: Literal["vmlp", "pointnet-mlp", "one-sub-net"] = "vmlp"
    aggregate: bool = True
    adaptive: bool = True
    farthest_sampling: bool = True

    # Additions.
    attention: tuple[int, int] = (0, 0)
    """Attention blocks in the coarse encoder, and in the first module."""
    mirrors: tuple[int, ...] = ()
    """The axes in which the given points are reflected, as hints for the predicted ones."""
    finds_centre: bool = False
    """Whether the mirrors pass through a predicted centre rather than the origin."""
    dense_targets: bool = False
    """In training, draw the coarse points to the whole missing part, not to a sample of it."""


PAPER = Config()
BENCHMARK = Config(batch_norm=False, attention=(3, 3), mirrors=(0, 1, 2), dense_targets=True)
FIELD = replace(BENCHMARK, finds_centre=True)
FIELD_GIVEN = 1024
"""How many points of a scan the field network reads."""

FORMS = {
    "extended": BENCHMARK,
    "paper": PAPER,
    "pointnet-mlp": replace(PAPER, summary="pointnet-mlp"),
    "one-sub-net": replace(PAPER, summary="one-sub-net"),
    "without-agg": replace(PAPER, aggregate=False),
    "without-adapt": replace(PAPER, adaptive=False),
    "rps": replace(PAPER, farthest_sampling=False),
    "pnk-pn": replace(PAPER, input_rates=(16, 1, 1)),
    "pnkk-pn": replace(PAPER, input_rates=(1, 4, 1)),
}
"""What can be trained on the benchmark. The ablations have the paper's names."""
