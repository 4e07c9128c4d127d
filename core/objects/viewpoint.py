"""Where an object was scanned from, worked out from its points, and so which space is empty."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from scanmend.core.objects.shell import Shell, directions

_FIELD = 2.0
"""Half the width of a depth image, at the object's centre."""
_MOST_HIDDEN = 0.06
"""A scan that hides more of itself than this from every side was made from several."""
_BEHIND = np.float32(99)


@dataclass(frozen=True, eq=False)
class View:
    """The shell as a depth image from one spot."""

    shell: Shell
    eye: np.ndarray

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's position in the flattened image, and its depth."""
        distance = float(np.linalg.norm(self.eye))
        x, y, z = self._axes.astype(points.dtype) @ points.T
        scale = distance / np.maximum(z + distance, 0.1) / self.shell.step
        row, column = (
            (along * scale + self.size / 2).clip(0, self.size - 1).astype(np.int32)
            for along in (y, x)
        )
        return row * self.size + column, z

    @property
    def size(self) -> int:
        return int(2 * _FIELD / self.shell.step) + 1

    @cached_property
    def image(self) -> np.ndarray:
        """The nearest depth in each pixel."""
        cells, depth = self._own
        image = np.full(self.size**2, _BEHIND)
        np.minimum.at(image, cells, depth.astype(np.float32))
        return image.reshape(self.size, self.size)

    @cached_property
    def hidden(self) -> float:
        """The share of the scanned points that could not have been seen from here."""
        cells, depth = self._own
        return float(np.mean(depth > self.image.ravel()[cells] + 3 * self.shell.step))

    @cached_property
    def likelihood(self) -> float:
        """The log-odds that the scanner stood here, up to a constant.

        The weights were set on single views of simulated furniture and of the YCB objects.
        """
        shell = self.shell
        # As products with one vector, which cost far less than forming every ray.
        reach = np.sqrt(self.eye @ self.eye - 2 * (shell.points @ self.eye) + shell.squares)
        facing = (shell.normals @ self.eye - shell.outwardness) / reach
        # From the true spot, each shadow lies exactly behind what cast it and leaves no outline.
        hit = (self.image < _BEHIND).astype(np.uint8)
        seen = cv2.morphologyEx(hit, cv2.MORPH_CLOSE, np.ones((2, 2)))
        outline = (cv2.dilate(seen, np.ones((3, 3))).sum() - seen.sum()) / np.sqrt(seen.sum())
        # A scanner's points thin out with distance and slant.
        expected = np.log(np.maximum(np.abs(facing), 0.15) / reach**2)
        thinning = expected @ shell.relative_density / (len(expected) * expected.std() + 1e-9)
        # Objects mostly bulge towards the scanner, as a whole and in their parts.
        bulge = np.sign(facing) @ (5 * shell.outwardness + 44 * shell.bend) / len(facing)
        return float(16 * thinning + bulge - 3 * np.log(self.hidden + 0.01) - 5 * np.log(outline))

    def emptiness(self, points: np.ndarray) -> np.ndarray:
        """(N,) 1 where a beam passed on to the surface, ½ where it met nothing, 0 in shadow."""
        cells, depth = self.project(points)
        nearest = cv2.erode(self.image, np.ones((3, 3))).ravel()[cells]
        return np.where(nearest == _BEHIND, 0.5, depth < nearest - self.shell.step)

    @cached_property
    def _axes(self) -> np.ndarray:
        """Rows: right, up and ahead."""
        ahead = -self.eye / np.linalg.norm(self.eye)
        right = np.cross(ahead, np.eye(3)[np.argmin(np.abs(ahead))])
        right /= np.linalg.norm(right)
        return np.array([right, np.cross(ahead, right), ahead])

    @cached_property
    def _own(self) -> tuple[np.ndarray, np.ndarray]:
        return self.project(self.shell.points)


def likely_views(shell: Shell) -> list[View]:
    """The likeliest spots, the best first; none if the scan was made from several sides."""

    def best(views: list[View], count: int) -> list[View]:
        return sorted(views, key=lambda view: -view.likelihood)[:count]

    views = best([View(shell, eye * far) for far in (2.8, 6) for eye in directions(150)], 4)
    random = np.random.default_rng(0)
    for spread in (0.15, 0.06):
        for view in views[:4]:
            for turn, stretch in zip(
                random.normal(0, spread, (12, 3)), random.normal(0, 2 * spread, 12), strict=True
            ):
                eye = view.eye / np.linalg.norm(view.eye) + turn
                far = np.clip(np.linalg.norm(view.eye) * np.exp(stretch), 2, 20)
                views.append(View(shell, eye * far / np.linalg.norm(eye)))
        views = best(views, 4)
    return views if views[0].hidden < _MOST_HIDDEN else []


def facing_normals(shell: Shell, view: View) -> np.ndarray:
    """The shell's normals, each on the side from which it was seen."""
    facing = ((view.eye - shell.points) * shell.normals).sum(1, keepdims=True)
    return np.where(facing < 0, -shell.normals, shell.normals)
