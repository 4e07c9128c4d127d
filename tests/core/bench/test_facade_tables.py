import pytest

from scanmend.core.bench import Settings, facades, scans
from scanmend.core.bench.sites import scan_of
from scanmend.core.errors import ReadError
from scanmend.core.io import write
from scanmend.core.progress import silent
from scanmend.core.simulate.facades import simulate_facade


def test_every_table_of_the_paper_has_a_row_for_no_repair():
    settings = Settings(small=True, device="cpu", rows=["no-repair", "pix2pix"])
    added, *papers = facades.run(settings, silent)
    assert [table.title.split(":")[0] for table in papers] == [f"Table {n}" for n in "124578"]
    for table in (added, *papers):
        assert any("no repair" in row for row in table.rows)
        assert {len(row) for row in table.rows} == {len(table.headings)}
    rows = {name: figures for name, *figures in papers[0].rows}
    assert rows["no repair"][0] == 100
    assert rows["pix2pix"][1] > rows["no repair"][1]
    assert set(rows["poisson"]) == {None}


def test_shadows_are_cut_from_the_users_scans(tmp_path):
    settings = Settings(data=tmp_path, rows=["no-repair", "plane-fit"])
    with pytest.raises(ReadError, match="no scans in it"):
        scans.run(settings, silent)
    write(tmp_path / "wall.ply", scan_of(simulate_facade(1, 0.08, (10, 6)).truth))
    recall = {row[0]: row[2] for row in scans.run(settings, silent)[0].rows}
    assert recall["no repair"] == 0
    assert recall["plane-fit"] > 20
