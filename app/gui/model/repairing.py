"""Repairing, correcting and comparing: what starts a method, and what is done with its points."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from scanmend.app.gui.model import tasks, wording
from scanmend.app.gui.model.comparison import Comparison, Judge, Result, make_trial, run_on_trial
from scanmend.app.gui.model.jobs import Lane
from scanmend.app.gui.model.session import Session, Tool
from scanmend.app.gui.model.stages import STAGED_METHOD, Stages, run_stages
from scanmend.app.worker import Failure
from scanmend.core.context import Mark
from scanmend.core.methods import METHODS
from scanmend.core.project import ScanFile
from scanmend.core.review import correct
from scanmend.core.review.clone import clone
from scanmend.core.review.fills import Fill
from scanmend.core.review.listing import points_of
from scanmend.core.review.work import Work

DEVICES = {"cpu": "CPU", "cuda": "NVIDIA GPU (CUDA)", "mps": "Apple GPU (MPS)"}


def warm_up(session: Session) -> None:
    def done(device: str) -> None:
        session.set(best_device=device)

    session.jobs.start("warm", tasks.warm_up, done=done, lasting=True)


def device_title(session: Session) -> str:
    return DEVICES.get(session.best_device if session.device == "auto" else session.device, "…")


def repair(session: Session, then: Callable[[], None]) -> None:
    before, method = session.work, METHODS[session.method]

    def done(result: tasks.Repaired) -> None:
        if not _same_site(session, before):
            session.say("The facades were changed during the repair: repair again.", "caution")
            return
        session.selection = session.stages = None
        if session.work.decisions or session.work.corrections:
            replaced = (
                "The new repair replaces your decisions and corrections; Undo brings them back."
            )
            session.say(replaced, "caution")
        session.record("Repair", session.work.repaired(result.fills, result.threshold))
        session.restyle(added=True)
        if result.notes:
            session.say(wording.sentence(result.notes[-1]), "caution")
        if not result.fills:
            session.say(f"{method.title} found nothing to fill.", "caution")
            return
        session.say(f"{method.title} took {result.seconds:.1f} s on the {DEVICES[result.device]}.")
        then()

    given = before, method.name, dict(session.options[method.name]), session.device
    lane = _lane(method.name)
    session.jobs.start(lane, tasks.run_repair, *given, done=done, title="Repairing", key="repair")


def correct_region(session: Session, tool: Tool, outline: np.ndarray, start: np.ndarray) -> None:
    """Apply a tool to a polygon on the chosen facade. The clone's source lines up with `start`."""
    facade, before = session.facade, session.work
    pending = (facade, outline)
    session.set(pending=[*session.pending, pending])
    session.restyle(added=True)
    corners = tuple((x, z) for x, z in outline.tolist())

    def ended() -> None:
        session.pending = [each for each in session.pending if each is not pending]

    def apply(label: str, clear: Callable[[Work], Work], fill: Fill) -> None:
        if not len(fill.patch):
            title = wording.method_title(fill.method)
            session.say(f"{title} found no gap to fill there.", "caution")
        elif _same_site(session, before):
            session.edit(label, lambda work: clear(work).with_fill(fill))

    start_job = partial(session.jobs.start, failed=_as_caution(session), ended=ended)

    erase = partial(Work.erased, facade=facade, outline=outline)
    if tool == "erase":
        session.edit("Erase", erase, ended)
    elif tool == "open":
        session.edit("Keep Open", lambda work: work.marked(facade, Mark("opening", corners)), ended)
    elif tool == "fill":
        mark, method = Mark("shadow", corners), session.method
        marks, options = (*before.marks_on(facade), mark), dict(session.options[method])
        done = partial(apply, "Fill Here", lambda work: work.marked(facade, mark))
        given = before.site, facade, marks, method, options, session.device
        start_job(_lane(method), correct.fill_marked, *given, done=done, title="Filling")
    else:
        assert session.wall is not None and session.stamp is not None
        source = session.wall.measured.cloud, outline, session.stamp - start
        done = partial(apply, "Clone", erase)
        start_job("warm", clone, before.site, facade, *source, done=done, title="Cloning")


def redo_hole(session: Session, method: str) -> None:
    entry, before = session.selected, session.work
    assert entry is not None

    def done(fill: Fill) -> None:
        if _same_site(session, before):
            session.edit("Redo Hole", lambda work: work.with_hole_redone(entry.holes[0], fill))

    hole = points_of(before, entry.holes, kept_only=False)
    given = before.site, entry.facade, hole, before.marks_on(entry.facade)
    settings = method, dict(session.options[method]), session.device
    session.jobs.start(
        _lane(method),
        correct.redo_hole,
        *given,
        *settings,
        done=done,
        failed=_as_caution(session),
        title=f"Redoing hole {entry.holes[0]}",
    )


def show_stage(session: Session, stage: int | None) -> None:
    """One of SPCNet's stages in place of the repair; None for the repair again."""

    work = session.work

    def done(fills: dict[str, Fill]) -> None:
        session.set(stages=replace(Stages.of(work, fills), shown=stage))

    if session.stages:
        session.set(stages=replace(session.stages, shown=stage))
    elif stage is not None:
        given = work.site, dict(session.options[STAGED_METHOD]), session.device
        session.jobs.start(
            "warm", run_stages, *given, done=done, title="Completing", key="stages", replaces=True
        )


def compare(session: Session, methods: list[str], judge: Judge, truth: ScanFile | None) -> None:
    before = session.work

    def begin(made: tuple) -> None:
        from scanmend.core.compare import NO_REPAIR

        session.comparison = Comparison(before, made[0], made[1], [NO_REPAIR, *methods])
        session.settle()
        _run_next(session)

    given = before, session.scan, judge, truth
    session.jobs.start("files", make_trial, *given, done=begin, title="Preparing", key="compare")


def adopt(session: Session, name: str, then: Callable[[], None]) -> None:
    """Make a compared method's result the repair. A check's lacks points, so it is run again."""
    assert session.comparison is not None
    result = session.comparison.results[name]
    assert result.row.repair is not None
    session.set(method=name, selection=None)
    if session.comparison.trial.hidden:
        repair(session, then)
    else:
        session.record("Adopt", session.work.repaired(result.fills, result.row.repair.threshold))
        then()


def _run_next(session: Session) -> None:
    from scanmend.core.compare import Row

    comparison = session.comparison
    if comparison is None or not comparison.waiting:
        return
    name = comparison.waiting[0]

    def done(result: Result) -> None:
        comparison.waiting.remove(name)
        comparison.add(result)
        _run_next(session)
        session.settle()

    session.jobs.start(
        "disposable",
        run_on_trial,
        comparison.trial,
        name,
        dict(session.options.get(name, {})),
        session.device,
        done=done,
        failed=lambda failure: done(Result(Row.failed(name, failure.message))),
        title=f"Comparing: {wording.method_title(name)}",
        key="compare",
    )


def _lane(method: str) -> Lane:
    return "disposable" if METHODS[method].library == "open3d" else "warm"


def _same_site(session: Session, before: Work) -> bool:
    """Whether points made for `before` still lie on the facades that they were made for."""
    now, then = ([each.footprint for each in work.facades] for work in (session.work, before))
    return now[: len(then)] == then and bool(now) == bool(then)


def _as_caution(session: Session) -> Callable[[Failure], None]:
    """A correction that had nothing to work with is worth a line, not a dialog."""

    def failed(failure: Failure) -> None:
        if failure.error:
            session.say(wording.sentence(failure.message), "caution")
        else:
            session.jobs.failed.emit(failure)

    return failed
