from dataclasses import replace

import numpy as np
import pytest

from scanmend.core.bench.sites import scan_of
from scanmend.core.simulate.streets import simulate_street
from scanmend.core.site.registration import RegistrationError, register
from scanmend.core.turns import turn_about_z


def displaced(scan):
    return replace(scan, xyz=scan.xyz @ turn_about_z(2.1) + (7, -4, 0.6))


def test_a_neighbouring_station_is_laid_back_within_centimetres():
    fixed, second = map(scan_of, simulate_street(0).scans[:2])
    moving = displaced(second)
    found = register(fixed, moving)
    assert np.linalg.norm(found.apply(moving.xyz) - second.xyz, axis=1).max() < 0.05


def test_a_station_that_fits_in_two_places_is_refused():
    fixed, second = map(scan_of, simulate_street(5).scans[:2])
    with pytest.raises(RegistrationError, match="two places"):
        register(fixed, displaced(second))


def test_another_street_is_refused():
    fixed, other = (scan_of(simulate_street(seed).scans[0]) for seed in (3, 4))
    with pytest.raises(RegistrationError, match="pick three pairs"):
        register(fixed, displaced(other))
