from scanmend.core.bench import Settings, facades
from scanmend.core.methods import METHODS
from scanmend.core.progress import silent


def test_every_table_of_the_paper_has_a_row_for_no_repair(monkeypatch):
    quick = [METHODS["pix2pix"], METHODS["hole-fill"]]
    monkeypatch.setattr(facades, "methods_for", lambda kind: quick)
    added, *papers = facades.run(Settings(small=True, device="cpu"), silent)
    assert [table.title.split(":")[0] for table in papers] == [f"Table {n}" for n in "124578"]
    for table in (added, *papers):
        assert any("no repair" in row for row in table.rows)
        assert {len(row) for row in table.rows} == {len(table.headings)}
    nothing, learned, _ = papers[0].rows
    assert nothing[1] == 100
    assert learned[2] > nothing[2]
