import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_every_subpackage_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    sources = (path for top in ("app", "core", "resources") for path in (ROOT / top).rglob("*.py"))
    folders = {".".join(("scanmend", *path.parent.relative_to(ROOT).parts)) for path in sources}
    assert set(listed) == folders


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source distribution, as a release is."""
    folder = tmp_path_factory.mktemp("wheel")
    command = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(command, check=True, capture_output=True)
    return next(folder.glob("*.whl"))


def test_the_research_weights_are_in_no_package(wheel):
    with zipfile.ZipFile(wheel) as archive, tarfile.open(next(wheel.parent.glob("*.gz"))) as source:
        names = [*archive.namelist(), *source.getnames()]
    weights = {Path(name).name for name in names if name.endswith(".safetensors")}
    assert weights == {path.name for path in (ROOT / "resources/weights").glob("*.safetensors")}


def test_the_installed_wheel_passes_the_self_test_outside_the_checkout(wheel, tmp_path):
    target = tmp_path / "installed"
    install = "install", "--no-deps", "--no-index", "--target", target, wheel
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, capture_output=True)
    # With -S the checkout's editable install is not seen; the libraries come by the path.
    path = os.pathsep.join([str(target), sysconfig.get_path("purelib")])
    homes = dict.fromkeys(("XDG_STATE_HOME", "XDG_DATA_HOME"), str(tmp_path))
    done = subprocess.run(
        [sys.executable, "-S", shutil.copy(ROOT / "main.py", tmp_path), "--self-test"],
        cwd=tmp_path,
        env=os.environ | homes | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "facade by structure" in done.stdout and "object by spcnet" in done.stdout
