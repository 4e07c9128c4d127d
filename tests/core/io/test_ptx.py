from scanmend.core.io import read


def header(count, x, y, z):
    """A station turned a quarter to the left."""
    axes = "0 1 0{0}\n-1 0 0{0}\n0 0 1{0}\n"
    return f"1\n{count}\n{x} {y} {z}\n{axes.format('')}{axes.format(' 0')}{x} {y} {z} 1\n"


def test_poses_are_applied_and_missing_returns_dropped(saved):
    first = header(3, 691000, 5336000, 500) + "0 0 0 0.5\n1 2 3 0.25 10 20 30\n0 0 0 0.5 0 0 0\n"
    second = header(1, 691010, 5336000, 500) + "5 0 0 0.75 1 2 3\n"
    scan = read(saved("a.ptx", first + second))
    assert scan.xyz.tolist() == [[690998, 5336001, 503], [691010, 5336005, 500]]
    assert scan.stations.tolist() == [[691000, 5336000, 500], [691010, 5336000, 500]]
    assert scan.station_index.tolist() == [0, 1]
    assert scan.intensity.tolist() == [0.25, 0.75]
    assert scan.colour.tolist() == [[10, 20, 30], [1, 2, 3]]


def test_the_origin_is_no_station_for_georeferenced_points(saved):
    assert len(read(saved("a.ptx", header(1, 0, 0, 0) + "691000 5336000 500 0.5\n")).stations) == 0


def test_damage_is_refused(refusal):
    assert "2 points are declared and 1 follow" in refusal(
        "a.ptx", header(2, 0, 0, 0) + "1 2 3 1\n"
    )
    assert "cut short" in refusal("a.ptx", header(2, 0, 0, 0)[:16])
    assert "line 1 is not part of a PTX header" in refusal("a.ptx", "1 2 3\n")
