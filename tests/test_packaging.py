import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_every_subpackage_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    sources = (path for top in ("app", "core", "resources") for path in (ROOT / top).rglob("*.py"))
    folders = {".".join(("scanmend", *path.parent.relative_to(ROOT).parts)) for path in sources}
    assert set(listed) == folders
