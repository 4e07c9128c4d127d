"""The registry of methods, from which menus, forms, flags and comparisons are built."""

from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Literal

from scanmend.core.baselines import options as baseline
from scanmend.core.cloud import Cloud
from scanmend.core.context import Context
from scanmend.core.errors import RepairError
from scanmend.core.facade.options import LearnedOptions, Pix2PixOptions, StructureOptions
from scanmend.core.objects.options import SpcNetOptions
from scanmend.core.options import Options
from scanmend.core.patch import Patch

Kind = Literal["facade", "object"]


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    summary: str
    kinds: tuple[Kind, ...]
    options: type[Options]
    module: str
    """Under `scanmend.core`; has `fill(cloud, options, context) -> Patch`. Imported when run."""
    library: Literal["numpy", "torch", "open3d"]
    """The heaviest library that it loads, which decides the process that it runs in."""
    threshold: float = 0.0
    """The confidence from which its points are kept unless the user says otherwise."""

    def fill(self, cloud: Cloud, options: Options, context: Context) -> Patch:
        fill = partial(import_module(f"scanmend.core.{self.module}").fill, cloud, options)
        if self.library != "torch":
            return fill(context)
        from scanmend.core.nets.device import within_memory

        return within_memory(fill, context)


# The first method for a kind of scan is its default.
_METHODS = (
    Method(
        "structure",
        "Structure",
        "Rebuilds windows, cornices and relief from where the facade repeats.",
        ("facade",),
        StructureOptions,
        "facade.structure",
        "torch",
        threshold=0.5,
    ),
    Method(
        "pix2pix",
        "Pix2Pix",
        "Inpaints the orthographic image and takes the nearest depth (Chen et al. 2020).",
        ("facade",),
        Pix2PixOptions,
        "facade.pix2pix",
        "torch",
        threshold=0.5,
    ),
    Method(
        "spcnet",
        "SPCNet",
        "Completes an object step by step (Hu et al. 2022), with detail from its symmetry.",
        ("object",),
        SpcNetOptions,
        "objects.spcnet",
        "torch",
        threshold=0.25,
    ),
    Method(
        "mirror",
        "Mirror",
        "Reflects an object in the planes of symmetry that its scan supports.",
        ("object",),
        baseline.MirrorOptions,
        "baselines.mirror",
        "numpy",
        threshold=0.35,
    ),
    Method(
        "hole-fill",
        "Hole filling",
        "Spans each large hole with flat triangles from its rim.",
        ("facade",),
        baseline.HoleFillOptions,
        "baselines.hole_fill",
        "numpy",
    ),
    Method(
        "plane-fit",
        "Plane fitting",
        "Carries the wall's planes across every gap, windows included.",
        ("facade",),
        baseline.PlaneFitOptions,
        "baselines.plane_fit",
        "numpy",
    ),
    Method(
        "poisson",
        "Poisson",
        "Stretches a smooth surface over the points (Open3D's screened Poisson).",
        ("facade", "object"),
        baseline.PoissonOptions,
        "baselines.poisson",
        "open3d",
    ),
    Method(
        "hybrid",
        "Hybrid",
        "Hole filling, then Poisson.",
        ("facade",),
        baseline.HybridOptions,
        "baselines.hybrid",
        "open3d",
    ),
    Method(
        "partial-conv",
        "Partial convolution",
        "Inpaints the shadows that you mark, or else those that it detects (Liu et al. 2018).",
        ("facade",),
        LearnedOptions,
        "baselines.partial_conv",
        "torch",
        threshold=0.5,
    ),
    Method(
        "pcn",
        "PCN",
        "Predicts a coarse whole shape and folds patches onto it (Yuan et al. 2018).",
        ("facade", "object"),
        baseline.PcnOptions,
        "baselines.point_nets",
        "torch",
    ),
    Method(
        "topnet",
        "TopNet",
        "Grows the whole shape as a tree of points (Tchapmi et al. 2019).",
        ("facade", "object"),
        baseline.TopNetOptions,
        "baselines.point_nets",
        "torch",
    ),
    Method(
        "foldingnet",
        "FoldingNet",
        "Folds one sheet of points into the whole shape (Yang et al. 2018).",
        ("facade", "object"),
        baseline.FoldingNetOptions,
        "baselines.point_nets",
        "torch",
    ),
)
METHODS = {method.name: method for method in _METHODS}


def methods_for(kind: Kind) -> list[Method]:
    return [method for method in _METHODS if kind in method.kinds]


def choose_method(name: str | None, kind: Kind) -> Method:
    """The named method, or the default, checked against the kind of scan."""
    usable = methods_for(kind)
    for method in usable:
        if name in (None, method.name):
            return method
    names = ", ".join(method.name for method in usable)
    raise RepairError(f"there is no {kind} method called {name}: choose one of {names}")
