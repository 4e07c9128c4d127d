"""Reading PLY."""


import numpy as np

from scanmend.core.io import metadata
from scanmend.core.io.ply_header import read_header
from scanmend.core.io.request import Request
from scanmend.core.scan import Scan


def read(request: Request) -> Scan:
    with request.path.open("rb") as file:
        header = read_header(file, request)
        element = header.elements[0]
        if not header.byte_order:
            rows = np.loadtxt(file, list(element.types.items()), max_rows=element.count, ndmin=1)
        else:
            rows = np.fromfile(
                file, [(n, header.byte_order + t) for n, t in element.types.items()], element.count
            )
    xyz = np.column_stack([rows[a] for a in "xyz"]).astype(np.float64)
    fields = {n: rows[n].astype(t) for n, t in element.types.items() if n not in ("x", "y", "z")}
    return metadata.restore(Scan(xyz, fields, header=header), header.description)
