"""Seeded damage to each parser's input gives a scan or a one-line `ReadError`, and nothing else."""

import re
import struct

import lzf
import numpy as np
import pytest

from scanmend.core.errors import ReadError
from scanmend.core.io import read, write

ROWS = [(691234.5 + n / 8, 5336789.25 - n / 4, 512.125 + n, n, 2 * n, 3 * n) for n in range(1, 7)]
TEXT = "".join(" ".join(map(str, row)) + "\n" for row in ROWS)
RECORDS = np.array(ROWS, "<f8,<f8,<f8,u1,u1,u1")
COLUMNS = b"".join(RECORDS[name].tobytes() for name in RECORDS.dtype.names)
PACKED = lzf.compress(COLUMNS, 1000)
PLY = (
    'ply\nformat {} 1.0\ncomment scanmend {{"unit":1,"stations":[[1,2,3]]}}\nelement vertex 6\n'
    "property double x\nproperty double y\nproperty double z\n"
    "property uchar red\nproperty uchar green\nproperty uchar blue\n{}end_header\n"
)
LIST = "property list uchar uchar views\n"
PCD = (
    "# .PCD\nFIELDS x y z r g b\nSIZE 8 8 8 1 1 1\nTYPE F F F U U U\nCOUNT 1 1 1 1 1 1\n"
    "WIDTH 6\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 6\nDATA {}\n"
)
PTX = "2\n3\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n"
FILES = {
    "text.ply": PLY.format("ascii", "") + TEXT,
    "text_lists.ply": PLY.format("ascii", LIST) + TEXT.replace("\n", " 2 7 8\n"),
    "binary.ply": PLY.format("binary_little_endian", "").encode() + RECORDS.tobytes(),
    "binary_lists.ply": PLY.format("binary_little_endian", LIST).encode()
    + b"".join(row.tobytes() + b"\2\7\7" for row in RECORDS),
    "text.pcd": PCD.format("ascii") + TEXT,
    "binary.pcd": PCD.format("binary").encode() + RECORDS.tobytes(),
    "packed.pcd": PCD.format("binary_compressed").encode()
    + struct.pack("<II", len(PACKED), len(COLUMNS))
    + PACKED,
    "a.pts": f"6\n{TEXT}" * 2,
    "a.ptx": (PTX + TEXT) * 2,
    "a.xyz": TEXT,
    "a.csv": "Wall\nE;N;H;R;G;B\n" + TEXT.replace(" ", ";").replace(".", ","),
}
WORDS = [
    b"",
    b"0",
    b"-1",
    b"9" * 12,
    b"9" * 5000,
    b"nan",
    b"1e999",
    b"x",
    b'"',
    b"\n",
    b"\r",
    b" ",
    b",",
    b"\xff",
]


def mutated(data, random):
    for _ in range(random.integers(1, 4)):
        at, word = int(random.integers(len(data) + 1)), WORDS[random.integers(len(WORDS))]
        lines = data.splitlines(keepends=True) or [b""]
        line = int(random.integers(len(lines)))
        match random.integers(6):
            case 0:
                data = data[:at]
            case 1:
                data = data[:at] + random.bytes(1) + data[at + 1 :]
            case 2:
                data = data[:at] + word + data[at:]
            case 3:
                data = b"".join(
                    lines[:line] + [lines[line]] * random.choice([0, 2]) + lines[line + 1 :]
                )
            case _:
                data = data[:at] + re.sub(rb"(?<=\s)\S+", word, data[at:], count=1)
    return data


def survives(path, data, rounds):
    """Check every mutation, and count those that were refused."""
    random, refused = np.random.default_rng(len(data)), 0
    for _ in range(rounds):
        path.write_bytes(mutated(data, random))
        try:
            scan = read(path)
        except ReadError as error:
            assert str(error).startswith(path.name) and "\n" not in str(error)
            refused += 1
        else:
            assert len(scan) and np.isfinite(scan.xyz).all()
            assert all(values.shape == (len(scan),) for values in scan.fields.values())
    return refused


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", FILES)
def test_our_parsers(saved, name):
    path = saved(name, FILES[name])
    assert read(path).xyz[:6].tolist() == [list(row[:3]) for row in ROWS]
    assert survives(path, path.read_bytes(), 200) > 40


@pytest.mark.parametrize("name", ["a.las", "a.laz", "a.e57"])
def test_the_libraries(tmp_path, wall, name):
    write(tmp_path / name, wall)
    assert survives(tmp_path / name, (tmp_path / name).read_bytes(), 100) > 10
