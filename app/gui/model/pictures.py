"""Choosing, off the window's thread, what each view draws: never more than a point a pixel."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from scanmend.app.gui.model import inks, surfaces
from scanmend.app.gui.model.camera import Camera
from scanmend.app.gui.model.scene import Scene
from scanmend.core.progress import Progress
from scanmend.core.raster import ImageGrid
from scanmend.core.review.blocks import Front, Project, draw, grid_between
from scanmend.core.review.measure import Profile, cut

_POINTS_PER_PIXEL = 12
_OVERLAP = 0.7
"""At the usual point size of 2, dots are 1.4 spacings wide."""
_SMALLEST_OUTLINED = 150
"""Square pixels of the screen. Outlining every pinhole would hide the wall."""


@dataclass(frozen=True, eq=False)
class Picture:
    scene: Scene
    front: Front
    camera: Camera | None
    """None in the orthographic panel."""
    measured: Front
    """The measured points alone, which the next picture reuses if only the repair changes."""


@dataclass(frozen=True, eq=False)
class Dots:
    xyz: np.ndarray
    colours: np.ndarray


@dataclass(frozen=True)
class Lens:
    """How a 3D view draws its scene. Sizes are in pixels."""

    camera: Camera
    size: tuple[int, int]
    point_size: float
    lighting: bool

    def dot(self, scene: Scene, depth: np.ndarray, share: float = 1.0) -> np.ndarray:
        """The size at which that share of the points, that far away, close up into a surface."""
        apart = scene.work.prepared.spacing / float(np.sqrt(share))
        pixels = apart * self.camera.magnification(depth, self.size[1])
        return np.maximum(pixels * _OVERLAP, 0.7) * self.point_size


def overview(scene: Scene, budget: int, *, progress: Progress) -> tuple[Dots, float]:
    """A random `budget` of the points, to orbit with, and the share of them that it is."""
    layers = scene.layers()
    share = min(1.0, budget / max(1, sum(len(layer.blocks) for layer in layers)))
    xyz, colours = [np.empty((0, 3), np.float32)], [np.empty((0, 3), np.uint8)]
    for layer in layers:
        progress(0.0, "Drawing")
        rows = np.sort(layer.blocks.sample[: int(np.ceil(share * len(layer.blocks)))])
        points = layer.blocks.cloud.xyz[rows]
        kept = scene.keep(layer)(rows, points)
        xyz.append(points[kept])
        colours.append(scene.colours(layer, rows[kept]))
        _tint(colours[-1], scene.is_selected(layer, rows[kept]))
    return Dots(np.concatenate(xyz), np.concatenate(colours)), share


def perspective(
    scene: Scene, lens: Lens, budget: int, last: Picture | None, *, progress: Progress
) -> tuple[Picture, np.ndarray, Dots]:
    """All that the lens sees as an RGBA image, and `budget` of those points to orbit with."""
    camera, (width, height) = lens.camera, lens.size
    grid = ImageGrid(-width / 2, height / 2, 1.0, height, width)
    picture = _picture(scene, grid, camera, partial(camera.project, height=height), last, progress)
    depth = np.where(picture.front.layer >= 0, picture.front.depth, np.float32(camera.distance))
    front = surfaces.closed(surfaces.as_dots(picture.front, lens.dot(scene, depth)))
    progress(0.0, "Drawing")
    colours, _, selected = _paint(scene, front)
    _tint(colours, selected)
    row, column = np.nonzero(front.layer >= 0)
    some = np.random.default_rng(0).integers(len(row), size=budget) if len(row) else row
    seen = grid.centres(row[some], column[some])
    seen[:, 1] = front.depth[row[some], column[some]]
    dots = Dots(camera.unproject(seen, height).astype(np.float32), colours[row[some], column[some]])
    light = None
    if lens.lighting:
        reach = int(np.clip(lens.dot(scene, np.array(camera.distance)), 2, 6))
        depth = np.where(front.layer >= 0, front.depth, np.float32(np.nan))
        light = surfaces.light(camera.depth_in_pixels(depth, height), reach)
    return replace(picture, front=front), _image(colours, front, light), dots


def orthographic(
    scene: Scene,
    grid: ImageGrid,
    zoom: int,
    outlines: bool,
    last: Picture | None,
    *,
    progress: Progress,
) -> tuple[Picture, np.ndarray]:
    """The sheet over `grid` as an RGBA image, with `zoom` pixels to each of the grid's."""
    import cv2

    picture = _picture(scene, grid, None, scene.on_sheet, last, progress)
    in_plan = scene.work.facades and not scene.wall
    front = picture.front if in_plan else surfaces.closed(picture.front)
    colours, added, selected = _paint(scene, front)
    _tint(colours, selected)
    light = None
    if scene.colouring not in ("colour", "deviation", "error", "confidence") and not in_plan:
        light = surfaces.light(np.where(front.layer >= 0, front.depth / grid.pixel, np.nan), 1)
    image = _image(colours, front, light).repeat(zoom, 0).repeat(zoom, 1)
    for mask, ink in ((added & outlines, inks.ADDED), (selected, inks.SELECTED)):
        if mask.any():
            # Foliage lets single beams through, and tracing each would be a scribble.
            smooth = cv2.morphologyEx(
                mask.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)
            )
            enlarged = smooth.repeat(zoom, 0).repeat(zoom, 1)
            rings = cv2.findContours(enlarged, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
            large = [ring for ring in rings if cv2.contourArea(ring) >= _SMALLEST_OUTLINED]
            shown = large or (list(rings) if mask is selected else [])
            cv2.polylines(image, shown, True, (*ink, 255))
    return replace(picture, front=front), image


def section(scene: Scene, line: np.ndarray, width: float, *, progress: Progress) -> Profile:
    """The profile along a (2, 2) line on the sheet."""
    low, high = line.min(0) - width, line.max(0) + width
    grid, project = grid_between(low, high, width), scene.on_sheet
    parts = {added: [np.empty((0, 2))] for added in (False, True)}
    for layer in scene.layers():
        for rows in layer.blocks.batches(layer.blocks.in_view(project, grid)):
            progress(0.0, "Cutting")
            xyz = layer.blocks.cloud.xyz[rows]
            parts[layer.added].append(cut(project(xyz[scene.keep(layer)(rows, xyz)]), line, width))
    length = float(np.linalg.norm(line[1] - line[0]))
    return Profile(length, np.concatenate(parts[False]), np.concatenate(parts[True]))


def _picture(
    scene: Scene,
    grid: ImageGrid,
    camera: Camera | None,
    project: Project,
    last: Picture | None,
    progress: Progress,
) -> Picture:
    def measured_part(scene: Scene) -> tuple[object, ...]:
        return (
            scene.work.prepared,
            scene.wall,
            scene.side,
            scene.show_measured,
            scene.clip,
            scene.bared,
        )

    layers = [(number, each.blocks, scene.keep(each)) for number, each in enumerate(scene.layers())]
    per_pixel = np.inf if camera else _POINTS_PER_PIXEL
    first_added = int(scene.show_measured)
    same_view = last and (last.camera, last.front.grid) == (camera, grid)
    if last and same_view and measured_part(last.scene) == measured_part(scene):
        measured = last.measured
    else:
        measured = Front.empty(grid)
        draw(measured, layers[:first_added], project, progress, per_pixel)
    front = measured.copy()
    draw(front, layers[first_added:], project, progress, per_pixel)
    return Picture(scene, front, camera, measured)


def _paint(scene: Scene, front: Front) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Images of each pixel's colour, of whether it is added, and of whether it is selected."""
    colours = np.zeros((front.row.size, 3), np.uint8)
    added, selected = np.zeros((2, front.row.size), bool)
    for number, layer in enumerate(scene.layers()):
        pixels = np.flatnonzero(front.layer == number)
        rows = front.row.ravel()[pixels]
        colours[pixels] = scene.colours(layer, rows)
        added[pixels], selected[pixels] = layer.added, scene.is_selected(layer, rows)
    shape = front.grid.shape
    return colours.reshape(*shape, 3), added.reshape(shape), selected.reshape(shape)


def _tint(colours: np.ndarray, selected: np.ndarray) -> None:
    colours[selected] = colours[selected] * 0.78 + np.array(inks.SELECTED) * 0.22


def _image(colours: np.ndarray, front: Front, light: np.ndarray | None) -> np.ndarray:
    lit = colours if light is None else (colours * light[..., None]).astype(np.uint8)
    return np.dstack([lit, np.where(front.layer >= 0, np.uint8(255), np.uint8(0))])
