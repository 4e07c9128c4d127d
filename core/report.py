"""The client's report: one HTML file that needs no network, no script and no other file."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date
from importlib import metadata, resources
from pathlib import Path

from scanmend.core.atomic import check_destination, replacing
from scanmend.core.compare import Row, hidden_trial, run_method
from scanmend.core.deliver.html import Markup, facts, table, tag
from scanmend.core.deliver.sections import Section, area_text, section
from scanmend.core.errors import RepairError
from scanmend.core.methods import METHODS
from scanmend.core.options import Options
from scanmend.core.patch import Patch
from scanmend.core.progress import Progress, portion, silent
from scanmend.core.project import sha256_of
from scanmend.core.repair import Repair, Site
from scanmend.core.scan import Scan
from scanmend.core.units import unit_name


@dataclass(frozen=True)
class Accuracy:
    """The check on the scan itself: its trial's description, and a row for each method used."""

    description: str = "The repair was not checked against this scan."
    rows: Sequence[Row] = field(default_factory=tuple)


def check_accuracy(
    site: Site,
    added: Patch,
    methods: Mapping[str, Options],
    threshold: float,
    device: str = "auto",
    *,
    progress: Progress = silent,
) -> Accuracy:
    """Hide regions shaped like those of `added`, and repair them as they were. Runs the methods."""
    try:
        trial = hidden_trial(site, added, progress=portion(progress, 0, 0.1))
    except RepairError as error:
        return Accuracy(f"The repair could not be checked: {error}.")
    rows = []
    for number, (name, options) in enumerate(methods.items()):
        step = portion(
            portion(progress, 0.1, 1), number / len(methods), (number + 1) / len(methods)
        )
        row = run_method(
            trial, name, asdict(options), device=device, threshold=threshold, progress=step
        )
        rows.append(Row(name, scores=row.scores, error=row.error))
    return Accuracy(trial.description, rows)


def report_repair(
    path: Path,
    scan: Scan,
    site: Site,
    result: Repair,
    threshold: float | None = None,
    *,
    hashes: Mapping[Path, str] | None = None,
    progress: Progress = silent,
) -> None:
    """Check an unedited repair, and write its report."""
    check_destination(path, [scan.source])
    threshold = result.threshold if threshold is None else threshold
    added = result.patch.select(result.patch.confidence >= threshold)
    methods = {result.method: result.options}
    accuracy = check_accuracy(
        site, added, methods, threshold, result.device, progress=portion(progress, 0, 0.7)
    )
    rest = portion(progress, 0.7, 1)
    write_report(path, scan, site, added, methods, threshold, accuracy, hashes, progress=rest)


def write_report(
    path: Path,
    scan: Scan,
    site: Site,
    added: Patch,
    methods: Mapping[str, Options],
    threshold: float,
    accuracy: Accuracy | None = None,
    hashes: Mapping[Path, str] | None = None,
    edits: int = 0,
    *,
    progress: Progress = silent,
) -> None:
    """Write the report on `added`, the points that were kept, in the scan's coordinates.

    `hashes` are the SHA-256 of the source files, if known; `edits` counts the user's corrections.
    Loads neither torch nor Open3D.
    """
    hashes = _hash_of(scan) if hashes is None else hashes
    inputs = [scan.source, *hashes]
    check_destination(path, inputs)
    accuracy = accuracy or Accuracy()
    subjects = (
        [i for i, wall in enumerate(site.facades) if not wall.left_out] if site.facades else [-1]
    )
    sections = []
    for number, facade in enumerate(subjects):
        progress(number / len(subjects), "Drawing the report")
        if drawn := section(scan, site, facade, added):
            sections.append(drawn)

    name = scan.source.name if scan.source else ", ".join(each.name for each in hashes) or "Scan"
    style = resources.files("scanmend.resources").joinpath("report.css").read_text("utf-8")
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", **{"http-equiv": "Content-Security-Policy"}, content=policy),
        tag("title", f"Repair report: {name}"),
        tag("style", Markup(style)),
    )
    body = tag(
        "body",
        _summary(name, sections, accuracy, len(site.earlier)),
        *(each.html for each in sections),
        _accuracy(accuracy),
        _method(methods, threshold, edits),
        _source(scan, site, added, hashes),
    )
    with replacing(path, inputs) as temporary:
        # A file name that is not valid Unicode must not cost the report.
        temporary.write_text(
            f"<!doctype html>\n{tag('html', head, body, lang='en')}\n", "utf-8", "replace"
        )


