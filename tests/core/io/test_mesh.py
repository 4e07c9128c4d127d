import numpy as np
import pytest
import trimesh
from PIL import Image

from scanmend.core.io import read

SQUARE = "v 691000 5336000 0\nv 691004 5336000 0\nv 691004 5336000 2\nv 691000 5336000 2\n"


@pytest.mark.parametrize("kind", ["obj", "stl", "off", "ply"])
def test_a_coarse_mesh_gives_its_vertices_then_its_surface(tmp_path, kind):
    box = trimesh.creation.box((4, 2, 1))
    box.export(tmp_path / f"a.{kind}")
    scan = read(tmp_path / f"a.{kind}")
    assert sorted(scan.xyz[:8].tolist()) == sorted(box.vertices.tolist())
    assert (np.abs(scan.xyz) / [2, 1, 0.5]).max(1) == pytest.approx(np.ones(len(scan)))
    assert np.mean(scan.xyz[:, 2] == 0.5) == pytest.approx(8 / 28, abs=0.01)


def test_a_dense_mesh_gives_only_its_vertices(tmp_path):
    trimesh.creation.icosphere(7).export(tmp_path / "a.ply")
    assert len(read(tmp_path / "a.ply")) == 163_842


def test_obj_keeps_doubles_order_and_loose_vertices(saved):
    scan = read(saved("a.OBJ", "v 691009.1234 5336000 9\n" + SQUARE + "f 5 4 3 2\n"))
    assert scan.xyz[:2].tolist() == [[691009.1234, 5336000, 9], [691000, 5336000, 0]]
    assert len(read(saved("a.obj", SQUARE))) == 4


def test_a_texture_colours_the_samples(tmp_path, saved):
    pixels = np.zeros((64, 64, 3), np.uint8)
    pixels[:, :32, 0] = pixels[:, 32:, 2] = 200
    Image.fromarray(pixels).save(tmp_path / "a.png")
    saved("a.mtl", "newmtl m\nmap_Kd a.png\n")
    faces = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3 4/4\n"
    scan = read(saved("a.obj", "mtllib a.mtl\n" + SQUARE + faces))
    assert list(scan.fields) == ["red", "green", "blue"]
    assert (scan.colour[scan.xyz[:, 0] < 691001.9] == [200, 0, 0]).all()
    assert (scan.colour[scan.xyz[:, 0] > 691002.1] == [0, 0, 200]).all()


def test_damage_is_refused(refusal):
    assert "12 triangles" in refusal("a.stl", trimesh.creation.box().export(file_type="stl")[:-20])
    assert "damaged" in refusal("a.off", "OFF\n8 6 0\n1 2 3\n")
    assert "no points" in refusal("a.obj", "hello\n")
