import numpy as np
import pytest

from scanmend.core.local import LocalFrame
from scanmend.core.scan import Scan

METRES = np.random.default_rng(0).random((20_001, 3)) * [20, 1, 10]


@pytest.mark.parametrize(
    "scan",
    [
        Scan(METRES + np.array([691234, 5336789, 512])),
        Scan(METRES * 1000, unit=0.001),
        Scan(METRES / [0.3048, 0.3048, 1], unit=0.3048, height_unit=1),
        Scan(METRES[:, [0, 2, 1]] * [1, 1, -1], up="y"),
    ],
)
def test_the_same_wall_in_any_unit_and_axes_is_the_same_cloud(scan):
    frame = LocalFrame.of(scan)
    local = frame.cloud(scan).xyz
    assert np.abs((local - local[0]) - (METRES - METRES[0])).max() < 1e-5
    assert np.abs(frame.to_world(local) - scan.xyz).max() * frame.unit < 1e-5


def test_a_stray_point_costs_the_rest_no_precision():
    scan = Scan(np.vstack([[5e6, 5e6, 0], METRES]))
    frame = LocalFrame.of(scan)
    assert np.abs(frame.to_world(frame.to_local(METRES)) - METRES).max() < 1e-5
