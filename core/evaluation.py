"""How good one repair is."""

from dataclasses import asdict

from scanmend.core.compare import Scores, hidden_trial, run_method, truth_trial
from scanmend.core.compare.rows import score
from scanmend.core.errors import RepairError
from scanmend.core.progress import Progress, silent
from scanmend.core.repair import Repair, survey
from scanmend.core.scan import Scan


def evaluate(
    scan: Scan,
    result: Repair,
    truth: Scan | None = None,
    *,
    tolerance: float | None = None,
    progress: Progress = silent,
) -> Scores:
    """Score a repair of `scan` against `truth`, the complete surface in the same coordinates.

    With no truth, measured regions are hidden and repaired in the same way, and that repair is
    scored against them. `tolerance` is in metres; shares are in percent.

        scores = evaluate(scan, repair(scan), read("complete.laz"))
        scores.surface.f, scores.median_mm
    """
    site = survey(scan, result.kind, result.facades)
    if truth is not None:
        return score(truth_trial(site, truth, tolerance, progress), result.added)[0]
    row = run_method(
        hidden_trial(site, result.added, tolerance),
        result.method,
        asdict(result.options),
        device=result.device,
        threshold=result.threshold,
        progress=progress,
    )
    if row.scores is None:
        raise RepairError(f"{scan.name}: the check failed: {row.error}")
    return row.scores
