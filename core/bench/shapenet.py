"""The SPCNet paper's benchmark: complete ShapeNet-Part shapes that have lost a side."""

from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import torch

from scanmend.core.bench import Settings, Table
from scanmend.core.errors import ReadError
from scanmend.core.nets.device import choose_device
from scanmend.core.nets.points import chamfer
from scanmend.core.nets.spcnet.described import DescribedSpcNet
from scanmend.core.nets.spcnet.network import SpcNet
from scanmend.core.progress import Progress, silent
from scanmend.core.training.spcnet_benchmark import POINTS, VIEWPOINTS, Shapes, cut
from scanmend.resources import FOLDER

WEIGHTS = FOLDER.parent / "benchmark-weights" / "spcnet-shapenet.safetensors"
"""In the repository only: ShapeNet's terms keep them out of every package."""

_BATCH = 16
_MEAN = "Mean"
# Table 1 of Hu et al. (2022): PCN, PF-Net and SPCNet.
_PUBLISHED = {
    "airplane": (2.626, 0.984, 1.014),
    "bag": (8.673, 3.543, 3.428),
    "cap": (7.126, 5.473, 3.267),
    "car": (5.789, 2.390, 2.281),
    "chair": (4.153, 2.053, 1.835),
    "guitar": (1.113, 0.407, 0.392),
    "lamp": (6.918, 4.185, 2.714),
    "laptop": (3.262, 1.448, 1.306),
    "motorbike": (4.012, 1.923, 1.893),
    "mug": (6.845, 3.377, 2.976),
    "pistol": (3.163, 1.381, 1.124),
    "skateboard": (2.906, 1.327, 1.206),
    "table": (4.746, 2.053, 1.867),
    "mean": (4.717, 2.349, 1.946),
}


def run(settings: Settings, progress: Progress) -> list[Table]:
    if settings.data is None:
        raise ReadError("name the folder with ShapeNet-Part: scanmend bench shapenet FOLDER")
    network = DescribedSpcNet.load(settings.weights or WEIGHTS).to(choose_device(settings.device))
    shapes = read_shapes(settings.data, "test")
    if settings.small:
        firsts = np.unique(shapes.categories, return_index=True)[1]
        shapes = Shapes(shapes.points[firsts], shapes.categories[firsts], shapes.names)
    scores = score(network, shapes, progress)
    whole = {name: values[0] for name, values in scores.items()}
    percent = 100 * network.config.missing // POINTS
    published = _PUBLISHED if percent == 50 else {}
    return [
        Table(
            f"The whole shape, with {percent}% missing",
            ("Category", "Scanmend", "PCN, published", "PF-Net, published", "SPCNet, published"),
            [
                (name.capitalize(), cd, *published.get(name.lower(), (None,) * 3))
                for name, cd in whole.items()
            ],
            figures={"mean_cd": whole.pop(_MEAN), "categories": whole},
        ),
        Table(
            "Each stage, on the missing part alone",
            ("Category", "Coarse guess", "First module", "Second module", "Third module"),
            [(name.capitalize(), *values[1:]) for name, values in scores.items()],
        ),
    ]


def read_archive(path: Path, *others: str) -> list[np.ndarray]:
    """The (S, N, 3) points of an .npz file of shapes, and then the named arrays."""
    try:
        with np.load(path) as arrays:
            points = (arrays["points"] * arrays["scale"]).astype(np.float32)
            found = [points, *(arrays[name] for name in others)]
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        needs = ", ".join(("points", "scale", *others))
        raise ReadError(f"{path}: cannot be read; give an .npz file with {needs}") from error
    if points.ndim != 3 or points.shape[2] != 3 or not points.size:
        raise ReadError(f"{path}: its points are {points.shape}; give (shapes, points, 3)")
    return found


def read_shapes(folder: Path, split: str) -> Shapes:
    path = folder / f"shapenet_part_{split}.npz"
    points, categories, names = read_archive(path, "category", "category_names")
    if points.shape[1] != POINTS:
        raise ReadError(f"{path}: its shapes do not have {POINTS:,} points each; resample them")
    return Shapes(torch.from_numpy(points), categories, tuple(names.tolist()))


@torch.inference_mode()
def score(network: SpcNet, shapes: Shapes, progress: Progress = silent) -> dict[str, list[float]]:
    """Chamfer distances times 1,000 for each category, and last their "Mean".

    Each list holds that of the whole shape, then each stage's on the missing part alone.
    """
    device = next(network.parameters()).device
    shuffled = np.random.default_rng(0).permutation(POINTS)
    parts = []
    for rows in torch.arange(len(shapes.points)).split(_BATCH):
        progress(int(rows[0]) / len(shapes.points), "Completing shapes")
        whole = shapes.points[rows][:, shuffled].to(device)
        viewpoints = VIEWPOINTS[rows % len(VIEWPOINTS)].to(device)
        given, missing = cut(whole, viewpoints, network.config.missing)
        stages = network(given).stages
        joined = chamfer(torch.cat([given, stages[-1]], 1), whole)
        parts.append(torch.stack([joined, *(chamfer(stage, missing) for stage in stages)], 1))
    distances = 1000 * torch.cat(parts).cpu().numpy()
    present = np.unique(shapes.categories)
    means = np.array([distances[shapes.categories == each].mean(0) for each in present])
    names = [shapes.names[each] for each in present]
    return dict(zip([*names, _MEAN], [*means.tolist(), means.mean(0).tolist()], strict=True))
