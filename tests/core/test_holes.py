import numpy as np
import pytest

from scanmend.core.holes import group_into_holes, list_holes
from scanmend.core.patch import Patch, Source
from scanmend.core.spacing import typical_spacing


def sheet(left, width, height, steps=(0.01, 0.01)):
    x, z = np.meshgrid(np.arange(0, width, steps[0]), np.arange(0, height, steps[1]))
    return np.column_stack([left + x.ravel(), 0 * x.ravel(), z.ravel()])


def test_holes_have_their_area_confidence_and_source():
    parts = [Patch.of(sheet(0, 2, 1), 0.9, Source.MIRRORED), Patch.of(sheet(5, 1, 0.5), 0.5)]
    first, second = list_holes(group_into_holes(Patch.join(parts), 0.01, on_wall=True))
    assert (first.id, first.points, first.source) == (1, 20_000, Source.MIRRORED)
    assert (second.id, second.points, second.source) == (2, 5000, Source.GENERATED)
    assert (first.area, second.area) == pytest.approx((2, 0.5), rel=0.06)
    assert (first.confidence, second.confidence) == pytest.approx((0.9, 0.5))


@pytest.mark.parametrize("steps", [(0.01, 0.01), (0.02, 0.005)])
@pytest.mark.parametrize("side", [1, 6])
def test_spacing_is_that_of_the_area_a_point_stands_for(steps, side):
    assert typical_spacing(sheet(0, side, side, steps)) == pytest.approx(0.01, rel=0.15)
