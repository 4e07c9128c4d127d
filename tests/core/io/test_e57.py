from dataclasses import replace

import numpy as np
import pye57
import pytest
from pye57 import libe57

from scanmend.core.io import e57, read, write
from scanmend.core.patch import Patch


def structure(image, values):
    node = libe57.StructureNode(image)
    for name, value in values.items():
        is_group = isinstance(value, dict)
        node.set(name, structure(image, value) if is_group else libe57.FloatNode(image, value))
    return node


@pytest.fixture
def made(tmp_path):
    """Read a file made of scans, each its facts and its columns."""

    def make(*scans):
        with pye57.E57(str(tmp_path / "a.e57"), "w") as file:
            image = file.image_file
            for facts, columns in scans:
                arrays = {name: np.array(values, float) for name, values in columns.items()}
                prototype = libe57.StructureNode(image)
                for name, values in columns.items():
                    whole = not name.startswith(("cartesian", "spherical")) or "State" in name
                    limits = (0, 0, max(values))
                    prototype.set(
                        name,
                        libe57.IntegerNode(image, *limits) if whole else libe57.FloatNode(image),
                    )
                points = libe57.CompressedVectorNode(
                    image, prototype, libe57.VectorNode(image, True)
                )
                node = structure(image, facts)
                node.set("points", points)
                file.data3d.append(node)
                buffers = e57.buffers_for(image, arrays)
                writer = points.writer(buffers)
                writer.write(len(values))
                writer.close()
        return read(tmp_path / "a.e57")

    return make


def cartesian(*points):
    return dict(zip(e57.CARTESIAN, zip(*points, strict=True), strict=True))


def test_spherical_scans_are_posed_and_cleaned(made):
    pose = {
        "rotation": {"w": 0.5**0.5, "x": 0, "y": 0, "z": 0.5**0.5},
        "translation": {"x": 691000, "y": 5336000, "z": 500},
    }
    columns = {
        "sphericalRange": [2, 0, 9, 4],
        "sphericalAzimuth": [0, 1, 1, np.pi / 2],
        "sphericalElevation": [0, 1, 1, np.pi / 6],
        "sphericalInvalidState": [0, 0, 1, 0],
    }
    scan = made(({"pose": pose}, columns), ({}, cartesian((691001, 5336001, 501))))
    expected = [[0, 2, 0], [-(12**0.5), 0, 2], [1, 1, 1]]
    assert scan.xyz - [691000, 5336000, 500] == pytest.approx(np.array(expected), abs=1e-8)
    assert scan.stations.tolist() == [[691000, 5336000, 500]]
    assert scan.station_index.tolist() == [0, 0, -1]
    assert scan.unit == 1


@pytest.mark.parametrize("block", [2, 100])
def test_only_a_lone_point_at_the_origin_is_real(made, monkeypatch, block):
    monkeypatch.setattr(e57, "BLOCK", block)
    assert len(made(({}, cartesian((0, 0, 0), (1, 2, 3), (4, 5, 6))))) == 3
    assert made(({}, cartesian((0, 0, 0), (1, 2, 3), (0, 0, 0)))).xyz.tolist() == [[1, 2, 3]]


def test_colour_of_any_depth(made):
    def coloured(limit):
        colour = {"colorRed": [limit], "colorGreen": [limit // 5], "colorBlue": [1]}
        return {"colorLimits": {"colorRedMaximum": limit}}, cartesian((1, 2, 3)) | colour

    assert made(coloured(4095)).colour.tolist() == [[255, 51, 0]]
    assert made(coloured(255), coloured(65535)).colour.tolist() == [[255, 51, 1], [255, 51, 0]]


def test_the_export_has_a_scan_for_each_station_and_one_for_added_points(tmp_path, wall):
    stations = np.array([[691230.0, 5336780, 513], [691240, 5336780, 513]])
    scan = replace(wall, stations=stations, station_index=np.repeat([0, 1], 250))
    write(tmp_path / "a.e57", scan, Patch.of(wall.xyz[:3] + 1, 0.5))
    with pye57.E57(str(tmp_path / "a.e57")) as file:
        names = [file.get_header(index)["name"].value() for index in range(file.scan_count)]
        second = file.read_scan(1, colors=True, intensity=True, ignore_missing_fields=True)
    assert names == ["Station 1", "Station 2", "Added by Scanmend"]
    assert second["cartesianY"] == pytest.approx(wall.xyz[250:, 1], abs=1e-9, rel=0)
    assert np.array_equal(second["colorBlue"], wall.fields["blue"][250:])


def test_damage_is_refused(tmp_path, wall, refusal):
    write(tmp_path / "a.e57", wall)
    whole = (tmp_path / "a.e57").read_bytes()
    assert "damaged" in refusal("a.e57", whole[:-1500])
    assert "damaged" in refusal("a.e57", whole[:5000] + b"12345" + whole[5005:])
    assert "is not E57" in refusal("a.e57", "1 2 3\n")
