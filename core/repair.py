"""From a scan to its added points: the one path that every interface takes."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from scanmend.core.cloud import Cloud
from scanmend.core.context import Context, Mark
from scanmend.core.errors import RepairError
from scanmend.core.facade.frame import Facade
from scanmend.core.holes import group_into_holes
from scanmend.core.limits import FEWEST_POINTS, check_repairable
from scanmend.core.local import LocalFrame
from scanmend.core.methods import METHODS, Kind, Method, choose_method
from scanmend.core.options import Options
from scanmend.core.patch import Patch
from scanmend.core.progress import Progress, portion, silent
from scanmend.core.scan import Scan
from scanmend.core.site.working import WorkingCopy

# The window imports this module as it starts, so whatever needs SciPy is imported where it is used.
if TYPE_CHECKING:
    from scanmend.core.site.clutter import Wall
    from scanmend.core.site.sight import RangeImage
    from scanmend.core.site.surfaces import Lookup

Mode = Literal["auto", "facade", "object"]


@dataclass(frozen=True, eq=False)
class Site:
    """A scan made ready for repair. Making one loads neither torch nor Open3D."""

    frame: LocalFrame
    cloud: Cloud
    """The measured points of the working copy, in the local frame."""
    kind: Kind
    facades: tuple[Facade, ...]
    stations: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    """(S, 3) scanner positions in the local frame."""
    station_index: np.ndarray | None = None
    """Each point's row in `stations`, where the file says."""
    earlier: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    """(E, 3) local points that an earlier repair added."""
    images: tuple["RangeImage", ...] = ()
    """What each station saw, of the whole scan: a tree that is cropped away still cast a shadow."""
    _lookups: list["Lookup"] = field(default_factory=list, repr=False)
    """Shared with the copies that `replace` makes, so that editing a facade surveys nothing."""

    @property
    def lookup(self) -> "Lookup":
        from scanmend.core.site.sight import Stations
        from scanmend.core.site.surfaces import Lookup

        for lookup in self._lookups:
            if lookup.xyz is self.cloud.xyz and lookup.stations.xyz is self.stations:
                return lookup
        index = self.station_index
        if index is not None and len(index) != len(self.cloud):
            index = None
        lookup = Lookup(self.cloud.xyz, Stations(self.stations, index))
        object.__setattr__(self, "_lookups", [lookup])
        return lookup

    def wall(self, index: int) -> Cloud:
        """One facade's own points, without clutter, in its frame."""
        from scanmend.core.site.clutter import isolate_wall

        return _cloud_of(isolate_wall(self.facades[index], self.lookup), self.cloud)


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
    """The time spent filling, without the survey, so that methods can be compared by it."""
    notes: tuple[str, ...] = ()

    @property
    def added(self) -> Patch:
        """The points that reach the threshold."""
        return self.patch.select(self.patch.confidence >= self.threshold)


def survey(
    scan: Scan,
    mode: Mode = "auto",
    facades: Sequence[Facade] | None = None,
    working: WorkingCopy | None = None,
) -> Site:
    """Decide what kind of scan this is, and find its facades unless they are given."""
    from scanmend.core.site.narrowing import narrow
    from scanmend.core.site.sight import Stations, range_images

    working = working or WorkingCopy()
    frame = LocalFrame.of(scan)
    cloud, synthetic, index = frame.cloud(scan), scan.synthetic, scan.station_index
    earlier = cloud.xyz[synthetic]
    if len(earlier):
        cloud, index = _selected(cloud, index, ~synthetic)
    stations = frame.to_local(np.vstack([scan.stations, *working.stations]))
    images = tuple(range_images(cloud.xyz, Stations(stations, index)))
    if working.narrows:
        cloud, index = _selected(cloud, index, narrow(cloud.xyz, working))
        if len(cloud) < FEWEST_POINTS:
            cure = "enlarge the box or use smaller voxels"
            raise RepairError(f"{scan.name}: only {len(cloud)} points are left to work on; {cure}")
    site = Site(frame, cloud, "object", (), stations, index, earlier, images)
    if facades is None:
        facades = [] if mode == "object" else _find(site, mode)
    if mode == "facade" and not facades:
        raise RepairError(f"{scan.name}: no wall was found; check its unit and its up axis")
    return replace(site, kind="facade", facades=tuple(facades)) if facades else site


def _selected(
    cloud: Cloud, index: np.ndarray | None, rows: np.ndarray
) -> tuple[Cloud, np.ndarray | None]:
    return cloud.select(rows), None if index is None else index[rows]


def mode_for(method: str | None, mode: Mode) -> Mode:
    """Asking for a method that serves one kind of scan says which kind this is."""
    kinds = METHODS[method].kinds if method in METHODS else ()
    return kinds[0] if mode == "auto" and len(kinds) == 1 else mode


