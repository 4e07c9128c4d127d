import numpy as np
import pytest

from scanmend.core.bench import Settings, run_suite
from scanmend.core.bench.structure import calibration_error


def test_calibration_error_worked_by_hand():
    confidence, is_right = np.array([0.95, 0.95, 0.25, 0.25]), np.array([True, True, True, False])
    assert calibration_error(confidence, is_right) == pytest.approx((0.05 + 0.25) / 2)


def test_a_higher_threshold_trades_recall_for_precision():
    _, thresholds, _ = run_suite("structure", Settings(small=True, device="cpu"))
    (_, low_precision, low_recall, *_), *_, (_, high_precision, high_recall, *_) = thresholds.rows
    assert high_precision > low_precision
    assert high_recall < low_recall
