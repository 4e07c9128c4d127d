"""A mesh as points: its vertices, then samples of the faces that they leave bare."""

from dataclasses import replace

import numpy as np

from scanmend.core.io.fields import cast, find_colour
from scanmend.core.scan import Scan

FEWEST_SAMPLES = 100_000
"""A coarse mesh is sampled about as densely as this many points would cover it."""

_BLOCK = 1 << 18


def with_surface(
    scan: Scan,
    triangles: np.ndarray,
    vertices: np.ndarray | slice = slice(None),
    smooth: tuple[str, ...] = (),
) -> Scan:
    """The scan's rows `vertices`, then samples of its (T, 3) triangles.

    A large face would look like a hole otherwise. Colour and the `smooth` fields are interpolated;
    other fields come from the nearest corner.
    """
    kept = scan.xyz[vertices]
    areas = np.concatenate(
        [_areas(scan.xyz[triangles[at : at + _BLOCK]]) for at in range(0, len(triangles), _BLOCK)]
    )
    # A triangle of an ordinary mesh has half a vertex to itself, and needs no more.
    share = areas / (areas.sum() or 1) * max(FEWEST_SAMPLES, len(kept))
    corners = np.repeat(triangles, np.where(share >= 2, share, 0).astype(np.int64), axis=0)
    weights = np.random.default_rng(0).dirichlet(np.ones(3), len(corners))
    nearest = corners[np.arange(len(corners)), weights.argmax(1)]

    def between(values: np.ndarray) -> np.ndarray:
        # From the first corner, so that samples of a level face are exactly level.
        first = values[corners[:, 0]].astype(np.float64)
        return first + sum(weights[:, k] * (values[corners[:, k]] - first) for k in (1, 2))

    smooth += find_colour(scan.fields) or ()
    fields = {
        name: np.append(
            values[vertices],
            cast(between(values), values.dtype) if name in smooth else values[nearest],
        )
        for name, values in scan.fields.items()
    }
    samples = np.column_stack([between(axis) for axis in scan.xyz.T])
    note = f"it is a mesh, read as its {len(kept):,} vertices"
    if len(samples):
        note += f" and {len(samples):,} points on its faces"
    index = scan.station_index
    return replace(
        scan,
        xyz=np.vstack([kept, samples]),
        fields=fields,
        station_index=None if index is None else np.append(index[vertices], index[nearest]),
        notes=(*scan.notes, note),
    )


def _areas(corners: np.ndarray) -> np.ndarray:
    sides = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    return np.nan_to_num(np.linalg.norm(sides, axis=1), posinf=0)
