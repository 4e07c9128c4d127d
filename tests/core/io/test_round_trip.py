"""Seeded property tests: whatever a scan holds comes back from every format that is written."""

from dataclasses import replace

import numpy as np
import pytest
from pyproj import CRS

from scanmend.core.io import FORMATS, read, write
from scanmend.core.patch import Patch
from scanmend.core.scan import CONFIDENCE, HOLE_ID, Scan

SUFFIXES = [suffix for each in FORMATS if each.writable for suffix in each.extensions]
TEXT = next(each for each in FORMATS if each.name == "Text").extensions
CHANNELS = ("red", "green", "blue")


def random_scan(random):
    count = int(random.choice([1, 2, 37, 900]))
    xyz = random.random((count, 3)) * random.choice([1, 60, 900]) + [691234, 5336789, 512]
    xyz = xyz.round(random.choice([2, 4, 12]))
    fields = {}
    for code in random.permutation(["i1", "u1", "i2", "u2", "i4", "u4"])[:3]:
        limits = np.iinfo(code)
        fields[f"scalar_{code}"] = random.integers(limits.min, limits.max, count, code, True)
    for code in ("f4", "f8"):
        fields[f"Größe_{code}"] = (
            random.normal(size=count) * 10.0 ** random.integers(-9, 9)
        ).astype(code)
        fields[f"Größe_{code}"][1::7] = np.nan
    scan = Scan(xyz, fields, up=str(random.choice(["y", "z"])))
    if scale := int(random.choice([0, 255, 65535])):
        for name in CHANNELS:
            fields[name] = random.integers(scale // 2, scale, count, np.min_scalar_type(scale))
        scan = replace(scan, colour_fields=CHANNELS, colour_full_scale=scale)
    if random.random() < 0.6:
        index = random.integers(3, size=count)
        index = np.unique(np.sort(index), return_inverse=True)[1] if count < 99 else index
        scan = replace(
            scan, stations=xyz[0] + random.random((index.max() + 1, 3)), station_index=index
        )
    if random.random() < 0.5:
        return replace(scan, crs=CRS(25832).to_wkt(), unit=1.0)
    return replace(scan, unit=[None, 0.3048, 0.001][random.integers(3)])


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("seed", range(25))
def test_a_random_scan_at_utm_coordinates_comes_back(tmp_path, suffix, seed):
    random = np.random.default_rng(seed)
    scan = random_scan(random)
    count, added = len(scan), int(random.choice([0, 1, 20]))
    patch = Patch.of(scan.xyz[0] + random.random((added, 3)), random.random(added))
    notes = " ".join(write(tmp_path / f"a{suffix}", scan, patch))
    back = read(tmp_path / f"a{suffix}")

    is_las = suffix in (".las", ".laz")
    tolerance = 1e-6 if "rounded" in notes else 2e-9 if is_las else 1e-12 if suffix == ".e57" else 0
    assert np.abs(back.xyz[:count] - scan.xyz).max() <= tolerance
    assert np.abs(back.xyz[count:] - patch.xyz).max(initial=0) <= (0.0005 if is_las else 0)
    assert back.synthetic.tolist() == [False] * count + [True] * added
    assert np.array_equal(back.fields[CONFIDENCE][count:].astype("f4"), patch.confidence)
    assert scan.colour is None or np.array_equal(back.colour[:count], scan.colour)
    for name, values in scan.fields.items():
        if not (name in CHANNELS and "multiplied by 257" in notes):
            kept = back.fields[name][:count]
            assert np.array_equal(kept.astype(values.dtype), values, equal_nan=True), name
            assert suffix in TEXT or kept.dtype == values.dtype
    if suffix in TEXT:
        assert ("CRS" in notes) == bool(scan.crs) and ("unit" in notes) == bool(scan.unit)
        return
    assert (back.unit, back.up) == (scan.unit, scan.up)
    assert (back.crs and CRS(back.crs).to_epsg()) == (scan.crs and 25832)
    assert np.array_equal(back.stations, scan.stations)
    if len(scan.stations):
        assert back.station_index.tolist() == scan.station_index.tolist() + [-1] * added


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_second_repair_still_knows_what_was_measured(tmp_path, wall, suffix):
    patch = replace(Patch.of(wall.xyz[:3] + 0.5, 0.25), hole_id=np.array([1, 1, 2]))
    write(tmp_path / f"a{suffix}", wall, patch)
    once = read(tmp_path / f"a{suffix}")
    write(tmp_path / f"b{suffix}", once, patch)
    twice = read(tmp_path / f"b{suffix}")
    assert list(twice.fields) == list(once.fields)
    assert twice.synthetic.tolist() == [False] * 500 + [True] * 6
    assert twice.fields[HOLE_ID][499:].tolist() == [0, 1, 1, 2, 3, 3, 4]
    write(tmp_path / f"c{suffix}", once, patch, added_only=True)
    assert read(tmp_path / f"c{suffix}").synthetic.tolist() == [True] * 6


@pytest.mark.parametrize("suffix", [".ply", ".las", ".e57", ".csv"])
def test_a_registration_is_recorded_or_named(tmp_path, wall, suffix):
    matrix = tuple(map(tuple, np.random.default_rng(0).random((4, 4)).tolist()))
    moves = (("Église 2.e57", matrix),)
    notes = write(tmp_path / f"a{suffix}", replace(wall, moves=moves))
    kept = read(tmp_path / f"a{suffix}").moves == moves
    assert kept == (suffix != ".csv") == ("registration" not in " ".join(notes))


@pytest.mark.parametrize("suffix", [".ply", ".las", ".e57", ".csv"])
def test_64_bit_integers_survive_or_are_named(tmp_path, suffix):
    stamps = np.array([1_700_000_000_123_456_789, 1_700_000_000_123_456_790])
    notes = write(tmp_path / f"a{suffix}", Scan(np.eye(3)[:2], {"stamp": stamps}))
    exact = read(tmp_path / f"a{suffix}").fields["stamp"].tolist() == stamps.tolist()
    assert exact == (suffix != ".ply") == ("rounded" not in " ".join(notes))
