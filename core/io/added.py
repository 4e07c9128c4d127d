"""A value in every field for points that no scanner measured."""

import numpy as np

from scanmend.core.io.fields import STATION, cast, key
from scanmend.core.patch import Patch
from scanmend.core.scan import CONFIDENCE, HOLE_ID, SYNTHETIC, Scan

_FIXED = {
    "synthetic": 1,
    "syntheticflag": 1,
    "returnnumber": 1,
    "numberofreturns": 1,
    "returncount": 1,
    key(STATION): -1,
}
_BORROWED = {
    *("classification", "class", "label", "pointsourceid", "gpstime", "time", "timestamp"),
    *("intensity", "red", "green", "blue", "scannerchannel"),
    *("alpha", "a", "diffusealpha", "nir"),
    *("nx", "ny", "nz", "normalx", "normaly", "normalz", "nornormalx", "nornormaly", "nornormalz"),
}
"""Fields that describe the surface or the survey, where zero would be a wrong value."""
_NEIGHBOUR_POOL = 200_000


def added_fields(scan: Scan, patch: Patch, fields: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The patch's values for each of `fields`, which are the scan's.

    Colour and intensity come from the repair, and `_BORROWED` fields from a measured point
    nearby. The rest record a measurement that was not made, and are zero.
    """
    known: dict[str, np.ndarray] = {
        SYNTHETIC: np.ones(len(patch)),
        CONFIDENCE: patch.confidence,
        # Numbered on from the holes of an earlier repair.
        HOLE_ID: patch.hole_id + np.fmax.reduce(fields[HOLE_ID], initial=0),
    }
    if scan.colour_fields and patch.colour is not None:
        scaled = patch.colour.T * (scan.colour_full_scale / 255)
        for name, whole, values in zip(scan.colour_fields, patch.colour.T, scaled, strict=True):
            known[name] = whole.view(np.int8) if fields[name].dtype == np.int8 else values
    if scan.intensity_field and patch.intensity is not None:
        known[scan.intensity_field] = patch.intensity

    appearance = {*(scan.colour_fields or ()), scan.intensity_field}
    nearest = None
    added = {}
    for name, values in fields.items():
        if name in known:
            added[name] = cast(known[name], values.dtype)
        elif len(scan) and (name in appearance or key(name).removesuffix("original") in _BORROWED):
            if values.min() == values.max():
                added[name] = np.full(len(patch), values[0])
                continue
            nearest = _nearby(scan, patch.xyz) if nearest is None else nearest
            added[name] = values[nearest]
        else:
            fixed = cast(np.array(float(_FIXED.get(key(name), 0))), values.dtype)
            added[name] = np.broadcast_to(fixed, len(patch))
    return added


def _nearby(scan: Scan, xyz: np.ndarray) -> np.ndarray:
    """For each place, a row of the scan close to it: the nearest, in a small scan."""
    from scipy.spatial import cKDTree

    step = -(-len(scan) // _NEIGHBOUR_POOL)
    tree = cKDTree(scan.xyz[::step], balanced_tree=False, compact_nodes=False)
    # An exact search from the middle of a wide hole would visit its whole rim.
    return tree.query(xyz, eps=0.5, workers=-1)[1] * step
