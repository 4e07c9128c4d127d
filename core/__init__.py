"""Reading, repairing, evaluating and writing scans, with no interface code.

scan = read("street.laz")
result = repair(scan)
print(evaluate(scan, result).surface.f)
write("repaired.laz", scan, result.added)
"""

import os
import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scanmend.core.errors import ScanmendError
    from scanmend.core.evaluation import evaluate
    from scanmend.core.io import read, write
    from scanmend.core.methods import METHODS
    from scanmend.core.patch import Patch
    from scanmend.core.repair import Repair, repair
    from scanmend.core.scan import Scan

__all__ = [
    "METHODS",
    "Patch",
    "Repair",
    "Scan",
    "ScanmendError",
    "evaluate",
    "read",
    "repair",
    "write",
]

_MODULES = {
    "METHODS": "methods",
    "Patch": "patch",
    "Repair": "repair",
    "Scan": "scan",
    "ScanmendError": "errors",
    "evaluate": "evaluation",
    "read": "io",
    "repair": "repair",
    "write": "io",
}

# torch reads both as it loads. By default its threads spin so long between operations that a repair
# takes ten times as long while another program uses one of the cores; and Linux maps each large
# tensor 4 kB at a time.
os.environ.setdefault("GOMP_SPINCOUNT", "2000")
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")


class _Package(ModuleType):
    """Imports each name at its first use, so that no command pays for what it does not need."""

    def __getattr__(self, name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __setattr__(self, name: str, value: object) -> None:
        # Importing the module `repair` would otherwise put it in the place of the function.
        if not (name in _MODULES and isinstance(value, ModuleType)):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *__all__]


sys.modules[__name__].__class__ = _Package
