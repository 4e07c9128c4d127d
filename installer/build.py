"""Builds the one-folder bundle, and this system's installer around it, into dist/.

Run it with the Python of the environment that is to be bundled. Its torch decides whether the
result is a CPU or a CUDA build.
"""

import os
import platform
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

from licences import third_party_licences
from start import WINDOW_LIBRARIES

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
WORK, DIST = ROOT / "build" / "bundle", ROOT / "dist"
BUNDLE = DIST / "scanmend"
ICON = ROOT / "resources" / "icons" / "scanmend.svg"
VERSION = version("scanmend")
# Not every library: stripping breaks those that auditwheel has rewritten, such as NumPy's OpenBLAS.
STRIPPED = ("torch/lib/libtorch*.so", "vtkmodules/libvtk*.so", "libpython*")


def main() -> None:
    import torch

    build_bundle()
    name = f"scanmend-{VERSION}-{'cuda' if torch.version.cuda else 'cpu'}-{platform.machine()}"
    wrap = {"linux": make_deb, "win32": make_setup, "darwin": make_dmg}[sys.platform]
    result = wrap(name)
    print(f"{result}: {result.stat().st_size / 1e6:,.0f} MB")


def run(*words: str | Path) -> None:
    subprocess.run(words, check=True)


def build_bundle() -> None:
    shutil.rmtree(WORK / "source", ignore_errors=True)
    # PyInstaller cannot follow an editable install, and the wheel holds just what may be shipped.
    run(sys.executable, "-m", "build", "--outdir", WORK / "source", ROOT)
    with zipfile.ZipFile(next((WORK / "source").glob("*.whl"))) as wheel:
        wheel.extractall(WORK / "source")
    (WORK / "THIRD-PARTY-LICENCES.txt").write_text(third_party_licences(), encoding="utf-8")
    draw_icon(WORK / "scanmend.png")
    folders = "--workpath", WORK, "--distpath", DIST
    run(sys.executable, "-m", "PyInstaller", "--noconfirm", *folders, HERE / "scanmend.spec")
    if sys.platform == "linux":
        libraries = (path for pattern in STRIPPED for path in (BUNDLE / "_internal").glob(pattern))
        run("strip", "--strip-unneeded", *(path for path in libraries if not path.is_symlink()))


def draw_icon(path: Path) -> None:
    from PySide6.QtGui import QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    image = QImage(512, 512, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    image.save(str(path))


def make_deb(name: str) -> Path:
    tree, result = WORK / "deb", DIST / f"{name}.deb"
    shutil.rmtree(tree, ignore_errors=True)
    shutil.copytree(BUNDLE, tree / "opt/scanmend", symlinks=True, copy_function=os.link)
    for folder, source in {
        "usr/share/applications": HERE / "scanmend.desktop",
        "usr/share/mime/packages": HERE / "scanmend.xml",
        "usr/share/icons/hicolor/scalable/apps": ICON,
        "usr/share/doc/scanmend": WORK / "THIRD-PARTY-LICENCES.txt",
    }.items():
        (tree / folder).mkdir(parents=True)
        shutil.copy(source, tree / folder)
    (tree / "usr/bin").mkdir()
    (tree / "usr/bin/scanmend").symlink_to("/opt/scanmend/scanmend")
    control = {
        "Package": "scanmend",
        "Version": VERSION.replace(".dev", "~dev"),  # so that it sorts before the release
        "Architecture": subprocess.getoutput("dpkg --print-architecture"),
        "Maintainer": "Scanmend",
        "Section": "graphics",
        "Priority": "optional",
        "Installed-Size": sum(path.lstat().st_size for path in tree.rglob("*")) // 1024,
        "Depends": ", ".join(
            [f"libc6 (>= {platform.libc_ver()[1]})", "libstdc++6", *WINDOW_LIBRARIES]
        ),
        "Description": "Fills what trees, cars and blind sides hid in a laser scan",
    }
    (tree / "DEBIAN").mkdir()
    (tree / "DEBIAN/control").write_text("".join(f"{k}: {v}\n" for k, v in control.items()))
    run("dpkg-deb", "--root-owner-group", "-Zzstd", "-z6", "--build", tree, result)
    return result


def make_setup(name: str) -> Path:
    result = DIST / f"{name}-setup.exe"
    settings = f"-DVERSION={VERSION}", f"-DBUNDLE={BUNDLE}", f"-DRESULT={result}"
    run("makensis", "-V2", *settings, HERE / "scanmend.nsi")
    return result


def make_dmg(name: str) -> Path:
    disk, result = WORK / "dmg", DIST / f"{name}.dmg"
    shutil.rmtree(disk, ignore_errors=True)
    run("ditto", DIST / "Scanmend.app", disk / "Scanmend.app")
    (disk / "Applications").symlink_to("/Applications")
    run("hdiutil", "create", "-ov", "-volname", "Scanmend", "-srcfolder", disk, result)
    return result


if __name__ == "__main__":
    main()
