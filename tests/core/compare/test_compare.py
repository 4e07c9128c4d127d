import csv
import pickle
from dataclasses import replace

import numpy as np
import pytest

from scanmend.core import compare
from scanmend.core.cloud import Cloud
from scanmend.core.compare import NO_REPAIR, Row
from scanmend.core.compare.hiding import hide_on_wall
from scanmend.core.errors import RepairError
from scanmend.core.methods import Method
from scanmend.core.patch import Patch
from scanmend.core.repair import survey
from scanmend.core.scan import Scan

ORIGIN = np.array([500_000.0, 5_000_000.0, 100.0])


def flat_wall(keep=lambda x, z: x > -1):
    x, z = np.mgrid[0:12:0.05, 0:6:0.05].reshape(2, -1)
    return np.column_stack([x, 0 * x, z])[keep(x, z)]


def outside_triangle(x, z):
    return ~((x > 1) & (z > 1) & (x + z < 4.5))


def scan_of(xyz):
    return Scan(xyz @ [[0.8, 0.6, 0], [-0.6, 0.8, 0], [0, 0, 1]] + ORIGIN, unit=1.0)


@pytest.fixture(scope="module")
def site():
    return survey(scan_of(flat_wall(outside_triangle)), "facade")


@pytest.fixture(scope="module")
def trial(site):
    return compare.truth_trial(site, scan_of(flat_wall()))


def test_a_good_fill_beats_no_repair(trial):
    nothing, filled = (compare.run_method(trial, name) for name in (NO_REPAIR, "hole-fill"))
    assert (nothing.scores.surface.f, nothing.scores.median_mm) == (0, None)
    assert filled.scores.surface.f > 95
    assert filled.scores.p95_mm < 1
    assert filled.scores.voxels.f1 > nothing.scores.voxels.f1
    assert filled.errors.shape == (len(filled.repair.added),)


def test_a_fill_30_mm_off_the_wall_is_reported_as_30_mm_off(site, trial, monkeypatch):
    exact = Method.fill

    def shifted(*arguments):
        patch = exact(*arguments)
        return patch.moved_to(patch.xyz + np.array([0, 0.03, 0]))

    monkeypatch.setattr(Method, "fill", shifted)
    for each in (trial, compare.hidden_trial(site)):
        row = compare.run_method(each, "plane-fit")
        assert (row.scores.median_mm, row.scores.p95_mm) == pytest.approx((30, 30), abs=0.5)


def test_the_check_hides_points_from_the_method_and_judges_only_there(site):
    trial = pickle.loads(pickle.dumps(compare.hidden_trial(site)))
    assert 0.8 < len(trial.site.cloud) / len(site.cloud) < 0.95
    row = compare.run_method(trial, "plane-fit")
    assert row.scores.surface.recall > 90
    assert 0 < np.isnan(row.errors).mean() < 0.5
    assert "spill" not in [column.key for column in compare.columns([row])]


def test_hidden_regions_copy_the_real_hole_and_keep_clear_of_it():
    from scipy import ndimage

    stencil = hide_on_wall(Cloud(flat_wall(outside_triangle).astype(np.float32)))
    labels = ndimage.label(stencil.mask)[0]
    first = max((labels[box] > 0 for box in ndimage.find_objects(labels)), key=np.sum)
    assert first.sum() * stencil.grid.pixel**2 == pytest.approx(2.5**2 / 2, rel=0.25)
    assert first.mean() == pytest.approx(0.5, abs=0.12)
    assert not stencil(flat_wall(lambda x, z: ~outside_triangle(x, z))).any()


def test_a_wall_with_no_holes_is_checked_with_round_regions():
    assert (
        "round regions" in compare.hidden_trial(survey(scan_of(flat_wall()), "facade")).description
    )


@pytest.mark.parametrize(
    ("error", "reason"), [(MemoryError(), "out of memory"), (KeyError("k"), "KeyError: 'k'")]
)
def test_a_method_that_raises_is_a_failed_row(trial, monkeypatch, error, reason):
    def fail(*arguments):
        raise error

    monkeypatch.setattr(Method, "fill", fail)
    row = compare.run_method(trial, "hole-fill")
    assert reason in row.error
    assert f"failed: {row.error}" in compare.as_text([compare.run_method(trial, NO_REPAIR), row])


def test_a_method_that_adds_nothing_scores_zero(trial, monkeypatch):
    monkeypatch.setattr(Method, "fill", lambda *arguments: Patch.empty())
    row = compare.run_method(trial, "hole-fill")
    assert (row.error, row.scores.surface.f) == (None, 0)


def test_a_truth_that_lies_elsewhere_is_refused(site):
    truth = scan_of(flat_wall())
    with pytest.raises(RepairError, match="does not lie on the scan"):
        compare.truth_trial(site, replace(truth, xyz=truth.xyz - ORIGIN))


def test_csv_keeps_text_as_text_and_numbers_as_numbers(trial, tmp_path):
    rows = [compare.run_method(trial, NO_REPAIR), Row.failed("poisson", '@SUM(1), "a"\nb')]
    compare.write_csv(tmp_path / "table.csv", rows, "=1+1 Straße.ply")
    with (tmp_path / "table.csv").open(encoding="utf-8-sig", newline="") as file:
        nothing, failed = csv.DictReader(file)
    assert nothing["scan"] == "'=1+1 Straße.ply"
    assert float(nothing["voxel_precision"]) == 100
    assert (failed["failure"], failed["f"]) == ('\'@SUM(1), "a"\nb', "")
