"""The baselines' options, importable without their libraries."""

from dataclasses import dataclass
from typing import ClassVar

from scanmend.core.options import Options, option


@dataclass(frozen=True)
class HoleFillOptions(Options):
    circumradius: float = option(
        0.0,
        "Gap radius (m)",
        "triangles with a larger circumradius span a hole; 0 takes it from the scan",
        (0.0, 10.0),
    )
    smallest_hole: float = option(
        2.0, "Smallest hole (m²)", "smaller holes are taken for windows", (0.0, 10_000.0)
    )
    largest_hole: float = option(
        1000.0, "Largest hole (m²)", "larger holes are left open", (0.0, 100_000.0)
    )


@dataclass(frozen=True)
class PlaneFitOptions(Options):
    iterations: int = option(100, "Iterations", "RANSAC trials for each plane", (1, 10_000))
    inlier_distance: float = option(
        0.05, "Inlier distance (m)", "how far from its plane a point may lie", (0.001, 1.0)
    )
    most_planes: int = option(100, "Most planes", "stop after this many planes", (1, 1000))
    fewest_points: int = option(
        500, "Fewest points", "stop when fewer points than this remain", (3, 1_000_000)
    )


@dataclass(frozen=True)
class PoissonOptions(Options):
    depth: int = option(
        0, "Octree depth", "each level halves the cell; 0 takes it from the scan", (0, 12)
    )
    trim: float = option(
        0.1,
        "Trim",
        "drop surface farther from the scan than this share of the scan's size",
        (0.001, 1.0),
    )


@dataclass(frozen=True)
class HybridOptions(PoissonOptions, HoleFillOptions):
    pass


@dataclass(frozen=True)
class MirrorOptions(Options):
    most_planes: int = option(
        6, "Most planes", "how many planes of symmetry may be used, the best first", (1, 12)
    )


@dataclass(frozen=True)
class PointNetOptions(Options):
    network: ClassVar[str]
    upsample: bool = option(
        True, "Upsample", "make a surface of the 1,024 predicted points, as dense as the scan"
    )
    weights: str = option("", "Weights file", "weights from `scanmend train`, for the shipped ones")


class PcnOptions(PointNetOptions):
    network = "pcn"


class TopNetOptions(PointNetOptions):
    network = "topnet"


class FoldingNetOptions(PointNetOptions):
    network = "foldingnet"
