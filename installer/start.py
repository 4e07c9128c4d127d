"""Sets Scanmend up in .venv, then opens it or tests it. Needs only Python 3.11 or newer.

python3 installer/start.py               open the window on a sample scan
python3 installer/start.py open FILE...  open the window on your own scans
python3 installer/start.py test [...]    run the tests; the rest goes to pytest
python3 installer/start.py libraries     install just the system's libraries, for a build server
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
PINS = ROOT / "installer" / "constraints.txt"
TORCH = "torch==2.13.0"
TORCH_BUILDS = "https://download.pytorch.org/whl"

WINDOW_LIBRARIES = (
    "fonts-dejavu-core",
    "libdbus-1-3",
    "libegl1",
    "libfontconfig1",
    "libgl1",
    "libgl1-mesa-dri",
    "libglib2.0-0",
    "libgomp1",
    "libusb-1.0-0",
    "libxcb-cursor0",
    "libxcb-icccm4",
    "libxcb-image0",
    "libxcb-keysyms1",
    "libxcb-render-util0",
    "libxcb-shape0",
    "libxcb-xinerama0",
    "libxkbcommon-x11-0",
)
VIRTUAL_DISPLAY = ("xauth", "xvfb")


def main(command: str = "open", *rest: str) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  (the one file that an old Python may run)
        sys.exit("Scanmend needs Python 3.11 or newer.")
    if command not in ("open", "test", "libraries"):
        sys.exit(__doc__)
    needs_display = command != "open" and sys.platform == "linux" and not os.environ.get("DISPLAY")
    install_system_packages([*WINDOW_LIBRARIES, *(VIRTUAL_DISPLAY if needs_display else ())])
    if command == "libraries":
        return 0
    install_python_packages()
    if command == "open":
        return subprocess.call([PYTHON, ROOT / "main.py", *(rest or ["--sample"])])
    display = ["xvfb-run", "-a", "-s", "-screen 0 1600x1000x24"] if needs_display else []
    return subprocess.call([*display, PYTHON, "-m", "pytest", *rest], cwd=ROOT)


def install_system_packages(packages: list[str]) -> None:
    if not shutil.which("apt-get"):
        return
    if sys.base_prefix == "/usr":
        packages = [*packages, "python3-venv"]
    # Asking apt, not dpkg, also recognises a package that is installed under a newer name.
    plan = subprocess.run(
        ["apt-get", "--simulate", "install", "--no-upgrade", *packages], capture_output=True
    )
    if plan.returncode or b"\nInst " in plan.stdout:
        apt = [
            *(["sudo"] if os.geteuid() else []),
            "env",
            "DEBIAN_FRONTEND=noninteractive",
            "apt-get",
        ]
        subprocess.run([*apt, "update", "-qq"], check=True)
        subprocess.run([*apt, "install", "-qqy", "--no-install-recommends", *packages], check=True)


def install_python_packages() -> None:
    wanted = hashlib.sha256(PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = ENVIRONMENT / "installed"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing into {ENVIRONMENT}. This takes a few minutes, once.", flush=True)
    venv.create(ENVIRONMENT, with_pip=True)
    pip: list[str | Path] = [PYTHON, "-m", "pip", "install", "--quiet", "--constraint", PINS]
    if build := torch_build():
        # Whatever pip is set up to use comes first: an office may have a mirror and no internet.
        torch = [*pip, "--no-deps", f"{TORCH}+{build}"]
        if subprocess.run(torch, capture_output=True).returncode:
            subprocess.run([*torch, "--index-url", f"{TORCH_BUILDS}/{build}"], check=True)
    subprocess.run([*pip, TORCH, "--editable", f"{ROOT}[dev]"], check=True)
    stamp.write_text(wanted)


def torch_build() -> str | None:
    """The build to ask for where the usual one is wrong: it has CUDA on Linux, none on Windows."""
    has_nvidia = shutil.which("nvidia-smi") is not None
    return {("linux", False): "cpu", ("win32", True): "cu130"}.get((sys.platform, has_nvidia))


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except subprocess.CalledProcessError:
        sys.exit("Set-up stopped at the error above. Mend that and run this again.")
