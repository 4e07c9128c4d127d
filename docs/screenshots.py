"""Takes the manual's pictures of the window, on the built-in sample. It needs a display."""

import tempfile
from pathlib import Path

from scanmend.app.gui.commands import files
from scanmend.app.gui.driving import driven_window, wait_for
from scanmend.app.gui.model import repairing

IMAGES = Path(__file__).parent / "images"


def main() -> None:
    with tempfile.TemporaryDirectory() as home, driven_window(Path(home)) as window:
        session = window.session

        def take(name: str, *actions: str) -> None:
            for action in actions:
                wait_for(window)
                window.action[action].trigger()
            wait_for(window)
            window.grab().save(str(IMAGES / f"{name}.jpg"), quality=88)

        window.set_theme("dark")
        window.setGeometry(0, 0, 1440, 720)
        repairing.warm_up(session)
        files.open_sample(window, "apartments")
        take("opened")
        take("window", "repair")
        session.restyle(in_3d="origin", in_panel="confidence")
        take("review", "next")
        session.restyle(in_3d="colour", in_panel="colour")
        session.set(page="Compare", selection=None)
        repairing.compare(session, ["structure", "pix2pix"], "check", None)
        take("compare", "fit")


if __name__ == "__main__":
    main()
