"""Measurements on simulated streets and curved walls. Shares are in percent."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from scanmend.core.bench import Settings, Table
from scanmend.core.cloud import Cloud
from scanmend.core.facade.frame import Facade, as_footprint
from scanmend.core.metrics import Reference, SurfaceScore
from scanmend.core.progress import Progress, portion, silent
from scanmend.core.repair import Site, repair, survey
from scanmend.core.scan import Scan
from scanmend.core.simulate.facades import simulate_facade
from scanmend.core.simulate.streets import Street, simulate_street
from scanmend.core.voxels import one_per_voxel

_SAME_HEADING = np.cos(np.radians(10))
_CELL = 0.25
_SAMPLES_PER_M2 = 200


def run(settings: Settings, progress: Progress) -> list[Table]:
    streets, repaired, walls = (1, 1, 1) if settings.small else (20, 4, 6)
    return [
        finding(range(streets), portion(progress, 0, 0.2)),
        line_of_sight(range(repaired), settings.device, portion(progress, 0.2, 0.8)),
        curved_walls(range(walls), settings.device, portion(progress, 0.8, 1)),
    ]


def scan_of(cloud: Cloud) -> Scan:
    assert cloud.colour is not None
    channels = ("red", "green", "blue")
    fields = dict(zip(channels, cloud.colour.T, strict=True))
    return Scan(cloud.xyz.astype(np.float64), fields, colour_fields=channels, unit=1.0)


def street_scan(street: Street, with_stations: bool) -> Scan:
    scan = scan_of(Cloud.join(street.scans))
    if not with_stations:
        return scan
    index = np.repeat(np.arange(len(street.scans)), [len(cloud) for cloud in street.scans])
    return replace(scan, stations=street.stations, station_index=index)


def finding(seeds: Sequence[int], progress: Progress = silent) -> Table:
    """How much of the streets' visible facade area is found, without the stations' help."""
    totals = np.zeros(4)
    for done, seed in enumerate(seeds):
        progress(done / len(seeds), "Surveying streets")
        street = simulate_street(seed)
        site = survey(street_scan(street, with_stations=False))
        found, visible = found_area(street, site)
        totals += (found, visible, len(site.facades), len(false_facades(street, site)))
    found, visible, facades, false = totals.tolist()
    row = (len(seeds), round(visible), 100 * found / visible, int(facades), int(false))
    return Table("Finding facades", ("Streets", "Wall m²", "Found %", "Facades", "False"), [row])


def found_area(street: Street, site: Site) -> tuple[float, float]:
    """Square metres in a facade that faces the right way, and those that the stations would see
    if there were no clutter."""
    truth = street.truth.xyz[one_per_voxel(street.truth.xyz, 0.1)]
    found = visible = 0
    for wall in street.walls:
        seen = _face(wall, street, truth)
        seen = seen[one_per_voxel(seen[:, [0, 2]], _CELL)]
        local = site.frame.to_local(wall.to_local(seen))
        held = np.zeros(len(seen), bool)
        for facade in site.facades:
            there = facade.to_wall(local)
            same_way = facade.inward(there[:, 0]) @ wall.inward(np.zeros(1))[0] > _SAME_HEADING
            held |= facade.holds(there) & same_way
        found, visible = found + held.sum(), visible + len(seen)
    return found * _CELL**2, visible * _CELL**2


def false_facades(street: Street, site: Site) -> list[int]:
    """Those with under half of their points on true walls that face the same way."""
    false = []
    for index, facade in enumerate(site.facades):
        points = site.wall(index).xyz
        points = points[one_per_voxel(points, _CELL)]
        world, inward = site.frame.to_world(facade.to_local(points)), facade.inward(points[:, 0])
        true = np.zeros(len(points), bool)
        for wall in street.walls:
            same_way = inward @ wall.inward(np.zeros(1))[0] > _SAME_HEADING
            true |= wall.holds(wall.to_wall(world)) & same_way
        if true.sum() <= len(true) / 2:
            false.append(index)
    return false


def _face(wall: Facade, street: Street, xyz: np.ndarray) -> np.ndarray:
    """The points on a wall's outer face, in its frame, clear of the ground and the corners."""
    if (wall.to_wall(street.stations)[:, 1] > 0).all():
        return xyz[:0]
    points = wall.to_wall(xyz)
    x, y, z = points.T
    rows = (np.abs(y - 0.1) < 0.4) & (x > 0.5) & (x < wall.width - 0.5) & (z > 0.2) & (z < wall.top)
    points = points[rows]
    # A party wall is seen only from indoors, through a window.
    beside = wall.to_local(points * [1, 0, 1] - [0, 0.6, 0])
    for start in range(0, len(street.walls), 4):
        house = street.walls[start : start + 4]
        inside = np.all([side.to_wall(beside)[:, 1] > 0 for side in house], axis=0)
        outside = ~inside | (beside[:, 2] > house[0].top)
        points, beside = points[outside], beside[outside]
    return points


