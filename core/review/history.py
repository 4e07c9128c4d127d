"""Undo and redo over states that are never altered, and so share most of their arrays."""

from typing import Generic, TypeVar

State = TypeVar("State")
_MOST_STEPS = 200


class History(Generic[State]):
    def __init__(self, first: State) -> None:
        self._steps = [("", first)]
        self._at = 0

    @property
    def now(self) -> State:
        return self._steps[self._at][1]

    @property
    def undoable(self) -> str:
        """What undoing would take back; empty for nothing."""
        return self._steps[self._at][0] if self._at else ""

    @property
    def redoable(self) -> str:
        return self._steps[self._at + 1][0] if self._at + 1 < len(self._steps) else ""

    def record(self, label: str, state: State, continues: bool = False) -> None:
        """A step that `continues` one with the same label, such as a slider's drag, replaces it."""
        keep = self._at if continues and label == self.undoable else self._at + 1
        self._steps = [*self._steps[:keep], (label, state)][-_MOST_STEPS:]
        self._at = len(self._steps) - 1

    def undo(self) -> None:
        self._at = max(0, self._at - 1)

    def redo(self) -> None:
        self._at = min(len(self._steps) - 1, self._at + 1)
