# PyInstaller's recipe. Run installer/build.py, which prepares build/bundle first.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules

ROOT = Path(SPECPATH).parent
WORK = ROOT / "build" / "bundle"
SOURCE = WORK / "source"
ICON = None if sys.platform == "linux" else str(WORK / "scanmend.png")

UNUSED_MODULES = [
    *("IPython", "ipywidgets", "jedi", "hypothesis", "mypy", "pytest", "tkinter"),
    # pyvista imports the parts of VTK that it uses; this one would bring all of the others.
    *("vtk", "vtkmodules.all"),
    *("open3d.ml.tf", "open3d.ml.torch", "open3d._ml3d", "pyarrow.flight", "pyarrow.substrait"),
    "plyfile",  # GPL, for the tests alone
]
UNUSED_FILES = (
    *("torch/test/", "torch/include/", "torch/bin/test_", "torch/bin/protoc", "PySide6/Qt/translations/"),
    *("pyarrow/include/", "pyarrow/tests/", "pyarrow/src/", "plotly/package_data/datasets/"),
)

# Commands, formats and methods are imported by name when they are needed.
modules = [
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")
    for path in (SOURCE / "scanmend").rglob("*.py")
]
analysis = Analysis(
    [str(ROOT / "main.py")],
    pathex=[str(SOURCE)],
    hiddenimports=[*modules, *collect_submodules("pyvista"), *collect_submodules("pyvista_validation")],
    datas=[
        (str(SOURCE / "scanmend" / "resources"), "scanmend/resources"),
        *((str(folder), folder.name) for folder in SOURCE.glob("*.dist-info")),
        (str(WORK / "THIRD-PARTY-LICENCES.txt"), "."),
    ],
    excludes=UNUSED_MODULES,
)
binaries, datas = (
    [entry for entry in entries if not Path(entry[0]).as_posix().startswith(UNUSED_FILES)]
    for entries in (analysis.binaries, analysis.datas)
)
code = PYZ(analysis.pure)


def program(name, console):
    return EXE(code, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=ICON)


# On Windows a program either always opens a console or can never print, so there is one of each.
programs = [program("scanmend", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("scanmendw", console=False))
folder = COLLECT(*programs, binaries, datas, name="scanmend")
if sys.platform == "darwin":
    BUNDLE(folder, name="Scanmend.app", icon=ICON, bundle_identifier="org.scanmend.Scanmend")
