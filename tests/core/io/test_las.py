import struct
from dataclasses import replace

import laspy
import numpy as np
import pytest
from laspy.vlrs.known import GeoKeyDirectoryVlr, GeoKeyEntryStruct, WktCoordinateSystemVlr
from laspy.vlrs.vlrlist import VLRList
from pyproj import CRS

from scanmend.core.errors import WriteError
from scanmend.core.io import read, write
from scanmend.core.patch import Patch

US_FOOT = pytest.approx(1200 / 3937, rel=1e-9)


def random_las(point_format=3, records=(), extras=()):
    header = laspy.LasHeader(
        point_format=point_format, version="1.2" if point_format < 4 else "1.4"
    )
    header.scales, header.offsets = np.array([0.0025, 0.0025, 0.01]), np.array([691e3, 5336e3, 0])
    header.vlrs.extend(records)
    header.add_extra_dims(list(extras))
    las = laspy.LasData(header, laspy.ScaleAwarePointRecord.zeros(300, header=header))
    random = np.random.default_rng(point_format)
    for name in las.points.array.dtype.names:
        column = las.points.array[name]
        column[:] = random.integers(120, size=column.shape)
    return las


def geo_keys(**keys):
    record = GeoKeyDirectoryVlr()
    record.geo_keys = [GeoKeyEntryStruct(int(name[1:]), 0, 1, code) for name, code in keys.items()]
    record.geo_keys_header.number_of_keys = len(keys)
    return record


@pytest.mark.parametrize("suffix", ["las", "laz"])
@pytest.mark.parametrize("point_format", [0, 1, 2, 3, 5, 6, 7, 8, 10])
def test_records_scale_and_header_survive(tmp_path, point_format, suffix):
    extras = [
        laspy.ExtraBytesParams("triple", "3i2"),
        laspy.ExtraBytesParams("range", "u2", scales=np.array([0.01]), offsets=np.array([5.0])),
    ]
    source = random_las(point_format, [laspy.VLR("Vendor", 7, "notes", b"kept")], extras)
    if point_format == 10:
        source.scanner_channel = np.full(300, 2)
    if point_format > 3:
        source.evlrs = VLRList([laspy.VLR("Vendor", 8, "more", b"kept too")])
    source.write(tmp_path / "in.las")
    scan = read(tmp_path / "in.las")
    assert write(tmp_path / f"out.{suffix}", scan, Patch.of(scan.xyz[:4] + 0.1, 0.5)) == []
    out = laspy.read(tmp_path / f"out.{suffix}")
    for name in source.points.array.dtype.names:
        assert np.array_equal(out.points.array[name][:300], source.points.array[name]), name
    assert out.header.scales.tolist() == [0.0025, 0.0025, 0.01]
    assert out.header.version == source.header.version
    assert out.header.are_points_compressed == (suffix == "laz")
    assert out.header.vlrs.get_by_id("Vendor")[0].record_data == b"kept"
    assert point_format < 4 or out.evlrs[0].record_data == b"kept too"
    assert np.array(out.synthetic)[300:].tolist() == [1] * 4
    assert np.array(out.return_number)[300:].tolist() == [1] * 4


def test_waveforms_of_several_channels_are_kept_or_refused(tmp_path):
    source = random_las(10)
    source.write(tmp_path / "in.las")
    scan = read(tmp_path / "in.las")
    write(tmp_path / "out.las", scan)
    assert np.array_equal(laspy.read(tmp_path / "out.las").points.array, source.points.array)
    with pytest.raises(WriteError, match=r"write \.las"):
        write(tmp_path / "out.laz", scan)


