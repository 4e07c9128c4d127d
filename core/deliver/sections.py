"""The report's section on one facade, or on the object: its pictures and its holes."""

from dataclasses import dataclass, replace

import numpy as np

from scanmend.core.compare.trials import in_frame_of
from scanmend.core.deliver.elevation import Elevation
from scanmend.core.deliver.html import Markup, table, tag
from scanmend.core.deliver.pictures import Pictures, data_url, draw_object, draw_wall
from scanmend.core.holes import Hole, list_holes
from scanmend.core.patch import Patch, Source
from scanmend.core.repair import Site
from scanmend.core.scan import Scan
from scanmend.core.units import round_step
from scanmend.core.voxels import one_per_voxel

_LISTED_HOLES = 10
_LABEL_ROOM = 0.06
_TALLEST_PICTURE = 34
"""In rem."""
_SOURCES = {
    Source.GENERATED: "Predicted",
    Source.REPEATED: "Copied from a repeat",
    Source.MIRRORED: "Mirrored",
    Source.CONTINUED: "Continued from its rim",
    Source.CLONED: "Cloned by the surveyor",
}


@dataclass(frozen=True)
class Section:
    html: Markup
    measured_area: float
    added_area: float
    holes: int


def area_text(area: float) -> str:
    return f"{area:,.1f} m²" if area >= 1 else f"{area:.2g} m²"


def section(scan: Scan, site: Site, facade: int, added: Patch) -> Section | None:
    """None for a facade with no points. `facade` is -1 for the object."""
    elevation = Elevation.of(scan, site, facade, added)
    if not elevation.measured:
        return None
    rows, points = in_frame_of(site, facade, added)
    own = added.select(rows)
    holes = sorted(list_holes(own), key=lambda hole: -hole.area)
    middles = _middles(own)
    if facade >= 0:
        wall, pictures = site.facades[facade], draw_wall(elevation)
        title, shape = f"Facade {facade + 1}", ", curved and shown unrolled" * wall.curved
        size = f"{wall.width:.1f} m wide and {wall.top - wall.bottom:.1f} m high{shape}. "
        pins = {hole.id: points.xyz[middles[hole.id]] for hole in holes[:_LISTED_HOLES]}
        views = [_figures(pictures, pins)]
        measured_area = pictures.measured_pixels * pictures.grid.pixel**2
    else:
        title, size, views = "Object", "", _object_views(elevation)
        cell = 1.5 * elevation.spacing  # as a hole's area is counted
        measured_area = len(one_per_voxel(site.cloud.xyz, cell)) * cell**2
    added_area = float(own.area.sum())
    summary = f"{size}{area_text(measured_area)} measured, {area_text(added_area)} added."
    html = tag(
        "section",
        tag("h2", title),
        tag("p", summary, class_="soft"),
        *views,
        *_hole_tables(holes, {number: own.xyz[row] for number, row in middles.items()}),
    )
    return Section(html, measured_area, added_area, len(holes))


def _object_views(elevation: Elevation) -> list[Markup]:
    views = []
    for name, axes in (("Front", (0, 1, 2)), ("Side", (1, 0, 2)), ("Top", (0, 2, 1))):
        # Swapping two axes mirrors, so the depth axis is reversed with them.
        xyz = elevation.points.xyz[:, axes] * (1, 1 if name == "Front" else -1, 1)
        turned = replace(elevation, points=elevation.points.moved_to(xyz))
        views += [tag("h3", name), _figures(draw_object(turned), {}, across=3)]
    return views


def _middles(patch: Patch) -> dict[int, int]:
    """For each hole, the row of its point nearest its centre, which a ring does not contain."""
    if not len(patch):
        return {}
    ids, hole, counts = np.unique(patch.hole_id, return_inverse=True, return_counts=True)
    centres = np.column_stack([np.bincount(hole, axis) / counts for axis in patch.xyz.T])
    order = np.lexsort((np.linalg.norm(patch.xyz - centres[hole], axis=1), hole))
    return dict(zip(ids.tolist(), order[counts.cumsum() - counts].tolist(), strict=True))


def _figures(
    pictures: Pictures, labels: dict[int, np.ndarray], across: int | None = None
) -> Markup:
    grid = pictures.grid
    width, height = grid.columns * grid.pixel, grid.rows * grid.pixel
    across = across or (3 if width < 0.6 * height else 2 if width < 2.5 * height else 1)
    pins = [
        tag(
            "span",
            number,
            style=f"left:{(x - grid.left) / width:.1%};top:{(grid.top - z) / height:.1%}",
        )
        for number, (x, _, z) in _clear_of_each_other(labels, max(width, height)).items()
    ]
    length = round_step(width / 3.99)
    scale = tag("div", f"{length:g} m", class_="scale", style=f"width:{length / width:.2%}")

    def figure(caption: str, image: np.ndarray, *over: Markup, whole: bool = False) -> Markup:
        frame = tag("div", tag("img", src=data_url(image), alt=caption), *over, class_="frame")
        style = f"max-width:{max(_TALLEST_PICTURE * width / height, 6):.1f}rem"
        return tag(
            "figure", tag("figcaption", caption), frame, scale, style=style, class_="whole" * whole
        )

    return tag(
        "div",
        figure("Before", pictures.before),
        figure("After", pictures.after),
        figure("Added surface in orange", pictures.marked, *pins, whole=across == 2),
        class_="pictures",
        style=f"--across:{across}",
    )


def _clear_of_each_other(labels: dict[int, np.ndarray], size: float) -> dict[int, np.ndarray]:
    """Without the labels that would cover an earlier one, in a picture `size` metres long."""
    kept: dict[int, np.ndarray] = {}
    for number, place in labels.items():
        if all(np.hypot(*(place - other)[::2]) > _LABEL_ROOM * size for other in kept.values()):
            kept[number] = place
    return kept


def _hole_tables(holes: list[Hole], places: dict[int, np.ndarray]) -> list[Markup]:
    if not holes:
        return [tag("p", "Nothing was added here.")]
    headings = ("Hole", "Area", "Points", "Confidence", "Source", "X", "Y", "Z")
    rows = [
        (
            hole.id,
            area_text(hole.area),
            f"{hole.points:,}",
            f"{hole.confidence:.0%}",
            _SOURCES[hole.source],
            *(f"{value:.2f}" for value in places[hole.id]),
        )
        for hole in holes
    ]
    parts = [tag("h3", "Holes filled"), table(headings, rows[:_LISTED_HOLES])]
    if rest := holes[_LISTED_HOLES:]:
        summary = f"{len(rest):,} smaller, {area_text(sum(hole.area for hole in rest))} in all"
        parts.append(tag("details", tag("summary", summary), table(headings, rows[_LISTED_HOLES:])))
    return parts
