"""Where the two views look. Screen places are in pixels from the view's centre, right and up."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

FIELD_OF_VIEW = 30.0
_TANGENT = float(np.tan(np.radians(FIELD_OF_VIEW / 2)))
_NEAREST = 0.05
"""Of the distance to the target: what is closer to the eye is not drawn."""

STANDARD_VIEWS = {
    "Front": (0.0, 0.0),
    "Back": (180.0, 0.0),
    "Left": (-90.0, 0.0),
    "Right": (90.0, 0.0),
    "Top": (0.0, 90.0),
    "Oblique": (24.0, 12.0),
}
"""Azimuth from the front of the chosen facade, and elevation."""


@dataclass(frozen=True)
class Camera:
    """A turntable about the vertical. At azimuth 0 it looks along +Y."""

    target: tuple[float, float, float] = (0.0, 0.0, 0.0)
    azimuth: float = 0.0
    elevation: float = 0.0
    distance: float = 10.0
    parallel: bool = False

    @cached_property
    def axes(self) -> np.ndarray:
        """(3, 3): right, forward and up, as rows."""
        turn, tilt = np.radians([self.azimuth, self.elevation])
        right = np.array([np.cos(turn), np.sin(turn), 0])
        forward = np.array([-right[1] * np.cos(tilt), right[0] * np.cos(tilt), -np.sin(tilt)])
        return np.array([right, forward, np.cross(right, forward)])

    @property
    def eye(self) -> np.ndarray:
        return self.target - self.axes[1] * self.distance

    @property
    def half_height(self) -> float:
        """Metres from the view's centre to its top, at the target."""
        return self.distance * _TANGENT

    @property
    def nearest(self) -> float:
        return _NEAREST * self.distance

    def project(self, xyz: np.ndarray, height: float) -> np.ndarray:
        """(N, 3) points as right, depth and up in a view `height` pixels high."""
        # Each row of this product is contiguous, which makes the steps below several times faster.
        seen = self.axes.astype(np.float32) @ xyz.astype(np.float32, copy=False).T
        seen -= (self.axes @ self.eye).astype(np.float32)[:, None]
        depth = seen[1]
        depth[depth < self.nearest] = np.nan
        seen[::2] *= self.magnification(depth, height)
        return seen.T

    def unproject(self, seen: np.ndarray, height: float) -> np.ndarray:
        metres = seen.astype(np.float64)
        metres[:, ::2] /= self.magnification(metres[:, 1], height)[:, None]
        return metres @ self.axes + self.eye

    def magnification(self, depth: np.ndarray, height: float) -> np.ndarray:
        """Pixels to the metre."""
        away = depth * 0 + self.distance if self.parallel else depth
        return height / 2 / _TANGENT / away

    def depth_in_pixels(self, depth: np.ndarray, height: float) -> np.ndarray:
        """Depths on a scale whose step, anywhere, is as long as a pixel is wide there."""
        return height / 2 / _TANGENT * (depth / self.distance if self.parallel else np.log(depth))

    def orbited(self, turn: float, tilt: float) -> "Camera":
        elevation = float(np.clip(self.elevation + tilt, -90, 90))
        return replace(self, azimuth=(self.azimuth + turn) % 360, elevation=elevation)

    def aimed_at(self, target: np.ndarray) -> "Camera":
        x, y, z = np.asarray(target).tolist()
        return replace(self, target=(x, y, z))

    def focused(self, distance: float) -> "Camera":
        """The same view, with its target at another distance from the eye."""
        return replace(self.aimed_at(self.eye + self.axes[1] * distance), distance=distance)

    def panned(self, right: float, up: float, height: float) -> "Camera":
        step = np.array([right, 0, up]) @ self.axes * (2 * self.half_height / height)
        return self.aimed_at(self.target - step)

    def zoomed(self, factor: float, towards: np.ndarray) -> "Camera":
        """Closer by `factor`, with the point `towards` staying where it is on the screen."""
        distance = float(np.clip(self.distance / factor, 1e-3, 1e6))
        target = towards + (self.target - towards) * (distance / self.distance)
        return replace(self.aimed_at(target), distance=distance)

    def framing(self, xyz: np.ndarray, aspect: float, margin: float = 1.08) -> "Camera":
        """From the same direction, with (N, 3) points in a view `aspect` times as wide as high."""
        seen = xyz @ self.axes.T
        centre = (seen.min(0) + seen.max(0)) / 2
        right, depth, up = (seen - centre).T
        needed = np.maximum(np.abs(right) / aspect, np.abs(up)) * margin / _TANGENT - depth
        return replace(self.aimed_at(centre @ self.axes), distance=max(float(needed.max()), 1e-3))


@dataclass(frozen=True)
class Viewport:
    """The part of a sheet that the orthographic panel shows."""

    centre: tuple[float, float] = (0.0, 0.0)
    pixel: float = 0.05
    """Metres to a pixel of the screen."""

    @classmethod
    def framing(
        cls, places: np.ndarray, size: tuple[float, float], margin: float = 1.08
    ) -> "Viewport":
        x, z = ((places.min(0) + places.max(0)) / 2).tolist()
        return cls((x, z), max(float((np.ptp(places, axis=0) * margin / size).max()), 1e-5))

    def to_sheet(self, screen: np.ndarray) -> np.ndarray:
        return screen * self.pixel + self.centre

    def to_screen(self, places: np.ndarray) -> np.ndarray:
        return (places - self.centre) / self.pixel

    def panned(self, right: float, up: float) -> "Viewport":
        x, z = self.to_sheet(-np.array([right, up])).tolist()
        return replace(self, centre=(x, z))

    def zoomed(self, factor: float, screen: np.ndarray) -> "Viewport":
        pixel = float(np.clip(self.pixel / factor, 1e-5, 100))
        x, z = (self.to_sheet(screen) - screen * pixel).tolist()
        return Viewport((x, z), pixel)