def _hash_of(scan: Scan) -> dict[Path, str]:
    if scan.source is None:
        return {}
    try:
        return {scan.source: sha256_of(scan.source)}
    except OSError as error:
        raise RepairError(f"{scan.source}: {error.strerror}; the report needs its hash") from error


def _millimetres(value: float | None) -> str:
    return "–" if value is None else f"{value:,.{int(value < 10)}f} mm"


def _summary(name: str, sections: list[Section], accuracy: Accuracy, earlier: int) -> Markup:
    measured = sum(each.measured_area for each in sections)
    added = sum(each.added_area for each in sections)
    tiles = [
        (area_text(measured), "measured"),
        (area_text(added), f"added, {added / (measured + added or 1):.0%} of the surface"),
        (f"{sum(each.holes for each in sections):,}", "holes filled"),
    ]
    checked = [
        row.scores for row in accuracy.rows if row.scores and row.scores.median_mm is not None
    ]
    if checked:
        worst = max(checked, key=lambda scores: scores.median_mm or 0)
        tiles.append((_millimetres(worst.median_mm), "median error in the check"))
        tiles.append((_millimetres(worst.p95_mm), "95th percentile of that error"))
    note = (
        "Parts of this scan were hidden from the scanner and have been filled in. The measured "
        "points are unchanged. Added surface is an estimate, not a measurement: it is orange in "
        "the pictures, and each added point is marked in the delivered cloud."
        if added
        else "Nothing was added to this scan, and its measured points are unchanged."
    )
    if earlier:
        note += f" The pictures, but not the figures, include {earlier:,} points added earlier."
    today = date.today()
    return tag(
        "header",
        tag("p", "Scan repair report", class_="kicker"),
        tag("h1", name),
        tag("p", f"{today.day} {today:%B %Y}", class_="soft"),
        tag(
            "div", *(tag("div", tag("b", figure), label) for figure, label in tiles), class_="tiles"
        ),
        tag("p", note),
    )


def _accuracy(accuracy: Accuracy) -> Markup:
    parts = [tag("h2", "Accuracy"), tag("p", accuracy.description)]
    rows = [
        (
            row.title,
            _millimetres(row.scores.median_mm),
            _millimetres(row.scores.p95_mm),
            f"{row.scores.surface.precision:.0f}%" if row.scores.surface.judged else "–",
            f"{row.scores.surface.recall:.0f}%",
        )
        for row in accuracy.rows
        if row.scores
    ]
    if rows:
        headings = (
            "Method",
            "Median error",
            "95th percentile",
            "Added surface within tolerance",
            "Hidden surface restored",
        )
        caution = (
            "The check can only hide what was measured. Something found nowhere else in the scan, "
            "such as a single door behind a tree, cannot be restored, and is not in these figures."
        )
        parts += [table(headings, rows), tag("p", caution, class_="soft")]
    parts += [
        tag("p", f"The check of {row.title} failed: {row.error}")
        for row in accuracy.rows
        if row.error
    ]
    return tag("section", *parts)


def _method(methods: Mapping[str, Options], threshold: float, edits: int) -> Markup:
    general = [
        ("Least confidence kept", f"{threshold:.0%}"),
        ("Corrections by hand", f"{edits or 'none'}"),
    ]
    parts = [
        tag("h2", "Method"),
        facts([("Software", f"Scanmend {metadata.version('scanmend')}"), *general]),
    ]
    for name, options in methods.items():
        settings = [
            (each.label, _setting(getattr(options, each.name), each.default))
            for each in options.described()
        ]
        parts += [tag("h3", METHODS[name].title), tag("p", METHODS[name].summary), facts(settings)]
    return tag("section", *parts)


def _setting(value: object, default: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if value == default and not value:
        return "automatic"
    # The client has no use for the folders of the surveyor's computer.
    return Path(value).name if isinstance(value, str) else f"{value:g}"


def _source(scan: Scan, site: Site, added: Patch, hashes: Mapping[Path, str]) -> Markup:
    pairs: list[tuple[str, object]] = []
    for source, digest in hashes.items():
        pairs += [("File", source.name), ("SHA-256", tag("code", digest))]
    if scan.crs:
        from scanmend.core.io.crs import name_of

        pairs.append(("Coordinate system", name_of(scan.crs)))
    pairs += [
        ("Unit", unit_name(scan.unit) if scan.unit else "not stated; taken as the metre"),
        ("Measured points", f"{len(scan) - len(site.earlier):,}"),
        ("Added points", f"{len(added):,}"),
    ]
    return tag("section", tag("h2", "Source"), facts(pairs))
