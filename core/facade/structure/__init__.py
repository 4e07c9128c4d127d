"""The default facade method: finds the shadows, and fills them from where the wall repeats."""

from scanmend.core.facade.structure.method import fill

__all__ = ["fill"]
