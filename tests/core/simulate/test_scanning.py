import numpy as np
import pytest

from scanmend.core.simulate.dice import Dice
from scanmend.core.simulate.facades import simulate_facade
from scanmend.core.simulate.jumbles import jumbled_front
from scanmend.core.simulate.mesh import Material, MeshBuilder
from scanmend.core.simulate.samples import SAMPLES, make_sample
from scanmend.core.simulate.scanner import Beams, scan_mesh


def scan_board_before_wall(opacity):
    """From 10 m, with a board of 1 m by 1 m half way."""
    out = MeshBuilder()
    out.box((-3, 3), (0, 0), (-3, 3), Material(1, 1, 1))
    out.box((-0.5, 0.5), (-5, -5), (-0.5, 0.5), Material(1, 0, 0, opacity))
    corners = np.array([(x, 0, z) for x in (-3, 0, 3) for z in (-3, 3)])
    beams = Beams.towards(np.array([0.0, -10, 0]), corners, 0.003)
    xyz = scan_mesh(out.mesh(), beams, np.random.default_rng(0), noise=0.002).xyz
    return xyz[xyz[:, 1] < -2], xyz[xyz[:, 1] > -2]


def test_a_board_half_way_casts_a_shadow_of_twice_its_size():
    board, wall = scan_board_before_wall(1)
    assert abs(wall[:, ::2]).max(1).min() == pytest.approx(1, abs=0.03)
    assert abs(board[:, ::2]).max() == pytest.approx(0.5, abs=0.02)
    assert wall[:, 1].std() == pytest.approx(0.002, rel=0.15)


def test_beams_pass_through_glass():
    board, wall = scan_board_before_wall(0.25)
    behind = (abs(wall[:, ::2]).max(1) < 1).sum()
    assert 0.2 < len(board) / (len(board) + behind) < 0.5


@pytest.mark.parametrize("spacing", [0.03, 0.1])
def test_a_facade_has_the_asked_spacing_and_shadow(spacing):
    facade = simulate_facade(5, spacing, (12, 8), hidden_share=0.3)
    assert facade.truth.spacing == pytest.approx(spacing, rel=0.3)
    assert 0.2 < facade.hidden.mean() < 0.45
    assert np.array_equal(facade.measured.xyz, facade.truth.xyz[~facade.hidden])


def test_the_seed_decides_the_facade():
    first, again, other = (simulate_facade(seed, 0.1, (9, 6)).measured.xyz for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_is_part_of_its_truth(name):
    assert 0.3 < len(make_sample(name).xyz) / len(make_sample(name, complete=True).xyz) < 0.9


@pytest.mark.parametrize("size", [(9, 5), (30, 20)])
def test_jumbled_fronts_span_their_width(size):
    for seed in range(30):
        corners = jumbled_front(Dice(seed), *size).triangles
        assert np.isfinite(corners).all()
        assert np.ptp(corners[..., 0]) == pytest.approx(size[0], abs=3)
