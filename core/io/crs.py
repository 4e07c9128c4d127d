"""Coordinate reference systems, which a scan carries as WKT."""

from pyproj import CRS
from pyproj.exceptions import CRSError

from scanmend.core.units import same_unit


def parse(text: str | None) -> CRS | None:
    """None where PROJ does not know the text."""
    try:
        return CRS.from_user_input(text) if text and text.strip() else None
    except CRSError:
        return None


def units_of(wkt: str) -> tuple[float | None, float | None, bool]:
    """Metres per horizontal unit, metres per height unit, and whether X and Y are angles."""
    crs = parse(wkt)
    if crs is None:
        return None, None, False
    heights = [axis.unit_conversion_factor for axis in crs.axis_info if axis.direction == "up"]
    others = [axis.unit_conversion_factor for axis in crs.axis_info if axis.direction != "up"]
    unit = others[0] if others and not crs.is_geographic else None
    return unit, heights[0] if heights else None, crs.is_geographic


def name_of(wkt: str) -> str:
    crs = parse(wkt)
    return crs.name if crs else wkt[:60]


def as_wkt1(wkt: str) -> str:
    """In the dialect that LAS and E57 prescribe, where that can express it."""
    crs = parse(wkt)
    if crs is None or wkt.startswith(("PROJCS", "GEOGCS", "COMPD_CS", "GEOCCS", "LOCAL_CS")):
        return wkt
    try:
        return crs.to_wkt("WKT1_GDAL")
    except CRSError:
        return wkt


def in_unit(crs: CRS, name: str, metres: float) -> CRS:
    """The same CRS with its axes in another unit."""
    if same_unit(crs.axis_info[0].unit_conversion_factor, metres):
        return crs
    definition = crs.to_json_dict()
    if "coordinate_system" not in definition:
        return crs
    definition.pop("id", None)
    definition["name"] += f" ({name})"
    for axis in definition["coordinate_system"]["axis"]:
        axis["unit"] = {"type": "LinearUnit", "name": name, "conversion_factor": metres}
    return CRS.from_json_dict(definition)
