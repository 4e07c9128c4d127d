"""Units of length."""

from math import floor, isclose, log10

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "us-ft": 1200 / 3937, "in": 0.0254}
"""Metres per unit, by the name that `--unit` takes."""

UNIT_NAMES = {
    "m": "metre",
    "cm": "centimetre",
    "mm": "millimetre",
    "ft": "foot",
    "us-ft": "US survey foot",
    "in": "inch",
}


def same_unit(first: float, second: float) -> bool:
    # Tight enough to tell the two feet apart, which differ by two parts in a million.
    return isclose(first, second, rel_tol=1e-7)


def unit_name(metres: float) -> str:
    known = (UNIT_NAMES[key] for key, size in UNITS.items() if same_unit(size, metres))
    return next(known, f"{metres:.9g} m")


def round_step(most: float) -> float:
    """The largest of 1, 2, 5, 10 and so on that is no more than `most`."""
    power = 10.0 ** floor(log10(most))
    return max(step * power for step in (1, 2, 5) if step == 1 or step * power <= most)
