"""Scanned walls with known truth, in the wall's frame, as a surveyor would crop and thin them."""

from dataclasses import dataclass, replace

import numpy as np

from scanmend.core.cloud import Cloud
from scanmend.core.simulate.buildings import building_front
from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.mesh import Mesh
from scanmend.core.simulate.scanner import Beams, scan_mesh
from scanmend.core.simulate.shadows import cast_shade
from scanmend.core.turns import turn_about_z


@dataclass(frozen=True, eq=False)
class ScannedWall:
    """A wall as its stations see it with nothing in the way."""

    cloud: Cloud
    stations: np.ndarray
    station_index: np.ndarray

    def select(self, rows: np.ndarray) -> "ScannedWall":
        return ScannedWall(self.cloud.select(rows), self.stations, self.station_index[rows])


@dataclass(frozen=True, eq=False)
class SimulatedFacade:
    measured: Cloud
    truth: Cloud
    """The measured points and the hidden ones."""
    stations: np.ndarray
    hidden: np.ndarray
    """Which of the truth's points are missing from `measured`."""


def simulate_facade(
    seed: int,
    spacing: float = 0.05,
    size: tuple[float, float] | None = None,
    hidden_share: float = 0.3,
) -> SimulatedFacade:
    """A wall of `size` (width, height) metres with about `hidden_share` of it in shadow."""
    dice = Dice(seed)
    size = size or (dice.between(12, 26), dice.between(7, 16))
    wall = scan_wall(dice, building_front(dice, *size), spacing, size)
    xyz, viewpoint = wall.cloud.xyz, wall.stations.mean(0, keepdims=True)
    hidden = cast_shade(dice, xyz, viewpoint, hidden_share).hides(xyz)
    return SimulatedFacade(wall.cloud.select(~hidden), wall.cloud, wall.stations, hidden)


def scan_wall(dice: Dice, mesh: Mesh, spacing: float, size: tuple[float, float]) -> ScannedWall:
    """Scan a front from one to three stations, at about `spacing` metres."""
    width, height = size
    count = dice.pick((1, 1, 2, 3))
    distance = max(5.0, max(height, width / count / 1.5) * dice.scale(0.55, 1.6))
    along = (np.arange(count) + dice.rng.uniform(0.1, 0.9, count)) / count * width
    stations = np.column_stack(
        [along, -distance * dice.rng.uniform(0.85, 1.15, count), [1.6] * count]
    )

    top = float(mesh.triangles[..., 2].max())
    outline = np.array([(x, -1, z) for x in np.linspace(0, width, 30) for z in (0, top)])
    is_thinned = dice.chance(0.7)
    reach = np.linalg.norm((width / count / 3, distance, height / 2))
    step = spacing / reach * count**0.5 * (dice.between(0.45, 0.85) if is_thinned else 0.9)
    aspect = dice.pick((1, 1, dice.scale(0.4, 4)))
    noise, dropout = min(dice.scale(0.002, 0.02), spacing / 3), dice.pick((0, 0, 0, 0.03, 0.25))
    scans = [
        scan_mesh(mesh, Beams.towards(station, outline, step, aspect), dice.rng, noise, dropout)
        for station in stations
    ]
    misregistered = dice.pick((0, 0.3, 1)) * min(0.012, spacing / 3)
    scans = [s.moved_to(s.xyz + dice.rng.normal(0, misregistered, 3).astype("f4")) for s in scans]
    cloud = Cloud.join(scans)
    station_index = np.repeat(np.arange(count, dtype=np.uint8), [len(scan) for scan in scans])

    kept = _crop(dice, cloud.xyz, height)
    if is_thinned:
        kept = kept[_one_per_voxel(dice, cloud.xyz[kept], spacing)]
    return ScannedWall(_weather(dice, cloud.select(kept), size), stations, station_index[kept])


def _crop(dice: Dice, xyz: np.ndarray, height: float) -> np.ndarray:
    """The rows within a slab, which may cut off awnings in front and rooms behind."""
    plane = float(np.median(xyz[::20, 1]))
    front, back = plane - dice.pick((2, 2, dice.scale(0.15, 1))), plane + dice.scale(0.25, 2)
    bottom = dice.pick((0, 0, 0, dice.between(0, 0.3) * height))
    top = dice.pick((np.inf, np.inf, np.inf, dice.between(0.8, 1) * height))
    _, y, z = xyz.T
    return np.flatnonzero((y > front) & (y < back) & (z > bottom) & (z < top))


def _one_per_voxel(dice: Dice, xyz: np.ndarray, size: float) -> np.ndarray:
    """Rows, in order: a random point of each voxel, or the one nearest its centre."""
    heading = dice.pick((0, dice.between(0, np.pi)))
    scaled = xyz @ (turn_about_z(heading) / size).astype(np.float32)
    scaled += dice.rng.random(3, np.float32)
    cells = np.floor(scaled)
    off_centre = np.square(scaled - cells - 0.5) @ np.ones(3, np.float32)
    rank = off_centre if dice.chance(0.5) else dice.rng.random(len(xyz), np.float32)
    x, y, z = (column.astype(np.int64) - int(column.min()) for column in cells.T)
    keys = ((x * (y.max() + 1) + y) * (z.max() + 1) + z) << 8 | (rank * 255).astype(np.int64)
    order = np.argsort(keys)
    return np.sort(order[np.diff(keys[order] >> 8, prepend=-1) != 0])


def _weather(dice: Dice, cloud: Cloud, size: tuple[float, float]) -> Cloud:
    """No real wall is flat, level or evenly lit."""
    assert cloud.colour is not None and cloud.intensity is not None
    x, y, z = cloud.xyz.T

    def waves(shortest: float) -> np.ndarray:
        pitches = dice.rng.normal(0, np.pi / shortest, (3, 2)).tolist()
        return np.sum([np.sin(a * x + b * z + dice.between(0, 7)) for a, b in pitches], 0) / 2

    bulge = min(dice.scale(0.002, 0.03), max(size) / 500)
    lean, skew, roll = (dice.rng.normal(0, 0.0025, 3) * dice.pick((0.2, 1))).tolist()
    y = y + bulge * waves(14) + lean * (z - size[1] / 2) + skew * (x - size[0] / 2)
    xyz = np.column_stack([x - roll * z, y, z + roll * x])
    light = 1 + dice.between(0.02, 0.15) * waves(6)
    colour = (cloud.colour * light[:, None]).clip(0, 255).astype(np.uint8)
    return replace(cloud, xyz=xyz, colour=colour, intensity=cloud.intensity * light)
