"""The licences of everything that Scanmend needs at run time, as one text."""

import re
import sys
import sysconfig
from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_PREFACE = """\
Scanmend is distributed with the software below, each part under its own terms.

Qt and PySide6 are used under the GNU LGPL 3 (https://www.gnu.org/licenses/lgpl-3.0.html), as shared
libraries that you may replace. Their source is at https://code.qt.io.

The spcnet weights were trained in part on the YCB object set (Calli et al. 2015, CC BY 4.0).
"""


def third_party_licences() -> str:
    folders = sysconfig.get_path("stdlib"), sys.base_prefix
    python = [path for folder in folders for path in Path(folder).glob("LICENSE.txt")]
    parts = [_PREFACE, *(f"Python\n\n{path.read_text(encoding='utf-8')}" for path in python)]
    parts += [_terms(each) for _, each in sorted(_needed_by("scanmend", set(), {}).items())]
    return f"\n\n{'=' * 100}\n".join(parts)


def _needed_by(
    name: str, extras: set[str], found: dict[str, Distribution]
) -> dict[str, Distribution]:
    for needed in map(Requirement, distribution(name).requires or []):
        marker = needed.marker
        applies = not marker or any(marker.evaluate({"extra": each}) for each in {"", *extras})
        if applies and needed.name.lower() not in found:
            found[needed.name.lower()] = distribution(needed.name)
            _needed_by(needed.name, needed.extras, found)
    return found


def _terms(package: Distribution) -> str:
    about = package.metadata
    stated = [text for key in ("License-Expression", "License") for text in about.get_all(key, [])]
    stated += [each for each in about.get_all("Classifier", []) if each.startswith("License")]
    texts = [
        Path(str(file.locate())).read_text(encoding="utf-8", errors="replace")
        for file in package.files or []
        if _LICENCE_FILE.search(file.name) and file.suffix not in (".py", ".pyc", ".pyi")
    ]
    return "\n\n".join([f"{package.name} {package.version}", *stated[:1], *texts])
