"""Finished benchmark rows, kept for as long as what they depend on stays the same."""

import ast
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from scanmend.core.atomic import replacing
from scanmend.core.bench import Settings
from scanmend.core.errors import ScanmendError, WriteError
from scanmend.resources import FOLDER

_PACKAGE = "scanmend."


@dataclass(frozen=True)
class Job:
    row: str
    """Its name for `--rows`, which several jobs may share."""
    measure: Callable[[], Any]
    """Gives plain values, which JSON can hold."""
    modules: tuple[str, ...] = ()
    """Under `scanmend`. Their source counts, with that of all that they import."""
    weights: tuple[str, ...] = ()
    inputs: object = None
    """Whatever else decides the result, by its `repr`."""


def run_jobs(jobs: Iterable[Job], settings: Settings, carry_on: bool = False) -> list[Any]:
    """Each job's result; None for one that was not asked for and is not kept.

    With `carry_on`, a job that fails has its `ScanmendError` for a result.
    """
    jobs = list(jobs)
    known = list(dict.fromkeys(job.row for job in jobs))
    if unknown := [row for row in settings.rows if row not in known]:
        raise ScanmendError(f"there is no row {unknown[0]}: choose from {', '.join(known)}")
    if settings.cache:
        try:
            settings.cache.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise WriteError(f"{settings.cache}: {error.strerror}; give another --cache") from error
    results = []
    for job in jobs:
        try:
            results.append(_result(job, settings))
        except ScanmendError as error:
            if not carry_on:
                raise
            results.append(error)
    return results


def _result(job: Job, settings: Settings) -> Any:
    path = settings.cache and settings.cache / f"{job.row}-{_key(job, settings)}.json"
    if job.row not in settings.rows and path and path.exists():
        return json.loads(path.read_text("utf-8"))
    if settings.rows and job.row not in settings.rows:
        return None
    text = json.dumps(job.measure())
    if path:
        with replacing(path) as temporary:
            temporary.write_text(text, "utf-8")
    return json.loads(text)


def _key(job: Job, settings: Settings) -> str:
    files, waiting = set(), [_source_of(name) for name in job.modules]
    while waiting:
        if (file := waiting.pop()) and file not in files:
            files.add(file)
            waiting += map(_source_of, _imports(file))
    files |= {FOLDER / "weights" / f"{name}.safetensors" for name in job.weights}
    digest = hashlib.sha256(repr((job.inputs, settings.small, settings.device)).encode())
    for file in sorted(files):
        digest.update(file.read_bytes() if file.is_file() else b"")
    return digest.hexdigest()[:20]


def _source_of(module: str) -> Path | None:
    stem = FOLDER.parent.joinpath(*module.split("."))
    return next((p for p in (stem.with_suffix(".py"), stem / "__init__.py") if p.is_file()), None)


@cache
def _imports(file: Path) -> list[str]:
    def names() -> Iterator[str]:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith(_PACKAGE):
                module = str(node.module).removeprefix(_PACKAGE)
                yield from (module, *(f"{module}.{each.name}" for each in node.names))

    return list(names())
