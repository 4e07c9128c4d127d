import json
import subprocess
import sys

from scanmend.app.cli import main


def test_info_describes_a_file(tmp_path, capsys):
    path = tmp_path / "a.xyz"
    path.write_text("1 2 3 10 20 30\n4.5 5 6 10 20 30\nnan 1 1 0 0 0\n")
    assert main(["info", str(path), "--json", "--unit", "us-ft"]) == 0
    out, err = capsys.readouterr()
    facts = json.loads(out)
    assert (facts["points"], facts["has_colour"], facts["unit"]) == (2, True, "US survey foot")
    assert facts["bounds"] == [[1, 2, 3], [4.5, 5, 6]]
    assert "without valid coordinates" in err
    assert main(["info", str(path), "--columns", "y,x,z"]) == 0
    assert "Y         1.0000 to 4.5000" in capsys.readouterr().out


def test_a_binary_ply_loads_no_heavy_library(tmp_path):
    (tmp_path / "a.xyz").write_text("1 2 3\n")
    main(["convert", str(tmp_path / "a.xyz"), str(tmp_path / "a.ply")])
    script = (
        "import sys; from scanmend.app.cli import main; main(['convert', 'a.ply', 'b.ply']);"
        "print(*{'scipy', 'pyarrow', 'laspy', 'pyproj', 'trimesh', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip() == b""
