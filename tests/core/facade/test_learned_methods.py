from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.spatial import cKDTree

from scanmend.core.cloud import Cloud
from scanmend.core.context import Context, Mark, Sight
from scanmend.core.errors import RepairError
from scanmend.core.methods import METHODS
from scanmend.core.patch import Source

both = pytest.mark.parametrize("name", ["structure", "pix2pix"])


def fill(name, cloud, context=None, **options):
    method = METHODS[name]
    patch = method.fill(cloud, method.options(**options), context or Context("cpu"))
    return patch.select(patch.confidence >= method.threshold)


def share_near(points, others, tolerance=0.05):
    return (cKDTree(others).query(points)[0] < tolerance).mean()


def rectangle(left, bottom, right, top):
    return (left, bottom), (right, bottom), (right, top), (left, top)


@pytest.fixture(scope="module")
def rebuilt(plain_wall):
    return fill("structure", plain_wall.measured)


def test_structure_rebuilds_the_relief_and_leaves_the_windows_open(plain_wall, rebuilt):
    truth = plain_wall.truth.xyz
    hidden = truth[plain_wall.in_shadow(truth, 0.05)]
    assert share_near(rebuilt.xyz, truth) > 0.95
    assert share_near(hidden, rebuilt.xyz) > 0.95
    assert share_near(hidden[plain_wall.in_panel(hidden)], rebuilt.xyz) > 0.9
    assert plain_wall.in_window(rebuilt.xyz, 0.08).mean() < 0.002
    assert np.isin(rebuilt.source, (Source.REPEATED, Source.MIRRORED)).mean() > 0.5


def test_structure_fills_colour_and_intensity(plain_wall, rebuilt):
    panel = plain_wall.in_panel(rebuilt.xyz, 0.08)
    wall = ~plain_wall.in_panel(rebuilt.xyz, -0.08)
    assert np.abs(rebuilt.colour[panel] - np.array([40, 90, 160])).mean() < 8
    assert np.abs(rebuilt.colour[wall] - np.array([190, 120, 80])).mean() < 8
    assert np.median(rebuilt.intensity[panel]) == pytest.approx(900, abs=30)


@pytest.mark.parametrize(
    ("spacing", "size", "shadow"),
    [(0.003, (4, 1.4), (2.1, 0.6, 0.4)), (0.02, (8, 6), (4, 3, 1.2)), (0.1, (30, 18), (14, 8, 4))],
)
def test_structure_matches_the_spacing_around_the_hole(plain_wall, spacing, size, shadow):
    wall = replace(plain_wall, spacing=spacing, size=size, shadow=shadow)
    added = fill("structure", wall.measured).xyz
    assert wall.in_shadow(added).sum() == pytest.approx(wall.in_shadow(wall.truth.xyz).sum(), 0.15)


def test_pix2pix_fills_a_shadow_at_the_nearest_depth(plain_wall):
    added, truth = fill("pix2pix", plain_wall.measured).xyz, plain_wall.truth.xyz
    hidden = truth[plain_wall.in_shadow(truth, 0.05) & ~plain_wall.in_panel(truth)]
    assert share_near(hidden[:, ::2], added[:, ::2]) > 0.8
    assert plain_wall.in_shadow(added, -0.1).mean() > 0.95
    assert (np.minimum(abs(added[:, 1]), abs(added[:, 1] - 0.2)) < 0.02).mean() > 0.98


@both
def test_an_intact_wall_gains_next_to_nothing(name, plain_wall):
    assert len(fill(name, plain_wall.truth)) < 0.005 * len(plain_wall.truth)


@both
@pytest.mark.parametrize("looks", ["black", "intensity", "none"])
def test_colour_is_not_needed(name, looks, plain_wall):
    measured = plain_wall.measured
    colour = 0 * measured.colour if looks == "black" else None
    intensity = measured.intensity if looks == "intensity" else None
    added = fill(name, Cloud(measured.xyz, colour, intensity))
    assert len(added) > 0.7 * (len(plain_wall.truth) - len(measured))
    assert (added.colour is None, added.intensity is None) == (colour is None, intensity is None)


@both
def test_marks_override_the_network(name, plain_wall):
    window = Mark("shadow", rectangle(12.5, 10.4, 13.5, 11.6))
    context = Context("cpu", marks=(window, Mark("opening", rectangle(4, 1, 7.6, 9))))
    x, _, z = fill(name, plain_wall.measured, context).xyz.T
    assert ((x > 12.5) & (x < 13.5) & (z > 10.4)).sum() > 0.8 * 1.2 / plain_wall.spacing**2
    assert not ((x > 4) & (x < 7.5) & (z > 1) & (z < 9)).any()
    assert ((x > 7.7) & (z < 9)).sum() > 2000


@both
def test_nothing_is_added_where_beams_passed(name, plain_wall):
    def sight(spots):
        return np.where(spots[:, 2] > 5, Sight.SEEN_THROUGH, Sight.UNKNOWN)

    added = fill(name, plain_wall.measured, Context("cpu", sight=sight)).xyz
    assert len(added) > 2000
    assert (added[:, 2] > 5.1).mean() < 0.01


def test_tiles_meet_without_a_gap_or_a_doubled_strip(plain_wall, rebuilt):
    tiled = fill("structure", plain_wall.measured, Context("cpu", tile=240))
    assert len(tiled) == pytest.approx(len(rebuilt), rel=0.03)
    assert share_near(rebuilt.xyz, tiled.xyz) > 0.98


@both
@pytest.mark.parametrize("extent", [(0.01, 0.01), (6, 0.01), (0.01, 6), (0.3, 0.3)])
def test_slivers_of_wall_do_no_harm(name, extent):
    xyz = np.random.default_rng(0).random((300, 3), np.float32) * (extent[0], 0.005, extent[1])
    assert len(fill(name, Cloud(xyz.astype(np.float32)))) < 100


@both
def test_other_files_are_refused_as_weights(name, plain_wall, tmp_path):
    (tmp_path / "notes.safetensors").write_text("not weights")
    with pytest.raises(RepairError, match=r"notes\.safetensors: these are not"):
        fill(name, plain_wall.measured, weights=str(tmp_path / "notes.safetensors"))


@both
def test_no_tensor_is_made_on_the_default_device(name, plain_wall):
    """On a GPU, a tensor made without naming its device would be left on the CPU."""
    expected = fill(name, plain_wall.measured)
    with torch.device("meta"):
        assert np.array_equal(fill(name, plain_wall.measured).xyz, expected.xyz)


def test_half_precision_changes_next_to_nothing(plain_wall, monkeypatch):
    wall = replace(plain_wall, size=(8, 6), shadow=(4, 3, 1.2)).measured
    exact = fill("structure", wall)
    monkeypatch.setattr("scanmend.core.nets.device.HALVED", ("cpu",))
    halved = fill("structure", wall)
    assert not np.array_equal(exact.confidence, halved.confidence)
    assert min(share_near(exact.xyz, halved.xyz), share_near(halved.xyz, exact.xyz)) > 0.99


@both
@pytest.mark.skipif(
    not (torch.cuda.is_available() or torch.backends.mps.is_available()), reason="there is no GPU"
)
def test_the_gpu_agrees_with_the_cpu(name, plain_wall):
    on_cpu, on_gpu = (fill(name, plain_wall.measured, Context(d)).xyz for d in ("cpu", "auto"))
    assert min(share_near(on_cpu, on_gpu), share_near(on_gpu, on_cpu)) > 0.98