def line_of_sight(seeds: Sequence[int], device: str = "auto", progress: Progress = silent) -> Table:
    """The same streets repaired with their stations and without."""
    tolerance = 0.1
    scores = dict.fromkeys((True, False), SurfaceScore())
    counts = {with_stations: np.zeros(3) for with_stations in scores}
    for done, seed in enumerate(seeds):
        progress(done / len(seeds), "Repairing streets")
        street = simulate_street(seed)
        truth, measured = street.truth.xyz, Cloud.join(street.scans).xyz
        on_walls = [wall.to_local(_face(wall, street, truth)) for wall in street.walls]
        walls = Reference(measured, np.vstack(on_walls), tolerance)
        # A wall that another house hides from every station is still there, and right to fill.
        built = np.vstack([truth, _masonry(street)])
        everything = Reference(measured, built, tolerance)
        for with_stations in scores:
            added = repair(street_scan(street, with_stations), device=device).added.xyz
            recall = walls.score(added)
            scores[with_stations] += replace(
                everything.score(added), found=recall.found, missing=recall.missing
            )
            astray = added[~everything.on_surface(added)]
            counts[with_stations] += (len(added), *_in_beams(street, astray, tolerance))
    rows = [
        (
            "known" if known else "unknown",
            s.precision,
            s.recall,
            s.f,
            *(100 * n / total for n in beams),
        )
        for (known, s), (total, *beams) in zip(scores.items(), counts.values(), strict=True)
    ]
    headings = ("Stations", "Precision", "Recall", "F", "Where a beam passed %", "On a lost beam %")
    note = "At 10 cm. Recall is of the wall that clutter hid; precision is against the buildings."
    return Table("Line of sight", headings, rows, note)


def _masonry(street: Street) -> np.ndarray:
    """(N, 3) samples of the buildings' opaque surfaces, seen or not."""
    import trimesh

    corners, materials = street.buildings.triangles, street.buildings.materials
    corners = corners[(materials[:, 3] == 1) & (corners[..., 2].max(1) > 0)]
    mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(corners), process=False)
    return trimesh.sample.sample_surface(mesh, int(_SAMPLES_PER_M2 * mesh.area), seed=0)[0]


def _in_beams(street: Street, points: np.ndarray, tolerance: float) -> tuple[int, int]:
    """How many points lie on a beam that went on to a return, and on one that returned nothing."""
    passed, lost = np.zeros((2, len(points)), bool)
    for cloud, beams in zip(street.scans, street.beams, strict=True):
        (directions, ranges), (towards, distances) = (
            _polar(xyz - np.array(beams.station)) for xyz in (cloud.xyz, points)
        )
        # A wall seen edge on has neighbouring beams that end metres apart, so ask the nearest four.
        angles, around = cKDTree(directions, balanced_tree=False).query(towards, 4)
        returned = angles[:, 0] < 0.75 * beams.azimuth_step
        passed |= returned & (ranges[around].min(1) > distances + tolerance)
        lost |= ~returned & (distances < 40)
    return int(passed.sum()), int((lost & ~passed).sum())


def _polar(rays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    ranges = np.linalg.norm(rays, axis=1)
    return rays / ranges[:, None], ranges


def bent(shape: str, width: float) -> Facade:
    """A footprint `width` long: "flat", a round "tower" or an "S"."""
    along = (np.arange(1000) + 0.5) / 1000
    turn = {"flat": 0 * along, "tower": 2 * np.pi * along, "S": 0.7 * np.cos(2 * np.pi * along)}
    steps = np.column_stack([np.cos(turn[shape]), np.sin(turn[shape])]) * width / len(along)
    return Facade(as_footprint(np.vstack([[0, 0], steps.cumsum(0)])), -np.inf, np.inf, -2, 2)


def curved_walls(seeds: Sequence[int], device: str = "auto", progress: Progress = silent) -> Table:
    """The same walls and shadows laid flat, bent into an S and rolled into a tower."""
    width, spacing = 36.0, 0.05
    scores = dict.fromkeys(("flat", "S", "tower"), SurfaceScore())
    for done, seed in enumerate(seeds):
        progress(done / len(seeds), "Repairing curved walls")
        wall = simulate_facade(seed, spacing, (width, 10), hidden_share=0.25)
        reference = Reference(wall.measured.xyz, wall.truth.xyz, spacing, on_wall=True)
        for shape in scores:
            true = bent(shape, width)
            scan = scan_of(wall.measured.moved_to(true.to_local(wall.measured.xyz)))
            scores[shape] += reference.score(true.to_wall(repair(scan, device=device).added.xyz))
    rows = [(shape, s.precision, s.recall, s.f, s.spill) for shape, s in scores.items()]
    return Table("Curved walls", ("Wall", "Precision", "Recall", "F", "Spill"), rows)
