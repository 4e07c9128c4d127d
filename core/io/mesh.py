"""Reading OBJ, STL and OFF meshes."""

import warnings
from dataclasses import replace
from mmap import ACCESS_READ, mmap
from typing import Any

import numpy as np
import trimesh

from scanmend.core.io.fields import CHANNELS
from scanmend.core.io.request import Request
from scanmend.core.io.surface import with_surface
from scanmend.core.scan import Scan

_MEMORY_PER_BYTE = 12
"""What trimesh needs while it parses, for each byte of the file."""


def read(request: Request) -> Scan:
    kind = request.path.suffix.lower()[1:]
    request.reserve(request.size // 50, 50 * _MEMORY_PER_BYTE)
    if kind == "stl":
        _check_stl_length(request)
    with request.parsing(kind.upper()):
        # A vertex on a texture's seam has to be split to get its colours right.
        parts = _load(request, kind, in_order=False) if _has_materials(request) else []
        if not any(map(_texture, parts)):
            parts = _load(request, kind, in_order=True)
        if not parts:
            raise request.no_points()
        starts = np.cumsum([0, *(len(part.vertices) for part in parts)])
        xyz = np.vstack([np.asarray(part.vertices, np.float64) for part in parts])
        faces = [np.reshape(getattr(part, "faces", []), (-1, 3)) for part in parts]
        triangles = np.vstack([a + b for a, b in zip(faces, starts, strict=False)]).astype(int)
        if xyz.shape[1] != 3 or (
            len(triangles) and not 0 <= triangles.min() <= triangles.max() < len(xyz)
        ):
            raise request.error("its faces name vertices that it does not have")
        fields = _appearance(parts)
    scan = Scan(xyz, fields)
    # STL repeats a vertex for every triangle at it, and trimesh for every material and seam.
    distinct = np.sort(np.unique(xyz.view("V24"), return_index=True)[1])
    if len(triangles):
        scan = with_surface(scan, triangles, distinct, smooth=("u", "v"))
    return _textured(scan, parts)


def _load(request: Request, kind: str, in_order: bool) -> list[Any]:
    # trimesh warns of NaNs of its own making when it keeps the order.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        scene = trimesh.load_scene(request.path, kind, process=False, maintain_order=in_order)
    return [each for each in scene.geometry.values() if len(each.vertices)]


def _has_materials(request: Request) -> bool:
    with request.path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as text:
        return text.find(b"mtllib") >= 0


def _check_stl_length(request: Request) -> None:
    """trimesh takes a binary STL of the wrong length for an empty text one."""
    with request.path.open("rb") as file:
        start = file.read(512)
    claimed = int.from_bytes(start[80:84], "little")
    if b"\0" in start and request.size != 84 + 50 * claimed:
        raise request.error(f"it is not STL, or does not hold the {claimed:,} triangles declared")


def _texture(part: Any) -> Any:
    visual = part.visual
    has_image = getattr(visual, "uv", None) is not None and getattr(visual.material, "image", None)
    # A material whose image is missing gets a tiny grey one.
    return visual.material.image if has_image and max(visual.material.image.size) > 2 else None


def _appearance(parts: list[Any]) -> dict[str, np.ndarray]:
    """Vertex colours, and where a part has a texture, what is needed to look it up."""
    colours, places = [], []
    for number, part in enumerate(parts):
        colour, place = (
            np.zeros((len(part.vertices), 3), np.uint8),
            np.full((len(part.vertices), 3), -1.0),
        )
        if _texture(part):
            place[:, :2], place[:, 2] = part.visual.uv, number
        elif part.visual.kind in ("vertex", "face") and len(part.visual.vertex_colors):
            colour[:] = part.visual.vertex_colors[:, :3]
        colours.append(colour)
        places.append(place)
    fields: dict[str, np.ndarray] = {}
    if any(colour.any() for colour in colours) or any(map(_texture, parts)):
        fields.update(zip(CHANNELS, np.vstack(colours).T.copy(), strict=True))
    if any(map(_texture, parts)):
        fields.update(zip(("u", "v", "part"), np.vstack(places).T, strict=True))
    return fields


def _textured(scan: Scan, parts: list[Any]) -> Scan:
    if "part" not in scan.fields:
        return scan
    fields = dict(scan.fields)
    uv, part_of = np.column_stack([fields.pop("u"), fields.pop("v")]), fields.pop("part")
    for number, part in enumerate(parts):
        if image := _texture(part):
            rows = part_of == number
            colours = trimesh.visual.uv_to_color(uv[rows], image)
            for channel, name in enumerate(CHANNELS):
                fields[name][rows] = colours[:, channel]
    return replace(scan, fields=fields)
