import numpy as np
import pytest

from scanmend.core.errors import RepairError
from scanmend.core.limits import UnitError, check_repairable
from scanmend.core.scan import SYNTHETIC, Scan


def wall(count=30_000):
    return np.random.default_rng(0).random((count, 3)) * [12, 0.02, 5]


def verdict(scan, mode="auto"):
    try:
        check_repairable(scan, mode)
    except RepairError as error:
        return f"{type(error).__name__}: {error}"
    return "fine"


def test_a_wall_is_fine_with_a_stray_point_and_an_object_at_any_scale():
    xyz = wall() + np.array([691000, 5336000, 500])
    xyz[0] += 5e6
    assert verdict(Scan(xyz)) == verdict(Scan(xyz), "facade") == "fine"
    assert verdict(Scan(wall() / 100)) == verdict(Scan(wall() * 1000), "object") == "fine"


@pytest.mark.parametrize(("per_metre", "count"), [(1000, 30_000), (100, 30_000), (100, 400_000)])
def test_an_implausible_size_needs_a_unit(per_metre, count):
    with pytest.raises(UnitError, match="--unit"):
        check_repairable(Scan(wall(count) * per_metre))
    assert verdict(Scan(wall(count) * per_metre, unit=1 / per_metre)) == "fine"


def test_a_tiny_facade_needs_a_unit():
    assert verdict(Scan(wall() / 100), "facade").startswith("UnitError")


def test_degrees_are_refused_with_or_without_a_crs():
    angles = wall() / [75_000, 111_000, 1] + [11.5, 48.1, 500]
    assert "degrees" in verdict(Scan(wall(), degrees=True), "object")
    assert "degrees" in verdict(Scan(angles))
    assert "degrees" in verdict(Scan(angles, unit=1.0))


def test_what_is_no_surface_is_refused():
    line = np.linspace(0, 30, 5000)[:, None] * [0.6, 0.8, 0.1] + [691000, 5336000, 500]
    assert "one line" in verdict(Scan(line)) and "one line" in verdict(Scan(line.round(3)))
    assert "one line" in verdict(Scan(np.ones((100, 3))))
    assert "one line" in verdict(Scan(np.linspace(0, 30, 5000)[:, None] * [0, 0, 1]))
    assert "1 measured point," in verdict(Scan(wall(1)))
    assert "5 measured points" in verdict(Scan(wall(99), {SYNTHETIC: np.arange(99) >= 5}))
