from scanmend.core.io import read


def test_blocks_follow_one_another(saved):
    text = "2\r\n1.5 2 3 10 20 30 40\r\n4 5 6 -2047 1 2 3\r\n\r\n0\r\n1\r\n7 8 9 55\r\n"
    scan = read(saved("a.pts", text))
    assert scan.xyz.tolist() == [[1.5, 2, 3], [4, 5, 6], [7, 8, 9]]
    assert scan.intensity.tolist() == [10, -2047, 55]
    assert scan.colour.tolist() == [[20, 30, 40], [1, 2, 3], [0, 0, 0]]


def test_a_file_without_counts_is_plain_text(saved):
    assert read(saved("a.pts", "1 2 3\n4 5 6\n")).xyz.tolist() == [[1, 2, 3], [4, 5, 6]]


def test_a_wrong_count_is_refused(refusal):
    assert "99,999,999,999 points are declared and 1 follow" in refusal(
        "a.pts", "99999999999\n1 2 3\n"
    )
    assert "line 3 should start a block" in refusal("a.pts", "1\n1 2 3\n4 5 6\n")
