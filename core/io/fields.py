"""What a field's name says about it."""

import re
from collections.abc import Container, Iterable

import numpy as np

from scanmend.core.scan import CONFIDENCE, HOLE_ID, SYNTHETIC

MARKS = (SYNTHETIC, CONFIDENCE, HOLE_ID)
CHANNELS = ("red", "green", "blue")
STATION = "scalar_station"

_COLOURS = (
    CHANNELS,
    ("r", "g", "b"),
    ("diffusered", "diffusegreen", "diffuseblue"),
    ("colorred", "colorgreen", "colorblue"),
    ("rf", "gf", "bf"),
)
_INTENSITIES = ("intensity", "i", "reflectance", "reflectivity", "amplitude")


def key(name: str) -> str:
    """A name without case, punctuation or CloudCompare's prefix: "scalar_GpsTime" is "gpstime"."""
    return re.sub(r"^(scalar_)+|[\W_]", "", name.lower())


def find(names: Iterable[str], *choices: tuple[str, ...]) -> tuple[str, ...] | None:
    """The names that match the first of `choices` whose keys are all present."""
    by_key = {key(name): name for name in reversed(list(names))}
    present = (keys for keys in choices if all(each in by_key for each in keys))
    return next((tuple(by_key[each] for each in keys) for keys in present), None)


def find_colour(fields: dict[str, np.ndarray]) -> tuple[str, str, str] | None:
    """The colour fields, unless all are zero: formats with fixed records leave them so."""
    names = find(fields, *_COLOURS)
    if names is None or not any(fields[name].any() for name in names):
        return None
    return names[0], names[1], names[2]


def find_intensity(fields: dict[str, np.ndarray]) -> str | None:
    found = (find(fields, (each,)) for each in _INTENSITIES)
    return next((names[0] for names in found if names and fields[names[0]].any()), None)


def full_scale(channels: list[np.ndarray]) -> float:
    """By the values, not the type: 16-bit fields often hold 8-bit colour."""
    if all(channel.dtype.itemsize == 1 for channel in channels):
        return 255.0
    peak = max(float(np.fmax.reduce(channel)) for channel in channels)
    if peak <= 1 and channels[0].dtype.kind == "f":
        return 1.0
    return 65535.0 if peak > 255 else 255.0


def unused(name: str, taken: Container[str], longest: int = 200) -> str:
    """`name` within `longest` bytes, with a number after it if it is taken."""
    number, ending = 1, ""
    while True:
        stem = name.encode()[: longest - len(ending)].decode(errors="ignore")
        if stem + ending not in taken:
            return stem + ending
        number += 1
        ending = f"_{number}"


def holds(dtype: np.dtype | type, values: np.ndarray) -> bool:
    """Whether the type keeps every one of the values exactly."""
    if values.dtype == dtype:
        return True
    if values.dtype.kind in "iu" and np.dtype(dtype).kind in "iu" and len(values):
        return bool(np.iinfo(dtype).min <= values.min() and values.max() <= np.iinfo(dtype).max)
    with np.errstate(invalid="ignore", over="ignore"):
        cast = values.astype(dtype)
        same_sign = np.array_equal(cast < 0, values < 0)
        return same_sign and np.array_equal(cast.astype(values.dtype), values, equal_nan=True)


def cast(values: np.ndarray, dtype: np.dtype | type) -> np.ndarray:
    """The nearest values that the type holds."""
    if np.dtype(dtype).kind == "f":
        return values.astype(dtype)
    limits = np.iinfo(dtype)
    return np.clip(np.rint(np.nan_to_num(values)), limits.min, limits.max).astype(dtype)
