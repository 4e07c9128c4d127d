import os
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from plyfile import PlyData, PlyElement
from pyproj import CRS

from scanmend.core.io import read, write
from scanmend.core.patch import Patch

ENCODINGS = [{"text": True}, {"byte_order": "<"}, {"byte_order": ">"}]
XYZ = [("x", "f8"), ("y", "f8"), ("z", "f8")]
HEADER = "ply\nformat {} 1.0\nelement vertex {}\n" + "".join(f"property float {a}\n" for a in "xyz")


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_type_in_every_encoding(tmp_path, encoding):
    types = [(f"as_{code}", code) for code in ("i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8")]
    rows = np.array(
        [(691234.5671, 5336789.1229, 5, -1, 255, -3, 65535, -5, 4e9, 0.1, 0.1)], XYZ + types
    )
    PlyData([PlyElement.describe(rows, "vertex")], **encoding).write(tmp_path / "a.ply")
    scan = read(tmp_path / "a.ply")
    assert scan.xyz.tolist() == [[691234.5671, 5336789.1229, 5]]
    for name, code in types:
        assert scan.fields[name].dtype == code and scan.fields[name] == rows[name]


@pytest.mark.parametrize("encoding", ENCODINGS[:2])
def test_lists_on_vertices_and_elements_before_them(tmp_path, encoding):
    camera = np.array([(np.array([1.0, 2]), 3)], [("lens", "O"), ("id", "i4")])
    rows = np.empty(2, [*XYZ, ("views", "O"), ("quality", "u1")])
    rows[0], rows[1] = (1, 2, 3, np.array([7, 8, 9]), 50), (4, 5, 6, np.array([7]), 60)
    elements = [PlyElement.describe(camera, "camera"), PlyElement.describe(rows, "vertex")]
    PlyData(elements, **encoding).write(tmp_path / "a.ply")
    scan = read(tmp_path / "a.ply")
    assert scan.xyz.tolist() == [[1, 2, 3], [4, 5, 6]]
    assert scan.fields["quality"].tolist() == [50, 60]
    assert "'views'" in scan.notes[0]


@pytest.mark.parametrize(
    ("names", "kind", "values"),
    [
        ("red green blue", "float", "1 0.5 0"),
        ("r g b", "uchar", "255 128 0"),
        ("diffuse_red diffuse_green diffuse_blue", "ushort", "65280 32768 0"),
        ("Red Green Blue", "ushort", "255 128 0"),
    ],
)
def test_the_usual_colours(saved, names, kind, values):
    properties = "".join(f"property {kind} {name}\n" for name in names.split())
    text = f"{HEADER.format('ascii', 1)}{properties}end_header\n1 2 3 {values}\n"
    assert read(saved("a.ply", text)).colour.tolist() == [[255, 128, 0]]


def test_text_keeps_digits_that_its_declared_float_would_lose(saved):
    text = HEADER.format("ascii", 1) + "end_header\n691234.567 5336789.123 1\n"
    assert read(saved("a.ply", text.replace("\n", "\r"))).xyz[0, 1] == 5336789.123


def test_a_header_that_disagrees_with_the_data(saved, refusal):
    for kind, data in (("ascii", "1 2 3\n" * 2), ("binary_little_endian", "\0" * 24)):
        claims_more = HEADER.format(kind, 10**12) + "end_header\n" + data
        assert "1,000,000,000,000 points are declared and 2 follow" in refusal("a.ply", claims_more)
        claims_fewer = HEADER.format(kind, 1) + "end_header\n" + data
        assert "ignored" in read(saved("a.ply", claims_fewer)).notes[0]
    assert "inside its header" in refusal("a.ply", HEADER.format("ascii", 1))
    assert "not a PLY file" in refusal("a.ply", "1 2 3\n")


def test_the_export_is_as_other_programs_expect(tmp_path, wall):
    write(tmp_path / "a.ply", wall, Patch.of(wall.xyz[:2] + 1, 0.5))
    file = PlyData.read(tmp_path / "a.ply")
    rows = file["vertex"].data
    assert not file.text and file.byte_order == "<"
    assert rows.dtype.descr == [
        *((axis, "<f8") for axis in "xyz"),
        *((name, "|u1") for name in ("red", "green", "blue")),
        ("intensity", "<u2"),
        ("scalar_synthetic", "|u1"),
        ("scalar_confidence", "<f4"),
        ("scalar_hole_id", "<i4"),
    ]
    assert rows["y"][:500].tolist() == wall.xyz[:, 1].tolist()
    assert rows["scalar_synthetic"].tolist() == [0] * 500 + [1] * 2


@pytest.mark.skipif(not shutil.which("CloudCompare"), reason="CloudCompare is not installed")
@pytest.mark.parametrize("depth", [1, 256])
def test_cloudcompare_opens_the_export(tmp_path, wall, depth):
    fields = {"scalar_infrared": np.full(500, 9, np.uint8)} | wall.fields
    if depth > 1:
        fields |= {name: fields[name] * np.uint16(depth) for name in wall.colour_fields}
    scale, crs = 255 if depth == 1 else 65535, CRS("EPSG:25832+7837").to_wkt()
    scan = replace(wall, fields=fields, colour_full_scale=scale, crs=crs)
    patch = Patch.of(wall.xyz[:2] + 1, 0.5, colour=np.full((2, 3), 77, np.uint8))
    write(tmp_path / "a.ply", scan, replace(patch, hole_id=np.array([1, 2])))
    command = "CloudCompare -SILENT -NO_TIMESTAMP -O -GLOBAL_SHIFT AUTO a.ply -C_EXPORT_FMT ASC"
    subprocess.run(
        [*command.split(), "-ADD_HEADER", "-SAVE_CLOUDS"],
        cwd=tmp_path,
        env=os.environ | {"QT_QPA_PLATFORM": "offscreen", "QT_QPA_PLATFORM_PLUGIN_PATH": ""},
        capture_output=True,
        check=True,
    )
    seen = read(tmp_path / "a.asc")
    assert np.abs(seen.xyz - np.vstack([wall.xyz, patch.xyz])).max() < 1e-4
    assert seen.colour.tolist() == [*wall.colour.tolist(), [77] * 3, [77] * 3]
    assert seen.synthetic.tolist() == [False] * 500 + [True] * 2
    assert seen.fields["scalar_confidence"][-3:].tolist() == [1, 0.5, 0.5]
    assert seen.fields["scalar_hole_id"][-3:].tolist() == [0, 1, 2]
