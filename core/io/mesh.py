"""Reading OBJ, STL and OFF meshes."""

from dataclasses import replace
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
        scene = trimesh.load_scene(request.path, kind, process=False)
        parts = [each for each in scene.geometry.values() if len(each.vertices)]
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
    if kind == "stl":
        # STL repeats a vertex for every triangle at it.
        xyz, rows = np.unique(xyz, axis=0, return_inverse=True)
        triangles, fields = rows.ravel()[triangles], {}
    scan = Scan(xyz, fields)
    if len(triangles):
        scan = with_surface(scan, triangles, ("u", "v"))
    return _textured(scan, parts)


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
    fields = {}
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
