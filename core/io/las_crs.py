"""The CRS and units in a LAS file's records.

laspy's `parse_crs` ignores the unit and height keys, and takes a custom projection for degrees.
"""

from dataclasses import replace
from typing import Any

from scanmend.core.scan import Scan

_MODEL, _GEOGRAPHIC, _PROJECTED, _UNIT, _VERTICAL, _HEIGHT_UNIT = 1024, 2048, 3072, 3076, 4096, 4099
_GEOGRAPHIC_MODEL = 2
_WKT_RECORD = 2112


def with_crs(scan: Scan, header: Any) -> Scan:
    records = [*header.vlrs, *(header.evlrs or ())]
    texts = [
        record.record_data_bytes().decode(errors="replace").strip("\0 \r\n'\"")
        for record in sorted(records, key=lambda record: record.user_id)
        if record.record_id == _WKT_RECORD and record.user_id in ("LASF_Projection", "liblas")
    ]
    wkt = next((text for text in texts if "[" in text), None)
    keys = {
        key.id: key.value_offset
        for record in records
        for key in getattr(record, "geo_keys", ())
        if key.tiff_tag_location == 0 and key.id
    }
    if not keys or (wkt and header.global_encoding.wkt):
        return replace(scan, crs=wkt)
    crs, unit, height_unit = _from_keys(keys)
    degrees = keys.get(_MODEL) == _GEOGRAPHIC_MODEL
    scan = replace(scan, crs=crs or wkt, unit=unit, height_unit=height_unit, degrees=degrees)
    if scan.crs is None and keys.get(_PROJECTED):
        note = "its CRS is a custom GeoTIFF definition, which only LAS and LAZ exports keep"
        return replace(scan, notes=(*scan.notes, note))
    return scan


def _from_keys(keys: dict[int, int]) -> tuple[str | None, float | None, float | None]:
    from pyproj.crs import CompoundCRS
    from pyproj.database import get_units_map

    from scanmend.core.io.crs import in_unit, parse

    units = {int(unit.code): unit for unit in get_units_map("EPSG", "linear").values()}
    unit, height_unit = (units.get(keys.get(each, 0)) for each in (_UNIT, _HEIGHT_UNIT))
    geographic = keys.get(_MODEL) == _GEOGRAPHIC_MODEL or not keys.keys() & {_MODEL, _PROJECTED}
    code = keys.get(_GEOGRAPHIC if geographic else _PROJECTED)
    crs, vertical = (
        parse(f"EPSG:{each}") if each else None for each in (code, keys.get(_VERTICAL))
    )
    # Files in feet often name the metric twin of their CRS, and give the real unit beside it.
    if crs and unit and crs.is_projected:
        crs = in_unit(crs, unit.name, unit.conv_factor)
    if crs and vertical and vertical.is_vertical and len(crs.axis_info) == 2:
        if height_unit:
            vertical = in_unit(vertical, height_unit.name, height_unit.conv_factor)
        crs = CompoundCRS(f"{crs.name} + {vertical.name}", [crs, vertical])
    return (
        crs.to_wkt() if crs else None,
        unit.conv_factor if unit else None,
        height_unit.conv_factor if height_unit else None,
    )
