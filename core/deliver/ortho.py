"""Orthoimages of a facade: upright, as seen from outside, and true to scale."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from scanmend.core.atomic import check_destination, replacing
from scanmend.core.deliver.elevation import Elevation
from scanmend.core.errors import WriteError
from scanmend.core.facade.frame import lengths_along
from scanmend.core.patch import Patch
from scanmend.core.progress import Progress, silent
from scanmend.core.raster import ImageGrid, paint
from scanmend.core.repair import Site
from scanmend.core.scan import Scan

LAYERS = ("colour", "intensity", "depth", "mask")
SUFFIXES = (".png", ".tif", ".tiff")
MOST_PIXELS = 200_000_000
_PRINT_SCALE = 100
_LEVELS = 65535


def layers_of(scan: Scan) -> list[str]:
    """The layers that the scan has the values for."""
    lacking = {"colour": scan.colour_fields is None, "intensity": scan.intensity_field is None}
    return [layer for layer in LAYERS if not lacking.get(layer)]


def check_request(path: Path, scan: Scan, layers: Sequence[str]) -> None:
    """Raise `WriteError` now for what `write_orthoimages` would refuse whatever the wall."""
    if path.suffix.lower() not in SUFFIXES:
        raise WriteError(f"{path}: an orthoimage is a PNG or a TIFF; end its name in .png or .tif")
    for layer in layers:
        if layer not in layers_of(scan):
            raise WriteError(
                f"{scan.name}: it has no {layer}; choose from {', '.join(layers_of(scan))}"
            )
    check_destination(path, [scan.source])


def write_orthoimages(
    path: Path,
    scan: Scan,
    site: Site,
    facade: int,
    added: Patch | None = None,
    pixel: float | None = None,
    layers: Sequence[str] = (),
    *,
    progress: Progress = silent,
) -> list[Path]:
    """Write one facade's images and their placement in the world. Returns the files.

    The first layer goes to `path`, `wall.png` say; the others to `wall.depth.png` and the like,
    and the placement to `wall.png.json`. The default is every layer that the scan has, with
    pixels of its point spacing. The mask is always written if a point was added.
    `added` is in the scan's coordinates, and `pixel` in metres.
    """
    check_request(path, scan, layers)
    progress(0.0, "Projecting the wall")
    elevation = Elevation.of(scan, site, facade, added)
    if not elevation.measured:
        raise WriteError(f"{path}: facade {facade + 1} holds no points; check its extent and depth")
    marked = ["mask"] if len(elevation.points) > elevation.measured else []
    layers = list(dict.fromkeys([*(layers or layers_of(scan)), *marked]))
    wall = site.facades[facade]
    pixel = pixel or float(f"{elevation.spacing:.2g}")
    grid = ImageGrid.covering(0, wall.bottom, wall.width, wall.top, pixel)
    if grid.rows * grid.columns > MOST_PIXELS:
        finest = 1.05 * np.sqrt(wall.area / MOST_PIXELS)
        raise WriteError(
            f"{path}: it would be {grid.columns:,} × {grid.rows:,} pixels; "
            f"choose a pixel of {finest:.2g} m or more"
        )
    owners = elevation.owners(grid)

    paths = [path, *(path.with_suffix(f".{layer}{path.suffix}") for layer in layers[1:])]
    placement: dict[str, Any] = _placement(scan, site, facade, grid) | {"layers": {}}
    sidecar = path.with_name(f"{path.name}.json")
    dots_per_inch = (0.0254 * _PRINT_SCALE / pixel,) * 2
    # No file is replaced until all are written, so that the set never mixes two exports.
    with ExitStack() as files:
        for number, (layer, target) in enumerate(zip(layers, paths, strict=True)):
            progress((number + 1) / (len(layers) + 1), f"Writing {target.name}")
            pixels, meaning = _layer(layer, elevation, owners)
            Image.fromarray(pixels).save(
                files.enter_context(replacing(target, [scan.source])),
                dpi=dots_per_inch,
                compression="tiff_adobe_deflate",
                compress_level=3,
            )
            placement["layers"][layer] = {"file": target.name, **meaning}
        text = json.dumps(placement, indent=2)
        files.enter_context(replacing(sidecar, [scan.source])).write_text(text, "utf-8")
    return [*paths, sidecar]


def _layer(
    name: str, elevation: Elevation, owners: np.ndarray
) -> tuple[np.ndarray, dict[str, Any]]:
    points = elevation.points
    if name == "mask":
        return (owners >= elevation.measured) * np.uint8(255), {"added": 255}
    if name == "colour":
        assert points.colour is not None
        return paint(owners, np.insert(points.colour, 3, 255, axis=1), 0), {}
    values = points.xyz[:, 1] if name == "depth" else points.intensity
    assert values is not None
    values = np.nan_to_num(values.astype(np.float64))
    # Levels run from 1, since 0 is a pixel with no point. On a depth image, near is bright.
    first, last = (values.max(), values.min()) if name == "depth" else (values.min(), values.max())
    step = float(last - first) / (_LEVELS - 1) or 1.0
    levels = np.rint((values - first) / step + 1).astype(np.uint16)
    return paint(owners, levels, 0), {"offset": float(first) - step, "step": step, "empty": 0}


def _placement(scan: Scan, site: Site, facade: int, grid: ImageGrid) -> dict[str, Any]:
    wall = site.facades[facade]

    def world(column: float, row: float, depth: float = 0.0) -> list[float]:
        spot = np.array([[grid.left + column * grid.pixel, depth, grid.top - row * grid.pixel]])
        return site.frame.to_world(wall.to_local(spot))[0].tolist()

    placement = {
        "source": scan.name,
        "facade": facade + 1,
        "width": grid.columns,
        "height": grid.rows,
        "pixel_size_m": grid.pixel,
        "corners": {
            "top_left": world(0, 0),
            "top_right": world(grid.columns, 0),
            "bottom_right": world(grid.columns, grid.rows),
            "bottom_left": world(0, grid.rows),
        },
        "metres_per_unit": site.frame.unit,
        "crs": scan.crs,
    }

    def inward(column: float) -> list[float]:
        return np.subtract(world(column, 0, 1.0), world(column, 0)).tolist()

    if not wall.curved:
        return placement | {"depth_axis": inward(0)}
    columns = [*(lengths_along(np.array(wall.footprint))[:-1] / grid.pixel).tolist(), grid.columns]
    return placement | {
        "top_edge": [{"column": c, "point": world(c, 0), "depth_axis": inward(c)} for c in columns]
    }
