import numpy as np
import pytest

from scanmend.app.cli import main
from scanmend.core import read, repair, write
from scanmend.core.bench import sites
from scanmend.core.repair import survey
from scanmend.core.simulate.facades import simulate_facade
from scanmend.core.simulate.streets import simulate_street


@pytest.mark.parametrize("seed", [0, 14])
def test_a_streets_facades_are_found_and_nothing_else(seed):
    street = simulate_street(seed)
    site = survey(sites.street_scan(street, with_stations=False))
    found, visible = sites.found_area(street, site)
    assert found > 0.9 * visible
    assert sites.false_facades(street, site) == []


def test_stations_help_and_keep_points_out_of_the_beams():
    known, unknown = sites.line_of_sight([1], "cpu").rows
    assert known[3] > unknown[3]
    assert known[4] < 1


@pytest.mark.parametrize("shape", ["S", "tower"])
def test_a_curved_wall_is_unrolled_to_its_true_length(shape):
    wall = simulate_facade(3, 0.06, (36, 10), hidden_share=0.1).measured
    scan = sites.scan_of(wall.moved_to(sites.bent(shape, 36).to_local(wall.xyz)))
    site = survey(scan)
    (facade,) = site.facades
    middle = np.abs(wall.xyz[:, 0] - 18) < 16
    slip = (facade.to_wall(site.cloud.xyz)[:, 0] - wall.xyz[:, 0])[middle]
    # A tower may be cut open anywhere, so the slip counts round its girth.
    slip = (slip - slip[0] + 18) % 36 - 18
    assert facade.curved and np.percentile(np.abs(slip), 95) < 0.36


def test_a_batch_goes_on_past_a_bad_file(tmp_path, capsys):
    scan = sites.scan_of(simulate_facade(14, 0.07, (14, 9), hidden_share=0.25).measured)
    (tmp_path / "bad.ply").write_text("ply\n")
    write(tmp_path / "good.ply", scan)
    inputs = [str(tmp_path / name) for name in ("bad.ply", "good.ply")]
    assert main(["repair", *inputs, "-o", f"{tmp_path}/out/"]) == 1
    assert "1 repaired, 1 failed" in capsys.readouterr().out
    result = read(tmp_path / "out" / "good.repaired.ply")
    assert np.array_equal(result.xyz[: len(scan)], scan.xyz)
    assert result.synthetic.sum() == len(repair(scan).added)
