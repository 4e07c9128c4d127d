import pickle

import numpy as np
import pytest

from scanmend.core.errors import ReadError
from scanmend.core.io import ColumnsError, lines, read, write
from scanmend.core.scan import Scan

POINTS = [
    [691234.567, 5336789.125, 512.5],
    [691235.25, 5336790.5, -3.75],
    [691233.125, 5336788.75, 0.25],
]


def rows(pattern):
    return "".join(pattern.format(x=x, y=y, z=z, n=n + 1) for n, (x, y, z) in enumerate(POINTS))


CLEAN, COMMAS = rows("{x} {y} {z}\n"), rows("{x},{y},{z}\n")
AS_SAVED = {
    "clean": CLEAN,
    "no last newline": CLEAN.strip(),
    "aligned": rows("  {x:12}\t {y:14} {z:9}  \n"),
    "tabs": rows("{x}\t{y}\t{z}\n"),
    "bars": rows("{x}|{y}|{z}\n"),
    "comma and space": rows("{x}, {y}, {z}\n"),
    "excel in germany": "\ufeffX;Y;Z\r\n" + rows("{x};{y};{z}\r\n").replace(".", ","),
    "decimal commas between spaces": CLEAN.replace(".", ","),
    "quoted decimal commas": rows('"{x}";"{y}";"{z}"\n').replace(".", ",").replace(";", ","),
    "thousands": rows('"{x:,}","{y:,}",{z}\n'),
    "thousands in spaces": rows("{x:_};{y:_};{z}\n").replace("_", " ").replace(".", ","),
    "thousands in dots": rows("{x:_};{y:_};{z}\n").replace(".", ",").replace("_", "."),
    "old mac": CLEAN.replace("\n", "\r"),
    "cloudcompare": "//X Y Z\n3\n" + CLEAN,
    "title": "Scan of wall\nJob 12, 2024\n\n" + CLEAN,
    "title and headings": "North wall,,\n\nx,y,z\nm,m,m\n" + COMMAS,
    "blank rows": "\n" + rows("{x},{y},{z}\n\n,,\n  \n"),
    "comments": "# origin 1 2 3\n" + rows("{x} {y} {z}\n# checked\n"),
    "trailing delimiter": "X;Y;Z;\n" + rows("{x};{y};{z};\n"),
    "point number": rows("{n} {x} {y} {z}\n"),
    "point name and code": rows("P{n},{x},{y},{z},wall\n"),
    "some codes": rows("{n},{x},{y},{z}\n").replace("-3.75", "-3.75,kerb"),
    "headings in any order": "HEIGHT,northing,Point,Easting\n" + rows("{z},{y},{n},{x}\n"),
    "letters": "P N E H\n" + rows("{n} {y} {x} {z}\n"),
    "surveyors' x": "X (Northing),Y (Easting),Z\n" + rows("{y},{x},{z}\n"),
    "joined files": rows("X,Y,Z\n{x},{y},{z}\n"),
    "exponents": rows("{x:+.12e} {y:+.12e} {z:+.12e}\n"),
    "windows code page": ("Hochwert;Rechtswert;Höhe\n" + rows("{y};{x};{z}\n")).encode("cp1252"),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_text_as_people_save_it_reads_like_the_clean_file(saved, form):
    assert read(saved("Façade nord.TXT", AS_SAVED[form])).xyz.tolist() == POINTS


@pytest.mark.parametrize(
    ("rest", "names"),
    [
        ("0.5", ["intensity"]),
        ("10 20 30", ["red", "green", "blue"]),
        ("0 0.6 -0.8", ["nx", "ny", "nz"]),
        ("-1035 10 20 30", ["intensity", "red", "green", "blue"]),
        ("10 20 30 0.25", ["red", "green", "blue", "intensity"]),
        ("10 20 30 255", ["red", "green", "blue", "alpha"]),
        ("0 0 1 10 20 30", ["nx", "ny", "nz", "red", "green", "blue"]),
        ("7 8.5", ["column_4", "column_5"]),
    ],
)
def test_columns_without_headings_are_told_by_their_values(saved, rest, names):
    scan = read(saved("a.xyz", rows("{x} {y} {z} " + rest + "\n")))
    assert list(scan.fields) == names
    assert [values[0] for values in scan.fields.values()] == [float(a) for a in rest.split()]


def test_ambiguous_columns_are_asked_about_and_can_be_assigned(saved):
    path = saved("a.xyz", rows("{x} {y} {z} 10 20 30 40\n"))
    with pytest.raises(
        ColumnsError, match=r"column 4 or 5.*--columns x,y,z,intensity,red"
    ) as caught:
        read(path)
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.preview[0] == ["691234.567", "5336789.125", "512.5", "10", "20", "30", "40"]
    assert read(path, columns=error.suggestion).colour[0].tolist() == [20, 30, 40]
    scan = read(path, columns=["Y", "X", "Z", "red", "green", "blue", "skip"])
    assert scan.xyz[0].tolist() == [5336789.125, 691234.567, 512.5]
    assert list(scan.fields) == ["red", "green", "blue"]
    with pytest.raises(ColumnsError, match="7 columns"):
        read(path, columns=["x", "y", "y"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b,c\n" + COMMAS, "no heading could mean X"),
        ("Easting,East,North,Height\n" + rows("{x},{x},{y},{z}\n"), "several headings"),
        ("Point no Northing Easting Height\n" + rows("{n} {y} {x} {z}\n"), "do not line up"),
        (rows("7 {x} {y} {z}\n"), "X or a point number"),
        ("1,234\t950\t12\n980\t2,500\t1,200\n", "decimal or thousands"),
        (CLEAN + "1.5 oops 2\n", "line 4 has 'oops' where y should be"),
        ("1.5 oops 2\n" + CLEAN, "line 1 has 'oops'"),
        ("#DIV/0!,1.5,2\n" + COMMAS, "line 1 has '#DIV/0!'"),
        (CLEAN + "691234.5 53", "line 4 has 2 values where 3 are expected: the file is cut short"),
        ("1.250 2.250 512.375\n" * 40 + "1.250 2.250 51", "line 41 stops in the middle"),
        ("v 1 2 3\nv 4 5 6\nv 1 1 1\nf 1 2 3\n", "it is a mesh"),
        (CLEAN.encode("utf-16"), "save it as UTF-8"),
        ("x,y,z\n", "no rows"),
        ("", "empty"),
    ],
)
def test_what_cannot_be_read_for_certain_gets_its_cause(refusal, content, cause):
    assert cause in refusal("a.csv", content)


def test_headings_give_units_and_degrees(saved):
    assert read(saved("a.xyz", "X [mm] Y [mm] Z [mm]\n" + CLEAN)).unit == 0.001
    scan = read(
        saved("a.csv", "Easting (US survey ft),Northing (US survey ft),Height (m)\n" + COMMAS)
    )
    assert (scan.unit, scan.height_unit) == (1200 / 3937, 1)
    scan = read(saved("a.csv", "lat,lon,alt\n48.1,11.5,520\n"))
    assert scan.degrees and scan.xyz.tolist() == [[11.5, 48.1, 520]]


def test_what_is_left_out_is_named(saved):
    scan = read(saved("a.csv", "x,y,z,code\n1,2,3,wall\nnan,2,3,door\n4,,6,door\n"))
    assert scan.xyz.tolist() == [[1, 2, 3]]
    assert scan.notes == (
        "a.csv: column 'code' holds text and was left out",
        "a.csv: 2 records without valid coordinates were skipped",
    )


def test_rows_far_beyond_the_sample_are_read_and_blamed_rightly(saved, monkeypatch):
    monkeypatch.setattr(lines, "_BLOCK", 4096)
    body = "x,y,z,count,code\n" + "1000.125,2000.125,3000.125,7,1\n" * 900 + "1,2,3,7,1\n" * 3000
    scan = read(saved("a.csv", body + "4,5,6,-70000,kerb\n"))
    assert len(scan) == 3901 and scan.xyz[-1].tolist() == [4, 5, 6]
    assert list(scan.fields) == ["count"] and scan.fields["count"][[0, -1]].tolist() == [7, -70000]
    with pytest.raises(ReadError, match="line 3,902 has 'x'"):
        read(saved("a.csv", body + "4,x,6,7,1\n"))


@pytest.mark.parametrize("code", ["0x10", "0X10"])
def test_a_code_that_looks_hexadecimal_is_text_like_any_other(saved, code):
    body = "x,y,z,red,green,blue\n" + "1.5,2.5,3.5,5,6,7\n" * 3000 + "1.5,2.5,3.5,{},6,7\n"
    coded, worded = (read(saved("a.csv", body.format(each))) for each in (code, "oops"))
    assert list(coded.fields) == list(worded.fields) and "red" not in coded.fields


def test_an_unmatched_quote_swallows_no_rows(saved):
    assert len(read(saved("a.csv", 'x,y,z,code\n1,2,3,"12 pipe\n4,5,6,a\n7,8,9,b\n'))) == 3


def test_a_heading_cannot_become_a_formula(tmp_path):
    scan = Scan(np.ones((1, 3)), {"=SUM(A1,B1)": np.array([2])}, crs="LOCAL_CS[]")
    notes = write(tmp_path / "a.csv", scan)
    assert (tmp_path / "a.csv").read_text() == "X,Y,Z,_SUM_A1_B1_\n1,1,1,2\n"
    assert "no room for the CRS" in notes[1]
