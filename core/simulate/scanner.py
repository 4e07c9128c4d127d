"""A virtual terrestrial scanner: beams on a grid of azimuths and elevations."""

from dataclasses import dataclass

import numba
import numpy as np

from scanmend.core.cloud import Cloud
from scanmend.core.simulate.mesh import Mesh


@dataclass(frozen=True)
class Beams:
    """Angles in radians. Azimuth runs clockwise from +Y, so that it grows along a wall's X."""

    station: tuple[float, float, float]
    azimuths: tuple[float, float]
    elevations: tuple[float, float]
    azimuth_step: float
    elevation_step: float

    @classmethod
    def towards(
        cls, station: np.ndarray, targets: np.ndarray, step: float, aspect: float = 1.0
    ) -> "Beams":
        """Beams that cover (N, 3) targets; `aspect` above 1 spreads the scan lines apart."""
        azimuth, elevation, _ = _bearings(targets - station)
        x, y, z = station.tolist()
        spans = [(float(a.min()) - step, float(a.max()) + step) for a in (azimuth, elevation)]
        return cls((x, y, z), spans[0], spans[1], step * aspect**0.5, step / aspect**0.5)

    def cast(self, mesh: Mesh, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Each beam's range in plan, and the triangle that it meets or -1: (columns, rows)."""
        corners = mesh.triangles - self.station
        opacity = np.ascontiguousarray(mesh.materials[:, 3])
        steps = self.azimuth_step, self.elevation_step
        return _cast(corners, opacity, *self.angles(), *steps, seed)

    def angles(self) -> tuple[np.ndarray, np.ndarray]:
        return (
            np.arange(*self.azimuths, self.azimuth_step),
            np.arange(*self.elevations, self.elevation_step),
        )

    def blocked(self, ranges: np.ndarray, points: np.ndarray) -> np.ndarray:
        """(N,) bool: which points lie behind the `ranges` that these beams met."""
        azimuth, elevation, distance = _bearings(points - np.array(self.station, np.float32))
        column = ((azimuth - self.azimuths[0]) / self.azimuth_step + 0.5).astype(np.int32)
        row = ((elevation - self.elevations[0]) / self.elevation_step + 0.5).astype(np.int32)
        return ranges[column.clip(0, len(ranges) - 1), row.clip(0, ranges.shape[1] - 1)] < distance


def scan_mesh(
    mesh: Mesh, beams: Beams, rng: np.random.Generator, noise: float = 0.003, dropout: float = 0.0
) -> Cloud:
    """What one station measures. `noise` is the range error in metres."""
    ranges, met = beams.cast(mesh, int(rng.integers(1 << 31)))
    column, row = np.nonzero((met >= 0) & (rng.random(met.shape, np.float32) >= dropout))
    azimuth, elevation = (angles.astype(np.float32) for angles in beams.angles())
    rays = np.column_stack(
        [np.sin(azimuth)[column], np.cos(azimuth)[column], np.tan(elevation)[row]]
    )
    error = noise * rng.standard_normal(len(row), np.float32) * np.cos(elevation)[row]
    xyz = rays * (ranges[column, row] + error)[:, None] + np.array(beams.station, np.float32)

    edges = mesh.triangles[:, 1:] - mesh.triangles[:, :1]
    normals = np.cross(edges[:, 0], edges[:, 1])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    light = 0.6 + 0.45 * np.abs(normals @ (0.35, 0.85, -0.2))
    lit = (mesh.materials[:, :3] * light[:, None] * 255).astype(np.float32)[met[column, row]]
    lit *= 1 + 0.05 * rng.standard_normal((len(row), 1), np.float32)
    intensity = lit @ np.full(3, 1 / 765, np.float32)
    return Cloud(xyz, lit.clip(0, 255).astype(np.uint8), intensity)


def _bearings(rays: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    distance = np.sqrt(rays[:, 0] ** 2 + rays[:, 1] ** 2)
    return np.arctan2(rays[:, 0], rays[:, 1]), np.arctan2(rays[:, 2], distance), distance


@numba.njit(cache=True, error_model="numpy")
def _cast(
    corners: np.ndarray,
    opacity: np.ndarray,
    azimuths: np.ndarray,
    elevations: np.ndarray,
    azimuth_step: float,
    elevation_step: float,
    seed: int,
) -> tuple[np.ndarray, np.ndarray]:
    """A depth buffer. In one azimuth, a triangle covers one interval of slopes, found exactly."""
    np.random.seed(seed)
    sines, cosines, slopes = np.sin(azimuths), np.cos(azimuths), np.tan(elevations)
    ranges = np.full((len(azimuths), len(slopes)), np.inf, np.float32)
    met = np.full(ranges.shape, -1, np.int32)
    sides = np.empty((3, 3))  # inward normals of the planes through the station and each edge
    for index, triangle in enumerate(corners):
        left, right = np.inf, -np.inf
        for edge in range(3):
            a, b = triangle[edge], triangle[(edge + 1) % 3]
            for axis in range(3):
                j, k = (axis + 1) % 3, (axis + 2) % 3
                sides[edge, axis] = a[j] * b[k] - a[k] * b[j]
            azimuth = np.arctan2(a[0], a[1])
            left, right = min(left, azimuth), max(right, azimuth)
        last = triangle[2]
        volume = sides[0, 0] * last[0] + sides[0, 1] * last[1] + sides[0, 2] * last[2]
        if abs(volume) < 1e-12:
            continue
        sides /= volume
        nx, ny, nz = sides[:, 0].sum(), sides[:, 1].sum(), sides[:, 2].sum()
        if right - left > np.pi:  # it lies across the seam behind the station, or around it
            left, right = -2 * np.pi, 2 * np.pi
        first = max(0, int(np.ceil((left - azimuths[0]) / azimuth_step)))
        for column in range(
            first, min(len(azimuths), int((right - azimuths[0]) / azimuth_step) + 1)
        ):
            low, high = -1e9, 1e9
            for edge in range(3):
                level = sides[edge, 0] * sines[column] + sides[edge, 1] * cosines[column]
                if sides[edge, 2] > 1e-12:
                    low = max(low, -level / sides[edge, 2])
                elif sides[edge, 2] < -1e-12:
                    high = min(high, -level / sides[edge, 2])
                elif level < 0:
                    high = -1e9
            if low >= high:
                continue
            level = nx * sines[column] + ny * cosines[column]
            row = max(0, int(np.ceil((np.arctan(low) - elevations[0]) / elevation_step)))
            while row < len(slopes) and slopes[row] <= high:
                distance = 1 / (level + nz * slopes[row])
                nearer = 0 < distance < ranges[column, row]
                if nearer and (opacity[index] >= 1 or np.random.random() < opacity[index]):
                    ranges[column, row], met[column, row] = distance, index
                row += 1
    return ranges, met
