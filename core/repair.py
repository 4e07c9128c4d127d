"""From a scan to its added points: the one path that every interface takes."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from scanmend.core.cloud import Cloud
from scanmend.core.context import Context, Mark
from scanmend.core.errors import RepairError
from scanmend.core.facade.frame import Facade
from scanmend.core.holes import group_into_holes
from scanmend.core.local import LocalFrame
from scanmend.core.methods import Kind, Method, choose_method
from scanmend.core.options import Options
from scanmend.core.patch import Patch
from scanmend.core.progress import Progress, portion, silent
from scanmend.core.scan import Scan

Mode = Literal["auto", "facade", "object"]


@dataclass(frozen=True, eq=False)
class Site:
    """A scan made ready for repair. Making one loads neither torch nor Open3D."""

    frame: LocalFrame
    cloud: Cloud
    """The measured points, in the local frame."""
    kind: Kind
    facades: tuple[Facade, ...]

    def wall(self, index: int) -> Cloud:
        """One facade's own points, without clutter, in its frame."""
        facade = self.facades[index]
        xyz = facade.to_wall(self.cloud.xyz)
        return self.cloud.moved_to(xyz).select(facade.holds(xyz))


@dataclass(frozen=True, eq=False)
class Repair:
    patch: Patch
    """Every proposed point, in the scan's coordinates, the doubtful ones too."""
    threshold: float
    method: str
    options: Options
    kind: Kind
    facades: tuple[Facade, ...]
    device: str
    seconds: float

    @property
    def added(self) -> Patch:
        """The points that reach the threshold."""
        return self.patch.select(self.patch.confidence >= self.threshold)


def survey(scan: Scan, mode: Mode = "auto", facades: Sequence[Facade] | None = None) -> Site:
    """Decide what kind of scan this is, and find its facades unless they are given."""
    from scanmend.core.facade.find import find_facades

    frame = LocalFrame.of(scan)
    cloud = frame.cloud(scan).select(~scan.synthetic)
    if facades is None:
        facades = [] if mode == "object" else find_facades(cloud)
    if mode == "facade" and not facades:
        raise RepairError(f"{scan.name}: no wall was found; check its unit and its up axis")
    return Site(frame, cloud, "facade" if facades else "object", tuple(facades))


def repair(
    scan: Scan,
    method: str | None = None,
    options: Mapping[str, Any] | None = None,
    *,
    mode: Mode = "auto",
    device: str = "auto",
    site: Site | None = None,
    marks: Mapping[int, Sequence[Mark]] | None = None,
    progress: Progress = silent,
) -> Repair:
    """Fill a scan's holes. The scan itself is left as it is.

    `site` saves surveying the scan again; `marks` are keyed by position in its facades.

        result = repair(read("street.laz"))
        result.added.xyz  # (M, 3), in the file's coordinates
    """
    start = time.perf_counter()
    progress(0.0, "Finding walls")
    site = site or survey(scan, mode)
    chosen = choose_method(method, site.kind)
    settings = chosen.options(**(options or {}))
    device = _device_for(chosen, device)
    if site.kind == "object":
        patch = chosen.fill(site.cloud, settings, Context(device, portion(progress, 0.1, 1)))
        patch = group_into_holes(patch, site.cloud.spacing, on_wall=False)
        patch = patch.moved_to(site.frame.to_world(patch.xyz))
    else:
        patches: list[Patch] = []
        edges = np.linspace(0.1, 1, len(site.facades) + 1)
        for index in range(len(site.facades)):
            step = portion(progress, edges[index], edges[index + 1])
            context = Context(device, step, tuple((marks or {}).get(index, ())))
            part = fill_facade(site, index, chosen, settings, context)
            holes = sum(int(np.ptp(p.hole_id)) + 1 for p in patches if len(p))
            patches.append(replace(part, hole_id=part.hole_id + holes))
        patch = Patch.join(patches)
    seconds = time.perf_counter() - start
    return Repair(
        patch, chosen.threshold, chosen.name, settings, site.kind, site.facades, device, seconds
    )


def fill_facade(
    site: Site, index: int, method: Method, options: Options, context: Context
) -> Patch:
    """One facade's added points, or those of `context.region`, in the scan's coordinates."""
    wall = site.wall(index)
    patch = method.fill(wall, options, context)
    if context.region:
        places = patch.xyz[:, [0, 2]]
        patch = patch.select(
            ((places >= context.region[:2]) & (places < context.region[2:])).all(1)
        )
    patch = group_into_holes(patch, wall.spacing, on_wall=True)
    patch = replace(patch, facade=np.full(len(patch), index, np.int16))
    return patch.moved_to(site.frame.to_world(site.facades[index].to_local(patch.xyz)))


def _device_for(method: Method, wanted: str) -> str:
    if method.library != "torch":
        return "cpu"
    from scanmend.core.nets.device import choose_device

    return choose_device(wanted).type
