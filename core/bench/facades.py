"""Tables 1, 2, 4, 5, 7 and 8 of Chen et al. 2020, on simulated facades."""

from collections.abc import Mapping

import numpy as np

from scanmend.core.bench import Settings, Table, hardware
from scanmend.core.bench.walls import VOXEL_HEADINGS, Variant, added_surface_table, score_variants
from scanmend.core.compare import NO_REPAIR
from scanmend.core.methods import methods_for
from scanmend.core.progress import Progress
from scanmend.core.simulate.facades import simulate_facade

_FACADES = 11
_FIRST_SEED = 2020
_SIZE = (16.0, 10.0)
_SPACING = 0.04
_VOXELS = (0.05, 0.01, 0.2)
_POINT_NETS = ("pcn", "topnet", "foldingnet")

_VARIANTS: dict[str, Variant] = {
    "original": ("pix2pix", {"nearest_features": False, "colour_smoothing": False}),
    "augmented": ("pix2pix", {"colour_smoothing": False}),
    **{f"{count} nearest": ("pix2pix", {"neighbours": count}) for count in (2, 10)},
    **{f"sparse {name}": (name, {"upsample": False}) for name in _POINT_NETS},
}


def run(settings: Settings, progress: Progress) -> list[Table]:
    progress(0.0, "Simulating facades")
    count, size = (1, (6.0, 4.0)) if settings.small else (_FACADES, _SIZE)
    walls = [simulate_facade(_FIRST_SEED + n, _SPACING, size) for n in range(count)]
    names = [NO_REPAIR, *(method.name for method in methods_for("facade"))]
    variants: dict[str, Variant] = {name: (name, {}) for name in names}
    results = score_variants(walls, variants | _VARIANTS, _VOXELS, settings, progress)
    others = [name for name in names if name not in _POINT_NETS]

    def papers_table(title: str, shown: Mapping[str, str], note: str = "") -> Table:
        chosen = ((label, results[key]) for label, key in {NO_REPAIR: NO_REPAIR, **shown}.items())
        rows = [(label, *result.at_voxel(), result.added[2]) for label, result in chosen]
        return Table(title, ("Method", *VOXEL_HEADINGS, "F, added surface"), rows, note)

    point_nets: dict[str, str] = {}
    for name in _POINT_NETS:
        point_nets |= {name: f"sparse {name}", f"{name}, upsampled": name}
    points = int(np.mean([len(wall.measured) for wall in walls]))
    hidden = np.mean([wall.hidden.mean() for wall in walls])
    return [
        added_surface_table(
            "The added surface",
            {name: results[name] for name in names},
            f"Means over {count} facades of {size[0]:g} × {size[1]:g} m, "
            f"with {points:,} points measured and {hidden:.0%} hidden on average.",
        ),
        papers_table("Table 1: accuracy at 5 cm voxels", {name: name for name in others}),
        papers_table(
            "Table 2: variations of pix2pix",
            {
                "original": "original",
                "+ feature augmentation": "augmented",
                "+ feature augmentation + colour smoothing": "pix2pix",
            },
            "One set of weights, trained both with and without the nearest-neighbour channels.",
        ),
        papers_table(
            "Table 4: neighbours for pix2pix's depth",
            {"1 nearest": "pix2pix", "2 nearest": "2 nearest", "10 nearest": "10 nearest"},
        ),
        Table(
            "Table 5: voxel sizes",
            ("Voxel", "Method", *VOXEL_HEADINGS),
            [
                (f"{100 * voxel:g} cm", name, *results[name].at_voxel(_VOXELS.index(voxel)))
                for voxel in sorted(_VOXELS)
                for name in others
            ],
        ),
        Table(
            "Table 7: time for one facade",
            ("Method", "Seconds"),
            [(name, results[name].seconds) for name in names],
            f"Processor time over all threads, with the method loaded. {hardware(settings)}",
        ),
        papers_table(
            "Table 8: point-based networks",
            point_nets | {"pix2pix": "pix2pix", "structure": "structure"},
        ),
    ]
