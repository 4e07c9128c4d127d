"""Handing over: points, orthoimages, the client's report and the comparison's table."""

from pathlib import Path
from typing import TYPE_CHECKING

from scanmend.app.gui.commands.files import beside
from scanmend.app.gui.dialogs.basic import Dialog, ask, choose_to_save
from scanmend.app.gui.model import tasks, wording
from scanmend.app.gui.widgets import Choice, Number, check_box, form, label, row
from scanmend.core.io import FORMATS

if TYPE_CHECKING:
    from scanmend.app.gui.window import Window

_LAYERS = {"colour": "Colour", "intensity": "Intensity", "depth": "Depth", "mask": "Mask of added"}


def export_points(window: "Window", added_only: bool = False) -> None:
    session = window.session

    def write(path: Path) -> None:
        def done(result: tuple[int, list[str]]) -> None:
            added, notes = result
            summary = f"Exported {path.name}, with {wording.counted(added, 'added point')}."
            session.say(summary)
            if notes:
                ask(window, "Exported", "\n\n".join([summary, *notes]), {"Close": None})

        given = path, session.scan, session.work, added_only, [file.path for file in session.files]
        window.jobs.start("files", tasks.export, *given, done=done, title="Exporting", lasting=True)

    kinds = {
        suffix[1:].upper(): [suffix]
        for each in FORMATS
        if each.writable
        for suffix in each.extensions
    }
    title = "Export the Added Points" if added_only else "Export Points"
    suggestion = beside(window, "_added.ply" if added_only else "_repaired.ply")
    choose_to_save(window, title, kinds, suggestion, write)


def export_orthoimage(window: "Window") -> None:
    from scanmend.core.deliver.ortho import MOST_PIXELS, layers_of

    session = window.session
    assert session.scan is not None
    dialog, size = Dialog(window, "Export Orthoimage"), label(role="note")

    def describe(changed: object = None) -> None:
        facade, metres = session.work.facades[facades.value], pixel.value() / 1000
        columns, rows = (
            int(side / metres) + 1 for side in (facade.width, facade.top - facade.bottom)
        )
        fits = columns * rows <= MOST_PIXELS
        size.setText(f"{columns:,} × {rows:,} pixels" + ": too many" * (not fits))
        dialog.confirm.setEnabled(fits and any(box.isChecked() for box in boxes.values()))

    def choose() -> None:
        layers = [name for name, box in boxes.items() if box.isChecked()]
        settings = facades.value, pixel.value() / 1000, layers

        def write(path: Path) -> None:
            def done(paths: list[Path]) -> None:
                session.say(f"Exported {', '.join(each.name for each in paths)}.")

            call = tasks.export_orthoimages, path, session.scan, session.work, *settings
            window.jobs.start("files", *call, done=done, title="Exporting", lasting=True)

        suggestion = beside(window, f"_facade{facades.value + 1}.png")
        kinds = {"PNG": [".png"], "TIFF": [".tif", ".tiff"]}
        choose_to_save(window, "Export Orthoimage", kinds, suggestion, write)

    facades = Choice(describe).offer(wording.facade_titles(session.work.facades), session.facade)
    spacing = (session.wall or session.work.prepared).spacing
    pixel = Number((0.5, 1000), 1, " mm", describe).display(float(f"{1000 * spacing:.2g}"))
    boxes = {name: check_box(_LAYERS[name], True) for name in layers_of(session.scan)}
    for box in boxes.values():
        box.toggled.connect(describe)
    note = (
        "Each layer is one file, and a JSON file beside them gives the corners’ world coordinates. "
        "The mask is always written where points were added."
    )
    fields = form({"Facade": facades, "Pixel size": pixel, " ": size})
    dialog.ask(
        [fields, row(*boxes.values()), label(note, "note")], {"Cancel": None, "Export…": choose}
    )
    describe()


def export_report(window: "Window") -> None:
    session = window.session
    check = check_box("Check the accuracy on this scan", True)

    def choose() -> None:
        checked = check.isChecked()

        def write(path: Path) -> None:
            window.jobs.start(
                "disposable",
                tasks.export_report,
                *(path, session.scan, session.files, session.work, checked, session.device),
                done=lambda written: session.say(f"Exported {path.name}."),
                title="Writing the report",
                lasting=True,
            )

        suggestion = beside(window, "_report.html")
        choose_to_save(window, "Export Report", {"Web page": [".html"]}, suggestion, write)

    text = (
        "One HTML file for the client, with pictures, areas, holes, settings and the scan’s hash."
    )
    note = (
        "The check hides measured regions, repairs them and reports the error in millimetres. "
        "It takes about as long as the repair."
    )
    parts = [label(text), check, label(note, "note")]
    Dialog(window, "Export Report").ask(parts, {"Cancel": None, "Export…": choose})


def export_comparison(window: "Window") -> None:
    from scanmend.core.compare import write_csv

    session = window.session
    assert session.comparison is not None
    rows = [result.row for result in session.comparison.results.values()]
    name, inputs = session.title, [file.path for file in session.files]

    def write(path: Path) -> None:
        window.jobs.start(
            "saving",
            lambda progress: write_csv(path, rows, name, inputs),
            done=lambda written: session.say(f"Exported {path.name}."),
            lasting=True,
        )

    suggestion = beside(window, "_comparison.csv")
    choose_to_save(window, "Export the Table", {"CSV": [".csv"]}, suggestion, write)
