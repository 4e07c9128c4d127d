import numpy as np
import pytest

from scanmend.core.cloud import Cloud
from scanmend.core.metrics import Reference, VoxelScore, chamfer_distance, voxel_score


def row(*xs, y=0.0, z=0.0):
    """Points on whole metres: at a tolerance of 0.5, each has a voxel to itself."""
    return np.array([(x, y, z) for x in xs], float).reshape(-1, 3)


MEASURED, TRUTH = row(0, 1, 2, 3), row(*range(8))


def past_three(points):
    return (points[:, 0] > 3.5) & (points[:, 0] < 10)


def test_added_surface_worked_by_hand():
    # 4, 5 and 6 are right, 8 and 9 are wrong, 7 is missed, 0 was there already, 20 is spill.
    score = Reference(MEASURED, TRUTH, 0.5, holes=past_three).score(row(0, 4, 5, 6, 8, 9, 20))
    assert (score.precision, score.recall, score.spill) == (60, 75, 12.5)
    assert score.f == pytest.approx(200 / 3)


def test_adding_nothing_scores_zero():
    score = Reference(MEASURED, TRUTH, 0.5, on_wall=True).score(row())
    assert (score.precision, score.recall, score.f, score.spill) == (0, 0, 0, 0)


def test_density_earns_nothing():
    assert Reference(MEASURED, TRUTH, 0.5).score(row(*[4] * 99, 9)).precision == 50


def test_stacked_layers_are_marked_down_on_a_wall():
    stack = np.vstack([row(4, 5, 6, 7), row(4, 5, 6, 7, y=0.4)])
    assert Reference(MEASURED, TRUTH, 0.5).score(stack).precision == 100
    assert Reference(MEASURED, TRUTH, 0.5, on_wall=True).score(stack).precision == 50


def test_a_walls_holes_default_to_where_the_truth_is_missing():
    score = Reference(MEASURED, TRUTH, 0.5, on_wall=True).score(row(4, 20))
    assert (score.precision, score.spill) == (100, 12.5)


def test_scores_of_walls_add_up():
    reference = Reference(MEASURED, TRUTH, 0.5)
    both = reference.score(row(4, 5, 6, 7)) + reference.score(row(9))
    assert (both.precision, both.recall) == (80, 50)


def test_error_is_across_the_surface_and_not_the_truths_spacing():
    truth = np.vstack([row(*range(9), z=z) for z in range(9)]) / 10
    points = np.array([[0.45, 0.003, 0.45], [0.4, -0.2, 0.4], [1.3, 0.3, 0.4]])
    assert Reference(truth[:1], truth, 0.1).errors(points) == pytest.approx([0.003, 0.2, 0.5])


def test_voxel_scores_worked_by_hand():
    truth = Cloud(row(0, 1, 2, 3), np.zeros((4, 3), np.uint8))
    ours = Cloud(row(0, 1, 9, y=0.12), np.full((3, 3), (0, 0, 51), np.uint8))
    score = voxel_score(ours, truth, 0.5)
    assert (score.precision, score.recall, score.f1) == pytest.approx((200 / 3, 50, 400 / 7))
    assert score.position_rmse == pytest.approx(0.12 / 3**0.5)
    assert score.colour_rmse == pytest.approx(0.2 / 3**0.5)


def test_rmse_is_absent_without_colour_or_common_voxels():
    assert voxel_score(Cloud(row(0)), Cloud(row(0))).colour_rmse is None
    assert voxel_score(Cloud(row(0)), Cloud(row(5))) == VoxelScore(0, 0, 0, None, None)


def test_mean_of_voxel_scores_skips_what_is_absent():
    scores = [VoxelScore(10, 20, 30, None, None), VoxelScore(50, 60, 70, 0.5, None)]
    assert VoxelScore.mean(scores, [3, 1]) == VoxelScore(20, 30, 40, 0.5, None)


def test_chamfer_distance_worked_by_hand():
    # One way (0 + 1) / 2, the other (0 + 3) / 2.
    assert chamfer_distance(row(0, 1), row(0, 4)) == 1


@pytest.fixture
def checks(shared, monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    monkeypatch.syspath_prepend(shared / "checks")
    return shared


def test_f_agrees_with_the_independent_facade_scorer(checks):
    import facades

    (case,) = facades.load_cases(checks / "facades/scored", "balconies_40")
    hidden = case.shadowed(case.points)
    added = case.points[hidden] * (1, 0.5, 1) + (0.03, 0, 0.1)
    theirs = facades.score(case, added, None)
    assert 20 < theirs["F"] < 90
    for holes, slack in ((case.shadowed, 0.7), (None, 2)):
        ours = Reference(case.points[~hidden], case.points, case.tolerance, True, holes).score(
            added
        )
        assert ours.f == pytest.approx(theirs["F"], abs=slack)


def test_f_agrees_with_the_independent_object_scorer(checks):
    import objects
    import plyio

    partial, complete = (
        plyio.xyz(plyio.read(checks / f"objects/real/sofa_{kind}.ply"))
        for kind in ("partial", "complete")
    )
    added = complete * 1.06
    ours = Reference(partial, complete, 0.02 * np.ptp(complete, axis=0).max()).score(added)
    assert ours.f == pytest.approx(objects.score(partial, added, complete)["F"], abs=3)
