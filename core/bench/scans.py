"""Every facade method on a folder of well-measured scans, from which shadows are cut."""

import numpy as np

from scanmend.core.bench import Settings, Table
from scanmend.core.bench.walls import Variant, added_surface_table, score_variants
from scanmend.core.cloud import Cloud
from scanmend.core.compare import NO_REPAIR
from scanmend.core.compare.trials import WALL_TOLERANCE
from scanmend.core.errors import ReadError
from scanmend.core.io import read, scans_in
from scanmend.core.methods import methods_for
from scanmend.core.progress import Progress
from scanmend.core.repair import survey
from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.facades import SimulatedFacade
from scanmend.core.simulate.shadows import cast_shade

_HIDDEN_SHARE = 0.25
_EYE_HEIGHT = 1.6


def run(settings: Settings, progress: Progress) -> list[Table]:
    if settings.data is None:
        raise ReadError("name a folder of facade scans: scanmend bench scans FOLDER")
    paths = scans_in(settings.data)
    walls = []
    for number, path in enumerate(paths[: 1 if settings.small else None]):
        progress(0.0, f"Cutting shadows from {path.name}")
        site = survey(read(path), "facade")
        largest = int(np.argmax([facade.area for facade in site.facades]))
        walls.append(_shaded(site.wall(largest), Dice(number)))
    names = [NO_REPAIR, *(method.name for method in methods_for("facade"))]
    variants: dict[str, Variant] = {name: (name, {}) for name in names}
    results = score_variants(walls, variants, [WALL_TOLERANCE], settings, progress)
    hidden = np.mean([wall.hidden.mean() for wall in walls])
    note = f"Means over {len(walls)} facades, with {hidden:.0%} of their points hidden on average."
    return [added_surface_table("The added surface on real facades", results, note)]


def _shaded(wall: Cloud, dice: Dice) -> SimulatedFacade:
    low, high = wall.xyz.min(0), wall.xyz.max(0)
    distance = max(10.0, float((high - low).max()) / 2)
    station = np.array([[(low[0] + high[0]) / 2, low[1] - distance, low[2] + _EYE_HEIGHT]])
    hidden = cast_shade(dice, wall.xyz, station, _HIDDEN_SHARE).hides(wall.xyz)
    return SimulatedFacade(wall.select(~hidden), wall, station, hidden)
