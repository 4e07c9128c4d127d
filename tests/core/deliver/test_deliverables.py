import hashlib
import json
import re
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

from scanmend.core.deliver.ortho import write_orthoimages
from scanmend.core.errors import WriteError
from scanmend.core.facade.frame import Facade, as_footprint
from scanmend.core.io import read, write
from scanmend.core.local import LocalFrame
from scanmend.core.patch import Patch
from scanmend.core.repair import repair_site, survey
from scanmend.core.report import report_repair, write_report
from scanmend.core.scan import Scan

ORIGIN = np.array([500_000.0, 5_000_000.0, 100.0])
TURN = np.array([[0.8, 0.6, 0], [-0.6, 0.8, 0], [0, 0, 1]])
RED_SPOT = (1.0, -0.1, 4.0)
"""At the upper left as seen from outside, and 10 cm proud."""


def make_job(unit=1.0, shape=lambda xyz: xyz):
    """An 8 × 5 m wall with a round hole of 1 m radius."""
    x, z = np.mgrid[0:8:0.05, 0:5:0.05].reshape(2, -1)
    xyz = np.column_stack([x, 0 * x, z])[np.hypot(x - 5, z - 2) > 1]
    spot = np.hypot(xyz[:, 0] - 1, xyz[:, 2] - 4) < 0.01
    xyz[spot] = RED_SPOT
    grey = np.where(spot, 0, 120).astype(np.uint8)
    fields = {
        "red": np.where(spot, 255, grey),
        "green": grey,
        "blue": grey,
        "intensity": 100.0 + 700 * spot,
    }

    def world(points):
        return (shape(points) @ TURN + ORIGIN) / unit

    scan = Scan(
        world(xyz), fields, ("red", "green", "blue"), intensity_field="intensity", unit=unit
    )
    ends = np.linspace(-0.1, 8.1, 2 if shape(xyz) is xyz else 80)[:, None] * (1, 0, 0)
    line = LocalFrame.of(scan).to_local(world(np.vstack([ends, [0, 0, 5.1]]))).astype(float)
    facade = Facade(as_footprint(line[:-1, :2]), line[0, 2] - 0.1, line[-1, 2], -0.5, 0.5)
    return scan, survey(scan, "facade", [facade]), world(np.array([RED_SPOT]))[0]


@pytest.fixture(scope="module")
def job():
    scan, site, _ = make_job()
    return scan, site, repair_site(site, "hole-fill")


def load(path):
    placement = json.loads(path.with_name(f"{path.name}.json").read_text())
    layers = placement["layers"].items()
    return placement, {n: np.array(Image.open(path.with_name(v["file"]))) for n, v in layers}


@pytest.mark.parametrize(("suffix", "unit", "pixel"), [(".png", 1, 0.04), (".tif", 0.3048, 0.11)])
def test_a_pixel_maps_back_to_the_world_within_half_a_pixel(tmp_path, suffix, unit, pixel):
    scan, site, spot = make_job(unit)
    path = write_orthoimages(tmp_path / f"wall{suffix}", scan, site, 0, pixel=pixel)[0]
    placement, images = load(path)
    row, column = np.argwhere(images["colour"][..., 0] == 255).mean(0)
    height, width = images["depth"].shape
    assert row < height / 4 and column < width / 4

    corners = {name: np.array(corner) for name, corner in placement["corners"].items()}
    across = (corners["top_right"] - corners["top_left"]) / width
    down = (corners["bottom_left"] - corners["top_left"]) / height
    assert np.linalg.norm([across, down], axis=1) * unit == pytest.approx(pixel)

    def value(layer):
        scale = placement["layers"][layer]
        return scale["offset"] + scale["step"] * images[layer][round(row), round(column)]

    found = corners["top_left"] + (column + 0.5) * across + (row + 0.5) * down
    found += value("depth") * np.array(placement["depth_axis"])
    assert np.abs((found - spot) @ TURN.T).max() * unit <= pixel / 2 + 1e-5
    assert value("intensity") == pytest.approx(800)


