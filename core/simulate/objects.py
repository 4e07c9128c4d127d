"""Simulated objects, and what a scanner sees of them from a few stations or from all round."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from scanmend.core.cloud import Cloud
from scanmend.core.simulate import objects_forms as forms
from scanmend.core.simulate import objects_furniture as furniture
from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.mesh import Mesh
from scanmend.core.simulate.objects_solids import Solids
from scanmend.core.simulate.scanner import Beams, scan_mesh
from scanmend.core.turns import turn_about_z
from scanmend.core.voxels import one_per_voxel

# Each family with how often it is drawn.
FAMILIES: dict[str, tuple[Callable[[Dice, Solids], None], int]] = {
    "chair": (furniture.chair, 6),
    "sofa": (furniture.sofa, 4),
    "table": (furniture.table, 5),
    "cabinet": (furniture.cabinet, 3),
    "bin": (furniture.refuse_bin, 4),
    "vessel": (forms.vessel, 3),
    "post": (forms.post, 3),
    "plant": (forms.potted_plant, 2),
    "pipework": (forms.pipework, 2),
    "car": (forms.car, 2),
    "two-wheeler": (forms.two_wheeler, 2),
    "statue": (forms.statue, 4),
    "boulder": (forms.boulder, 1),
    "assembly": (forms.assembly, 4),
}
_DRAWS = [name for name, (_, weight) in FAMILIES.items() for _ in range(weight)]
_CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T


def make_object(dice: Dice, family: str | None = None) -> Mesh:
    """An object whose longest side is 1 m, standing on the origin."""
    solids = Solids(dice)
    FAMILIES[family or dice.pick(_DRAWS)][0](dice, solids)
    mesh = solids.mesh()
    low, high = _bounds(mesh)
    return mesh.placed(-np.append((low + high)[:2] / 2, low[2])).scaled([1 / max(high - low)] * 3)


def whole_surface(mesh: Mesh, dice: Dice, spacing: float = 0.014) -> np.ndarray:
    """(N, 3): all that a scanner carried round the object would see, which omits its footprint."""
    high = _bounds(mesh)[1][2]
    stations = [_station(turn, 2.5, 0.08 * high) for turn in (0.6, 2.5, 3.8, 5.6)]
    stations += [_station(turn, 2.2, high + 1.3) for turn in (0.0, 1.6, 3.1, 4.7)]
    xyz = np.concatenate([_scan(mesh, each, dice, spacing).xyz for each in stations])
    return xyz[one_per_voxel(xyz, spacing)]


def choose_stations(dice: Dice, high: float, count: int) -> list[np.ndarray]:
    """Where people put a scanner, for an object of longest side 1 and the given height."""
    stations, turn = [], dice.between(0, 2 * np.pi)
    for _ in range(count):
        reach, rise = (
            dice.scale(1.2, 4.5),
            dice.pick((dice.between(-0.1, 0.5), dice.between(0.1, 0.95))),
        )
        stations.append(
            _station(turn, reach * np.cos(rise), max(0.05, high / 2 + reach * np.sin(rise)))
        )
        turn += dice.between(0.6, np.pi) if count == 2 else 2 * np.pi / count
    return stations


def scan_object(mesh: Mesh, dice: Dice, count: int = 1, spacing: float = 0.011) -> Cloud:
    """What `count` stations measure, with noise, and without what they met at a glancing angle."""
    edges = mesh.triangles[:, 1:] - mesh.triangles[:, :1]
    normals = np.cross(edges[:, 0], edges[:, 1])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    noise, glancing, clouds = dice.scale(0.0005, 0.005), dice.between(0, 0.3), []
    for station in choose_stations(dice, _bounds(mesh)[1][2], count):
        rays = mesh.triangles[:, 0] - station
        facing = np.abs((rays * normals).sum(1)) / np.linalg.norm(rays, axis=1)
        # A face that returns nothing still hides what is behind: paint it black, then drop it.
        materials = mesh.materials.copy()
        materials[:, :3] = materials[:, :3].clip(0.1) * (facing > glancing)[:, None]
        cloud = _scan(replace(mesh, materials=materials), station, dice, spacing, noise)
        assert cloud.intensity is not None
        clouds.append(cloud.select(cloud.intensity > 0))
    return Cloud.join(clouds)


def visible_points(xyz: np.ndarray, station: np.ndarray, pixel: float) -> np.ndarray:
    """The rows of a closed surface's (N, 3) points that a station sees; `pixel` spans a few."""
    ahead = xyz.mean(0) - station
    x, y, depth = Rotation.align_vectors([0, 0, 1], ahead)[0].apply(xyz - station).T
    cells = np.column_stack([x, y]) * (np.linalg.norm(ahead) / depth / pixel)[:, None]
    column, row = (cells - cells.min(0)).astype(int).T
    nearest = np.full((column.max() + 1, row.max() + 1), np.inf)
    np.minimum.at(nearest, (column, row), depth)
    return np.flatnonzero(depth < nearest[column, row] + 1.5 * pixel)


def _scan(mesh: Mesh, station: np.ndarray, dice: Dice, spacing: float, noise: float = 0) -> Cloud:
    low, high = _bounds(mesh)
    # Beams are aimed along +Y, away from the seam in their azimuths.
    heading = float(np.arctan2(-station[0], -station[1]))
    turn = turn_about_z(heading)
    targets = np.vstack([low + _CORNERS * (high - low), [(0, 0, -0.15), (0, 0, high[2] + 0.15)]])
    step = spacing / float(np.linalg.norm(station - (low + high) / 2))
    beams = Beams.towards(station @ turn, targets @ turn, step)
    cloud = scan_mesh(mesh.placed(heading=heading), beams, dice.rng, noise)
    return cloud.moved_to(cloud.xyz @ turn.T)


def _station(turn: float, reach: float, height: float) -> np.ndarray:
    return np.array([reach * np.sin(turn), reach * np.cos(turn), height])


def _bounds(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    corners = mesh.triangles.reshape(-1, 3).T.copy()
    return corners.min(1), corners.max(1)
