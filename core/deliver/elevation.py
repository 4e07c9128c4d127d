"""A wall's measured and added points, and the pixels that they own."""

from dataclasses import dataclass

import numpy as np

from scanmend.core.cloud import Cloud
from scanmend.core.compare.trials import in_frame_of
from scanmend.core.patch import Patch
from scanmend.core.raster import ImageGrid, close_gaps
from scanmend.core.repair import Site
from scanmend.core.scan import Scan


@dataclass(frozen=True, eq=False)
class Elevation:
    points: Cloud
    """Seen along Y with Z up; the measured ones first."""
    measured: int
    """How many of them were measured."""
    spacing: float

    @classmethod
    def of(cls, scan: Scan, site: Site, facade: int, added: Patch | None = None) -> "Elevation":
        """One facade (-1: the object), with what `added` and any earlier repair put on it."""
        clouds = [site.cloud if facade < 0 else site.wall(facade)]
        if len(site.earlier):
            rows = scan.synthetic
            earlier = (
                Cloud(scan.xyz, scan.colour, scan.intensity).select(rows).moved_to(site.earlier)
            )
            if facade >= 0:
                earlier = earlier.moved_to(site.facades[facade].to_wall(earlier.xyz))
                earlier = earlier.select(site.facades[facade].holds(earlier.xyz))
            clouds.append(earlier)
        if added is not None:
            clouds.append(in_frame_of(site, facade, added)[1])
        points = Cloud.join([clouds[0], *filter(len, clouds[1:])])
        return cls(points, len(clouds[0]), clouds[0].spacing if len(clouds[0]) else 0.0)

    def before(self) -> "Elevation":
        return Elevation(self.points.select(slice(self.measured)), self.measured, self.spacing)

    def owners(self, grid: ImageGrid, reach: float = 0.0) -> np.ndarray:
        """(rows, columns): the row in `points` that each pixel shows; -1 for none.

        A measured point shows rather than an added one. Points also cover the gaps between
        them, out to their spacing or to `reach` metres.
        """
        front = grid.front_points(self.points.xyz[: self.measured])
        if self.measured < len(self.points):
            added = grid.front_points(self.points.xyz[self.measured :])
            front = np.where((front < 0) & (added >= 0), added + self.measured, front)
        pixels = max(reach, 1.2 * self.spacing) / grid.pixel
        return close_gaps(front, pixels if pixels > 0.5 else 0)
