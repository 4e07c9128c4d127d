from scanmend.app.cli import main
from scanmend.core.io import read


def test_convert_records_the_unit_and_says_what_is_lost(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.xyz").write_text("1 2 3\n4 5 6\n")
    assert main(["convert", "a.xyz", "b.laz", "--unit", "mm", "--up", "Y"]) == 0
    scan = read("b.laz")
    assert (scan.xyz.tolist(), scan.unit, scan.up) == ([[1, 2, 3], [4, 5, 6]], 0.001, "y")
    assert main(["convert", "b.laz", "c.csv"]) == 0
    assert "no room for the unit (millimetre), the up axis" in capsys.readouterr().err


def test_mistakes_get_one_line_and_no_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.xyz").write_text("1 2 3\n")
    for words in (["a.xyz"], ["b.obj"], ["missing/b.ply"], ["b.ply", "--added-only"]):
        assert main(["convert", "a.xyz", *words]) == 1
        assert capsys.readouterr().err.splitlines()[-1].startswith("scanmend: ")
    assert [path.name for path in tmp_path.iterdir()] == ["a.xyz"]