def test_a_curved_wall_is_unrolled_and_maps_back_by_its_top_edge(tmp_path):
    def bent(xyz):
        angle, radius = xyz[:, 0] / 6, 6 - xyz[:, 1]
        return np.column_stack([radius * np.sin(angle), 6 - radius * np.cos(angle), xyz[:, 2]])

    scan, site, spot = make_job(shape=bent)
    placement, images = load(write_orthoimages(tmp_path / "a.png", scan, site, 0, pixel=0.04)[0])
    column = np.argwhere(images["colour"][..., 0] == 255)[:, 1].mean() + 0.5
    columns = [each["column"] for each in placement["top_edge"]]
    edge = np.array(
        [np.add(e["point"], -0.1 * np.array(e["depth_axis"])) for e in placement["top_edge"]]
    )
    found = [np.interp(column, columns, axis) for axis in edge.T[:2]]
    assert np.linalg.norm(found - spot[:2]) <= 0.021


def test_added_points_are_always_marked_even_from_a_saved_repair(job, tmp_path):
    scan, site, result = job
    write(tmp_path / "repaired.ply", scan, result.added)
    saved = read(tmp_path / "repaired.ply")
    for arguments in ((scan, site, 0, result.added), (saved, survey(saved, "facade"), 0, None)):
        _, images = load(write_orthoimages(tmp_path / "a.png", *arguments, 0.02, ["colour"])[0])
        assert (images["mask"] == 255).sum() * 0.02**2 == pytest.approx(np.pi, rel=0.1)
        assert (images["colour"][images["mask"] > 0, 3] == 255).all()


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.jpg", {}, "PNG or a TIFF"),
        ("a.png", {"pixel": 1e-4}, "choose a pixel of"),
        ("a.png", {"layers": ["intensity"]}, "has no intensity"),
    ],
)
def test_refusals_name_the_cause_and_write_nothing(job, tmp_path, name, options, cause):
    scan, site, _ = job
    with pytest.raises(WriteError, match=cause):
        write_orthoimages(tmp_path / name, replace(scan, intensity_field=None), site, 0, **options)
    assert not list(tmp_path.iterdir())


def test_a_failed_export_replaces_no_file(job, tmp_path):
    (tmp_path / "a.png").write_text("earlier")
    (tmp_path / "a.depth.png").mkdir()
    with pytest.raises(WriteError):
        write_orthoimages(tmp_path / "a.png", *job[:2], 0)
    assert (tmp_path / "a.png").read_text() == "earlier"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, name, attributes):
        self.tags.append((name, dict(attributes)))

    def handle_data(self, data):
        self.text += f"{data}|"


def test_report_is_one_file_with_the_true_figures(job, tmp_path):
    scan, site, result = job
    source = tmp_path / "wall.ply"
    source.write_bytes(b"scan")
    report_repair(tmp_path / "report.html", replace(scan, source=source), site, result)
    page = Page(tmp_path / "report.html")
    links = [tag[key] for _, tag in page.tags for key in ("src", "href") if key in tag]
    assert len(links) == 3 and all(link.startswith("data:image/") for link in links)
    measured, added = map(
        float, re.search(r"([\d.]+) m² measured, ([\d.]+) m²", page.text).groups()
    )
    assert (measured, added) == pytest.approx((40 - np.pi, np.pi), rel=0.07)
    assert hashlib.sha256(b"scan").hexdigest() in page.text
    assert "Hole filling|0.0 mm|" in page.text
    assert "Smallest hole (m²)|2|" in page.text
    assert str(tmp_path) not in page.text


def test_user_text_in_a_report_stays_text(job, tmp_path):
    scan, site, _ = job
    name = '<script>alert("a")&amp;.ply'
    write_report(
        tmp_path / "r.html", scan, site, Patch.empty(), {}, 0.5, None, {tmp_path / name: "0"}
    )
    page = Page(tmp_path / "r.html")
    assert "script" not in [tag for tag, _ in page.tags]
    assert page.text.count(name) == 3
    assert "Nothing was added" in page.text and "not checked" in page.text


def test_report_on_an_object_shows_three_sides(tmp_path):
    ball = np.random.default_rng(0).normal(size=(3000, 3))
    ball /= np.linalg.norm(ball, axis=1, keepdims=True)
    scan = Scan(ball[ball[:, 0] < 0.7])
    site = survey(scan, "object")
    report_repair(tmp_path / "r.html", scan, site, repair_site(site, "mirror"))
    assert [tag for tag, _ in Page(tmp_path / "r.html").tags].count("img") == 9


def test_deliverables_load_no_heavy_library():
    code = (
        "import sys, scanmend.core.report, scanmend.core.deliver.ortho;"
        "print(sorted({'torch', 'open3d', 'PySide6'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