def _find(site: Site, mode: Mode) -> list[Facade]:
    from scanmend.core.facade.find import find_facades, whole_as_facade

    facades = find_facades(site.cloud, site.lookup)
    if not facades and (sheet := whole_as_facade(site.lookup, is_certain=mode == "facade")):
        return [sheet]
    return facades


def repair(
    scan: Scan,
    method: str | None = None,
    options: Mapping[str, Any] | None = None,
    *,
    mode: Mode = "auto",
    device: str = "auto",
    progress: Progress = silent,
) -> Repair:
    """Fill a scan's holes. The scan itself is left as it is.

    result = repair(read("street.laz"))
    result.added.xyz  # (M, 3), in the file's coordinates
    """
    progress(0.0, "Finding walls")
    mode = mode_for(method, mode)
    check_repairable(scan, mode)
    rest = portion(progress, 0.1, 1)
    return repair_site(survey(scan, mode), method, options, device=device, progress=rest)


def repair_site(
    site: Site,
    method: str | None = None,
    options: Mapping[str, Any] | None = None,
    *,
    device: str = "auto",
    marks: Mapping[int, Sequence[Mark]] | None = None,
    progress: Progress = silent,
) -> Repair:
    """Fill the holes of a scan that has been surveyed. `marks` are keyed by facade."""
    start = time.perf_counter()
    chosen = choose_method(method, site.kind)
    settings = chosen.options(**(options or {}))
    whole = Context(_device_for(chosen, device), progress)
    if site.kind == "object":
        patch = _fill_object(site, chosen, settings, whole)
    else:
        patches, holes = [], 0
        areas = np.cumsum([0, *(facade.area for facade in site.facades)])
        edges = areas / areas[-1]
        for index, facade in enumerate(site.facades):
            if facade.left_out:
                continue
            step = portion(progress, edges[index], edges[index + 1])
            if len(site.facades) > 1:
                step = _titled(step, f"Repairing facade {index + 1} of {len(site.facades)}")
            context = replace(whole, progress=step, marks=tuple((marks or {}).get(index, ())))
            part = fill_facade(site, index, chosen, settings, context)
            patches.append(replace(part, hole_id=part.hole_id + holes))
            holes += int(part.hole_id.max(initial=0))
        patch = Patch.join(patches)
    seconds = time.perf_counter() - start
    ran = whole.device, seconds, tuple(dict.fromkeys(whole.notes))
    return Repair(patch, chosen.threshold, chosen.name, settings, site.kind, site.facades, *ran)


def fill_facade(
    site: Site, index: int, method: Method, options: Options, context: Context
) -> Patch:
    """One facade's added points, or those of `context.region`, in the scan's coordinates."""
    from scanmend.core.site.clutter import isolate_wall
    from scanmend.core.site.guard import permitted
    from scanmend.core.site.sight import classify, trustworthy

    facade = site.facades[index]
    wall = isolate_wall(facade, site.lookup)
    cloud = _cloud_of(wall, site.cloud)
    if len(cloud) < FEWEST_POINTS:
        return Patch.empty()
    if images := trustworthy(site.images, site.cloud.xyz, wall.rows):
        context = replace(context, sight=lambda spots: classify(images, facade.to_local(spots)))
    patch = method.fill(cloud, options, context)
    patch = patch.select(
        permitted(patch.xyz, site.facades, index, wall, site.earlier, cloud.spacing, context)
    )
    patch = group_into_holes(patch, cloud.spacing, on_wall=True)
    patch = replace(patch, facade=np.full(len(patch), index, np.int16))
    return patch.moved_to(site.frame.to_world(facade.to_local(patch.xyz)))


def _fill_object(site: Site, method: Method, options: Options, context: Context) -> Patch:
    from scanmend.core.nearness import touching
    from scanmend.core.site.sight import classify, trustworthy

    cloud = site.cloud
    if images := trustworthy(site.images, cloud.xyz, np.arange(len(cloud))):
        context = replace(context, sight=lambda spots: classify(images, spots))
    patch = method.fill(cloud, options, context)
    allowed = context.allows(patch.xyz) & ~touching(patch.xyz, site.earlier, cloud.spacing)
    patch = group_into_holes(patch.select(allowed), cloud.spacing, on_wall=False)
    return patch.moved_to(site.frame.to_world(patch.xyz))


def _cloud_of(wall: "Wall", whole: Cloud) -> Cloud:
    if len(wall.rows) == len(whole):
        return whole.moved_to(wall.xyz)
    colour, intensity = (
        None if values is None else values.take(wall.rows, 0)
        for values in (whole.colour, whole.intensity)
    )
    return Cloud(wall.xyz, colour, intensity)


def _titled(progress: Progress, title: str) -> Progress:
    return lambda fraction, message: progress(fraction, title)


def _device_for(method: Method, wanted: str) -> str:
    if method.library != "torch":
        return "cpu"
    from scanmend.core.nets.device import choose_device

    return choose_device(wanted).type
