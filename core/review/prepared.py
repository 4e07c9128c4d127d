"""A surveyed site and its walls, with what drawing them needs worked out once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scanmend.core.cloud import Cloud
from scanmend.core.facade.frame import Facade
from scanmend.core.progress import Progress, silent
from scanmend.core.repair import Mode, Site, survey
from scanmend.core.review.blocks import Blocks
from scanmend.core.scan import Scan
from scanmend.core.site.working import WorkingCopy

_SPREAD = 4000
_DARKEST_MIDDLE = 0.45


@dataclass(frozen=True, eq=False)
class Prepared:
    site: Site
    mode: Mode
    working: WorkingCopy
    measured: Blocks
    earlier: Blocks | None
    """The points that the file marks as added by an earlier repair."""
    spacing: float
    spread: np.ndarray
    """(K, 3) points all over the site, without strays, to frame it by."""
    shades: tuple[float, float]
    depths: tuple[float, float]
    """The usual range of the intensity, and of the depth in the walls."""
    exposure: np.ndarray
    """(256,) uint8: each level of a colour as it is shown, which lifts a dark scan."""


@dataclass(frozen=True, eq=False)
class Wall:
    """One facade's points in its own frame."""

    index: int
    facade: Facade
    measured: Blocks
    earlier: Blocks | None
    spacing: float


def prepare(
    scan: Scan,
    mode: Mode,
    working: WorkingCopy,
    facades: Sequence[Facade] | None = None,
    *,
    progress: Progress = silent,
) -> Prepared:
    progress(0.0, "Finding walls")
    site = survey(scan, mode, facades, working=working)
    progress(0.9, "Preparing the view")
    measured = Blocks.of(site.cloud)
    sample = site.cloud.select(measured.sample[:_SPREAD])
    low, high = np.percentile(sample.xyz, [1, 99], axis=0)
    margin = (high - low).max() / 4
    spread = sample.xyz[((sample.xyz >= low - margin) & (sample.xyz <= high + margin)).all(1)]
    shades = _usual(np.empty(0) if sample.intensity is None else sample.intensity)
    depths = _usual(wall_depth(site.facades, sample.xyz))
    earlier = _blocks(site.earlier)
    spacing = site.cloud.spacing
    looks = shades, depths, _exposure(sample.colour)
    return Prepared(site, mode, working, measured, earlier, spacing, spread, *looks)


def prepare_wall(site: Site, index: int, *, progress: Progress = silent) -> Wall:
    facade, cloud = site.facades[index], site.wall(index)
    earlier = facade.to_wall(site.earlier)
    spacing = cloud.spacing if len(cloud) else site.cloud.spacing
    return Wall(index, facade, Blocks.of(cloud), _blocks(earlier[facade.holds(earlier)]), spacing)


def wall_depth(facades: Sequence[Facade], local: np.ndarray) -> np.ndarray:
    """(N,) how far behind its wall's plane each point lies; NaN for one on no wall."""
    depth = np.full(len(local), np.nan, np.float32)
    for facade in facades:
        reach = max(-facade.front, facade.back)
        low, high = np.min(facade.footprint, 0) - reach, np.max(facade.footprint, 0) + reach
        x, y = local[:, 0], local[:, 1]
        rows = np.flatnonzero((x >= low[0]) & (x <= high[0]) & (y >= low[1]) & (y <= high[1]))
        wall = facade.to_wall(local[rows])
        closest = facade.holds(wall) & ~(np.abs(depth[rows]) < np.abs(wall[:, 1]))
        depth[rows[closest]] = wall[closest, 1]
    return depth


def _blocks(xyz: np.ndarray) -> Blocks | None:
    return Blocks.of(Cloud(xyz)) if len(xyz) else None


def _exposure(colour: np.ndarray | None) -> np.ndarray:
    middle = 1.0 if colour is None else float(np.median(colour)) / 255
    gamma = np.log(_DARKEST_MIDDLE) / np.log(np.clip(middle, _DARKEST_MIDDLE**2, _DARKEST_MIDDLE))
    return np.rint(255 * np.linspace(0, 1, 256) ** gamma).astype(np.uint8)


def _usual(values: np.ndarray) -> tuple[float, float]:
    values = values[np.isfinite(values)]
    low, high = np.percentile(values, [2, 98]).tolist() if len(values) else (0.0, 1.0)
    return low, max(high, low + 1e-3)
