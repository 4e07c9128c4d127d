# PyInstaller's recipe. Run installer/build.py, which prepares build/bundle first.
import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules, get_module_file_attribute

ROOT = Path(SPECPATH).parent
WORK = ROOT / "build" / "bundle"
SOURCE = WORK / "source"
ICON = None if sys.platform == "linux" else str(WORK / "scanmend.png")

UNUSED_MODULES = [
    *("IPython", "ipywidgets", "jedi", "hypothesis", "mypy", "pytest", "tkinter"),
    *("vtk", "vtkmodules.all"),
    *("open3d.ml.tf", "open3d.ml.torch", "open3d._ml3d", "pyarrow.flight", "pyarrow.substrait"),
    "plyfile",  # GPL, for the tests alone
]
UNUSED_FILES = (
    *("torch/test/", "torch/include/", "torch/bin/test_", "torch/bin/protoc", "PySide6/Qt/translations/"),
    *("pyarrow/include/", "pyarrow/tests/", "pyarrow/src/", "plotly/package_data/datasets/"),
    # The system's own OpenGL driver needs the system's own versions of these.
    *("libstdc++.so", "libgcc_s.so", "libgbm.so", "libX11"),
)

# Commands, formats and methods are imported by name when they are needed.
modules = [
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")
    for path in (SOURCE / "scanmend").rglob("*.py")
]
# So are the parts of VTK that pyvista lists.
listing = Path(get_module_file_attribute("pyvista._vtk")).read_text(encoding="utf-8")
modules += [f"vtkmodules.{name}" for name in re.findall(r"'(vtk\w+)': \(", listing)]
modules += [f"vtkmodules.vtkRendering{name}" for name in ("ContextOpenGL2", "FreeType", "Matplotlib")]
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