@pytest.mark.parametrize(
    ("record", "unit", "height_unit", "degrees"),
    [
        (geo_keys(k1024=1, k3072=25832), 1, None, False),
        (geo_keys(k1024=1, k3072=2994), 0.3048, None, False),
        (geo_keys(k1024=1, k3072=26917, k3076=9003), US_FOOT, None, False),
        (geo_keys(k1024=1, k3072=26917, k4096=5703, k4099=9003), 1, US_FOOT, False),
        (geo_keys(k1024=1, k2048=4269, k3072=32767, k3076=9002), 0.3048, None, False),
        (WktCoordinateSystemVlr(CRS("EPSG:2263+5703").to_wkt()), US_FOOT, 1, False),
        (WktCoordinateSystemVlr("''"), None, None, False),
        (geo_keys(k1024=2, k2048=4326), None, None, True),
    ],
)
def test_units_come_from_the_crs_and_reach_other_formats(
    tmp_path, record, unit, height_unit, degrees
):
    las = random_las(records=[record])
    las.header.offsets = las.points.offsets = np.zeros(3)
    las.write(tmp_path / "in.las")
    scan = read(tmp_path / "in.las")
    for name in ("out.ply", "out.e57", "out.las"):
        assert (scan.unit, scan.height_unit, scan.degrees) == (unit, height_unit, degrees)
        write(tmp_path / name, scan)
        scan = read(tmp_path / name)
    assert (scan.unit, scan.height_unit, scan.degrees) == (unit, height_unit, degrees)


def test_the_crs_outranks_a_given_unit(tmp_path):
    random_las(records=[geo_keys(k1024=1, k3072=2994)]).write(tmp_path / "a.las")
    scan = read(tmp_path / "a.las", unit="mm")
    assert scan.unit == 0.3048 and "foot" in scan.notes[0]


def test_a_new_file_fills_the_standard_fields(tmp_path, wall):
    fields = wall.fields | {
        "intensity": np.linspace(0, 1, 500),
        "scalar_Classification": np.full(500, 6.0),
    }
    write(tmp_path / "a.laz", replace(wall, fields=fields, crs=CRS(25832).to_wkt()))
    las = laspy.read(tmp_path / "a.laz")
    assert las.header.scales.tolist() == [0.0001] * 3
    assert las.header.parse_crs().to_epsg() == 25832
    assert np.array_equal(las.red, wall.fields["red"].astype(int) * 257)
    assert las.intensity[[0, -1]].tolist() == [0, 65535]
    assert np.array_equal(las.intensity_original, fields["intensity"])
    assert set(las.classification) == {6}


def test_a_stray_point_costs_no_more_than_a_millimetre_or_is_refused(tmp_path, wall):
    wall.xyz[0, 0] += 3e6
    notes = write(tmp_path / "a.las", wall)
    assert np.abs(read(tmp_path / "a.las").xyz - wall.xyz).max() <= 0.000501
    assert any("rounded to 0.001" in note for note in notes)
    with pytest.raises(WriteError, match="write PLY or E57"):
        write(tmp_path / "b.las", replace(wall, xyz=wall.xyz * 10))


def test_copc_is_written_as_plain_laz(tmp_path, saved):
    random_las(6, [laspy.VLR("xxxx", 1, "", bytes(160))]).write(tmp_path / "a.laz")
    scan = read(saved("a.copc.laz", (tmp_path / "a.laz").read_bytes().replace(b"xxxx", b"copc", 1)))
    write(tmp_path / "b.laz", scan)
    out = laspy.read(tmp_path / "b.laz")
    assert len(out.points) == 300 and not out.header.vlrs.get_by_id("copc")


@pytest.mark.parametrize("suffix", ["las", "laz"])
def test_damage_is_refused(tmp_path, refusal, suffix):
    name = f"a.{suffix}"
    random_las().write(tmp_path / name)
    whole = (tmp_path / name).read_bytes()
    assert "cut short" in refusal(name, whole[:-200])
    assert "damaged" in refusal(name, whole[:100] + b"\xff" * 4 + whole[104:])
    assert refusal(name, whole[:107] + struct.pack("<I", 5000) + whole[111:])
    assert "not a LAS file" in refusal(name, "1 2 3\n")
