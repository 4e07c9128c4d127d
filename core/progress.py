"""How long work says how far it is."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the fraction done and what is happening. It may raise to cancel the work."""


def silent(fraction: float, message: str) -> None:
    """Ignore progress."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """Map a step's own 0 to 1 onto `start` to `end` of the whole."""
    return lambda fraction, message: progress(start + fraction * (end - start), message)
