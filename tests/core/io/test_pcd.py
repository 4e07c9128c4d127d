import struct

import lzf
import numpy as np
import pytest

from scanmend.core.io import read

HEADER = (
    "# .PCD v.7\nVERSION .7\nFIELDS x y z _ rgb pair\nSIZE 4 4 4 1 4 2\nTYPE F F F U F I\n"
    "COUNT 1 1 1 4 1 2\nWIDTH 3\nHEIGHT 1\nVIEWPOINT 1 2 3 1 0 0 0\nPOINTS 3\nDATA {}\n"
)
ROWS = np.array(
    [(1, 2, 3, 0, 0x0A141E, (5, 6)), (np.nan, 0, 0, 0, 0, (0, 0)), (4, 5, 6, 0, 0xFF0001, (7, -8))],
    "<f4,<f4,<f4,<u4,<u4,(2,)<i2",
)


def body(kind):
    if kind == "binary":
        return ROWS.tobytes()
    if kind == "ascii":
        return b"1 2 3 9.25571649e-40 5 6 \nnan 0 0 0 0 0\n4 5 6 16711681 7 -8\n"
    plain = b"".join(ROWS[name].tobytes() for name in ROWS.dtype.names)
    packed = lzf.compress(plain, 1000)
    return struct.pack("<II", len(packed), len(plain)) + packed


@pytest.mark.parametrize("kind", ["ascii", "binary", "binary_compressed"])
def test_each_encoding(saved, refusal, kind):
    content = HEADER.format(kind).encode() + body(kind)
    scan = read(saved("a.pcd", content))
    assert scan.xyz.tolist() == [[1, 2, 3], [4, 5, 6]]
    assert scan.colour.tolist() == [[10, 20, 30], [255, 0, 1]]
    assert list(scan.fields) == ["red", "green", "blue", "pair_0", "pair_1"]
    assert scan.fields["pair_1"].tolist() == [6, -8]
    assert scan.stations.tolist() == [[1, 2, 3]]
    assert "cut short" in refusal("a.pcd", content[:-9])
