"""What Scanmend refuses, and why."""

import numpy as np

from scanmend.core.errors import ReadError, RepairError
from scanmend.core.scan import Scan

FEWEST_POINTS = 32
COARSEST_SPACING = 0.5
"""Metres between points beyond which a scan of unknown unit is probably not in metres."""
TALLEST_SCAN = 600.0
SMALLEST_WALL = 1.0

_SAMPLE = 20_000
_ALWAYS_FITS = 64 << 20


class UnitError(RepairError):
    """The scan states no unit, and its size makes metres implausible.

    Ask for one of `units.UNITS`, then go on with `dataclasses.replace(scan, unit=metres)`.
    """


def check_memory(name: str, points: int, bytes_per_point: float) -> None:
    """Refuse, before reading them, points that the free memory cannot hold."""
    needed = points * bytes_per_point
    if needed < _ALWAYS_FITS:
        return
    import psutil

    free = psutil.virtual_memory().available
    if needed > free:
        raise ReadError(
            f"{name}: its {points:,} points need {needed / 1e9:,.1f} GB of memory and "
            f"{free / 1e9:,.1f} GB is free; close other programs or split the file"
        )


def check_repairable(scan: Scan, mode: str = "auto") -> None:
    """Raise `RepairError` if repairing the scan in this mode could only give nonsense.

    Objects are repaired without regard to scale, so any unit will do in "object" mode.
    """
    synthetic = scan.synthetic
    measured = np.flatnonzero(~synthetic) if synthetic.any() else None
    count = len(scan) if measured is None else len(measured)
    if count < FEWEST_POINTS:
        raise RepairError(
            f"{scan.name}: it has {count} measured point{'s' * (count != 1)}, too few to show a "
            f"surface; a repair needs at least {FEWEST_POINTS}"
        )
    rows = (
        np.arange(count)
        if count <= _SAMPLE
        else np.sort(np.random.default_rng(0).integers(count, size=_SAMPLE))
    )
    sample = scan.xyz[rows if measured is None else measured[rows]]
    # Percentiles, so that a stray point kilometres away decides nothing.
    low, high = np.percentile(sample, [1, 99], axis=0, method="nearest")
    body = sample[((sample >= low) & (sample <= high)).all(1)]
    body -= body.mean(0)
    spread = np.linalg.svd(body, compute_uv=False)
    if scan.degrees or _look_like_degrees(low, high):
        raise RepairError(
            f"{scan.name}: its X and Y are degrees of longitude and latitude; "
            "reproject it to a CRS in metres or feet, such as its UTM zone"
        )
    if spread[1] <= 1e-4 * spread[0]:
        raise RepairError(
            f"{scan.name}: its points lie on one line, so there is no surface to repair; "
            "check which columns or fields hold X, Y and Z"
        )
    if scan.unit is None and mode != "object":
        _check_metres(scan, high - low, mode)


def _look_like_degrees(low: np.ndarray, high: np.ndarray) -> bool:
    """Angles beside heights in metres make a needle, far taller than it is wide."""
    size, reach = high - low, np.maximum(np.abs(low[:2]), np.abs(high[:2]))
    in_range = reach.max() <= 360 and reach.min() <= 90
    return bool(in_range and 0 < size[:2].max() < size[2] / 200)


def _check_metres(scan: Scan, size: np.ndarray, mode: str) -> None:
    across, height = size.max(), size["xyz".index(scan.up)]
    if mode == "facade" and across < SMALLEST_WALL:
        finding = f"it would be only {across:.2g} m across"
    elif height > TALLEST_SCAN:
        finding = f"it would be {height:,.0f} m tall"
    elif across > 20 and (spacing := _spacing(scan)) > COARSEST_SPACING:
        finding = f"it would be {across:,.0f} m across with points {spacing:,.1f} m apart"
    else:
        return
    cure = ", or --mode object for a small object" if mode == "auto" else ""
    raise UnitError(
        f"{scan.name}: it states no unit, and in metres {finding}; "
        f"give its unit (--unit mm, cm, in, ft, us-ft or m){cure}"
    )


def _spacing(scan: Scan) -> float:
    from scanmend.core.spacing import typical_spacing

    # On a surface, one point in `step` lies sqrt(step) times as far from its neighbours.
    step = -(-len(scan) // (4 * _SAMPLE))
    starts = np.arange(0, len(scan) - step + 1, step)
    sample = scan.xyz[starts + np.random.default_rng(0).integers(step, size=len(starts))]
    return typical_spacing(sample) / step**0.5
